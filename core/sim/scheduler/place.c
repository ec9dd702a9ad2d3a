/* Filtering and scoring together: one pod, and many copies of it. */
#include "core/sim/scheduler/cycle_state.h"

#include "core/base/quantity.h"

/* How many node visits one question may spend on scoring copies; later ones take turns instead. */
enum { SCORING_BUDGET = 5 * 1000 * 1000 };

static struct ranking *empty_ranking(struct cycle_state *state)
{
    struct arena *arena = state->arena;
    size_t count = state->sim->nodes.count;

    if (!state->ranking) {
        state->ranking = arena_new(arena, struct ranking);
        state->ranking->nodes = arena_alloc(arena, count, sizeof(size_t));
        state->ranking->scores = arena_alloc(arena, count, sizeof(int64_t));
        state->ranking->raw = arena_alloc(arena, count, sizeof(int64_t));
    }
    state->ranking->count = 0;
    return state->ranking;
}

/* One error leaves the pod without a node, however many others would do. */
static void spread_error(struct fit *fit)
{
    const struct device_result *error = NULL;

    vec_each(result, &fit->results)
        if (!error && result->filter == FILTER_DEVICE_ERROR)
            error = result->devices;
    vec_each(result, &fit->results) {
        if (error && result->filter == FILTER_PASSED) {
            result->filter = FILTER_DEVICE_ERROR;
            result->devices = error;
        }
    }
}

struct fit sim_fit(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    struct cycle_state *state = cycle_state_new(arena, sim, pod);
    struct ranking *ranking = empty_ranking(state);
    struct fit fit = { 0 };

    vec_reserve(arena, &fit.results, sim->nodes.count);
    for (size_t i = 0; i < sim->nodes.count; i++)
        if (run_filters(state, i, vec_add(arena, &fit.results)) == FILTER_PASSED)
            *(state->in_doubt ? &fit.in_doubt : &fit.feasible) += 1;
    if (state->claims && has_device_error(state)) {
        spread_error(&fit);
        return (struct fit){ fit.results };
    }
    for (size_t i = 0; ranking->count < fit.feasible; i++)
        if (fit.results.items[i].filter == FILTER_PASSED && !result_doubt(&fit.results.items[i]))
            ranking->nodes[ranking->count++] = i;
    fit.top_score = fit.feasible ? ranking->scores[run_scores(state)] : 0;
    for (size_t i = 0; i < ranking->count; i++)
        fit.results.items[ranking->nodes[i]].score = ranking->scores[i];
    return fit;
}

/* A node that passes with a doubt is chosen only if none passes without. `among` may be NULL. */
static size_t best_node(struct cycle_state *state, const host_list *among)
{
    struct ranking *ranking = empty_ranking(state);
    size_t count = among ? among->count : state->sim->nodes.count;
    bool in_doubt = true;

    for (size_t i = 0; i < count; i++) {
        size_t node = among ? sim_position(state->sim, among->items[i]) : i;
        enum filter filter = run_filters(state, node, NULL);

        if (filter == FILTER_DEVICE_ERROR)
            return NO_NODE;
        if (filter != FILTER_PASSED || (state->in_doubt && !in_doubt))
            continue;
        if (in_doubt && !state->in_doubt)
            ranking->count = 0;
        in_doubt = state->in_doubt;
        ranking->nodes[ranking->count++] = node;
    }
    return ranking->count ? ranking->nodes[run_scores(state)] : NO_NODE;
}

struct sim_node *sim_place_among(struct sim *sim, const struct pod *pod, const host_list *nodes)
{
    struct arena scratch = { 0 };
    struct cycle_state *state = cycle_state_new(&scratch, sim, pod);
    const struct sim_node *nominated =
        !nodes && *pod->trouble->nominated ? sim_find_node(sim, pod->trouble->nominated) : NULL;
    size_t node = nominated ? sim_position(sim, nominated) : NO_NODE;

    if (node == NO_NODE || run_filters(state, node, NULL) != FILTER_PASSED)
        node = best_node(state, nodes);
    arena_release(&scratch);
    if (node == NO_NODE)
        return NULL;
    sim_bind(sim, &sim->nodes.items[node], pod);
    return &sim->nodes.items[node];
}

struct sim_node *sim_place(struct sim *sim, const struct pod *pod)
{
    return sim_place_among(sim, pod, NULL);
}

