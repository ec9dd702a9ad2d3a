/* Pod affinity, anti-affinity and topology spread: counts of other pods, by domain. */
#include "core/sim/scheduler/cycle_state.h"

static struct tally tally_new(const struct attempt *attempt, const char *key)
{
    const struct topology *topology = sim_topology(attempt->sim, key);

    return (struct tally){ topology,
                           arena_alloc(attempt->arena, topology->domains, sizeof(int64_t)) };
}

static bool tally_covers(const struct tally *tally, size_t node)
{
    return tally->topology->domain_of[node] != NO_DOMAIN;
}

int64_t tally_at(const struct tally *tally, size_t node)
{
    return tally_covers(tally, node) ? tally->counts[tally->topology->domain_of[node]] : 0;
}

/* Returns what was added: nothing, for a node that is in no domain. */
static int64_t tally_add(struct tally *tally, size_t node, int64_t amount)
{
    if (!tally_covers(tally, node))
        return 0;
    tally->counts[tally->topology->domain_of[node]] += amount;
    return amount;
}

static struct tally *tally_for(struct attempt *attempt, tally_list *tallies, const char *key)
{
    vec_each(tally, tallies)
        if (streq(tally->topology->key, key))
            return tally;
    vec_push(attempt->arena, tallies, tally_new(attempt, key));
    return &tallies->items[tallies->count - 1];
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

static void spread_add(struct spread_tally *entry, size_t node, int sign)
{
    if (sign < 0)
        entry->at_least = 0;
    else if (entry->at_least > 0 && tally_at(&entry->tally, node) == entry->least)
        entry->at_least--;
    tally_add(&entry->tally, node, sign);
}

/* What the pod being placed thinks of another. */
static void apply_own_terms(struct attempt *attempt, struct resident other,
                            const label_map *home_labels, int sign)
{
    const struct pod_rules *rules = attempt->pod->rules;

    vec_each(entry, &attempt->spreads)
        if (entry->counted[other.node] && spread_counts(entry->spread, attempt->pod, other.pod))
            spread_add(entry, other.node, sign);
    if (all_match(&rules->affinity, other.pod, home_labels))
        vec_each(tally, &attempt->affinity)
            attempt->companions += tally_add(tally, other.node, sign);
    for (size_t i = 0; i < attempt->anti_affinity.count; i++)
        if (term_matches(&rules->anti_affinity.items[i], other.pod, home_labels))
            tally_add(&attempt->anti_affinity.items[i], other.node, sign);
    vec_each(term, &rules->preferences)
        if (term_matches(term, other.pod, home_labels))
            tally_add(tally_for(attempt, &attempt->attraction, term->topology_key), other.node,
                      sign * term->weight);
}

/* A required term weighs 1. */
static void apply_terms(struct attempt *attempt, const pod_term_list *terms, tally_list *tallies,
                        size_t node, int sign)
{
    vec_each(term, terms)
        if (term_matches(term, attempt->pod, &attempt->home_labels))
            tally_add(tally_for(attempt, tallies, term->topology_key), node,
                      sign * (term->weight ? term->weight : 1));
}

/* What another pod thinks of the one being placed. */
static void apply_their_terms(struct attempt *attempt, struct resident other, int sign)
{
    const struct pod_rules *rules = other.pod->rules;

    apply_terms(attempt, &rules->anti_affinity, &attempt->repulsion, other.node, sign);
    apply_terms(attempt, &rules->affinity, &attempt->attraction, other.node, sign);
    apply_terms(attempt, &rules->preferences, &attempt->attraction, other.node, sign);
}

void neighbours_account(struct attempt *attempt, size_t node, const struct pod *pod, int sign)
{
    label_map labels = pod == attempt->pod
                           ? attempt->home_labels
                           : sim_namespace_labels(attempt->sim, pod->object.id.namespace);

    apply_own_terms(attempt, (struct resident){ pod, node }, &labels, sign);
    apply_their_terms(attempt, (struct resident){ pod, node }, sign);
}

static bool spread_includes(const struct attempt *attempt, const struct spread_tally *entry,
                            size_t index)
{
    const struct spread *spread = entry->spread;
    const struct node *node = attempt->sim->nodes.items[index].node;

    vec_each(other, &attempt->spreads)
        if (other->spread->required == spread->required && (other == entry || !spread->implied) &&
            !tally_covers(&other->tally, index))
            return false;
    return (!spread->honours_affinity || pod_selects_node(attempt->pod, node)) &&
           (!spread->honours_taints || !taints_blocking(&node->taints, &attempt->pod->tolerations));
}

static void add_spread(struct attempt *attempt, const struct spread *spread)
{
    struct tally tally = tally_new(attempt, spread->topology_key);

    *vec_add(attempt->arena, &attempt->spreads) =
        (struct spread_tally){ spread, tally,
                               arena_alloc(attempt->arena, attempt->sim->nodes.count, sizeof(bool)),
                               arena_alloc(attempt->arena, tally.topology->domains, sizeof(bool)) };
}

static void prepare_spreads(struct attempt *attempt)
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
    const char *owner = attempt->pod->object.owner.kind;

