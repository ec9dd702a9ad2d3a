/* Pod affinity, anti-affinity and topology spread: counts of other pods, by domain. */
#include "core/sim/scheduler/cycle_state.h"

static struct domain_counts counts_new(const struct cycle_state *state, const char *key)
{
    const struct topology *topology = sim_topology(state->sim, key);

    return (struct domain_counts){ topology,
                                   arena_alloc(state->arena, topology->domains, sizeof(int64_t)) };
}

static bool counts_cover(const struct domain_counts *per_domain, size_t node)
{
    return per_domain->topology->domain_of[node] != NO_DOMAIN;
}

int64_t counts_at(const struct domain_counts *per_domain, size_t node)
{
    return counts_cover(per_domain, node)
               ? per_domain->counts[per_domain->topology->domain_of[node]]
               : 0;
}

/* Returns what was added: nothing, for a node that is in no domain. */
static int64_t counts_add(struct domain_counts *per_domain, size_t node, int64_t amount)
{
    if (!counts_cover(per_domain, node))
        return 0;
    per_domain->counts[per_domain->topology->domain_of[node]] += amount;
    return amount;
}

static struct domain_counts *counts_for(struct cycle_state *state, domain_counts_list *all_counts,
                                        const char *key)
{
    vec_each(per_domain, all_counts)
        if (streq(per_domain->topology->key, key))
            return per_domain;
    vec_push(state->arena, all_counts, counts_new(state, key));
    return &all_counts->items[all_counts->count - 1];
}

static bool term_covers(const struct pod_term *term, const char *namespace, const label_map *labels)
{
    return strings_contain(&term->namespaces, namespace) ||
           selector_matches_labels(&term->namespace_selector, labels);
}

static bool term_matches(const struct pod_term *term, const struct pod *pod,
                         const label_map *home_labels)
{
    return selector_matches(&term->pods, &pod->object) &&
           term_covers(term, pod->object.id.namespace, home_labels);
}

static bool all_match(const pod_term_list *terms, const struct pod *pod,
                      const label_map *home_labels)
{
    vec_each(term, terms)
        if (!term_matches(term, pod, home_labels))
            return false;
    return terms->count > 0;
}

static bool same_owner(const struct object *a, const struct object *b)
{
    return streq(a->owner.name, b->owner.name) && streq(a->owner.kind, b->owner.kind);
}

static bool spread_counts(const struct spread *spread, const struct pod *pod,
                          const struct pod *other)
{
    const struct object *own = &pod->object, *object = &other->object;
    bool selected = spread->implied ? same_owner(own, object)
                                    : spread->pods.requirements.count > 0 &&
                                          selector_matches(&spread->pods, object);

    return selected && !object->terminating && streq(own->id.namespace, object->id.namespace);
}

static void spread_add(struct spread_counts *entry, size_t node, int sign)
{
    if (sign < 0)
        entry->at_least = 0;
    else if (entry->at_least > 0 && counts_at(&entry->per_domain, node) == entry->least)
        entry->at_least--;
    counts_add(&entry->per_domain, node, sign);
}

static bool spread_includes(const struct cycle_state *state, const struct spread_counts *entry,
                            size_t index)
{
    const struct spread *spread = entry->spread;
    const struct node *node = state->sim->nodes.items[index].node;

    vec_each(other, &state->spreads)
        if (other->spread->required == spread->required && (other == entry || !spread->implied) &&
            !counts_cover(&other->per_domain, index))
            return false;
    return (!spread->honours_affinity || pod_selects_node(state->pod, node)) &&
           (!spread->honours_taints || !taints_blocking(&node->taints, &state->pod->tolerations));
}

/* What the pod being placed thinks of another. */
static void apply_own_terms(struct cycle_state *state, struct bound_pod other,
                            const label_map *home_labels, int sign)
{
    const struct pod_rules *rules = state->pod->rules;

    vec_each(entry, &state->spreads)
        if (spread_counts(entry->spread, state->pod, other.pod) &&
            (entry->spread->implied ? spread_includes(state, entry, other.node)
                                    : entry->counted[other.node]))
            spread_add(entry, other.node, sign);
    if (all_match(&rules->affinity, other.pod, home_labels))
        vec_each(per_domain, &state->affinity)
            state->affinity_matches += counts_add(per_domain, other.node, sign);
    for (size_t i = 0; i < state->anti_affinity.count; i++)
        if (term_matches(&rules->anti_affinity.items[i], other.pod, home_labels))
            counts_add(&state->anti_affinity.items[i], other.node, sign);
    vec_each(term, &rules->preferences)
        if (term_matches(term, other.pod, home_labels))
            counts_add(counts_for(state, &state->affinity_scores, term->topology_key), other.node,
                       sign * term->weight);
}

/* A required term weighs 1. */
static void apply_terms(struct cycle_state *state, const pod_term_list *terms,
                        domain_counts_list *all_counts, size_t node, int sign)
{
    vec_each(term, terms)
        if (term_matches(term, state->pod, &state->home_labels))
            counts_add(counts_for(state, all_counts, term->topology_key), node,
                       sign * (term->weight ? term->weight : 1));
}

/* What another pod thinks of the one being placed. */
static void apply_their_terms(struct cycle_state *state, struct bound_pod other, int sign)
{
    const struct pod_rules *rules = other.pod->rules;

    apply_terms(state, &rules->anti_affinity, &state->existing_anti_affinity, other.node, sign);
    apply_terms(state, &rules->affinity, &state->affinity_scores, other.node, sign);
    apply_terms(state, &rules->preferences, &state->affinity_scores, other.node, sign);
}

