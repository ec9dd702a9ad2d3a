/* Whether one node can take the pod. */
#include "core/sim/scheduler/cycle_state.h"

static const struct taint cordon = { TAINT_UNSCHEDULABLE, "", EFFECT_NO_SCHEDULE };

static void prefilter_taints(struct cycle_state *state)
{
    const struct sim_index *index = state->sim->index;
    const toleration_list *tolerations = &state->pod->tolerations;

    state->tolerances =
        arena_alloc(state->arena, index->taint_sets.count, sizeof(struct tolerance));
    for (size_t i = 0; i < index->taint_sets.count; i++) {
        struct tolerance *tolerance = &state->tolerances[i];

        tolerance->blocking = taints_blocking(index->taint_sets.items[i], tolerations);
        vec_each(taint, index->taint_sets.items[i])
            tolerance->discouraging +=
                taint->effect == EFFECT_PREFER_NO_SCHEDULE && !tolerations_find(tolerations, taint);
        state->discouraged |= tolerance->discouraging > 0;
    }
}

struct cycle_state *cycle_state_new(struct arena *arena, const struct sim *sim,
                                    const struct pod *pod)
{
    struct cycle_state *state = arena_new(arena, struct cycle_state);

    *state = (struct cycle_state){ arena, sim, pod,
                                   sim_namespace_labels(sim, pod->object.id.namespace) };
    state->profile = scheduler_profile_for(sim->config, pod->scheduler);
    *vec_add(arena, &state->needs) = (struct need){ "pods", SLOT_PODS, 1 };
    vec_each(request, &pod->requests)
        if (request->amount > 0)
            *vec_add(arena, &state->needs) =
                (struct need){ request->name, sim_slot(&sim->slots, request->name),
                               request->amount };
    prefilter_taints(state);
    volumes_prefilter(state);
    devices_prefilter(state);
    inter_pod_prefilter(state);
    return state;
}

