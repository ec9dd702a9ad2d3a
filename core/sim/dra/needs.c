/* A pod's claims, and how they stand to each node. */
#include "core/sim/dra/dra.h"

#include "core/model/kubernetes/pod_claims.h"

/* One node's verdict for one list of open claims, which holds until its devices change hands. */
struct verdict_memo {
    uint64_t stamp;
    struct dra_verdict verdict;
};

static const struct claim_spec *template_spec(struct dra *dra, const char *namespace,
                                              const char *name)
{
    const struct object *object = cluster_find(dra->cluster, KIND_CLAIM_TEMPLATE, namespace, name);
    const struct claim_spec **spec;

    if (!object)
        return NULL;
    spec = &dra->templates[cluster_position(dra->cluster, KIND_CLAIM_TEMPLATE, namespace, name)];
    return *spec = *spec ? *spec : claim_spec_of(&dra->reader, object);
}

/* NULL if there is none. */
static struct claim *stored_claim(struct dra *dra, const struct pod *pod,
                                  const struct pod_claim *entry)
{
    const struct object *object = claim_of_pod(dra->cluster, pod, entry);
    struct claim *claim;

    if (!object)
        return NULL;
    claim = dra_claim(dra, object);
    if (!claim->spec)
        claim->spec = claim_spec_of(&dra->reader, object);
    return claim;
}

/* It has no spec if what it names is not there. */
static struct claim_need need_of(struct dra *dra, const struct pod *pod,
                                 const struct pod_claim *entry)
{
    struct claim *claim = stored_claim(dra, pod, entry);
    struct claim_need need = { entry->name };

    if (!*entry->template) {
        if (claim && !claim->object->terminating)
            need = (struct claim_need){ entry->name, claim, claim->spec };
        return need;
    }
    /* A pod that has a node stands for its replacement, which gets a claim of its own. */
    if (claim && !*pod->node_name)
        return (struct claim_need){ entry->name, claim->allocation ? claim : NULL, claim->spec };
    need.spec = template_spec(dra, pod->object.id.namespace, entry->template);
    if (!need.spec && claim && dra->templates_unknown)
        need.spec = claim->spec;
    return need;
}

static const char *note_doubt(struct dra *dra, const char *doubt)
{
    size_t at = doubt ? set_position(&dra->doubts, doubt) : NOT_IN_SET;

    if (doubt && at == NOT_IN_SET)
        at = set_intern(dra->arena, &dra->doubts, arena_strdup(dra->arena, doubt));
    return doubt ? dra->doubts.keys.items[at] : NULL;
}

struct claim_needs *claim_needs_of(struct arena *arena, struct dra *dra, const struct pod *pod)
{
    struct claim_needs *needs = arena_new(arena, struct claim_needs);

    *needs = (struct claim_needs){ arena, dra };
    vec_each(entry, &pod->rules->device_claims) {
        struct claim_need need = need_of(dra, pod, entry);
        const char *unknown = *entry->template ? dra->templates_unknown : dra->claims_unknown;

        if (need.spec)
            vec_push(arena, &needs->claims, need);
        else if (unknown)
            needs->doubt =
                note_doubt(dra, arena_printf(arena, "the devices of the claim %s%s, since %s",
                                             *entry->template ? "template " : "",
                                             text_or(entry->template, entry->claim), unknown));
        else if (!needs->missing)
            needs->missing = entry;
        if (need.spec && need.spec->falls_back_on_all)
            note_doubt(dra, "that schedulers later than 1.34 may differ where an alternative after "
                            "the first asks for all devices");
    }
    if (!needs->doubt && dra->devices_unknown)
        needs->doubt = note_doubt(
            dra, arena_printf(arena, "which DRA devices are free, since %s", dra->devices_unknown));
    return needs;
}

bool needs_share(const struct claim_needs *needs)
{
    return needs_most_pods(needs) < INT64_MAX;
}

int64_t needs_most_pods(const struct claim_needs *needs)
{
    int64_t most = INT64_MAX;

    vec_each(need, &needs->claims)
        if (need->shared)
            most = clamp_int64(CLAIM_MOST_PODS - (int64_t)need->shared->users, 0, most);
    return most;
}

static bool is_open(const struct claim_needs *needs, const struct claim_need *need, bool idle)
{
    for (const struct claim_need *earlier = needs->claims.items; need->shared && earlier < need;
         earlier++)
        if (earlier->shared == need->shared)
            return false;
    return idle || !need->shared || !need->shared->allocation;
}

struct dra_verdict needs_prefilter(struct claim_needs *needs)
{
    struct arena *arena = needs->arena;

    if (needs->missing)
        return (struct dra_verdict){ DRA_CLAIM_MISSING,
                                     text_or(needs->missing->template, needs->missing->claim) };
    vec_each(need, &needs->claims) {
        const struct alternative *classless = need->spec->classless;

        if (classless && is_open(needs, need, false))
            return (struct dra_verdict){
                DRA_CLASS_MISSING, arena_printf(arena, "request %s: device class %s does not exist",
                                                classless->name, classless->class)
            };
    }
    return (struct dra_verdict){ DRA_FITS };
}

struct allocation_problem needs_problem(struct claim_needs *needs, size_t node, bool idle)
{
    size_t count = 0;

    vec_each(need, &needs->claims) {
        if (!is_open(needs, need, idle))
            continue;
        if (count == needs->open.count || needs->open.items[count].name != need->name) {
            needs->open.count = count;
            vec_push(needs->arena, &needs->open, ((struct open_claim){ need->name, need->spec }));
            needs->memo = NULL;
        }
        count++;
    }
    if (count != needs->open.count)
        needs->memo = NULL;
    needs->open.count = count;
    return (struct allocation_problem){ &needs->dra->reader,
                                        slices_of_node(needs->dra->slices, node), needs->open,
                                        idle };
}

