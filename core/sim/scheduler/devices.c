#include "core/sim/scheduler/devices.h"

#include "core/sim/scheduler/cycle_state.h"

struct dra *sim_dra(const struct sim *sim)
{
    if (!sim->index->dra)
        sim->index->dra = dra_new(sim->arena, sim->cluster, sim->index->node_objects);
    return sim->index->dra;
}

struct claim_needs *sim_claim_needs(struct arena *arena, const struct sim *sim,
                                    const struct pod *pod)
{
    return pod_has_claims(pod) ? claim_needs_of(arena, sim_dra(sim), pod) : NULL;
}

void devices_prefilter(struct cycle_state *state)
{
    struct dra_verdict verdict;

    if (!(state->claims = sim_claim_needs(state->arena, state->sim, state->pod)) ||
        (verdict = needs_prefilter(state->claims)).outcome == DRA_FITS)
        return;
    state->unusable_claims = arena_new(state->arena, struct device_result);
    state->unusable_claims->verdict = verdict;
}

enum filter devices_filter(struct cycle_state *state, size_t node, struct filter_result *detailed)
{
    struct dra_verdict verdict = needs_filter(state->claims, node);
    struct device_result *result;

    state->in_doubt = verdict.doubt != NULL;
    if (detailed) {
        detailed->devices = result = arena_new(state->arena, struct device_result);
        result->verdict = verdict;
        if (verdict.outcome == DRA_FITS && !verdict.doubt)
            result->grants = needs_grants(state->arena, state->claims, node);
        else if (verdict.outcome == DRA_NO_DEVICES)
            result->shortage = needs_shortage(state->claims, node, false);
    }
    if (verdict.outcome >= DRA_SELECTOR_ERROR)
        return FILTER_DEVICE_ERROR;
    return verdict.outcome == DRA_FITS ? FILTER_PASSED : FILTER_DEVICES;
}

bool has_device_error(struct cycle_state *state)
{
    for (size_t node = 0; state->claims && node < state->sim->nodes.count; node++)
        if (run_filters(state, node, NULL) == FILTER_DEVICE_ERROR)
            return true;
    return false;
}

const struct claim_binding *sim_claims_of(const struct sim *sim, const struct sim_node *node,
                                          const struct pod *pod)
{
    return pod_has_claims(pod) ? dra_binding(sim_dra(sim), sim_position(sim, node), pod) : NULL;
}

const char *sim_doubt(const struct sim *sim, const struct sim_node *node, const struct pod *pod)
{
    if (pod_has_claims(pod))
        vec_each(binding, &sim_dra(sim)->bindings[sim_position(sim, node)])
            if ((*binding)->pod == pod && (*binding)->doubt)
                return (*binding)->doubt;
    return NULL;
}

bool sim_has_assumed(const struct sim *sim)
{
    return sim->index->dra && sim->index->dra->has_assumed;
}

void sim_note_doubts(struct arena *arena, const struct sim *sim, string_list *notes)
{
    enum { MOST_NOTES = 8 };
    const string_list *doubts = sim->index->dra ? &sim->index->dra->doubts.keys : NULL;

    for (size_t i = 0; doubts && i < min_size(doubts->count, MOST_NOTES); i++)
        strings_add_once(arena, notes, arena_strdup(arena, doubts->items[i]));
    if (doubts && doubts->count > MOST_NOTES)
        strings_add_once(arena, notes, "further claims and selectors, for such reasons");
}

int64_t sim_devices_held(const struct sim *sim, const struct sim_node *node, const struct pod *pod)
{
    const struct claim_binding *binding = sim_claims_of(sim, node, pod);
    int64_t count = 0;

    for (size_t i = 0; binding && i < binding->claims.count; i++)
        if (binding->claims.items[i]->allocation)
            vec_each(grant, &binding->claims.items[i]->allocation->grants)
                count += !grant->admin_access;
    return count;
}
