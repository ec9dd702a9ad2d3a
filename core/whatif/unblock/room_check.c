/* Whether a plan for room works when the controllers and the scheduler make the choices. */
#include "core/sim/controllers/eviction.h"
#include "core/whatif/unblock/room_search.h"

enum { COURSES = 6 };

struct course {
    const struct room_problem *problem;
    const room_action_list *actions;
    struct arena *arena;
    host_list freed;                  /* the nodes where a waiting pod could now find room */
    bool *placed;                     /* beside the request's pods */
    size_t *rivals_placed;            /* beside the rivals */
    VEC(struct room_action) bindings; /* that were made while the nodes were cordoned */
    struct string_set nodes;
    struct room_verdict verdict;
};

void room_action_apply(struct sim *sim, const struct room_action *action)
{
    if (action->type == ROOM_MOVE || action->type == ROOM_LOSE)
        sim_evict(sim, action->occupant->pod);
    else if (action->type == ROOM_PLACE || action->type == ROOM_REPLACE)
        sim_bind(sim, action->node, action->pod);
    else if (action->type == ROOM_STOP)
        vec_each(pod, &action->occupant->siblings)
            sim_evict(sim, *pod);
}

static bool node_has_free(const struct sim_node *node, const struct pod *pod)
{
    vec_each(request, &pod->requests)
        if (request->amount > 0 && request->amount > sim_free(node, request->name))
            return false;
    return sim_free(node, "pods") > 0;
}

static bool has_action(const room_action_list *actions, int type, const struct sim_node *node)
{
    vec_each(action, actions)
        if ((int)action->type == type && action->node == node)
            return true;
    return false;
}

/* A Job may survive the loss of one pod and not of two, and budgets count across the plan. */
static bool controllers_allow(const struct room_problem *problem, struct arena *arena,
                              const move_list *moves)
{
    struct reaction reaction = { arena, problem->sim->cluster };
    overdrawn_list overdrawn;

    if (moves->count == 0)
        return true;
    vec_each(move, moves)
        reaction_evict(&reaction, move->pod);
    vec_each(move, moves)
        if (move->outcome == MOVE_PLACED && !reaction_replaces(&reaction, move->pod))
            return false;
    overdrawn = overdrawn_budgets(arena, problem->sim->cluster, moves);
    vec_each(budget, &overdrawn)
        if (budget->overdraft != BUDGET_SLOWS)
            return false;
    return true;
}

static struct sim_node *place(struct course *course, const struct pod *pod)
{
    struct sim_node *node = sim_place(course->problem->sim, pod);

    if (node)
        vec_push(course->arena, &course->bindings, ((struct room_action){ ROOM_PLACE, node, pod }));
    return node;
}

static bool could_use_freed(const struct course *course, const struct pod *pod)
{
    vec_each(node, &course->freed)
        if (node_has_free(*node, pod))
            return true;
    return false;
}

/* Among pods of one priority the scheduler keeps no order that one can count on. */
static void place_rivals(struct course *course, int32_t least_priority)
{
    for (size_t i = 0; i < course->problem->rivals.count; i++) {
        const struct rival_group *group = &course->problem->rivals.items[i];

        while (course->rivals_placed[i] < group->count && group->pod->priority >= least_priority &&
               could_use_freed(course, group->pod) && place(course, group->pod)) {
            course->rivals_placed[i]++;
            course->verdict.rival = course->verdict.rival ? course->verdict.rival : group->pod;
        }
    }
}

static bool place_own(struct course *course, bool backwards, bool only_freed)
{
    const pod_list *pods = &course->problem->request->pods;
    bool all = true;

    for (size_t n = 0; n < pods->count; n++) {
        size_t i = backwards ? pods->count - 1 - n : n;
        struct sim_node *node =
            course->placed[i] || (only_freed && !could_use_freed(course, pods->items[i]))
                ? NULL
                : place(course, pods->items[i]);

        if (node) {
            set_add(course->problem->arena, &course->nodes, node_name(node->node));
            course->verdict.in_doubt |=
                sim_doubt(course->problem->sim, node, pods->items[i]) != NULL;
        }
        course->placed[i] |= node != NULL;
        all &= course->placed[i];
    }
    return all;
}

