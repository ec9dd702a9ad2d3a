#include "core/sim/scheduler/disruption.h"

#include "core/sim/scheduler/cycle_state.h"
#include "core/sim/scheduler/shape.h"

#include <stdlib.h>

/* A number, or a percentage of `total` rounded up. */
static int64_t scaled(const json_t *value, int64_t total)
{
    int64_t amount = json_is_string(value) ? strtoll(json_string_value(value), NULL, 10)
                                           : json_integer_value(value);

    amount = clamp_int64(amount, 0, INT32_MAX);
    return json_is_string(value) ? (amount * total + 99) / 100 : amount;
}

/* Budgets are in the cluster's order, so those of one namespace lie together. */
budget_list budgets_near(const struct cluster *cluster, const budget_list *budgets,
                         const struct pod *pod)
{
    struct object_span near;

    if (budgets->count == 0)
        return *budgets;
    near = cluster_within(cluster, KIND_DISRUPTION_BUDGET, pod->object.id.namespace);
    return (budget_list){
        budgets->items + (near.items - cluster_items(cluster, KIND_DISRUPTION_BUDGET)), near.count
    };
}

/* What the disruption controller would write, for a budget from a file that has no status. */
static int64_t allowed_by_spec(const struct cluster *cluster, const struct budget *budget)
{
    const json_t *most = doc_at(budget->object->doc, "spec.maxUnavailable");
    struct object_span pods = cluster_within(cluster, KIND_POD, budget->object->id.namespace);
    int64_t total = 0, healthy = 0, wanted;

    vec_each(object, &pods) {
        const struct pod *pod = as_pod(*object);

        if (!pod_is_finished(pod) && selector_matches(&budget->selector, *object)) {
            total++;
            healthy += pod->phase == POD_RUNNING && !pod->trouble->not_ready;
        }
    }
    wanted = most ? total - scaled(most, total)
                  : scaled(doc_at(budget->object->doc, "spec.minAvailable"), total);
    return max_int64(healthy - wanted, 0);
}

budget_list cluster_budgets(struct arena *arena, const struct cluster *cluster)
{
    budget_list budgets = { 0 };

    cluster_each(object, cluster, KIND_DISRUPTION_BUDGET) {
        struct budget *budget = vec_add(arena, &budgets);

        budget->object = object;
        budget->selector = selector_decode(arena, doc_at(object->doc, "spec.selector"));
        budget->allowed = doc_integer(object->doc, "status.disruptionsAllowed", -1);
        if (budget->allowed < 0)
            budget->allowed = allowed_by_spec(cluster, budget);
    }
    return budgets;
}

/* Unlike an eviction, the scheduler ignores empty selectors, and pods that are already counted. */
static bool preemption_overdraws(budget_list near, const struct pod *pod)
{
    bool overdrawn = false;

    vec_each(budget, &near)
        if (pod->object.labels.count > 0 && budget->selector.requirements.count > 0 &&
            selector_matches(&budget->selector, &pod->object) &&
            !json_object_get(doc_at(budget->object->doc, "status.disruptedPods"),
                             pod->object.id.name))
            overdrawn |= ++budget->taken > budget->allowed;
    return overdrawn;
}

/* A pod that has not started is the newest. */
static timestamp_ms start_of(const struct pod *pod)
{
    return pod->started ? pod->started : INT64_MAX;
}

/* Higher priority first, then the earlier of two moments; names make the order total. */
static int compare_pods(const struct pod *a, const struct pod *b, timestamp_ms a_since,
                        timestamp_ms b_since)
{
    int order = compare_int64(b->priority, a->priority);

    order = order ? order : compare_int64(a_since, b_since);
    order = order ? order : strcmp(a->object.id.namespace, b->object.id.namespace);
    return order ? order : strcmp(a->object.id.name, b->object.id.name);
}

static int by_importance(const void *left, const void *right)
{
    const struct pod *const *a = left, *const *b = right;

    return compare_pods(*a, *b, start_of(*a), start_of(*b));
}

static int by_queue_order(const void *left, const void *right)
{
    const struct move *a = left, *b = right;

    if (a->arrival != b->arrival)
        return a->arrival < b->arrival ? -1 : 1;
    return compare_pods(a->pod, b->pod, a->pod->object.created, b->pod->object.created);
}

static void assume_all(struct cycle_state *state, size_t node, const pod_list *pods, int sign)
{
    vec_each(pod, pods)
        state_assume(state, node, *pod, sign);
}

