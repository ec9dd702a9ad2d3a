/* Kueue's results in our own words, which name the queue, the numbers and who holds the quota. */
#include "core/diagnose/queue/queue_health.h"

#include "core/base/quantity.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/dashboard/profile_webhook.h"
#include "core/model/gpu/vendor.h"
#include "core/model/owners.h"
#include "core/model/workloads/workload_kind.h"
#include "core/sim/controllers/stop.h"
#include "core/sim/kueue/quota_need.h"
#include "core/whatif/candidate.h"

struct explain_context {
    struct arena *arena;
    struct kueue *kueue;
    struct admission_result result;
    struct target target;
    const char *subject;
    struct findings *findings;
    size_t most_ahead; /* how many that wait before it the advice may simulate */
};

PRINTF_LIKE(3, 4)
static void report(const struct explain_context *context, enum cause cause, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    finding_add(context->findings, SEVERITY_ERROR, cause, context->target, "%s %s",
                context->subject, arena_vprintf(context->arena, format, arguments));
    va_end(arguments);
}

/* Not for a workload whose hardware profile would put the old name back. */
static void offer_requeue(const struct explain_context *context, const char *queue)
{
    const struct cluster *cluster = context->kueue->cluster;
    const struct object *named = cluster_get(cluster, context->target),
                        *job = named ? controlling_workload(cluster, named) : NULL;

    if (job && workload_kind_get(job->id.kind)->kueue_suspends && *job_queue(job->doc) &&
        !webhook_profile(cluster, job->doc))
        finding_fix(context->findings, FIX_REQUEUE, lowered(context->arena, job->id.kind->name),
                    target_path(context->arena, job->id), queue);
}

static void explain_no_local_queue(const struct explain_context *context)
{
    const struct workload_info *info = context->result.info;
    const struct cluster *cluster = context->kueue->cluster;
    string_list names = project_queues(context->arena, cluster, info->namespace), elsewhere = { 0 };
    const char *near = strings_nearest(&names, info->queue), *hint = "";

    if (!*info->queue) {
        report(context, CAUSE_QUEUE_NO_DEFAULT,
               "names no queue, and project %s has no LocalQueue called default", info->namespace);
        finding_remedy(context->findings, "Label it kueue.x-k8s.io/queue-name=%s",
                       names.count ? names.items[0] : "QUEUE");
        advise_local_queue(cluster, info->namespace, "default", context->findings);
        return;
    }
    cluster_each(queue, cluster, KIND_LOCAL_QUEUE)
        if (streq(queue->id.name, info->queue))
            vec_push(context->arena, &elsewhere, queue->id.namespace);
    if (near)
        hint = arena_printf(context->arena, "; it probably means %s", near);
    else if (elsewhere.count > 0)
        hint = arena_printf(context->arena, ", only in %s",
                            strings_phrase(context->arena, &elsewhere, 3));
    else if (names.count > 0)
        hint = arena_printf(context->arena, ", which has %s",
                            strings_phrase(context->arena, &names, 3));
    report(context, CAUSE_QUEUE_MISSING,
           "names the LocalQueue %s, which does not exist in project %s%s", info->queue,
           info->namespace, hint);
    if (names.count > 0)
        finding_remedy(context->findings, "Set the job's label kueue.x-k8s.io/queue-name to %s",
                       near ? near : strings_join(context->arena, &names, " or "));
    if (near)
        offer_requeue(context, near);
    else
        advise_local_queue(cluster, info->namespace, info->queue, context->findings);
}

static void advise_quota(const struct explain_context *context, const char *flavor, bool can_wait)
{
    struct arena *arena = context->arena;
    const struct quota_node *queue = context->result.queue;
    struct quota_need need =
        kueue_quota_need(context->kueue, context->result.info, queue, flavor, context->most_ahead);
    const char *others = can_wait ? "Wait for others to finish, ask for less" : "Ask for less";
    string_list amounts = { 0 }, arguments = { 0 };

    if (need.quotas.count == 0) {
        finding_remedy(context->findings, "%s, or use another queue", others);
        finding_evidence(context->findings, "%s",
                         need.ahead > 0
                             ? "More quota would first go to the workloads that wait ahead of it"
                             : "More quota alone would not get it admitted");
        return;
    }
    vec_push(arena, &arguments, queue->name);
    vec_each(quota, &need.quotas) {
        const char *amount = amount_format(arena, quota->resource, quota->amount);

        vec_push(arena, &amounts, arena_printf(arena, "%s %s", amount, quota->resource));
        vec_push(arena, &arguments,
                 arena_printf(arena, "%s:%s=%s", quota->flavor, quota->resource, amount));
    }
    finding_remedy(context->findings, "%s, or give the queue a quota of %s", others,
                   strings_phrase(arena, &amounts, amounts.count));
    if (need.ahead > 0)
        finding_evidence(
            context->findings,
            "That quota includes %zu workload%s ahead of it, which would be admitted first",
            need.ahead, plural(need.ahead));
    finding_fix_with(context->findings, FIX_SET_QUOTA, arguments);
}

