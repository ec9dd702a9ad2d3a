/* What is wrong with a node, and how that bears on the pods that need it. */
#pragma once

#include "core/diagnose/diagnoser.h"

/* How long a new node, a driver or a change of layout may take to come up. */
enum { NODE_START_MS = 20 * 60 * 1000 };

/* Adds the root cause first, or nothing if the node is well. Reads KINDS_NODE_DIAGNOSIS. */
void diagnose_node(struct diagnoser *diagnoser, const struct node *node, struct findings *findings);

/*
 * The fault, repair or start-up for which no pod should be sent to the node; NULL if there is none,
 * as for a cordon without a reason. It lasts as long as the diagnoser. A note of the cause
 * `starting` ends by itself. Every summary starts with "Node NAME".
 */
const struct finding *node_obstacle(struct diagnoser *diagnoser, const struct node *node);

/* Whether the pod is part of the GPU stack of a node whose own finding is about its GPUs. */
bool node_answers_for(struct diagnoser *diagnoser, const struct pod *pod);

/* Whether its accelerators come through DRA, so that it needs no device plugin. */
bool node_has_slices(struct diagnoser *diagnoser, const struct node *node);

/* Why the node offers too few of a device that it should have; in `arena`. */
struct finding explain_missing_device(struct arena *arena, struct diagnoser *diagnoser,
                                      const struct node *node, const char *resource);

/*
 * The same for a device that no node is known to have, though the cluster has a plugin for it;
 * false if it has none, or that one works. It is explained on `likely`, unless another node shows
 * more.
 */
bool explain_absent_plugin(struct arena *arena, struct diagnoser *diagnoser, const char *resource,
                           const struct node *likely, struct finding *result);

/* As taint_purpose, which also knows the startup taints of the node's Karpenter NodePool. */
enum taint_purpose node_taint_purpose(struct diagnoser *diagnoser, const struct node *node,
                                      const struct taint *taint);

/* Whether that was less than NODE_START_MS ago; false for an unknown moment. */
bool is_recent(const struct diagnoser *diagnoser, timestamp_ms moment);
/* Whether it joined, or came back from a restart, less than NODE_START_MS ago. */
bool node_is_starting(const struct diagnoser *diagnoser, const struct node *node);

/* Adds the node's finding as one about `target`: "LEAD, but node NAME ...". */
void blame_node(struct findings *findings, enum severity severity, struct target target,
                const char *lead, const struct finding *fault);

/* For diagnoser_events: a node's events may be in any namespace. */
event_list node_events(struct diagnoser *diagnoser, const struct node *node);
