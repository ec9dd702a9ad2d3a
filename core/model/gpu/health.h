/* What a node's own status and labels say about the health of its devices. */
#pragma once

#include "core/model/kubernetes/node.h"

/* Monitors invent their own conditions, so this goes by the words of the type and the reason. */
bool condition_is_problem(const char *type, const char *status, const char *reason);
bool condition_is_about_gpus(const struct node_condition *condition);
/* Whether the text names GPUs or their parts. */
bool text_is_about_gpus(const char *text);
/* Whether it tells of failing GPU hardware, and not of an error in the program that uses it. */
bool text_reports_gpu_failure(const char *text);

struct device_loss {
    const char *identifier; /* NULL if none is lost */
    int64_t healthy, installed;
    const char *label; /* that gives `installed`, or NULL if the node's capacity does */
};

/* A device of which the node offers some, but fewer than it has; accelerators come first. */
struct device_loss node_device_loss(const struct node *node);
/* How many of them the node has and does not offer, which may be all. */
int64_t node_devices_lost(struct arena *arena, const struct node *node, const char *identifier);
/* A label by which the vendor's monitor marks one GPU as unhealthy, or NULL. */
const struct label *unhealthy_gpu_label(const struct node *node);
/* Whether either of those, or a condition, reports a fault of an accelerator. */
bool node_reports_gpu_fault(const struct node *node);

/* A change to a node's devices that the vendor's operator has begun and not finished. */
struct device_operation {
    const char *title; /* "MIG change"; NULL if there is none */
    const char *owner; /* whose log explains it */
    bool failed;
    bool needs_idle_gpus; /* it cannot go on while pods use the GPUs */
    struct label label;   /* that tells of it */
};

struct device_operation node_device_operation(const struct node *node);
/* The MIG manager has reported on its layout, and not success. */
bool has_open_mig_change(const struct node *node);
