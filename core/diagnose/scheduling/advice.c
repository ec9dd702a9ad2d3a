/* Remedies for a pod without a node. Each is tried in the simulation before it is given. */
#include "core/diagnose/scheduling/unschedulable.h"

#include "core/base/quantity.h"
#include "core/diagnose/room.h"
#include "core/model/owners.h"
#include "core/sim/controllers/stop.h"

void pending_add_copies(struct arena *arena, struct pending_pod *pending, const struct pod *pod,
                        int64_t count)
{
    enum { MOST_PODS_TRIED = 256 };

    if (count > 0 && !pending->pod) {
        pending->pod = pod;
        count--;
    }
    for (; count > 0 && !pending->brief && pending->others.count < MOST_PODS_TRIED; count--)
        vec_push(arena, &pending->others, pod);
}

static pod_list waiting_pods_of(const struct unschedulable_context *context)
{
    pod_list pods = { 0 };

    vec_push(context->arena, &pods, context->pod);
    vec_each(other, &context->pending->others)
        vec_push(context->arena, &pods, *other);
    return pods;
}

static const char *what_else(const struct unschedulable_context *context,
                             const struct pod *unplaced, size_t placed, size_t all)
{
    struct findings findings = { .arena = context->arena };
    struct pending_pod pending = { unplaced, context->pending->target, "it still", .brief = true,
                                   .without_advice = true };

    if (placed > 0)
        pending.subject = arena_printf(
            context->arena, "%zu of its %zu waiting pods would start, and the next", placed, all);
    if (context->pending->brief || !explain_unplaced(context->diagnoser, &pending, &findings))
        return ". That alone does not start it";
    return arena_printf(context->arena, ". That is not enough: %s", findings.list.items->summary);
}

bool try_change(struct unschedulable_context *context, const struct pod_change *change,
                host_list *nodes, const char **rest)
{
    struct sim *sim = context->sim;
    pod_list pods = waiting_pods_of(context);
    const struct pod *unplaced;
    struct sim_mark mark;

    *rest = "";
    if (context->pending->without_advice)
        return false;
    mark = sim_mark(sim);
    /* No remedy may lead a pod onto a node that is out of service for a reason. */
    vec_each(check, &context->checks)
        if (check->obstacle && change->tolerated.count > 0)
            sim_close_node(sim, &sim->nodes.items[check - context->checks.items]);
    if ((unplaced = whatif_change_pods(context->arena, sim, &pods, change, nodes)))
        *rest = what_else(context, unplaced, nodes->count, pods.count);
    sim_rollback(sim, mark);
    return !unplaced;
}

bool advise_change(struct unschedulable_context *context, const struct pod_change *change,
                   const char *remedy)
{
    const char *rest;
    bool starts = try_change(context, change, &(host_list){ 0 }, &rest);

    finding_remedy(context->findings, "%s%s", remedy, rest);
    return starts;
}

struct pod_change tolerating_change(struct unschedulable_context *context, const struct node *node)
{
    struct pod_change change = { 0 };

    vec_each(taint, &node->taints)
        if (taint_repels(taint) && !tolerations_find(&context->pod->tolerations, taint) &&
            node_taint_purpose(context->diagnoser, node, taint) == TAINT_LASTING)
            vec_push(context->arena, &change.tolerated, *taint);
    return change;
}

static const char *pod_names(struct arena *arena, const pod_list *pods)
{
    string_list names = { 0 };

    vec_each(pod, pods)
        vec_push(arena, &names, target_path(arena, (*pod)->object.id));
    return strings_phrase(arena, &names, 4);
}

void advise_room(struct unschedulable_context *context)
{
    struct arena *arena = context->arena;
    const struct object *workload =
        controlling_workload(context->sim->cluster, &context->pod->object);
    struct string_set barred = { 0 };
    struct preemption preemption;
    struct room_answer answer;
    string_list phrases;

    if (context->pending->brief)
        return;
    preemption = sim_preempt(arena, context->sim, context->pod);
    if (preemption.node) {
        finding_evidence(context->findings, "Its priority of %d lets it preempt %s on %s",
                         context->pod->priority, pod_names(arena, &preemption.victims),
                         node_name(preemption.node->node));
        return;
    }
    vec_each(check, &context->checks)
        if (check->obstacle)
            set_add(arena, &barred, node_name(check->node));
    answer = whatif_room_for(arena, context->sim,
                             &(struct room_request){ workload, waiting_pods_of(context), &barred,
                                                     idle_work_index(arena, context->sim->cluster),
                                                     .only_advises = true });
    if (answer.plans.count == 0 && answer.rival)
        finding_evidence(context->findings, "Room that is freed may go to %s, which waits too",
                         target_path(arena, answer.rival->object.id));
    if (answer.plans.count == 0 || answer.plans.items->cost.pods == 0)
        return;
    phrases = room_plan_phrases(arena, answer.plans.items);
    finding_remedy(context->findings, "To make room, %s%s", strings_join(arena, &phrases, ", and "),
                   answer.plans.items->cordoned.count
                       ? arena_printf(arena, ", with %s cordoned meanwhile",
                                      strings_phrase(arena, &answer.plans.items->cordoned, 3))
                       : "");
    vec_each(other, &answer.plans.items->stopped)
        if (!working_switch(context->sim->cluster, context->diagnoser->owners, *other))
            return;
    if (cluster_get(context->sim->cluster, context->pod->object.id) == &context->pod->object &&
        *context->pod->node_name == '\0')
        finding_fix(context->findings, FIX_UNBLOCK, lowered(arena, workload->id.kind->name),
                    target_path(arena, workload->id));
}

void cite_container_sum(struct unschedulable_context *context, const char *resource)
{
    struct arena *arena = context->arena;
    int64_t total = resources_get(&context->pod->requests, resource), sum = 0;
    const char *init = NULL;
    string_list parts = { 0 };

    /* A brief finding serves all pods of a shape, whatever their containers. */
    if (context->pending->brief)
        return;
    vec_each(container, &context->pod->containers) {
        int64_t amount = resources_get(&container->requests, resource);

        if (!container->lasts && amount == total)
            init = container->name;
        if (!container->lasts || amount == 0)
            continue;
        sum = quantity_add(sum, amount);
        vec_push(
            arena, &parts,
            arena_printf(arena, "%s (%s)", amount_round(arena, resource, amount), container->name));
    }
    if (parts.count > 1 && sum == total)
        finding_evidence(context->findings, "Its containers add up: %s = %s %s",
                         strings_join(arena, &parts, " + "), amount_round(arena, resource, total),
                         resource);
    else if (init && sum < total)
        finding_evidence(context->findings, "It is its init container %s that asks for that much",
                         init);
}

int64_t round_amount_down(const char *resource, int64_t amount)
{
    static const int64_t mebibyte = 1 << 20, gibibyte = 1 << 30;

    if (streq(resource, "cpu") || is_extended(resource) || amount < mebibyte)
        return amount;
    return amount - amount % (amount >= 8 * gibibyte ? gibibyte : mebibyte);
}