    vec_each(spread, &attempt->pod->rules->spreads)
        add_spread(attempt, spread);
    if (attempt->spreads.count == 0 && (streq(owner, "ReplicaSet") || streq(owner, "StatefulSet")))
        for (size_t i = 0; i < COUNT_OF(defaults); i++)
            add_spread(attempt, &defaults[i]);
    vec_each(entry, &attempt->spreads) {
        for (size_t node = 0; node < attempt->sim->nodes.count; node++) {
            size_t domain = entry->tally.topology->domain_of[node];

            if ((entry->counted[node] = spread_includes(attempt, entry, node))) {
                entry->domains += !entry->present[domain];
                entry->present[domain] = true;
            }
        }
    }
}

static bool looks_into(const struct attempt *attempt, const struct tenancy *tenancy)
{
    const struct pod_rules *rules = attempt->pod->rules;
    const pod_term_list *lists[] = { &rules->affinity, &rules->anti_affinity, &rules->preferences };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each(term, lists[i])
            if (term_covers(term, tenancy->namespace, &tenancy->labels))
                return true;
    return attempt->spreads.count > 0 &&
           streq(tenancy->namespace, attempt->pod->object.id.namespace);
}

void neighbours_survey(struct attempt *attempt)
{
    const struct pod_rules *rules = attempt->pod->rules;
    const struct sim_index *index = attempt->sim->index;
    const struct tenancy *home = map_get(&index->tenancies, attempt->pod->object.id.namespace);

    prepare_spreads(attempt);
    vec_each(term, &rules->affinity)
        vec_push(attempt->arena, &attempt->affinity, tally_new(attempt, term->topology_key));
    vec_each(term, &rules->anti_affinity)
        vec_push(attempt->arena, &attempt->anti_affinity, tally_new(attempt, term->topology_key));
    attempt->own_companion = all_match(&rules->affinity, attempt->pod, &attempt->home_labels);
    vec_each(tenancy, &index->tenancies)
        if (looks_into(attempt, tenancy))
            vec_each(resident, &tenancy->residents)
                apply_own_terms(attempt, *resident, &tenancy->labels, 1);
    if (home)
        vec_each(resident, &home->with_local_affinity)
            apply_their_terms(attempt, *resident, 1);
    vec_each(resident, &index->with_foreign_affinity)
        apply_their_terms(attempt, *resident, 1);
}

static int64_t least_count(struct spread_tally *entry)
{
    if (entry->domains < entry->spread->min_domains)
        return 0;
    if (entry->at_least > 0)
        return entry->least;
    for (size_t i = 0; i < entry->tally.topology->domains; i++) {
        if (entry->present[i] && (entry->at_least == 0 || entry->tally.counts[i] < entry->least)) {
            entry->least = entry->tally.counts[i];
            entry->at_least = 0;
        }
        entry->at_least += entry->present[i] && entry->tally.counts[i] == entry->least;
    }
    return entry->least;
}

static enum filter judge_spread(struct attempt *attempt, struct spread_tally *entry, size_t node)
{
    const struct spread *spread = entry->spread;
    int64_t self = selector_matches(&spread->pods, &attempt->pod->object);

    if (!tally_covers(&entry->tally, node))
        return FILTER_SPREAD_LABEL;
    return tally_at(&entry->tally, node) + self - least_count(entry) > spread->max_skew
               ? FILTER_SPREAD
               : FILTER_PASSED;
}

static const char *occupied_key(const tally_list *tallies, size_t node)
{
    vec_each(tally, tallies)
        if (tally_at(tally, node) > 0)
            return tally->topology->key;
    return NULL;
}

enum filter neighbours_judge(struct attempt *attempt, size_t node, const char **topology_key)
{
    /* The first of a group that wants to be together may go anywhere. */
    bool is_first = attempt->companions == 0 && attempt->own_companion;
    enum filter filter;

    vec_each(entry, &attempt->spreads) {
        *topology_key = entry->spread->topology_key;
        if (entry->spread->required && (filter = judge_spread(attempt, entry, node)))
            return filter;
    }
    vec_each(tally, &attempt->affinity) {
        *topology_key = tally->topology->key;
        if (!tally_covers(tally, node) || (tally_at(tally, node) <= 0 && !is_first))
            return FILTER_AFFINITY;
    }
    if ((*topology_key = occupied_key(&attempt->anti_affinity, node)))
        return FILTER_ANTI_AFFINITY;
    return (*topology_key = occupied_key(&attempt->repulsion, node)) ? FILTER_REPELLED
                                                                     : FILTER_PASSED;
}
