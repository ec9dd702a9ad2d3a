#include "core/whatif/submit.h"

#include "core/base/quantity.h"
#include "core/sim/admission/admission.h"
#include "core/sim/admission/scc.h"
#include "core/sim/devices/lsf_hosts.h"
#include "core/sim/kueue/cycle.h"

struct admitted_pod {
    const struct pod *pod;
    const char *refusal, *not_modelled, *scc_note;
};

/* Kueue once it has admitted all that it can of what waits ahead of a candidate. */
struct queue_state {
    struct kueue *kueue;
    pod_list preempted;
    VEC(struct started_pod {
        struct sim_node *node;
        const struct pod *pod;
    }) started;
};

struct simulation *simulation_new(struct arena *arena, const struct cluster *cluster)
{
    struct simulation *simulation = arena_new(arena, struct simulation);

    *simulation = (struct simulation){ arena, cluster, .owners = owner_index_new(arena, cluster) };
    if (cluster_can_simulate(cluster, NULL))
        simulation->sim = sim_new(arena, cluster);
    return simulation;
}

struct simulation *simulation_for(struct arena *arena, const struct cluster *cluster,
                                  const struct candidate *candidate)
{
    string_list uncounted = { 0 };
    struct simulation *simulation;
    bool for_lsf = false;

    cluster = cluster_with_companions(arena, cluster, candidate);
    vec_each(job, &candidate->jobs)
        vec_each(set, &job->sets)
            for_lsf |= pod_from_doc(arena, set->pod)->lsf_gpus != NULL;
    simulation = simulation_new(arena, for_lsf ? cluster_as_lsf_sees_it(arena, cluster, &uncounted)
                                               : cluster);
    simulation->for_lsf = for_lsf;
    simulation->uncounted = uncounted;
    return simulation;
}

struct simulation_mark simulation_mark(struct simulation *simulation)
{
    struct simulation_mark mark = { .quota_changes = simulation->quota_changes.count };

    if (simulation->sim)
        mark.nodes = sim_mark(simulation->sim);
    return mark;
}

void simulation_rollback(struct simulation *simulation, struct simulation_mark mark)
{
    if (simulation->sim)
        sim_rollback(simulation->sim, mark.nodes);
    while (simulation->quota_changes.count > mark.quota_changes) {
        struct admitted_workload *admitted =
            simulation->quota_changes.items[--simulation->quota_changes.count];

        (admitted->released ? quota_restore : quota_release)(admitted);
    }
}

static void release_quota(struct simulation *simulation, struct admitted_workload *admitted)
{
    if (!admitted || admitted->released)
        return;
    quota_release(admitted);
    vec_push(simulation->arena, &simulation->quota_changes, admitted);
}

/* So that the candidate's next job finds it taken. */
static void reserve_quota(struct simulation *simulation, struct quota_tree *tree,
                          const struct admission_result *result, const json_t *job)
{
    struct cluster *keeper = cluster_fork(simulation->arena, &(struct cluster){ 0 });
    json_t *doc = arena_json(
        simulation->arena, json_pack("{so?}", "metadata", json_deep_copy(doc_at(job, "metadata"))));
    struct object *workload = object_new(kind_get(KIND_WORKLOAD), doc, true);

    cluster_put(keeper, workload);
    quota_tree_reserve(tree, admitted_as(result, workload), NOT_STORED);
    vec_push(simulation->arena, &simulation->quota_changes,
             tree->admitted.items[tree->admitted.count - 1]);
}

/* Takes the pods of an object off their nodes, and adds them to `gone`. */
static void remove_pods(struct simulation *simulation, const struct object *object, pod_list *gone)
{
    pod_list pods = pods_of_workload(simulation->arena, simulation->owners, object);

    vec_each(pod, &pods) {
        if (simulation->sim)
            sim_evict(simulation->sim, *pod);
        if (!pod_is_finished(*pod))
            vec_push(simulation->arena, gone, *pod);
    }
}

/* A pod that names its node skips the scheduler, but that node must still have room for it. */
static void pin_to_named_node(json_t *pod)
{
    if (*doc_text(pod, "spec.nodeName"))
        doc_set(pod, "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution",
                json_pack("{s[{s[{ss ss s[o]}]}]}", "nodeSelectorTerms", "matchFields", "key",
                          "metadata.name", "operator", "In", "values",
                          doc_string(doc_text(pod, "spec.nodeName"))));
    doc_set(pod, "spec.nodeName", NULL);
}

