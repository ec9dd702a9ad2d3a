/* Something that is wrong or worth knowing, in words, with its evidence and remedy. */
#pragma once

#include "core/diagnose/fix.h"
#include "core/model/object.h"

/* How many nodes a finding cites. */
enum { MOST_EVIDENCE = 5 };

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

/* The names are public: scripts pass them to --allow and match them in JSON. */
#define CAUSES(X)                                                                                  \
    X(UNTOLERATED_TAINT, "untolerated-taint")                                                      \
    X(SELECTOR_MISMATCH, "selector-mismatch")                                                      \
    X(REQUEST_EXCEEDS_NODE, "request-exceeds-node")                                                \
    X(UNKNOWN_IDENTIFIER, "unknown-identifier")                                                    \
    X(WOULD_EVICT, "would-evict")                                                                  \
    X(UNPLACEABLE, "unplaceable")                                                                  \
    X(IN_USE, "in-use")                                                                            \
    X(NOT_SIMULATED, "not-simulated")                                                              \
    X(CAPACITY_CHANGE, "capacity-change")                                                          \
    X(INVALID_OBJECT, "invalid-object")                                                            \
    X(UNUSED_TOLERATION, "unused-toleration")                                                      \
    X(BROKEN_ANNOTATION, "broken-annotation")                                                      \
    X(UNMATCHED_RECOMMENDATION, "unmatched-recommendation")                                        \
    X(PROFILE_DRIFT, "profile-drift")                                                              \
    X(MIGRATION, "migration")                                                                      \
    X(PREINSTALLED, "preinstalled")                                                                \
    X(RETIRED_API, "retired-api")                                                                  \
    X(PASSED_OVER, "passed-over")                                                                  \
    X(STALE_MANIFEST, "stale-manifest")                                                            \
    X(IRREVERSIBLE, "irreversible")                                                                \
    X(SKIPPED, "skipped")                                                                          \
    X(NEXT_STEP, "next-step")                                                                      \
    X(LSF_PENDING, "lsf-pending")                                                                  \
    X(LSF_CONFIG, "lsf-config")                                                                    \
    X(LSF_ALL_JOBS, "lsf-all-jobs")                                                                \
    X(LSF_HOSTS, "lsf-hosts")                                                                      \
    X(LSF_GPU_VENDOR, "lsf-gpu-vendor")                                                            \
    X(LSF_SCHEDULERS, "lsf-schedulers")                                                            \
    X(LSF_KUBERNETES_VERSION, "lsf-kubernetes-version")                                            \
    X(LSF_TEMPLATE, "lsf-template")                                                                \
    X(LSF_LIVE_CONFIG, "lsf-live-config")                                                          \
    X(LSF_IMPERSONATION, "lsf-impersonation")                                                      \
    X(LSF_CLUSTER_OBJECT, "lsf-cluster-object")                                                    \
    X(DETERMINED_SETTING, "determined-setting")                                                    \
    X(DETERMINED_MACHINE, "determined-machine")                                                    \
    X(DETERMINED_ZONE, "determined-zone")                                                          \
    X(DETERMINED_QUOTA, "determined-quota")                                                        \
    X(DETERMINED_POOL, "determined-pool")                                                          \
    X(MASTER_REPLACED, "master-replaced")                                                          \
    X(SECRET_EXPOSED, "secret-exposed")                                                            \
    X(GPUS_EXHAUSTED, "gpus-exhausted")                                                            \
    X(GPUS_FRAGMENTED, "gpus-fragmented")                                                          \
    X(CPU_MEMORY_EXHAUSTED, "cpu-memory-exhausted")                                                \
    X(NODE_CORDONED, "node-cordoned")                                                              \
    X(NODE_NOT_READY, "node-not-ready")                                                            \
    X(DEVICE_PLUGIN_MISSING, "device-plugin-missing")                                              \
    X(RESOURCE_QUOTA, "resource-quota")                                                            \
    X(VOLUME_UNBOUND, "volume-unbound")                                                            \
    X(IMAGE_PULL, "image-pull")                                                                    \
    X(SLOW_IMAGE_PULL, "slow-image-pull")                                                          \
    X(CRASH_LOOP, "crash-loop")                                                                    \
    X(OOM_KILLED, "oom-killed")                                                                    \
    X(SCHEDULER_MISSING, "scheduler-missing")                                                      \
    X(SCHEDULING_GATED, "scheduling-gated")                                                        \
    X(PLACEMENT_RULE, "placement-rule")                                                            \
    X(POD_REFUSED, "pod-refused")                                                                  \
    X(DISRUPTION_BUDGET, "disruption-budget")                                                      \
    X(CONTAINER_ERROR, "container-error")                                                          \
    X(WORKLOAD_FAILED, "workload-failed")                                                          \
    X(STUCK_TERMINATING, "stuck-terminating")                                                      \
    X(NOT_READY, "not-ready")                                                                      \
    X(STARTING, "starting")                                                                        \
    X(PAUSED, "paused")                                                                            \
    X(NO_PROFILE, "no-profile")                                                                    \
    X(QUEUE_QUOTA, "queue-quota")                                                                  \
    X(QUOTA_EXCEEDS_HARDWARE, "quota-exceeds-hardware")                                            \
    X(QUEUE_MISSING, "queue-missing")                                                              \
    X(QUEUE_NO_DEFAULT, "queue-no-default")                                                        \
    X(QUEUE_INACTIVE, "queue-inactive")                                                            \
    X(QUEUE_FLAVOR_MISMATCH, "queue-flavor-mismatch")                                              \
    X(QUEUE_RESOURCE_UNCOVERED, "queue-resource-uncovered")                                        \
    X(QUEUE_ADMISSION_CHECK, "queue-admission-check")                                              \
    X(GPU_FAULT, "gpu-fault")                                                                      \
    X(GPU_HISTORY, "gpu-history")                                                                  \
    X(IDLE, "idle")                                                                                \
    X(SCALING_UP, "scaling-up")                                                                    \
    X(SCALE_UP_REFUSED, "scale-up-refused")                                                        \
    X(DEADLOCK, "deadlock")                                                                        \
    X(OTHER_SCHEDULER, "other-scheduler")                                                          \
    X(CLAIM_MISSING, "claim-missing")                                                              \
    X(DEVICE_CLASS_MISSING, "device-class-missing")                                                \
    X(DEVICE_SELECTOR_ERROR, "device-selector-error")                                              \
    X(ALLOCATION_ERROR, "allocation-error")                                                        \
    X(QUEUE_TOPOLOGY, "queue-topology")                                                            \
    X(QUEUE_BYPASSED, "queue-bypassed")                                                            \
    X(NOT_RELEASED, "not-released")                                                                \
    X(WEBHOOK_DOWN, "webhook-down")                                                                \
    X(OPERATOR_DOWN, "operator-down")                                                              \
    X(FORBIDDEN, "forbidden")                                                                      \
    X(WOULD_FAIL, "would-fail")                                                                    \
    X(WOULD_RESTART, "would-restart")                                                              \
    X(WOULD_REVERT, "would-revert")                                                                \
    X(DAEMONSET_EXCLUDED, "daemonset-excluded")                                                    \
    X(SHARING_CONFIG, "sharing-config")                                                            \
    X(SHARING_NOT_APPLIED, "sharing-not-applied")                                                  \
    X(COUNTS_SLICES, "counts-slices")                                                              \
    X(ALL_GPU_NODES, "all-gpu-nodes")

