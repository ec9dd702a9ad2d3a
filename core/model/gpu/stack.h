/* The DaemonSets that must work, one after another, before a node offers a device. */
#pragma once

#include "core/base/strings.h"

enum component_role {
    COMPONENT_DISCOVERY, /* it labels the node, and matters only until it has */
    COMPONENT_NEEDED,    /* if it is deployed at all */
    COMPONENT_PLUGIN,    /* it must run, and may wait for the components after it */
    COMPONENT_OPTIONAL,  /* devices that are offered work without it */
};

struct stack_component {
    const char *title;
    enum component_role role;
    const char *names[4];     /* parts of its DaemonSet's or its pod's name */
    const char *switch_label; /* the operator deploys it where this is "true"; or NULL */
    const char *vendor;       /* if set, its name or its project must also hold this */
};

struct device_stack {
    const char *prefix;   /* of its accelerators' names */
    const char *settings; /* where the operator takes its DaemonSets' tolerations from; or NULL */
    struct stack_component
        components[9]; /* in the order in which they start; ends with a NULL title */
};

/* Never NULL: any other device has feature discovery and a plugin. */
const struct device_stack *device_stack_of(const char *resource);
/* The component that a DaemonSet or pod, given as "namespace/name", belongs to; or NULL. */
const struct stack_component *stack_component_of(const struct device_stack *stack,
                                                 const char *path);
/* How likely it is the resource's device plugin, for one that no stack names; 0 if it is not. */
int plugin_likeness(struct arena *arena, const char *path, const char *resource);
/* What to do about a component that fails with this container's name, message or missing label; or
 * NULL. */
const char *stack_advice(const char *failure);
