/* A pod that was deleted and does not go. */
#include "core/diagnose/diagnosis.h"

#include "core/model/gpu/vendor.h"

enum { OUTSTAYING_MS = 5 * 60 * 1000 };

bool pod_outstays(const struct pod *pod, moment now)
{
    return pod->object.overdue && now - pod->object.overdue >= OUTSTAYING_MS;
}

bool rule_terminating(struct patient *patient, const struct pod *pod, const char *subject)
{
    resource_list held = accelerators_among(patient->arena, &pod->requests);
    const struct event *failure;

    if (!pod_outstays(pod, patient->doctor->now))
        return false;
    finding_add(
        patient->findings, SEVERITY_WARNING, CAUSE_STUCK_TERMINATING, pod->object.id,
        "%s should have gone %s ago", subject,
        duration_format(patient->arena, (patient->doctor->now - pod->object.overdue) / 1000));
    if (pod_holds_resources(pod) && held.count > 0)
        finding_evidence(patient->findings, "It still holds %s on %s",
                         resources_text(patient->arena, &held), pod->node_name);
    if ((failure = latest_event(patient->doctor, &pod->object, "FailedKillPod", "")))
        finding_evidence(patient->findings, "%s", failure->message);
    if (pod_holds_resources(pod))
        finding_remedy(
            patient->findings,
            "Read the kubelet's log on %s: a process may be stuck in a driver or a mount",
            pod->node_name);
    finding_remedy(patient->findings, "If it has finalizers, see why their controllers keep them");
    return true;
}
