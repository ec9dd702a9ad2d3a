/* The rule for a pod that fails because of its node. */
#include "core/diagnose/node/rules.h"

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/measured.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/stack.h"
#include "core/model/gpu/vendor.h"
#include "core/model/gpu/xid.h"
#include "core/model/kubernetes/pod_claims.h"

static void report_replicas(struct diagnosis *diagnosis, const struct pod *pod, const char *subject,
                            const struct node *node)
{
    resource_list devices = accelerators_among(diagnosis->arena, &pod->requests);
    const char *sharing = node && devices.count
                              ? accelerator_sharing(diagnosis->arena, node, devices.items->name)
                              : "";

    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_REQUEST_EXCEEDS_NODE, pod->object.id,
                "%s asks for %s, but node %s shares its GPUs%s%s%s, and gives a container only 1",
                subject, resources_text(diagnosis->arena, &devices), pod->node_name,
                *sharing ? " (" : "", sharing, *sharing ? ")" : "");
    finding_evidence(diagnosis->findings, "The kubelet says: %s", pod->trouble->message);
    finding_remedy(diagnosis->findings, "Ask for 1: more replicas of a shared GPU give no more of "
                                        "it. Or select nodes that do not share their GPUs");
}

static void report_rejection(struct diagnosis *diagnosis, const struct pod *pod,
                             const char *subject, const struct node *node)
{
    resource_list devices = accelerators_among(diagnosis->arena, &pod->requests);
    bool past = node && rejection_is_past(diagnosis->diagnoser,
                                          node_record_of(diagnosis->diagnoser, node), pod);
    bool broken = !node && text_reports_gpu_failure(pod->trouble->message);

    finding_add(diagnosis->findings, SEVERITY_ERROR, broken ? CAUSE_GPU_FAULT : CAUSE_POD_REFUSED,
                pod->object.id,
                "%s was rejected by the kubelet of node %s, which could not give it %s%s", subject,
                pod->node_name,
                devices.count ? resources_text(diagnosis->arena, &devices) : "its devices",
                past   ? "; the node has recovered since"
                : node ? "; the node shows no fault now"
                       : "");
    finding_evidence(diagnosis->findings, "The kubelet says: %s", pod->trouble->message);
    if (past)
        finding_evidence(
            diagnosis->findings,
            "After a restart, a kubelet rejects such pods until the device plugin has registered");
    if (!node)
        finding_remedy(diagnosis->findings,
                       "Have an administrator check the node: gpuadm why node/%s", pod->node_name);
    finding_remedy(diagnosis->findings,
                   "Delete the pod and create it again: a rejected pod never restarts");
}

/* The kubelet's reason is "OutOf" and the resource. */
static bool found_no_devices(const struct pod *pod)
{
    return starts_with(pod->trouble->reason, "OutOf") && is_extended(pod->trouble->reason);
}

/* What the runtime or the program said when the pod failed in a way that a GPU can cause; or NULL.
 */
static const char *failure_of(struct diagnosis *diagnosis, const struct pod *pod)
{
    static const char *const start_errors[] = { "RunContainerError", "CreateContainerError", NULL };
    const struct event *sandbox;

    if (streq(pod->trouble->reason, "UnexpectedAdmissionError") || found_no_devices(pod))
        return pod->trouble->message;
    vec_each(container, &pod->trouble->containers) {
        if (contains_any(container->waiting, start_errors))
            return text_or(container->message, container->termination_message);
        if (container->exit_code != 0 && !streq(container->ended, "OOMKilled") &&
            (pod->trouble->not_ready || !container->running))
            return container->termination_message;
    }
    if (pod->phase == POD_RUNNING && pod->trouble->not_ready && pod->started &&
        !is_recent(diagnosis->diagnoser, pod->started))
        return "";
    sandbox = pod->phase == POD_PENDING ? latest_event(diagnosis->diagnoser, &pod->object,
                                                       "FailedCreatePodSandBox", "untime")
                                        : NULL;
    return sandbox ? sandbox->message : NULL;
}

static bool quotes(const struct finding *finding, const char *text)
{
    vec_each(line, &finding->evidence)
        if (strstr(*line, text))
            return true;
    return strstr(finding->summary, text) != NULL;
}

static bool has_blamed(const struct findings *findings, const struct finding *fault)
{
    vec_each(finding, &findings->list)
        if (ends_with(finding->summary, fault->summary + strlen("Node")))
            return true;
    return false;
}