/* True if deleting the jobs that have ended is all that it takes. */
static bool advise_cleanup(const struct explain_context *context)
{
    const struct cluster *cluster = context->kueue->cluster;
    admitted_list holders = kueue_ended_holders(context->kueue, context->result.queue);
    string_list jobs = { 0 };

    for (size_t i = 0; i < min_size(holders.count, MOST_EVIDENCE); i++) {
        const struct object *job = ended_job_above(cluster, holders.items[i]->workload);
        const char *title = target_text(context->arena, job->id);

        vec_push(context->arena, &jobs, title);
        finding_evidence(
            context->findings, "%s has ended (%s), but its Workload still holds quota", title,
            text_or(workload_phase(job->doc),
                    workload_outcome(job->doc) == OUTCOME_FAILED ? "Failed" : "Succeeded"));
    }
    if (holders.count == 0 || holders.count > MOST_EVIDENCE ||
        !kueue_admits_without(context->kueue, context->result.info, &holders))
        return false;
    finding_remedy(context->findings, "Waiting will not help: delete %s, which frees enough quota",
                   strings_phrase(context->arena, &jobs, MOST_EVIDENCE));
    return true;
}

/* How many of its pods an idle queue would admit, if Kueue admits them in parts; else 0. */
static int64_t pods_admitted_in_parts(const struct explain_context *context)
{
    struct admission_result result;
    int64_t pods = 0;

    if (!workload_info_has_parts(context->result.info))
        return 0;
    result = kueue_try_idle(context->kueue, workload_info_in_parts(context->result.info));
    vec_each(set, &result.assignment.sets)
        pods += result.inadmissible == ADMISSIBLE ? set->count : 0;
    return pods;
}

static const char *holders_text(const struct explain_context *context,
                                const struct no_fit_reason *no_fit)
{
    size_t pair = quota_tree_pair(context->kueue->tree, no_fit->flavor, no_fit->resource);
    resource_list usage = quota_usage_by_job(context->kueue->tree, context->result.queue, pair);

    return largest_users_text(context->arena, &usage, no_fit->resource);
}

static void explain_mismatch(const struct explain_context *context,
                             const struct set_assignment *set)
{
    struct arena *arena = context->arena;
    const struct pod *pod = set->request->pod;
    string_list reasons = { 0 };
    bool about_topology = false;

    vec_each(no_fit, &set->no_fit_reasons) {
        const json_t *flavor = flavor_spec(context->kueue->cluster, no_fit->flavor);
        label_map labels = labels_decode(arena, doc_at(flavor, "nodeLabels"));

        about_topology |= no_fit->text != NULL;
        vec_push(arena, &reasons,
                 no_fit->text ? no_fit->text
                 : no_fit->type == NO_FIT_TAINT
                     ? arena_printf(arena, "%s has the taint %s, which it does not tolerate",
                                    no_fit->flavor, taint_text(arena, &no_fit->taint))
                     : arena_printf(arena, "%s is for %s while it selects %s", no_fit->flavor,
                                    labels_text(arena, &labels),
                                    text_or(labels_text(arena, &pod->node_selector),
                                            terms_text(arena, &pod->rules->node_affinity))));
    }
    report(context, about_topology ? CAUSE_QUEUE_TOPOLOGY : CAUSE_QUEUE_FLAVOR_MISMATCH,
           "matches no flavor of ClusterQueue %s: %s", context->result.queue->name,
           text_or(strings_phrase(arena, &reasons, 3), "it lists none"));
    finding_remedy(context->findings,
                   "Change the %s of pod set %s, or give the queue a flavor that matches it",
                   about_topology ? "topology request" : "selector or tolerations",
                   set->request->set.name);
}