/* With all of `pods` gone, brings back those that can stay, the protected ones first. */
static void spare_victims(struct arena *arena, struct cycle_state *state, size_t node,
                          const pod_list *pods, budget_list *budgets, struct preemption *result)
{
    const struct cluster *cluster = state->sim->cluster;
    bool *guarded = arena_alloc(arena, pods->count, sizeof(*guarded));

    vec_each(pod, pods) {
        budget_list near = budgets_near(cluster, budgets, *pod);

        vec_each(budget, &near)
            budget->taken = 0;
    }
    for (size_t i = 0; i < pods->count; i++)
        guarded[i] =
            preemption_overdraws(budgets_near(cluster, budgets, pods->items[i]), pods->items[i]);
    for (int pass = 1; pass >= 0; pass--) {
        for (size_t i = 0; i < pods->count; i++) {
            if (guarded[i] != pass)
                continue;
            state_assume(state, node, pods->items[i], 1);
            if (run_filters(state, node, NULL) == FILTER_PASSED)
                continue;
            state_assume(state, node, pods->items[i], -1);
            vec_push(arena, &result->victims, pods->items[i]);
            result->violations += guarded[i];
        }
    }
}

static bool eviction_could_help(enum filter filter)
{
    return filter == FILTER_PORT || filter == FILTER_RESOURCES || filter == FILTER_SPREAD ||
           filter == FILTER_ANTI_AFFINITY || filter == FILTER_REPELLED;
}

/* Takes as few of `pods` off the node as make room; earlier ones are spared first. */
static struct preemption choose_victims(struct arena *arena, struct cycle_state *state, size_t node,
                                        budget_list *budgets, pod_list pods)
{
    struct preemption result = { 0 };

    assume_all(state, node, &pods, -1);
    if (pods.count > 0 && run_filters(state, node, NULL) == FILTER_PASSED) {
        result.node = &state->sim->nodes.items[node];
        spare_victims(arena, state, node, &pods, budgets, &result);
        vec_sort(&result.victims, by_importance);
        pods = result.victims;
    }
    assume_all(state, node, &pods, 1);
    return result;
}

static struct preemption clear_node(struct arena *arena, struct cycle_state *state, size_t node,
                                    budget_list *budgets)
{
    pod_list pods = { 0 };

    if (!eviction_could_help(run_filters(state, node, NULL)))
        return (struct preemption){ 0 };
    vec_each(pod, &state_node(state, node)->pods)
        if ((*pod)->priority < state->pod->priority)
            vec_push(arena, &pods, *pod);
    vec_sort(&pods, by_importance);
    return choose_victims(arena, state, node, budgets, pods);
}

/* Shifted, so that a further victim always adds to it. */
static int64_t priority_sum(const pod_list *pods)
{
    int64_t sum = 0;

    vec_each(pod, pods)
        sum += (int64_t)(*pod)->priority - INT32_MIN;
    return sum;
}

static int compare_harm(const struct preemption *a, const struct preemption *b)
{
    const struct pod *a_first = a->victims.items[0], *b_first = b->victims.items[0];
    int order = compare_int64((int64_t)a->violations, (int64_t)b->violations);

    order = order ? order : compare_int64(a_first->priority, b_first->priority);
    order = order ? order : compare_int64(priority_sum(&a->victims), priority_sum(&b->victims));
    order = order ? order : compare_int64((int64_t)a->victims.count, (int64_t)b->victims.count);
    return order ? order : compare_int64(start_of(b_first), start_of(a_first));
}

static struct preemption preemption_copy(struct arena *arena, const struct preemption *preemption)
{
    struct preemption copy = { preemption->node, .violations = preemption->violations };

    vec_each(victim, &preemption->victims)
        vec_push(arena, &copy.victims, *victim);
    return copy;
}

/* After an error the scheduler does not try to preempt. */
static size_t nodes_to_clear(struct cycle_state *state)
{
    return has_device_error(state) ? 0 : state->sim->nodes.count;
}

struct preemption sim_preempt(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct preemption best = { 0 };
    struct cycle_state *state;
    budget_list budgets;

    if (pod->never_preempts)
        return best;
    state = cycle_state_new(&scratch, sim, pod);
    budgets = cluster_budgets(&scratch, sim->cluster);
    for (size_t node = 0, count = nodes_to_clear(state); node < count; node++) {
        struct preemption candidate = clear_node(&scratch, state, node, &budgets);

        if (candidate.victims.count > 0 && (!best.node || compare_harm(&candidate, &best) < 0))
            best = candidate;
    }
    best = preemption_copy(arena, &best);
    arena_release(&scratch);
    return best;
}

