#include "core/model/gpu/operator.h"

#include "core/encoding/yaml_read.h"

enum { LONGEST_PLAIN_CONFIG = 8192 };

static bool is_plugin_config(struct arena *arena, const json_t *config)
{
    static const char *const known[] = { "version", "flags", "resources", "sharing", "imex", NULL };
    string_list keys = doc_keys(arena, config), fields = strings_of(arena, known);

    return doc_at(config, "sharing.timeSlicing") || doc_at(config, "sharing.mps") ||
           (streq(doc_text(config, "version"), "v1") &&
            strings_without(arena, &keys, &fields).count == 0);
}

static bool is_gpu_text(const char *text)
{
    static const char *const signs[] = { "mig-configs", "sharing", NULL };
    static const char *const keys[] = { "\nmig-configs:", "\nsharing:", NULL };
    struct arena scratch = { 0 };
    struct error ignored;
    const json_t *config;
    size_t line;
    bool is;

    /* A dump may hold megabytes of other ConfigMaps, which are not worth parsing. */
    if (!contains_any(text, signs) &&
        (strlen(text) > LONGEST_PLAIN_CONFIG || !strstr(text, "version")))
        return false;
    config = yaml_read_one(&scratch, text, &line, &ignored);
    /* One with a syntax error is worth knowing of. */
    is = config ? doc_at(config, "mig-configs") || is_plugin_config(&scratch, config)
                : contains_any(text, keys);
    arena_release(&scratch);
    return is;
}

bool is_gpu_config(const json_t *doc)
{
    const char *key;
    json_t *text;

    json_object_foreach(doc_at(doc, "data"), key, text)
        if (is_gpu_text(text_or(json_string_value(text), "")))
            return true;
    return false;
}

const struct object *cluster_policy(const struct cluster *cluster)
{
    const struct object *oldest = NULL;

    cluster_each(policy, cluster, KIND_CLUSTER_POLICY)
        if (!streq(doc_text(policy->doc, "status.state"), "ignored") &&
            (!oldest || policy->created < oldest->created))
            oldest = policy;
    return oldest;
}

const char *policy_namespace(const struct object *policy)
{
    return doc_text(policy->doc, "status.namespace");
}

bool policy_names_config(const struct object *policy, const char *name)
{
    return policy && *name &&
           (streq(name, doc_text(policy->doc, POLICY_LAYOUTS)) ||
            streq(name, doc_text(policy->doc, POLICY_PLUGIN_CONFIGS)));
}

/* A manifest has no status, so its ConfigMaps tell where the operator is. */
static const char *likely_namespace(const struct cluster *cluster, const struct object *policy)
{
    cluster_each(config, cluster, KIND_GPU_CONFIG)
        if (policy_names_config(policy, config->id.name) || streq(config->id.name, DEFAULT_LAYOUTS))
            return config->id.namespace;
    return "";
}

struct gpu_operator *gpu_operator_new(struct arena *arena, const struct cluster *cluster,
                                      struct error *err)
{
    const struct object *policy = cluster_policy(cluster);
    struct gpu_operator *op = arena_new(arena, struct gpu_operator);

    if (!cluster_require(cluster, KIND_BIT(KIND_CLUSTER_POLICY), err))
        return NULL;
    if (!policy) {
        error_set(err, ERROR_NOT_INSTALLED, "",
                  "there is no ClusterPolicy of NVIDIA's GPU operator, and only that operator's "
                  "device plugin and MIG manager act on a node's sharing labels");
        return NULL;
    }
    if (!doc_at(policy->doc, "spec")) {
        error_set(err, ERROR_NOT_FOUND, "",
                  "ClusterPolicy %s has no spec here, so its settings are unknown",
                  policy->id.name);
        return NULL;
    }
    *op = (struct gpu_operator){
        arena,
        cluster,
        policy,
        text_or(policy_namespace(policy), likely_namespace(cluster, policy)),
        doc_text(policy->doc, POLICY_LAYOUTS),
        doc_text(policy->doc, POLICY_PLUGIN_CONFIGS),
    };
    /* Helm names this one, which the operator owns and overwrites. */
    if (streq(op->custom_layouts, DEFAULT_LAYOUTS))
        op->custom_layouts = "";
    return op;
}

const struct object *operator_config(const struct gpu_operator *op, const char *name)
{
    return cluster_find(op->cluster, KIND_GPU_CONFIG, op->namespace, name);
}

