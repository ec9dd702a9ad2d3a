/* The workloads and profiles that could start before a plan, and cannot after it. */
#include "core/change/impact/rules.h"
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/diagnose/scheduling/filter_text.h"
#include "core/diagnose/scheduling/placement.h"
#include "core/diagnose/whatif.h"
#include "core/model/kubernetes/rbac.h"
#include "core/model/kueue/workload.h"
#include "core/model/workloads/references.h"

/* Changes to these reach no workload, or only one of KINDS_PROFILE_USER. */
#define KINDS_COPIED                                                                               \
    (KIND_BIT(KIND_ACCELERATOR_PROFILE) | KIND_BIT(KIND_LEGACY_HARDWARE_PROFILE) |                 \
     KIND_BIT(KIND_TEMPLATE) | KIND_BIT(KIND_DASHBOARD_CONFIG) | KINDS_RBAC | KIND_BIT(KIND_CRD))
#define KINDS_NAMED                                                                                \
    (KIND_BIT(KIND_HARDWARE_PROFILE) | KINDS_IMAGE | KINDS_POD_SET | KINDS_PROFILE_USER)

struct start_comparison {
    struct impact *impact;
    struct arena *arena; /* for all but the findings */
    struct idle_cluster *before, *after;
    struct owner_index *owners;
};

struct start_subject {
    struct target target;
    const char *title; /* starts a sentence */
    enum activity { IS_RUNNING, IS_WAITING, IS_STOPPED, IS_OFFERED } activity;
};

static const char *const activity_texts[] = {
    [IS_RUNNING] = " keeps running, but if it is started again it",
    [IS_WAITING] = "",
    [IS_STOPPED] = " is stopped, and at its next start it",
    [IS_OFFERED] = "",
};

static void explain_nodes(struct start_comparison *comparison, struct pending_pod pending,
                          enum severity severity, const struct start_check *before,
                          const struct start_check *after)
{
    struct findings *findings = comparison->impact->findings;
    const struct object *node =
        before->room.example
            ? cluster_get(comparison->after->simulation->cluster, before->room.example->object.id)
            : NULL;
    struct filter_result why = node ? sim_filter_idle(comparison->arena, as_node(node), after->pod)
                                    : (struct filter_result){ 0 };

    if (after->level == START_AFTER_UNCORDON) {
        finding_add(findings, SEVERITY_WARNING, CAUSE_UNPLACEABLE, pending.target,
                    "%s would need a node that is cordoned or not ready", pending.subject);
        finding_remedy(findings, "Uncordon the node before then");
        return;
    }
    if (after->level == START_NEVER)
        finding_add(findings, severity, CAUSE_UNPLACEABLE, pending.target, "%s would find no node",
                    pending.subject);
    else
        finding_add(findings, severity, CAUSE_UNPLACEABLE, pending.target,
                    "%s would find nodes for only %lld of its %lld pods", pending.subject,
                    (long long)after->room.in_all, (long long)after->wanted);
    if (why.filter != FILTER_PASSED)
        finding_evidence(findings, "%s %s", node->id.name,
                         filter_text(comparison->arena, as_node(node), &why));
    else if (after->pod->rules->volume_claims.count > 0)
        finding_evidence(findings, "Its volumes tie it to certain nodes");
}

/* What Kueue holds back loses nothing but time, so that only warns. */
static void report(struct start_comparison *comparison, const struct start_subject *subject,
                   const struct start_check *before, const struct start_check *after)
{
    struct impact *impact = comparison->impact;
    struct findings *findings = impact->findings;
    const struct submission *submission = after->submission;
    enum severity severity = subject->activity >= IS_STOPPED ? SEVERITY_WARNING : SEVERITY_ERROR;
    struct pending_pod pending = { after->pod, subject->target,
                                   arena_printf(comparison->arena, "%s%s", subject->title,
                                                activity_texts[subject->activity]) };
    struct findings own = { .arena = comparison->arena };

    if (after->level == START_AFTER_UNCORDON && subject->activity >= IS_STOPPED)
        return;
    set_add(impact->arena, &impact->reported, target_key(impact->arena, subject->target));
    if (!submission || submission_is_admitted(submission)) {
        explain_nodes(comparison, pending, severity, before, after);
        return;
    }
    if (submission->pending)
        explain_inadmissible(submission->kueue, submission->pending, pending.target,
                             pending.subject, &own);
    else
        explain_refused_pods(comparison->after->simulation->cluster, submission, &pending, &own);
    vec_each(finding, &own.list) {
        finding->severity = submission->pending ? SEVERITY_WARNING : severity;
        vec_push(impact->arena, &findings->list, finding_copy(impact->arena, finding));
    }
}

