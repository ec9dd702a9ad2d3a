/*
 * Branch and bound. Each pod that needs a node tries the nodes in turn, and there each pod that
 * holds what it lacks is moved or stopped in turn. Every plan so found is then checked; if a
 * replacement or a rival spoils it, that pod needs a node too, and the search goes on.
 */
#include "core/base/numbers.h"
#include "core/base/quantity.h"
#include "core/sim/controllers/stop.h"
#include "core/sim/scheduler/devices.h"
#include "core/sim/scheduler/shape.h"
#include "core/whatif/unblock/node_lack.h"
#include "core/whatif/unblock/room_search.h"

enum {
    MOST_WORK = 40000, /* in branches for each disturbance; ample for a dozen nodes */
    MOST_AMENDMENTS = 4,
    MOST_TIES = 3,
};

struct node_choice {
    struct sim_node *node;
    size_t least, likely; /* pods to disturb there at first */
};

/* What pods of one shape share. */
struct shape_choices {
    VEC(struct node_choice) nodes; /* where they could ever run; the most promising first */
    bool *suits, *exhausted;    /* by node; the latter if an earlier branch has tried all plans with
                                   one there */
    struct claim_needs *claims; /* or NULL */
};

struct demand {
    const struct pod *pod;
    bool is_replacement;
    struct shape_choices *choices;
};

struct node_state {
    VEC(struct occupant) occupants; /* at the start */
    bool uncordoned;
    size_t evictions, replacements, changes;
};

struct search {
    struct room_problem problem;
    struct arena *arena;
    struct sim *sim;
    struct sim_mark start;
    struct node_state *nodes;
    MAP(struct shape_choices *) shapes;
    struct occupant_examiner examiner;

    enum disturbance allowed;
    VEC(struct demand) demands;
    room_action_list actions;
    host_list changed; /* the nodes that differ from the start */
    struct room_cost cost, best;
    size_t work, ties, amendments, checked_actions;
    struct string_set seen; /* the plans that were offered */
    struct room_answer answer;
};

int room_cost_compare(const struct room_cost *a, const struct room_cost *b)
{
    const int64_t pairs[][2] = {
        { a->disturbance, b->disturbance },
        { (int64_t)a->working, (int64_t)b->working },
        { (int64_t)a->pods, (int64_t)b->pods },
        { (int64_t)a->failed, (int64_t)b->failed },
        { (int64_t)a->stopped, (int64_t)b->stopped },
        { (int64_t)a->stateful, (int64_t)b->stateful },
        { (int64_t)a->changes, (int64_t)b->changes },
        { a->devices, b->devices },
    };

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return compare_int64(pairs[i][0], pairs[i][1]);
    return 0;
}

static struct node_state *state_of(const struct search *search, const struct sim_node *node)
{
    return &search->nodes[node - search->sim->nodes.items];
}

static int by_promise(const void *left, const void *right)
{
    const struct node_choice *a = left, *b = right;
    int order = compare_int64((int64_t)a->least, (int64_t)b->least);

    order = order ? order : compare_int64((int64_t)a->likely, (int64_t)b->likely);
    return order ? order : compare_int64(a->node - b->node, 0);
}

/* Of two nodes that need as few pods, the one with less to free is likelier to find them room. */
static struct node_choice choice_for(const struct sim *sim, struct sim_node *node,
                                     const struct pod *pod, struct claim_needs *claims)
{
    struct node_lack lack = node_lack_of(sim, node, pod, claims);

    return (struct node_choice){ node, node_lack_least_pods(sim, node, &lack),
                                 (size_t)lack.amount };
}

static bool could_serve(struct claim_needs *claims, size_t node)
{
    return needs_prefilter(claims).outcome == DRA_FITS &&
           (needs_filter(claims, node).outcome == DRA_FITS ||
            needs_room(claims, node, 1, true).copies > 0);
}

static struct shape_choices *choices_for(struct search *search, const struct pod *pod,
                                         const char *shape)
{
    const struct string_set *barred = search->problem.request->barred;
    struct shape_choices **known = map_put(search->arena, &search->shapes, shape), *choices;

    if (*known)
        return *known;
    choices = *known = arena_new(search->arena, struct shape_choices);
    choices->claims = sim_claim_needs(search->arena, search->sim, pod);
    choices->suits = arena_alloc(search->arena, search->sim->nodes.count, sizeof(bool));
    choices->exhausted = arena_alloc(search->arena, search->sim->nodes.count, sizeof(bool));
    vec_each(node, &search->sim->nodes) {
        struct arena scratch = { 0 };
        bool suits =
            node_admits_pod(node->node, pod) &&
            !(barred && set_has(barred, node_name(node->node))) &&
            sim_filter_idle(&scratch, node->node, pod).filter == FILTER_PASSED &&
            (!choices->claims || could_serve(choices->claims, sim_position(search->sim, node)));

        arena_release(&scratch);
        choices->suits[node - search->sim->nodes.items] = suits;
        if (suits)
            vec_push(search->arena, &choices->nodes,
                     choice_for(search->sim, node, pod, choices->claims));
    }
    vec_sort(&choices->nodes, by_promise);
    return choices;
}