/* The node reports nothing, but the pod's own failure points at it. */
static bool report_symptom(struct diagnosis *diagnosis, const struct pod *pod, const char *subject,
                           const char *failure)
{
    static const char *const setup_errors[] = { "no runtime for",
                                                "find runtime handler",
                                                "driver/library version mismatch",
                                                "unresolvable CDI devices",
                                                "nvidia-container-cli: initialization error",
                                                "nvidia-container-cli: device error",
                                                NULL };
    bool hardware = text_reports_gpu_failure(failure);

    if (!hardware && !contains_any(failure, setup_errors))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR,
                hardware ? CAUSE_GPU_FAULT : CAUSE_CONTAINER_ERROR, pod->object.id,
                "%s cannot use the GPUs of node %s: %s", subject, pod->node_name,
                trimmed(diagnosis->arena, failure));
    if (hardware)
        finding_remedy(diagnosis->findings,
                       "Cordon %s, read its kernel log, and start the workload on another node",
                       pod->node_name);
    else
        finding_remedy(diagnosis->findings, "%s",
                       text_or(stack_advice(failure),
                               "Check the driver and the container toolkit on that node"));
    return true;
}

static bool was_on_card(const struct pod *pod, const gpu_device_list *devices,
                        const struct gpu_sign *sign)
{
    const struct xid_event *xid = sign->xid;

    /* A pod that has ended holds no device any more. */
    if (xid && !xid->is_older && xid->when >= pod_started(pod) &&
        xid_action(xid->code) > XID_NONE && streq(xid->pod.name, pod->object.id.name) &&
        streq(xid->pod.namespace, pod->object.id.namespace))
        return true;
    vec_each(device, devices)
        if (sign->severity > SEVERITY_NOTE && sign->needs_drain &&
            streq((*device)->card, sign->card))
            return true;
    return false;
}

/* Adds what the exporter saw on the pod's own GPU. True if it is known that the node's fault is
 * that, or another's. */
static bool judge_by_readings(struct diagnosis *diagnosis, const struct pod *pod,
                              const char *subject, const struct node *node)
{
    const struct use_index *index = diagnoser_use(diagnosis->diagnoser);
    gpu_sign_list signs = measured_signs(diagnosis->arena, diagnosis->cluster, index, node);
    gpu_device_list devices = devices_of_pod(index, pod);

    vec_each(sign, &signs) {
        bool of_hardware = !sign->xid || xid_action(sign->xid->code) != XID_RESTART_APPLICATION;

        if (!was_on_card(pod, &devices, sign))
            continue;
        finding_add(diagnosis->findings, of_hardware ? SEVERITY_ERROR : SEVERITY_NOTE,
                    of_hardware ? CAUSE_GPU_FAULT : CAUSE_GPU_HISTORY, pod->object.id,
                    "%s has failed on node %s, where its %s", subject, node_name(node), sign->text);
        finding_evidence(diagnosis->findings, "The card is %s", sign->card);
        finding_remedy(diagnosis->findings, "%s", sign->advice);
        if (sign->severity > SEVERITY_NOTE)
            finding_fix(diagnosis->findings, FIX_DRAIN, node_name(node));
        return true;
    }
    return devices.count > 0 && signs.count > 0 && signs.items->severity > SEVERITY_NOTE &&
           !node_reports_gpu_fault(node);
}

bool rule_node_devices(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    bool rejected = streq(pod->trouble->reason, "UnexpectedAdmissionError");
    const struct finding *fault;
    const struct node *node;
    const char *failure;

    if (!*pod->node_name || !(failure = failure_of(diagnosis, pod)))
        return false;
    if (!pod_wants_accelerators(diagnosis->arena, pod) && !(rejected && strstr(failure, "device")))
        return false;
    node = as_node(cluster_find(diagnosis->cluster, KIND_NODE, "", pod->node_name));
    if (rejected && asked_too_many_replicas(pod)) {
        report_replicas(diagnosis, pod, subject, node);
        return true;
    }
    if (node && !rejected && judge_by_readings(diagnosis, pod, subject, node))
        return false;
    fault = node ? node_obstacle(diagnosis->diagnoser, node) : NULL;
    if (fault && (fault->cause == CAUSE_GPU_FAULT || fault->cause == CAUSE_DEVICE_PLUGIN_MISSING)) {
        if (!rejected && !found_no_devices(pod) && has_blamed(diagnosis->findings, fault))
            return false;
        blame_node(diagnosis->findings, SEVERITY_ERROR, pod->object.id,
                   arena_printf(diagnosis->arena, "%s needs the GPUs of its node", subject), fault);
        if (*failure && !quotes(fault, failure))
            finding_evidence(diagnosis->findings, "The pod has failed with: %s",
                             trimmed(diagnosis->arena, failure));
        /* A crash may have a cause of its own too, which the later rules add. */
        return rejected || found_no_devices(pod);
    }
    if (rejected)
        report_rejection(diagnosis, pod, subject, node);
    return rejected || report_symptom(diagnosis, pod, subject, failure);
}
