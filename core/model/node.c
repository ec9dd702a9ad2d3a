#include "core/model/node.h"

static const struct sieve condition[] = { { "type" }, { "status" }, { 0 } };
static const struct sieve status[] = {
    { "capacity" }, { "allocatable" }, { "conditions", condition }, { 0 }
};
static const struct sieve spec[] = { { "taints" }, { "unschedulable" }, { 0 } };

const struct sieve node_sieve[] = {
    { "apiVersion" }, { "kind" },           { "metadata", object_metadata_sieve },
    { "spec", spec }, { "status", status }, { 0 },
};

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
    doc_each(item, doc_at(doc, "status.conditions"))
        if (streq(doc_text(item, "type"), "Ready"))
            node->not_ready = !streq(doc_text(item, "status"), "True");
}

bool node_offers(const struct node *node, const char *identifier)
{
    return resources_get(&node->allocatable, identifier) > 0;
}
