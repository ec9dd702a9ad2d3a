#include "core/model/object.h"

static const char *const annotation_markers[] = { "/accelerator-name", "/hardware-profile-name",
                                                  "lsf.ibm.com", "-topology", NULL };
static const struct field_mask annotations[] = { { "opendatahub.io/accelerator-name" },
                                                 { "opendatahub.io/hardware-profile-name" },
                                                 { "lsf.ibm.com/pendingReason" },
                                                 { "lsf.ibm.com/gpu" },
                                                 { "lsf.ibm.com/gpuAlloc" },
                                                 { TOPOLOGY_ANNOTATION("required") },
                                                 { TOPOLOGY_ANNOTATION("preferred") },
                                                 { TOPOLOGY_ANNOTATION("unconstrained") },
                                                 { TOPOLOGY_ANNOTATION("slice-required") },
                                                 { 0 } };

const struct field_mask object_metadata_mask[] = {
    { "name" },
    { "namespace" },
    { "uid" },
    { "resourceVersion" },
    { "labels" },
    { "annotations", annotations, .keep_if_contains = annotation_markers },
    { "ownerReferences" },
    { "creationTimestamp" },
    { "deletionTimestamp" },
    { 0 },
};

static struct owner decode_owner(struct arena *arena, const json_t *metadata)
{
    const json_t *chosen = NULL;

    doc_each(reference, json_object_get(metadata, "ownerReferences"))
        if (!chosen || doc_flag(reference, "controller", false))
            chosen = reference;
    return (struct owner){ doc_keep(arena, chosen, "kind"), doc_keep(arena, chosen, "name"),
                           doc_keep(arena, chosen, "uid"), doc_keep(arena, chosen, "apiVersion") };
}

struct object *object_new(const struct kind *kind, json_t *doc, bool whole)
{
    struct arena first = { 0 };
    struct object *object = arena_alloc(&first, 1, max_size(kind->size, sizeof(*object)));
    struct arena *arena = &object->arena;
    json_t *metadata = json_object_get(doc, "metadata");
    const char *deleted = doc_text(metadata, "deletionTimestamp");

    *arena = first;
    object->references = 1;
    if (kind == kind_get(KIND_OTHER))
        kind = kind_new_other(arena, doc_text(doc, "apiVersion"), doc_text(doc, "kind"));
    else
        kind = kind_copy(arena, kind);
    object->id =
        (struct target){ kind, kind->cluster_wide ? "" : doc_keep(arena, metadata, "namespace"),
                         doc_keep(arena, metadata, "name") };
    object->uid = doc_keep(arena, metadata, "uid");
    object->resource_version = doc_keep(arena, metadata, "resourceVersion");
    object->labels = labels_decode(arena, json_object_get(metadata, "labels"));
    object->owner = decode_owner(arena, metadata);
    object->created = timestamp_parse(doc_text(metadata, "creationTimestamp"));
    object->terminating = *deleted != '\0';
    object->overdue = timestamp_parse(deleted);
    if (whole || !kind_is_bulky(kind)) {
        json_object_del(metadata, "managedFields");
        object->doc = arena_json(arena, json_incref(doc));
    }
    if (kind->decode)
        kind->decode(object, doc);
    return object;
}

struct object *object_new_unread(const char *namespace, const struct owner *reference,
                                 const char *why)
{
    json_t *doc =
        json_pack("{so so s{so so so}}", "apiVersion", doc_string(reference->api_version), "kind",
                  doc_string(reference->kind), "metadata", "namespace", doc_string(namespace),
                  "name", doc_string(reference->name), "uid", doc_string(reference->uid));
    struct object *object = object_new(kind_get(KIND_OTHER), doc, true);

    json_decref(doc);
    object->unread = arena_strdup(&object->arena, why);
    return object;
}

struct object *object_derive(const struct object *object)
{
    struct arena first = { 0 };
    size_t size = object->id.kind->size;
    struct object *copy = memcpy(arena_alloc(&first, 1, size), object, size);

