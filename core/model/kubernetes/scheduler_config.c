#include "core/model/kubernetes/scheduler_config.h"

#include "core/base/file.h"
#include "core/encoding/yaml_locate.h"
#include "core/encoding/yaml_read.h"
#include "core/model/kubernetes/pod.h"
#include "core/model/problems.h"

#define CONFIG_KIND "KubeSchedulerConfiguration"
#define FIT "NodeResourcesFit"
#define BALANCE "NodeResourcesBalancedAllocation"

static const char *const score_names[SCORE_PLUGINS] = {
    "TaintToleration", "NodeAffinity",  "InterPodAffinity", "PodTopologySpread", FIT,
    BALANCE,           "ImageLocality",
};
static const char *const strategy_names[] = { "LeastAllocated", "MostAllocated",
                                              "RequestedToCapacityRatio" };
/* The default plugins that do not score. */
static const char *const other_names[] = {
    "SchedulingGates",
    "PrioritySort",
    "NodeUnschedulable",
    "NodeName",
    "NodePorts",
    "VolumeRestrictions",
    "NodeVolumeLimits",
    "VolumeBinding",
    "VolumeZone",
    "DynamicResources",
    "DefaultPreemption",
    "DefaultBinder",
    NULL,
};

static const struct scheduler_profile *default_profile(void)
{
    static struct resource basics[] = { { "cpu", 1 }, { "memory", 1 } }; /* never changed */
    static const struct scheduler_profile profile = { DEFAULT_SCHEDULER,
                                                      { 3, 2, 2, 2, 1, 1, 1 },
                                                      .scored = { basics, 2 },
                                                      .balanced = { basics, 2 } };

    return &profile;
}

struct profile_reader {
    struct problems *problems;
    const json_t *doc;
    struct scheduler_profile *profile;
};

static void note(struct profile_reader *reader, const char *what, const char *name)
{
    struct arena *arena = reader->problems->arena;

    strings_add_once(arena, &reader->profile->not_modelled,
                     arena_printf(arena, "in the scheduler's configuration: %s%s", what, name));
}

static const char *path_of(struct profile_reader *reader, const char *parent, const char *field)
{
    return problem_path(reader->problems, parent, field);
}

/* The paths of the objects in a list, which may have only these keys. */
static string_list items_at(struct profile_reader *reader, const char *path,
                            const char *const *keys)
{
    string_list paths = { 0 };

    check_optional(reader->problems, reader->doc, path, JSON_ARRAY);
    doc_each(item, doc_at(reader->doc, path)) {
        const char *at = arena_printf(reader->problems->arena, "%s[%zu]", path, item_index);

        check_keys(reader->problems, reader->doc, at, keys);
        if (check_required(reader->problems, reader->doc, at, JSON_OBJECT))
            vec_push(reader->problems->arena, &paths, at);
    }
    return paths;
}

static string_list weighted_items_at(struct profile_reader *reader, const char *path)
{
    return items_at(reader, path, (const char *[]){ "name", "weight", NULL });
}

static const char *name_at(struct profile_reader *reader, const char *item)
{
    check_required(reader->problems, reader->doc, path_of(reader, item, "name"), JSON_STRING);
    return doc_keep(reader->problems->arena, reader->doc, path_of(reader, item, "name"));
}

static int64_t number_at(struct profile_reader *reader, const char *item, const char *field,
                         int64_t most)
{
    const char *path = path_of(reader, item, field);
    int64_t number = doc_integer(reader->doc, path, 0);

    if (check_optional(reader->problems, reader->doc, path, JSON_INTEGER) &&
        (number < 0 || number > most))
        problem_add(reader->problems, path, "must be from 0 to %lld", (long long)most);
    return number;
}

/* SCORE_PLUGINS if it is none of them. */
static enum score_plugin score_named(const char *name)
{
    enum score_plugin plugin = 0;

    while (plugin < SCORE_PLUGINS && !streq(score_names[plugin], name))
        plugin++;
    return plugin;
}

static bool is_default_plugin(struct arena *arena, const char *name)
{
    string_list others = strings_of(arena, other_names);

    return score_named(name) < SCORE_PLUGINS || strings_contain(&others, name);
}