static bool reaches_other_nodes(const pod_term_list *terms)
{
    vec_each(term, terms)
        if (!streq(term->topology_key, LABEL_HOSTNAME))
            return true;
    return false;
}

/* Whether a preemption leaves every other node's choice of victims as it was. */
static bool stays_on_its_node(const struct preemption *preemption, const struct pod *pod)
{
    vec_each(spread, &pod->rules->spreads)
        if (spread->required)
            return false;
    vec_each(victim, &preemption->victims)
        if (reaches_other_nodes(&(*victim)->rules->anti_affinity))
            return false;
    return !pod_has_claims(pod) && pod->rules->affinity.count == 0 &&
           !reaches_other_nodes(&pod->rules->anti_affinity);
}

/* NULL if no eviction helps. */
static const struct preemption *least_harmful(const struct preemption *choices, size_t count)
{
    const struct preemption *best = NULL;

    for (const struct preemption *choice = choices; choice < choices + count; choice++)
        if (choice->victims.count > 0 && (!best || compare_harm(choice, best) < 0))
            best = choice;
    return best;
}

/*
 * Preempts for as long as each node's choice of victims needs working out only when that node has
 * changed. False if there was nothing to preempt.
 */
static bool preempt_round(struct arena *arena, struct sim *sim, const struct pod *pod,
                          int64_t *left, preemption_list *preemptions)
{
    struct arena scratch = { 0 };
    struct cycle_state *state = cycle_state_new(&scratch, sim, pod);
    budget_list budgets = cluster_budgets(&scratch, sim->cluster);
    struct preemption *choices = arena_alloc(&scratch, sim->nodes.count, sizeof(*choices));
    const struct preemption *best;
    size_t before = preemptions->count;

    for (size_t node = 0, count = nodes_to_clear(state); node < count; node++)
        choices[node] = clear_node(&scratch, state, node, &budgets);
    while (*left > 0 && (best = least_harmful(choices, sim->nodes.count))) {
        size_t node = (size_t)(best - choices);

        vec_push(arena, preemptions, preemption_copy(arena, best));
        assume_all(state, node, &best->victims, -1);
        vec_each(victim, &best->victims)
            sim_unbind(sim, &sim->nodes.items[node], *victim);
        if (!stays_on_its_node(best, pod))
            break;

        for (; *left > 0 && run_filters(state, node, NULL) == FILTER_PASSED; --*left) {
            state_assume(state, node, pod, 1);
            sim_bind(sim, &sim->nodes.items[node], pod);
        }
        choices[node] = clear_node(&scratch, state, node, &budgets);
    }
    arena_release(&scratch);
    return preemptions->count > before;
}

bool sim_preempt_copies(struct arena *arena, struct sim *sim, const struct pod *pod, int64_t count,
                        preemption_list *preemptions)
{
    do {
        host_list placed = { 0 };

        if (sim_place_copies(arena, sim, pod, count, &placed))
            return true;
        count -= (int64_t)placed.count;
    } while (!pod->never_preempts && preempt_round(arena, sim, pod, &count, preemptions));
    return false;
}

static int32_t lowest_priority(const struct sim *sim)
{
    int32_t lowest = INT32_MAX;

    vec_each(node, &sim->nodes)
        vec_each(pod, &node->pods)
            lowest = (*pod)->priority < lowest ? (*pod)->priority : lowest;
    return lowest;
}

static bool may_preempt(const struct pod *pod, int32_t lowest)
{
    return pod->priority > lowest && !pod->never_preempts && !*pod->trouble->nominated &&
           streq(pod->scheduler, DEFAULT_SCHEDULER);
}

/* A pod's own labels matter little here: whoever repels it can be preempted like any other. */
static const char *preemptor_shape(struct arena *arena, const struct sim *sim,
                                   const struct pod *pod, bool exactly)
{
    const struct pod_rules *rules = pod->rules;

    exactly |= rules->affinity.count + rules->anti_affinity.count + rules->spreads.count > 0;
    return arena_printf(arena, "%d %s", (int)pod->priority,
                        (exactly ? pod_shape : pod_room_shape)(arena, sim, pod));
}