static int64_t devices_of(const struct sim *sim, const struct pod *pod)
{
    int64_t count = sim_devices_held(sim, sim_find_node(sim, pod->node_name), pod);

    vec_each(request, &pod->requests)
        if (is_extended(request->name))
            count = quantity_add(count, request->amount);
    return count;
}

static void note_change(struct search *search, struct sim_node *node)
{
    if (state_of(search, node)->changes++ == 0)
        vec_push(search->arena, &search->changed, node);
}

/* What taking an action back needs. */
struct checkpoint {
    struct sim_mark mark;
    struct room_cost cost;
    size_t changed;
};

static void count_action(struct search *search, const struct room_action *action, size_t sign)
{
    struct node_state *state = state_of(search, action->node);

    state->evictions += action->type == ROOM_MOVE ? sign : 0;
    state->replacements += action->type == ROOM_REPLACE ? sign : 0;
    state->uncordoned ^= action->type == ROOM_UNCORDON;
}

static struct checkpoint act(struct search *search, struct room_action action)
{
    struct checkpoint checkpoint = { sim_mark(search->sim), search->cost, search->changed.count };
    const struct occupant *occupant = action.occupant;
    struct room_cost *cost = &search->cost;

    note_change(search, action.node);
    if (action.type == ROOM_STOP) {
        vec_each(pod, &occupant->siblings) {
            note_change(search, sim_find_node(search->sim, (*pod)->node_name));
            cost->devices += devices_of(search->sim, *pod);
        }
        cost->working += occupant->working;
        cost->pods += occupant->siblings.count;
        cost->stopped += occupant->siblings.count;
    } else if (occupant) {
        cost->pods++;
        cost->working += action.type == ROOM_LOSE && search->problem.request->idle;
        cost->failed += action.type == ROOM_LOSE;
        cost->stateful += !streq(occupant->pod->object.owner.kind, "ReplicaSet");
        cost->devices += devices_of(search->sim, occupant->pod);
    }
    if (occupant)
        cost->disturbance = action.type == ROOM_MOVE && cost->disturbance < DISTURBS_WORK
                                ? DISTURBS_REPLICAS
                                : DISTURBS_WORK;
    cost->changes += action.type == ROOM_UNCORDON;
    count_action(search, &action, 1);
    room_action_apply(search->sim, &action);
    vec_push(search->arena, &search->actions, action);
    return checkpoint;
}

static void take_back(struct search *search, struct checkpoint checkpoint)
{
    const struct room_action *action = &search->actions.items[--search->actions.count];

    count_action(search, action, (size_t)-1);
    state_of(search, action->node)->changes--;
    if (action->type == ROOM_STOP)
        vec_each(pod, &action->occupant->siblings)
            state_of(search, sim_find_node(search->sim, (*pod)->node_name))->changes--;
    search->changed.count = checkpoint.changed;
    search->cost = checkpoint.cost;
    sim_rollback(search->sim, checkpoint.mark);
}

/* Whether so many more pods could still lead to a plan worth offering. */
static bool is_promising(struct search *search, size_t more_pods)
{
    struct room_cost least = search->cost;
    int order;

    least.disturbance = search->allowed;
    least.pods += more_pods;
    order = room_cost_compare(&least, &search->best);
    if (search->work >= MOST_WORK)
        search->answer.cut_short = true;
    return search->work < MOST_WORK && (more_pods == 0 || search->allowed > DISTURBS_NOTHING) &&
           (order < 0 || (order == 0 && search->ties < MOST_TIES));
}

static void place_next(struct search *search, size_t index);

static const char *plan_key(const struct search *search)
{
    string_list parts = { 0 };

    vec_each(action, &search->actions) {
        const struct occupant *occupant = action->occupant;

        if (action->type <= ROOM_UNCORDON)
            vec_push(
                search->arena, &parts,
                arena_printf(search->arena, "%d %s", (int)action->type,
                             target_key(search->arena, !occupant ? action->node->node->object.id
                                                       : action->type == ROOM_STOP
                                                           ? occupant->workload->id
                                                           : occupant->pod->object.id)));
    }
    strings_sort_bytewise(&parts);
    return strings_join(search->arena, &parts, ",");
}