static void free_nodes(struct course *course)
{
    struct sim *sim = course->problem->sim;

    vec_each(node, &sim->nodes)
        if (course->problem->liftable[node - sim->nodes.items] &&
            !has_action(course->actions, ROOM_UNCORDON, node))
            sim_close_node(sim, node);
    vec_each(action, course->actions) {
        if (action->type > ROOM_UNCORDON)
            continue;
        room_action_apply(sim, action);
        vec_push(course->arena, &course->freed, action->node);
        if (action->type == ROOM_STOP)
            vec_each(pod, &action->occupant->siblings)
                vec_push(course->arena, &course->freed, sim_find_node(sim, (*pod)->node_name));
    }
}

static bool replace(struct course *course, struct room_plan *plan, bool backwards)
{
    struct sim *sim = course->problem->sim;
    struct sim_mark open = sim_mark(sim);

    vec_each(name, &plan->cordoned)
        sim_close_node(sim, sim_find_node(sim, *name));
    place_rivals(course, INT32_MIN);
    /* Pods that exist already do not wait for their turn. */
    if (course->problem->request->pods.items[0]->object.created)
        place_own(course, backwards, true);
    sim_schedule(course->arena, sim, &plan->moves, NULL);
    vec_each(move, &plan->moves) {
        if (move->outcome == MOVE_STRANDED)
            course->verdict.stranded = move->pod;
        course->verdict.in_doubt |= move->doubt != NULL;
        if (move->to)
            vec_push(course->arena, &course->bindings,
                     ((struct room_action){
                         ROOM_PLACE, sim_find_node(sim, node_name(move->to->node)), move->pod }));
    }
    sim_rollback(sim, open);
    vec_each(binding, &course->bindings)
        room_action_apply(sim, binding);
    return !course->verdict.stranded;
}

static struct room_verdict run_course(const struct room_problem *problem,
                                      const room_action_list *actions, struct room_plan *plan,
                                      uint64_t luck)
{
    struct arena scratch = { 0 };
    struct course course = { problem, actions, &scratch,
                             .placed =
                                 arena_alloc(&scratch, problem->request->pods.count, sizeof(bool)),
                             .rivals_placed =
                                 arena_alloc(&scratch, problem->rivals.count, sizeof(size_t)) };
    struct sim_mark start = sim_mark(problem->sim);

    problem->sim->luck = luck;
    free_nodes(&course);
    if (plan->moves.count == 0 || replace(&course, plan, luck % 2)) {
        place_rivals(&course, problem->request->pods.items[0]->priority);
        course.verdict.works = place_own(&course, luck % 2, false) && !course.verdict.in_doubt;
    }
    plan->nodes = course.nodes.keys;
    problem->sim->luck = 0;
    sim_rollback(problem->sim, start);
    arena_release(&scratch);
    return course.verdict;
}

static void describe(const struct room_problem *problem, const room_action_list *actions,
                     struct room_plan *plan)
{
    struct arena *arena = problem->arena;
    bool replaces = false;

    vec_each(action, actions)
        replaces |= action->type == ROOM_MOVE;
    vec_each(action, actions) {
        const char *node = node_name(action->node->node);

        if (action->type == ROOM_MOVE || action->type == ROOM_LOSE)
            vec_push(arena, &plan->moves,
                     ((struct move){ action->occupant->pod,
                                     action->type == ROOM_MOVE ? MOVE_PLACED : MOVE_LOST }));
        else if (action->type == ROOM_STOP)
            vec_push(arena, &plan->stopped, action->occupant->workload);
        else if (action->type == ROOM_UNCORDON)
            vec_push(arena, &plan->uncordoned, node);
        if (replaces &&
            (action->type == ROOM_MOVE ||
             (action->type == ROOM_PLACE && !has_action(actions, ROOM_REPLACE, action->node))))
            strings_add_once(arena, &plan->cordoned, node);
    }
}

struct room_verdict room_check(const struct room_problem *problem, const room_action_list *actions,
                               struct room_plan *plan)
{
    struct arena scratch = { 0 };
    struct room_verdict verdict = { 0 };
    bool varies;

    describe(problem, actions, plan);
    verdict.works = controllers_allow(problem, &scratch, &plan->moves);
    arena_release(&scratch);
    varies = plan->moves.count + problem->request->pods.count + problem->rivals.count > 1;
    /* The course without luck comes last, so that the plan names the nodes that a review will. */
    for (uint64_t luck = varies ? COURSES : 1; verdict.works && luck-- > 0;)
        verdict = run_course(problem, actions, plan, luck);
    return verdict;
}
