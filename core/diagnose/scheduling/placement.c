/* Putting a pod that fits nowhere before the rules of unschedulable.h. */
#include "core/diagnose/scheduling/unschedulable.h"
#include "core/sim/scheduler/devices.h"
#include "core/sim/scheduler/shape.h"

/* What no amount of waiting would fix comes first, then faults, and then mere crowding. */
static bool (*const rules[])(struct unschedulable_context *) = {
    rule_device_claim,   rule_claim,    rule_unsuitable_devices,
    rule_unoffered,      rule_selector, rule_sharing,
    rule_size,           rule_taint,    rule_withheld,
    rule_out_of_service, rule_cordon,   rule_constraints,
    rule_cpu_memory,     rule_devices,  rule_claimed_devices,
};

/* Nodes with the same taints share the answer. */
typedef VEC(struct known_taint {
    bool known;
    const struct taint *taint;
}) known_taints;

static const struct taint *lasting_taint(struct unschedulable_context *context, known_taints *known,
                                         const struct sim_node *host)
{
    struct known_taint *entry;

    while (known->count <= host->taint_set)
        vec_add(context->arena, known);
    entry = &known->items[host->taint_set];
    if (!entry->known)
        *entry =
            (struct known_taint){ true, tolerating_change(context, host->node).tolerated.items };
    return entry->taint;
}

static struct node_check check_node(struct unschedulable_context *context, known_taints *known,
                                    const struct filter_result *verdict)
{
    const struct pod *pod = context->pod;
    const struct sim_node *host = verdict->node;
    struct node_check check = {
        verdict,
        host,
        host->node,
        .taint = lasting_taint(context, known, host),
        .offers = true,
        .selected = pod_selects_node(pod, host->node),
        .large_enough = !overdrawn_share(host->node, pod),
        .has_devices = true,
        .has_room = sim_free(host, "pods") > 0,
        .open = node_admits_pod(host->node, pod),
    };

    vec_each(request, &pod->requests) {
        int64_t all = resources_get(&host->node->allocatable, request->name);
        bool is_device = request->amount > 0 && is_extended(request->name);
        bool is_free = request->amount <= sim_free(host, request->name);

        check.offers &= !is_device || all > 0;
        check.large_enough &= request->amount <= all;
        check.has_devices &= !is_device || is_free;
        check.has_room &= is_free;
    }
    if (context->claims)
        check_claims(context, &check);
    if (check.selected && check.offers && !check.open)
        check.obstacle = node_obstacle(context->diagnoser, host->node);
    return check;
}

bool explain_unplaced(struct diagnoser *diagnoser, const struct pending_pod *pending,
                      struct findings *findings)
{
    struct arena scratch = { 0 };
    struct sim *sim = diagnoser->sim;
    known_taints known = { 0 };
    struct unschedulable_context context = {
        &scratch, diagnoser, sim, pending, pending->pod, findings, findings->list.count
    };
    struct fit fit;
    bool done = false;

    if (sim_has_node_for(sim, context.pod))
        return false;
    fit = sim_fit(&scratch, sim, context.pod);
    context.claims = sim_claim_needs(&scratch, sim, context.pod);
    vec_each(request, &context.pod->requests)
        if (request->amount > 0 && is_extended(request->name))
            vec_push(&scratch, &context.devices, *request);
    vec_reserve(&scratch, &context.checks, fit.results.count);
    vec_each(verdict, &fit.results)
        vec_push(&scratch, &context.checks, check_node(&context, &known, verdict));
    for (size_t i = 0; !done && fit.results.count > 0 && i < COUNT_OF(rules); i++)
        done = rules[i](&context);
    if (findings->list.count == context.first) {
        report_unschedulable(&context, CAUSE_UNPLACEABLE, "fits on none of the %zu nodes",
                             fit.results.count);
        cite_checks(&context, is_any);
    }
    cite_allocated_claims(&context);
    arena_release(&scratch);
    return true;
}
