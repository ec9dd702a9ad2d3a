/* Putting a pod that fits nowhere before the rules of scene.h. */
#include "core/diagnose/scheduling/unschedulable.h"
#include "core/sim/scheduler/shape.h"

/* What no amount of waiting would fix comes first, then faults, and then mere crowding. */
static bool (*const rules[])(struct unschedulable_context *) = {
    rule_claim,     rule_unoffered, rule_selector,    rule_size,       rule_taint,   rule_withheld,
    rule_not_ready, rule_cordon,    rule_constraints, rule_cpu_memory, rule_devices,
};

static struct node_check check_node(const struct pod *pod, const struct filter_result *verdict)
{
    const struct sim_node *host = verdict->node;
    struct node_check check = {
        verdict,
        host,
        host->node,
        .taint = lasting_obstacle(host->node, pod),
        .offers = true,
        .selected = pod_selects_node(pod, host->node),
        .large_enough = true,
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
    return check;
}

static bool is_any(const struct node_check *check)
{
    return check != NULL;
}

bool explain_unplaced(const struct sim *sim, const struct pending_pod *pending,
                      struct findings *findings)
{
    struct arena scratch = { 0 };
    struct unschedulable_context context = { &scratch,     sim,      pending,
                                             pending->pod, findings, findings->list.count };
    struct fit fit;
    bool done = false;

    if (sim_has_node_for(sim, context.pod))
        return false;
    fit = sim_fit(&scratch, sim, context.pod);

    vec_each(request, &context.pod->requests)
        if (request->amount > 0 && is_extended(request->name))
            vec_push(&scratch, &context.devices, *request);
    vec_reserve(&scratch, &context.checks, fit.results.count);
    vec_each(verdict, &fit.results)
        vec_push(&scratch, &context.checks, check_node(context.pod, verdict));
    for (size_t i = 0; !done && fit.results.count > 0 && i < COUNT_OF(rules); i++)
        done = rules[i](&context);
    if (findings->list.count == context.first) {
        report_unschedulable(&context, CAUSE_UNPLACEABLE, "fits on none of the %zu nodes",
                             fit.results.count);
        cite_checks(&context, is_any);
    }
    arena_release(&scratch);
    return true;
}
