#include "core/model/dashboard/profile_user.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/resource_range.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod.h"
#include "core/model/kueue/queue.h"
#include "core/model/workloads/pod_set.h"

#define VIRTUAL_LINK ANNOTATION("opendatahub.io/legacy-hardware-profile-name")

/* Without a namespace the dashboard means its own, and the webhook the workload's. */
static bool names_hardware_profile(const struct cluster *cluster, const struct object *object,
                                   struct target id)
{
    const char *namespace = doc_text(object->doc, HARDWARE_LINK_NAMESPACE);

    if (!streq(doc_text(object->doc, HARDWARE_LINK), id.name))
        return false;
    return *namespace && *id.namespace
               ? streq(namespace, id.namespace)
               : dashboard_offers_in(cluster, id.namespace, object->id.namespace);
}

/* Late 2.x dashboards show the accelerator profile X as X-HASH-notebooks and X-HASH-serving. */
static size_t virtual_profile_name_length(const char *link)
{
    enum { HASH_LENGTH = 5 };
    const char *suffix = strrchr(link, '-'), *hash;

    if (!suffix || suffix - link <= HASH_LENGTH + 1 ||
        (!streq(suffix, "-notebooks") && !streq(suffix, "-serving")))
        return 0;
    hash = suffix - HASH_LENGTH;
    return hash[-1] == '-' && strcspn(hash, "-") == HASH_LENGTH ? (size_t)(hash - 1 - link) : 0;
}

static bool names_virtual_profile(const struct object *object, const char *name)
{
    const char *link = doc_text(object->doc, VIRTUAL_LINK);

    return *name && starts_with(link, name) && virtual_profile_name_length(link) == strlen(name);
}

static bool names_profile(const struct cluster *cluster, const struct object *object,
                          const struct profile *profile)
{
    struct target id = profile->object->id;
    const char *home = doc_text(object->doc, ACCELERATOR_LINK_NAMESPACE);

    /* A migrated profile takes over the workloads of its namesake. */
    if (profile->codec == &legacy_hardware_profile_codec &&
        cluster_find(cluster, KIND_HARDWARE_PROFILE, id.namespace, id.name))
        return false;
    if (profile_is_hardware(profile))
        return names_hardware_profile(cluster, object, id);
    if (names_virtual_profile(object, id.name))
        home = text_or(home, doc_text(object->doc, HARDWARE_LINK_NAMESPACE));
    else if (!streq(doc_text(object->doc, ACCELERATOR_LINK), id.name))
        return false;
    /* Without a namespace the link is to a global profile; if we cannot tell where those live, it
     * may be this one. */
    home = text_or(home, dashboard_namespace(cluster));
    return !home || !*id.namespace || streq(home, id.namespace);
}

static json_t *pod_with_spec(struct arena *arena, const struct object *object, const json_t *spec)
{
    json_t *pod =
        arena_json(arena, json_pack("{s{soso} so}", "metadata", "name", doc_string(object->id.name),
                                    "namespace", doc_string(object->id.namespace), "spec",
                                    json_is_object(spec) ? json_deep_copy(spec) : json_object()));

    if (!json_is_object(doc_at(pod, "spec.containers[0]")))
        doc_set(pod, "spec.containers", json_pack("[{}]"));
    return pod;
}

struct profile_user notebook_user(struct arena *arena, const struct object *object)
{
    json_t *pod = pod_with_spec(arena, object, doc_at(object->doc, "spec.template.spec"));
    json_t *containers = doc_at(pod, "spec.containers");

    doc_each(container, containers) {
        if (streq(doc_text(container, "name"), object->id.name)) {
            json_array_insert(containers, 0, container);
            json_array_remove(containers, container_index + 1);
            break;
        }
    }
    return (struct profile_user){ object, workload_is_paused(object->doc), pod };
}

struct profile_user model_user(struct arena *arena, const struct object *object)
{
    json_t *pod =
        pod_with_spec(arena, object,
                      doc_at(object->doc, object_is(object, KIND_LLM_SERVICE) ? "spec.template"
                                                                              : "spec.predictor"));
    const json_t *resources = doc_at(object->doc, "spec.predictor.model.resources");

    if (resources)
        doc_set(pod, "spec.containers[0].resources", json_deep_copy(resources));
    return (struct profile_user){ object, workload_is_paused(object->doc), pod };
}

