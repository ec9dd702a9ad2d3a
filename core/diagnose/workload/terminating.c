/* A pod that was deleted and does not go. */
#include "core/diagnose/diagnosis.h"

#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"

enum { OVERDUE_MS = 5 * 60 * 1000 };

bool pod_is_overdue(const struct pod *pod, timestamp_ms now)
{
    return pod->object.overdue && now - pod->object.overdue >= OVERDUE_MS;
}

bool rule_terminating(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    resource_list held = pod_accelerators(diagnosis->arena, diagnosis->cluster, pod);
    const struct event *failure;

    if (!pod_is_overdue(pod, diagnosis->diagnoser->now))
        return false;
    finding_add(diagnosis->findings, SEVERITY_WARNING, CAUSE_STUCK_TERMINATING, pod->object.id,
                "%s should have been deleted %s ago", subject,
                duration_format(diagnosis->arena,
                                (diagnosis->diagnoser->now - pod->object.overdue) / 1000));
    if (pod_holds_resources(pod) && held.count > 0)
        finding_evidence(diagnosis->findings, "It still holds %s on %s",
                         resources_text(diagnosis->arena, &held), pod->node_name);
    if ((failure = latest_event(diagnosis->diagnoser, &pod->object, "FailedKillPod", "")))
        finding_evidence(diagnosis->findings, "%s", failure->message);
    if (pod_holds_resources(pod))
        finding_remedy(
            diagnosis->findings,
            "Read the kubelet's log on %s: a process may be stuck in a driver or a mount",
            pod->node_name);
    finding_remedy(diagnosis->findings,
                   "If it has finalizers, see why their controllers keep them");
    return true;
}
