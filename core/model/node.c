#include "core/model/node.h"

static const struct sieve condition[] = {
    { "type" }, { "status" }, { "message" }, { "lastHeartbeatTime" }, { 0 }
};
static const struct sieve status[] = {
    { "capacity" }, { "allocatable" }, { "conditions", condition }, { "images" }, { 0 }
};
static const struct sieve spec[] = { { "taints" }, { "unschedulable" }, { 0 } };

const struct sieve node_sieve[] = {
    { "apiVersion" }, { "kind" },           { "metadata", object_metadata_sieve },
    { "spec", spec }, { "status", status }, { 0 },
};

uint64_t image_name_hash(const char *name)
{
    const char *slash = strrchr(name, '/');
    const char *parts[] = { name, strchr(slash ? slash : name, ':') ? "" : ":latest" };
    uint64_t hash = 0xcbf29ce484222325;

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *at = parts[i]; *at; at++)
            hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    return hash;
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

void node_decode(struct object *object, const json_t *doc)
{
    struct node *node = (struct node *)object;
    const json_t *allocatable = doc_at(doc, "status.allocatable");

    node->capacity = resources_decode(&object->arena, doc_at(doc, "status.capacity"));
    /* The API server fills in a missing allocatable in the same way. */
    node->allocatable =
        allocatable ? resources_decode(&object->arena, allocatable) : node->capacity;
    node->taints = taints_decode(&object->arena, doc_at(doc, "spec.taints"));
    node->cordoned = doc_flag(doc, "spec.unschedulable", false);
    node->trouble = "";
    decode_images(node, doc_at(doc, "status.images"));
    doc_each(item, doc_at(doc, "status.conditions")) {
        if (streq(doc_text(item, "type"), "Ready"))
            node->heard = moment_parse(doc_text(item, "lastHeartbeatTime"));
        if (streq(doc_text(item, "type"), "Ready") && !streq(doc_text(item, "status"), "True")) {
            node->not_ready = true;
            node->trouble = doc_keep(&object->arena, item, "message");
        }
    }
}

bool node_offers(const struct node *node, const char *identifier)
{
    return resources_get(&node->allocatable, identifier) > 0;
}

struct object *node_clone(const struct node *model, const char *name)
{
    struct arena scratch = { 0 };
    json_t *doc = arena_json(&scratch, json_pack("{s{so s{}} s{s[]} s{s{}}}", "metadata", "name",
                                                 doc_string(name), "labels", "spec", "taints",
                                                 "status", "capacity"));
    struct object *clone;

    vec_each(label, &model->object.labels)
        json_object_set_new(doc_at(doc, "metadata.labels"), label->key,
                            doc_string(streq(label->key, LABEL_HOSTNAME) ? name : label->value));
    vec_each(taint, &model->taints)
        if (!taint_is_transient(taint))
            json_array_append_new(doc_at(doc, "spec.taints"), taint_encode(taint));
    vec_each(resource, &model->allocatable)
        json_object_set_new(doc_at(doc, "status.capacity"), resource->name,
                            json_string(amount_format(&scratch, resource->name, resource->amount)));
    clone = object_new(kind_get(KIND_NODE), doc, false);
    arena_release(&scratch);
    return clone;
}
