#include "core/sim/controllers/eviction.h"
#include "core/sim/scheduler/shape.h"

/* Lets the controllers react to the moves, and frees the nodes of the Jobs that fail by them. */
static void react(struct sim *sim, struct owner_index *owners, struct reaction *reaction,
                  move_list *moves)
{
    vec_each(move, moves) {
        sim_evict(sim, move->pod);
        reaction_evict(reaction, move->pod);
    }
    vec_each(move, moves)
        move->outcome = reaction_replaces(reaction, move->pod) ? MOVE_STRANDED : MOVE_LOST;
    vec_each(work, &reaction->work) {
        const struct object *job = work->loss >= LOSS_BACKOFF_LIMIT
                                       ? owner_of(sim->cluster, &work->pods.items[0]->object)
                                       : NULL;
        pod_list pods = job ? owned_pods(reaction->arena, owners, job) : (pod_list){ 0 };

        vec_each(pod, &pods)
            sim_evict(sim, *pod);
    }
}

static struct eviction_result run_course(struct arena *arena, struct sim *sim,
                                         struct owner_index *owners, const pod_list *pods,
                                         const struct string_set *preemptors)
{
    struct eviction_result result = { .reaction = { arena, sim->cluster } };
    move_list round = { 0 }, waiting = waiting_pods(arena, sim->cluster);

    vec_each(move, &waiting)
        move->never_preempts = preemptors->keys.count > 0 &&
                               set_has(preemptors, target_path(arena, move->pod->object.id));
    vec_each(pod, pods)
        vec_push(arena, &round, ((struct move){ *pod }));
    do {
        move_list victims = { 0 };

        react(sim, owners, &result.reaction, &round);
        vec_each(move, &waiting)
            vec_push(arena, &round, *move);
        waiting.count = 0;
        sim_schedule(arena, sim, &round, &victims);
        vec_each(move, &round)
            vec_push(arena, *move->pod->node_name ? &result.moves : &result.waiting, *move);
        round = victims;
    } while (round.count > 0);
    return result;
}

/* Equal for courses that do the same harm. */
static const char *harm_key(struct arena *arena, const struct eviction_result *result)
{
    string_list harms = { 0 };

    vec_each(move, &result->moves)
        if (move->outcome == MOVE_STRANDED || move->preemptor)
            vec_push(arena, &harms,
                     arena_printf(arena, "%d %d %s", (int)move->outcome, move->preemptor != NULL,
                                  move->pod->object.owner.name));
    strings_sort_bytewise(&harms);
    return strings_join(arena, &harms, ",");
}

static bool differ_in_shape(struct arena *arena, const struct sim *sim, const pod_list *pods)
{
    const char *first = pods->count ? pod_room_shape(arena, sim, pods->items[0]) : "";

    vec_each(pod, pods)
        if ((*pod)->priority != pods->items[0]->priority ||
            !streq(first, pod_room_shape(arena, sim, *pod)))
            return true;
    return false;
}

struct eviction_result simulate_evictions(struct arena *arena, struct sim *sim,
                                          const pod_list *pods, const struct string_set *preemptors)
{
    enum { OTHER_COURSES = 8 };
    struct owner_index *owners = owner_index_new(arena, sim->cluster);
    struct sim_mark start = sim_mark(sim);
    VEC(struct eviction_result) others = { 0 };
    struct string_set harms = { 0 };
    struct eviction_result result;

    for (bool varies = differ_in_shape(arena, sim, pods); varies && ++sim->luck <= OTHER_COURSES;) {
        vec_push(arena, &others, run_course(arena, sim, owners, pods, preemptors));
        sim_rollback(sim, start);
    }
    sim->luck = 0;
    result = run_course(arena, sim, owners, pods, preemptors);
    set_add(arena, &harms, harm_key(arena, &result));
    vec_each(other, &others)
        if (set_add(arena, &harms, harm_key(arena, other)))
            vec_push(arena, &result.alternatives, *other);
    return result;
}

void note_preemptors(struct arena *arena, const struct eviction_result *result,
                     const struct string_set *preemptors, string_list *notes)
{
    if (result->moves.count > 0 && preemptors->keys.count > 0)
        vec_push(
            arena, notes,
            arena_printf(
                arena,
                "the preemptions that %s can make already, whose victims may take the same room",
                strings_phrase(arena, &preemptors->keys, 3)));
}

/* The API lets these go whatever their budget allows. */
static bool ignores_budget(const struct pod *pod, const struct budget *budget)
{
    const json_t *doc = budget->object->doc;

    if (pod->phase == POD_PENDING)
        return true;
    return pod->trouble->not_ready &&
           (streq(doc_text(doc, "spec.unhealthyPodEvictionPolicy"), "AlwaysAllow") ||
            budget->allowed > 0 ||
            doc_integer(doc, "status.currentHealthy", -1) >=
                doc_integer(doc, "status.desiredHealthy", 0));
}

overdrawn_list overdrawn_budgets(struct arena *arena, const struct cluster *cluster,
                                 const move_list *moves)
{
    budget_list budgets = cluster_budgets(arena, cluster);
    int64_t *unreplaced = arena_alloc(arena, budgets.count, sizeof(*unreplaced));
    bool *overlaps = arena_alloc(arena, budgets.count, sizeof(*overlaps));
    overdrawn_list overdrawn = { 0 };

    vec_each(move, moves) {
        budget_list near = budgets_near(cluster, &budgets, move->pod);
        size_t selecting = 0;

        vec_each(budget, &near) {
            if (move->preemptor || !selector_matches(&budget->selector, &move->pod->object))
                continue;
            overlaps[budget - budgets.items] |= ++selecting > 1 && move->pod->phase != POD_PENDING;
            if (ignores_budget(move->pod, budget))
                continue;
            budget->taken++;
            unreplaced[budget - budgets.items] += move->outcome != MOVE_PLACED;
        }
    }
    for (size_t i = 0; i < budgets.count; i++) {
        const struct budget *budget = &budgets.items[i];
        enum overdraft overdraft = unreplaced[i] >= budget->allowed ? BUDGET_BLOCKS : BUDGET_SLOWS;

        if (overlaps[i] || budget->taken > budget->allowed)
            vec_push(
                arena, &overdrawn,
                ((struct overdrawn_budget){ *budget, overlaps[i] ? BUDGET_OVERLAPS : overdraft }));
    }
    return overdrawn;
}