/* The profile is that of its first pods with accelerators, or else of its last. */
static struct profile_user job_user(struct arena *arena, const struct cluster *cluster,
                                    const struct object *object)
{
    pod_set_list sets = pod_sets_of(arena, cluster, object->doc);
    const json_t *spec = NULL;

    vec_each(set, &sets) {
        resource_list limits =
            pod_containers_total(arena, doc_at(set->pod, "spec"), "resources.limits");

        spec = doc_at(set->pod, "spec");
        if (accelerators_among(arena, &limits).count > 0)
            break;
    }
    return (struct profile_user){ object, workload_is_paused(object->doc),
                                  pod_with_spec(arena, object, spec) };
}

/* A KServe runtime only carries the link for its models; a ModelMesh server is the workload. */
static void add_runtime_users(struct arena *arena, const struct cluster *cluster,
                              const struct profile *profile, const struct object *runtime,
                              profile_user_list *users)
{
    bool is_server = doc_flag(runtime->doc, "spec.multiModel", false), has_models = false;
    struct object_span models =
        cluster_within(cluster, KIND_INFERENCE_SERVICE, runtime->id.namespace);

    vec_each(entry, &models) {
        const struct object *model = *entry;

        if (is_server ||
            !streq(doc_text(model->doc, "spec.predictor.model.runtime"), runtime->id.name))
            continue;
        has_models = true;
        if (!names_profile(cluster, model, profile))
            vec_push(arena, users, model_user(arena, model));
    }
    if (!has_models)
        vec_push(arena, users,
                 ((struct profile_user){
                     runtime, !is_server || doc_integer(runtime->doc, "spec.replicas", 1) == 0,
                     pod_with_spec(arena, runtime, doc_at(runtime->doc, "spec")) }));
}

static void file_under(struct arena *arena, objects_by_name *map, const char *name,
                       const struct object *object)
{
    object_list *objects;

    if (!*name)
        return;
    objects = map_put(arena, map, name);
    if (objects->count == 0 || objects->items[objects->count - 1] != object)
        vec_push(arena, objects, object);
}

/* One that was made without the dashboard has only a reference that holds /NAME:TAG. */
static void index_image(struct arena *arena, objects_by_name *map, const struct object *notebook)
{
    const char *chosen = doc_text(notebook->doc, IMAGE_LINK);
    string_list names = *chosen
                            ? strings_of(arena, (const char *[]){ chosen, NULL })
                            : strings_split(arena, doc_text(notebook->doc, NOTEBOOK_IMAGE), '/');

    vec_each(name, &names)
        file_under(arena, map, arena_strndup(arena, *name, strcspn(*name, ":")), notebook);
}

const struct user_index *user_index_new(struct arena *arena, const struct cluster *cluster)
{
    static const enum kind_id kinds[] = { KIND_NOTEBOOK, KIND_INFERENCE_SERVICE,
                                          KIND_SERVING_RUNTIME, KIND_LLM_SERVICE };
    struct user_index *index = arena_new(arena, struct user_index);

    index->cluster = cluster;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        cluster_each(object, cluster, kinds[i]) {
            const char *link = doc_text(object->doc, VIRTUAL_LINK);

            file_under(arena, &index->by_profile, doc_text(object->doc, HARDWARE_LINK), object);
            file_under(arena, &index->by_profile, doc_text(object->doc, ACCELERATOR_LINK), object);
            file_under(arena, &index->by_profile,
                       arena_strndup(arena, link, virtual_profile_name_length(link)), object);
        }
    }
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (KINDS_PROFILE_JOB & KIND_BIT(id))
            cluster_each(job, cluster, id)
                if (!*job->owner.kind && *linked_profile_name(job->doc) &&
                    !workload_has_ended(job->doc))
                    file_under(arena, &index->by_profile, linked_profile_name(job->doc), job);
    cluster_each(notebook, cluster, KIND_NOTEBOOK)
        index_image(arena, &index->by_image, notebook);
    return index;
}

object_list objects_named(const objects_by_name *map, const char *name)
{
    const object_list *objects = map_get(map, name);

    return objects ? *objects : (object_list){ 0 };
}