void inter_pod_account(struct cycle_state *state, size_t node, const struct pod *pod, int sign)
{
    label_map labels = pod == state->pod
                           ? state->home_labels
                           : sim_namespace_labels(state->sim, pod->object.id.namespace);

    apply_own_terms(state, (struct bound_pod){ pod, node }, &labels, sign);
    apply_their_terms(state, (struct bound_pod){ pod, node }, sign);
}

static void add_spread(struct cycle_state *state, const struct spread *spread)
{
    struct domain_counts per_domain = counts_new(state, spread->topology_key);

    *vec_add(state->arena, &state->spreads) = (struct spread_counts){
        spread, per_domain, arena_alloc(state->arena, state->sim->nodes.count, sizeof(bool)),
        arena_alloc(state->arena, per_domain.topology->domains, sizeof(bool))
    };
}

static void prepare_spreads(struct cycle_state *state)
{
    static const struct spread defaults[] = {
        { .topology_key = LABEL_HOSTNAME,
          .max_skew = 3,
          .honours_affinity = true,
          .implied = true },
        { .topology_key = "topology.kubernetes.io/zone",
          .max_skew = 5,
          .honours_affinity = true,
          .implied = true },
    };
    const char *owner = state->pod->object.owner.kind;

    vec_each(spread, &state->pod->rules->spreads)
        add_spread(state, spread);
    if (state->spreads.count == 0 && (streq(owner, "ReplicaSet") || streq(owner, "StatefulSet")))
        for (size_t i = 0; i < COUNT_OF(defaults); i++)
            add_spread(state, &defaults[i]);
    /* The default ones only score, and count so few pods that each node is asked when it has one.
     */
    vec_each(entry, &state->spreads) {
        for (size_t node = 0; !entry->spread->implied && node < state->sim->nodes.count; node++) {
            size_t domain = entry->per_domain.topology->domain_of[node];

            if ((entry->counted[node] = spread_includes(state, entry, node))) {
                entry->domains += !entry->present[domain];
                entry->present[domain] = true;
            }
        }
    }
}

static bool looks_into(const struct cycle_state *state, const struct namespace_pods *group)
{
    const struct pod_rules *rules = state->pod->rules;
    const pod_term_list *lists[] = { &rules->affinity, &rules->anti_affinity, &rules->preferences };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each(term, lists[i])
            if (term_covers(term, group->namespace, &group->labels))
                return true;
    return state->spreads.count > 0 && streq(group->namespace, state->pod->object.id.namespace);
}

void inter_pod_prefilter(struct cycle_state *state)
{
    const struct pod_rules *rules = state->pod->rules;
    const struct sim_index *index = state->sim->index;
    const struct namespace_pods *home =
        map_get(&index->namespaces, state->pod->object.id.namespace);

    prepare_spreads(state);
    vec_each(term, &rules->affinity)
        vec_push(state->arena, &state->affinity, counts_new(state, term->topology_key));
    vec_each(term, &rules->anti_affinity)
        vec_push(state->arena, &state->anti_affinity, counts_new(state, term->topology_key));
    state->matches_own_affinity = all_match(&rules->affinity, state->pod, &state->home_labels);
    vec_each(group, &index->namespaces)
        if (looks_into(state, group))
            vec_each(bound, &group->pods)
                apply_own_terms(state, *bound, &group->labels, 1);
    if (home)
        vec_each(bound, &home->with_local_affinity)
            apply_their_terms(state, *bound, 1);
    vec_each(bound, &index->with_foreign_affinity)
        apply_their_terms(state, *bound, 1);
}

static int64_t least_count(struct spread_counts *entry)
{
    if (entry->domains < entry->spread->min_domains)
        return 0;
    if (entry->at_least > 0)
        return entry->least;
    for (size_t i = 0; i < entry->per_domain.topology->domains; i++) {
        if (entry->present[i] &&
            (entry->at_least == 0 || entry->per_domain.counts[i] < entry->least)) {
            entry->least = entry->per_domain.counts[i];
            entry->at_least = 0;
        }
        entry->at_least += entry->present[i] && entry->per_domain.counts[i] == entry->least;
    }
    return entry->least;
}

static enum filter filter_spread(struct cycle_state *state, struct spread_counts *entry,
                                 size_t node)
{
    const struct spread *spread = entry->spread;
    int64_t self = selector_matches(&spread->pods, &state->pod->object);

    if (!counts_cover(&entry->per_domain, node))
        return FILTER_SPREAD_LABEL;
    return counts_at(&entry->per_domain, node) + self - least_count(entry) > spread->max_skew
               ? FILTER_SPREAD
               : FILTER_PASSED;
}

static const char *occupied_key(const domain_counts_list *all_counts, size_t node)
{
    vec_each(per_domain, all_counts)
        if (counts_at(per_domain, node) > 0)
            return per_domain->topology->key;
    return NULL;
}

enum filter inter_pod_filter(struct cycle_state *state, size_t node, const char **topology_key)
{
    /* The first of a group that wants to be together may go anywhere. */
    bool is_first = state->affinity_matches == 0 && state->matches_own_affinity;
    enum filter filter;

    vec_each(entry, &state->spreads) {
        *topology_key = entry->spread->topology_key;
        if (entry->spread->required && (filter = filter_spread(state, entry, node)))
            return filter;
    }
    vec_each(per_domain, &state->affinity) {
        *topology_key = per_domain->topology->key;
        if (!counts_cover(per_domain, node) || (counts_at(per_domain, node) <= 0 && !is_first))
            return FILTER_AFFINITY;
    }
    if ((*topology_key = occupied_key(&state->anti_affinity, node)))
        return FILTER_ANTI_AFFINITY;
    return (*topology_key = occupied_key(&state->existing_anti_affinity, node)) ? FILTER_REPELLED
                                                                                : FILTER_PASSED;
}