static size_t count_real_actions(const struct search *search)
{
    size_t count = 0;

    vec_each(action, &search->actions)
        count += action->type <= ROOM_UNCORDON;
    return count;
}

static void add_demand(struct search *search, const struct pod *pod, bool is_replacement)
{
    const char *shape = arena_printf(search->arena, "%s %s", is_replacement ? "moved" : "waiting",
                                     pod_shape(search->arena, search->sim, pod));

    vec_push(search->arena, &search->demands,
             ((struct demand){ pod, is_replacement, choices_for(search, pod, shape) }));
}

/* The pods that spoiled a plan need nodes too. */
static void amend(struct search *search, const struct room_verdict *verdict)
{
    size_t first = search->demands.count, checked = search->checked_actions;

    if (verdict->rival)
        search->answer.rival = search->answer.rival ? search->answer.rival : verdict->rival;
    if (verdict->stranded) {
        vec_each(action, &search->actions) {
            bool is_placed = false;

            for (size_t i = 0; action->type == ROOM_MOVE && i < first; i++)
                is_placed |= search->demands.items[i].pod == action->occupant->pod;
            if (action->type == ROOM_MOVE && !is_placed)
                add_demand(search, action->occupant->pod, true);
        }
    }
    if (search->demands.count == first && (verdict->rival || verdict->stranded))
        add_demand(search, verdict->rival ? verdict->rival : verdict->stranded, !verdict->rival);
    search->checked_actions = count_real_actions(search);
    search->amendments++;
    if (search->demands.count > first && search->amendments <= MOST_AMENDMENTS)
        place_next(search, first);
    search->amendments--;
    search->checked_actions = checked;
    search->demands.count = first;
}

static void check_plan(struct search *search)
{
    struct room_plan plan = { search->cost };
    struct room_verdict verdict;

    if (search->cost.disturbance == search->allowed && set_has(&search->seen, plan_key(search)))
        return;
    search->work += (search->actions.count + search->problem.rivals.count / 16) *
                    (2 + search->sim->nodes.count / 3);
    sim_rollback(search->sim, search->start);
    verdict = room_check(&search->problem, &search->actions, &plan);
    vec_each(action, &search->actions)
        room_action_apply(search->sim, action);
    if (!verdict.works) {
        amend(search, &verdict);
    } else if (plan.cost.disturbance == search->allowed) {
        search->ties = room_cost_compare(&plan.cost, &search->best) < 0 ? 1 : search->ties + 1;
        search->best = plan.cost;
        set_add(search->arena, &search->seen, plan_key(search));
        vec_push(search->problem.arena, &search->answer.plans, plan);
    }
}

static bool is_on(const struct sim_node *node, const struct pod *pod)
{
    vec_each(other, &node->pods)
        if (*other == pod)
            return true;
    return false;
}

/* Without stops, the pods that are moved must fit into what is free now. */
static bool could_move(struct search *search, const struct sim_node *from,
                       struct occupant *occupant)
{
    const struct pod *pod = occupant->pod;
    const struct shape_choices *choices;
    int64_t wanted = 1;

    if (!occupant->destinations)
        occupant->destinations =
            choices_for(search, pod, pod_room_shape(search->arena, search->sim, pod));
    choices = occupant->destinations;
    if (search->allowed == DISTURBS_WORK)
        return choices->nodes.count > 1;
    vec_each(action, &search->actions)
        wanted += action->type == ROOM_MOVE && action->occupant->destinations == choices;
    vec_each(choice, &choices->nodes) {
        int64_t copies = wanted;

        if (choice->least > 0 && state_of(search, choice->node)->changes == 0)
            break;
        if (choice->node == from || state_of(search, choice->node)->evictions > 0)
            continue;
        vec_each(request, &pod->requests)
            if (request->amount > 0)
                copies = min_int64(copies, max_int64(sim_free(choice->node, request->name), 0) /
                                               request->amount);
        if ((wanted -= copies) == 0)
            return true;
    }
    return false;
}

static bool is_moved_already(const struct search *search, const struct occupant *occupant)
{
    vec_each(action, &search->actions)
        if (action->occupant && action->occupant->workload == occupant->workload)
            return true;
    return false;
}

static void clear_node(struct search *search, size_t index, struct sim_node *node);

static void try_action(struct search *search, size_t index, struct room_action action)
{
    struct checkpoint checkpoint = act(search, action);

    clear_node(search, index, action.node);
    take_back(search, checkpoint);
}

