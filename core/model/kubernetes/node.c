#include "core/model/kubernetes/node.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/vendor.h"

static const struct field_mask condition[] = { { "type" },
                                               { "status" },
                                               { "reason" },
                                               { "message" },
                                               { "lastHeartbeatTime" },
                                               { "lastTransitionTime" },
                                               { 0 } };
static const struct field_mask status[] = {
    { "capacity" }, { "allocatable" }, { "conditions", condition }, { "images" }, { 0 }
};
static const struct field_mask spec[] = { { "taints" }, { "unschedulable" }, { 0 } };

static const char *const annotation_markers[] = { "ordon",
                                                  "drain-reason",
                                                  "aintenance",
                                                  "kured-reboot",
                                                  "gpuadm.io/",
                                                  "machineconfiguration.openshift.io/state",
                                                  "machineconfiguration.openshift.io/reason",
                                                  NULL };
static const struct field_mask metadata[] = {
    { "name" },
    { "uid" },
    { "resourceVersion" },
    { "labels" },
    { "annotations", .keep_if_contains = annotation_markers },
    { "ownerReferences" },
    { "creationTimestamp" },
    { "deletionTimestamp" },
    { 0 },
};
const struct field_mask node_mask[] = {
    { "apiVersion" }, { "kind" },           { "metadata", metadata },
    { "spec", spec }, { "status", status }, { 0 },
};

uint64_t image_name_hash(const char *name)
{
    const char *slash = strrchr(name, '/');
    uint64_t hash = text_hash(TEXT_HASH_START, name);

    return strchr(slash ? slash : name, ':') ? hash : text_hash(hash, ":latest");
}

static void decode_images(struct node *node, json_t *images)
{
    size_t count = 0;

    doc_each(image, images)
        count += json_array_size(doc_at(image, "names"));
    vec_reserve(&node->object.arena, &node->images, count);
    doc_each(image, images)
        doc_each(name, doc_at(image, "names"))
            *vec_add(&node->object.arena, &node->images) =
                (struct node_image){ image_name_hash(text_or(json_string_value(name), "")),
                                     doc_integer(image, "sizeBytes", 0) };
}

static void decode_conditions(struct node *node, json_t *conditions)
{
    struct arena *arena = &node->object.arena;

    doc_each(item, conditions) {
        const char *type = doc_text(item, "type"), *state = doc_text(item, "status");

        if (streq(type, "Ready") || !condition_is_problem(type, state, doc_text(item, "reason")))
            continue;
        *vec_add(arena, &node->conditions) =
            (struct node_condition){ doc_keep(arena, item, "type"), doc_keep(arena, item, "reason"),
                                     doc_keep(arena, item, "message"), streq(state, "True") };
    }
}

static void decode_annotations(struct node *node, json_t *annotations)
{
    struct arena *arena = &node->object.arena;
    const char *key;
    json_t *value;

    json_object_foreach(annotations, key, value)
        if (json_is_string(value) && contains_any(key, annotation_markers) &&
            !starts_with(key, "gpuadm.io/"))
            labels_set(arena, &node->annotations,
                       (struct label){ arena_strdup(arena, key),
                                       arena_strdup(arena, json_string_value(value)) });
}

/* kubectl leaves the annotations behind, so those of an earlier cordon may still be there. */
static struct attribution cordon_attribution(struct node *node, const json_t *doc)
{
    enum {
        SLACK_MS = 60 * 60 * 1000
    }; /* for a review that stood open, and for clocks that differ */
    const json_t *taint = doc_find(doc_at(doc, "spec.taints"), "key", TAINT_UNSCHEDULABLE);
    struct attribution attribution = attribution_decode(&node->object.arena, doc);

    if (!node->cordoned ||
        timestamp_parse(doc_text(taint, "timeAdded")) > attribution.when + SLACK_MS)
        return (struct attribution){ "", "" };
    return attribution;
}

void node_decode(struct object *object, const json_t *doc)
{
    struct node *node = (struct node *)object;
    const json_t *allocatable = doc_at(doc, "status.allocatable");
    const json_t *ready = condition_named(doc, "Ready");

    node->capacity = resources_decode(&object->arena, doc_at(doc, "status.capacity"));
    /* The API server fills in a missing allocatable in the same way. */
    node->allocatable =
        allocatable ? resources_decode(&object->arena, allocatable) : node->capacity;
    node->taints = taints_decode(&object->arena, doc_at(doc, "spec.taints"));
    node->cordoned = doc_flag(doc, "spec.unschedulable", false);
    node->heartbeat = timestamp_parse(doc_text(ready, "lastHeartbeatTime"));
    node->not_ready = ready && !streq(doc_text(ready, "status"), "True");
    node->trouble = node->not_ready ? doc_keep(&object->arena, ready, "message") : "";
    node->ready_changed = timestamp_parse(doc_text(ready, "lastTransitionTime"));
    node->cordon = cordon_attribution(node, doc);
    node->single_replica = single_replica_devices(&object->arena, node);
    decode_conditions(node, doc_at(doc, "status.conditions"));
    decode_annotations(node, doc_at(doc, "metadata.annotations"));
    decode_images(node, doc_at(doc, "status.images"));
}

bool node_offers(const struct node *node, const char *identifier)
{
    return resources_get(&node->allocatable, identifier) > 0;
}

struct object *node_clone(const struct node *model, const char *name)
{
    struct arena scratch = { 0 };
    json_t *doc = arena_json(&scratch, json_pack("{s{so} s{s[]}}", "metadata", "name",
                                                 doc_string(name), "spec", "taints"));
    struct object *clone;

    labels_store(&scratch, &model->object.labels, doc, "metadata.labels");
    if (labels_get(&model->object.labels, LABEL_HOSTNAME))
        doc_set(doc, LABEL(LABEL_HOSTNAME), doc_string(name));
    vec_each(taint, &model->taints)
        if (!taint_is_transient(taint))
            json_array_append_new(doc_at(doc, "spec.taints"), taint_encode(taint));
    doc_set(doc, "status.capacity", resources_encode(&scratch, &model->allocatable));
    clone = object_new(kind_get(KIND_NODE), doc, false);
    arena_release(&scratch);
    return clone;
}
