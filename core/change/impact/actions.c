/* What stopping, starting and restarting do: what is lost, what comes free, and what then starts.
 */
#include "core/change/impact/impact.h"
#include "core/change/impact/rules.h"
#include "core/diagnose/whatif.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/sim/controllers/stop.h"
#include "core/whatif/fit.h"
#include "core/whatif/stored.h"

static bool turns_off(const struct step *step)
{
    return !step->type->is_action && step->before && !switch_is_off(step->before) &&
           switch_is_off(step_result(step));
}

static bool turns_on(const struct step *step)
{
    return !step->type->is_action && step->after && switch_is_off(step->before) &&
           !switch_is_off(step_result(step));
}

static struct cluster *without_stopped(struct impact *impact, const step_list *steps, bool *any)
{
    struct cluster *fork = cluster_fork(impact->arena, impact->after);

    vec_each(step, steps) {
        const struct object *holder =
            turns_off(step) ? cluster_get(impact->before, step->target) : NULL;

        if (holder)
            cluster_stop(fork, impact->owners, holder);
        *any |= holder != NULL;
    }
    return fork;
}

void apply_stops(struct impact *impact)
{
    impact->after = without_stopped(impact, &impact->plan->steps, &impact->stops);
}

static const char *loss_of(const struct object *workload)
{
    if (object_is(workload, KIND_NOTEBOOK))
        return "what is not saved, and what its kernels hold, is lost";
    if (workload_kind_get(workload->id.kind)->runs_once || object_is(workload, KIND_WORKLOAD) ||
        object_is(workload, KIND_RAY_CLUSTER))
        return "its work since the last checkpoint is lost";
    return "open connections and whatever is in memory are lost";
}

static void report_freed(struct impact *impact, struct target target, const pod_list *pods)
{
    struct arena *arena = impact->arena;
    MAP(pod_list) by_node = { 0 };
    string_list places = { 0 };

    vec_each(pod, pods) {
        pod_list *there = map_put(arena, &by_node, (*pod)->node_name);

        vec_push(arena, there, *pod);
    }
    vec_each(there, &by_node) {
        resource_list held = pods_accelerators(arena, impact->before, there);

        if (held.count > 0)
            vec_push(arena, &places,
                     arena_printf(arena, "%s on %s", resources_text(arena, &held),
                                  map_key(&by_node, there)));
    }
    if (places.count > 0)
        finding_add(impact->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, target,
                    "Stopping %s frees %s", target_text(arena, target),
                    strings_phrase(arena, &places, MOST_EVIDENCE));
}

static void report_loss(struct impact *impact, const struct object *holder)
{
    struct arena *arena = impact->arena;
    const struct object *workload = controlling_workload(impact->before, holder);
    const struct step *net = impact_step(impact, holder->id);
    pod_list all = pods_ended_by(arena, impact->owners, holder), running = { 0 };
    string_list volumes = { 0 };

    impact_requires(impact, KIND_BIT(KIND_POD));
    vec_each(pod, &all) {
        if (!pod_holds_resources(*pod))
            continue;
        vec_push(arena, &running, *pod);
        if ((*pod)->empty_dir)
            strings_add_once(arena, &volumes, (*pod)->empty_dir);
    }
    if (object_is(holder, KIND_CRON_JOB))
        finding_add(impact->findings, SEVERITY_NOTE, CAUSE_PAUSED, holder->id,
                    "%s makes no new Jobs; those that it has made go on",
                    target_text(arena, holder->id));
    if (running.count == 0)
        return;
    finding_add(impact->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE, workload->id,
                "%s loses %zu running pod%s: %s", target_text(arena, workload->id), running.count,
                plural(running.count), loss_of(workload));
    if (volumes.count > 0)
        finding_evidence(impact->findings, "So is the data in the emptyDir %s",
                         strings_phrase(arena, &volumes, 3));
    if (turns_off(net)) {
        finding_evidence(impact->findings,
                         "An undo starts it again, but cannot promise that there is still room");
        report_freed(impact, workload->id, &running);
    }
}

static void report_preemptions(struct impact *impact, const char *title,
                               const struct fit_result *fit)
{
    vec_each(result, &fit->submission->results)
        vec_each(victim, &result->victims)
            finding_add(impact->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT,
                        victim->admitted->workload->id, "Kueue would preempt %s for %s",
                        workload_label(impact->arena, victim->admitted->workload), title);
    vec_each(preemption, &fit->preemptions)
        vec_each(victim, &preemption->victims)
            finding_add(impact->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, (*victim)->object.id,
                        "%s would be preempted by %s",
                        target_text(impact->arena, (*victim)->object.id), title);
}

