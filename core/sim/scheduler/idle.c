/* What the nodes could hold if nothing ran on them. */
#include "core/base/numbers.h"
#include "core/base/quantity.h"
#include "core/sim/scheduler/cycle_state.h"

static bool suits_constraints(const struct cycle_state *state, const struct node *node)
{
    vec_each(volume, &state->volumes)
        if (volume->fails_everywhere ||
            !(node->can_come || terms_match(&volume->terms, &node->object)))
            return false;
    vec_each(spread, &state->pod->rules->spreads)
        if (spread->required && !node->can_come &&
            !labels_get(&node->object.labels, spread->topology_key))
            return false;
    return true;
}

static bool wants_node_alone(const struct pod *pod)
{
    vec_each(term, &pod->rules->anti_affinity)
        if (streq(term->topology_key, LABEL_HOSTNAME) &&
            selector_matches(&term->pods, &pod->object))
            return true;
    return pod->rules->ports.count > 0;
}

static int64_t copies_on(const struct node *node, const struct pod *pod, int64_t most)
{
    if (node->can_come)
        return most;
    most = min_int64(most, wants_node_alone(pod) ? 1 : resources_get(&node->allocatable, "pods"));
    vec_each(request, &pod->requests)
        if (request->amount > 0)
            most =
                min_int64(most, resources_get(&node->allocatable, request->name) / request->amount);
    return most;
}

struct idle_room sim_idle_room(const struct sim *sim, const struct pod *pod, int64_t wanted,
                               size_t *hint)
{
    struct arena scratch = { 0 };
    struct cycle_state state = { &scratch, sim, pod };
    struct idle_room room = { 0 };
    struct claim_needs *claims = sim_claim_needs(&scratch, sim, pod);
    size_t start = *hint;

    /* A claim that is not there yet is no matter of the nodes. */
    volumes_prefilter(&state);
    for (size_t i = 0; i < sim->nodes.count && room.in_service < wanted; i++) {
        size_t index = (start + i) % sim->nodes.count;
        const struct node *node = sim->nodes.items[index].node;
        int64_t copies = copies_on(node, pod, wanted);

        if (copies <= 0 || sim_filter_idle(&scratch, node, pod).filter != FILTER_PASSED ||
            !suits_constraints(&state, node))
            continue;
        if (claims && !node->can_come &&
            (copies = needs_room(claims, index, copies, true).copies) == 0)
            continue;
        room.in_all = min_int64(wanted, quantity_add(room.in_all, copies));
        if (node_admits_pod(node, pod))
            room.in_service = min_int64(wanted, quantity_add(room.in_service, copies));
        if (!room.example) {
            room.example = node;
            *hint = index;
        }
    }
    arena_release(&scratch);
    return room;
}
