/* What a change to queues does to the Workloads that wait in them, and to those that run. */
#include "core/change/impact/impact.h"

#include "core/diagnose/queue/queue_health.h"

static void report_admission(struct plan *plan, const struct kueue *kueue,
                             const struct ruling *ruling)
{
    const struct object *workload = ruling->ticket->workload;

    finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, workload->id,
                "%s would be admitted", target_text(plan->arena, workload->id));
    kueue_note_limits(kueue, ruling, &plan->not_modelled);
    vec_each(victim, &ruling->victims)
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT,
                    victim->holder->workload->id, "%s would be preempted to admit %s",
                    target_text(plan->arena, victim->holder->workload->id),
                    workload_label(plan->arena, workload));
}

static bool touches(const struct plan *plan, const struct ruling *ruling)
{
    return (ruling->local_queue && plan_step(plan, ruling->local_queue->id)) ||
           (ruling->queue && plan_step(plan, ruling->queue->object->id));
}

/* Waiting Workloads lose nothing by this, so it never stops the change. */
static void report_if_hopeless(struct plan *plan, struct kueue *before, struct kueue *after,
                               const struct ticket *ticket)
{
    const struct object *workload = ticket->workload;
    struct ruling ruling = kueue_judge_idle(after, ticket);
    struct findings *findings = &plan->findings;
    struct finding *finding;

    if (ruling.hindrance == HINDRANCE_NONE ||
        (!touches(plan, &ruling) && kueue_judge_idle(before, ticket).hindrance != HINDRANCE_NONE))
        return;
    explain_ruling(after, &ruling, workload->id,
                   arena_printf(plan->arena, "%s%s", target_text(plan->arena, workload->id),
                                as_workload(workload)->state == WORKLOAD_WAITING
                                    ? ""
                                    : " keeps running, but if it is queued again it"),
                   findings);
    finding = &findings->list.items[findings->list.count - 1];
    finding->severity = SEVERITY_WARNING;
    finding->fix = NULL;
}

static struct target local_queue_of(const struct object *workload)
{
    return (struct target){ kind_get(KIND_LOCAL_QUEUE), workload->id.namespace,
                            as_workload(workload)->local_queue };
}

static void report_drain(struct plan *plan, const struct holder *holder)
{
    const struct object *workload = holder->workload;
    const struct step *steps[] = {
        plan_step(plan, holder->queue->object->id),
        plan_step(plan, local_queue_of(workload)),
    };

    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i] && streq(doc_text(steps[i]->after, "spec.stopPolicy"), "HoldAndDrain"))
            finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, workload->id,
                        "%s would be evicted, since %s is drained",
                        target_text(plan->arena, workload->id),
                        target_text(plan->arena, steps[i]->target));
}

static void report_abandoned(struct plan *plan, const struct holder *holder)
{
    struct target local = local_queue_of(holder->workload);
    struct target gone =
        cluster_get(plan->after, holder->queue->object->id) ? local : holder->queue->object->id;

    if (plan_step(plan, gone) && !cluster_get(plan->after, gone))
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_IN_USE, gone, "%s is used by %s",
                    target_text(plan->arena, gone), target_text(plan->arena, holder->workload->id));
}

static void assess(struct plan *plan)
{
    struct kueue *before = kueue_new(plan->arena, plan->before),
                 *after = kueue_new(plan->arena, plan->after);
    ruling_list admitted;

    vec_each(holder, &before->tree->holders) {
        report_abandoned(plan, *holder);
        report_drain(plan, *holder);
    }
    kueue_run(before, NULL);
    admitted = kueue_run(after, NULL);
    vec_each(ruling, &admitted)
        if (!quota_tree_holder(before->tree, ruling->ticket->workload))
            report_admission(plan, after, ruling);
    cluster_each(workload, plan->after, KIND_WORKLOAD) {
        struct arena scratch = { 0 };

        if (as_workload(workload)->state < WORKLOAD_INACTIVE)
            report_if_hopeless(plan, before, after,
                               ticket_for(&scratch, plan->after, workload->doc, workload));
        arena_release(&scratch);
    }
}

void assess_queue_steps(struct plan *plan)
{
    struct error why;

    vec_each(step, &plan->steps) {
        if (!kind_among(step->target.kind, KINDS_QUOTA))
            continue;
        if (cluster_require(plan->after, KINDS_QUOTA, &why))
            assess(plan);
        else
            finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_NOT_SIMULATED, step->target,
                        "It is unknown which Workloads the change to %s affects: %s",
                        target_text(plan->arena, step->target), why.message);
        return;
    }
}