profile_user_list indexed_profile_users(struct arena *arena, const struct user_index *index,
                                        const struct profile *profile)
{
    object_list candidates = objects_named(&index->by_profile, profile->object->id.name);
    profile_user_list users = { 0 };

    vec_each(object, &candidates) {
        if (!names_profile(index->cluster, *object, profile))
            continue;
        if (object_is(*object, KIND_NOTEBOOK))
            vec_push(arena, &users, notebook_user(arena, *object));
        else if (kind_among((*object)->id.kind, KINDS_PROFILE_JOB))
            vec_push(arena, &users, job_user(arena, index->cluster, *object));
        else if (!object_is(*object, KIND_SERVING_RUNTIME))
            vec_push(arena, &users, model_user(arena, *object));
        else
            add_runtime_users(arena, index->cluster, profile, *object, &users);
    }
    return users;
}

profile_user_list profile_users(struct arena *arena, const struct cluster *cluster,
                                const struct profile *profile)
{
    return indexed_profile_users(arena, user_index_new(arena, cluster), profile);
}

static const char *amount_drift(struct arena *arena, const json_t *pod, const json_t *entry)
{
    const char *name = doc_text(entry, "identifier");
    const json_t *resources = doc_at(pod, "spec.containers[0].resources");
    int64_t amount, least, most;

    if (!amount_from_json(name, json_object_get(doc_at(resources, "requests"), name), &amount) &&
        !amount_from_json(name, json_object_get(doc_at(resources, "limits"), name), &amount))
        return resource_range_is_accelerator(entry)
                   ? arena_printf(arena, "does not request %s", name)
                   : NULL;
    if ((amount_from_json(name, doc_at(entry, "minCount"), &least) && amount < least) ||
        (amount_from_json(name, doc_at(entry, "maxCount"), &most) && amount > most))
        return arena_printf(arena, "requests %s %s, outside %s", amount_format(arena, name, amount),
                            name, resource_range_text(arena, entry));
    return NULL;
}

static void add_amount_drift(struct arena *arena, const json_t *pod, const struct profile *profile,
                             string_list *drift)
{
    json_t *entries = doc_at(profile->object->doc, RESOURCE_RANGES);

    if (!profile_is_hardware(profile) && profile->accelerators.count > 0)
        entries = arena_json(arena, json_pack("[{so ss}]", "identifier",
                                              doc_string(profile->accelerators.items[0]),
                                              "resourceType", "Accelerator"));
    doc_each(entry, entries) {
        const char *text = amount_drift(arena, pod, entry);

        if (text)
            vec_push(arena, drift, text);
    }
}

string_list user_drift(struct arena *arena, const struct profile_user *user,
                       const struct profile *profile)
{
    const json_t *doc = user->object->doc;
    toleration_list own = tolerations_decode(arena, doc_at(user->pod, "spec.tolerations"));
    label_map selector = labels_decode(arena, doc_at(user->pod, "spec.nodeSelector"));
    const struct label *label = labels_mismatch(&selector, &profile->node_selector);
    const char *seen =
        doc_text(doc, ANNOTATION("opendatahub.io/hardware-profile-resource-version"));
    string_list drift = { 0 };

    /* A KServe runtime without a model carries the link, but none of the values. */
    if (object_is(user->object, KIND_SERVING_RUNTIME) && !doc_flag(doc, "spec.multiModel", false))
        return drift;
    add_amount_drift(arena, user->pod, profile, &drift);
    doc_each(item, profile_stored_tolerations(profile))
        if (!tolerations_contain(&own, &profile->tolerations.items[item_index]))
            vec_push(arena, &drift,
                     arena_printf(arena, "lacks the toleration %s", toleration_text(arena, item)));
    if (label)
        vec_push(arena, &drift,
                 arena_printf(arena, "does not select %s=%s", label->key, label->value));
    if (*profile->queue && !streq(profile->queue, doc_text(doc, QUEUE_LABEL)))
        vec_push(arena, &drift, arena_printf(arena, "is not in the queue %s", profile->queue));
    if (drift.count == 0 && *seen && *profile->object->resource_version &&
        profile_is_hardware(profile) && !streq(seen, profile->object->resource_version))
        vec_push(arena, &drift, "is flagged Updated by the dashboard, though its values still fit");
    return drift;
}

const char *user_text(struct arena *arena, const struct profile_user *user)
{
    return arena_printf(arena, "%s%s", target_text(arena, user->object->id),
                        user->stopped ? " (stopped)" : "");
}