/* A change to its own queue that still leaves it without hope is worth a word too. */
static bool is_in_changed_queue(const struct impact *impact, const struct start_check *check)
{
    const struct admission_result *result = check->submission ? check->submission->pending : NULL;

    return result && ((result->local_queue && impact_step(impact, result->local_queue->id)) ||
                      (result->queue && impact_step(impact, result->queue->object->id)));
}

static void compare_document(struct start_comparison *comparison,
                             const struct start_subject *subject, const json_t *was,
                             const json_t *is)
{
    struct impact *impact = comparison->impact;
    const struct start_check *after = idle_check_workload(comparison->after, is, true), *before;

    impact_requires(impact, KINDS_IDLE | KIND_BIT(KIND_LOCAL_QUEUE));
    if (after->submission && candidate_is_queued(impact->after, after->submission->candidate))
        impact_requires(impact, KINDS_KUEUE);
    if (after->level == START_POSSIBLE)
        return;
    before = idle_check_workload(comparison->before, was, true);
    if (after->level > before->level ||
        (subject->activity == IS_WAITING && is_in_changed_queue(impact, after)))
        report(comparison, subject, before, after);
}

static enum activity activity_of(const struct object *object, const struct object *workload)
{
    if (workload)
        return as_workload(workload)->state == WORKLOAD_WAITING    ? IS_WAITING
               : as_workload(workload)->state == WORKLOAD_INACTIVE ? IS_STOPPED
                                                                   : IS_RUNNING;
    return workload_is_paused(object->doc) || doc_integer(object->doc, "spec.replicas", 1) == 0
               ? IS_STOPPED
               : IS_RUNNING;
}

/* True if the plan takes away something that the workload names. */
static bool compare_references(struct start_comparison *comparison,
                               const struct start_subject *subject, const json_t *was,
                               const json_t *is)
{
    struct impact *impact = comparison->impact;
    const char *missing = workload_missing_reference(comparison->arena, impact->after, is);

    if (!missing || workload_missing_reference(comparison->arena, impact->before, was))
        return false;
    finding_add(impact->findings,
                subject->activity == IS_STOPPED ? SEVERITY_WARNING : SEVERITY_ERROR, CAUSE_IN_USE,
                subject->target, "%s%s would lack %s", subject->title,
                activity_texts[subject->activity], missing);
    finding_remedy(impact->findings, "Move it to another one first");
    return true;
}

static void compare_workload(struct start_comparison *comparison, const struct object *object)
{
    struct impact *impact = comparison->impact;
    struct arena *arena = comparison->arena;
    const struct object *old = cluster_get(impact->before, object->id);
    const struct object *workload = workload_below(comparison->owners, object);
    struct start_subject subject = { object->id, target_text(arena, object->id) };

    if (!old || object->terminating || workload_has_ended(object->doc) ||
        (workload && as_workload(workload)->state == WORKLOAD_FINISHED) ||
        set_has(&impact->reported, target_key(arena, object->id)))
        return;
    subject.activity = activity_of(object, workload);
    if (subject.activity == IS_RUNNING && !workload &&
        owned_pods(arena, comparison->owners, object).count == 0)
        subject.activity = IS_WAITING;
    if (compare_references(comparison, &subject, old->doc, object->doc) ||
        !(impact->changed & ~(KINDS_COPIED | KINDS_IMAGE)))
        return;
    /* Kueue writes its flavors into a job that it admits; the Workload has what was asked for. */
    if (workload && !kind_among(object->id.kind, KINDS_PROFILE_USER))
        compare_document(comparison, &subject, workload->doc, workload->doc);
    else
        compare_document(comparison, &subject, old->doc, object->doc);
}

/* Its controller may be of no known kind, or may no longer make pods as its template says. */
static void compare_pod(struct start_comparison *comparison, const struct pod *pod)
{
    struct impact *impact = comparison->impact;
    struct start_subject subject = { pod->object.id,
                                     .activity = *pod->node_name ? IS_RUNNING : IS_WAITING };
    const struct start_check *before, *after;

    if (pod_is_finished(pod) || pod->object.terminating || pod_is_daemon_or_static(pod))
        return;
    if (*pod->node_name &&
        (!*pod->object.owner.kind ||
         !impact_step(impact, (struct target){ kind_get(KIND_NODE), "", pod->node_name })))
        return;
    after = idle_check_pod(comparison->after, pod);
    if (after->level == START_POSSIBLE ||
        set_has(&impact->reported,
                target_key(comparison->arena, top_owner(impact->after, &pod->object)->id)))
        return;
    before = idle_check_pod(comparison->before, pod);
    subject.title = target_text(comparison->arena, subject.target);
    if (after->level > before->level)
        report(comparison, &subject, before, after);
}

