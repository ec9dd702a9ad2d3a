#include "core/whatif/unblock/unblock.h"

#include "core/base/quantity.h"
#include "core/model/kueue/queue_edit.h"
#include "core/model/workloads/workload_kind.h"
#include "core/sim/controllers/stop.h"
#include "core/sim/kueue/quota_need.h"
#include "core/whatif/remedy.h"
#include "core/whatif/stored.h"

enum {
    MOST_OPTIONS = 3,
    MOST_OF_A_SORT = 3,
    MOST_HOLDERS = 24,
    MOST_AHEAD = 100,
    MOST_CHANGES = 4,
    MOST_PODS = 4096
};

struct unblocking {
    struct arena *arena;
    const struct cluster *cluster;
    const struct room_request *request;
    VEC(struct unblock_option) found;
    struct unblock_answer answer;
};

/* Each variant is an option that lacks only its room on the nodes. */
static void explore(struct unblocking *state, const struct unblock_option *base);

static struct unblock_option variant_of(struct arena *arena, const struct unblock_option *base)
{
    struct unblock_option variant = *base;

    variant.edits = doc_copy(arena, base->edits);
    variant.changes = strings_copy(arena, &base->changes);
    variant.room.stopped = (object_list){ 0 };
    vec_each(workload, &base->room.stopped)
        vec_push(arena, &variant.room.stopped, *workload);
    variant.room.cost.changes++;
    return variant;
}

static void explore_edit(struct unblocking *state, const struct unblock_option *base, json_t *doc,
                         const char *change)
{
    struct unblock_option variant = variant_of(state->arena, base);

    json_array_append(variant.edits, doc);
    vec_push(state->arena, &variant.changes, change);
    explore(state, &variant);
}

static struct cluster *changed_cluster(const struct unblocking *state,
                                       const struct unblock_option *variant)
{
    struct cluster *fork = cluster_fork(state->arena, state->cluster);
    struct owner_index *owners = owner_index_new(state->arena, state->cluster);
    const struct object *workload = state->request->workload;

    doc_each(doc, variant->edits)
        cluster_put(fork, object_new(kind_of_doc(doc), doc, true));
    vec_each(stopped, &variant->room.stopped) {
        const struct object *holder = switch_holder(owners, *stopped);
        json_t *doc = doc_copy(state->arena, holder->doc);

        if (object_is(holder, KIND_WORKLOAD)) {
            doc_set(doc, "spec.active", json_false());
            cluster_put(fork, object_new(holder->id.kind, doc, true));
        }
        cluster_stop(fork, owners, holder);
    }
    if (variant->queue) {
        json_t *doc = doc_copy(state->arena, workload->doc);

        doc_set(doc, object_is(workload, KIND_WORKLOAD) ? "spec.queueName" : QUEUE_LABEL,
                doc_string(variant->queue));
        cluster_put(fork, object_new(workload->id.kind, doc, true));
    }
    return fork;
}

static void try_resuming(struct unblocking *state, const struct unblock_option *base,
                         const struct object *queue)
{
    json_t *doc = doc_copy(state->arena, queue->doc);

    doc_set(doc, "spec.stopPolicy", json_string("None"));
    /* Kueue will call it active again. */
    doc_set(doc, "status.conditions", NULL);
    explore_edit(state, base, doc,
                 arena_printf(state->arena, "resume %s", target_text(state->arena, queue->id)));
}