    copy->arena = first;
    copy->references = 1;
    return copy;
}

struct object *object_retain(struct object *object)
{
    object->references++;
    return object;
}

void object_release(struct object *object)
{
    if (--object->references == 0)
        arena_release(&object->arena);
}

const json_t *condition_named(const json_t *doc, const char *type)
{
    return doc_find(doc_at(doc, "status.conditions"), "type", type);
}

const json_t *condition_holding(const json_t *doc, const char *type)
{
    const json_t *condition = condition_named(doc, type);

    return streq(doc_text(condition, "status"), "True") ? condition : NULL;
}

struct target target_of_doc(const json_t *doc)
{
    const struct kind *kind = kind_of_doc(doc);

    return (struct target){ kind,
                            kind && kind->cluster_wide ? "" : doc_text(doc, "metadata.namespace"),
                            doc_text(doc, "metadata.name") };
}

struct target target_copy(struct arena *arena, struct target target)
{
    return (struct target){ kind_copy(arena, target.kind), arena_strdup(arena, target.namespace),
                            arena_strdup(arena, target.name) };
}

bool target_equal(struct target a, struct target b)
{
    return kind_equal(a.kind, b.kind) && streq(a.name, b.name) && streq(a.namespace, b.namespace);
}

const char *target_path(struct arena *arena, struct target target)
{
    return arena_printf(arena, "%s%s%s", target.namespace, *target.namespace ? "/" : "",
                        target.name);
}

const char *target_text(struct arena *arena, struct target target)
{
    if (!target.kind)
        return arena_strdup(arena, target.name);
    return arena_printf(arena, "%s %s", target.kind->name, target_path(arena, target));
}

const char *target_key(struct arena *arena, struct target target)
{
    return arena_printf(arena, "%s %s", target.kind ? target.kind->group : "",
                        target_text(arena, target));
}

json_t *target_json(struct target target)
{
    if (!target.kind)
        return json_pack("{ss so}", "kind", "File", "path", doc_string(target.name));
    return json_pack("{ss so so}", "kind", target.kind->name, "namespace",
                     doc_string(text_or(target.namespace, NULL)), "name", doc_string(target.name));
}

bool same_object(const json_t *a, const json_t *b)
{
    return streq(doc_text(a, "metadata.uid"), doc_text(b, "metadata.uid"));
}

json_t *manifest_clean(struct arena *arena, const json_t *doc)
{
    static const char *const servers_own[] = {
        "status",
        "metadata.uid",
        "metadata.resourceVersion",
        "metadata.generation",
        "metadata.creationTimestamp",
        "metadata.deletionTimestamp",
        "metadata.deletionGracePeriodSeconds",
        "metadata.managedFields",
        "metadata.selfLink",
    };
    json_t *clean = doc_copy(arena, doc);

    for (size_t i = 0; i < COUNT_OF(servers_own); i++)
        doc_set(clean, servers_own[i], NULL);
    return clean;
}

static void add_changes(struct arena *arena, const json_t *before, const json_t *after,
                        const char *path, string_list *paths)
{
    string_list keys = doc_keys(arena, before), added = doc_keys(arena, after);

    if (before == after || json_equal(before, after))
        return;
    if ((before && !json_is_object(before)) || (after && !json_is_object(after))) {
        vec_push(arena, paths, path);
        return;
    }
    vec_each(key, &added)
        if (!json_object_get(before, *key))
            vec_push(arena, &keys, *key);
    vec_each(key, &keys)
        add_changes(arena, json_object_get(before, *key), json_object_get(after, *key),
                    doc_path_join(arena, path, *key), paths);
}

string_list changed_fields(struct arena *arena, const json_t *before, const json_t *after)
{
    string_list paths = { 0 };

    add_changes(arena, manifest_clean(arena, before), manifest_clean(arena, after), "", &paths);
    return paths;
}