/* `point` is an extension point, such as score. Only scores follow the configuration. */
static void read_plugins(struct profile_reader *reader, const char *plugins, const char *point)
{
    struct arena *arena = reader->problems->arena;
    const char *path = path_of(reader, plugins, point);
    string_list disabled = weighted_items_at(reader, path_of(reader, path, "disabled"));
    string_list enabled = weighted_items_at(reader, path_of(reader, path, "enabled"));
    bool only_scores = streq(point, "score"), scores = only_scores || streq(point, "multiPoint");

    check_optional(reader->problems, reader->doc, path, JSON_OBJECT);
    check_keys(reader->problems, reader->doc, path,
               (const char *[]){ "enabled", "disabled", NULL });
    vec_each(item, &disabled) {
        const char *name = name_at(reader, *item);

        for (enum score_plugin plugin = 0; scores && plugin < SCORE_PLUGINS; plugin++)
            if (streq(name, "*") || plugin == score_named(name))
                reader->profile->weights[plugin] = 0;
        if (only_scores || streq(point, "preScore") || streq(name, BALANCE) ||
            streq(name, score_names[SCORE_IMAGES]) ||
            doc_find(doc_at(reader->doc, path_of(reader, path, "enabled")), "name", name))
            continue;
        note(reader, arena_printf(arena, "that plugins.%s disables ", point), name);
    }
    vec_each(item, &enabled) {
        const char *name = name_at(reader, *item);
        int64_t weight = max_int64(number_at(reader, *item, "weight", INT32_MAX), 1);

        if (scores && score_named(name) < SCORE_PLUGINS)
            reader->profile->weights[score_named(name)] = weight;
        else if (!is_default_plugin(arena, name))
            note(reader, "the plugin ", name);
    }
}

static void read_resources(struct profile_reader *reader, const char *parent, resource_list *list)
{
    enum { MOST_WEIGHT = 100 };
    string_list items = weighted_items_at(reader, path_of(reader, parent, "resources"));

    if (items.count > 0)
        *list = (resource_list){ 0 };
    vec_each(item, &items)
        vec_push(
            reader->problems->arena, list,
            ((struct resource){ name_at(reader, *item),
                                max_int64(number_at(reader, *item, "weight", MOST_WEIGHT), 1) }));
}

static void read_shape(struct profile_reader *reader, const char *path)
{
    struct scheduler_profile *profile = reader->profile;
    string_list items = items_at(reader, path, (const char *[]){ "utilization", "score", NULL });
    int64_t last = -1;

    vec_each(item, &items) {
        struct shape_point point = { number_at(reader, *item, "utilization", 100),
                                     10 * clamp_int64(number_at(reader, *item, "score", 10), 0,
                                                      10) };

        if (point.utilization <= last)
            problem_add(reader->problems, path_of(reader, *item, "utilization"),
                        "must be greater than the one before");
        last = point.utilization;
        vec_push(reader->problems->arena, &profile->shape, point);
    }
    if (items.count == 0 && profile->strategy == REQUESTED_TO_CAPACITY_RATIO)
        problem_add(reader->problems, path, "must have at least one point");
}

static void read_strategy(struct profile_reader *reader, const char *path)
{
    const char *type = path_of(reader, path, "type");
    enum scoring_strategy strategy = 0;

    if (!check_optional(reader->problems, reader->doc, path, JSON_OBJECT))
        return;
    check_keys(reader->problems, reader->doc, path,
               (const char *[]){ "type", "resources", "requestedToCapacityRatio", NULL });
    while (strategy < COUNT_OF(strategy_names) &&
           !streq(strategy_names[strategy], doc_text(reader->doc, type)))
        strategy++;
    if (strategy < COUNT_OF(strategy_names))
        reader->profile->strategy = strategy;
    else
        problem_add(reader->problems, type,
                    "must be LeastAllocated, MostAllocated or RequestedToCapacityRatio");
    read_resources(reader, path, &reader->profile->scored);
    read_shape(reader, path_of(reader, path_of(reader, path, "requestedToCapacityRatio"), "shape"));
}

/* A configuration that the scheduler wrote out spells all of these. */
static bool is_default_argument(struct arena *arena, const char *key, const json_t *value)
{
    static const char *const defaults[][2] = {
        { "apiVersion" },
        { "kind" },
        { "bindTimeoutSeconds" },
        { "minCandidateNodesPercentage", "10" },
        { "minCandidateNodesAbsolute", "100" },
        { "hardPodAffinityWeight", "1" },
        { "ignorePreferredTermsOfExistingPods", "false" },
        { "defaultingType", "\"System\"" },
        { "filterTimeout", "\"10s\"" },
    };

    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (streq(defaults[i][0], key))
            return !defaults[i][1] || streq(defaults[i][1], doc_dump(arena, value));
    return doc_is_empty(value);
}

