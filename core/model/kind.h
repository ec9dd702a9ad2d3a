/* Every kind of object that gpuadm reads: where it is served, and how it is decoded and checked. */
#pragma once

#include "core/base/strings.h"
#include "core/encoding/items.h"

enum kind_id {
    KIND_NAMESPACE,
    KIND_NODE,
    KIND_POD,
    KIND_EVENT,
    KIND_VOLUME,
    KIND_VOLUME_CLAIM,
    KIND_STORAGE_CLASS,
    KIND_LIMIT_RANGE,
    KIND_RESOURCE_QUOTA,
    KIND_PRIORITY_CLASS,
    KIND_RUNTIME_CLASS,
    KIND_DISRUPTION_BUDGET,
    KIND_RESOURCE_SLICE,
    KIND_RESOURCE_CLAIM,
    KIND_NODE_CLAIM,
    KIND_NODE_POOL,
    KIND_DEPLOYMENT,
    KIND_REPLICA_SET,
    KIND_STATEFUL_SET,
    KIND_DAEMON_SET,
    KIND_JOB,
    KIND_SERVICE,
    KIND_ENDPOINTS,
    KIND_ENDPOINT_SLICE,
    KIND_MUTATING_WEBHOOKS,
    KIND_VALIDATING_WEBHOOKS,
    KIND_ROLE,
    KIND_CLUSTER_ROLE,
    KIND_ROLE_BINDING,
    KIND_CLUSTER_ROLE_BINDING,
    KIND_DASHBOARD_CONFIG,
    KIND_DSC_INITIALIZATION,
    KIND_ACCELERATOR_PROFILE,
    KIND_HARDWARE_PROFILE,
    KIND_LEGACY_HARDWARE_PROFILE,
    KIND_IMAGE_STREAM,
    KIND_TEMPLATE,
    KIND_SERVING_RUNTIME,
    KIND_CLUSTER_SERVING_RUNTIME,
    KIND_NOTEBOOK,
    KIND_INFERENCE_SERVICE,
    KIND_RAY_CLUSTER,
    KIND_RAY_JOB,
    KIND_PYTORCH_JOB,
    KIND_WORKLOAD,
    KIND_LOCAL_QUEUE,
    KIND_CLUSTER_QUEUE,
    KIND_RESOURCE_FLAVOR,
    KIND_COHORT,
    KIND_ADMISSION_CHECK,
    KIND_WORKLOAD_PRIORITY,
    KIND_CRD,
    KIND_LLM_SERVICE,
    KIND_LLM_CONFIG,
    KIND_CRON_JOB,
    KIND_JOB_SET,
    KIND_LEADER_WORKER_SET,
    KIND_TRAIN_JOB,
    KIND_TRAINING_RUNTIME,
    KIND_CLUSTER_TRAINING_RUNTIME,
    KIND_APP_WRAPPER,
    KIND_RAY_SERVICE,
    KIND_TF_JOB,
    KIND_XGBOOST_JOB,
    KIND_PADDLE_JOB,
    KIND_JAX_JOB,
    KIND_MPI_JOB,
    KIND_KUEUE_OPERATOR,
    KIND_OTHER, /* every kind without an entry here: each such object has a struct kind of its own
                 */
    KIND_MACHINE,
    KIND_MACHINE_SET,
    KIND_SCHEDULER,
    KIND_CLUSTER_QUOTA,
    KIND_DEVICE_CLASS,
    KIND_CLAIM_TEMPLATE,
    KIND_TOPOLOGY,
    KIND_KUEUE_CONFIG,
    KIND_CLUSTER_POLICY,
    KIND_GPU_CONFIG, /* the ConfigMaps that hold MIG layouts or device plugin configurations */
    KIND_COUNT,
};

/* Arenas align to eight bytes. */
__extension__ typedef unsigned __int128 kind_set __attribute__((aligned(8)));
#define KIND_BIT(id) ((kind_set)1 << (id))
#define KINDS_ALL (KIND_BIT(KIND_COUNT) - 1)
_Static_assert(KIND_COUNT < 128, "a kind_set holds one bit for each kind");

struct object;
struct problems;

struct kind {
    const char *name, *group, *plural;
    const char *versions[3]; /* that we can read, the preferred one first */
    const char *short_name;  /* kubectl's, or NULL */
    const char *only_name;   /* if set, objects of other names are not of this kind */
    bool cluster_wide;
    bool other;      /* one of the many that KIND_OTHER stands for */
    bool extra_role; /* gpuadm-reader does not cover it, so being refused is no fault */
    bool setting;    /* of the dashboard, so one without a namespace is not put in "default" */

    /* If set, only the objects for which it holds are kept when they are read. */
    bool (*is_wanted)(const json_t *doc);

    /* A decoded kind is a struct of `size` bytes that starts with its struct object. */
    const struct field_mask *mask;
    size_t size;
    void (*decode)(struct object *object, const json_t *doc);

    /* The rules of a kind that `apply` takes; NULL for any other. */
    void (*check)(const json_t *doc, struct problems *problems);
    /* Adds to a new object what the dashboard would; optional, like the rest. */
    void (*complete)(json_t *doc);
    /* What must be typed to delete it, besides its name. */
    const char *(*display_name)(const json_t *doc);
    /* The name that users know it by, where that is not its own. */
    const char *(*alias)(const json_t *doc);
    bool dated; /* a write refreshes the modified-date annotation */
};

const struct kind *kind_get(enum kind_id id) __attribute__((returns_nonnull));
enum kind_id kind_id_of(const struct kind *kind);
/* Describes a kind of KIND_OTHER, in `arena`. Its plural is a guess. */
struct kind *kind_new_other(struct arena *arena, const char *api_version, const char *name)
    __attribute__((returns_nonnull));
/* Whether a kind that gpuadm does not know is worth reading. A Secret never is. */
bool kind_may_own_pods(const char *api_version, const char *name);
/* A kind that lasts as long as `arena`. NULL stays NULL. */
const struct kind *kind_copy(struct arena *arena, const struct kind *kind);
/* Either may be NULL. */
bool kind_equal(const struct kind *a, const struct kind *b);
/* Whether it has this name, in the group of `api_version` unless that is "". */
bool kind_is(const struct kind *kind, const char *api_version, const char *name);
/* Whether people call it so: in any case, singular, plural or short, with or without ".group". */
bool kind_is_called(const struct kind *kind, const char *word);

/* Whether it is masked and decoded, so that its objects keep no document. */
bool kind_is_bulky(const struct kind *kind);
/* The set must not be empty. */
enum kind_id kind_first(kind_set set);
/* False for NULL. */
bool kind_among(const struct kind *kind, kind_set set);
/* The lookups return NULL for a kind that gpuadm does not know. Any version is accepted. */
const struct kind *kind_of_doc(const json_t *doc);
/* The same for a whole object that is being read; NULL too if its kind does not want it. */
const struct kind *kind_to_keep(const json_t *doc);
/* In any group, if `api_version` is "". Never one that stands for only some objects of its API. */
const struct kind *kind_named(const char *api_version, const char *name);
/* The first for which kind_is_called holds. */
const struct kind *kind_by_word(const char *word);

/* "group/version", or just "version" in the core group. */
const char *kind_api_version(struct arena *arena, const struct kind *kind, const char *version);
/* What is worth parsing of an item of this kind. */
const struct field_mask *kind_mask(const struct kind *kind);