#define CAUSE_ENUM(id, name) CAUSE_##id,
enum cause { CAUSES(CAUSE_ENUM) CAUSE_COUNT };

struct finding {
    enum severity severity;
    enum cause cause;
    struct target target;
    const char *summary; /* one sentence that stands alone */
    string_list evidence, remedy;
    const char *fix; /* the gpuadm command that fixes it, without the program's name; or NULL */
    bool waived;     /* an error that the user has allowed */
};

/* Set `arena` and zero the rest. Everything in the findings lives in that arena. */
struct findings {
    struct arena *arena;
    VEC(struct finding) list;
};

const char *severity_name(enum severity severity);
const char *cause_name(enum cause cause);
/* CAUSE_COUNT if there is no such cause. */
enum cause cause_parse(const char *name);

/* The result lasts until the next finding is added. */
struct finding *finding_add(struct findings *findings, enum severity severity, enum cause cause,
                            struct target target, const char *format, ...) PRINTF_LIKE(5, 6);
/* These add to the newest finding. */
void finding_evidence(struct findings *findings, const char *format, ...) PRINTF_LIKE(2, 3);
void finding_remedy(struct findings *findings, const char *format, ...) PRINTF_LIKE(2, 3);
void finding_fix_with(struct findings *findings, enum fix fix, string_list arguments);
/* The arguments are strings; a fix that has none takes NULL. */
#define finding_fix(findings, fix, ...)                                                            \
    finding_fix_with(findings, fix,                                                                \
                     strings_of((findings)->arena, (const char *[]){ __VA_ARGS__, NULL }))

/* A copy that borrows nothing. */
struct finding finding_copy(struct arena *arena, const struct finding *finding);
/* Moves the newest finding to `position`, and makes warnings of the errors that it passes. */
void findings_promote(struct findings *findings, size_t position);
/* Errors first, then warnings, and otherwise as they were added. */
void findings_sort(struct findings *findings);
/* The first error that is not waived, or NULL. */
const struct finding *findings_blocker(const struct findings *findings);
