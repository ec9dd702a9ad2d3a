#include "forms/determined_forms.h"

#include "core/determined/settings.h"

#define TYPE_TEXT FIELD_TEXT
#define TYPE_TRUTH FIELD_TEXT
#define TYPE_NUMBER FIELD_NUMBER
#define TYPE_SWITCH FIELD_SWITCH
#define TYPE_PATH FIELD_PATH
/* clang-format off */
#define SETTING_FIELD(flag, kind, fallback, ...) \
    { flag, NULL, TYPE_##kind == FIELD_SWITCH ? NULL : "VALUE", .type = TYPE_##kind, \
      .initial = (fallback), .least = -1000000, .most = 1000000, .help = __VA_ARGS__ },
/* A simulation takes these, so that a line for `up` can be tried, but they change nothing. */
#define IDLE_SETTING_FIELD(...) SETTING_FIELD(__VA_ARGS__, .flags = FIELD_BATCH_ONLY)
#define ALIAS_FIELD(alias, flag) \
    { alias, NULL, "VALUE", "The same as --" flag, .flags = FIELD_BATCH_ONLY, .same_as = (flag) }
#define STATE_FIELD \
    { "local-state-path", "Folder", "DIR", \
      "Where det keeps the deployment's settings (default: the current directory)", FIELD_PATH, \
      FIELD_LEADS }
#define FILE_FIELD \
    { "filename", "master.yaml", "FILE", "master.yaml, or its Go template", FIELD_PATH, \
      FIELD_REQUIRED, 'f' }
#define NAME_OPERAND \
    { "pool", "Pool", "POOL", "The pool's name", .flags = FIELD_OPERAND | FIELD_REQUIRED }

#define UP_FIELDS DEPLOYMENT_FIELDS(SETTING_FIELD, 0)
#define DEPLOYMENT_FIELDS(OTHER_FIELD, label_flags) \
    STATE_FIELD, \
    PLACE_SETTINGS(OTHER_FIELD) \
    POOL_SETTINGS(SETTING_FIELD) \
    INSTALL_SETTINGS(OTHER_FIELD) \
    { "add-label", "Labels", "KEY=VALUE", "A label for the VMs", \
      .flags = FIELD_REPEATED | (label_flags) }, \
    ALIAS_FIELD("gpu-agent-instance-type", "compute-agent-instance-type"), \
    ALIAS_FIELD("cpu-agent-instance-type", "aux-agent-instance-type"), \
    ALIAS_FIELD("max-cpu-containers-per-agent", "max-aux-containers-per-agent")
/* clang-format on */

const struct field determined_check_form[] = { UP_FIELDS, { 0 } };
const struct field determined_show_form[] = { STATE_FIELD, { 0 } };

const struct field determined_up_form[] = {
    { "password-file", "Password file", "FILE",
      "Holds the first password of the users admin and determined", FIELD_PATH },
    UP_FIELDS,
    { 0 },
};

const struct field determined_down_form[] = {
    STATE_FIELD,
    { "cluster-id", "Cluster", "ID", "Refuse unless the state directory is this cluster's" },
    { 0 },
};

const struct field determined_simulate_form[] = {
    { "task", "Tasks", "TASK", "[COUNTx]SLOTS:DURATION[@SUBMITTED], such as 6x1:30m",
      .flags = FIELD_REPEATED },
    { "tasks", "Task file", "FILE",
      "A YAML list of {slots, duration, submitted, count, job, maxSlots}", FIELD_PATH },
    { "pool", "Pool", "POOL", "The pool that runs the tasks", .initial = "compute-pool" },
    { "boot-time", "Boot time", "TIME", "How long an agent takes to connect", .initial = "3m" },
    { "idle-agents", "Idle agents", "N", "Agents that are running at the start", FIELD_NUMBER,
      .initial = "0", .most = 1000 },
    DEPLOYMENT_FIELDS(IDLE_SETTING_FIELD, FIELD_BATCH_ONLY),
    { 0 },
};

const struct field pool_list_form[] = { FILE_FIELD, STATE_FIELD, { 0 } };
const struct field pool_form[] = { NAME_OPERAND, FILE_FIELD, STATE_FIELD, { 0 } };

/* Each path is the field's place within a pool. */
const struct field pool_edit_form[] = {
    NAME_OPERAND,
    FILE_FIELD,
    { "machine-type", "Machine type", "TYPE", "Such as n1-standard-4",
      .path = "provider.instance_type.machine_type" },
    { "gpu-type", "GPU type", "TYPE", "Such as nvidia-tesla-t4",
      .path = "provider.instance_type.gpu_type" },
    { "gpu-num", "GPUs", "N", "GPUs on each agent", FIELD_NUMBER, .most = 1000,
      .path = "provider.instance_type.gpu_num" },
    { "preemptible", "Preemptible", NULL, "Use preemptible VMs", FIELD_SWITCH,
      .path = "provider.instance_type.preemptible" },
    { "description", "Description", "TEXT", "Shown in Determined's web UI", .path = "description" },
    { "max-aux-containers-per-agent", "Aux containers", "N", "Tasks without slots on each agent",
      FIELD_NUMBER, .most = 1000000, .path = "max_aux_containers_per_agent" },
    { "min-instances", "Fewest agents", "N", "Not in det's template, which takes it from the flags",
      FIELD_NUMBER, .most = 1000000, .path = "provider.min_instances" },
    { "max-instances", "Most agents", "N", "Not in det's template, which takes it from the flags",
      FIELD_NUMBER, .most = 1000000, .path = "provider.max_instances" },
    STATE_FIELD,
    { 0 },
};
