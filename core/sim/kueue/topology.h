/* The nodes of a flavor, grouped by the levels of its Topology, and what is in use on them. */
#pragma once

#include "core/base/map.h"
#include "core/model/cluster.h"
#include "core/model/kubernetes/node.h"
#include "core/model/kubernetes/toleration.h"

/* What admitted Workloads take of one leaf. All flavors share that of a node. */
struct leaf_usage {
    struct topologies *all;
    resource_list used;
    resource_list assumed; /* by the earlier pod sets of the Workload that is being placed */
};

/* Some pods of one Workload in one leaf. */
struct leaf_claim {
    struct leaf_usage *usage;
    resource_list each;
    int64_t count;
};

typedef VEC(struct leaf_claim) leaf_claim_list;

struct topology_domain {
    string_list path;             /* its value at each level, down to its own */
    size_t first_child, children; /* in the next level */

    /* Of a leaf. */
    const struct node *node; /* NULL if it pools several */
    resource_list free;      /* less the pods that Kueue did not place */
    struct leaf_usage *usage;
};

typedef VEC(struct topology_domain) domain_list;

struct topology {
    struct topologies *all;
    const char *name, *flavor;
    string_list levels;          /* node labels, from the widest */
    domain_list *domains;        /* for each level, in the order of their paths */
    toleration_list tolerations; /* the flavor's */
    bool by_node;                /* the last level is the host name */
};

/* All of a cluster's. Zeroed but for the first two fields, it is ready; it fills as it is asked. */
struct topologies {
    struct arena *arena;
    const struct cluster *cluster;
    MAP(struct topology *) by_flavor;
    MAP(struct leaf_usage *) usage;
    MAP(resource_list) other_pods; /* by node */
    bool has_counted_pods;
    uint64_t used_state, assumed_state;        /* equal whenever the same room is taken */
    MAP(struct latest_placement *) placements; /* by what was asked for */
};

/* What placing pods by topology reads besides Kueue's kinds: nothing, if no flavor has one. */
kind_set kinds_for_topologies(const struct cluster *cluster);
/* Whether the nodes and their pods are known. */
bool topologies_can_place(const struct cluster *cluster);
/* NULL if the flavor has no Topology, or that is unknown. */
const struct topology *topology_of_flavor(struct topologies *topologies, const char *flavor);
/* The leaves that a stored topologyAssignment, of either API version, gives pods that ask for
 * `each`. */
void topologies_read_claims(struct topologies *topologies, const char *flavor,
                            const json_t *assignment, const resource_list *each,
                            leaf_claim_list *claims);
/* `sign` is 1 to take the room, and -1 to give it back. */
void leaf_claims_apply(const leaf_claim_list *claims, int sign);
/* The same for the room that is only assumed. */
void leaf_claims_assume(const leaf_claim_list *claims, int sign);
/* As an assignment names a leaf: by its host name alone, if it has one. */
string_list leaf_values(const struct topology *topology, const struct topology_domain *leaf);
