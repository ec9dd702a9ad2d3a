/* Filtering and scoring together: one pod, and many copies of it. */
#include "core/sim/scheduler/cycle_state.h"

#include "core/base/quantity.h"
#include "core/sim/admission/node_selector.h"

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

struct fit sim_fit(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    struct cycle_state *state = cycle_state_new(arena, sim, pod);
    struct ranking *ranking = empty_ranking(state);
    struct fit fit = { 0 };

    vec_reserve(arena, &fit.results, sim->nodes.count);
    for (size_t i = 0; i < sim->nodes.count; i++)
        if (run_filters(state, i, vec_add(arena, &fit.results)) == FILTER_PASSED)
            ranking->nodes[ranking->count++] = i;
    fit.feasible = ranking->count;
    fit.top_score = fit.feasible ? ranking->scores[run_scores(state)] : 0;
    for (size_t i = 0; i < ranking->count; i++)
        fit.results.items[ranking->nodes[i]].score = ranking->scores[i];
    return fit;
}

static size_t best_node(struct cycle_state *state)
{
    struct ranking *ranking = empty_ranking(state);

    for (size_t i = 0; i < state->sim->nodes.count; i++)
        if (run_filters(state, i, NULL) == FILTER_PASSED)
            ranking->nodes[ranking->count++] = i;
    return ranking->count ? ranking->nodes[run_scores(state)] : NO_NODE;
}

struct sim_node *sim_place(struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct cycle_state *state = cycle_state_new(&scratch, sim, pod);
    const struct sim_node *nominated =
        *pod->trouble->nominated ? sim_find_node(sim, pod->trouble->nominated) : NULL;
    size_t node = nominated ? (size_t)(nominated - sim->nodes.items) : NO_NODE;

    if (node == NO_NODE || run_filters(state, node, NULL) != FILTER_PASSED)
        node = best_node(state);
    arena_release(&scratch);
    if (node == NO_NODE)
        return NULL;
    sim_bind(sim, &sim->nodes.items[node], pod);
    return &sim->nodes.items[node];
}

/* Copies of one pod, placed one after another within an attempt. */
struct series {
    struct cycle_state *state;
    size_t spent, turn;
};

static size_t next_in_turn(struct series *series)
{
    size_t count = series->state->sim->nodes.count;

    for (size_t tried = 0; tried < count; tried++)
        if (run_filters(series->state, series->turn = (series->turn + 1) % count, NULL) ==
            FILTER_PASSED)
            return series->turn;
    return NO_NODE;
}

static size_t series_next(struct series *series)
{
    size_t node = series->spent < SCORING_BUDGET ? best_node(series->state) : next_in_turn(series);

    series->spent += series->state->sim->nodes.count;
    if (node != NO_NODE)
        state_assume(series->state, node, series->state->pod, 1);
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

static int64_t copies_on(struct cycle_state *state, size_t index)
{
    int64_t copies = state->pod->rules->ports.count ? 1 : INT64_MAX;
    const struct sim_node *node;

    if (run_filters(state, index, NULL) != FILTER_PASSED)
        return 0;
    state_assume_nominees(state, index, 1);
    node = state_node(state, index);
    vec_each(need, &state->needs)
        copies = min_int64(copies,
                           (node->allocatable[need->slot] - node->used[need->slot]) / need->amount);
    state_assume_nominees(state, index, -1);
    return copies;
}

int64_t sim_capacity(const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct series series = { cycle_state_new(&scratch, sim, pod) };
    int64_t total = 0;

    if (copies_interact(pod))
        while (total < SIM_MOST_COPIES && series_next(&series) != NO_NODE)
            total++;
    else
        for (size_t i = 0; i < sim->nodes.count; i++)
            total = quantity_add(total, copies_on(series.state, i));
    arena_release(&scratch);
    return total;
}

bool sim_place_copies(struct arena *arena, struct sim *sim, const struct pod *pod, int64_t count,
                      host_list *nodes)
{
    struct arena scratch = { 0 };
    struct series series = { cycle_state_new(&scratch, sim, pod) };
    size_t first = nodes->count, node;
    int64_t placed = 0;

    for (; placed < min_int64(count, SIM_MOST_COPIES) && (node = series_next(&series)) != NO_NODE;
         placed++)
        vec_push(arena, nodes, &sim->nodes.items[node]);
    arena_release(&scratch);
    for (size_t i = first; i < nodes->count; i++)
        sim_bind(sim, nodes->items[i], pod);
    return placed == count;
}

static bool selects_namespaces(const pod_term_list *terms)
{
    vec_each(term, terms)
        if (term->namespace_selector.requirements.count > 0)
            return true;
    return false;
}

static void note_scheduler_config(struct arena *arena, const struct cluster *cluster,
                                  string_list *notes)
{
    const char *profile = doc_text(scheduler_config(cluster), "spec.profile");

    if (cluster->stores[KIND_SCHEDULER].coverage == COVERAGE_UNREADABLE)
        strings_add_once(arena, notes,
                         "the cluster's default node selector and scheduler profile, since "
                         "schedulers.config.openshift.io could not be read");
    else if (*profile && !streq(profile, "LowNodeUtilization"))
        strings_add_once(
            arena, notes,
            arena_printf(
                arena, "the scheduler profile %s, which may pick other nodes among those that fit",
                profile));
}

void sim_note_limits(struct arena *arena, const struct cluster *cluster, const struct pod *pod,
                     string_list *notes)
{
    const struct pod_rules *rules = pod->rules;

    if (!streq(pod->scheduler, DEFAULT_SCHEDULER))
        strings_add_once(arena, notes,
                         arena_printf(arena,
                                      "the scheduler %s: the default scheduler's rules were used",
                                      pod->scheduler));
    else
        note_scheduler_config(arena, cluster, notes);
    if (pod->lsf_gpus)
        strings_add_once(arena, notes, "the GPUs that pods ask LSF for");
    if (rules->device_claims.count > 0)
        strings_add_once(arena, notes, "resource claims (DRA): their CEL selectors and allocation");
    if (rules->gates.count > 0)
        strings_add_once(arena, notes,
                         arena_printf(arena, "the scheduling gate %s, assumed to be removed",
                                      strings_phrase(arena, &rules->gates, 3)));
    if (rules->volume_claims.count > 0)
        strings_add_once(arena, notes,
                         volumes_are_known(cluster)
                             ? "storage capacity, attachment limits and exclusive access to volumes"
                             : "volume claims, which could not be looked up");
    if (!cluster_knows(cluster, KIND_BIT(KIND_NAMESPACE)) &&
        (selects_namespaces(&rules->affinity) || selects_namespaces(&rules->anti_affinity)))
        strings_add_once(arena, notes, "the labels of projects, which could not be read");
    if (cluster->stores[KIND_POD].coverage == COVERAGE_ABSENT)
        strings_add_once(arena, notes, NO_PODS_NOTE);
}
