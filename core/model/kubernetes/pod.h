/* A pod, as far as it bears on scheduling and diagnosis. */
#pragma once

#include "core/model/gpu/lsf_gpus.h"
#include "core/model/kubernetes/pod_rules.h"
#include "core/model/kubernetes/toleration.h"
#include "core/model/resources.h"

#define DEFAULT_SCHEDULER "default-scheduler"

enum pod_phase { POD_PENDING, POD_RUNNING, POD_SUCCEEDED, POD_FAILED, POD_UNKNOWN };

struct cpu_memory {
    int64_t cpu, memory;
};

struct container_requests {
    const char *name;
    resource_list requests;
    bool lasts; /* false for an init container that is not a sidecar */
};

/* A container that waits, has failed, or failed before. Absent texts are "". */
struct container_trouble {
    const char *name, *image, *memory_limit;
    const char *waiting, *message;           /* why it waits */
    const char *ended, *termination_message; /* how its latest run ended */
    int64_t exit_code, restarts;
    timestamp_ms ended_at;
    bool running, is_init;
};

/* A container that runs, or has ended for good, in a pod that is not ready. */
struct container_run {
    const char *name;
    timestamp_ms since; /* its start, or its end */
    int64_t exit_code;
    bool ended, ready, is_init, has_devices;
    bool is_first; /* in the spec, which by custom does the work */
};

/* What a pod's status says beyond its phase. Absent texts are "". */
struct pod_trouble {
    const char *reason, *message;
    const char *unscheduled; /* the scheduler's message */
    const char *nominated;   /* the node where it has preempted others */
    const char *lsf_reason;  /* why LSF keeps it pending */
    bool not_ready;
    VEC(struct container_trouble) containers;
    /* These are set only if it is not ready. */
    const char *unready; /* the message of its Ready condition, or NULL */
    timestamp_ms unready_since;
    timestamp_ms progressed; /* when a container last started for the first time */
    VEC(struct container_run) runs;
};

struct pod {
    struct object object;
    const char *node_name; /* "" until it is bound */
    const char *scheduler;
    const char *profile;        /* the name of the one that it was made from, or "" */
    const char *priority_class; /* or "" */
    const char *empty_dir;      /* the first emptyDir volume that may hold data, or NULL */
    resource_list requests;     /* what the scheduler counts for the whole pod */
    /* Its parts. Kept only for several containers, while the pod waits or if they share devices. */
    VEC(struct container_requests) containers;
    struct cpu_memory scored;     /* the same, with a default for each container that names none */
    struct cpu_memory scored_new; /* and without pod-level requests, while it is being placed */
    struct cpu_memory limits;
    int64_t storage_limit; /* of ephemeral storage */
    toleration_list tolerations;
    label_map node_selector;
    VEC(uint64_t) images;              /* see image_name_hash */
    const struct pod_rules *rules;     /* never NULL */
    const struct pod_trouble *trouble; /* never NULL */
    const struct lsf_gpus *lsf_gpus;   /* which `requests` lacks; or NULL */
    timestamp_ms started;
    int32_t priority;
    enum pod_phase phase;
    bool never_preempts, has_deadline;
    bool placed_by_kueue; /* by a topology, so Kueue counts it through its Workload */
};

extern const struct field_mask pod_mask[];
void pod_decode(struct object *object, const json_t *doc);

static inline const struct pod *as_pod(const struct object *object)
{
    return (const struct pod *)object;
}

typedef VEC(const struct pod *) pod_list;

/* A pod outside any cluster, from a Pod or a pod template. It lasts as long as `arena`. */
const struct pod *pod_from_doc(struct arena *arena, json_t *doc);
/* The profile that a workload's or a pod's annotations name, or "". */
const char *linked_profile_name(const json_t *doc);
/* The faults for which an API server would refuse the fields of a pod that we read. */
void pod_check(const json_t *doc, struct problems *problems);
const char *pod_phase_name(enum pod_phase phase);
/* The most of a resource that one of its containers requests. */
int64_t pod_largest_request(const struct pod *pod, const char *resource);
/* Its requests, and the GPUs that it has from LSF. Most pods need nothing of `arena`. */
resource_list pod_holdings(struct arena *arena, const struct pod *pod);
/* When its node took it on, or else when it was created; 0 if neither is known. */
static inline timestamp_ms pod_started(const struct pod *pod)
{
    return pod->started ? pod->started : pod->object.created;
}

static inline bool pod_has_claims(const struct pod *pod)
{
    return pod->rules->device_claims.count > 0;
}

bool pod_is_finished(const struct pod *pod);
/* Bound and not finished, so it holds its share of a node. */
bool pod_holds_resources(const struct pod *pod);
/* Not bound, not finished and not being deleted. */
bool pod_awaits_node(const struct pod *pod);
/* It requests neither CPU nor memory. */
bool pod_is_best_effort(const struct pod *pod);
/* A DaemonSet's or a static pod: it belongs to its node, and never moves. */
bool pod_is_daemon_or_static(const struct pod *pod);

typedef VEC(json_t *) container_list;

/* The init containers of a pod spec, and then the others; borrowed from it. */
container_list pod_containers(struct arena *arena, const json_t *spec);
/* Their "resources.requests" or "resources.limits", added up as the scheduler adds requests. */
resource_list pod_containers_total(struct arena *arena, const json_t *spec, const char *path);
