#include "core/whatif/remedy.h"

#include "core/base/quantity.h"
#include "core/model/owners.h"
#include "core/sim/controllers/reaction.h"

/* Each step looks at every pod of the cluster, and each try places some. */
enum { MOST_STEPS = 4, MOST_TRIES = 8 };

static void change_requests(struct arena *arena, struct pod *pod, const struct pod_change *change)
{
    pod->requests = resources_copy(arena, &pod->requests);
    pod->containers.count = 0;
    vec_each(request, &pod->requests) {
        const struct resource *limit = resources_find(&change->at_most, request->name);

        if (limit)
            request->amount = min_int64(request->amount, limit->amount);
        if (change->renamed && streq(request->name, change->renamed))
            request->name = change->new_name;
    }
}

const struct pod *changed_pod(struct arena *arena, const struct pod *pod,
                              const struct pod_change *change)
{
    struct pod *copy = arena_new(arena, struct pod);

    *copy = *pod;
    copy->tolerations = (toleration_list){ 0 };
    vec_each(toleration, &pod->tolerations)
        vec_push(arena, &copy->tolerations, *toleration);
    vec_each(taint, &change->tolerated)
        vec_push(arena, &copy->tolerations, toleration_for(taint));
    if (change->any_node) {
        struct pod_rules *rules = arena_new(arena, struct pod_rules);

        *rules = *pod->rules;
        rules->node_affinity = (term_list){ 0 };
        copy->rules = rules;
        copy->node_selector = (label_map){ 0 };
    }
    if (change->renamed || change->at_most.count > 0)
        change_requests(arena, copy, change);
    return copy;
}

const struct pod *whatif_change_pods(struct arena *arena, struct sim *sim, const pod_list *pods,
                                     const struct pod_change *change, host_list *nodes)
{
    vec_each(pod, pods) {
        const struct pod *changed = changed_pod(arena, *pod, change);
        struct sim_node *node = sim_place(sim, changed);

        if (!node)
            return changed;
        vec_push(arena, nodes, node);
    }
    return NULL;
}

struct room_search {
    struct arena *arena;
    struct sim *sim;
    const struct pod *pod;
    const struct object *workload;
    pod_list ahead; /* other workloads' pods that the scheduler tries first */
    struct room_plan plan;
};

static bool is_own(const struct room_search *search, const struct pod *pod)
{
    return streq(pod->object.id.namespace, search->workload->id.namespace) &&
           top_owner(search->sim->cluster, &pod->object) == search->workload;
}

/* Pods that are only simulated have no node of their own. */
static bool may_stop(const struct pod *pod, const void *search)
{
    return *pod->node_name && !pod->object.terminating && !pod_is_daemon_or_static(pod) &&
           !is_own(search, pod);
}

/* A job's pod would start over, and a workbench's has somebody working in it. */
static bool may_move(const struct pod *pod, const void *search)
{
    return streq(pod->object.owner.kind, "ReplicaSet") && may_stop(pod, search);
}

static int64_t devices_held(const pod_list *pods)
{
    int64_t count = 0;

    vec_each(pod, pods)
        vec_each(request, &(*pod)->requests)
            if (is_extended(request->name))
                count = quantity_add(count, request->amount);
    return count;
}

static int by_harm(const void *left, const void *right)
{
    const struct preemption *a = left, *b = right;
    int order = compare_int64((int64_t)a->violations, (int64_t)b->violations);

    order = order ? order : compare_int64(devices_held(&a->victims), devices_held(&b->victims));
    order = order ? order : compare_int64((int64_t)a->victims.count, (int64_t)b->victims.count);
    order =
        order ? order : compare_int64(a->victims.items[0]->priority, b->victims.items[0]->priority);
    return order ? order : strcmp(node_name(a->node->node), node_name(b->node->node));
}