static struct verdict_memo *memo_for(struct dra *dra, const open_claim_list *claims)
{
    struct buf key = { 0 };
    struct verdict_memo **memo;

    vec_each(claim, claims) {
        key_add_text(&key, claim->name);
        key_add_number(&key, (int64_t)claim->spec->id);
    }
    if (!(memo = map_get(&dra->memos, buf_text(&key)))) {
        memo = map_put(dra->arena, &dra->memos, arena_strdup(dra->arena, buf_text(&key)));
        *memo = arena_alloc(dra->arena, dra->slices->nodes.count, sizeof(**memo));
    }
    buf_release(&key);
    return *memo;
}

static struct dra_verdict allocate_now(struct claim_needs *needs, size_t node)
{
    struct allocation_problem problem = needs_problem(needs, node, false);
    uint64_t stamp = 1 + needs->dra->shared_changes + problem.node->changes;
    struct verdict_memo *memo;

    if (!needs->memo)
        needs->memo = memo_for(needs->dra, &problem.claims);
    if ((memo = &needs->memo[node])->stamp != stamp) {
        struct arena scratch = { 0 };

        *memo =
            (struct verdict_memo){ stamp, allocate_claims(&scratch, &problem, &(pick_list){ 0 }) };
        note_doubt(needs->dra, memo->verdict.doubt);
        arena_release(&scratch);
    }
    return memo->verdict;
}

/* Without the slices, no node can be said to lack devices. */
static bool lacks_slices(const struct dra *dra)
{
    return dra->devices_unknown && dra->slices->devices == 0;
}

const struct claim *needs_unreached(const struct claim_needs *needs, size_t node)
{
    vec_each(need, &needs->claims)
        if (need->shared && need->shared->allocation &&
            !allocation_reaches(need->shared->allocation,
                                needs->dra->slices->nodes.items[node].node))
            return need->shared;
    return NULL;
}

struct dra_verdict needs_filter(struct claim_needs *needs, size_t node)
{
    const struct claim *unreached = needs_unreached(needs, node);
    struct dra_verdict verdict = { DRA_FITS };

    if (!lacks_slices(needs->dra))
        verdict = allocate_now(needs, node);
    if (verdict.outcome != DRA_FITS)
        return verdict;
    if (unreached && unreached->users == 0)
        note_doubt(needs->dra, "that the scheduler may give up an allocation that no pod uses");
    if (unreached)
        return (struct dra_verdict){ DRA_ELSEWHERE, unreached->object->id.name };
    if (needs_most_pods(needs) == 0)
        return (struct dra_verdict){ DRA_CLAIM_FULL };
    verdict.doubt = text_or(needs->doubt, verdict.doubt);
    needs->dra->has_assumed |= verdict.doubt != NULL;
    return verdict;
}

grant_list needs_grants(struct arena *arena, struct claim_needs *needs, size_t node)
{
    struct allocation_problem problem = needs_problem(needs, node, false);
    grant_list grants = { 0 };
    pick_list picks = { 0 };

    allocate_claims(arena, &problem, &picks);
    vec_each(need, &needs->claims) {
        size_t first = grants.count;

        if (need->shared && need->shared->allocation)
            vec_each(grant, &need->shared->allocation->grants)
                vec_push(arena, &grants, *grant);
        vec_each(pick, &picks)
            if (problem.claims.items[pick->claim].name == need->name)
                vec_push(arena, &grants, grant_of(pick));
        for (; first < grants.count; first++)
            grants.items[first].claim = need->name;
    }
    return grants;
}

void needs_add_to_key(struct buf *key, const struct claim_needs *needs)
{
    const struct pod_claim *missing = needs->missing;

    key_add_text(key, missing ? text_or(missing->template, missing->claim) : "");
    key_add_text(key, text_or(needs->doubt, ""));
    vec_each(need, &needs->claims) {
        key_add_text(key, need->name);
        key_add_number(key, (int64_t)need->spec->id);
        key_add_number(key, need->shared ? need->shared - needs->dra->claims + 1 : 0);
    }
}

/* Only the first copy of a pod allocates a claim that the copies share. */
static open_claim_list own_claims(struct arena *arena, const struct claim_needs *needs)
{
    open_claim_list claims = { 0 };

    vec_each(need, &needs->claims)
        if (!need->shared)
            vec_push(arena, &claims, ((struct open_claim){ need->name, need->spec }));
    return claims;
}

struct device_room needs_room(struct claim_needs *needs, size_t node, int64_t most, bool idle)
{
    struct arena scratch = { 0 };
    struct allocation_problem problem = needs_problem(needs, node, idle);
    open_claim_list later = own_claims(&scratch, needs);
    struct device_room room = { lacks_slices(needs->dra) ? most : 0 };
    dra_device_list supposed = { 0 };
    pick_list picks = { 0 };

    for (; room.copies < most; problem.claims = later) {
        struct dra_verdict verdict = allocate_claims(&scratch, &problem, &picks);
        size_t before = supposed.count;

        room.affects_others |= verdict.outcome >= DRA_SELECTOR_ERROR;
        if (verdict.outcome != DRA_FITS)
            break;
        if (!idle && note_doubt(needs->dra, verdict.doubt))
            needs->dra->has_assumed = true;
        vec_each(pick, &picks) {
            if (pick->alternative->admin_access || pick->device->use->supposed)
                continue;
            pick->device->use->supposed = true;
            room.affects_others |= !pick->device->use->home;
            vec_push(&scratch, &supposed, pick->device);
        }
        room.copies = supposed.count == before ? most : room.copies + 1;
    }
    vec_each(device, &supposed)
        (*device)->use->supposed = false;
    arena_release(&scratch);
    return room;
}