static void try_raising(struct unblocking *state, const struct unblock_option *base,
                        const struct submission *submission)
{
    struct arena *arena = state->arena;
    const struct admission_result *pending = submission->pending;
    struct string_set flavors = { 0 }, said = { 0 };

    doc_each(group, doc_at(pending->queue->object->doc, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            set_add(arena, &flavors, doc_text(flavor, "name"));
    vec_each(flavor, &flavors.keys) {
        struct quota_need need =
            kueue_quota_need(submission->kueue, pending->info, pending->queue, *flavor, MOST_AHEAD);
        json_t *doc = doc_copy(arena, pending->queue->object->doc);
        string_list amounts = { 0 };
        const char *change;
        bool valid = need.quotas.count > 0;

        vec_each(quota, &need.quotas) {
            const char *entry = arena_printf(arena, "%s:%s=%s", quota->flavor, quota->resource,
                                             amount_format(arena, quota->resource, quota->amount));

            valid = valid && queue_set_amount(arena, submission->kueue->cluster, doc,
                                              "nominalQuota", entry, &(struct error){ 0 });
            vec_push(arena, &amounts, entry);
        }
        change = arena_printf(arena, "raise the quota of ClusterQueue %s to %s",
                              pending->queue->name, strings_phrase(arena, &amounts, amounts.count));
        if (valid && said.keys.count < MOST_OF_A_SORT && set_add(arena, &said, change))
            explore_edit(state, base, doc, change);
    }
}

static void try_other_queues(struct unblocking *state, const struct unblock_option *base,
                             const struct admission_result *pending)
{
    const struct object *workload = state->request->workload;
    string_list names = project_queues(state->arena, state->cluster, workload->id.namespace);
    size_t tried = 0;

    if (!workload_kind_get(workload->id.kind)->kueue_suspends &&
        !object_is(workload, KIND_WORKLOAD))
        return;
    vec_each(name, &names) {
        struct unblock_option variant = variant_of(state->arena, base);

        variant.queue = *name;
        vec_push(state->arena, &variant.changes,
                 arena_printf(state->arena, "move it to the queue %s", *name));
        if (!streq(*name, pending->info->queue) && tried++ < MOST_OF_A_SORT)
            explore(state, &variant);
    }
}

struct quota_holder {
    struct admitted_workload *admitted;
    const struct object *workload;
    size_t pods, working;
    size_t weight; /* its pods, of which one that works outweighs any number of idle ones */
};

struct holder_search {
    const struct submission *submission;
    VEC(struct quota_holder) holders;
    admitted_list chosen;
    uint32_t choice, best; /* a bit for each holder */
    size_t best_weight, tries;
};

static int by_weight(const void *left, const void *right)
{
    const struct quota_holder *a = left, *b = right;
    int order = compare_int64((int64_t)a->weight, (int64_t)b->weight);

    order = order ? order : compare_int64(a->admitted->priority, b->admitted->priority);
    return order ? order : strcmp(a->workload->id.name, b->workload->id.name);
}

static void choose_holders(struct arena *arena, struct holder_search *search, size_t first,
                           size_t weight)
{
    enum { MOST_TRIES = 2000 };

    if (search->chosen.count > 0 &&
        kueue_admits_without(search->submission->kueue, search->submission->pending->info,
                             &search->chosen)) {
        search->best = search->choice;
        search->best_weight = weight;
        return;
    }
    for (size_t i = first; i < search->holders.count &&
                           weight + search->holders.items[i].weight < search->best_weight &&
                           search->tries++ < MOST_TRIES;
         i++) {
        vec_push(arena, &search->chosen, search->holders.items[i].admitted);
        search->choice ^= UINT32_C(1) << i;
        choose_holders(arena, search, i + 1, weight + search->holders.items[i].weight);
        search->choice ^= UINT32_C(1) << i;
        search->chosen.count--;
    }
}

/* Stops the fewest pods of the queue's own work that give back enough quota. */
static void try_stopping(struct unblocking *state, const struct unblock_option *base,
                         const struct submission *submission)
{
    struct owner_index *owners = owner_index_new(state->arena, state->cluster);
    struct holder_search search = { submission, .best_weight = SIZE_MAX };
    struct unblock_option variant = variant_of(state->arena, base);

    vec_each(admitted, &submission->pending->queue->admitted) {
        const struct object *stored = cluster_get(state->cluster, (*admitted)->workload->id);
        const struct object *workload =
                                stored ? controlling_workload(state->cluster, stored) : NULL,
                            *holder =
                                workload ? working_switch(state->cluster, owners, workload) : NULL;
        pod_list pods;
        size_t working;

        if (!holder || workload == state->request->workload ||
            as_workload(stored)->state == WORKLOAD_WAITING)
            continue;
        pods = pods_ended_by(state->arena, owners, holder);
        working = working_pods(state->request->idle, &pods);
        vec_push(state->arena, &search.holders,
                 ((struct quota_holder){ *admitted, workload, pods.count, working,
                                         pods.count +
                                             working * cluster_count(state->cluster, KIND_POD) }));
    }
    vec_sort(&search.holders, by_weight);
    state->answer.cut_short |= search.holders.count > MOST_HOLDERS;
    search.holders.count = min_size(search.holders.count, MOST_HOLDERS);
    choose_holders(state->arena, &search, 0, 0);
    if (!search.best)
        return;
    variant.room.cost = (struct room_cost){ DISTURBS_WORK, .changes = base->room.cost.changes };
    for (size_t i = 0; i < search.holders.count; i++) {
        if (!(search.best >> i & 1))
            continue;
        vec_push(state->arena, &variant.room.stopped, search.holders.items[i].workload);
        variant.room.cost.working += search.holders.items[i].working;
        variant.room.cost.pods += search.holders.items[i].pods;
    }
    variant.room.cost.stopped = variant.room.cost.pods;
    explore(state, &variant);
}

static void pass_queue(struct unblocking *state, const struct unblock_option *base,
                       const struct submission *submission)
{
    const struct admission_result *pending = submission->pending;
    bool is_first = base->changes.count == 0 && base->room.stopped.count == 0;

    if (pending->inadmissible == INADMISSIBLE_LOCAL_QUEUE_STOPPED)
        try_resuming(state, base, pending->local_queue);
    else if (pending->queue && queue_is_stopped(pending->queue->object->doc))
        try_resuming(state, base, pending->queue->object);
    else if (pending->queue && !base->queue && base->room.stopped.count == 0 &&
             (pending->inadmissible == INADMISSIBLE_FLAVORS ||
              pending->inadmissible == INADMISSIBLE_TURN))
        try_raising(state, base, submission);
    if (is_first)
        try_other_queues(state, base, pending);
    if (is_first && pending->queue && pending->inadmissible == INADMISSIBLE_FLAVORS)
        try_stopping(state, base, submission);
}

static void pass_quota(struct unblocking *state, const struct unblock_option *base,
                       const struct submission *submission)
{
    struct arena *arena = state->arena;
    const struct object *quota = NULL;
    string_list amounts = { 0 };
    json_t *doc = NULL;

    vec_each(line, &submission->quota) {
        int64_t needed =
            quantity_add(line->used, quantity_times(line->wanted, submission->replicas));
        const char *amount = amount_format(arena, line->key, needed);

        if (line->unstated)
            return;
        if (needed <= line->hard || (quota && line->quota != quota))
            continue;
        quota = line->quota;
        doc = doc ? doc : doc_copy(arena, quota->doc);
        doc_set(doc, doc_path_join(arena, quota_hard_path(quota), line->key), doc_string(amount));
        vec_push(arena, &amounts, arena_printf(arena, "%s=%s", line->key, amount));
    }
    if (quota)
        explore_edit(state, base, doc,
                     arena_printf(arena, "raise %s to %s", quota_title(arena, quota),
                                  strings_phrase(arena, &amounts, amounts.count)));
}

static void add_room(struct unblocking *state, const struct unblock_option *variant,
                     struct sim *sim, pod_list pods)
{
    struct room_request request = *state->request;
    struct room_answer answer;
    enum unblock_obstacle obstacle;

    request.pods = pods;
    answer = whatif_room_for(state->arena, sim, &request);
    obstacle = answer.has_nodes ? UNBLOCK_NO_ROOM : UNBLOCK_NO_NODE;
    state->answer.obstacle = obstacle > state->answer.obstacle ? obstacle : state->answer.obstacle;
    state->answer.rival = state->answer.rival ? state->answer.rival : answer.rival;
    state->answer.cut_short |= answer.cut_short;
    vec_each(pod, &pods)
        sim_note_limits(state->arena, state->cluster, *pod, &state->answer.not_modelled);
    sim_note_doubts(state->arena, sim, &state->answer.not_modelled);
    vec_each(plan, &answer.plans) {
        struct unblock_option option = *variant;
        const struct room_cost *base = &variant->room.cost;

        option.room = *plan;
        vec_each(workload, &variant->room.stopped)
            vec_push(state->arena, &option.room.stopped, *workload);
        option.room.cost.disturbance =
            base->disturbance > plan->cost.disturbance ? base->disturbance : plan->cost.disturbance;
        option.room.cost.working += base->working;
        option.room.cost.pods += base->pods;
        option.room.cost.stopped += base->stopped;
        option.room.cost.changes += base->changes;
        vec_push(state->arena, &state->found, option);
    }
}

/* The taints that keep the pod off a node that suits it otherwise; none if one must not be
 * tolerated. */
static taint_list taints_in_the_way(struct arena *arena, const struct node *node,
                                    const struct pod *pod)
{
    struct pod_change change = { 0 };

    vec_each(taint, &node->taints) {
        if (!taint_repels(taint) || tolerations_find(&pod->tolerations, taint) ||
            streq(taint->key, TAINT_UNSCHEDULABLE))
            continue;
        if (taint_purpose(taint) != TAINT_LASTING ||
            starts_with(taint->key, "node-role.kubernetes.io/") ||
            streq(taint->key, "CriticalAddonsOnly"))
            return (taint_list){ 0 };
        vec_push(arena, &change.tolerated, *taint);
    }
    if (change.tolerated.count == 0 ||
        sim_filter_idle(arena, node, changed_pod(arena, pod, &change)).filter != FILTER_PASSED)
        return (taint_list){ 0 };
    return change.tolerated;
}

static void try_tolerations(struct unblocking *state, const struct unblock_option *base,
                            const struct cluster *cluster)
{
    struct arena *arena = state->arena;
    struct string_set tried = { 0 };

    cluster_each(object, cluster, KIND_NODE) {
        struct unblock_option variant;
        struct pod_change change = { taints_in_the_way(arena, as_node(object),
                                                       base->pods.items[0]) };
        string_list texts = taint_texts(arena, &change.tolerated);
        const char *text = strings_phrase(arena, &texts, texts.count);
        pod_list pods = { 0 };

        if (texts.count == 0 || tried.keys.count == MOST_OF_A_SORT ||
            (state->request->barred && set_has(state->request->barred, object->id.name)) ||
            !set_add(arena, &tried, text))
            continue;
        variant = variant_of(arena, base);
        variant.tolerated = change.tolerated;
        vec_push(arena, &variant.changes, arena_printf(arena, "let it tolerate %s", text));
        vec_each(pod, &base->pods)
            vec_push(arena, &pods, changed_pod(arena, *pod, &change));
        add_room(state, &variant, sim_new(arena, cluster), pods);
    }
}

/* What it has no pods for yet, as a candidate. It has no jobs if there is nothing like that. */
static struct candidate missing_part(struct simulation *simulation, const struct object *workload)
{
    struct candidate candidate = candidate_of_stored(simulation, workload);
    const struct object *queued = workload_below(simulation->owners, workload);
    const struct workload_kind *kind = workload_kind_get(workload->id.kind);
    pod_list pods = pods_of_workload(simulation->arena, simulation->owners, workload);
    const struct pod_set *only = candidate_only_set(&candidate);
    int64_t present = 0, succeeded = 0, wanted;

    vec_each(pod, &pods) {
        present += !pod_is_finished(*pod) && !(*pod)->object.terminating &&
                   (*pod)->rules->gates.count == 0;
        succeeded += (*pod)->phase == POD_SUCCEEDED;
    }
    if (present == 0 && (succeeded == 0 || !kind->runs_once)) {
        candidate.queueing =
            queued && as_workload(queued)->state == WORKLOAD_ADMITTED && !kind->kueue_suspends
                ? QUEUEING_NEVER
                : candidate.queueing;
        return candidate;
    }
    wanted = !only ? 0
             : kind->wanted_pods
                 ? kind->wanted_pods(
                       workload->doc,
                       max_int64(succeeded, doc_integer(workload->doc, "status.succeeded", 0)))
                 : only->count;
    if (wanted <= present)
        return (struct candidate){ 0 };
    candidate.replaces = NULL;
    candidate.replicas = wanted - present;
    candidate.queueing = kind->kueue_suspends ? QUEUEING_NEVER : candidate.queueing;
    return candidate;
}

static void explore(struct unblocking *state, const struct unblock_option *base)
{
    struct arena *arena = state->arena;
    struct simulation *simulation = simulation_new(arena, changed_cluster(state, base));
    const struct object *workload = cluster_get(simulation->cluster, state->request->workload->id);
    pod_list own = pods_of_workload(arena, simulation->owners, workload), needed = { 0 };
    struct candidate candidate = missing_part(simulation, workload);
    const struct submission *submission =
        candidate.jobs.count ? submit(simulation, &candidate, 0) : NULL;
    struct unblock_option variant = *base;

    if (submission && !submission_is_admitted(submission)) {
        state->answer.obstacle =
            state->answer.obstacle ? state->answer.obstacle : UNBLOCK_NOT_ADMITTED;
        if (base->changes.count < MOST_CHANGES && !submission->refusal)
            (submission->pending ? pass_queue : pass_quota)(state, base, submission);
        return;
    }
    vec_each(pod, &own) {
        if (pod_awaits_node(*pod) && (*pod)->rules->gates.count == 0) {
            vec_push(arena, &needed, *pod);
            vec_push(arena, &variant.pods, *pod);
        }
    }
    if (submission) {
        /* Kueue would preempt others for it, which the option would not show. */
        vec_each(result, &submission->results)
            if (result->victims.count > 0)
                return;
        vec_each(set, &submission->sets)
            for (int64_t i = 0; i < set->count && needed.count <= MOST_PODS; i++)
                vec_push(arena, &needed, set->pod);
    }
    state->answer.cut_short |= needed.count > MOST_PODS;
    if (needed.count == 0 || needed.count > MOST_PODS)
        return;
    add_room(state, &variant, simulation->sim, needed);
    /* Only a pod that exists can be given a toleration whatever its kind. */
    if (variant.pods.count == needed.count)
        try_tolerations(state, &variant, simulation->cluster);
}

static int by_cost(const void *left, const void *right)
{
    const struct unblock_option *a = left, *b = right;
    int order = room_cost_compare(&a->room.cost, &b->room.cost);

    order = order ? order : compare_int64((int64_t)a->changes.count, (int64_t)b->changes.count);
    /* Another queue takes nothing from anybody. */
    order = order ? order : (b->queue != NULL) - (a->queue != NULL);
    return order ? order : strcmp(a->room.nodes.items[0], b->room.nodes.items[0]);
}

static bool has_stop(const struct unblock_option *option, const struct object *workload)
{
    vec_each(stopped, &option->room.stopped)
        if (target_equal((*stopped)->id, workload->id))
            return true;
    return false;
}

/* Whether it does all that the cheaper one does, and so only adds harm. */
static bool includes(struct arena *arena, const struct unblock_option *option,
                     const struct unblock_option *cheaper)
{
    vec_each(workload, &cheaper->room.stopped)
        if (!has_stop(option, *workload))
            return false;
    vec_each(move, &cheaper->room.moves) {
        bool found = false;

        vec_each(other, &option->room.moves)
            found |= other->pod == move->pod;
        if (!found)
            return false;
    }
    return strings_without(arena, &cheaper->changes, &option->changes).count == 0 &&
           strings_without(arena, &cheaper->room.uncordoned, &option->room.uncordoned).count == 0;
}

/* The cheapest of each disturbance is worth more than a second of the same. */
static void choose(struct unblocking *state)
{
    vec_sort(&state->found, by_cost);
    for (int pass = 0; pass < 2; pass++) {
        vec_each(option, &state->found) {
            bool is_new = state->answer.options.count < MOST_OPTIONS;

            vec_each(chosen, &state->answer.options)
                is_new =
                    is_new && !includes(state->arena, option, chosen) &&
                    (pass > 0 || chosen->room.cost.disturbance != option->room.cost.disturbance);
            if (is_new)
                vec_push(state->arena, &state->answer.options, *option);
        }
    }
    vec_sort(&state->answer.options, by_cost);
}

struct unblock_answer whatif_unblock(struct arena *arena, const struct cluster *cluster,
                                     const struct room_request *request)
{
    struct unblocking state = { arena, cluster, request };

    explore(&state, &(struct unblock_option){ .edits = arena_json(arena, json_array()) });
    choose(&state);
    if (state.answer.options.count > 0 && state.answer.options.items->room.cost.pods +
                                                  state.answer.options.items->room.cost.changes +
                                                  state.answer.options.items->room.stopped.count ==
                                              0) {
        state.answer.options.count = 0;
        state.answer.obstacle = UNBLOCK_NOTHING_WAITS;
    }
    return state.answer;
}
