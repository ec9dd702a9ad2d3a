#include "core/model/kueue/config.h"

#include "core/base/quantity.h"
#include "core/encoding/yaml_read.h"

#define CONFIG_KEY "controller_manager_config.yaml"
#define RED_HAT_NAMESPACE "openshift-kueue-operator"

enum { BOTH_STRATEGIES = FAIR_FINAL_SHARE | FAIR_INITIAL_SHARE };

/* The feature gates that change admission, and how the simulation takes them to be set. */
static const struct {
    const char *name;
    bool enabled;
} feature_gates[] = {
    { "PartialAdmission", true },
    { "FlavorFungibility", true },
    { "LendingLimit", true },
    { "ReclaimablePods", true },
    { "PrioritySortingWithinCohort", true },
    { "FairSharingPreemptWithinNominal", true },
    { "FairSharingPrioritizeNonBorrowing", true },
    { "TopologyAwareScheduling", true },
    { "TASProfileMixed", true },
    { "TASProfileLeastFreeCapacity", false },
    { "TASBalancedPlacement", false },
    { "TASRespectNodeAffinityPreferred", false },
    { "ConcurrentAdmission", false },
    { "PriorityBoost", false },
};

static unsigned read_strategies(struct arena *arena, const json_t *settings)
{
    string_list names = doc_strings(arena, settings, "fairSharing.preemptionStrategies");
    unsigned strategies = 0;

    if (ends_with(doc_text(settings, "apiVersion"), "/v1beta1")
            ? !doc_flag(settings, "fairSharing.enable", false)
            : !json_is_object(doc_at(settings, "fairSharing")))
        return 0;
    if (strings_contain(&names, "LessThanOrEqualToFinalShare"))
        strategies |= FAIR_FINAL_SHARE;
    if (strings_contain(&names, "LessThanInitialShare"))
        strategies |= FAIR_INITIAL_SHARE;
    return strategies ? strategies : BOTH_STRATEGIES;
}

static string_list read_not_modelled(struct arena *arena, const json_t *settings)
{
    const json_t *gates = doc_at(settings, "featureGates");
    string_list names = { 0 };

    for (size_t i = 0; i < COUNT_OF(feature_gates); i++)
        if (doc_flag(gates, feature_gates[i].name, feature_gates[i].enabled) !=
            feature_gates[i].enabled)
            vec_push(arena, &names,
                     arena_printf(arena, "Kueue's feature gate %s", feature_gates[i].name));
    if (doc_flag(settings, "waitForPodsReady.blockAdmission", false) &&
        doc_flag(settings, "waitForPodsReady.enable", true))
        vec_push(arena, &names, "Kueue's blockAdmission, which admits one workload at a time");
    return names;
}

void kueue_config_decode(struct object *object, const json_t *doc)
{
    struct kueue_config *config = &((struct kueue_config_map *)object)->config;
    struct arena *arena = &object->arena;
    struct error why;
    size_t line;
    const json_t *settings =
        yaml_read_one(arena, doc_text(doc, "data[" CONFIG_KEY "]"), &line, &why);

    if (!json_is_object(settings)) {
        config->fault = arena_printf(
            arena, "%s of %s %s", CONFIG_KEY, target_text(arena, object->id),
            settings ? "holds no settings"
                     : arena_printf(arena, "has a mistake in line %zu: %s", line, why.message));
        return;
    }
    *config = (struct kueue_config){
        .source = object,
        .fair_strategies = read_strategies(arena, settings),
        .excluded_prefixes = doc_strings(arena, settings, "resources.excludeResourcePrefixes"),
        .transformations = doc_at(settings, "resources.transformations"),
        .ignores_undeclared =
            streq(doc_text(settings, "resources.quotaCheckStrategy"), "IgnoreUndeclared"),
        .not_modelled = read_not_modelled(arena, settings),
    };
}

/* OpenShift AI's own Kueue leaves its ConfigMap behind when another takes over. */
static int precedence(const struct object *map)
{
    if (streq(map->id.namespace, RED_HAT_NAMESPACE))
        return 2;
    return !starts_with(map->id.namespace, "redhat-ods-") &&
           !streq(map->id.namespace, "opendatahub");
}

struct kueue_config kueue_config_of(const struct cluster *cluster)
{
    const struct object *red_hats = cluster_find(cluster, KIND_KUEUE_OPERATOR, "", "cluster");
    const struct object *best = NULL;