static void disturb(struct search *search, size_t index, struct sim_node *node,
                    struct occupant *occupant)
{
    bool may_end = search->allowed == DISTURBS_WORK;

    if (may_end && occupant->workload && !is_moved_already(search, occupant))
        try_action(search, index, (struct room_action){ ROOM_STOP, node, .occupant = occupant });
    if (may_end && occupant->expendable)
        try_action(search, index, (struct room_action){ ROOM_LOSE, node, .occupant = occupant });
    if (occupant->movable && !search->demands.items[index].is_replacement &&
        state_of(search, node)->replacements == 0 && could_move(search, node, occupant))
        try_action(search, index, (struct room_action){ ROOM_MOVE, node, .occupant = occupant });
}

struct holder {
    struct occupant *occupant;
    int64_t amount;
};

/* The largest first, since then few will do; of equals, those of small workloads. */
static int by_amount(const void *left, const void *right)
{
    const struct holder *a = left, *b = right;
    int order = compare_int64(b->amount, a->amount);

    order = order ? order
                  : compare_int64((int64_t)a->occupant->siblings.count,
                                  (int64_t)b->occupant->siblings.count);
    return order ? order : compare_int64(a->occupant - b->occupant, 0);
}

/* Whether the pod would pass the rules about other pods and ports if all of these were gone. */
static bool fits_without(struct search *search, struct sim_node *node, const struct pod *pod,
                         const struct holder *holders, size_t count)
{
    struct sim_mark mark = sim_mark(search->sim);
    bool fits;

    for (size_t i = 0; i < count; i++)
        sim_evict(search->sim, holders[i].occupant->pod);
    fits = sim_fits_on(search->sim, pod, node);
    sim_rollback(search->sim, mark);
    return fits;
}

static void clear_node(struct search *search, size_t index, struct sim_node *node)
{
    struct demand demand = search->demands.items[index];
    struct node_lack lack = node_lack_of(search->sim, node, demand.pod, demand.choices->claims);
    struct arena scratch = { 0 };
    VEC(struct holder) holders = { 0 };
    int64_t available = 0;

    /* Each branch costs more among many nodes, and there the first plans are good ones. */
    search->work += 1 + search->sim->nodes.count / 200;
    if (!is_promising(search, node_lack_least_pods(search->sim, node, &lack)))
        return;
    if (lack.amount == 0 && sim_fits_on(search->sim, demand.pod, node)) {
        struct checkpoint checkpoint =
            act(search, (struct room_action){ demand.is_replacement ? ROOM_REPLACE : ROOM_PLACE,
                                              node, demand.pod });

        place_next(search, index + 1);
        take_back(search, checkpoint);
        return;
    }
    if (!is_promising(search, 1))
        return;
    vec_each(occupant, &state_of(search, node)->occupants) {
        struct holder holder = {
            occupant, lack.amount ? node_lack_held(search->sim, node, occupant->pod, &lack) : 1
        };

        if (holder.amount == 0 || occupant->kept || !is_on(node, occupant->pod))
            continue;
        /* Most pods hold nothing that is lacking, so this waits until one does. */
        if (!occupant->examined)
            occupant_examine(&search->examiner, occupant);
        if (!occupant->movable &&
            (search->allowed < DISTURBS_WORK || !(occupant->expendable || occupant->workload)))
            continue;
        vec_push(&scratch, &holders, holder);
        available = quantity_add(available, holder.amount);
    }
    vec_sort(&holders, by_amount);
    if (lack.amount ? available >= lack.amount
                    : fits_without(search, node, demand.pod, holders.items, holders.count)) {
        vec_each(holder, &holders) {
            disturb(search, index, node, holder->occupant);
            holder->occupant->kept = true;
        }
    }
    vec_each(holder, &holders)
        holder->occupant->kept = false;
    arena_release(&scratch);
}

static void try_node(struct search *search, size_t index, struct sim_node *node)
{
    if (search->problem.liftable[node - search->sim->nodes.items] &&
        !state_of(search, node)->uncordoned)
        try_action(search, index, (struct room_action){ ROOM_UNCORDON, node });
    else
        clear_node(search, index, node);
}

static bool is_open_to(const struct search *search, const struct demand *demand,
                       const struct sim_node *node)
{
    size_t at = (size_t)(node - search->sim->nodes.items);

    return demand->choices->suits[at] && !demand->choices->exhausted[at] &&
           !(demand->is_replacement && state_of(search, node)->evictions > 0);
}

