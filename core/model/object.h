/* One object of a cluster. It never changes once made, so clusters share it by reference count. */
#pragma once

#include "core/base/clock.h"
#include "core/encoding/doc.h"
#include "core/model/kind.h"
#include "core/model/labels.h"

#define ANNOTATION(key) "metadata.annotations[" key "]"
#define LABEL(key) "metadata.labels[" key "]"
#define TOPOLOGY_ANNOTATION(mode) "kueue.x-k8s.io/podset-" mode "-topology"
#define MODIFIED_DATE ANNOTATION("opendatahub.io/modified-date")

/* What a finding or a change is about. Without a kind, `name` is the path of a file. */
struct target {
    const struct kind *kind;
    const char *namespace; /* "" if it has none */
    const char *name;
};

/* The controller among an object's owners, else the first; all "" if it has none. */
struct owner {
    const char *kind, *name, *uid;
    const char *api_version; /* "" if it is not known */
};

struct object {
    struct target id;
    const char *uid, *resource_version;
    label_map labels;
    struct owner owner;
    timestamp_ms created;
    timestamp_ms overdue; /* when it should have gone, if it is terminating */
    bool terminating;
    const char *unread; /* why only its name is known, from references to it; else NULL */
    json_t *doc;        /* not to be changed; NULL for a bulky kind, unless it was fetched whole */
    struct arena arena;
    size_t references;
};

typedef VEC(const struct object *) object_list;

/* The metadata that object_new reads, for the masks of bulky kinds. */
extern const struct field_mask object_metadata_mask[];

/* Takes a reference to `doc`, unless the kind is bulky and `whole` is false. Never fails. */
struct object *object_new(const struct kind *kind, json_t *doc, bool whole)
    __attribute__((returns_nonnull));
/* Stands for an owner that could not be read, among KIND_OTHER. The caller owns the reference. */
struct object *object_new_unread(const char *namespace, const struct owner *reference,
                                 const char *why) __attribute__((returns_nonnull));
/* A copy of a decoded object for the caller to change. It borrows the lists of `object`. */
struct object *object_derive(const struct object *object) __attribute__((returns_nonnull));
struct object *object_retain(struct object *object);
void object_release(struct object *object);

static inline bool object_is(const struct object *object, enum kind_id id)
{
    return kind_id_of(object->id.kind) == id;
}

/* The entry of status.conditions with this type, or NULL; and the same only if it is True. */
const json_t *condition_named(const json_t *doc, const char *type);
const json_t *condition_holding(const json_t *doc, const char *type);

static inline struct target file_target(const char *path)
{
    return (struct target){ NULL, "", path };
}

static inline struct target namespace_target(const char *name)
{
    return (struct target){ kind_get(KIND_NAMESPACE), "", name };
}

/* Borrows from `doc`. The kind is NULL if gpuadm does not know it. */
struct target target_of_doc(const json_t *doc);
struct target target_copy(struct arena *arena, struct target target);
bool target_equal(struct target a, struct target b);
/* "namespace/name", or the name alone. */
const char *target_path(struct arena *arena, struct target target);
/* "Kind namespace/name", or a file's path. */
const char *target_text(struct arena *arena, struct target target);
/* Equal only for equal targets, since two groups may have a kind of one name. */
const char *target_key(struct arena *arena, struct target target);
/* {kind, namespace, name} or {kind: "File", path}; a new reference. */
json_t *target_json(struct target target);

/* Whether they are states of one object, and not of two with the same name. */
bool same_object(const json_t *a, const json_t *b);
/* A copy of `doc` without status and what the server sets: fit to keep in Git or to create. */
json_t *manifest_clean(struct arena *arena, const json_t *doc);
/* The paths at which two such copies differ. A list is one field. */
string_list changed_fields(struct arena *arena, const json_t *before, const json_t *after);
