/* What the rules about an unplaced pod share. */
#pragma once

#include "core/diagnose/scheduling/placement.h"

/* One node, as it stands to the pod. Unlike a result, it tells of every obstacle. */
struct node_check {
    const struct filter_result *verdict;
    const struct sim_node *host;
    const struct node *node;
    const struct taint *taint; /* a lasting one that is not tolerated */
    bool offers;               /* every device that the pod asks for */
    bool selected;             /* by the node selector and affinity */
    bool large_enough;         /* when idle */
    bool has_devices;          /* enough are free now */
    bool has_room;             /* enough of everything is free now */
    bool open;                 /* no cordon or taint keeps the pod off now */
};

struct unschedulable_context {
    struct arena *arena;
    const struct sim *sim;
    const struct pending_pod *pending;
    const struct pod *pod;
    struct findings *findings;
    size_t first;          /* where this context's findings start */
    resource_list devices; /* the extended resources that the pod asks for */
    VEC(struct node_check) checks;
};

typedef bool node_check_test(const struct node_check *check);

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
/* Nothing but other pods could keep the pod off this node. */
bool is_eligible(const struct node_check *check);

/* The rules. Each returns true if it has said all there is to say. */
bool rule_claim(struct unschedulable_context *context);
bool rule_unoffered(struct unschedulable_context *context);
bool rule_selector(struct unschedulable_context *context);
bool rule_size(struct unschedulable_context *context);
bool rule_taint(struct unschedulable_context *context);
bool rule_withheld(struct unschedulable_context *context);
bool rule_not_ready(struct unschedulable_context *context);
bool rule_cordon(struct unschedulable_context *context);
bool rule_constraints(struct unschedulable_context *context);
bool rule_cpu_memory(struct unschedulable_context *context);
bool rule_devices(struct unschedulable_context *context);
