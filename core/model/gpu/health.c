#include "core/model/gpu/health.h"

#include "core/model/gpu/operator.h"
#include "core/model/gpu/vendor.h"

#include <stdlib.h>

bool text_is_about_gpus(const char *text)
{
    static const char *const words[] = { "xid",      "sxid",   "nvidia", "nvlink",
                                         "nvswitch", "nvml",   "dcgm",   "accelerat",
                                         "gaudi",    "habana", "neuron", NULL };

    return strcasestr(text, "gpu") || mentions_any(text, words);
}

bool condition_is_problem(const char *type, const char *status, const char *reason)
{
    static const char *const bad[] = { "pressure",    "problem",   "error",      "fail",
                                       "fault",       "unhealthy", "nothealthy", "notready",
                                       "unavailable", "deadlock",  "readonly",   "corrupt",
                                       "frequent",    "missing",   "lost",       "degraded",
                                       "offline",     NULL };
    static const char *const good[] = { "ready", "healthy", "passed", "ok", NULL };
    static const char *const neutral[] = { "installed", "enabled",  "available",
                                           "loaded",    "present",  "configured",
                                           "succe",     "complete", NULL };

    if (streq(status, "False"))
        return mentions_any(type, good) && !mentions_any(type, bad);
    if (!streq(status, "True"))
        return false;
    if (mentions_any(type, bad))
        return true;
    if (mentions_any(type, good) || mentions_any(type, neutral))
        return false;
    if (mentions_any(reason, bad))
        return true;
    return text_is_about_gpus(type) && !mentions_any(reason, good) &&
           !mentions_any(reason, neutral);
}

bool condition_is_about_gpus(const struct node_condition *condition)
{
    return text_is_about_gpus(condition->type) || text_is_about_gpus(condition->reason) ||
           text_is_about_gpus(condition->message);
}

/* "Xid 79", "XID=48", or the kernel's "Xid (PCI:0000:3b:00): 79"; 0 if there is no number. */
static long xid_number(const char *xid)
{
    const char *address_end = strstr(xid, "):"), *at = address_end ? address_end : xid;

    return strtol(at + strcspn(at, DECIMAL_DIGITS), NULL, 10);
}

bool text_reports_gpu_failure(const char *text)
{
    static const char *const failures[] = { "GPU is lost",          "fallen off the bus",
                                            "uncorrectable ECC",    "double-bit ECC",
                                            "uncorrectable NVLink", "GPU requires reset",
                                            "GPUUnhealthy",         "GPU unhealthy",
                                            "unhealthy GPU",        NULL };
    static const char *const xid[] = { "xid", "sxid", NULL };
    /* NVIDIA's device plugin also takes these for errors of the application. */
    static const long harmless[] = { 13, 31, 43, 45, 68, 109 };

    if (mentions_any(text, failures))
        return true;
    if (!mentions_any(text, xid))
        return false;
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (xid_number(strcasestr(text, "xid")) == harmless[i])
            return false;
    return true;
}

/* A plugin that restarts after a card has gone lowers the capacity too, but the label stays. */
static struct device_loss loss_by_label(const struct node *node)
{
    static const struct {
        const char *identifier, *label;
    } counts[] = {
        { "nvidia.com/gpu", "nvidia.com/gpu.count" },
        { "habana.ai/gaudi", "habana.ai/device.count" },
    };
    const struct resource *only = NULL;
    int64_t installed;

    /* Under this strategy the label may also count the cards that are split. */
    if (streq(labels_value(&node->object.labels, "nvidia.com/mig.strategy"), "mixed") &&
        !streq(text_or(labels_get(&node->object.labels, "nvidia.com/mig.config"), "all-disabled"),
               "all-disabled"))
        return (struct device_loss){ 0 };

    vec_each(resource, &node->allocatable) {
        if (resource->amount <= 0 || !is_accelerator(resource->name))
            continue;
        if (only)
            return (struct device_loss){ 0 };
        only = resource;
    }
    for (size_t i = 0; only && i < COUNT_OF(counts); i++)
        if (streq(only->name, counts[i].identifier) &&
            parse_integer(labels_value(&node->object.labels, counts[i].label), &installed) &&
            installed > only->amount)
            return (struct device_loss){ only->name, only->amount, installed, counts[i].label };
    return (struct device_loss){ 0 };
}

struct device_loss node_device_loss(const struct node *node)
{
    struct device_loss other = { 0 }, labelled;

