/*
 * Dynamic resource allocation in one simulation: which claims have which devices, and what a pod's
 * claims would get on a node. Nodes are given by their position.
 */
#pragma once

#include "core/model/kubernetes/pod.h"
#include "core/sim/dra/allocator.h"

enum { CLAIM_MOST_PODS = 256 };

/* One device that a claim has, or would get. */
struct device_grant {
    const char *claim; /* the pod's own name for it; NULL within an allocation */
    const char *request, *driver, *pool, *device;
    bool admin_access;
    struct device_use *use;
};

typedef VEC(struct device_grant) grant_list;

struct allocation {
    grant_list grants;
    const char *node;         /* the only one where it can be used, or NULL */
    VEC(term_list) selectors; /* a node must match each */
};

/* One of the cluster's, or one that a simulated pod has from a template. */
struct claim {
    const struct object *object;         /* NULL for the latter */
    const struct claim_spec *spec;       /* NULL until it is needed */
    const struct allocation *allocation; /* or NULL */
    const struct pod *user;              /* the latest that was bound with it, or NULL */
    size_t users;
};

/* A pod on a node, with its claims. */
struct claim_binding {
    const struct pod *pod;
    VEC(struct claim *) claims; /* for a simulated pod, beside its claim_needs */
    const char *doubt;
};

typedef VEC(struct claim_binding *) binding_list;

struct dra {
    struct arena *arena;
    const struct cluster *cluster;
    struct slice_index *slices;
    struct spec_reader reader;
    struct claim *claims;                /* beside the cluster's */
    const struct claim_spec **templates; /* beside the cluster's, once they are needed */
    const char *devices_unknown, *claims_unknown, *templates_unknown; /* why; or NULL */
    binding_list *bindings;                                           /* by node */
    VEC(struct dra_change) changes;
    uint64_t shared_changes; /* grows when a device without one home changes hands */
    MAP(struct verdict_memo *) memos;
    struct string_set doubts; /* all that was met and is not modelled */
    bool has_assumed;         /* that a node passes, because of one of those */
};

/* Lives in `arena`, and borrows from `cluster`, which must not change meanwhile. */
struct dra *dra_new(struct arena *arena, const struct cluster *cluster, struct object_span nodes);

/* For a ResourceClaim of its cluster. */
struct claim *dra_claim(const struct dra *dra, const struct object *object);
/* Allocates the pod's claims there if that can be done, and reserves them for it. */
void dra_bind(struct dra *dra, size_t node, const struct pod *pod);
/* A claim that loses its last pod gives its devices back. */
void dra_unbind(struct dra *dra, size_t node, const struct pod *pod);
/* NULL if the pod is not there. Of several copies, the latest. */
const struct claim_binding *dra_binding(const struct dra *dra, size_t node, const struct pod *pod);
/* Reverses what was done since `changes` had that many. */
void dra_rollback(struct dra *dra, size_t changes);

struct claim_need {
    const char *name;     /* the pod's own for it */
    struct claim *shared; /* NULL if each copy of the pod gets its own */
    const struct claim_spec *spec;
};

/* What a pod's claims are. It follows later changes to the simulation. */
struct claim_needs {
    struct arena *arena;
    struct dra *dra;
    VEC(struct claim_need) claims;
    const struct pod_claim *missing; /* or NULL */
    const char *doubt;               /* why some of its claims or all devices are unknown */
    open_claim_list open;            /* see needs_problem */
    struct verdict_memo *memo;       /* for those */
};

struct claim_needs *claim_needs_of(struct arena *arena, struct dra *dra, const struct pod *pod);
/* Whether one of its claims can have other pods too. */
bool needs_share(const struct claim_needs *needs);
/* How many more pods those claims can have. */
int64_t needs_most_pods(const struct claim_needs *needs);
/* DRA_FITS, or what rules out every node before any is examined. */
struct dra_verdict needs_prefilter(struct claim_needs *needs);
/* The claims that lack an allocation, or if `idle` all. It lasts until the next call. */
struct allocation_problem needs_problem(struct claim_needs *needs, size_t node, bool idle);
/* An allocated claim whose devices the node does not reach; or NULL. */
const struct claim *needs_unreached(const struct claim_needs *needs, size_t node);
/* For needs that pass the prefilter. */
struct dra_verdict needs_filter(struct claim_needs *needs, size_t node);
/* What its claims have or would get on a node that passes the filter. */
grant_list needs_grants(struct arena *arena, struct claim_needs *needs, size_t node);
/* Equal for pods whose claims get the same verdicts. */
void needs_add_to_key(struct buf *key, const struct claim_needs *needs);

struct device_room {
    int64_t copies;
    bool affects_others; /* the copies change what fits on other nodes */
};

/* How many copies of the pod, up to `most`, the node's devices serve now, or would if `idle`. */
struct device_room needs_room(struct claim_needs *needs, size_t node, int64_t most, bool idle);

struct device_grant grant_of(const struct pick *pick);
bool allocation_reaches(const struct allocation *allocation, const struct object *node);
