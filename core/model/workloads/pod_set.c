#include "core/model/workloads/pod_set_reader.h"

static json_t *object_or_empty(const json_t *value)
{
    return json_is_object(value) ? json_deep_copy(value) : json_object();
}

struct pod_set *reader_add_spec(struct pod_set_reader *reader, const char *name, int64_t count,
                                const char *path, const json_t *metadata)
{
    const json_t *spec = doc_at(reader->doc, path);
    struct pod_set *set;
    json_t *pod;

    if (!json_is_object(spec))
        return NULL;
    pod = arena_json(reader->arena,
                     json_pack("{ss ss so so}", "apiVersion", "v1", "kind", "Pod", "metadata",
                               object_or_empty(metadata), "spec", json_deep_copy(spec)));
    doc_set(pod, "metadata.name", doc_string(doc_text(reader->doc, "metadata.name")));
    doc_set(pod, "metadata.namespace", json_deep_copy(doc_at(reader->doc, "metadata.namespace")));
    set = vec_add(reader->arena, &reader->sets);
    *set = (struct pod_set){ name, max_int64(count, 0), path, pod, max_int64(count, 0) };
    return set;
}

const char *reader_path(const struct pod_set_reader *reader, const char *parent, const char *field)
{
    return arena_printf(reader->arena, "%s.%s", parent, field);
}

struct pod_set *reader_add_template(struct pod_set_reader *reader, const char *name, int64_t count,
                                    const char *path)
{
    return reader_add_spec(reader, name, count, reader_path(reader, path, "spec"),
                           doc_at(reader->doc, reader_path(reader, path, "metadata")));
}

json_t *reader_copy_doc(struct pod_set_reader *reader)
{
    json_t *copy = doc_copy(reader->arena, reader->doc);

    reader->doc = copy;
    return copy;
}

json_t *added_container_json(const struct added_container *container)
{
    return json_pack("{ss s{s{ss ss ss*} s{ss ss ss*}}}", "name", container->name, "resources",
                     "requests", "cpu", container->cpu, "memory", container->memory,
                     "ephemeral-storage", container->storage, "limits", "cpu", container->cpu_limit,
                     "memory", container->memory_limit, "ephemeral-storage", container->storage);
}

void pod_set_add_init(struct pod_set *set, const struct added_container *container)
{
    if (!json_is_array(doc_at(set->pod, "spec.initContainers")))
        doc_set(set->pod, "spec.initContainers", json_array());
    json_array_append_new(doc_at(set->pod, "spec.initContainers"), added_container_json(container));
    set->has_added_init = true;
}

static void merge_items(json_t *items, const json_t *patch)
{
    for (size_t i = 0; i < json_array_size(patch); i++) {
        const json_t *item = json_array_get(patch, i);
        json_t *own = doc_find(items, "name", doc_text(item, "name"));

        if (own)
            merge_by_name(own, item);
        else
            json_array_append_new(items, json_deep_copy(item));
    }
}

void merge_by_name(json_t *doc, const json_t *patch)
{
    json_t *walked = doc_for_walking(patch), *value;
    const char *key;

    json_object_foreach(walked, key, value) {
        json_t *own = json_object_get(doc, key);

        if (json_is_object(own) && json_is_object(value))
            merge_by_name(own, value);
        else if (json_is_array(own) && *doc_text(json_array_get(value, 0), "name"))
            merge_items(own, value);
        else
            json_object_set_new(doc, key, json_deep_copy(value));
    }
}

static struct pod_set_reader read_all(struct arena *arena, const struct cluster *cluster,
                                      const json_t *doc)
{
    const struct workload_kind *kind = workload_kind_of(doc);
    struct pod_set_reader reader = { arena, cluster, doc };

    if (kind->read_pod_sets)
        kind->read_pod_sets(&reader);
    else if (describes_pods(doc))
        reader.gap = arena_printf(arena, "gpuadm does not know how a %s makes its pods",
                                  doc_text(doc, "kind"));
    return reader;
}

pod_set_list pod_sets_of(struct arena *arena, const struct cluster *cluster, const json_t *doc)
{
    return read_all(arena, cluster, doc).sets;
}

const char *pod_sets_gap(struct arena *arena, const struct cluster *cluster, const json_t *doc)
{
    return read_all(arena, cluster, doc).gap;
}