/* The one that the policy names in this field. */
static const struct object *named_config(const struct gpu_operator *op, const char *field,
                                         struct error *err)
{
    const char *name = doc_text(op->policy->doc, field);
    const struct object *config = operator_config(op, name);

    if (config)
        return config;
    if (!cluster_require(op->cluster, KIND_BIT(KIND_GPU_CONFIG), err))
        error_set(err, ERROR_FORBIDDEN, "", "ConfigMap %s/%s could not be read: %s", op->namespace,
                  name, err->message);
    else if (op->cluster->recorded && cluster_count(op->cluster, KIND_GPU_CONFIG) == 0)
        error_set(err, ERROR_FORBIDDEN, "",
                  "ConfigMap %s, which the ClusterPolicy names, is not among the files", name);
    else
        error_set(err, ERROR_NOT_FOUND, "",
                  "ClusterPolicy %s names the ConfigMap %s in %s, and project %s has none of that "
                  "name with such a configuration",
                  op->policy->id.name, name, field, op->namespace);
    return NULL;
}

static json_t *parsed_key(struct gpu_operator *op, const struct object *config, const char *key,
                          struct error *err)
{
    struct arena *arena = op->arena;
    json_t **known =
        map_put(arena, &op->parsed, arena_printf(arena, "%s %s", config->id.name, key));
    const json_t *data = doc_at(config->doc, "data");
    const char *text = json_string_value(json_object_get(data, key));
    size_t line;

    if (!text) {
        string_list keys = doc_keys(arena, data);

        error_set(err, ERROR_NOT_FOUND, "", "%s has no key %s%s", target_text(arena, config->id),
                  key, did_you_mean(arena, &keys, key));
        return NULL;
    }
    if (!*known && !(*known = yaml_read_one(arena, text, &line, err)))
        error_set(err, ERROR_INVALID, "", "%s, key %s, line %zu: %s",
                  target_text(arena, config->id), key, line, err->message);
    return *known;
}

static const struct object *generated_layouts(const struct gpu_operator *op, const char *node)
{
    return operator_config(op, arena_printf(op->arena, "%s-mig-config", node));
}

bool operator_layouts(struct gpu_operator *op, const char *node, const struct mig_card *card,
                      struct layouts *layouts, struct error *err)
{
    struct arena *arena = op->arena;
    const struct object *config;
    const json_t *file;

    if (*op->custom_layouts) {
        layouts->origin = LAYOUTS_CUSTOM;
        if (!(config = named_config(op, POLICY_LAYOUTS, err)))
            return false;
    } else if ((config = generated_layouts(op, node))) {
        layouts->origin = LAYOUTS_GENERATED;
    } else if ((config = operator_config(op, DEFAULT_LAYOUTS))) {
        layouts->origin = LAYOUTS_DEFAULT;
    } else {
        json_t **known = map_put(arena, &op->parsed, card ? card->pci_id : "");

        *known = *known ? *known : standard_layouts(arena, card);
        *layouts = (struct layouts){ LAYOUTS_ASSUMED, "the standard layouts", *known };
        return true;
    }
    if (!(file = parsed_key(op, config, "config.yaml", err)))
        return false;
    layouts->title = target_text(arena, config->id);
    layouts->by_name = doc_at(file, "mig-configs");
    return json_is_object(layouts->by_name) ||
           fail(err, ERROR_INVALID, "config.yaml of %s has no mig-configs", layouts->title);
}

const char *operator_key_in_force(const struct gpu_operator *op, const char *key)
{
    return *op->plugin_configs
               ? text_or(key, doc_text(op->policy->doc, "spec.devicePlugin.config.default"))
               : "";
}

const json_t *operator_plugin_config(struct gpu_operator *op, const char *key, struct error *err)
{
    const struct object *config;

    key = operator_key_in_force(op, key);
    if (!*key)
        return json_null();
    config = named_config(op, POLICY_PLUGIN_CONFIGS, err);
    return config ? parsed_key(op, config, key, err) : NULL;
}

const char *operator_strategy(const struct gpu_operator *op, const json_t *config,
                              const label_map *labels)
{
    const char *of_node = text_or(doc_text(config, "flags.migStrategy"),
                                  labels_value(labels, "nvidia.com/mig.strategy"));

    return text_or(doc_text(op->policy->doc, "spec.mig.strategy"), text_or(of_node, "none"));
}
