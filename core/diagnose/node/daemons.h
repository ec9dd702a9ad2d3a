/* One component of a device's stack, as it is deployed, and how it is doing on a node. */
#pragma once

#include "core/diagnose/node/rules.h"
#include "core/model/gpu/stack.h"

/* A device's stack, with the cluster's daemons that make it up. */
struct deployed_stack {
    const struct device_stack *stack;
    const struct stack_component *plugin;
    bool has_plugin;                             /* any daemon is one */
    const struct stack_component **component_of; /* by daemon; NULL for the others */
    VEC(struct daemon *) sets;                   /* the DaemonSets among its daemons */
};

/* From the least telling to the most. */
enum component_state {
    COMPONENT_UNUSED, /* it is not meant to run on the node */
    COMPONENT_SERVING,
    COMPONENT_WAITING, /* its pod is not ready, and nothing says that it has failed */
    COMPONENT_ABSENT,  /* it should have a pod there */
    COMPONENT_FAILING,
};

struct component_check {
    const struct stack_component *component;
    enum component_state state;
    const struct pod *pod; /* WAITING or FAILING */
    const char *text;      /* from WAITING on: "pod a/b is ..." */
    const char *advice;    /* or NULL */
    bool has_log;
    bool failed_gpu_test; /* it ran a program on the GPUs, and that failed */
    bool may_pass;        /* on a node that is still starting */
};

/* Made once for each resource. */
const struct deployed_stack *deployed_stack_of(struct diagnoser *diagnoser, const char *resource);
/* By its pods on the node alone, so it is never ABSENT. The texts live in `arena`. */
struct component_check check_component_pods(struct arena *arena, struct diagnoser *diagnoser,
                                            const struct deployed_stack *deployed,
                                            const struct node_record *record,
                                            const struct stack_component *component);
/* For a component without a pod on the node: ABSENT with the reason, FAILING if the build of
 * its driver has failed, or UNUSED. */
struct component_check check_component_sets(struct arena *arena, struct diagnoser *diagnoser,
                                            const struct deployed_stack *deployed,
                                            const struct node *node,
                                            const struct stack_component *component);
