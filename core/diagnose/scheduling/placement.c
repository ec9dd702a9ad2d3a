/* Putting a pod that fits nowhere before the rules of scene.h. */
#include "core/diagnose/scheduling/unschedulable.h"
#include "core/sim/scheduler/shape.h"

/* What no amount of waiting would mend comes first, then faults, and then mere crowding. */
static bool (*const rules[])(struct scene *) = {
    rule_claim,     rule_unoffered, rule_selector,    rule_size,       rule_taint,   rule_withheld,
    rule_not_ready, rule_cordon,    rule_constraints, rule_cpu_memory, rule_devices,
};

static struct prospect prospect_of(const struct pod *pod, const struct verdict *verdict)
{
    const struct sim_node *host = verdict->node;
    struct prospect prospect = {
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

        prospect.offers &= !is_device || all > 0;
        prospect.large_enough &= request->amount <= all;
        prospect.has_devices &= !is_device || is_free;
        prospect.has_room &= is_free;
    }
    return prospect;
}

static bool is_any(const struct prospect *prospect)
{
    return prospect != NULL;
}

bool explain_unplaced(const struct sim *sim, const struct applicant *applicant,
                      struct findings *findings)
{
    struct arena scratch = { 0 };
    struct scene scene = {
        &scratch, sim, applicant, applicant->pod, findings, findings->list.count
    };
    struct fit fit;
    bool done = false;

    if (sim_has_node_for(sim, scene.pod))
        return false;
    fit = sim_fit(&scratch, sim, scene.pod);

    vec_each(request, &scene.pod->requests)
        if (request->amount > 0 && is_extended(request->name))
            vec_push(&scratch, &scene.devices, *request);
    vec_reserve(&scratch, &scene.prospects, fit.verdicts.count);
    vec_each(verdict, &fit.verdicts)
        vec_push(&scratch, &scene.prospects, prospect_of(scene.pod, verdict));
    for (size_t i = 0; !done && fit.verdicts.count > 0 && i < COUNT_OF(rules); i++)
        done = rules[i](&scene);
    if (findings->list.count == scene.first) {
        scene_report(&scene, CAUSE_UNPLACEABLE, "fits on none of the %zu nodes",
                     fit.verdicts.count);
        scene_cite(&scene, is_any);
    }
    arena_release(&scratch);
    return true;
}
