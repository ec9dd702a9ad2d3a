#include "core/sim/kueue/quota_need.h"

#include "core/base/quantity.h"
#include "core/model/kueue/queue_edit.h"

/* Each round settles one resource of one pod set, or lets in one that waits ahead. */
enum { MOST_ROUNDS = 500 };

struct quota_search {
    struct arena *arena;
    struct kueue *kueue;
    struct quota_node *queue;
    const char *flavor;
    usage_list raised;
    VEC(const struct workload_info *) ahead; /* NULL once it is admitted */
    VEC(struct admitted_workload) admitted;
};

/* The tree has no place for a resource that no queue covers, so this takes a new one. */
static struct kueue *covering(struct kueue *kueue, const struct quota_node *queue,
                              const char *flavor, const char *resource)
{
    struct arena *arena = kueue->arena;
    const char *entry = arena_printf(arena, "%s:%s=0", flavor, resource);
    struct kueue **widened =
        map_put(arena, &kueue->widened, arena_printf(arena, "%s %s", queue->name, entry));
    struct cluster *cluster;
    struct error ignored;
    json_t *doc;

    if (*widened)
        return *widened;
    doc = doc_copy(arena, queue->object->doc);
    cluster = cluster_fork(arena, kueue->cluster);
    if (queue_set_amount(arena, cluster, doc, "nominalQuota", entry, &ignored))
        cluster_put(cluster, object_new(queue->object->id.kind, doc, true));
    return *widened = kueue_new(arena, cluster);
}

static string_list cover_all(struct quota_search *search, const struct workload_info *info)
{
    resource_list total = workload_info_total(search->arena, info);
    string_list added = { 0 };

    vec_each(resource, &total) {
        if (resource->amount == 0 || queue_group_for(search->queue->object->doc, resource->name))
            continue;
        search->kueue = covering(search->kueue, search->queue, search->flavor, resource->name);
        search->queue = quota_tree_queue(search->kueue->tree, search->queue->name);
        vec_push(search->arena, &added, resource->name);
    }
    return added;
}

/* A lack of quota, if possible in the flavor that is being raised. */
static const struct no_fit_reason *next_lack(const struct quota_search *search,
                                             const struct assignment *assignment)
{
    const struct no_fit_reason *first = NULL;

    vec_each(set, &assignment->sets) {
        vec_each(no_fit, &set->no_fit_reasons) {
            if (no_fit->type != NO_FIT_CAPACITY && no_fit->type != NO_FIT_UNUSED)
                continue;
            if (streq(no_fit->flavor, search->flavor))
                return no_fit;
            first = first ? first : no_fit;
        }
    }
    return first;
}

static bool raise_for(struct quota_search *search, const struct admission_result *result)
{
    const struct no_fit_reason *lack = next_lack(search, &result->assignment);
    size_t pair =
        lack ? quota_tree_pair(search->kueue->tree, lack->flavor, lack->resource) : NO_PAIR;
    int64_t amount;

    if (result->inadmissible != INADMISSIBLE_FLAVORS || pair == NO_PAIR)
        return false;
    amount = quantity_add(quantity_add(lack->earlier, lack->wanted),
                          -quota_balance(search->queue, pair));
    /* A sum that has stuck at the limit could not be taken back. */
    if (amount <= 0 ||
        quantity_add(quota_root(search->queue)->quotas[pair].total,
                     quantity_add(search->queue->quotas[pair].total, amount)) == INT64_MAX)
        return false;
    quota_raise(search->queue, pair, amount);
    usage_add(search->arena, &search->raised, pair, amount);
    return true;
}

/* False if none of those ahead fits. */
static bool admit_one_ahead(struct quota_search *search)
{
    vec_each(info, &search->ahead) {
        struct admission_result result;
        struct admitted_workload *admitted;

        if (!*info)
            continue;
        result = kueue_try(search->kueue, *info);
        if (result.inadmissible != ADMISSIBLE)
            continue;
        admitted = vec_add(search->arena, &search->admitted);
        *admitted = admitted_as(&result, (*info)->workload);
        admitted->released = true;
        quota_restore(admitted);
        *info = NULL;
        return true;
    }
    return false;
}

static bool raise_until_admitted(struct quota_search *search, const struct workload_info *info)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        struct admission_result result = kueue_try(search->kueue, info);

        if (result.inadmissible != ADMISSIBLE && !raise_for(search, &result))
            return false;
        if (result.inadmissible == ADMISSIBLE && !admit_one_ahead(search))
            return true;
    }
    return false;
}

static void list_quotas(const struct quota_search *search, string_list added,
                        struct quota_need *need)
{
    struct string_set raised = { 0 };

    vec_each(entry, &search->raised) {
        struct flavor_resource pair = search->kueue->tree->pairs.items[entry->pair];

        set_add(search->arena, &raised, pair.resource);
        *vec_add(search->arena, &need->quotas) =
            (struct flavor_usage){ pair.flavor, pair.resource,
                                   search->queue->quotas[entry->pair].nominal };
    }
    /* It may borrow all of a resource, but only once the queue covers that. */
    vec_each(resource, &added)
        if (!set_has(&raised, *resource))
            *vec_add(search->arena, &need->quotas) =
                (struct flavor_usage){ search->flavor, *resource };
}

static const struct workload_info *without_preemption(struct workload_info *info)
{
    info->never_preempts = true;
    return info;
}

struct quota_need kueue_quota_need(struct kueue *kueue, const struct workload_info *info,
                                   const struct quota_node *queue, const char *flavor,
                                   size_t most_ahead)
{
    struct quota_search search = { info->arena, kueue, quota_tree_queue(kueue->tree, queue->name),
                                   flavor };
    string_list added = cover_all(&search, info);
    object_list ahead = kueue_ahead(search.kueue, search.queue, info, most_ahead + 1);
    struct quota_need need = { .ahead = ahead.count };

    if (ahead.count > most_ahead)
        return need;
    vec_each(workload, &ahead)
        vec_push(search.arena, &search.ahead,
                 without_preemption(
                     workload_info_for(search.arena, kueue->cluster, (*workload)->doc, *workload)));
    if (raise_until_admitted(&search, without_preemption(workload_info_copy(info)))) {
        list_quotas(&search, added, &need);
        need.ahead = search.admitted.count;
    }
    vec_each(admitted, &search.admitted)
        quota_release(admitted);
    vec_each(entry, &search.raised)
        quota_raise(search.queue, entry->pair, -entry->amount);
    return need;
}

bool kueue_admits_without(struct kueue *kueue, const struct workload_info *info,
                          const admitted_list *holders)
{
    admitted_list released = { 0 };
    bool admits;

    vec_each(holder, holders) {
        if (!(*holder)->released)
            vec_push(info->arena, &released, *holder);
        quota_release(*holder);
    }
    admits = kueue_try(kueue, info).inadmissible == ADMISSIBLE;
    vec_each(holder, &released)
        quota_restore(*holder);
    return admits;
}
