/* Pods that LSF schedules: its annotations say why they wait, and our simulator does not apply. */
#include "core/diagnose/diagnosis.h"

bool rule_lsf_pod(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    const char *job = labels_get(&pod->object.labels, "lsf.ibm.com/jobId"),
               *reason = pod->trouble->lsf_reason;

    if (!pod_awaits_node(pod) || !is_lsf_scheduler(pod->scheduler) || (!job && !*reason))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_LSF_PENDING, pod->object.id,
                "%s waits in LSF%s%s: %s", subject, job ? " as job " : "", text_or(job, ""),
                text_or(squeezed(diagnosis->arena, reason), "LSF has given no reason yet"));
    finding_evidence(diagnosis->findings,
                     "Its schedulerName is %s, so LSF decides where and when it runs",
                     pod->scheduler);
    finding_remedy(diagnosis->findings, "Ask LSF with `bjobs -p %s`", text_or(job, "-u all"));
    return true;
}