    vec_each(installed, &node->capacity) {
        int64_t healthy =
            is_extended(installed->name) ? resources_get(&node->allocatable, installed->name) : 0;

        if (healthy <= 0 || healthy >= installed->amount)
            continue;
        other = (struct device_loss){ installed->name, healthy, installed->amount };
        if (is_accelerator(installed->name))
            return other;
    }
    labelled = loss_by_label(node);
    /* The labels lag behind a change of layout. */
    return labelled.identifier && !node_device_operation(node).title ? labelled : other;
}

int64_t node_devices_lost(struct arena *arena, const struct node *node, const char *identifier)
{
    struct device_loss loss = node_device_loss(node);
    int64_t offered = resources_get(&node->allocatable, identifier);
    int64_t installed = resources_get(&node->capacity, identifier);

    if (loss.identifier && streq(loss.identifier, identifier))
        installed = loss.installed;
    else if (installed == 0 && offered == 0)
        parse_integer(
            labels_value(&node->object.labels, arena_printf(arena, "%s.count", identifier)),
            &installed);
    return installed > offered ? installed - offered : 0;
}

const struct label *unhealthy_gpu_label(const struct node *node)
{
    vec_each(label, &node->object.labels)
        if (streq(label->value, "unhealthy") && starts_with(label->key, "metricsexporter.amd.com"))
            return label;
    return NULL;
}

bool node_reports_gpu_fault(const struct node *node)
{
    const char *lost = node_device_loss(node).identifier;

    vec_each(condition, &node->conditions)
        if (condition_is_about_gpus(condition))
            return true;
    return (lost && is_accelerator(lost)) || unhealthy_gpu_label(node);
}

#define NVIDIA_UPGRADE "nvidia.com/gpu-driver-upgrade-state"
#define AMD_UPGRADE "operator.amd.com/gpu-driver-upgrade-state"
#define MIG_CHANGE "MIG change", "the MIG manager"
#define DRIVER_UPGRADE "driver upgrade", "the GPU operator"

/* The first row that matches counts. */
static const struct operation_state {
    const char *key;       /* of a label */
    const char *values[8]; /* parts of its value */
    struct device_operation operation;
} operation_states[] = {
    { MIG_STATE, { "failed" }, { MIG_CHANGE, .failed = true, .needs_idle_gpus = true } },
    { NVIDIA_UPGRADE, { "upgrade-failed" }, { DRIVER_UPGRADE, .failed = true } },
    { AMD_UPGRADE,
      { "Drain-Failed" },
      { DRIVER_UPGRADE, .failed = true, .needs_idle_gpus = true } },
    { AMD_UPGRADE, { "Failed", "Timed-Out" }, { DRIVER_UPGRADE, .failed = true } },
    { "dcm.amd.com/gpu-config-profile-state",
      { "fail" },
      { "partition change", "the device config manager", .failed = true,
        .needs_idle_gpus = true } },
    { NVIDIA_UPGRADE,
      { "wait-for-jobs-required", "pod-deletion-required", "drain-required" },
      { DRIVER_UPGRADE, .needs_idle_gpus = true } },
    { "nvidia.com/gpu.deploy.device-plugin",
      { "paused-for-mig-change" },
      { MIG_CHANGE, .needs_idle_gpus = true } },
    { "nvidia.com/gpu.deploy.device-plugin",
      { "paused-for-driver-upgrade" },
      { "driver upgrade", "the driver pod's k8s-driver-manager", .needs_idle_gpus = true } },
    { MIG_STATE, { "pending", "rebooting" }, { MIG_CHANGE, .needs_idle_gpus = true } },
    { NVIDIA_UPGRADE,
      { "cordon-required", "maintenance-required", "pod-restart-required", "validation-required" },
      { DRIVER_UPGRADE } },
    { AMD_UPGRADE, { "Upgrade-Started", "In-Progress" }, { DRIVER_UPGRADE } },
    { "nvidia.com/gpu.deploy.device-plugin",
      { "paused-for-" },
      { "reconfiguration", "the GPU operator" } },
};

struct device_operation node_device_operation(const struct node *node)
{
    for (size_t i = 0; i < COUNT_OF(operation_states); i++) {
        const struct operation_state *state = &operation_states[i];
        struct device_operation operation = state->operation;

        operation.label =
            (struct label){ state->key, labels_value(&node->object.labels, state->key) };
        if (contains_any(operation.label.value, state->values))
            return operation;
    }
    return (struct device_operation){ 0 };
}

bool has_open_mig_change(const struct node *node)
{
    return !streq(text_or(labels_get(&node->object.labels, MIG_STATE), "success"), "success");
}