const struct sim_node *state_node(const struct cycle_state *state, size_t node)
{
    return state->assumed && state->assumed[node] ? state->assumed[node]
                                                  : &state->sim->nodes.items[node];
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

void state_assume(struct cycle_state *state, size_t node, const struct pod *pod, int sign)
{
    const struct sim *sim = state->sim;

    if (!state->assumed)
        state->assumed = arena_alloc(state->arena, sim->nodes.count, sizeof(*state->assumed));
    if (!state->assumed[node])
        state->assumed[node] = private_copy(state->arena, &sim->nodes.items[node]);
    node_account(state->arena, state->assumed[node], pod, sign);
    inter_pod_account(state, node, pod, sign);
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

const char *overdrawn_share(const struct node *node, const struct pod *pod)
{
    vec_each(device, &node->single_replica)
        if (pod_largest_request(pod, *device) > 1)
            return *device;
    return NULL;
}

/* The filters that look at the node alone. */
static inline enum filter filter_node(const struct node *node, const struct pod *pod, bool cordoned,
                                      const struct taint *blocking, struct filter_result *result)
{
    const term_list *terms = &pod->rules->node_affinity;

    if (terms->count > 0 && terms_exclude_by_name(terms, node_name(node)))
        return FILTER_NAME;
    if (cordoned && !tolerations_find(&pod->tolerations, &cordon))
        return FILTER_CORDON;
    if ((result->taint = blocking))
        return FILTER_TAINT;
    if (pod->node_selector.count > 0 &&
        (result->label = labels_mismatch(&node->object.labels, &pod->node_selector)))
        return FILTER_SELECTOR;
    if (terms->count > 0 && !terms_match(terms, &node->object))
        return FILTER_SELECTOR;
    if (node->single_replica.count > 0 && (result->device = overdrawn_share(node, pod)))
        return FILTER_SHARING;
    return FILTER_PASSED;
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
static bool has_room(struct cycle_state *state, const struct sim_node *node,
                     struct filter_result *detailed)
{
    vec_each(need, &state->needs) {
        int64_t free =
            need->slot == NO_SLOT ? 0 : node->allocatable[need->slot] - node->used[need->slot];

        if (need->amount <= free)
            continue;
        if (!detailed)
            return false;
        *vec_add(state->arena, &detailed->shortfalls) =
            (struct shortfall){ need->resource, need->amount, max_int64(free, 0) };
    }
    return !detailed || detailed->shortfalls.count == 0;
}

static enum filter filter_pod(struct cycle_state *state, size_t index,
                              struct filter_result *detailed)
{
    const struct sim_node *node = state_node(state, index);
    struct filter_result unused, *result = detailed ? detailed : &unused;
    enum filter filter;

    if ((result->devices = state->unusable_claims))
        return FILTER_DEVICE_CLAIM;
    if ((result->volume = state->unusable))
        return FILTER_CLAIM;
    if ((filter = filter_node(node->node, state->pod, node->node->cordoned,
                              state->tolerances[node->taint_set].blocking, result)))
        return filter;
    if ((result->port = taken_port(node, state->pod)))
        return FILTER_PORT;
    if (!has_room(state, node, detailed))
        return FILTER_RESOURCES;
    vec_each(volume, &state->volumes) {
        if (volume->fails_everywhere || !terms_match(&volume->terms, &node->node->object)) {
            result->volume = volume;
            return FILTER_VOLUME;
        }
    }
    filter = inter_pod_filter(state, index, &result->topology_key);
    return filter || !state->claims ? filter : devices_filter(state, index, detailed);
}

void state_assume_nominees(struct cycle_state *state, size_t node, int sign)
{
    vec_each(nominee, &state->sim->nodes.items[node].nominees)
        if ((*nominee)->priority >= state->pod->priority &&
            !target_equal((*nominee)->object.id, state->pod->object.id))
            state_assume(state, node, *nominee, sign);
}

enum filter run_filters(struct cycle_state *state, size_t node, struct filter_result *result)
{
    const struct sim_node *host = &state->sim->nodes.items[node];
    enum filter filter = FILTER_PASSED;

    if (result)
        *result = (struct filter_result){ host, state->pod };
    if (host->nominees.count > 0) {
        state_assume_nominees(state, node, 1);
        filter = filter_pod(state, node, result);
        state_assume_nominees(state, node, -1);
    }
    filter = filter ? filter : filter_pod(state, node, result);
    if (result)
        result->filter = filter;
    return filter;
}

bool sim_fits_on(const struct sim *sim, const struct pod *pod, const struct sim_node *node)
{
    struct arena scratch = { 0 };
    enum filter filter =
        run_filters(cycle_state_new(&scratch, sim, pod), (size_t)(node - sim->nodes.items), NULL);

    arena_release(&scratch);
    return filter == FILTER_PASSED;
}

const struct taint *lasting_obstacle(const struct node *node, const struct pod *pod)
{
    vec_each(taint, &node->taints)
        if (taint_repels(taint) && !tolerations_find(&pod->tolerations, taint) &&
            !taint_is_transient(taint))
            return taint;
    return NULL;
}

static void check_idle_room(struct arena *arena, struct filter_result *result,
                            const struct node *node, const char *resource, int64_t wanted)
{
    int64_t all = resources_get(&node->allocatable, resource);

    if (wanted > all) {
        vec_push(arena, &result->shortfalls, ((struct shortfall){ resource, wanted, all }));
        result->filter = FILTER_RESOURCES;
    }
}

struct filter_result sim_filter_idle(struct arena *arena, const struct node *node,
                                     const struct pod *pod)
{
    struct filter_result result = { .pod = pod };

    if ((result.filter = filter_node(node, pod, false, lasting_obstacle(node, pod), &result)))
        return result;
    check_idle_room(arena, &result, node, "pods", 1);
    vec_each(request, &pod->requests)
        check_idle_room(arena, &result, node, request->name, request->amount);
    return result;
}

string_list filter_reasons(struct arena *arena, const struct filter_result *result)
{
    static const char *const words[] = {
        [FILTER_NAME] = "node(s) didn't satisfy plugin(s) [NodeAffinity]",
        [FILTER_CORDON] = "node(s) were unschedulable",
        [FILTER_TAINT] = "node(s) had untolerated taint(s)",
        [FILTER_SELECTOR] = "node(s) didn't match Pod's node affinity/selector",
        [FILTER_SHARING] = "maximum request size for shared resources is 1",
        [FILTER_PORT] = "node(s) didn't have free ports for the requested pod ports",
        [FILTER_SPREAD_LABEL] =
            "node(s) didn't match pod topology spread constraints (missing required label)",
        [FILTER_SPREAD] = "node(s) didn't match pod topology spread constraints",
        [FILTER_AFFINITY] = "node(s) didn't match pod affinity rules",
        [FILTER_ANTI_AFFINITY] = "node(s) didn't match pod anti-affinity rules",
        [FILTER_REPELLED] = "node(s) didn't satisfy existing pods anti-affinity rules",
        [FILTER_DEVICE_ERROR] = NULL,
    };
    static const char *const device_words[] = {
        [DRA_NO_DEVICES] = "cannot allocate all claims",
        [DRA_CLAIM_FULL] = "resourceclaim in use",
        [DRA_ELSEWHERE] = "resourceclaim not available on the node",
    };
    string_list reasons = { 0 };

    if (result->filter == FILTER_DEVICES)
        vec_push(arena, &reasons, device_words[result->devices->verdict.outcome]);
    if (result->devices && result->devices->verdict.outcome == DRA_CLASS_MISSING)
        vec_push(arena, &reasons, result->devices->verdict.why);
    if (result->volume || words[result->filter])
        vec_push(arena, &reasons, result->volume ? result->volume->reason : words[result->filter]);
    vec_each(shortfall, &result->shortfalls)
        vec_push(arena, &reasons,
                 streq(shortfall->resource, "pods")
                     ? "Too many pods"
                     : arena_printf(arena, "Insufficient %s", shortfall->resource));
    return reasons;
}
