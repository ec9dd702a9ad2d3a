/* A model of kube-scheduler over a cluster. Its answers are data; the doctor puts them in words. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/node.h"
#include "core/model/pod.h"

/* Without these nothing can be simulated. */
#define KINDS_CAPACITY (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_POD))
/* All that the simulator reads. */
#define KINDS_SIM KINDS_CAPACITY

/* In the scheduler's order; a node reports the first that it fails. */
enum filter { FILTER_PASSED, FILTER_CORDON, FILTER_TAINT, FILTER_SELECTOR, FILTER_RESOURCES };

struct sim_node {
    const struct node *node;
    resource_list used; /* "pods" included */
};

struct sim {
    struct arena *arena;
    const struct cluster *cluster;
    VEC(struct sim_node) nodes; /* in the cluster's order */
};

struct shortfall {
    const char *resource;
    int64_t wanted, free;
};

struct verdict {
    const struct sim_node *node;
    enum filter filter;
    const struct taint *taint;        /* FILTER_TAINT */
    const struct label *label;        /* FILTER_SELECTOR */
    VEC(struct shortfall) shortfalls; /* FILTER_RESOURCES */
    int64_t score;                    /* FILTER_PASSED */
};

struct fit {
    VEC(struct verdict) verdicts; /* one for each node, in order */
    size_t feasible;
    int64_t top_score;
};

/* Lives in `arena`, and borrows from `cluster`, which must not change meanwhile. */
struct sim *sim_new(struct arena *arena, const struct cluster *cluster);
/* NULL if there is no such node. */
struct sim_node *sim_find_node(const struct sim *sim, const char *name);
int64_t sim_free(const struct sim_node *node, const char *resource);

/* Where one more `pod` could go now. */
struct fit sim_fit(struct arena *arena, const struct sim *sim, const struct pod *pod);
/* How many copies of `pod` would start now. */
int64_t sim_capacity(const struct sim *sim, const struct pod *pod);

/*
 * Whether `pod` could ever run on the node: with the node idle, and its cordon and condition
 * taints lifted. The verdict has no `node`.
 */
struct verdict sim_judge_idle(struct arena *arena, const struct node *node, const struct pod *pod);

/* kube-scheduler 1.34's words for a verdict; several only for FILTER_RESOURCES. */
string_list verdict_reasons(struct arena *arena, const struct verdict *verdict);
