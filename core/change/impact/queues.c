/* What a change to queues does to the Workloads that wait in them, and to those that run. */
#include "core/change/impact/impact.h"

#include "core/diagnose/queue/queue_health.h"

static void report_admission(struct plan *plan, const struct kueue *kueue,
                             const struct admission_result *result)
{
    const struct object *workload = result->info->workload;

    finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, workload->id,
                "%s would be admitted", target_text(plan->arena, workload->id));
    kueue_note_limits(kueue, result, &plan->not_modelled);
    vec_each(victim, &result->victims)
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT,
                    victim->admitted->workload->id, "%s would be preempted to admit %s",
                    target_text(plan->arena, victim->admitted->workload->id),
                    workload_label(plan->arena, workload));
}

static bool touches(const struct plan *plan, const struct admission_result *result)
{
    return (result->local_queue && plan_step(plan, result->local_queue->id)) ||
           (result->queue && plan_step(plan, result->queue->object->id));
}

/* Waiting Workloads lose nothing by this, so it never stops the change. */
static void report_if_unfixable(struct plan *plan, struct kueue *before, struct kueue *after,
                                const struct workload_info *info)
{
    const struct object *workload = info->workload;
    struct admission_result result = kueue_try_idle(after, info);
    struct findings *findings = &plan->findings;
    struct finding *finding;

    if (result.inadmissible == ADMISSIBLE ||
        (!touches(plan, &result) && kueue_try_idle(before, info).inadmissible != ADMISSIBLE))
        return;
    explain_inadmissible(after, &result, workload->id,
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

static void report_drain(struct plan *plan, const struct admitted_workload *admitted)
{
    const struct object *workload = admitted->workload;
    const struct step *steps[] = {
        plan_step(plan, admitted->queue->object->id),
        plan_step(plan, local_queue_of(workload)),
    };

    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i] && streq(doc_text(steps[i]->after, "spec.stopPolicy"), "HoldAndDrain"))
            finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, workload->id,
                        "%s would be evicted, since %s is drained",
                        target_text(plan->arena, workload->id),
                        target_text(plan->arena, steps[i]->target));
}

static void report_abandoned(struct plan *plan, const struct admitted_workload *admitted)
{
    struct target local = local_queue_of(admitted->workload);
    struct target gone =
        cluster_get(plan->after, admitted->queue->object->id) ? local : admitted->queue->object->id;

    if (plan_step(plan, gone) && !cluster_get(plan->after, gone))
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_IN_USE, gone, "%s is used by %s",
                    target_text(plan->arena, gone),
                    target_text(plan->arena, admitted->workload->id));
}

static void assess(struct plan *plan)
{
    struct kueue *before = kueue_new(plan->arena, plan->before),
                 *after = kueue_new(plan->arena, plan->after);
    admission_result_list started;

    vec_each(admitted, &before->tree->admitted) {
        report_abandoned(plan, *admitted);
        report_drain(plan, *admitted);
    }
    kueue_run(before, NULL);
    started = kueue_run(after, NULL);
    vec_each(result, &started)
        if (!quota_tree_admitted(before->tree, result->info->workload))
            report_admission(plan, after, result);
    cluster_each(workload, plan->after, KIND_WORKLOAD) {
        struct arena scratch = { 0 };

        if (as_workload(workload)->state < WORKLOAD_INACTIVE)
            report_if_unfixable(plan, before, after,
                                workload_info_for(&scratch, plan->after, workload->doc, workload));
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
