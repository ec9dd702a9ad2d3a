#include "core/model/dashboard/migration.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/resource_range.h"

enum { MEBIBYTE = 1 << 20 };

/* The operator makes one profile for each. */
static const struct use {
    const char *suffix, *visibility, *sizes;
} uses[] = {
    { "notebooks", "[\"workbench\"]", "spec.notebookSizes" },
    { "serving", "[\"model-serving\"]", "spec.modelServerSizes" },
};

static const struct use *const notebooks = &uses[0], *const serving = &uses[1];

static json_t *successor(json_t *list, const char *namespace, const char *name,
                         const char *display_name, const char *description)
{
    json_t *doc =
        json_pack("{ss ss s{so} s{s[]}}", "apiVersion", "infrastructure.opendatahub.io/v1", "kind",
                  "HardwareProfile", "metadata", "name", doc_string(name), "spec", "identifiers");

    if (*namespace)
        doc_set(doc, "metadata.namespace", doc_string(namespace));
    doc_set(doc, hardware_profile_codec.display_name_path, doc_string(display_name));
    doc_set(doc, hardware_profile_codec.description_path, doc_string(description));
    json_array_append_new(list, doc);
    return doc;
}

/* Takes over `least` and `most`; the latter may be NULL. */
static void allow(json_t *doc, const char *identifier, const char *type, json_t *least,
                  json_t *most)
{
    json_array_append_new(doc_at(doc, RESOURCE_RANGES),
                          json_pack("{so so ss sO* so* so*}", "identifier", doc_string(identifier),
                                    "displayName", doc_string(identifier), "resourceType", type,
                                    "minCount", least, "defaultCount", least, "maxCount", most));
}

/* The smallest request or the largest limit among the sizes; NULL if none has one. */
static json_t *extreme(struct arena *arena, const json_t *sizes, const char *resource, bool largest)
{
    int64_t best = 0, amount;

    doc_each(size, doc_for_walking(sizes)) {
        const json_t *request = json_object_get(doc_at(size, "resources.requests"), resource),
                     *limit = json_object_get(doc_at(size, "resources.limits"), resource);

        if (amount_from_json(resource, largest || !request ? limit : request, &amount) &&
            amount > 0 && (best == 0 || (amount > best) == largest))
            best = amount;
    }
    /* The dashboard would turn off a profile with an amount such as 4G. */
    if (streq(resource, "memory") && best % MEBIBYTE != 0)
        return json_sprintf("%lldMi", (long long)(best / MEBIBYTE) + 1);
    return best ? json_string(amount_format(arena, resource, best)) : NULL;
}

static void allow_sizes(struct arena *arena, json_t *doc, const json_t *sizes)
{
    json_t *cpu = extreme(arena, sizes, "cpu", false),
           *memory = extreme(arena, sizes, "memory", false);

    allow(doc, "cpu", "CPU", cpu ? cpu : json_string("1"), extreme(arena, sizes, "cpu", true));
    allow(doc, "memory", "Memory", memory ? memory : json_string("1Gi"),
          extreme(arena, sizes, "memory", true));
}

static void allow_cpu_and_memory(struct arena *arena, json_t *doc, const struct use *use,
                                 const json_t *config)
{
    const json_t *sizes = doc_at(config, use->sizes);
    bool bounded = use == notebooks;

    if (bounded && json_array_size(sizes) > 0) {
        allow_sizes(arena, doc, sizes);
        return;
    }
    allow(doc, "cpu", "CPU", json_string("1"), bounded ? json_string("30") : NULL);
    allow(doc, "memory", "Memory", json_string(bounded ? "8Gi" : "1Gi"),
          bounded ? json_string("120Gi") : NULL);
}

/* Takes over `tolerations`. */
static void tolerate(json_t *doc, json_t *tolerations, const struct use *use, const json_t *config)
{
    const json_t *controller = doc_at(config, "spec.notebookController");
    const char *key = doc_text(controller, "notebookTolerationSettings.key");

    if (use == notebooks && *key && doc_flag(controller, "enabled", false) &&
        doc_flag(controller, "notebookTolerationSettings.enabled", false))
        json_array_append_new(tolerations, json_pack("{so}", "key", doc_string(key)));
    if (json_array_size(tolerations) > 0)
        doc_set(doc, "spec.scheduling",
                json_pack("{ss s{sO}}", "type", "Node", "node", "tolerations", tolerations));
    json_decref(tolerations);
}

static void inherit_annotations(json_t *doc, const struct profile *profile)
{
    json_object_update(doc_at(doc, "metadata.annotations"),
                       doc_at(profile->object->doc, "metadata.annotations"));
    doc_set(doc, ANNOTATION("kubectl.kubernetes.io/last-applied-configuration"), NULL);
    hardware_profile_codec.set_enabled(doc, doc_flag(profile->object->doc, "spec.enabled", false));
}

