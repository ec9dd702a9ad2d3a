/* Whether a workload is meant to have no pods, or only looks so. */
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/model/attribution.h"
#include "core/model/kueue/workload.h"
#include "core/sim/controllers/stop.h"

/* The object, or the nearest above it, whose stop switch is set; or NULL. */
static const struct object *paused_owner(const struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;

    /* The jobs that a suspended CronJob has started run on. */
    if (workload_is_paused(diagnosis->root->doc) && !object_is(diagnosis->root, KIND_CRON_JOB))
        return diagnosis->root;
    return workload_is_paused(object->doc) ? object : NULL;
}

/* Under an admission check a job may be running on another cluster, and stay suspended here. */
static bool waits_for_kueue(const struct diagnosis *diagnosis, const struct object *job)
{
    const struct object *workload = workload_below(diagnosis->diagnoser->owners, job);

    if (!workload_kind_get(job->id.kind)->kueue_suspends &&
        !(workload && object_is(job, KIND_OTHER)))
        return false;
    if (!workload)
        return *doc_text(job->doc, QUEUE_LABEL) != '\0';
    if (as_workload(workload)->state == WORKLOAD_ADMITTED)
        return doc_is_empty(doc_at(workload->doc, "status.admissionChecks"));
    return as_workload(workload)->state < WORKLOAD_ADMITTED;
}

/* Every new workbench is stopped so, until OpenShift's notebook controller has prepared it. */
static void examine_lock(struct diagnosis *diagnosis, const struct object *notebook)
{
    const char *name = "odh-notebook-controller",
               *title = target_text(diagnosis->arena, notebook->id);
    const char *fault = diagnoser_controller_fault(diagnosis->diagnoser, name);
    const struct event *warning = latest_warning(diagnosis->diagnoser, notebook);

    if (!fault && !is_late(diagnosis, notebook->created)) {
        finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_STARTING, notebook->id,
                    "%s waits for %s to lift its lock", title, name);
        return;
    }
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, notebook->id,
                "%s has never started, because %s has not lifted its lock%s%s", title, name,
                fault ? ": " : "", text_or(fault, ""));
    finding_evidence(diagnosis->findings,
                     "Its annotation kubeflow-resource-stopped is %s, which no user sets",
                     NOTEBOOK_LOCK);
    if (warning)
        finding_evidence(diagnosis->findings, "%s: %s", warning->reason, warning->message);
    finding_remedy(diagnosis->findings,
                   "Read the log of the %s pod: it lifts the lock once it has made the workbench's "
                   "route and service account",
                   name);
}

/* Kueue deactivates Workloads too, so only one that says who did it was stopped on purpose. */
static bool note_deliberate_stop(struct diagnosis *diagnosis)
{
    const struct object *holder = switch_holder(diagnosis->diagnoser->owners, diagnosis->root);
    struct attribution who = attribution_decode(diagnosis->arena, holder ? holder->doc : NULL);

    if (!holder || !who.when || !switch_is_off(holder->doc))
        return false;
    diagnosis->stopped = true;
    finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_PAUSED, diagnosis->root->id,
                "%s was stopped %s", target_text(diagnosis->arena, diagnosis->root->id),
                attribution_text(diagnosis->arena, &who));
    finding_fix(diagnosis->findings, FIX_START,
                lowered(diagnosis->arena, diagnosis->root->id.kind->name),
                target_path(diagnosis->arena, diagnosis->root->id));
    return true;
}

static void find_queued_member(struct diagnosis *diagnosis)
{
    vec_each(member, &diagnosis->members) {
        const struct object *job = member->object;

        if (!is_queued_by_itself(job) || !workload_is_paused(job->doc) ||
            workload_has_ended(job->doc) || !waits_for_kueue(diagnosis, job))
            continue;
        diagnosis->lack =
            arena_printf(diagnosis->arena, "has the %s %s, which is kept suspended by Kueue",
                         job->id.kind->name, job->id.name);
        diagnosis->lack_actor = "Kueue";
        return;
    }
}

/* Such an owner sets the switch of what it owns, so no user has. */
static bool is_left_suspended(const struct diagnosis *diagnosis, const struct object *job)
{
    const struct object *owner = owner_of(diagnosis->cluster, job);

    return owner && workload_kind_get(owner->id.kind)->kueue_suspends &&
           !workload_is_paused(owner->doc) && !ended_job_above(diagnosis->cluster, owner);
}

void examine_pause(struct diagnosis *diagnosis)
{
    const struct object *paused = paused_owner(diagnosis);

    if (note_deliberate_stop(diagnosis))
        return;
    if (!paused) {
        find_queued_member(diagnosis);
        return;
    }
    if (workload_has_ended(paused->doc))
        return;
    if (is_left_suspended(diagnosis, paused)) {
        diagnosis->lack = "is suspended, though its owner is not";
        diagnosis->lack_actor = "its owner's controller";
        return;
    }
    if (waits_for_kueue(diagnosis, paused)) {
        diagnosis->lack = "is kept suspended by Kueue";
        diagnosis->lack_actor = "Kueue";
        return;
    }
    diagnosis->stopped = true;
    if (streq(doc_text(paused->doc, NOTEBOOK_STOP), NOTEBOOK_LOCK))
        examine_lock(diagnosis, paused);
    else
        finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_PAUSED, paused->id,
                    "%s is stopped or suspended, so it is not meant to have pods",
                    target_text(diagnosis->arena, paused->id));
}

void examine_deletion(struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;
    string_list finalizers = doc_strings(diagnosis->arena, object->doc, "metadata.finalizers");
    bool late = is_late(diagnosis, object->overdue);

    if (object_is(object, KIND_POD) || !object->terminating)
        return;
    diagnosis->stopped = true;
    finding_add(diagnosis->findings, late ? SEVERITY_WARNING : SEVERITY_NOTE,
                late ? CAUSE_STUCK_TERMINATING : CAUSE_PAUSED, object->id, "%s %s",
                diagnosis->title, late ? "was deleted, but is still there" : "is being deleted");
    if (late && finalizers.count > 0)
        finding_remedy(diagnosis->findings, "See why its finalizers are not removed: %s",
                       strings_phrase(diagnosis->arena, &finalizers, 3));
}