/* The server's own word is best. If it will not say, that may be about us, and is no verdict. */
static struct admitted_pod admit_pod(struct simulation *simulation, const json_t *written)
{
    struct arena *arena = simulation->arena;
    const struct admission_hook *hook = &simulation->hook;
    struct admitted_pod *admitted = map_put(arena, &simulation->admitted, doc_dump(arena, written));
    struct error why = { 0 };
    bool asked;
    json_t *pod;

    if (admitted->pod)
        return *admitted;
    pin_to_named_node(pod = doc_copy(arena, written));
    asked = hook->dry_run && *doc_text(pod, "metadata.namespace") &&
            hook->dry_run(hook->context, pod, &why);
    if (!asked)
        admitted->refusal = admission_apply(arena, simulation->cluster, pod);
    else if (scheduler_config(simulation->cluster)) /* API servers take minutes to adopt a change */
        admitted->refusal = admission_select_nodes(arena, simulation->cluster, pod);
    admitted->scc_note = scc_note(arena, simulation->cluster, written, asked ? pod : NULL);
    if (why.code)
        admitted->not_modelled = arena_printf(
            arena, "this cluster's own admission, which refused a dry run: %s", why.message);
    admitted->pod = pod_from_doc(arena, pod);
    return *admitted;
}

static void start_pod_set(struct simulation *simulation, struct queue_state *state,
                          const struct set_assignment *set)
{
    struct arena *arena = simulation->arena;
    json_t *doc = assigned_pod(arena, simulation->cluster, set);
    host_list nodes = { 0 };
    const struct pod *pod;

    if (!simulation->sim || admission_apply(arena, simulation->cluster, doc))
        return;
    sim_place_copies(arena, simulation->sim, pod = pod_from_doc(arena, doc), set->count, &nodes);
    vec_each(node, &nodes)
        vec_push(arena, &state->started, ((struct started_pod){ *node, pod }));
}

/* What Kueue admits before the workload also gets its pods, and so its nodes, first. */
static void start_ahead(struct simulation *simulation, struct queue_state *state,
                        const struct workload_info *info)
{
    admission_result_list ahead;

    state->kueue = kueue_new(simulation->arena, simulation->cluster);
    ahead = kueue_run(state->kueue, info);
    vec_each(result, &ahead) {
        vec_each(victim, &result->victims)
            remove_pods(simulation, victim->admitted->workload, &state->preempted);
        vec_each(set, &result->assignment.sets)
            start_pod_set(simulation, state, set);
    }
}

static void start_ahead_again(struct sim *sim, const struct queue_state *state)
{
    vec_each(pod, &state->preempted)
        sim_evict(sim, *pod);
    vec_each(started, &state->started)
        sim_bind(sim, started->node, started->pod);
}

/* Equal for workloads that find the same others admitted before them. */
static const char *turn_key(struct simulation *simulation, const struct workload_info *info)
{
    struct arena *arena = simulation->arena;
    const char *place = arena_printf(arena, "%lld %lld %s", (long long)info->priority,
                                     (long long)info->since, info->uid);
    resource_list total;

    if (!kueue_config_in_force(simulation->cluster).fair_strategies)
        return place;
    /* Under fair sharing its size and its queue count too, unless nobody else can get in. */
    if (!map_get(&simulation->queues, "")) {
        struct kueue *kueue = kueue_new(arena, simulation->cluster);

        map_put(arena, &simulation->queues, "")->kueue =
            kueue_run(kueue, NULL).count == 0 ? kueue : NULL;
    }
    if (map_get(&simulation->queues, "")->kueue)
        return "";
    total = workload_info_total(arena, info);
    return arena_printf(arena, "%s %s/%s %s", place, info->namespace, info->queue,
                        resources_text(arena, &total));
}