/* To wait for quota is what a queue is for. An undo must stay possible, so there it only warns. */
static void check_start(struct impact *impact, struct simulation *simulation,
                        const struct object *workload, struct candidate *candidate)
{
    struct findings why = { .arena = impact->arena };
    const char *title = target_text(impact->arena, workload->id);
    struct fit_result fit;
    bool is_queued;

    impact_requires(impact, KINDS_PLACEMENT | KINDS_ADMISSION |
                                (candidate_is_queued(impact->after, candidate) ? KINDS_KUEUE : 0));
    set_add(impact->arena, &impact->reported, target_key(impact->arena, workload->id));
    fit = whatif_fit(simulation, candidate);
    vec_each(note, &fit.submission->not_modelled)
        strings_add_once(impact->arena, impact->not_modelled, *note);
    report_preemptions(impact, title, &fit);
    if (submission_starts(fit.submission) || fit.preemptions.count > 0)
        return;
    explain_pending_submission(fit.submission, &why);
    is_queued = why.list.count > 0 && why.list.items->cause == CAUSE_QUEUE_QUOTA;
    if (why.list.count == 0)
        explain_submitted_pods(simulation, fit.submission, &why);
    finding_add(impact->findings,
                is_queued || impact->plan->undoes ? SEVERITY_WARNING : SEVERITY_ERROR,
                is_queued ? CAUSE_QUEUE_QUOTA : CAUSE_UNPLACEABLE, workload->id, "%s would %s",
                title, is_queued ? "wait in its queue" : "not fit now");
    vec_each(finding, &why.list)
        finding_evidence(impact->findings, "%s", finding->summary);
}

/* Whether its rolling update ends an old pod only once a new one is ready. */
static bool needs_spare_room(const json_t *deployment)
{
    const json_t *most = doc_at(deployment, "spec.strategy.rollingUpdate.maxUnavailable");
    int64_t percent = most ? strtoll(text_or(json_string_value(most), "0"), NULL, 10) : 25;

    return !streq(doc_text(deployment, "spec.strategy.type"), "Recreate") &&
           json_integer_value(most) == 0 &&
           percent * doc_integer(deployment, "spec.replicas", 1) < 100;
}

/* Its new pods start beside the old ones if it is a Deployment, or a model that has one. */
static bool surges(struct impact *impact, const struct object *workload)
{
    object_list deployments =
        owned_objects(impact->arena, impact->owners, workload, KIND_BIT(KIND_DEPLOYMENT));
    pod_list pods = owned_pods(impact->arena, impact->owners, workload);
    bool runs = false;

    vec_each(pod, &pods)
        runs |= pod_holds_resources(*pod);
    if (deployments.count == 0)
        return runs && object_is(workload, KIND_INFERENCE_SERVICE);
    return runs && needs_spare_room(deployments.items[0]->doc);
}

static bool changes_queue(const struct step *step)
{
    return step->type == &step_update &&
           (!streq(job_queue(step->before), job_queue(step->after)) ||
            !streq(doc_text(step->before, PRIORITY_LABEL), doc_text(step->after, PRIORITY_LABEL)));
}

static void check_starts(struct impact *impact)
{
    struct simulation *simulation = NULL;
    struct string_set checked = { 0 };

    vec_each(step, impact->sequence) {
        const struct object *holder = kind_among(step->target.kind, KINDS_WITH_PODS)
                                          ? cluster_get(impact->after, step->target)
                                          : NULL,
                            *workload;
        bool rolls = step->intended && !step->type->is_action && !switch_is_off(step->after),
             ignored = false;

        struct candidate candidate;

        if (!holder || !(turns_on(step) || rolls || changes_queue(step)) ||
            !impact_can_simulate(impact))
            continue;
        workload = controlling_workload(impact->after, holder);
        if (!set_add(impact->arena, &checked, target_key(impact->arena, workload->id)))
            continue;
        /* What waits already takes the room that comes free in between. */
        if (!simulation) {
            simulation =
                simulation_new(impact->arena, without_stopped(impact, impact->sequence, &ignored));
            sim_settle(impact->arena, simulation->sim);
        }
        candidate = candidate_of_stored(simulation, cluster_get(simulation->cluster, workload->id));
        if (rolls && surges(impact, cluster_get(impact->before, workload->id))) {
            candidate.replaces = NULL;
            candidate.replicas = 1;
        }
        if (candidate.jobs.count > 0 && !object_is(workload, KIND_CRON_JOB))
            check_start(impact, simulation, workload, &candidate);
    }
}

void assess_workload_steps(struct impact *impact)
{
    vec_each(step, impact->sequence) {
        const struct object *holder = cluster_get(impact->before, step->target);

        if (holder && (turns_off(step) || (step->intended && !step->type->is_action)))
            report_loss(impact, holder);
    }

    check_starts(impact);
}