/* Those where a profile may fare otherwise than its own health says. */
static string_list namespaces_for(const struct start_comparison *comparison,
                                  const struct profile *profile)
{
    const struct impact *impact = comparison->impact;
    string_list namespaces = { 0 };

    if (*profile->queue) {
        cluster_each(queue, impact->before, KIND_LOCAL_QUEUE)
            if (streq(queue->id.name, profile->queue))
                vec_push(comparison->arena, &namespaces, queue->id.namespace);
        return namespaces;
    }
    /* A profile's reach is that of a project with the default node selector. */
    namespaces = projects_with_own_selector(comparison->arena, impact->before);
    vec_each(step, &impact->plan->steps) {
        string_list sharing = { 0 };

        if (step->target.kind == kind_get(KIND_CLUSTER_QUOTA) && step->after)
            sharing = projects_of_quota(comparison->arena, impact->after,
                                        cluster_get(impact->after, step->target));
        else if (kind_among(step->target.kind, KINDS_ADMISSION))
            vec_push(comparison->arena, &namespaces,
                     text_or(step->target.namespace, step->target.name));
        vec_each(name, &sharing)
            vec_push(comparison->arena, &namespaces, *name);
    }
    return strings_distinct(comparison->arena, &namespaces);
}

static void compare_profile(struct start_comparison *comparison, const struct profile *profile)
{
    struct impact *impact = comparison->impact;
    const struct object *stored = cluster_get(impact->before, profile->object->id);
    string_list namespaces = namespaces_for(comparison, profile);
    struct profile *old = arena_new(comparison->arena, struct profile);

    if (!stored || !profile->enabled)
        return;
    *old = profile_decode(comparison->arena, stored);
    vec_each(namespace, &namespaces) {
        struct start_subject subject = { profile->object->id,
                                         arena_printf(comparison->arena,
                                                      "In project %s, a workload of profile \"%s\"",
                                                      *namespace, profile->display_name),
                                         IS_OFFERED };
        const struct start_check *before, *after;

        if (!dashboard_offers_in(impact->after, profile->object->id.namespace, *namespace) ||
            !cluster_has_namespace(impact->before, *namespace))
            continue;
        impact_requires(impact, KINDS_IDLE | (*profile->queue ? KINDS_KUEUE : 0));
        before = idle_check_profile(comparison->before, old, *namespace);
        after = idle_check_profile(comparison->after, profile, *namespace);
        if (after->level > before->level)
            report(comparison, &subject, before, after);
    }
}

static kind_set kinds_reached(kind_set changed)
{
    kind_set reached = changed & KINDS_PROFILE_USER & ~KINDS_POD_SET;

    if (changed & ~(KINDS_COPIED | KINDS_NAMED))
        return KINDS_WITH_PODS | (KINDS_PROFILE_USER & ~KINDS_POD_SET);
    if (changed & KIND_BIT(KIND_HARDWARE_PROFILE))
        reached |= KINDS_PROFILE_USER & ~KINDS_POD_SET;
    if (changed & KINDS_IMAGE)
        reached |= KIND_BIT(KIND_NOTEBOOK);
    return reached | (changed & KINDS_POD_SET ? KIND_BIT(KIND_INFERENCE_SERVICE) : 0);
}

void compare_workloads(struct impact *impact)
{
    kind_set kinds = kinds_reached(impact->changed);
    struct arena scratch = { 0 };
    struct start_comparison comparison = { impact, &scratch };
    profile_list profiles;

    if (!kinds)
        return;
    if (!(impact->changed & KIND_BIT(KIND_NODE)))
        kinds &= ~KIND_BIT(KIND_POD);
    impact_requires(impact, kinds | KINDS_PROFILE |
                                (kinds & KIND_BIT(KIND_INFERENCE_SERVICE) ? KINDS_POD_SET : 0));
    comparison.before = idle_cluster_new(&scratch, impact->before);
    comparison.after = idle_cluster_new(&scratch, impact->after);
    comparison.owners = owner_index_new(&scratch, impact->after);
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (id == KIND_POD || !(kinds & KIND_BIT(id)))
            continue;
        cluster_each(object, impact->after, id)
            if (!is_simulated_with_owner(impact->after, object))
                compare_workload(&comparison, object);
    }
    if (kinds & KIND_BIT(KIND_POD))
        cluster_each(object, impact->after, KIND_POD)
            compare_pod(&comparison, as_pod(object));
    profiles = cluster_profiles(&scratch, impact->after);
    vec_each(profile, &profiles)
        if (impact->changed & ~(KINDS_COPIED | KINDS_IMAGE | KINDS_POD_SET))
            compare_profile(&comparison, profile);
    arena_release(&scratch);
}