static bool is_ruled_out(const no_fit_list *no_fit_reasons, const char *flavor)
{
    vec_each(no_fit, no_fit_reasons)
        if (no_fit->type == NO_FIT_CAPACITY && streq(no_fit->flavor, flavor))
            return true;
    return false;
}

/* Of the lacks of quota: one that waiting can cure, then an accelerator's, then the smallest. */
static const struct no_fit_reason *main_no_fit(const struct assignment *assignment,
                                               bool fails_everywhere)
{
    const struct no_fit_reason *best = NULL;
    int best_weight = -1;

    vec_each(set, &assignment->sets) {
        vec_each(no_fit, &set->no_fit_reasons) {
            bool decisive = fails_everywhere ? no_fit->type != NO_FIT_UNUSED
                                             : !is_ruled_out(&set->no_fit_reasons, no_fit->flavor);
            int weight = 2 * decisive + is_accelerator(no_fit->resource);

            if (*no_fit->resource &&
                (weight > best_weight ||
                 (weight == best_weight && best && streq(no_fit->resource, best->resource) &&
                  no_fit->there > best->there))) {
                best = no_fit;
                best_weight = weight;
            }
        }
    }
    return best;
}

/* Kueue stops at the first resource that the queue lacks. */
static const char *uncovered_text(const struct explain_context *context, const char *first)
{
    string_list names = { 0 };

    vec_push(context->arena, &names, first);
    vec_each(request, &context->result.info->requests)
        vec_each(resource, &request->each)
            if (resource->amount > 0 && !streq(resource->name, "pods") &&
                !queue_group_for(context->result.queue->object->doc, resource->name))
                strings_add_once(context->arena, &names, resource->name);
    return strings_phrase(context->arena, &names, names.count);
}

static void explain_no_fit(const struct explain_context *context, bool fails_everywhere)
{
    struct arena *arena = context->arena;
    const struct assignment *assignment = &context->result.assignment;
    const struct no_fit_reason *no_fit = main_no_fit(assignment, fails_everywhere);
    const struct quota_node *queue = context->result.queue;
    const char *first_flavor =
        doc_text(queue->object->doc, "spec.resourceGroups[0].flavors[0].name");
    const char *wanted, *there;

    vec_each(set, &assignment->sets) {
        vec_each(reason, &set->no_fit_reasons) {
            if (reason->type == NO_FIT_PLACEMENT)
                explain_placement(context->kueue, context->result.info, reason->placement,
                                  !fails_everywhere, context->target, context->subject,
                                  context->findings);
            else if (reason->type == NO_FIT_ERROR)
                explain_mismatch(context, set);
            else
                continue;
            return;
        }
    }
    if (!no_fit) {
        explain_mismatch(context, &assignment->sets.items[assignment->sets.count - 1]);
        return;
    }
    wanted = amount_format(arena, no_fit->resource, quantity_add(no_fit->earlier, no_fit->wanted));
    there = amount_format(arena, no_fit->resource, no_fit->there);
    if (no_fit->type == NO_FIT_UNCOVERED)
        report(context, CAUSE_QUEUE_RESOURCE_UNCOVERED,
               "asks for %s, for which ClusterQueue %s has no quota at all",
               uncovered_text(context, no_fit->resource), queue->name);
    else if (no_fit->type == NO_FIT_CAPACITY && pods_admitted_in_parts(context) > 0)
        report(context, CAUSE_QUEUE_QUOTA,
               "can get only %lld of its pods admitted: all of them need %s %s, and ClusterQueue "
               "%s has at most %s in flavor %s",
               (long long)pods_admitted_in_parts(context), wanted, no_fit->resource, queue->name,
               there, no_fit->flavor);
    else if (no_fit->type == NO_FIT_CAPACITY)
        report(context, CAUSE_QUEUE_QUOTA,
               "can never be admitted: it needs %s %s, and ClusterQueue %s has at most %s in "
               "flavor %s",
               wanted, no_fit->resource, queue->name, there, no_fit->flavor);
    else
        report(
            context, CAUSE_QUEUE_QUOTA,
            "waits for quota: it needs %s %s, and ClusterQueue %s has %s of %s free in flavor "
            "%s; the rest is held by %s",
            wanted, no_fit->resource, queue->name, there,
            amount_format(arena, no_fit->resource,
                          quota_capacity(queue, quota_tree_pair(context->kueue->tree,
                                                                no_fit->flavor, no_fit->resource))),
            no_fit->flavor, holders_text(context, no_fit));
    if (fails_everywhere || !advise_cleanup(context))
        advise_quota(context, text_or(no_fit->flavor, text_or(first_flavor, "default-flavor")),
                     !fails_everywhere);
}