static void add_from_accelerator(struct arena *arena, json_t *list, const struct profile *profile,
                                 const struct use *use, const json_t *config)
{
    struct target id = profile->object->id;
    json_t *doc = successor(list, id.namespace, arena_printf(arena, "%s-%s", id.name, use->suffix),
                            profile->display_name, profile->description);
    json_t *tolerations = json_array();

    doc_set(doc, PROFILE_VISIBILITY, json_string(use->visibility));
    inherit_annotations(doc, profile);
    vec_each(identifier, &profile->accelerators)
        allow(doc, *identifier, "Accelerator", json_integer(1), NULL);
    allow_cpu_and_memory(arena, doc, use, config);
    doc_each(stored, profile_stored_tolerations(profile)) {
        json_t *copy = json_deep_copy(stored);

        json_object_del(copy, "tolerationSeconds");
        json_array_append_new(tolerations, copy);
    }
    tolerate(doc, tolerations, use, config);
}

static void add_from_legacy(struct arena *arena, json_t *list, const struct profile *profile)
{
    struct target id = profile->object->id;
    json_t *doc =
        successor(list, id.namespace, id.name, profile->display_name, profile->description);

    inherit_annotations(doc, profile);
    doc_set(doc, ANNOTATION("opendatahub.io/migrated-from"),
            json_sprintf("hardwareprofiles.dashboard.opendatahub.io/%s", id.name));
    doc_set(doc, RESOURCE_RANGES, json_deep_copy(doc_at(profile->object->doc, RESOURCE_RANGES)));
    doc_set(doc, "spec.scheduling", json_pack("{ss s{}}", "type", "Node", "node"));
    doc_set(doc, hardware_profile_codec.tolerations_path,
            json_deep_copy(profile_stored_tolerations(profile)));
    labels_store(arena, &profile->node_selector, doc, hardware_profile_codec.selector_path);
}

json_t *profile_successors(struct arena *arena, const struct profile *profile, const json_t *config)
{
    json_t *list = arena_json(arena, json_array());

    if (profile->codec == &legacy_hardware_profile_codec)
        add_from_legacy(arena, list, profile);
    for (size_t i = 0; profile->codec == &accelerator_profile_codec && i < COUNT_OF(uses); i++)
        add_from_accelerator(arena, list, profile, &uses[i], config);
    return list;
}

static const char *size_profile_name(struct arena *arena, const char *size, const struct use *use)
{
    string_list words = strings_split(arena, lowered(arena, size), ' ');

    return arena_printf(arena, "containersize-%s-%s", strings_join(arena, &words, "-"),
                        use->suffix);
}

json_t *size_successors(struct arena *arena, const json_t *config)
{
    json_t *list = arena_json(arena, json_array());

    for (const struct use *use = uses; use < uses + COUNT_OF(uses); use++) {
        doc_each(size, doc_at(config, use->sizes)) {
            json_t *doc = successor(list, doc_text(config, "metadata.namespace"),
                                    size_profile_name(arena, doc_text(size, "name"), use),
                                    doc_text(size, "name"), "");

            doc_set(doc, PROFILE_VISIBILITY, json_string(use->visibility));
            allow_sizes(arena, doc, arena_json(arena, json_pack("[O]", size)));
            tolerate(doc, json_array(), use, config);
        }
    }
    return list;
}

json_t *custom_size_successors(struct arena *arena, const json_t *config)
{
    json_t *list = arena_json(arena, json_array()), *doc;

    if (!config)
        return list;
    doc = successor(list, doc_text(config, "metadata.namespace"), "custom-serving",
                    "custom-serving", "");
    doc_set(doc, PROFILE_VISIBILITY, json_string(serving->visibility));
    doc_set(doc, ANNOTATION("opendatahub.io/managed"), json_string("false"));
    allow(doc, "cpu", "CPU", json_integer(1), NULL);
    allow(doc, "memory", "Memory", json_string("1Gi"), NULL);
    return list;
}

const struct object *notebook_successor(struct arena *arena, const struct cluster *cluster,
                                        const struct object *notebook)
{
    const json_t *doc = notebook->doc;
    const char *accelerator = doc_text(doc, ACCELERATOR_LINK),
               *size = doc_text(doc, ANNOTATION("notebooks.opendatahub.io/last-size-selection"));
    const char *name = *accelerator ? arena_printf(arena, "%s-%s", accelerator, notebooks->suffix)
                                    : size_profile_name(arena, size, notebooks);
    const char *homes[] = { doc_text(doc, ACCELERATOR_LINK_NAMESPACE), notebook->id.namespace,
                            text_or(dashboard_namespace(cluster), "") };
    const struct object *found = NULL;

    for (size_t i = 0; i < COUNT_OF(homes) && !found && !*doc_text(doc, HARDWARE_LINK); i++)
        found = cluster_find(cluster, KIND_HARDWARE_PROFILE, homes[i], name);
    return found;
}

string_list migration_losses(struct arena *arena, const struct profile *profile)
{
    string_list losses = { 0 };

    vec_each(toleration, &profile->tolerations)
        if (toleration->expires && profile->codec == &accelerator_profile_codec)
            vec_push(arena, &losses,
                     arena_printf(arena,
                                  "the tolerationSeconds (%lld) of %s, so its pods will stay on a "
                                  "tainted node forever",
                                  (long long)toleration->seconds, toleration->key));
    if (profile->object->labels.count > 0)
        vec_push(
            arena, &losses,
            arena_printf(arena, "its labels %s", labels_text(arena, &profile->object->labels)));
    return losses;
}
