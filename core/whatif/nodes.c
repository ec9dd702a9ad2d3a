#include "core/whatif/nodes.h"

#include "core/sim/dra/slices.h"

static void note_limits(struct simulation *simulation, const move_list *moves, string_list *notes)
{
    vec_each(move, moves)
        sim_note_limits(simulation->arena, simulation->cluster, move->pod, notes);
}

static bool is_safe(const struct drain_result *result, const struct string_set *preemptors)
{
    /* Their victims may take the room that the moves count on. */
    if (result->evictions.moves.count > 0 && preemptors->keys.count > 0)
        return false;
    vec_each(work, &result->evictions.reaction.work)
        if (work->loss != LOSS_NONE)
            return false;
    vec_each(move, &result->evictions.moves)
        if (move->outcome != MOVE_PLACED || move->preemptor)
            return false;
    return result->evictions.alternatives.count == 0 && !result->hangs && !result->in_doubt &&
           !result->unknown;
}

struct drain_result whatif_drain(struct simulation *simulation, const string_list *names)
{
    struct string_set preemptors = waiting_preemptors(simulation->arena, simulation->sim);
    struct drain_result result = { 0 };
    pod_list leaving = { 0 };

    vec_each(name, names) {
        struct sim_node *host = sim_find_node(simulation->sim, *name);

        sim_close_node(simulation->sim, host);
        vec_each(pod, &host->pods)
            if (!(*pod)->object.terminating)
                vec_push(simulation->arena,
                         pod_is_daemon_or_static(*pod) ? &result.staying : &leaving, *pod);
    }
    result.evictions =
        simulate_evictions(simulation->arena, simulation->sim, &leaving, &preemptors);
    note_preemptors(simulation->arena, &result.evictions, &preemptors, &result.not_modelled);
    vec_each(move, &result.evictions.moves) {
        result.counts[move->outcome]++;
        result.in_doubt |= move->doubt != NULL;
    }
    result.overdrawn =
        overdrawn_budgets(simulation->arena, simulation->cluster, &result.evictions.moves);
    vec_each(budget, &result.overdrawn)
        result.hangs |= budget->overdraft != BUDGET_SLOWS;
    result.unknown = cluster_unknown(
        simulation->cluster, leaving.count ? KINDS_PLACEMENT | KINDS_REACTION : KINDS_CAPACITY);
    result.safe = is_safe(&result, &preemptors);
    if (simulation->cluster->stores[KIND_POD].coverage == COVERAGE_ABSENT)
        vec_push(simulation->arena, &result.not_modelled, NO_PODS_NOTE);
    note_limits(simulation, &result.evictions.moves, &result.not_modelled);
    sim_note_doubts(simulation->arena, simulation->sim, &result.not_modelled);
    return result;
}

static struct sim *sim_with_clones(const struct simulation *simulation, const struct node *model,
                                   size_t count, string_list *names)
{
    struct arena *arena = simulation->arena;
    struct cluster *grown = cluster_fork(arena, simulation->cluster);
    const pod_list *pods = &sim_find_node(simulation->sim, node_name(model))->pods;
    struct sim *sim;

    for (size_t number = 1; names->count < count; number++) {
        const char *name = arena_printf(arena, "%s-new-%zu", node_name(model), number);

        if (!sim_find_node(simulation->sim, name)) {
            cluster_put(grown, node_clone(model, name));
            vec_push(arena, names, name);
        }
    }
    cluster_clone_slices(grown, node_name(model), names);
    sim = sim_new(arena, grown);
    vec_each(name, names)
        vec_each(pod, pods)
            if (streq((*pod)->object.owner.kind, "DaemonSet"))
                sim_bind(sim, sim_find_node(sim, *name), *pod);
    return sim;
}

struct added_nodes whatif_add_nodes(struct simulation *simulation, const struct node *model,
                                    size_t count)
{
    struct arena *arena = simulation->arena;
    struct simulation_mark mark = simulation_mark(simulation);
    move_list without = sim_settle(arena, simulation->sim);
    struct added_nodes result = { .fit_already = arena_alloc(arena, without.count, sizeof(bool)) };
    struct string_set used = { 0 };

    simulation_rollback(simulation, mark);
    result.sim = sim_with_clones(simulation, model, count, &result.added);
    result.moves = sim_settle(arena, result.sim);
    for (size_t i = 0; i < result.moves.count; i++) {
        const struct sim_node *to = result.moves.items[i].to;

        result.fit_already[i] = without.items[i].to != NULL;
        result.started += to && !result.moves.items[i].doubt && !result.fit_already[i];
        if (to && !sim_find_node(simulation->sim, node_name(to->node)))
            set_add(arena, &used, node_name(to->node));
    }
    result.used = used.keys;
    note_limits(simulation, &result.moves, &result.not_modelled);
    sim_note_doubts(arena, result.sim, &result.not_modelled);
    vec_push(arena, &result.not_modelled,
             "work that has no pods yet, such as what waits in a Kueue queue");
    return result;
}