static void read_arguments(struct profile_reader *reader, const char *item)
{
    struct arena *arena = reader->problems->arena;
    const char *name = name_at(reader, item), *path = path_of(reader, item, "args"), *key;
    json_t *value;

    check_optional(reader->problems, reader->doc, path, JSON_OBJECT);
    if (streq(name, FIT))
        check_keys(reader->problems, reader->doc, path,
                   (const char *[]){ "apiVersion", "kind", "scoringStrategy", "ignoredResources",
                                     "ignoredResourceGroups", NULL });
    json_object_foreach(doc_at(reader->doc, path), key, value) {
        if (streq(name, FIT) && streq(key, "scoringStrategy"))
            read_strategy(reader, path_of(reader, path, key));
        else if (streq(name, BALANCE) && streq(key, "resources"))
            read_resources(reader, path, &reader->profile->balanced);
        else if (!is_default_argument(arena, key, value))
            note(reader, arena_printf(arena, "%s of ", key), name);
    }
}

static void read_profile(struct profile_reader *reader, const char *path)
{
    static const char *const points[] = { "multiPoint", "score",  "preEnqueue", "queueSort",
                                          "preFilter",  "filter", "postFilter", "preScore",
                                          "reserve",    "permit", "preBind",    "bind",
                                          "postBind",   NULL };
    const char *plugins = path_of(reader, path, "plugins");
    const char *name = path_of(reader, path, "schedulerName");
    string_list configs = items_at(reader, path_of(reader, path, "pluginConfig"),
                                   (const char *[]){ "name", "args", NULL });
    int64_t sampled = doc_integer(reader->doc, path_of(reader, path, "percentageOfNodesToScore"),
                                  doc_integer(reader->doc, "percentageOfNodesToScore", 0));

    *reader->profile = *default_profile();
    if (check_optional(reader->problems, reader->doc, name, JSON_STRING))
        reader->profile->scheduler = doc_keep(reader->problems->arena, reader->doc, name);
    check_optional(reader->problems, reader->doc, plugins, JSON_OBJECT);
    check_keys(reader->problems, reader->doc, plugins, points);
    for (const char *const *point = points; *point; point++)
        read_plugins(reader, plugins, *point);
    vec_each(item, &configs)
        read_arguments(reader, *item);
    if (sampled > 0 && sampled < 100)
        note(reader, "percentageOfNodesToScore", "");
    if (!doc_is_empty(doc_at(reader->doc, "extenders")))
        note(reader, "its extenders, which may refuse or prefer nodes", "");
}

const struct scheduler_config *scheduler_config_decode(struct arena *arena, const json_t *doc,
                                                       const char *origin, struct error *err)
{
    static const char *const keys[] = { "apiVersion",
                                        "kind",
                                        "profiles",
                                        "extenders",
                                        "percentageOfNodesToScore",
                                        "parallelism",
                                        "leaderElection",
                                        "clientConnection",
                                        "enableProfiling",
                                        "enableContentionProfiling",
                                        "podInitialBackoffSeconds",
                                        "podMaxBackoffSeconds",
                                        "delayCacheUntilActive",
                                        "healthzBindAddress",
                                        "metricsBindAddress",
                                        NULL };
    struct scheduler_config *config = arena_new(arena, struct scheduler_config);
    struct problems problems = { .arena = arena };
    struct profile_reader reader = { &problems, doc };
    string_list profiles = items_at(&reader, "profiles",
                                    (const char *[]){ "schedulerName", "plugins", "pluginConfig",
                                                      "percentageOfNodesToScore", NULL });

    if (!streq(doc_text(doc, "kind"), CONFIG_KIND)) {
        error_set(err, ERROR_INVALID, "kind", "kind: must be " CONFIG_KIND);
        return NULL;
    }
    config->origin = arena_strdup(arena, origin);
    check_keys(&problems, doc, "", keys);
    if (profiles.count == 0)
        vec_push(arena, &profiles, "profiles[0]");
    vec_each(path, &profiles) {
        reader.profile = vec_add(arena, &config->profiles);
        read_profile(&reader, *path);
        if (scheduler_profile_named(config, reader.profile->scheduler) != reader.profile)
            problem_add(&problems, path_of(&reader, *path, "schedulerName"),
                        "an earlier profile has that name");
    }
    if (problems.list.count == 0)
        return config;
    error_set(err, ERROR_INVALID, problems.list.items->path, "%s: %s", problems.list.items->path,
              problems.list.items->message);
    return NULL;
}

