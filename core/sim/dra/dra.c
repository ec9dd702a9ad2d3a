/* Which claims have which devices, and which pods have which claims. */
#include "core/sim/dra/dra.h"

#include "core/model/kubernetes/pod_claims.h"

/* Either a claim as it was, or a binding that came or went. */
struct dra_change {
    struct claim *claim;
    struct claim before;
    binding_list *bindings;
    struct claim_binding *removed; /* NULL if the last was added */
    size_t position;
};

static void count_takers(struct dra *dra, const struct claim *claim, bool takes)
{
    if (!claim->allocation)
        return;
    vec_each(grant, &claim->allocation->grants) {
        struct device_use *use = grant->use;

        if (grant->admin_access)
            continue;
        use->takers = takes ? use->takers + 1 : use->takers - 1;
        use->holder = takes ? claim : use->holder;
        ++*(use->home ? &use->home->changes : &dra->shared_changes);
    }
}

static void set_claim(struct dra *dra, struct claim *claim, struct claim state)
{
    bool differs = claim->allocation != state.allocation;

    if (differs)
        count_takers(dra, claim, false);
    *claim = state;
    if (differs)
        count_takers(dra, claim, true);
}

static void change_claim(struct dra *dra, struct claim *claim, struct claim state)
{
    *vec_add(dra->arena, &dra->changes) = (struct dra_change){ claim, *claim };
    set_claim(dra, claim, state);
}

static const struct allocation *read_allocation(struct dra *dra, const json_t *doc)
{
    struct allocation *allocation;

    if (!json_is_object(doc))
        return NULL;
    allocation = arena_new(dra->arena, struct allocation);
    doc_each(result, doc_at(doc, "devices.results")) {
        struct device_grant grant = { NULL,
                                      doc_text(result, "request"),
                                      doc_text(result, "driver"),
                                      doc_text(result, "pool"),
                                      doc_text(result, "device"),
                                      doc_flag(result, "adminAccess", false) };

        grant.use = device_use_of(dra->slices, grant.driver, grant.pool, grant.device);
        vec_push(dra->arena, &allocation->grants, grant);
    }
    vec_push(dra->arena, &allocation->selectors,
             terms_decode(dra->arena, doc_at(doc, "nodeSelector")));
    return allocation;
}

struct claim *dra_claim(const struct dra *dra, const struct object *object)
{
    return &dra->claims[cluster_position(dra->cluster, KIND_RESOURCE_CLAIM, object->id.namespace,
                                         object->id.name)];
}

static bool binding_has(const struct claim_binding *binding, const struct claim *claim)
{
    vec_each(known, &binding->claims)
        if (*known == claim)
            return true;
    return false;
}

static void add_user(struct dra *dra, struct claim_binding *binding, struct claim *claim)
{
    if (binding_has(binding, claim))
        return;
    claim->users++;
    claim->user = binding->pod;
    vec_push(dra->arena, &binding->claims, claim);
}

/* `bindings->count` if it is not there. */
static size_t position_of(const binding_list *bindings, const struct pod *pod)
{
    for (size_t i = bindings->count; i-- > 0;)
        if (bindings->items[i]->pod == pod)
            return i;
    return bindings->count;
}

/* A reservation for anything but a bound pod with claims is never given up. */
static void add_reservations(struct dra *dra, struct claim *claim)
{
    doc_each(consumer, doc_at(claim->object->doc, "status.reservedFor")) {
        const struct pod *pod = reserving_pod(dra->cluster, claim->object, consumer);
        size_t node = pod ? set_position(&dra->slices->nodes.set, pod->node_name) : NOT_IN_SET;
        const binding_list *bindings = node == NOT_IN_SET ? NULL : &dra->bindings[node];

        if (bindings && position_of(bindings, pod) < bindings->count)
            add_user(dra, bindings->items[position_of(bindings, pod)], claim);
        else if (!pod || !pod_is_finished(pod))
            claim->users++;
    }
}

static void add_bound_pod(struct dra *dra, const struct pod *pod)
{
    struct claim_binding *binding = arena_new(dra->arena, struct claim_binding);
    size_t node = set_position(&dra->slices->nodes.set, pod->node_name);

    binding->pod = pod;
    vec_each(entry, &pod->rules->device_claims) {
        const struct object *object = claim_of_pod(dra->cluster, pod, entry);

        if (object)
            add_user(dra, binding, dra_claim(dra, object));
    }
    if (node != NOT_IN_SET)
        vec_push(dra->arena, &dra->bindings[node], binding);
}

/* Files may have been made without a kind, so having none of it counts only if `looks_complete`. */
static const char *why_unknown(struct dra *dra, enum kind_id id, bool looks_complete)
{
    const struct cluster *cluster = dra->cluster;

    if (!cluster_knows(cluster, KIND_BIT(id)))
        return arena_printf(dra->arena, "%s could not be read", kind_get(id)->plural);
    if (cluster->recorded && cluster_serves(cluster, id) && cluster_count(cluster, id) == 0 &&
        !looks_complete)
        return arena_printf(dra->arena, "the files hold no %s", kind_get(id)->plural);
    return NULL;
}

struct dra *dra_new(struct arena *arena, const struct cluster *cluster, struct object_span nodes)
{
    struct object_span claims = cluster_span(cluster, KIND_RESOURCE_CLAIM);
    bool has_classes = cluster_count(cluster, KIND_DEVICE_CLASS) > 0;
    bool has_slices = cluster_count(cluster, KIND_RESOURCE_SLICE) > 0;
    bool used = false, generated = false;
    struct dra *dra = arena_new(arena, struct dra);

