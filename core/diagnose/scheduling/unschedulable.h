/* What the rules about an unplaced pod share. */
#pragma once

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/node.h"
#include "core/diagnose/scheduling/placement.h"
#include "core/whatif/remedy.h"

/* One node, as it stands to the pod. Unlike a result, it tells of every obstacle. */
struct node_check {
    const struct filter_result *verdict;
    const struct sim_node *host;
    const struct node *node;
    const struct taint *taint; /* a lasting one that is not tolerated */
    const struct finding
        *obstacle;     /* see node_obstacle; only for a node that it wants, and that is not open */
    bool offers;       /* every device that the pod asks for */
    bool selected;     /* by the node selector and affinity */
    bool large_enough; /* when idle */
    bool has_devices;  /* enough are free now */
    bool has_room;     /* enough of everything is free now */
    bool open;         /* no cordon or taint keeps the pod off now */
    /* These are set for a pod with resource claims, and are part of those above. */
    bool serves_claims;            /* its devices would do when idle */
    bool has_claimed;              /* they do now */
    const struct claim *unreached; /* see needs_unreached */
};

struct unschedulable_context {
    struct arena *arena;
    struct diagnoser *diagnoser;
    struct sim *sim;
    const struct pending_pod *pending;
    const struct pod *pod;
    struct findings *findings;
    size_t first;               /* where this context's findings start */
    resource_list devices;      /* the extended resources that the pod asks for */
    struct claim_needs *claims; /* NULL if it has none */
    VEC(struct node_check) checks;
};

typedef bool node_check_test(const struct node_check *check);

bool is_any(const struct node_check *check);
/* NULL if none passes. */
const struct node_check *find_check(const struct unschedulable_context *context,
                                    node_check_test *test);
/* The names of the nodes that pass, for a sentence. */
const char *checked_names(const struct unschedulable_context *context, node_check_test *test);
/* Adds the results of the first few nodes that pass to the newest finding. */
void cite_checks(struct unschedulable_context *context, node_check_test *test);
/* Adds a finding whose summary goes on from the subject. Only the context's first is an error. */
void report_unschedulable(struct unschedulable_context *context, enum cause cause,
                          const char *format, ...) PRINTF_LIKE(3, 4);
/*
 * Adds the node's finding as the pod's, after `lead`. One that ends by itself is only a note while
 * the node or the pod is new, and then true is returned; after that it has the cause `overdue`.
 */
bool report_node(struct unschedulable_context *context, const struct node_check *check,
                 const char *lead, const struct finding *fault, enum cause overdue);

/* advice.c */
/*
 * Adds the remedy to the newest finding, after trying the change. If that does not start the pods,
 * it says what else they need, and returns false.
 */
bool advise_change(struct unschedulable_context *context, const struct pod_change *change,
                   const char *remedy);
/* The same without words. `nodes` gets where the pods went, and `rest` what else they need. */
bool try_change(struct unschedulable_context *context, const struct pod_change *change,
                host_list *nodes, const char **rest);
/* Which pods to move or stop. */
void advise_room(struct unschedulable_context *context);
/* The change that gets the pod past the node's lasting taints. */
struct pod_change tolerating_change(struct unschedulable_context *context, const struct node *node);
/* Adds how its containers' requests come to the pod's, if it has several. */
void cite_container_sum(struct unschedulable_context *context, const char *resource);
/* The amount, rounded down so that it is short to write. */
int64_t round_amount_down(const char *resource, int64_t amount);

/* placement_faults.c */
/* A node that the pod could use, had it not lost accelerators or stopped advertising them. */
const struct node_check *withholding_node(const struct unschedulable_context *context,
                                          bool despite_taints);
/* True if the wait ends by itself. */
bool report_withheld(struct unschedulable_context *context, const struct node_check *check);

/* placement_claims.c */
void check_claims(const struct unschedulable_context *context, struct node_check *check);
/* Adds to the newest finding where a shared claim ties the pod. */
void cite_allocated_claims(struct unschedulable_context *context);

/* It would do once idle and in service. */
bool is_possible(const struct node_check *check);
/* Nothing but other pods could keep the pod off this node. */
bool is_eligible(const struct node_check *check);

/* The rules. Each returns true if it has said all there is to say. */
bool rule_claim(struct unschedulable_context *context);
bool rule_device_claim(struct unschedulable_context *context);
bool rule_unsuitable_devices(struct unschedulable_context *context);
bool rule_claimed_devices(struct unschedulable_context *context);
bool rule_unoffered(struct unschedulable_context *context);
bool rule_selector(struct unschedulable_context *context);
bool rule_sharing(struct unschedulable_context *context);
bool rule_size(struct unschedulable_context *context);
bool rule_taint(struct unschedulable_context *context);
bool rule_withheld(struct unschedulable_context *context);
bool rule_out_of_service(struct unschedulable_context *context);
bool rule_cordon(struct unschedulable_context *context);
bool rule_constraints(struct unschedulable_context *context);
bool rule_cpu_memory(struct unschedulable_context *context);
bool rule_devices(struct unschedulable_context *context);
