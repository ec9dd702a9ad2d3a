/* The objects that are known of a cluster, by kind, and how much of each kind that is. */
#pragma once

#include "core/model/object.h"

enum coverage {
    COVERAGE_UNLOADED, /* not asked for, or still on its way */
    COVERAGE_COMPLETE,
    COVERAGE_NOT_INSTALLED, /* so there are none */
    COVERAGE_PARTIAL,       /* only some namespaces could be read */
    COVERAGE_UNREADABLE,
    COVERAGE_ABSENT, /* files without any pod: what-ifs take the nodes as empty, and say so */
};

/* Owns a reference to each item. Zeroed, it is empty. */
struct object_set {
    struct object **items;
    size_t count, capacity;
};

struct object_span {
    const struct object *const *items;
    size_t count;
};

/* Forks share a set until one of them changes it. */
struct shared_set {
    struct object_set objects; /* sorted by namespace, then name */
    size_t references;
};

struct kind_store {
    struct shared_set *shared; /* NULL if there are no objects */
    enum coverage coverage;
    enum error_code cause; /* with `reason`, why it is not complete */
    char *reason;
    const char *version; /* the one that is served, if the source knows; a static string */
};

/* Whether admission lets a pod tolerate the taints that are named after the devices it asks for. */
enum device_admission { DEVICES_UNPROBED, DEVICES_PLAIN, DEVICES_TOLERATED };

/*
 * Zeroed, it is empty. Objects borrowed from it last until it next changes; those borrowed from a
 * fork last as long as the fork does.
 */
struct cluster {
    struct kind_store stores[KIND_COUNT];
    uint64_t generation; /* grows with every change */
    enum device_admission device_admission;
    struct gpu_metrics *metrics; /* NULL until they have been looked for */
    const struct scheduler_config
        *scheduler_config; /* the user's, borrowed from the source; or NULL */
    bool recorded;         /* read from files, so its timestamps do not follow the clock */
    bool is_fork;
    struct object_set removed; /* from a fork, which keeps them for whoever borrowed them */
};

/* Runs the body with `item` set to each object of a kind, in order. */
#define cluster_each(item, cluster, id) /* NOLINTNEXTLINE(*-macro-parentheses) */                  \
    for (const struct object *item = NULL, *const *item##_at = cluster_items(cluster, id);         \
         item##_at < cluster_items(cluster, id) + cluster_count(cluster, id) &&                    \
         ((item) = *item##_at);                                                                    \
         item##_at++)

static inline size_t cluster_count(const struct cluster *cluster, enum kind_id id)
{
    const struct shared_set *shared = cluster->stores[id].shared;

    return shared ? shared->objects.count : 0;
}

static inline const struct object *const *cluster_items(const struct cluster *cluster,
                                                        enum kind_id id)
{
    static const struct object *const none[1];

    return cluster_count(cluster, id)
               ? (const struct object *const *)cluster->stores[id].shared->objects.items
               : none;
}

static inline struct object_span cluster_span(const struct cluster *cluster, enum kind_id id)
{
    return (struct object_span){ cluster_items(cluster, id), cluster_count(cluster, id) };
}

static inline bool cluster_serves(const struct cluster *cluster, enum kind_id id)
{
    return cluster->stores[id].coverage != COVERAGE_NOT_INSTALLED;
}

/* Whether the kind is served and was read, if only in some namespaces. */
static inline bool cluster_has_read(const struct cluster *cluster, enum kind_id id)
{
    return cluster->stores[id].coverage == COVERAGE_COMPLETE ||
           cluster->stores[id].coverage == COVERAGE_PARTIAL ||
           cluster->stores[id].coverage == COVERAGE_ABSENT;
}

/* Takes over the reference to `object`. */
void object_set_add(struct object_set *set, struct object *object);
void object_set_release(struct object_set *set);

/* Empties it. It keeps its `scheduler_config`. */
void cluster_release(struct cluster *cluster);
/* A copy that no change to `cluster` reaches. It costs the same at any size, and goes with `arena`.
 */
struct cluster *cluster_fork(struct arena *arena, const struct cluster *cluster);
/* Gives a fork the kinds that `cluster` has loaded since. Those that it had stay as they were. */
void cluster_adopt_loaded(struct cluster *fork, const struct cluster *cluster);

/* Takes a reference of its own. */
void cluster_set_metrics(struct cluster *cluster, struct gpu_metrics *metrics);

/* Replaces a kind's objects and empties `objects`. Of two with one name, the later is kept. */
void cluster_fill(struct cluster *cluster, enum kind_id id, struct object_set *objects);
/* `why` may be NULL for COVERAGE_COMPLETE and COVERAGE_UNLOADED. */
void cluster_cover(struct cluster *cluster, enum kind_id id, enum coverage coverage,
                   const struct error *why);
/* Adds or replaces one object, taking over the reference. */
void cluster_put(struct cluster *cluster, struct object *object);
void cluster_remove(struct cluster *cluster, struct target target);

/* NULL if there is none. */
const struct object *cluster_find(const struct cluster *cluster, enum kind_id id,
                                  const char *namespace, const char *name);
const struct object *cluster_get(const struct cluster *cluster, struct target target);
/* Those of one name. Only KIND_OTHER can have several. */
struct object_span cluster_namesakes(const struct cluster *cluster, enum kind_id id,
                                     const char *namespace, const char *name);
/* The objects of a kind in one namespace, for vec_each. */
struct object_span cluster_within(const struct cluster *cluster, enum kind_id id,
                                  const char *namespace);
/* The names of the objects of a kind, in order. */
string_list cluster_names(struct arena *arena, const struct cluster *cluster, enum kind_id id);
/* Whether the namespace, or any object in it, is there. */
bool cluster_has_namespace(const struct cluster *cluster, const char *namespace);
/* Whether Kubernetes or OpenShift keeps it for its own components. */
bool is_system_namespace(const char *name);
/* The labels of a namespace, with its name among them even where a manifest leaves that out. */
label_map namespace_labels(struct arena *arena, const struct cluster *cluster, const char *name);
/* Where the object is among its kind, or would be. */
size_t cluster_position(const struct cluster *cluster, enum kind_id id, const char *namespace,
                        const char *name);

/* Whether every object of these kinds is known, which it is for a kind that is not installed. */
bool cluster_knows(const struct cluster *cluster, kind_set kinds);
/* Those of the kinds for which that is not so. */
kind_set cluster_unknown(const struct cluster *cluster, kind_set kinds);
/* Whether an attempt to read each of the kinds has ended, well or not. */
bool cluster_has_loaded(const struct cluster *cluster, kind_set kinds);
/* Fails with the first reason why that is not so. */
bool cluster_require(const struct cluster *cluster, kind_set kinds, struct error *err);
/* Fails unless at least one of the kinds is installed and could be read, if only in part. */
bool cluster_require_any(const struct cluster *cluster, kind_set kinds, struct error *err);
/* The apiVersion to write new objects of a kind with. */
const char *cluster_api_version(struct arena *arena, const struct cluster *cluster,
                                enum kind_id id);