/* NULL if no preemption helps. */
static const struct sim_node *place_by_preempting(struct arena *arena, struct sim *sim,
                                                  const struct pod *pod, move_list *victims)
{
    struct preemption preemption = sim_preempt(arena, sim, pod);
    struct sim_node *node =
        preemption.node ? sim_find_node(sim, node_name(preemption.node->node)) : NULL;

    vec_each(victim, &preemption.victims) {
        sim_unbind(sim, node, *victim);
        vec_push(arena, victims, ((struct move){ *victim, MOVE_STRANDED, .preemptor = pod }));
    }
    if (node)
        sim_bind(sim, node, pod);
    return node;
}

void sim_schedule(struct arena *arena, struct sim *sim, move_list *moves, move_list *victims)
{
    struct arena scratch = { 0 };
    struct string_set without_room = { 0 }, without_victims = { 0 };
    int32_t lowest = victims ? lowest_priority(sim) : INT32_MAX;

    /* Controllers make their replacements at different moments, after the pods that wait already.
     */
    vec_each(move, moves)
        move->arrival =
            sim->luck && *move->pod->node_name ? sim_draw(sim, move->pod->object.id.name) : 0;
    vec_sort(moves, by_queue_order);
    vec_each(move, moves) {
        const char *shape = pod_room_shape(&scratch, sim, move->pod);
        bool frees_room = *move->pod->trouble->nominated;

        if (move->outcome == MOVE_LOST)
            continue;
        if (!set_has(&without_room, shape) && !(move->to = sim_place(sim, move->pod)) &&
            sim_lacks_room(sim, move->pod))
            set_add(&scratch, &without_room, shape);

        if (!move->to && !move->never_preempts && may_preempt(move->pod, lowest) &&
            !set_has(&without_victims, preemptor_shape(&scratch, sim, move->pod, true))) {
            frees_room = (move->to = place_by_preempting(arena, sim, move->pod, victims)) != NULL;
            if (!move->to)
                set_add(&scratch, &without_victims,
                        preemptor_shape(&scratch, sim, move->pod, true));
        }
        move->outcome = move->to ? MOVE_PLACED : MOVE_STRANDED;
        move->doubt = move->to ? sim_doubt(sim, move->to, move->pod) : NULL;
        if (move->to && frees_room)
            without_room = (struct string_set){ 0 };
    }
    arena_release(&scratch);
}

move_list waiting_pods(struct arena *arena, const struct cluster *cluster)
{
    move_list moves = { 0 };

    cluster_each(object, cluster, KIND_POD)
        if (pod_awaits_node(as_pod(object)) && as_pod(object)->rules->gates.count == 0)
            *vec_add(arena, &moves) = (struct move){ as_pod(object), MOVE_STRANDED };
    return moves;
}

struct string_set waiting_preemptors(struct arena *arena, const struct sim *sim)
{
    struct arena scratch = { 0 };
    move_list moves = waiting_pods(&scratch, sim->cluster);
    int32_t lowest = lowest_priority(sim);
    MAP(bool) preempts = { 0 };
    struct string_set paths = { 0 };

    vec_each(move, &moves) {
        const char *shape = may_preempt(move->pod, lowest)
                                ? preemptor_shape(&scratch, sim, move->pod, false)
                                : NULL;

        if (shape && !map_get(&preempts, shape))
            *map_put(&scratch, &preempts, shape) =
                !sim_has_node_for(sim, move->pod) && sim_preempt(&scratch, sim, move->pod).node;
        if (shape && *map_get(&preempts, shape))
            set_add(arena, &paths, target_path(arena, move->pod->object.id));
    }
    arena_release(&scratch);
    return paths;
}

move_list sim_settle(struct arena *arena, struct sim *sim)
{
    move_list moves = waiting_pods(arena, sim->cluster);

    sim_schedule(arena, sim, &moves, NULL);
    return moves;
}

int64_t eviction_delay(const struct node *node, const struct pod *pod)
{
    int64_t delay = -1;

    vec_each(taint, &node->taints) {
        const struct toleration *toleration = tolerations_find(&pod->tolerations, taint);

        if (taint->effect != EFFECT_NO_EXECUTE)
            continue;
        if (!toleration || (toleration->expires && toleration->seconds <= 0))
            return 0;
        if (toleration->expires && (delay < 0 || toleration->seconds < delay))
            delay = toleration->seconds;
    }
    return delay;
}