static bool loses_work(const struct room_search *search, const pod_list *victims)
{
    struct reaction reaction = { search->arena, search->sim->cluster };

    vec_each(victim, victims)
        reaction_evict(&reaction, *victim);
    vec_each(work, &reaction.work)
        if (work->loss != LOSS_NONE)
            return true;
    return false;
}

/* Empty unless all of them find another node. */
static host_list find_destinations(const struct room_search *search, struct sim_node *node,
                                   const pod_list *victims)
{
    struct sim_mark mark = sim_mark(search->sim);
    host_list hosts = { 0 };

    vec_each(victim, victims)
        sim_unbind(search->sim, node, *victim);
    sim_close_node(search->sim, node);
    if (whatif_change_pods(search->arena, search->sim, victims, &(struct pod_change){ 0 }, &hosts))
        hosts.count = 0;
    sim_rollback(search->sim, mark);
    return hosts;
}

static bool has_free(const struct sim_node *node, const struct pod *pod)
{
    vec_each(request, &pod->requests)
        if (request->amount > sim_free(node, request->name))
            return false;
    return true;
}

/* Leaves the simulation changed only if the pod starts. */
static bool try_step(struct room_search *search, const struct preemption *choice, bool moves)
{
    struct sim *sim = search->sim;
    struct sim_node *node = sim_find_node(sim, node_name(choice->node->node));
    struct room_step step = { node, choice->victims };
    const struct pod *rival = NULL;
    struct sim_mark mark;

    if (moves && choice->violations == 0 && !loses_work(search, &step.victims))
        step.destinations = find_destinations(search, node, &step.victims);
    if (moves && step.destinations.count == 0)
        return false;
    mark = sim_mark(sim);
    vec_each(victim, &step.victims)
        sim_unbind(sim, node, *victim);
    for (size_t i = 0; i < step.destinations.count; i++)
        sim_bind(sim, step.destinations.items[i], step.victims.items[i]);
    vec_each(other, &search->ahead) {
        if (has_free(node, *other) && sim_fits_on(sim, *other, node)) {
            rival = rival ? rival : *other;
            sim_bind(sim, node, *other);
        }
    }
    if (sim_place(sim, search->pod)) {
        vec_push(search->arena, &search->plan.steps, step);
        return true;
    }
    search->plan.rival = search->plan.rival ? search->plan.rival : rival;
    sim_rollback(sim, mark);
    return false;
}

static bool try_choices(struct room_search *search, victim_test *may_leave, bool moves)
{
    preemption_list choices =
        sim_make_room(search->arena, search->sim, search->pod, may_leave, search);

    vec_sort(&choices, by_harm);
    for (size_t i = 0; i < min_size(choices.count, MOST_TRIES); i++)
        if (try_step(search, &choices.items[i], moves))
            return true;
    return false;
}

/* A pod that is only simulated has no age, and so comes last. */
static bool is_ahead(const struct pod *other, const struct pod *pod)
{
    if (other->priority != pod->priority)
        return other->priority > pod->priority;
    return !pod->object.created || other->object.created < pod->object.created;
}

struct room_plan whatif_make_room(struct arena *arena, struct sim *sim, const pod_list *pods)
{
    struct room_search search = { arena, sim,
                                  .workload = top_owner(sim->cluster, &pods->items[0]->object) };
    move_list waiting = waiting_pods(arena, sim->cluster);
    struct sim_mark mark = sim_mark(sim);

    vec_each(move, &waiting)
        if (is_ahead(move->pod, pods->items[0]) && !is_own(&search, move->pod))
            vec_push(arena, &search.ahead, move->pod);
    vec_each(pod, pods) {
        search.pod = *pod;
        if (!sim_place(sim, *pod) &&
            (search.plan.steps.count == MOST_STEPS ||
             !(try_choices(&search, may_move, true) || try_choices(&search, may_stop, false))))
            break;
        search.plan.started++;
    }
    sim_rollback(sim, mark);
    return search.plan;
}
