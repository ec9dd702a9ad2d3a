/* Whether one node can take the pod. */
#include "core/sim/scheduler/cycle_state.h"

static const struct taint cordon = { TAINT_UNSCHEDULABLE, "", EFFECT_NO_SCHEDULE };

static void survey_taints(struct attempt *attempt)
{
    const struct sim_index *index = attempt->sim->index;
    const toleration_list *tolerations = &attempt->pod->tolerations;

    attempt->tolerances =
        arena_alloc(attempt->arena, index->taint_sets.count, sizeof(struct tolerance));
    for (size_t i = 0; i < index->taint_sets.count; i++) {
        struct tolerance *tolerance = &attempt->tolerances[i];

        tolerance->blocking = taints_blocking(index->taint_sets.items[i], tolerations);
        vec_each(taint, index->taint_sets.items[i])
            tolerance->discouraging +=
                taint->effect == EFFECT_PREFER_NO_SCHEDULE && !tolerations_find(tolerations, taint);
        attempt->discouraged |= tolerance->discouraging > 0;
    }
}

struct attempt *attempt_new(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    struct attempt *attempt = arena_new(arena, struct attempt);

    *attempt =
        (struct attempt){ arena, sim, pod, sim_namespace_labels(sim, pod->object.id.namespace) };
    *vec_add(arena, &attempt->needs) = (struct need){ "pods", SLOT_PODS, 1 };
    vec_each(request, &pod->requests)
        if (request->amount > 0)
            *vec_add(arena, &attempt->needs) =
                (struct need){ request->name, sim_slot(&sim->slots, request->name),
                               request->amount };
    survey_taints(attempt);
    volumes_survey(attempt);
    neighbours_survey(attempt);
    return attempt;
}

const struct sim_node *attempt_node(const struct attempt *attempt, size_t node)
{
    return attempt->assumed && attempt->assumed[node] ? attempt->assumed[node]
                                                      : &attempt->sim->nodes.items[node];
}

static struct sim_node *private_copy(struct arena *arena, const struct sim_node *node)
{
    struct sim_node *copy = arena_new(arena, struct sim_node);
    size_t size = node->slots->count * sizeof(*node->used);

    *copy = *node;
    copy->used = memcpy(arena_alloc(arena, 1, size), node->used, size);
    copy->pods = (pod_list){ 0 };
    vec_reserve(arena, &copy->pods, node->pods.count + 1);
    vec_each(pod, &node->pods)
        vec_push(arena, &copy->pods, *pod);
    return copy;
}

void attempt_assume(struct attempt *attempt, size_t node, const struct pod *pod, int sign)
{
    const struct sim *sim = attempt->sim;

    if (!attempt->assumed)
        attempt->assumed = arena_alloc(attempt->arena, sim->nodes.count, sizeof(*attempt->assumed));
    if (!attempt->assumed[node])
        attempt->assumed[node] = private_copy(attempt->arena, &sim->nodes.items[node]);
    node_account(attempt->arena, attempt->assumed[node], pod, sign);
    neighbours_account(attempt, node, pod, sign);
}

bool pod_selects_node(const struct pod *pod, const struct node *node)
{
    return !labels_mismatch(&node->object.labels, &pod->node_selector) &&
           terms_match(&pod->rules->node_affinity, &node->object);
}

bool node_admits_pod(const struct node *node, const struct pod *pod)
{
    return (!node->cordoned || tolerations_find(&pod->tolerations, &cordon)) &&
           !taints_blocking(&node->taints, &pod->tolerations);
}

/* The filters that look at the node alone. */
static inline enum filter judge_node(const struct node *node, const struct pod *pod, bool cordoned,
                                     const struct taint *blocking, struct verdict *verdict)
{
    const term_list *terms = &pod->rules->node_affinity;

    if (terms->count > 0 && terms_exclude_by_name(terms, node_name(node)))
        return FILTER_NAME;
    if (cordoned && !tolerations_find(&pod->tolerations, &cordon))
        return FILTER_CORDON;
    if ((verdict->taint = blocking))
        return FILTER_TAINT;
    if (pod->node_selector.count > 0 &&
        (verdict->label = labels_mismatch(&node->object.labels, &pod->node_selector)))
        return FILTER_SELECTOR;
    return terms->count == 0 || terms_match(terms, &node->object) ? FILTER_PASSED : FILTER_SELECTOR;
}

static const struct host_port *taken_port(const struct sim_node *node, const struct pod *pod)
{
    vec_each(port, &pod->rules->ports)
        vec_each(other, &node->pods)
            vec_each(taken, &(*other)->rules->ports)
                if (host_ports_clash(port, taken))
                    return port;
    return NULL;
}