static void enter_queue(struct simulation *simulation, struct submission *submission,
                        const struct workload_info *info, pod_list *gone)
{
    struct arena *arena = simulation->arena;
    const struct object *replaces = submission->candidate->replaces;
    const char *key = turn_key(simulation, info);
    struct queue_state *state = map_put(arena, &simulation->queues, key);
    object_list own =
        replaces ? owned_objects(arena, simulation->owners, replaces, KIND_BIT(KIND_WORKLOAD))
                 : (object_list){ 0 };

    if (!state->kueue)
        start_ahead(simulation, state, info);
    else if (simulation->sim)
        start_ahead_again(simulation->sim, state);
    submission->kueue = state->kueue;
    vec_each(pod, &state->preempted)
        vec_push(arena, gone, *pod);
    vec_each(workload, &own)
        release_quota(simulation, quota_tree_admitted(state->kueue->tree, *workload));
}

/* A number of replicas that was asked for is not one that Kueue may lower. */
static void scale_requests(struct workload_info *info, const struct candidate *candidate,
                           int64_t replicas)
{
    vec_each(request, &info->requests)
        request->least = request->set.count =
            quantity_times(candidate_only_set(candidate) ? 1 : request->set.count, replicas);
}

/*
 * The result that gives the job its flavors: for one that waits, the result once the queue is
 * empty. NULL if there is none. `replicas` is 0 for the counts as they are written.
 */
static const struct admission_result *pass_kueue(struct simulation *simulation,
                                                 struct submission *submission,
                                                 const struct candidate_job *job, int64_t replicas,
                                                 pod_list *gone)
{
    const struct candidate *candidate = submission->candidate;
    const struct object *stored = streq(doc_text(job->doc, "kind"), "Workload")
                                      ? cluster_get(simulation->cluster, target_of_doc(job->doc))
                                      : workload_of_job(simulation->owners, job->doc);
    struct workload_info *info = workload_info_with_sets(simulation->arena, simulation->cluster,
                                                         job->doc, stored, job->sets);
    struct admission_result *result = vec_add(simulation->arena, &submission->results);

    if (candidate->priority)
        info->priority = *candidate->priority;
    if (replicas > 0)
        scale_requests(info, candidate, replicas);
    if (candidate->in_parts)
        info = workload_info_in_parts(info);
    if (!submission->kueue)
        enter_queue(simulation, submission, info, gone);
    *result = kueue_try(submission->kueue, info);
    kueue_note_limits(submission->kueue, result, &submission->not_modelled);
    if (result->inadmissible != ADMISSIBLE) {
        struct admission_result *later = arena_new(simulation->arena, struct admission_result);

        submission->pending = result;
        *later = kueue_try_idle(submission->kueue, info);
        /* Which leaves it will get depends on who ends first. */
        vec_each(set, &later->assignment.sets)
            set->placement = NULL;
        submission->flavors_unknown = later->inadmissible != ADMISSIBLE;
        return submission->flavors_unknown ? NULL : later;
    }
    vec_each(victim, &result->victims) {
        release_quota(simulation, victim->admitted);
        remove_pods(simulation, victim->admitted->workload, gone);
    }
    if (candidate->jobs.count > 1)
        reserve_quota(simulation, submission->kueue->tree, result, job->doc);
    return result;
}

static void note(struct simulation *simulation, struct submission *submission, const char *text)
{
    if (text)
        strings_add_once(simulation->arena, &submission->not_modelled, text);
}

/* Why Kueue cannot be asked about the candidate; NULL if it can. */
static const char *queue_unknown(const struct cluster *cluster, const struct candidate *candidate)
{
    if (candidate->queueing == QUEUEING_UNKNOWN)
        return "Kueue's quota, since several projects have that queue: choose one with -n";
    if (!cluster_knows(cluster, KINDS_QUOTA))
        return "Kueue's quota, which could not be read";
    if (candidate->queueing != QUEUEING_ALWAYS && cluster_count(cluster, KIND_CLUSTER_QUEUE) == 0 &&
        cluster_count(cluster, KIND_LOCAL_QUEUE) == 0)
        return "Kueue's quota, since no queue is known";
    return NULL;
}

