#include "core/sim/dra/slices.h"

#include <stdio.h>

const json_t *device_fields(const json_t *item)
{
    const json_t *basic = json_object_get(item, "basic");

    return basic ? basic : item;
}

const json_t *attribute_in(const json_t *fields, const char *driver, const char *name)
{
    const json_t *attributes = json_object_get(fields, "attributes");
    const json_t *attribute = json_object_get(attributes, name);
    char qualified[256]; /* the API allows 96 bytes */

    if (attribute)
        return attribute;
    if (starts_with(name, driver) && name[strlen(driver)] == '/')
        return json_object_get(attributes, name + strlen(driver) + 1);
    snprintf(qualified, sizeof(qualified), "%s/%s", driver, name);
    return json_object_get(attributes, qualified);
}

const json_t *device_attribute(const struct device *device, const char *name)
{
    return attribute_in(device->doc, device->slice->driver, name);
}

struct device_use *device_use_of(struct slice_index *index, const char *driver, const char *pool,
                                 const char *name)
{
    struct device_use **use = map_put(index->arena, &index->uses,
                                      arena_printf(index->arena, "%s %s %s", driver, pool, name));

    if (!*use)
        *use = arena_new(index->arena, struct device_use);
    return *use;
}

/* A server stores these only where their feature gates are on. */
static const char *unmodelled_field(const json_t *fields)
{
    static const char *const names[] = { "taints", "consumesCounters", "bindingConditions",
                                         "allowMultipleAllocations" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *value = json_object_get(fields, names[i]);

        if (!doc_is_empty(value) && !json_is_false(value))
            return names[i];
    }
    return NULL;
}

static void add_device(struct slice_index *index, struct slice *slice, const json_t *item,
                       struct node_slices *home)
{
    size_t known = index->uses.count;
    const char *name = doc_text(item, "name");
    struct device_use *use = device_use_of(index, slice->driver, slice->pool, name);

    use->home = index->uses.count > known || use->home == home ? home : NULL;
    *vec_add(index->arena, &slice->devices) = (struct device){
        name,
        slice,
        device_fields(item),
        slice->is_per_device ? "perDeviceNodeSelection" : unmodelled_field(device_fields(item)),
        index->devices++,
        use,
    };
}

static void add_slice(struct slice_index *index, const json_t *spec)
{
    struct arena *arena = index->arena;
    struct slice *slice = arena_new(arena, struct slice);
    struct node_slices *home = map_get(&index->nodes, doc_text(spec, "nodeName"));

    *slice = (struct slice){ doc_text(spec, "driver"),
                             doc_text(spec, "pool.name"),
                             spec,
                             doc_text(spec, "nodeName"),
                             terms_decode(arena, doc_at(spec, "nodeSelector")),
                             doc_flag(spec, "perDeviceNodeSelection", false),
                             doc_integer(spec, "pool.generation", 0) };
    if (*slice->node ? !home
                     : slice->terms.count == 0 && !slice->is_per_device &&
                           !doc_flag(spec, "allNodes", false))
        return;
    vec_reserve(arena, &slice->devices, json_array_size(doc_at(spec, "devices")));
    doc_each(item, doc_at(spec, "devices"))
        add_device(index, slice, item, home);
    vec_push(arena, home ? &home->own : &index->shared, slice);
}

struct slice_index *slice_index_new(struct arena *arena, const struct cluster *cluster,
                                    struct object_span nodes)
{
    struct slice_index *index = arena_new(arena, struct slice_index);

    index->arena = arena;
    vec_each(node, &nodes)
        map_put(arena, &index->nodes, (*node)->id.name)->node = *node;
    cluster_each(slice, cluster, KIND_RESOURCE_SLICE)
        add_slice(index, doc_at(slice->doc, "spec"));
    return index;
}

static bool device_reaches(struct arena *arena, const struct device *device,
                           const struct object *node)
{
    const char *name;
    term_list terms;

    if (!device->slice->is_per_device)
        return true;
    if (*(name = doc_text(device->doc, "nodeName")))
        return streq(name, node->id.name);
    terms = terms_decode(arena, doc_at(device->doc, "nodeSelector"));
    return terms_match(&terms, node);
}

static bool slice_reaches(struct arena *arena, const struct slice *slice, const struct object *node)
{
    if (!slice->is_per_device)
        return terms_match(&slice->terms, node);
    vec_each(device, &slice->devices)
        if (device_reaches(arena, device, node))
            return true;
    return false;
}

typedef MAP(slice_list) pool_map;

/* Only a pool's highest generation counts. */
static void add_to_pool(struct arena *arena, pool_map *pools, const struct slice *slice)
{
    slice_list *pool =
        map_put(arena, pools, arena_printf(arena, "%s %s", slice->driver, slice->pool));

    if (pool->count > 0 && pool->items[0]->generation < slice->generation)
        pool->count = 0;
    if (pool->count == 0 || pool->items[0]->generation == slice->generation)
        vec_push(arena, pool, slice);
}

static void add_pool(struct arena *arena, struct arena *scratch, struct node_slices *node,
                     const slice_list *pool)
{
    int64_t found = (int64_t)pool->count;
    size_t before = node->devices.count;
    struct string_set names = { 0 };

    if (doc_integer(pool->items[0]->spec, "pool.resourceSliceCount", found) != found)
        node->updating = pool->items[0];
    vec_each(slice, pool) {
        vec_each(device, &(*slice)->devices) {
            if (!set_add(scratch, &names, device->name)) {
                node->invalid = *slice;
                node->repeated = device->name;
                node->devices.count = before;
                return;
            }
            if (device_reaches(scratch, device, node->node))
                vec_push(arena, &node->devices, device);
        }
    }
}

const struct node_slices *slices_of_node(struct slice_index *index, size_t node)
{
    struct node_slices *found = &index->nodes.items[node];
    struct arena scratch = { 0 };
    pool_map pools = { 0 };

    if (found->gathered)
        return found;
    found->gathered = true;
    vec_each(slice, &found->own)
        add_to_pool(&scratch, &pools, *slice);
    vec_each(slice, &index->shared)
        if (slice_reaches(&scratch, *slice, found->node))
            add_to_pool(&scratch, &pools, *slice);
    vec_each(pool, &pools)
        add_pool(index->arena, &scratch, found, pool);
    arena_release(&scratch);
    return found;
}

void cluster_clone_slices(struct cluster *fork, const char *model, const string_list *clones)
{
    struct arena scratch = { 0 };
    object_list slices = { 0 };

    cluster_each(slice, fork, KIND_RESOURCE_SLICE)
        if (streq(doc_text(slice->doc, "spec.nodeName"), model))
            vec_push(&scratch, &slices, slice);
    vec_each(clone, clones) {
        vec_each(slice, &slices) {
            json_t *doc = doc_copy(&scratch, (*slice)->doc);

            doc_set(doc, "metadata.name", json_sprintf("%s-%s", *clone, (*slice)->id.name));
            doc_set(doc, "spec.nodeName", doc_string(*clone));
            doc_set(doc, "spec.pool.name",
                    json_sprintf("%s/%s", *clone, doc_text(doc, "spec.pool.name")));
            cluster_put(fork, object_new((*slice)->id.kind, doc, true));
        }
    }
    arena_release(&scratch);
}