static void place_next(struct search *search, size_t index)
{
    struct arena scratch = { 0 };
    VEC(struct node_choice) changed = { 0 };
    host_list tried = { 0 };
    const struct node_choice *next, *end;
    struct demand demand;

    if (index == search->demands.count) {
        if (search->amendments == 0 || count_real_actions(search) > search->checked_actions ||
            search->demands.items[index - 1].is_replacement)
            check_plan(search);
        return;
    }
    demand = search->demands.items[index];
    vec_each(node, &search->changed)
        if (is_open_to(search, &demand, *node))
            vec_push(&scratch, &changed,
                     choice_for(search->sim, *node, demand.pod, demand.choices->claims));
    vec_sort(&changed, by_promise);
    next = demand.choices->nodes.items;
    end = demand.choices->nodes.count ? next + demand.choices->nodes.count : next;
    /* Merges the nodes that have changed into the order of those that have not. */
    for (size_t i = 0; i < changed.count || next != end;) {
        bool is_changed =
            i < changed.count && (next == end || by_promise(&changed.items[i], next) <= 0);
        const struct node_choice *choice = is_changed ? &changed.items[i++] : next++;

        if (!is_changed && (state_of(search, choice->node)->changes > 0 ||
                            !is_open_to(search, &demand, choice->node)))
            continue;
        if (!is_promising(search, choice->least))
            break;
        try_node(search, index, choice->node);
        demand.choices->exhausted[choice->node - search->sim->nodes.items] = true;
        vec_push(&scratch, &tried, choice->node);
    }
    vec_each(node, &tried)
        demand.choices->exhausted[*node - search->sim->nodes.items] = false;
    arena_release(&scratch);
}

/* Those that fit already will be placed before anything that a plan does. */
static void find_rivals(struct search *search)
{
    move_list waiting = waiting_pods(search->arena, search->sim->cluster), others = { 0 };
    MAP(struct rival_group) groups = { 0 };

    vec_each(move, &waiting)
        if (!target_equal(controlling_workload(search->sim->cluster, &move->pod->object)->id,
                          search->problem.request->workload->id))
            vec_push(search->arena, &others, *move);
    sim_schedule(search->arena, search->sim, &others, NULL);
    vec_each(move, &others) {
        struct rival_group *group =
            move->to ? NULL
                     : map_put(search->arena, &groups,
                               arena_printf(search->arena, "%d %s", (int)move->pod->priority,
                                            pod_room_shape(search->arena, search->sim, move->pod)));

        if (group && group->count++ == 0)
            group->pod = move->pod;
    }
    vec_each(group, &groups)
        vec_push(search->arena, &search->problem.rivals, *group);
}

static int by_cost(const void *left, const void *right)
{
    const struct room_plan *a = left, *b = right;
    int order = room_cost_compare(&a->cost, &b->cost);

    return order ? order : strcmp(a->nodes.items[0], b->nodes.items[0]);
}

struct room_answer whatif_room_for(struct arena *arena, struct sim *sim,
                                   const struct room_request *request)
{
    struct arena scratch = { 0 };
    struct search search = {
        .problem = { arena, sim, request, arena_alloc(&scratch, sim->nodes.count, sizeof(bool)) },
        .arena = &scratch,
        .sim = sim,
        .examiner = { &scratch, sim->cluster, request, owner_index_new(&scratch, sim->cluster) },
        .nodes = arena_alloc(&scratch, sim->nodes.count, sizeof(struct node_state)),
        .answer.has_nodes = true
    };
    struct sim_mark before = sim_mark(sim);

    find_rivals(&search);
    vec_each(node, &sim->nodes) {
        vec_each(pod, &node->pods)
            vec_push(&scratch, &state_of(&search, node)->occupants, ((struct occupant){ *pod }));
        if (request->may_uncordon && node->node->cordoned &&
            !(request->barred && set_has(request->barred, node_name(node->node)))) {
            sim_lift_cordon(sim, node);
            search.problem.liftable[node - sim->nodes.items] = true;
        }
    }
    search.start = sim_mark(sim);
    vec_each(pod, &request->pods) {
        add_demand(&search, *pod, false);
        search.answer.has_nodes &=
            search.demands.items[search.demands.count - 1].choices->nodes.count > 0;
    }
    for (search.allowed = DISTURBS_NOTHING;
         search.answer.has_nodes && search.allowed <= DISTURBS_WORK; search.allowed++) {
        search.best = (struct room_cost){ search.allowed, NEVER, NEVER };
        search.work = search.ties = 0;
        place_next(&search, 0);
        /* Nothing needs to be done. */
        if (search.allowed == DISTURBS_NOTHING && search.best.pods == 0 && search.best.changes == 0)
            break;
    }
    vec_sort(&search.answer.plans, by_cost);
    sim_rollback(sim, before);
    arena_release(&scratch);
    return search.answer;
}