/* Returns the pod as it is placed. */
static const struct pod *ask_lsf(struct simulation *simulation, struct submission *submission,
                                 const struct pod *pod)
{
    struct arena *arena = simulation->arena;
    struct object *requesting;

    if (!pod->lsf_gpus || !simulation->for_lsf)
        return pod;
    note(simulation, submission,
         "LSF's queues and limits, its jobs outside Kubernetes, and its sharing of a GPU among "
         "jobs");
    if (*pod->lsf_gpus->options)
        note(simulation, submission,
             arena_printf(arena, "in its request to LSF: %s", pod->lsf_gpus->options));
    if ((submission->room_unknown = simulation->uncounted.count > 0))
        note(simulation, submission,
             arena_printf(arena, "the GPUs of %s, whose number is unknown",
                          strings_phrase(arena, &simulation->uncounted, 4)));
    cluster_put(cluster_fork(arena, &(struct cluster){ 0 }),
                requesting = pod_requesting_lsf_gpus(pod));
    return as_pod(requesting);
}

/* `assigned` is NULL for a set that Kueue has not admitted. */
static void add_set(struct simulation *simulation, struct submission *submission,
                    const struct pod_set *set, const struct set_assignment *assigned)
{
    struct arena *arena = simulation->arena;
    struct admitted_pod admitted = admit_pod(
        simulation, assigned ? assigned_pod(arena, simulation->cluster, assigned) : set->pod);
    struct submitted_set added = { set->name, admitted.pod, set->count };
    bool partial =
        assigned && !submission->pending && assigned->count < assigned->request->set.count;

    if (candidate_only_set(submission->candidate)) {
        added.each = 1;
        submission->replicas = partial ? assigned->count : submission->replicas;
    } else if (partial) {
        added.each = assigned->count;
    }
    added.count = quantity_times(added.each, submission->replicas);
    added.pod = ask_lsf(simulation, submission, admitted.pod);
    vec_push(arena, &submission->sets, added);
    submission->refusal = text_or(submission->refusal, admitted.refusal);
    quota_charge(arena, simulation->cluster, &submission->quota, admitted.pod, added.each);
    sim_note_limits(arena, simulation->cluster, added.pod, &submission->not_modelled);
    note(simulation, submission, admitted.not_modelled);
    note(simulation, submission, admitted.scc_note);
    note(simulation, submission, set->not_modelled);
    if (!submission->kueue && !queue_unknown(simulation->cluster, submission->candidate) &&
        labels_get(&added.pod->object.labels, "kueue.x-k8s.io/queue-name"))
        note(simulation, submission, "Kueue's quota, since only its pods name a queue");
}

/* Without a default queue, Kueue's own answer says so. */
static bool lacks_queue_label(const struct cluster *cluster, const json_t *doc)
{
    const char *namespace = doc_text(doc, "metadata.namespace");

    return !*job_queue(doc) && cluster_find(cluster, KIND_LOCAL_QUEUE, namespace, "default") &&
           project_refuses_unlabelled(cluster, namespace, kind_of_doc(doc));
}

static void add_job(struct simulation *simulation, struct submission *submission,
                    const struct candidate_job *job, int64_t replicas, pod_list *gone)
{
    const struct admission_result *result = NULL;
    bool queued = job_is_queued(simulation->cluster, submission->candidate, job);
    const char *ignored =
        queued ? job_is_ignored(simulation->arena, simulation->cluster, submission->candidate, job)
               : NULL;

    if (lacks_queue_label(simulation->cluster, job->doc))
        submission->refusal = "the managed project refuses a workbench or a model without the "
                              "label kueue.x-k8s.io/queue-name";
    if (ignored) {
        submission->ignored =
            *job_queue(job->doc) || submission->candidate->queueing == QUEUEING_ALWAYS
                ? ignored
                : submission->ignored;
        submission->stays_suspended |= *job_queue(job->doc) &&
                                       workload_kind_of(job->doc)->kueue_suspends &&
                                       workload_is_paused(job->doc);
    } else if (queued && !submission->pending) {
        const char *unknown = queue_unknown(simulation->cluster, submission->candidate);

        note(simulation, submission, unknown);
        result = unknown ? NULL : pass_kueue(simulation, submission, job, replicas, gone);
    } else if (submission->pending) {
        submission->flavors_unknown = true;
    } else if (*doc_text(job->doc, "metadata.namespace") &&
               !cluster_knows(simulation->cluster, KIND_BIT(KIND_LOCAL_QUEUE))) {
        note(simulation, submission, "a default queue, since the LocalQueues could not be read");
    }
    for (size_t i = 0; i < job->sets.count; i++) {
        add_set(simulation, submission, &job->sets.items[i],
                result ? &result->assignment.sets.items[i] : NULL);
        submission->sets.items[submission->sets.count - 1].job = job->doc;
    }
}

