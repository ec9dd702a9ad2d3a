/* The scores of kube-scheduler's default plugins. Each is from 0 to 100 before its weight. */
#include "core/sim/scheduler/cycle_state.h"

#include "core/base/quantity.h"

#include <math.h>
#include <stdlib.h>

enum { FULL = 100, IGNORED = -1 };

struct range {
    int64_t least, most;
};

static struct range raw_range(const struct ranking *ranking, bool skip_ignored)
{
    struct range range = { INT64_MAX, INT64_MIN };

    for (size_t i = 0; i < ranking->count; i++) {
        if (skip_ignored && ranking->raw[i] == IGNORED)
            continue;
        range.least = min_int64(range.least, ranking->raw[i]);
        range.most = max_int64(range.most, ranking->raw[i]);
    }
    return range;
}

static void scale_to_most(struct ranking *ranking)
{
    int64_t most = raw_range(ranking, false).most;

    for (size_t i = 0; most > 0 && i < ranking->count; i++)
        ranking->raw[i] = FULL * ranking->raw[i] / most;
}

static const struct node *ranked_node(const struct cycle_state *state, size_t position)
{
    return state->sim->nodes.items[state->ranking->nodes[position]].node;
}

/* Each scorer fills `raw`, which starts as zeros, or returns false if it has nothing to say. */
static bool score_taints(struct cycle_state *state, struct ranking *ranking)
{
    if (!state->discouraged)
        return false;
    for (size_t i = 0; i < ranking->count; i++)
        ranking->raw[i] =
            state->tolerances[state->sim->nodes.items[ranking->nodes[i]].taint_set].discouraging;
    scale_to_most(ranking);
    for (size_t i = 0; i < ranking->count; i++)
        ranking->raw[i] = FULL - ranking->raw[i];
    return true;
}

static bool score_node_affinity(struct cycle_state *state, struct ranking *ranking)
{
    if (state->pod->rules->node_preferences.count == 0)
        return false;
    vec_each(preference, &state->pod->rules->node_preferences)
        for (size_t i = 0; i < ranking->count; i++)
            if (selector_matches(&preference->term, &ranked_node(state, i)->object))
                ranking->raw[i] += preference->weight;
    scale_to_most(ranking);
    return true;
}

static bool score_pod_affinity(struct cycle_state *state, struct ranking *ranking)
{
    struct range range;

    if (state->affinity_scores.count == 0)
        return false;
    vec_each(per_domain, &state->affinity_scores)
        for (size_t i = 0; i < ranking->count; i++)
            ranking->raw[i] += counts_at(per_domain, ranking->nodes[i]);
    range = raw_range(ranking, false);
    for (size_t i = 0; range.most > range.least && i < ranking->count; i++)
        ranking->raw[i] = (int64_t)(FULL * ((double)(ranking->raw[i] - range.least) /
                                            (double)(range.most - range.least)));
    return range.most > range.least;
}

/* The more domains there are to choose from, the more a pod in one of them weighs. */
static double spread_weight(const struct ranking *ranking, const struct topology *topology)
{
    bool by_host = streq(topology->key, LABEL_HOSTNAME);
    bool *seen = xcalloc(topology->domains + 1, sizeof(*seen));
    size_t domains = 0;

    for (size_t i = 0; i < ranking->count; i++) {
        size_t domain = min_size(topology->domain_of[ranking->nodes[i]], topology->domains);

        if (ranking->raw[i] != IGNORED) {
            domains += by_host || !seen[domain];
            seen[domain] = true;
        }
    }
    free(seen);
    return log((double)domains + 2);
}

static void add_crowding(const struct ranking *ranking, const struct spread_counts *entry,
                         double *sums)
{
    double weight = spread_weight(ranking, entry->per_domain.topology);

    for (size_t i = 0; i < ranking->count; i++)
        if (entry->per_domain.topology->domain_of[ranking->nodes[i]] != NO_DOMAIN)
            sums[i] += (double)counts_at(&entry->per_domain, ranking->nodes[i]) * weight +
                       (double)(entry->spread->max_skew - 1);
}

/* A node without the key of one of the pod's own constraints takes no part. */
static void ignore_other_nodes(struct ranking *ranking, const struct topology *topology)
{
    for (size_t i = 0; i < ranking->count; i++)
        if (topology->domain_of[ranking->nodes[i]] == NO_DOMAIN)
            ranking->raw[i] = IGNORED;
}