/* Copies of one pod, placed one after another within an attempt. */
struct series {
    struct cycle_state *state;
    size_t dra_changes; /* at its start */
    size_t spent, turn;
};

static struct series series_start(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    struct cycle_state *state = cycle_state_new(arena, sim, pod);

    return (struct series){ state, state->claims ? state->claims->dra->changes.count : 0 };
}

/* The copies have taken their devices in the simulation itself. */
static void series_end(const struct series *series)
{
    if (series->state->claims)
        dra_rollback(series->state->claims->dra, series->dra_changes);
}

static size_t next_in_turn(struct series *series)
{
    size_t count = series->state->sim->nodes.count;

    for (size_t tried = 0; tried < count; tried++) {
        enum filter filter =
            run_filters(series->state, series->turn = (series->turn + 1) % count, NULL);

        if (filter == FILTER_PASSED || filter == FILTER_DEVICE_ERROR)
            return filter == FILTER_PASSED ? series->turn : NO_NODE;
    }
    return NO_NODE;
}

static size_t series_next(struct series *series)
{
    struct cycle_state *state = series->state;
    size_t node = series->spent < SCORING_BUDGET ? best_node(state, NULL) : next_in_turn(series);

    series->spent += state->sim->nodes.count;
    if (node == NO_NODE)
        return node;
    state_assume(state, node, state->pod, 1);
    if (state->claims)
        dra_bind(state->claims->dra, node, state->pod);
    return node;
}

/* Whether a copy on one node can change what fits on another. */
static bool copies_interact(const struct pod *pod)
{
    vec_each(spread, &pod->rules->spreads)
        if (spread->required)
            return true;
    return pod->rules->affinity.count > 0 || pod->rules->anti_affinity.count > 0;
}

/* -1 if the copies on this node would change what fits on others. */
static int64_t copies_on(struct cycle_state *state, size_t index)
{
    int64_t copies = state->pod->rules->ports.count ? 1 : INT64_MAX;
    enum filter filter = run_filters(state, index, NULL);
    const struct sim_node *node;
    struct device_room room;

    if (filter != FILTER_PASSED)
        return filter == FILTER_DEVICE_ERROR ? -1 : 0;
    state_assume_nominees(state, index, 1);
    node = state_node(state, index);
    vec_each(need, &state->needs)
        copies = min_int64(copies,
                           (node->allocatable[need->slot] - node->used[need->slot]) / need->amount);
    state_assume_nominees(state, index, -1);
    if (!state->claims)
        return copies;
    room = needs_room(state->claims, index, copies, false);
    return room.affects_others ? -1 : room.copies;
}

/* -1 if they must be placed one by one. */
static int64_t count_node_by_node(struct cycle_state *state)
{
    int64_t total = copies_interact(state->pod) ? -1 : 0;

    for (size_t i = 0; total >= 0 && i < state->sim->nodes.count; i++) {
        int64_t copies = copies_on(state, i);

        total = copies < 0 ? -1 : quantity_add(total, copies);
    }
    return state->claims ? min_int64(total, needs_most_pods(state->claims)) : total;
}

int64_t sim_capacity(const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct series series = series_start(&scratch, sim, pod);
    const struct claim_needs *claims = series.state->claims;
    /* The first copy settles where a shared claim is. */
    int64_t total = claims && needs_share(claims) && series_next(&series) != NO_NODE;
    int64_t rest = count_node_by_node(series.state);

    while (rest < 0 && total < SIM_MOST_COPIES && series_next(&series) != NO_NODE)
        total++;
    series_end(&series);
    arena_release(&scratch);
    return quantity_add(total, max_int64(rest, 0));
}

bool sim_place_copies(struct arena *arena, struct sim *sim, const struct pod *pod, int64_t count,
                      host_list *nodes)
{
    struct arena scratch = { 0 };
    struct series series = series_start(&scratch, sim, pod);
    size_t first = nodes->count, node;
    int64_t placed = 0;

    for (; placed < min_int64(count, SIM_MOST_COPIES) && (node = series_next(&series)) != NO_NODE;
         placed++)
        vec_push(arena, nodes, &sim->nodes.items[node]);
    series_end(&series);
    arena_release(&scratch);
    for (size_t i = first; i < nodes->count; i++)
        sim_bind(sim, nodes->items[i], pod);
    return placed == count;
}
