/* Changing how nodes share their GPUs, as steps of a plan. */
#pragma once

#include "core/change/plan.h"
#include "core/whatif/share.h"

/* A change to it on the MIG manager's pod makes the kubelet refresh the mounted layouts at once. */
#define REFRESHED_AT ANNOTATION("gpuadm.io/layouts-changed-at")

/* share.c */
/*
 * Cordons and evicts where that is needed, writes new layouts and keys, moves the labels, waits for
 * what it predicts, and uncordons. Adds to the plan's `nodes`. `names` must be nodes, each once.
 */
bool plan_share(struct plan *plan, const string_list *names, const struct share_request *request,
                struct error *err);
/* As gpu_operator_new, with advice for this source. It also fails if nodes or pods are unknown. */
struct gpu_operator *operator_to_change(struct arena *arena, const struct source *source,
                                        const struct cluster *cluster, struct error *err);
/* For an operator that reads a fork of the plan's cluster as it is now. NULL on failure. */
struct share_result *share_result_new(struct plan *plan, struct error *err);
/* The same steps, for changes that have been worked out. */
bool plan_share_result(struct plan *plan, const struct share_result *result, struct error *err);

/* share_settings.c */
/* Writes the result's new layouts and keys, and has the ClusterPolicy name their ConfigMaps. */
bool plan_gpu_settings(struct plan *plan, const struct share_result *result, struct error *err);

/* share_waits.c */
/* The node's pod of the MIG manager, or NULL. */
const struct pod *mig_manager_on(const struct cluster *cluster, const char *namespace,
                                 const char *node);
/* Until that pod has a successor that is ready. */
void plan_wait_new_manager(struct plan *plan, const struct pod *manager);
/* Until the kubelets have had the time to refresh a mounted ConfigMap. */
void plan_wait_refreshed(struct plan *plan, struct target config);
/* Until the MIG manager has answered to the label `layout`, well or not. */
void plan_wait_noticed(struct plan *plan, const struct gpu_operator *op,
                       const struct node_change *change, const char *layout);
/* Until the node is as predicted. */
void plan_wait_shared(struct plan *plan, const struct gpu_operator *op,
                      const struct node_change *change);

/* share_undo.c */
/* The last of the steps by which plan_share has moved a label, or may have; NULL if none. */
const struct step *last_sharing_move(const step_list *steps);
/* What one of them does besides that and its cordon. The type may be NULL if there is nothing. */
struct step without_sharing(struct arena *arena, const step_list *steps, const struct step *step);
/* Gives the nodes the sharing that they had before those steps. */
bool plan_share_back(struct plan *plan, const step_list *steps, struct error *err);
/* Whether the nodes that work under the settings of `a` do the same under those of `b`. If not,
 * `why` says. */
bool nodes_share_alike(const struct cluster *a, const struct cluster *b, struct error *why);
