/* The flags of `det deploy gcp up` in Determined 0.38.0, and what its state keeps of them. */
#pragma once

#include "core/base/error.h"
#include "core/encoding/doc.h"

enum setting_type { SETTING_TEXT, SETTING_NUMBER, SETTING_TRUTH, SETTING_SWITCH, SETTING_PATH };

/*
 * flag, type, det's default, help, and for some when they apply. The key in terraform.tfvars.json
 * has underscores instead.
 */
#define DETERMINED_SETTINGS(X) PLACE_SETTINGS(X) POOL_SETTINGS(X) INSTALL_SETTINGS(X)

#define PLACE_SETTINGS(X)                                                                          \
    X("cluster-id", TEXT, NULL, "2 to 26 lower-case letters, digits and dashes")                   \
    X("project-id", TEXT, NULL, "The GCP project")                                                 \
    X("region", TEXT, "us-west1", "The GCP region")                                                \
    X("zone", TEXT, NULL, "A zone of that region (default: REGION-b)")

#define POOL_SETTINGS(X)                                                                           \
    X("compute-agent-instance-type", TEXT, "n1-standard-32", "The machine type of GPU agents")     \
    X("gpu-type", TEXT, "nvidia-tesla-t4", "The GPU of those agents")                              \
    X("gpu-num", NUMBER, "4", "GPUs on each of them")                                              \
    X("min-dynamic-agents", NUMBER, "0", "The minimum number of agents in each pool")              \
    X("max-dynamic-agents", NUMBER, "5", "The maximum number of agents in each pool")              \
    X("preemptible", TRUTH, "false", "Whether agents are preemptible VMs")                         \
    X("master-config-template-path", PATH, NULL, "A template for master.yaml")                     \
    X("keypath", PATH, NULL, "A service account's key file")                                       \
    X("aux-agent-instance-type", TEXT, "n1-standard-4", "The machine type of agents without GPUs") \
    X("master-instance-type", TEXT, "n1-standard-2", "The master's machine type")                  \
    X("max-aux-containers-per-agent", NUMBER, "16", "Tasks without slots on each such agent")      \
    X("max-idle-agent-period", TEXT, "10m", "How long an agent may idle")                          \
    X("max-agent-starting-period", TEXT, "20m", "How long an agent may take to start")             \
    X("operation-timeout-period", TEXT, "5m", "How long a GCP operation may take")                 \
    X("scheduler-type", TEXT, "fair_share", "fair_share or priority")                              \
    X("preemption-enabled", TRUTH, "false", "Whether the priority scheduler preempts",             \
      .when = "scheduler-type=priority")

#define INSTALL_SETTINGS(X)                                                                        \
    X("network", TEXT, "det-default", "The prefix of the network's name")                          \
    X("min-cpu-platform-master", TEXT, "Intel Skylake", "The master's oldest CPU")                 \
    X("min-cpu-platform-agent", TEXT, "Intel Broadwell", "Accepted by det, but without effect")    \
    X("disk-size", NUMBER, "200", "Boot disks in GB; at least 100")                                \
    X("disk-type", TEXT, "pd-standard", "The type of boot disks")                                  \
    X("port", NUMBER, "8080", "The master's port")                                                 \
    X("filestore-address", TEXT, NULL, "An existing Filestore, as IP:/SHARE",                      \
      .when = "!no-filestore")                                                                     \
    X("no-filestore", SWITCH, NULL, "Create no Filestore")                                         \
    X("cpu-env-image", TEXT, NULL, "The image of CPU tasks; goes with --gpu-env-image")            \
    X("gpu-env-image", TEXT, NULL, "The image of GPU tasks")                                       \
    X("tf-state-gcs-bucket-name", TEXT, NULL, "The bucket for Terraform's state")                  \
    X("det-version", TEXT, NULL, "The version to deploy (default: det's version)")                 \
    X("environment-image", TEXT, NULL, "The agents' boot image")                                   \
    X("image-repo-prefix", TEXT, "determinedai", "Where Determined's images come from")            \
    X("no-preflight-checks", SWITCH, NULL, "Skip det's check of the GPU quota")                    \
    X("no-wait-for-master", SWITCH, NULL, "Do not wait until the master answers")

#define TEMPLATE_FLAG "master-config-template-path"

struct det_setting {
    const char *flag, *fallback;
    enum setting_type type;
};

/* Ends with a NULL flag. */
extern const struct det_setting det_settings[];

struct deployment {
    struct arena *arena;
    const char *folder; /* the state directory, absolute */
    json_t *saved;      /* its terraform.tfvars.json, passwords and all; NULL if it has none */
    json_t *values;     /* flag to text: what was saved, and over that what was given */
    json_t *labels;
};

/* Reads what the folder keeps; one that is missing or empty gives a new deployment. */
bool deployment_open(struct arena *arena, const char *folder, struct deployment *deployment,
                     struct error *err);
/* The value that det would use; "" if there is none. */
const char *deployment_get(const struct deployment *deployment, const char *flag);
int64_t deployment_number(const struct deployment *deployment, const char *flag);
/* -1 for what is no whole number of 32 bits. */
int64_t det_number(const char *text);
/* As det reads a truth value: all but a few words are true. */
bool det_truth(const char *text);
/* A Go duration such as 1h30m, in seconds rounded up; false if it is none. */
bool go_duration(const char *text, int64_t *seconds);
/* The words of `det deploy gcp up` that carry every value forward, passwords aside. */
string_list deployment_argv(const struct deployment *deployment);
