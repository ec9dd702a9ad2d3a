/* What a change to queues or ResourceQuotas does at once to the work that they hold. */
#include "core/change/impact/rules.h"

#include "core/sim/kueue/cycle.h"
#include "core/sim/kueue/share.h"

static void report_admission(struct impact *impact, const struct kueue *kueue,
                             const struct admission_result *result)
{
    const struct object *workload = result->info->workload;

    finding_add(impact->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, workload->id,
                "%s would be admitted", target_text(impact->arena, workload->id));
    kueue_note_limits(kueue, result, impact->not_modelled);
    vec_each(victim, &result->victims)
        finding_add(impact->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT,
                    victim->admitted->workload->id, "%s would be preempted to admit %s",
                    target_text(impact->arena, victim->admitted->workload->id),
                    workload_label(impact->arena, workload));
}

static struct target local_queue_of(const struct object *workload)
{
    return (struct target){ kind_get(KIND_LOCAL_QUEUE), workload->id.namespace,
                            as_workload(workload)->local_queue };
}

static void report_drain(struct impact *impact, const struct admitted_workload *admitted)
{
    const struct object *workload = admitted->workload;
    const struct step *steps[] = {
        impact_step(impact, admitted->queue->object->id),
        impact_step(impact, local_queue_of(workload)),
    };

    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i] && streq(doc_text(steps[i]->after, "spec.stopPolicy"), "HoldAndDrain"))
            finding_add(impact->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, workload->id,
                        "%s would be evicted, since %s is drained",
                        target_text(impact->arena, workload->id),
                        target_text(impact->arena, steps[i]->target));
}

static void report_abandoned(struct impact *impact, const struct admitted_workload *admitted)
{
    struct target local = local_queue_of(admitted->workload);
    struct target gone = cluster_get(impact->after, admitted->queue->object->id)
                             ? local
                             : admitted->queue->object->id;

    if (impact_step(impact, gone) && !cluster_get(impact->after, gone))
        finding_add(impact->findings, SEVERITY_ERROR, CAUSE_IN_USE, gone, "%s is used by %s",
                    target_text(impact->arena, gone),
                    target_text(impact->arena, admitted->workload->id));
}

/* A weight changes nothing until queues compete, so the review says what it will mean then. */
static void report_weight(struct impact *impact, const struct kueue *before,
                          const struct kueue *after, const struct step *step)
{
    struct quota_node *was = quota_tree_node(before->tree, step->target),
                      *now = quota_tree_node(after->tree, step->target);
    const char *title = target_text(impact->arena, step->target);

    if (!now ||
        json_equal(doc_at(step->before, "spec.fairSharing"),
                   doc_at(step->after, "spec.fairSharing")) ||
        !doc_at(step->after, "spec.fairSharing"))
        return;
    if (!after->tree->config.fair_strategies)
        finding_add(
            impact->findings, SEVERITY_WARNING, CAUSE_NEXT_STEP, step->target,
            "The weight of %s has no effect, since fair sharing %s in Kueue's configuration", title,
            after->tree->config.source ? "is off" : "seems to be off");
    else if (was)
        finding_add(impact->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, step->target,
                    "The share of %s goes from %s to %s; the highest is preempted first", title,
                    share_text(impact->arena, dominant_share(before->tree, was)),
                    share_text(impact->arena, dominant_share(after->tree, now)));
}

static void assess(struct impact *impact)
{
    struct kueue *before = kueue_new(impact->arena, impact->before),
                 *after = kueue_new(impact->arena, impact->after);
    admission_result_list started;

    vec_each(admitted, &before->tree->admitted) {
        report_abandoned(impact, *admitted);
        report_drain(impact, *admitted);
    }
    vec_each(step, &impact->plan->steps)
        report_weight(impact, before, after, step);
    kueue_run(before, NULL);
    started = kueue_run(after, NULL);
    vec_each(result, &started)
        if (!quota_tree_admitted(before->tree, result->info->workload))
            report_admission(impact, after, result);
}

/* The pods keep running, but the quota refuses the replacement of any of them. */
static void check_resource_quota(struct impact *impact, const struct object *quota)
{
    const struct object *old = cluster_get(impact->before, quota->id);
    resource_list limits = quota_hard(impact->arena, quota);
    resource_list were = old ? quota_hard(impact->arena, old) : (resource_list){ 0 };

    impact_requires(impact, KIND_BIT(KIND_POD));
    vec_each(hard, &limits) {
        const struct resource *was = resources_find(&were, hard->name);
        int64_t used = quota_used(impact->after, quota, hard->name);

        if (used <= hard->amount || (was && was->amount <= hard->amount))
            continue;
        finding_add(impact->findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, quota->id,
                    "%s would allow %s %s, and %s are in use: no pod that asks for it could be "
                    "created or replaced",
                    target_text(impact->arena, quota->id),
                    amount_format(impact->arena, hard->name, hard->amount), hard->name,
                    amount_format(impact->arena, hard->name, used));
        finding_remedy(impact->findings, "Stop some workloads in the project first");
    }
}

void assess_quota_steps(struct impact *impact)
{
    vec_each(step, &impact->plan->steps)
        if (kind_among(step->target.kind, KINDS_RESOURCE_QUOTA) && step->after)
            check_resource_quota(impact, cluster_get(impact->after, step->target));
    if (((impact->changed &
          (KINDS_QUOTA | KIND_BIT(KIND_NAMESPACE) | kinds_for_topologies(impact->after))) ||
         (impact->stops && cluster_count(impact->before, KIND_WORKLOAD) > 0)) &&
        impact_requires(impact, KINDS_QUOTA))
        assess(impact);
}