/* The entry of a ConfigMap that holds a configuration, or NULL. */
static const char *embedded_key(const json_t *doc)
{
    const char *key;
    json_t *value;

    json_object_foreach(doc_at(doc, "data"), key, value)
        if (strstr(text_or(json_string_value(value), ""), CONFIG_KIND))
            return key;
    return NULL;
}

static const struct scheduler_config *read_text(struct arena *arena, const char *text,
                                                const char *label, struct error *err)
{
    size_t line = 1;
    const json_t *doc = yaml_read_one(arena, text, &line, err);
    const char *key = embedded_key(doc);
    const struct scheduler_config *config = NULL;

    if (key)
        return read_text(arena, json_string_value(json_object_get(doc_at(doc, "data"), key)),
                         arena_printf(arena, "%s (%s)", label, key), err);
    if (doc && !(config = scheduler_config_decode(arena, doc, label, err)))
        line = yaml_locate(text, 1, err->field);
    if (!config) {
        *err->field = '\0';
        error_prefix(err, "%s:%zu: ", label, line);
    }
    return config;
}

const struct scheduler_config *scheduler_config_read(struct arena *arena, const char *path,
                                                     struct error *err)
{
    struct buf text = { 0 };
    const struct scheduler_config *config = NULL;

    if (file_read_documents(path, &text, err))
        config = read_text(arena, buf_text(&text), path, err);
    else
        error_prefix(err, "the scheduler's configuration: ");
    buf_release(&text);
    return config;
}

json_t *packing_config(struct arena *arena, const resource_list *weights)
{
    json_t *doc = arena_json(
        arena, json_pack("{ss ss s[{ss s{s{s[{ss}] s[{ss si}]}} s[{ss s{s{ss}}}]}]}", "apiVersion",
                         "kubescheduler.config.k8s.io/v1", "kind", CONFIG_KIND, "profiles",
                         "schedulerName", DEFAULT_SCHEDULER, "plugins", "score", "disabled", "name",
                         BALANCE, "enabled", "name", FIT, "weight", 5, "pluginConfig", "name", FIT,
                         "args", "scoringStrategy", "type", strategy_names[MOST_ALLOCATED]));

    vec_each(weight, weights)
        json_array_append_new(
            doc_array(doc, "profiles[0].pluginConfig[0].args.scoringStrategy.resources"),
            json_pack("{so sI}", "name", doc_string(weight->name), "weight",
                      (json_int_t)weight->amount));
    return doc;
}

const struct scheduler_config *cluster_scheduler_config(struct arena *arena,
                                                        const struct cluster *cluster)
{
    static const struct scheduler_config defaults;
    const struct object *scheduler = cluster_find(cluster, KIND_SCHEDULER, "", "cluster");
    const char *name = scheduler ? doc_text(scheduler->doc, "spec.profile") : "", *origin;
    struct scheduler_config *config;
    struct scheduler_profile *profile;

    if (cluster->scheduler_config)
        return cluster->scheduler_config;
    if (!*name || streq(name, "LowNodeUtilization"))
        return &defaults;
    origin = arena_printf(arena, "the scheduler profile %s", name);
    if (streq(name, "HighNodeUtilization"))
        return scheduler_config_decode(arena, packing_config(arena, &(resource_list){ 0 }), origin,
                                       &(struct error){ 0 });
    config = arena_new(arena, struct scheduler_config);
    *(profile = vec_add(arena, &config->profiles)) = *default_profile();
    if (streq(name, "NoScoring")) {
        config->origin = origin;
        memset(profile->weights, 0, sizeof(profile->weights));
    } else {
        vec_push(arena, &profile->not_modelled, origin);
    }
    return config;
}

const struct scheduler_profile *scheduler_profile_named(const struct scheduler_config *config,
                                                        const char *scheduler)
{
    vec_each(profile, &config->profiles)
        if (streq(profile->scheduler, scheduler))
            return profile;
    return NULL;
}

const struct scheduler_profile *scheduler_profile_for(const struct scheduler_config *config,
                                                      const char *scheduler)
{
    const struct scheduler_profile *profile = scheduler_profile_named(config, scheduler);

    profile = profile ? profile : scheduler_profile_named(config, DEFAULT_SCHEDULER);
    return profile ? profile : default_profile();
}

const char *scoring_strategy_name(enum scoring_strategy strategy)
{
    return strategy_names[strategy];
}