/* The Scheduler is among the limits of each pod's placement. */
static void note_unread(struct simulation *simulation, struct submission *submission)
{
    const struct cluster *cluster = simulation->cluster;
    kind_set unknown = cluster_unknown(cluster, KINDS_ADMISSION & ~KIND_BIT(KIND_SCHEDULER));

    if (unknown & ~KIND_BIT(KIND_CLUSTER_QUOTA))
        note(simulation, submission, "quotas, limit ranges or classes that could not be read");
    if (unknown & KIND_BIT(KIND_CLUSTER_QUOTA))
        note(simulation, submission, "ClusterResourceQuotas, which could not be read");
    else if (cluster_count(cluster, KIND_CLUSTER_QUOTA) > 0 && submission->sets.count > 0 &&
             !*submission->sets.items->pod->object.id.namespace)
        note(simulation, submission,
             "ClusterResourceQuotas, since no project is named: choose one with -n");
}

struct submission *submit(struct simulation *simulation, const struct candidate *candidate,
                          int64_t replicas)
{
    struct arena *arena = simulation->arena;
    struct submission *submission = arena_new(arena, struct submission);
    const struct pod_set *only = candidate_only_set(candidate);
    pod_list gone = { 0 };

    replicas = replicas ? replicas : candidate->replicas;
    /* A service that is scaled to nothing is asked about in order to start it. */
    if (replicas == 0 && only && only->count == 0 &&
        !workload_kind_of(candidate->jobs.items->doc)->runs_once)
        replicas = 1;
    *submission =
        (struct submission){ candidate, .refusal = candidate->refusal,
                             .not_modelled = strings_copy(arena, &candidate->not_modelled) };
    submission->replicas = replicas ? replicas : only ? only->count : 1;
    if (candidate->replaces)
        remove_pods(simulation, candidate->replaces, &gone);
    submission->replaced_pods = gone.count;
    vec_each(job, &candidate->jobs)
        add_job(simulation, submission, job, replicas, &gone);
    vec_each(pod, &gone)
        quota_refund(simulation->cluster, &submission->quota, *pod);
    note_unread(simulation, submission);
    return submission;
}

bool submission_place_replica(struct simulation *simulation, struct submission *submission)
{
    bool whole = true;

    vec_each(set, &submission->sets)
        whole &=
            sim_place_copies(simulation->arena, simulation->sim, set->pod, set->each, &set->nodes);
    return whole;
}

void submission_place(struct simulation *simulation, struct submission *submission)
{
    struct submitted_set *first = submission->sets.items;

    submission->placed = true;
    if (submission->sets.count == 1)
        submission->placed = sim_place_copies(simulation->arena, simulation->sim, first->pod,
                                              first->count, &first->nodes);
    else
        for (int64_t i = 0; submission->placed && i < submission->replicas; i++)
            submission->placed = submission_place_replica(simulation, submission);
    vec_each(set, &submission->sets)
        vec_each(node, &set->nodes)
            submission->doubt =
                text_or(submission->doubt, sim_doubt(simulation->sim, *node, set->pod));
    sim_note_doubts(simulation->arena, simulation->sim, &submission->not_modelled);
}

int64_t submission_most_replicas(const struct submission *submission)
{
    bool barred = submission->refusal || submission->stays_suspended ||
                  submission->candidate->unread.count > 0;
    int64_t most = barred ? 0 : INT64_MAX;

    vec_each(line, &submission->quota) {
        if (line->unstated || line->used > line->hard)
            return 0;
        if (line->wanted > 0)
            most = min_int64(most, (line->hard - line->used) / line->wanted);
    }
    return most;
}

bool submission_is_admitted(const struct submission *submission)
{
    return !submission->pending && submission_most_replicas(submission) >= submission->replicas;
}

bool submission_starts(const struct submission *submission)
{
    return submission_is_admitted(submission) && submission->placed && !submission->doubt;
}
