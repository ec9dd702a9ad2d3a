/* Why a workload or a project is stuck. */
#pragma once

#include "core/base/map.h"
#include "core/diagnose/finding.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile.h"
#include "core/model/kubernetes/event.h"
#include "core/model/kubernetes/machine_set.h"
#include "core/model/workloads/pod_set.h"
#include "core/sim/admission/admission.h"
#include "core/sim/devices/demand.h"
#include "core/sim/kueue/workload_info.h"
#include "core/sim/scheduler/sim.h"

#define KINDS_NODE_DIAGNOSIS                                                                       \
    (KINDS_CAPACITY | KIND_BIT(KIND_EVENT) | KIND_BIT(KIND_DAEMON_SET) |                           \
     KIND_BIT(KIND_RESOURCE_SLICE) | KIND_BIT(KIND_NODE_CLAIM) | KIND_BIT(KIND_NODE_POOL))
/* What says more about why a pod gets no node. */
#define KINDS_PENDING_DIAGNOSIS                                                                    \
    (KIND_BIT(KIND_RESOURCE_CLAIM) | KIND_BIT(KIND_MACHINE_SET) | KIND_BIT(KIND_MACHINE))
/* What a diagnosis reads. It makes do with whatever of that can be read. */
#define KINDS_DIAGNOSIS                                                                            \
    (KINDS_SIM | KINDS_ADMISSION | KINDS_WITH_PODS | KINDS_POD_SET | KINDS_PROFILE |               \
     KINDS_DASHBOARD | KINDS_KUEUE | KINDS_NODE_DIAGNOSIS | KINDS_PENDING_DIAGNOSIS)
/* What a project's diagnosis and an audit read besides. */
#define KINDS_WEBHOOK                                                                              \
    (KIND_BIT(KIND_MUTATING_WEBHOOKS) | KIND_BIT(KIND_VALIDATING_WEBHOOKS) |                       \
     KIND_BIT(KIND_SERVICE) | KIND_BIT(KIND_ENDPOINT_SLICE))

/* And from files only, since an API server warns of each use of the old Endpoints API. */
#define KINDS_OLD_WEBHOOK KIND_BIT(KIND_ENDPOINTS)

/* What the diagnoses of one cluster share. */
struct diagnoser {
    struct arena *arena;
    const struct cluster *cluster;
    timestamp_ms now;
    struct owner_index *owners;
    bool brief; /* only each first sentence will be read */

    /* Each is made when it is first needed. */
    struct sim *sim;
    struct kueue *kueue;
    struct forecast *forecasts;
    struct node_index *nodes;
    struct gang_index *gangs;
    struct use_index *use;
    demand_list *demands; /* by shape */
    device_totals_list *devices;
    new_object_list *coming_nodes;
    struct string_set *offered; /* the extended resources */
    MAP(struct namespace_events *) events;
    MAP(const char *) controller_faults;
    MAP(const struct profile *) profiles; /* by name, and by namespace/name */
    struct string_set *schedulers;
    MAP(bool) lacks_room; /* by pod_room_shape */
    MAP(struct findings) explanations;
};

/* Lives in `arena`, and borrows from `cluster`, which must not change meanwhile. */
struct diagnoser *diagnoser_new(struct arena *arena, const struct cluster *cluster);
/* NULL if the nodes are unknown. */
const struct sim *diagnoser_sim(struct diagnoser *diagnoser);
/* The queues as they stand, which the caller must leave so. */
struct kueue *diagnoser_kueue(struct diagnoser *diagnoser);
const struct use_index *diagnoser_use(struct diagnoser *diagnoser);
/* The events about the object, oldest first. */
event_list diagnoser_events(struct diagnoser *diagnoser, const struct object *object);

/* For an object of KINDS_WORKLOAD. Adds the root cause first, or nothing if it is well. */
void diagnose_workload(struct diagnoser *diagnoser, const struct object *object,
                       struct findings *findings);
/* What refuses new work in the project, and what is stuck in it. */
void diagnose_project(struct diagnoser *diagnoser, const char *namespace,
                      struct findings *findings);
/* Adds the finding for an API server's refusal to create something; false if it is of no known
 * sort. */
bool diagnose_refusal(const struct cluster *cluster, struct target target, const char *subject,
                      const char *message, struct findings *findings);
/* Adds a note that says which of the kinds could not be read in full, if any. */
void note_unseen(const struct cluster *cluster, kind_set kinds, struct target target,
                 struct findings *findings);

struct stuck_workload {
    const struct object *workload; /* the top of its owner tree, or a node */
    struct finding finding;        /* the root cause */
    int64_t accelerators;          /* that it holds, asks for or offers */
};

typedef VEC(struct stuck_workload) stuck_list;

/* Whether the object has no owner, and is a workload: one of an unknown kind need not be. */
bool is_top_workload(struct diagnoser *diagnoser, const struct object *object);
/* Adds the workload or node if it has an error or a warning. Only first sentences are complete. */
void add_if_stuck(struct diagnoser *diagnoser, stuck_list *list, const struct object *object);
/* Copies the finding into the diagnoser's arena, where the list lives. */
void stuck_add(struct diagnoser *diagnoser, stuck_list *list, const struct object *object,
               const struct finding *finding);
/* The worst first: by severity, then by accelerators, then the oldest. */
void stuck_sort(stuck_list *list);
/* Every workload and node that is stuck, in that order. `namespace` is NULL for all. */
stuck_list list_stuck(struct diagnoser *diagnoser, const char *namespace);