    cluster_each(map, cluster, KIND_KUEUE_CONFIG)
        if (!best || precedence(map) > precedence(best))
            best = map;
    if (red_hats && (!best || !streq(best->id.namespace, RED_HAT_NAMESPACE))) {
        bool fair = streq(doc_text(red_hats->doc, "spec.config.preemption.preemptionPolicy"),
                          "FairSharing");

        return (struct kueue_config){ red_hats, .fair_strategies = fair ? BOTH_STRATEGIES : 0 };
    }
    return best ? ((const struct kueue_config_map *)best)->config : (struct kueue_config){ 0 };
}

struct kueue_config kueue_config_in_force(const struct cluster *cluster)
{
    struct kueue_config config = kueue_config_of(cluster);

    cluster_each(queue, cluster, KIND_CLUSTER_QUEUE)
        if (!config.source && doc_at(queue->doc, "status.fairSharing.weightedShare"))
            config.fair_strategies = BOTH_STRATEGIES;
    return config;
}

const char *kueue_config_gap(const struct cluster *cluster)
{
    return text_or(kueue_config_of(cluster).fault,
                   cluster_knows(cluster, KIND_BIT(KIND_KUEUE_CONFIG))
                       ? "there is no ConfigMap kueue-manager-config"
                       : "the ConfigMap kueue-manager-config could not be read");
}

bool kueue_config_changes_requests(const struct kueue_config *config)
{
    return config->excluded_prefixes.count > 0 || json_array_size(config->transformations) > 0 ||
           config->ignores_undeclared;
}

static bool is_excluded(const struct kueue_config *config, const char *resource)
{
    vec_each(prefix, &config->excluded_prefixes)
        if (starts_with(resource, *prefix))
            return true;
    return false;
}

/* How many of our units make one of the resource: a thousand for CPU. */
static long double units_of(const char *resource)
{
    int64_t one = 1;

    amount_parse(resource, "1", &one);
    return (long double)one;
}

static long double factor_of(const json_t *quantity)
{
    int64_t value = 0;

    if (quantity_from_json(quantity, QUANTITY_NANO, &value) && value != INT64_MAX)
        return (long double)value / 1e9L;
    quantity_from_json(quantity, QUANTITY_WHOLE, &value);
    return (long double)value;
}

/* What the transformations add to one output, in whole units of it. */
static long double generated(const struct kueue_config *config, const resource_list *inputs,
                             const char *output)
{
    long double sum = 0;

    doc_each(rule, config->transformations) {
        const char *input = doc_text(rule, "input");
        const struct resource *times = resources_find(inputs, doc_text(rule, "multiplyBy"));

        sum += (long double)resources_get(inputs, input) / units_of(input) *
               (times ? (long double)times->amount / units_of(times->name) : 1) *
               factor_of(json_object_get(doc_at(rule, "outputs"), output));
    }
    return sum;
}

/* Kueue multiplies decimals exactly, so what only our binary fractions add must not round it up. */
static int64_t rounded_up(long double amount)
{
    int64_t whole;

    if (amount <= 0 || amount >= (long double)INT64_MAX)
        return amount <= 0 ? 0 : INT64_MAX;
    whole = (int64_t)amount;
    return whole + (amount - (long double)whole > amount * 1e-17L);
}

resource_list kueue_charge(struct arena *arena, const struct kueue_config *config,
                           const resource_list *requests)
{
    resource_list inputs = { 0 }, charged = { 0 };
    string_list outputs = { 0 };

    if (!kueue_config_changes_requests(config))
        return *requests;
    vec_each(request, requests) {
        const json_t *rule = doc_find(config->transformations, "input", request->name);
        string_list names = doc_keys(arena, doc_at(rule, "outputs"));

        if (is_excluded(config, request->name))
            continue;
        vec_push(arena, &inputs, *request);
        if (!streq(doc_text(rule, "strategy"), "Replace"))
            vec_push(arena, &charged, *request);
        vec_each(name, &names)
            strings_add_once(arena, &outputs, *name);
    }
    vec_each(output, &outputs)
        resources_set(
            arena, &charged, *output,
            quantity_add(resources_get(&charged, *output),
                         rounded_up(generated(config, &inputs, *output) * units_of(*output))));
    return charged;
}