static int64_t spread_score(int64_t crowding, struct range range)
{
    if (crowding == IGNORED)
        return 0;
    return range.most == 0 ? FULL : FULL * (range.most + range.least - crowding) / range.most;
}

static bool score_spread(struct cycle_state *state, struct ranking *ranking)
{
    bool any = false;
    struct range range;
    double *sums;

    vec_each(entry, &state->spreads) {
        any |= !entry->spread->required;
        if (!entry->spread->required && !entry->spread->implied)
            ignore_other_nodes(ranking, entry->per_domain.topology);
    }
    if (!any)
        return false;
    sums = xcalloc(ranking->count, sizeof(*sums));
    vec_each(entry, &state->spreads)
        if (!entry->spread->required)
            add_crowding(ranking, entry, sums);
    for (size_t i = 0; i < ranking->count; i++)
        ranking->raw[i] = ranking->raw[i] == IGNORED ? IGNORED : (int64_t)(sums[i] + 0.5);
    free(sums);
    range = raw_range(ranking, true);
    for (size_t i = 0; i < ranking->count; i++)
        ranking->raw[i] = spread_score(ranking->raw[i], range);
    return true;
}

/* Leaves out those that no node has, and the extended ones that the pod does not request. */
static scored_list scored_among(struct arena *arena, const struct cycle_state *state,
                                const resource_list *weights)
{
    scored_list scored = { 0 };

    vec_each(weight, weights) {
        struct scored_resource resource = { sim_slot(&state->sim->slots, weight->name),
                                            weight->amount,
                                            resources_get(&state->pod->requests, weight->name) };

        if (resource.slot != NO_SLOT && resource.slot != SLOT_PODS &&
            (resource.wanted > 0 || resource.slot < SLOT_PODS ||
             streq(weight->name, "ephemeral-storage")))
            vec_push(arena, &scored, resource);
    }
    return scored;
}

static int64_t percent(int64_t part, int64_t all)
{
    return all <= INT64_MAX / FULL ? part * FULL / all : part / (all / FULL);
}

static int64_t shape_score(const struct scheduler_profile *profile, int64_t utilization)
{
    const struct shape_point *points = profile->shape.items;
    size_t at = 0;

    while (at + 1 < profile->shape.count && points[at].utilization < utilization)
        at++;
    if (at == 0 || points[at].utilization < utilization)
        return points[at].score;
    return points[at - 1].score + (points[at].score - points[at - 1].score) *
                                      (utilization - points[at - 1].utilization) /
                                      (points[at].utilization - points[at - 1].utilization);
}

/* CPU and memory count with a default for each container that requests none. */
static int64_t resource_score(const struct cycle_state *state, const struct sim_node *node,
                              const struct scored_resource *resource)
{
    int64_t all = node->allocatable[resource->slot], used = node->used[resource->slot];
    int64_t wanted = resource->wanted;

    if (resource->slot == SLOT_CPU) {
        used = node->scored.cpu;
        wanted = state->pod->scored_new.cpu;
    } else if (resource->slot == SLOT_MEMORY) {
        used = node->scored.memory;
        wanted = state->pod->scored_new.memory;
    }
    used = wanted >= all - used ? all : used + wanted;
    if (state->profile->strategy == LEAST_ALLOCATED)
        return percent(all - used, all);
    return state->profile->strategy == MOST_ALLOCATED
               ? percent(used, all)
               : shape_score(state->profile, percent(used, all));
}

static bool score_resources(struct cycle_state *state, struct ranking *ranking)
{
    bool by_shape = state->profile->strategy == REQUESTED_TO_CAPACITY_RATIO;

    if (!state->scored.items)
        state->scored = scored_among(state->arena, state, &state->profile->scored);
    for (size_t i = 0; i < ranking->count; i++) {
        const struct sim_node *node = state_node(state, ranking->nodes[i]);
        int64_t sum = 0, weights = 0;

        vec_each(resource, &state->scored) {
            int64_t score =
                node->allocatable[resource->slot] ? resource_score(state, node, resource) : -1;

            if (score > 0 || (score == 0 && !by_shape)) {
                sum += score * resource->weight;
                weights += resource->weight;
            }
        }
        /* The usual case spares a division. */
        if (weights == 2 && !by_shape)
            ranking->raw[i] = sum / 2;
        else if (weights > 0)
            ranking->raw[i] = by_shape ? (2 * sum + weights) / (2 * weights) : sum / weights;
    }
    return true;
}

