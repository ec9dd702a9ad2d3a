/* The workload that a what-if is about: made from a profile, in the cluster, or in files. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/dashboard/profile.h"
#include "core/model/workloads/pod_set.h"

/* What Kueue admits as one. */
struct candidate_job {
    json_t *doc;       /* a Workload or a job */
    pod_set_list sets; /* as written; free to change until the candidate is submitted */
};

/* Zeroed, it is empty. It lives in the arena that its functions are passed. */
struct candidate {
    VEC(struct candidate_job) jobs; /* that must start together */
    struct target target;           /* its profile, or once it is addressed its last job */
    const struct profile *profile;  /* that it is made from, or NULL */
    const struct object *replaces;  /* its pods and its quota make way; or NULL */
    int64_t replicas;               /* of its one pod set, or else of all of it; 0 as written */
    const int64_t *priority;        /* in its queue, in place of its own; or NULL */
    enum queueing {
        QUEUEING_AS_WRITTEN,
        QUEUEING_ALWAYS,  /* Kueue is asked even if nothing sends the jobs there */
        QUEUEING_NEVER,   /* Kueue has admitted them already */
        QUEUEING_UNKNOWN, /* it is unclear which queue is meant */
    } queueing;
    const char *refusal; /* why an API server would refuse it whatever the cluster holds; or NULL */
    VEC(json_t *) companions; /* the claims, templates and device classes that come with it */
    string_list not_modelled;
    string_list unread; /* why pods that would start with it are left out, so that it cannot be said
                           to fit */
    bool in_parts; /* it is admitted if Kueue admits some of the Workloads that it makes of it */
};

/* One pod with `count` of each accelerator, or the default for 0. `namespace` may be NULL. */
struct candidate candidate_of_profile(struct arena *arena, const struct profile *profile,
                                      const char *namespace, int64_t count);
/* Takes in `doc` for good. NULL if it has no pod template. Reads KINDS_POD_SET and
 * KINDS_PROFILE_WEBHOOK. */
const struct candidate_job *candidate_add_job(struct arena *arena, const struct cluster *cluster,
                                              struct candidate *candidate, json_t *doc);
/* Says that this volume claim is created with the workload, and so ties it to no node. */
void candidate_add_claim(struct arena *arena, struct candidate *candidate, const char *claim);
/*
 * The cluster once those are created; itself if there are none. One without a namespace goes to
 * the candidate's. A claim that exists stays as it is.
 */
const struct cluster *cluster_with_companions(struct arena *arena, const struct cluster *cluster,
                                              const struct candidate *candidate);
/* Gives every pod these tolerations too. */
void candidate_tolerate(struct candidate *candidate, json_t *tolerations);

/*
 * Settles the LocalQueue and the namespace of each job, which may follow from each other. `queue`,
 * as [NAMESPACE/]NAME, replaces a job's own, and `namespace` serves one that has none; both may be
 * NULL. Fails, with the jobs in the default namespace, if the queue is ambiguous. Reads
 * LocalQueues.
 */
bool candidate_address(struct arena *arena, const struct cluster *cluster,
                       struct candidate *candidate, const char *queue, const char *namespace,
                       struct error *err);
/* The LocalQueue that a Workload or a job names, or "". */
const char *job_queue(const json_t *doc);
/* Why Kueue would pass over the job, as kueue_ignores says; or NULL. */
const char *job_is_ignored(struct arena *arena, const struct cluster *cluster,
                           const struct candidate *candidate, const struct candidate_job *job);
/* Whether the job goes to Kueue before it gets pods. Reads LocalQueues and namespaces. */
bool job_is_queued(const struct cluster *cluster, const struct candidate *candidate,
                   const struct candidate_job *job);
/* Whether any of them does. */
bool candidate_is_queued(const struct cluster *cluster, const struct candidate *candidate);
/* NULL unless it has exactly one. */
const struct pod_set *candidate_only_set(const struct candidate *candidate);