    *dra = (struct dra){ arena, cluster, slice_index_new(arena, cluster, nodes) };
    dra->reader = (struct spec_reader){ arena, cluster, dra->slices,
                                        why_unknown(dra, KIND_DEVICE_CLASS, false) };
    dra->claims = arena_alloc(arena, claims.count, sizeof(*dra->claims));
    dra->templates =
        arena_alloc(arena, cluster_count(cluster, KIND_CLAIM_TEMPLATE), sizeof(*dra->templates));
    dra->bindings = arena_alloc(arena, nodes.count, sizeof(*dra->bindings));
    for (size_t i = 0; i < claims.count; i++) {
        const struct object *object = claims.items[i];

        set_claim(dra, &dra->claims[i],
                  (struct claim){ object, NULL,
                                  read_allocation(dra, doc_at(object->doc, "status.allocation")) });
        generated |= streq(object->owner.kind, "Pod");
    }
    cluster_each(object, cluster, KIND_POD) {
        if (pod_has_claims(as_pod(object)) && pod_holds_resources(as_pod(object))) {
            add_bound_pod(dra, as_pod(object));
            used = true;
        }
    }
    for (size_t i = 0; i < claims.count; i++)
        add_reservations(dra, &dra->claims[i]);
    dra->claims_unknown =
        why_unknown(dra, KIND_RESOURCE_CLAIM, (has_slices || has_classes) && !used);
    dra->templates_unknown = why_unknown(dra, KIND_CLAIM_TEMPLATE, has_classes && !generated);
    dra->devices_unknown =
        text_or(why_unknown(dra, KIND_RESOURCE_SLICE, has_classes), dra->claims_unknown);
    return dra;
}

struct device_grant grant_of(const struct pick *pick)
{
    const struct device *device = pick->device;

    return (struct device_grant){ NULL,
                                  pick->alternative->name,
                                  device->slice->driver,
                                  device->slice->pool,
                                  device->name,
                                  pick->alternative->admin_access,
                                  device->use };
}

static const struct allocation *allocation_of(struct arena *arena, const pick_list *picks,
                                              size_t claim, const struct object *node)
{
    struct allocation *allocation = arena_new(arena, struct allocation);

    vec_each(pick, picks) {
        const struct slice *slice = pick->device->slice;

        if (pick->claim != claim)
            continue;
        vec_push(arena, &allocation->grants, grant_of(pick));
        if (*slice->node || slice->is_per_device)
            allocation->node = node->id.name;
        else
            vec_push(arena, &allocation->selectors, slice->terms);
    }
    return allocation;
}

bool allocation_reaches(const struct allocation *allocation, const struct object *node)
{
    vec_each(terms, &allocation->selectors)
        if (!terms_match(terms, node))
            return false;
    return !allocation->node || streq(allocation->node, node->id.name);
}

void dra_bind(struct dra *dra, size_t node, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct claim_needs *needs = claim_needs_of(&scratch, dra, pod);
    struct claim_binding *binding = arena_new(dra->arena, struct claim_binding);
    struct allocation_problem problem = needs_problem(needs, node, false);
    struct dra_verdict verdict = needs_prefilter(needs);
    pick_list picks = { 0 };
    size_t open = 0;

    if (verdict.outcome == DRA_FITS)
        verdict = allocate_claims(&scratch, &problem, &picks);
    *binding = (struct claim_binding){ pod, .doubt = text_or(needs->doubt, verdict.doubt) };
    vec_each(need, &needs->claims) {
        struct claim *claim = need->shared ? need->shared : arena_new(dra->arena, struct claim);
        struct claim state = { claim->object, need->spec, claim->allocation, pod,
                               claim->users + !binding_has(binding, claim) };

        if (!claim->allocation && verdict.outcome == DRA_FITS)
            state.allocation = allocation_of(dra->arena, &picks, open++, problem.node->node);
        change_claim(dra, claim, state);
        vec_push(dra->arena, &binding->claims, claim);
    }
    vec_push(dra->arena, &dra->bindings[node], binding);
    *vec_add(dra->arena, &dra->changes) = (struct dra_change){ .bindings = &dra->bindings[node] };
    arena_release(&scratch);
}

const struct claim_binding *dra_binding(const struct dra *dra, size_t node, const struct pod *pod)
{
    const binding_list *bindings = &dra->bindings[node];
    size_t at = position_of(bindings, pod);

    return at < bindings->count ? bindings->items[at] : NULL;
}

void dra_unbind(struct dra *dra, size_t node, const struct pod *pod)
{
    binding_list *bindings = &dra->bindings[node];
    size_t at = position_of(bindings, pod);
    struct claim_binding earlier;

    if (at == bindings->count)
        return;
    earlier = *bindings->items[at];
    while (earlier.claims.count > 0) {
        struct claim *claim = earlier.claims.items[--earlier.claims.count];
        struct claim state = *claim;

        if (binding_has(&earlier, claim))
            continue;
        if (--state.users == 0)
            state.allocation = NULL;
        change_claim(dra, claim, state);
    }
    *vec_add(dra->arena, &dra->changes) =
        (struct dra_change){ .bindings = bindings, bindings->items[at], at };
    bindings->count--;
    memmove(bindings->items + at, bindings->items + at + 1,
            (bindings->count - at) * sizeof(*bindings->items));
}

void dra_rollback(struct dra *dra, size_t changes)
{
    while (dra->changes.count > changes) {
        const struct dra_change *change = &dra->changes.items[--dra->changes.count];
        binding_list *bindings = change->bindings;

        if (change->claim) {
            set_claim(dra, change->claim, change->before);
        } else if (!change->removed) {
            bindings->count--;
        } else {
            memmove(bindings->items + change->position + 1, bindings->items + change->position,
                    (bindings->count++ - change->position) * sizeof(*bindings->items));
            bindings->items[change->position] = change->removed;
        }
    }
}