/* With `detailed`, every shortfall is listed in it. */
static bool has_room(struct attempt *attempt, const struct sim_node *node, struct verdict *detailed)
{
    vec_each(need, &attempt->needs) {
        int64_t free =
            need->slot == NO_SLOT ? 0 : node->allocatable[need->slot] - node->used[need->slot];

        if (need->amount <= free)
            continue;
        if (!detailed)
            return false;
        *vec_add(attempt->arena, &detailed->shortfalls) =
            (struct shortfall){ need->resource, need->amount, max_int64(free, 0) };
    }
    return !detailed || detailed->shortfalls.count == 0;
}

static enum filter judge(struct attempt *attempt, size_t index, struct verdict *detailed)
{
    const struct sim_node *node = attempt_node(attempt, index);
    struct verdict unused, *verdict = detailed ? detailed : &unused;
    enum filter filter;

    if ((verdict->volume = attempt->unusable))
        return FILTER_CLAIM;
    if ((filter = judge_node(node->node, attempt->pod, node->node->cordoned,
                             attempt->tolerances[node->taint_set].blocking, verdict)))
        return filter;
    if ((verdict->port = taken_port(node, attempt->pod)))
        return FILTER_PORT;
    if (!has_room(attempt, node, detailed))
        return FILTER_RESOURCES;
    vec_each(volume, &attempt->volumes) {
        if (volume->hopeless || !terms_match(&volume->terms, &node->node->object)) {
            verdict->volume = volume;
            return FILTER_VOLUME;
        }
    }
    return neighbours_judge(attempt, index, &verdict->topology_key);
}

void attempt_assume_nominees(struct attempt *attempt, size_t node, int sign)
{
    vec_each(nominee, &attempt->sim->nodes.items[node].nominees)
        if ((*nominee)->priority >= attempt->pod->priority &&
            !target_equal((*nominee)->object.id, attempt->pod->object.id))
            attempt_assume(attempt, node, *nominee, sign);
}

enum filter attempt_judge(struct attempt *attempt, size_t node, struct verdict *verdict)
{
    const struct sim_node *host = &attempt->sim->nodes.items[node];
    enum filter filter = FILTER_PASSED;

    if (verdict)
        *verdict = (struct verdict){ host, attempt->pod };
    if (host->nominees.count > 0) {
        attempt_assume_nominees(attempt, node, 1);
        filter = judge(attempt, node, verdict);
        attempt_assume_nominees(attempt, node, -1);
    }
    filter = filter ? filter : judge(attempt, node, verdict);
    if (verdict)
        verdict->filter = filter;
    return filter;
}

const struct taint *lasting_obstacle(const struct node *node, const struct pod *pod)
{
    vec_each(taint, &node->taints)
        if (taint_repels(taint) && !taint_is_transient(taint) &&
            !tolerations_find(&pod->tolerations, taint))
            return taint;
    return NULL;
}

static void check_idle_room(struct arena *arena, struct verdict *verdict, const struct node *node,
                            const char *resource, int64_t wanted)
{
    int64_t all = resources_get(&node->allocatable, resource);

    if (wanted > all) {
        vec_push(arena, &verdict->shortfalls, ((struct shortfall){ resource, wanted, all }));
        verdict->filter = FILTER_RESOURCES;
    }
}

struct verdict sim_judge_idle(struct arena *arena, const struct node *node, const struct pod *pod)
{
    struct verdict verdict = { .pod = pod };

    if ((verdict.filter = judge_node(node, pod, false, lasting_obstacle(node, pod), &verdict)))
        return verdict;
    check_idle_room(arena, &verdict, node, "pods", 1);
    vec_each(request, &pod->requests)
        check_idle_room(arena, &verdict, node, request->name, request->amount);
    return verdict;
}

string_list verdict_reasons(struct arena *arena, const struct verdict *verdict)
{
    static const char *const words[] = {
        [FILTER_NAME] = "node(s) didn't satisfy plugin(s) [NodeAffinity]",
        [FILTER_CORDON] = "node(s) were unschedulable",
        [FILTER_TAINT] = "node(s) had untolerated taint(s)",
        [FILTER_SELECTOR] = "node(s) didn't match Pod's node affinity/selector",
        [FILTER_PORT] = "node(s) didn't have free ports for the requested pod ports",
        [FILTER_SPREAD_LABEL] =
            "node(s) didn't match pod topology spread constraints (missing required label)",
        [FILTER_SPREAD] = "node(s) didn't match pod topology spread constraints",
        [FILTER_AFFINITY] = "node(s) didn't match pod affinity rules",
        [FILTER_ANTI_AFFINITY] = "node(s) didn't match pod anti-affinity rules",
        [FILTER_REPELLED] = "node(s) didn't satisfy existing pods anti-affinity rules",
    };
    string_list reasons = { 0 };

    if (verdict->volume || words[verdict->filter])
        vec_push(arena, &reasons,
                 verdict->volume ? verdict->volume->reason : words[verdict->filter]);
    vec_each(shortfall, &verdict->shortfalls)
        vec_push(arena, &reasons,
                 streq(shortfall->resource, "pods")
                     ? "Too many pods"
                     : arena_printf(arena, "Insufficient %s", shortfall->resource));
    return reasons;
}
