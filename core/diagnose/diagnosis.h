/* What the rules of a diagnosis share. */
#pragma once

#include "core/diagnose/diagnoser.h"
#include "core/diagnose/scheduling/placement.h"
#include "core/model/owners.h"

/* How long a controller or scheduler may take to notice a new object. */
enum { GRACE_MS = 60 * 1000 };
/* How long a workload may be not ready without a sign of progress: a Deployment's usual deadline.
 */
enum { PROGRESS_DEADLINE_MS = 10 * 60 * 1000 };

/* How an API server says that no role allows a request. */
#define FORBIDDEN_WORDS "is forbidden: User \""

struct diagnosis {
    struct diagnoser *diagnoser;
    struct arena *arena;
    const struct cluster *cluster;
    const struct object *object; /* what was asked about */
    const struct object *root;   /* the top of its owner tree */
    const char *title;
    pod_list pods;
    struct findings *findings;
    owner_tree
        members;      /* the object and all below it, less the runs that newer ones have replaced */
    size_t first;     /* where its findings start */
    bool stopped;     /* on purpose */
    bool pods_unseen; /* so its status was taken at its word */
    bool wants_unknown; /* nothing says how many pods it should have */
    const char *lack; /* what keeps it from being well, if no rule has said why; after its title */
    const char *lack_actor; /* who should have acted, if not its own controller */
};

/* diagnoser.c */

/* explain_unplaced, which is false too if the nodes are unknown. A brief one is made once for each
 * shape. */
bool diagnoser_explain_unplaced(struct diagnoser *diagnoser, const struct pending_pod *pending,
                                struct findings *findings);
/* See controller_fault. */
const char *diagnoser_controller_fault(struct diagnoser *diagnoser, const char *name);
/* Whether any node offers the extended resource; and whether none does, but one of nearly its name.
 */
bool diagnoser_is_offered(struct diagnoser *diagnoser, const char *resource);
bool diagnoser_is_typo(struct diagnoser *diagnoser, const char *resource);
/* The names of the schedulers that have placed a pod. */
const struct string_set *diagnoser_schedulers(struct diagnoser *diagnoser);
/* The profile of that name, the one in `namespace` if there are several; or NULL. */
const struct profile *diagnoser_profile(struct diagnoser *diagnoser, const char *namespace,
                                        const char *name);

/* events.c: each returns NULL if there is no such event. */
/* The object's newest event that has this reason and holds this text, or NULL. "" matches all. */
const struct event *latest_event(struct diagnoser *diagnoser, const struct object *object,
                                 const char *reason, const char *text);
/* Its newest Warning event, or NULL. */
const struct event *latest_warning(struct diagnoser *diagnoser, const struct object *object);
/* Whether it says that a controller could not create something. */
bool is_complaint(const struct event *event);
/* The newest such event of any controller below the object, even one that is not in the cluster. */
const struct event *latest_complaint_below(struct diagnoser *diagnoser,
                                           const struct object *object);
/* The job's newest pull that never ended. Its pod is gone, so the name must tell whose it was. */
const struct event *unfinished_pull_of_job(struct diagnoser *diagnoser, const char *namespace,
                                           const char *job);

/* The pod, with the profile that it or its workload was made from. */
struct pending_pod pending_pod_of(struct diagnosis *diagnosis, const struct pod *pod,
                                  struct target target, const char *subject);

/* lsf_pending.c: a rule like those of pending.c. */
bool rule_lsf_pod(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);
/* scheduling/rollout.c: true if it has added that a Deployment's own old pod holds the quota that
 * it was refused for. */
bool explain_quota_deadlock(struct diagnosis *diagnosis, const char *complaint);

/* node/pods.c: a rule for a pod that fails because of the devices of its node. */
bool rule_node_devices(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);

/* pod_health.c: adds what is wrong with the diagnosis's pods, one finding for each cause. */
void examine_pods(struct diagnosis *diagnosis);
/* terminating.c: whether it is still there well past its grace period, and the rule for that. */
bool pod_is_overdue(const struct pod *pod, timestamp_ms now);
bool rule_terminating(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);
/* pending.c: each is true if it has added a finding about the pod. */
bool rule_gates(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);
bool rule_scheduler(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);
bool rule_placement(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);
/* pause.c: each sets `stopped` if that is on purpose, and else may set `lack`. */
void examine_deletion(struct diagnosis *diagnosis);
void examine_pause(struct diagnosis *diagnosis);

/* readiness.c: the default, for whatever no rule has explained. */
void examine_readiness(struct diagnosis *diagnosis);
/* Whether PROGRESS_DEADLINE_MS has passed since. What no server has stored has no times, and is
 * never late. */
bool is_late(const struct diagnosis *diagnosis, timestamp_ms progressed);
/* "40m" */
const char *time_since(const struct diagnosis *diagnosis, timestamp_ms moment);
/* When it last got further towards being ready, or 0. */
timestamp_ms pod_progressed(const struct pod *pod);

/* unready_pod.c: each is true if it has added a finding about the pod. */
bool rule_not_ready(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);
bool rule_starting(struct diagnosis *diagnosis, const struct pod *pod, const char *subject);

/* not_released.c: work that has ended and still holds accelerators or quota. */
void examine_release(struct diagnosis *diagnosis);
/* Names such work on the first finding that is about a lack of accelerators. */
void cite_unreleased(struct diagnosis *diagnosis);

/* creation.c: why pods that should exist do not. */
void examine_creation(struct diagnosis *diagnosis);

/* operators.c */
struct controller {
    kind_set kinds; /* that it looks after */
    const char *title;
    const char *name;        /* part of the name of its pods and its Deployment */
    const char *api_version; /* if it looks after only that one */
};

/* NULL for a kind that Kubernetes itself looks after. `doc` may be NULL. */
const struct controller *controller_of(const struct kind *kind, const json_t *doc);
/* How the pods with that in their name are failing; NULL if one is well or none can be seen. */
const char *controller_fault(struct arena *arena, const struct cluster *cluster, const char *name);
void examine_controllers(const struct cluster *cluster, struct target target,
                         struct findings *findings);
bool pod_is_serving(const struct pod *pod);
/* For one that is not: "pod a/b is in CrashLoopBackOff". */
const char *pod_fault(struct arena *arena, const struct pod *pod);

/* webhooks.c: those that would refuse workloads in the namespace, or with NULL in any. */
void examine_webhooks(const struct cluster *cluster, const char *namespace,
                      struct findings *findings);
/* Whether the service that a refusal names has a ready endpoint now. */
bool webhook_is_back(struct arena *arena, const struct cluster *cluster, const char *message);

/* resource_quotas.c: those of a namespace that are used up; and keys that enforce nothing. */
void examine_full_quotas(const struct cluster *cluster, const char *namespace,
                         struct findings *findings);
void examine_quota_keys(const struct cluster *cluster, struct findings *findings);