static double fraction_used(const struct sim_node *node, const struct scored_resource *resource)
{
    double fraction = ((double)node->used[resource->slot] + (double)resource->wanted) /
                      (double)node->allocatable[resource->slot];

    return fraction > 1 ? 1 : fraction;
}

/* The standard deviation of the fractions that are used, rounded as the scheduler's sums are. */
static double imbalance(const struct sim_node *node, const scored_list *resources)
{
    double total = 0, first = 0, last = 0, squares = 0, count = 0;

    vec_each(resource, resources) {
        if (node->allocatable[resource->slot] == 0)
            continue;
        total += last = fraction_used(node, resource);
        first = count++ == 0 ? last : first;
    }
    if (count <= 2)
        return fabs((first - last) / 2);
    vec_each(resource, resources) {
        double gap =
            node->allocatable[resource->slot] ? fraction_used(node, resource) - total / count : 0;

        squares += gap * gap;
    }
    return sqrt(squares / count);
}

static bool score_balance(struct cycle_state *state, struct ranking *ranking)
{
    bool requests = false;

    if (!state->balanced.items)
        state->balanced = scored_among(state->arena, state, &state->profile->balanced);
    vec_each(resource, &state->balanced)
        requests |= resource->wanted > 0;
    for (size_t i = 0; requests && i < ranking->count; i++)
        ranking->raw[i] =
            (int64_t)((1 - imbalance(state_node(state, ranking->nodes[i]), &state->balanced)) *
                      FULL);
    return requests;
}

/* An image counts by its size and by the share of all nodes that hold it. */
static bool score_images(struct cycle_state *state, struct ranking *ranking)
{
    enum { LEAST_BYTES = 23 << 20, MOST_BYTES_EACH = 1000 << 20 };
    const int64_t least = LEAST_BYTES, most = (int64_t)state->pod->images.count * MOST_BYTES_EACH;
    bool any = false;

    vec_each(name, &state->pod->images) {
        const struct image_spread *image = sim_image(state->sim, *name);

        for (size_t i = 0; image->held && i < ranking->count; i++)
            if (image->held[ranking->nodes[i]])
                ranking->raw[i] = quantity_add(ranking->raw[i], image->weight);
        any |= image->held != NULL;
    }
    for (size_t i = 0; any && i < ranking->count; i++)
        ranking->raw[i] =
            FULL * (clamp_int64(ranking->raw[i], least, most) - least) / (most - least);
    return any;
}

static bool wins_draw(const struct cycle_state *state, size_t at, size_t best)
{
    const struct sim *sim = state->sim;
    const size_t *nodes = state->ranking->nodes;

    return sim->luck && sim_draw(sim, node_name(sim->nodes.items[nodes[at]].node)) >
                            sim_draw(sim, node_name(sim->nodes.items[nodes[best]].node));
}

size_t run_scores(struct cycle_state *state)
{
    static bool (*const scorers[SCORE_PLUGINS])(struct cycle_state *, struct ranking *) = {
        [SCORE_TAINTS] = score_taints,
        [SCORE_NODE_AFFINITY] = score_node_affinity,
        [SCORE_POD_AFFINITY] = score_pod_affinity,
        [SCORE_SPREAD] = score_spread,
        [SCORE_RESOURCES] = score_resources,
        [SCORE_BALANCE] = score_balance,
        [SCORE_IMAGES] = score_images,
    };
    const int64_t *weights = state->profile->weights;
    struct ranking *ranking = state->ranking;
    size_t best = 0;

    memset(ranking->scores, 0, ranking->count * sizeof(*ranking->scores));
    for (size_t i = 0; i < COUNT_OF(scorers); i++) {
        memset(ranking->raw, 0, ranking->count * sizeof(*ranking->raw));
        if (weights[i] > 0 && scorers[i](state, ranking))
            for (size_t at = 0; at < ranking->count; at++)
                ranking->scores[at] += weights[i] * ranking->raw[at];
    }
    for (size_t at = 1; at < ranking->count; at++)
        if (ranking->scores[at] > ranking->scores[best] ||
            (ranking->scores[at] == ranking->scores[best] && wins_draw(state, at, best)))
            best = at;
    return best;
}
