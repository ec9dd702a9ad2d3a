/* The scores of kube-scheduler's default profile. Each is from 0 to 100 before its weight. */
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

static int64_t percent_left(int64_t all, int64_t used, int64_t wanted)
{
    if (wanted >= all - used)
        return 0;
    return all <= INT64_MAX / FULL ? (all - used - wanted) * FULL / all
                                   : (all - used - wanted) / (all / FULL);
}

static bool score_room(struct cycle_state *state, struct ranking *ranking)
{
    struct cpu_memory wanted = state->pod->scored_new;

    for (size_t i = 0; i < ranking->count; i++) {
        const struct sim_node *node = state_node(state, ranking->nodes[i]);
        int64_t cpu = node->allocatable[SLOT_CPU], memory = node->allocatable[SLOT_MEMORY];
        int64_t sum = percent_left(cpu, node->scored.cpu, wanted.cpu) +
                      percent_left(memory, node->scored.memory, wanted.memory);

        ranking->raw[i] = cpu && memory ? sum / 2 : sum;
    }
    return true;
}

static double fraction_used(const struct sim_node *node, size_t slot, int64_t wanted)
{
    double fraction = ((double)node->used[slot] + (double)wanted) / (double)node->allocatable[slot];

    return fraction > 1 ? 1 : fraction;
}

static bool score_balance(struct cycle_state *state, struct ranking *ranking)
{
    int64_t cpu = resources_get(&state->pod->requests, "cpu");
    int64_t memory = resources_get(&state->pod->requests, "memory");

    for (size_t i = 0; (cpu || memory) && i < ranking->count; i++) {
        const struct sim_node *node = state_node(state, ranking->nodes[i]);
        double gap =
            node->allocatable[SLOT_CPU] && node->allocatable[SLOT_MEMORY]
                ? fraction_used(node, SLOT_CPU, cpu) - fraction_used(node, SLOT_MEMORY, memory)
                : 0;

        ranking->raw[i] = (int64_t)((1 - fabs(gap / 2)) * FULL);
    }
    return cpu || memory;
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
    static const struct {
        bool (*score)(struct cycle_state *, struct ranking *);
        int64_t weight;
    } scorers[] = {
        { score_taints, 3 }, { score_node_affinity, 2 }, { score_pod_affinity, 2 },
        { score_spread, 2 }, { score_room, 1 },          { score_balance, 1 },
        { score_images, 1 },
    };
    struct ranking *ranking = state->ranking;
    size_t best = 0;

    memset(ranking->scores, 0, ranking->count * sizeof(*ranking->scores));
    for (size_t i = 0; i < COUNT_OF(scorers); i++) {
        memset(ranking->raw, 0, ranking->count * sizeof(*ranking->raw));
        if (scorers[i].score(state, ranking))
            for (size_t at = 0; at < ranking->count; at++)
                ranking->scores[at] += scorers[i].weight * ranking->raw[at];
    }
    for (size_t at = 1; at < ranking->count; at++)
        if (ranking->scores[at] > ranking->scores[best] ||
            (ranking->scores[at] == ranking->scores[best] && wins_draw(state, at, best)))
            best = at;
    return best;
}