static void explain_queues(const struct explain_context *context)
{
    const struct admission_result *result = &context->result;
    const struct quota_node *queue = result->queue;
    const json_t *local = result->local_queue->doc;

    if (result->inadmissible == INADMISSIBLE_LOCAL_QUEUE_STOPPED) {
        report(context, CAUSE_QUEUE_INACTIVE,
               "waits in LocalQueue %s, which is stopped (stopPolicy %s)", result->info->queue,
               doc_text(local, "spec.stopPolicy"));
        finding_remedy(context->findings, "Resume it, or use another queue");
        finding_fix(context->findings, FIX_RESUME_QUEUE, "localqueue",
                    target_path(context->arena, result->local_queue->id));
    } else if (!queue) {
        string_list names =
            cluster_names(context->arena, context->kueue->cluster, KIND_CLUSTER_QUEUE);
        const char *name = doc_text(local, "spec.clusterQueue");

        report(context, CAUSE_QUEUE_MISSING,
               "waits in LocalQueue %s, whose ClusterQueue %s does not exist%s",
               result->info->queue, name, did_you_mean(context->arena, &names, name));
        finding_remedy(context->findings, "Create that ClusterQueue, or use another LocalQueue");
    } else if (queue->fault) {
        report(context, CAUSE_QUEUE_INACTIVE, "waits in ClusterQueue %s, which is inactive: it %s",
               queue->name, queue->fault);
        advise_activation(context->kueue->tree, queue, context->findings);
    } else if (result->head) {
        report(
            context, CAUSE_QUEUE_QUOTA,
            "waits behind %s, which is first in the StrictFIFO ClusterQueue %s and is not admitted",
            workload_label(context->arena, result->head), queue->name);
        finding_remedy(context->findings,
                       "Make room for that one, raise this one's priority, or use BestEffortFIFO");
    } else {
        struct selector selector =
            selector_decode(context->arena, doc_at(queue->object->doc, "spec.namespaceSelector"));

        report(
            context, CAUSE_QUEUE_INACTIVE,
            "is in project %s, which ClusterQueue %s does not serve: its namespaceSelector is %s",
            result->info->namespace, queue->name,
            selector.nothing ? "absent, which matches none"
                             : selector_text(context->arena, &selector));
        finding_remedy(context->findings,
                       "Label the project to match, or widen the selector; {} matches all");
    }
}

static void explain(struct kueue *kueue, const struct admission_result *result,
                    struct target target, const char *subject, size_t most_ahead,
                    struct findings *findings)
{
    struct admission_result idle = kueue_try_idle(kueue, result->info);
    bool fails_everywhere = idle.inadmissible != ADMISSIBLE;
    struct explain_context context = { findings->arena, kueue,   fails_everywhere ? idle : *result,
                                       target,          subject, findings,
                                       most_ahead };

    if (context.result.inadmissible == INADMISSIBLE_NO_LOCAL_QUEUE) {
        explain_no_local_queue(&context);
    } else if (context.result.inadmissible == INADMISSIBLE_FLAVORS) {
        explain_no_fit(&context, fails_everywhere);
    } else if (context.result.inadmissible == INADMISSIBLE_INVALID) {
        report(&context, CAUSE_INVALID_OBJECT, "is refused by Kueue: %s", context.result.message);
        finding_remedy(findings, "Correct the job, and submit it again");
    } else {
        explain_queues(&context);
    }
}

void explain_inadmissible(struct kueue *kueue, const struct admission_result *result,
                          struct target target, const char *subject, struct findings *findings)
{
    enum { MOST_AHEAD = 100 };

    explain(kueue, result, target, subject, MOST_AHEAD, findings);
}

void explain_inadmissible_briefly(struct kueue *kueue, const struct admission_result *result,
                                  struct target target, const char *subject,
                                  struct findings *findings)
{
    enum { MOST_AHEAD = 2 };

    explain(kueue, result, target, subject, MOST_AHEAD, findings);
}
