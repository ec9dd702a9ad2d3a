#include "core/diagnose/whatif.h"

#include "core/base/quantity.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/diagnose/diagnoser.h"
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/eviction.h"
#include "core/diagnose/node/node.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/diagnose/scheduling/placement.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/whatif/fit.h"

static const char *subject_of(struct arena *arena, const struct candidate *candidate)
{
    if (candidate->profile)
        return arena_printf(arena, "A workload of profile \"%s\"",
                            candidate->profile->display_name);
    return candidate->jobs.count > 1 ? "The set of workloads"
                                     : target_text(arena, candidate->target);
}

void explain_pending_submission(const struct submission *submission, struct findings *findings)
{
    if (!submission->pending)
        return;
    explain_inadmissible(submission->kueue, submission->pending, submission->candidate->target,
                         subject_of(findings->arena, submission->candidate), findings);
    finding_evidence(findings, "Kueue would say: %s",
                     text_or(submission->pending->message, "nothing"));
}

/* With the pods that did fit on their nodes, the next one shows what is missing. */
static void explain_shortage(struct diagnoser *diagnoser, const struct submission *submission,
                             struct pending_pod pending, struct findings *findings)
{
    bool several = submission->sets.count > 1;

    vec_each(set, &submission->sets) {
        if ((int64_t)set->nodes.count == set->count)
            continue;
        pending.pod = set->pod;
        if (several || set->count > 1)
            pending.subject = arena_printf(findings->arena, "Replica %zu of %lld%s%s",
                                           set->nodes.count + 1, (long long)set->count,
                                           several ? " in " : "", several ? set->name : "");
        if (submission->candidate->jobs.count > 1)
            pending.subject =
                arena_printf(findings->arena, "%s of %s %s", pending.subject,
                             doc_text(set->job, "kind"), doc_text(set->job, "metadata.name"));
        pending.others.count = 0;
        pending_add_copies(findings->arena, &pending, set->pod,
                           set->count - (int64_t)set->nodes.count - 1);
        explain_unplaced(diagnoser, &pending, findings);
    }
}

void explain_refused_pods(const struct cluster *cluster, const struct submission *submission,
                          const struct pending_pod *pending, struct findings *findings)
{
    quota_list charged = { 0 };

    vec_each(gap, &submission->candidate->unread) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_NOT_SIMULATED, pending->target, "%s", *gap);
        finding_remedy(findings,
                       "Pass what is missing with -f, or simulate the pods that it makes");
    }
    if (submission->ignored)
        explain_ignored(submission->ignored, submission->stays_suspended, pending->target,
                        pending->subject, findings);
    if (submission->refusal)
        finding_add(findings, SEVERITY_ERROR, CAUSE_POD_REFUSED, pending->target,
                    "%s would be refused: %s", pending->subject, submission->refusal);
    vec_each(line, &submission->quota) {
        struct quota_line *all = vec_add(findings->arena, &charged);

        *all = *line;
        all->wanted = quantity_times(line->wanted, submission->replicas);
    }
    if (quota_exceeded(&charged))
        explain_quota(diagnoser_new(findings->arena, cluster), pending, &charged, findings);
}

/* The simulation passes over such a node, but the real scheduler does not. */
static void warn_of_sharing(const struct sim *sim, const struct submission *submission,
                            const struct pending_pod *pending, struct findings *findings)
{
    vec_each(host, &sim->nodes) {
        vec_each(set, &submission->sets) {
            const char *device = overdrawn_share(host->node, set->pod);

            if (!device || !pod_selects_node(set->pod, host->node) ||
                !node_admits_pod(host->node, set->pod))
                continue;
            finding_add(findings, SEVERITY_WARNING, CAUSE_REQUEST_EXCEEDS_NODE, pending->target,
                        "%s may also be sent to %s, which shares its GPUs with MPS and rejects a "
                        "container that asks for more than 1 %s",
                        pending->subject, node_name(host->node), device);
            finding_remedy(findings, "Select nodes that do not share their GPUs");
            return;
        }
    }
}

/* The scheduler knows nothing of a fault until the node is cordoned or tainted. */
static void warn_of_faults(struct diagnoser *diagnoser, const struct submission *submission,
                           const struct pending_pod *pending, struct findings *findings)
{
    struct arena *arena = findings->arena;
    struct string_set faulty = { 0 };

    vec_each(set, &submission->sets) {
        if (!pod_wants_accelerators(arena, set->pod))
            continue;
        vec_each(host, &set->nodes) {
            const char *name = node_name((*host)->node);
            const struct object *node = cluster_find(diagnoser->cluster, KIND_NODE, "", name);
            const struct finding *fault = node ? node_obstacle(diagnoser, as_node(node)) : NULL;

            if (!fault || fault->cause != CAUSE_GPU_FAULT || set_has(&faulty, name))
                continue;
            set_add(arena, &faulty, name);
            blame_node(findings, SEVERITY_WARNING, pending->target,
                       arena_printf(arena, "%s would start on %s", pending->subject, name), fault);
        }
    }
}

void explain_submitted_pods(const struct simulation *simulation,
                            const struct submission *submission, struct findings *findings)
{
    const struct candidate *candidate = submission->candidate;
    struct pending_pod pending = { NULL, candidate->target, subject_of(findings->arena, candidate),
                                   candidate->profile };
    struct diagnoser *diagnoser;

    explain_refused_pods(simulation->cluster, submission, &pending, findings);
    if (!simulation->sim || submission->flavors_unknown)
        return;
    diagnoser = diagnoser_new(findings->arena, simulation->cluster);
    diagnoser->sim = simulation->sim;
    if (submission->placed && submission->doubt) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_NOT_SIMULATED, pending.target,
                    "%s may or may not get its devices, since this is not modelled: %s",
                    pending.subject, submission->doubt);
        return;
    }
    if (submission->placed) {
        warn_of_sharing(simulation->sim, submission, &pending, findings);
        warn_of_faults(diagnoser, submission, &pending, findings);
        return;
    }
    if (!submission->room_unknown) {
        explain_shortage(diagnoser, submission, pending, findings);
        return;
    }
    finding_add(findings, SEVERITY_ERROR, CAUSE_NOT_SIMULATED, pending.target,
                "%s asks LSF for GPUs, and no node is known to have room: the number of GPUs on %s "
                "is unknown",
                pending.subject, strings_phrase(findings->arena, &simulation->uncounted, 4));
    finding_remedy(findings,
                   "Ask LSF with `bhosts -gpu`, or give its hosts the label nvidia.com/gpu.count");
}

void diagnose_profile(struct arena *arena, const struct cluster *cluster,
                      const struct profile *profile, const char *namespace,
                      struct findings *findings)
{
    struct candidate candidate = candidate_of_profile(arena, profile, namespace, 0);
    const struct submission *submission;
    struct simulation *simulation;
    struct error why;

    examine_profile(cluster, profile, findings);
    if (!profile->enabled)
        finding_add(findings, SEVERITY_NOTE, CAUSE_PAUSED, profile->object->id,
                    "Profile \"%s\" is disabled, so nobody can pick it", profile->display_name);
    if (!profile->enabled || findings_blocker(findings))
        return;
    if (!candidate_address(arena, cluster, &candidate, NULL, namespace, &why)) {
        finding_add(findings, SEVERITY_NOTE, CAUSE_NOT_SIMULATED, profile->object->id,
                    "Its queue was not simulated: %s", why.message);
        return;
    }
    simulation = simulation_new(arena, cluster);
    submission = whatif_admit(simulation, &candidate);
    explain_pending_submission(submission, findings);
    if (!submission->pending)
        explain_submitted_pods(simulation, submission, findings);
}

static void explain_budget(const struct overdrawn_budget *overdrawn, struct findings *findings)
{
    const struct budget *budget = &overdrawn->budget;
    const char *title = target_text(findings->arena, budget->object->id);
    bool slows = overdrawn->overdraft == BUDGET_SLOWS;

    if (overdrawn->overdraft == BUDGET_OVERLAPS) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_DISRUPTION_BUDGET, budget->object->id,
                    "The drain would hang: %s selects a pod that another budget selects too, and "
                    "no such pod can be evicted",
                    title);
        finding_remedy(findings, "Delete one of the two budgets, or narrow its selector");
        return;
    }
    finding_add(findings, slows ? SEVERITY_WARNING : SEVERITY_ERROR, CAUSE_DISRUPTION_BUDGET,
                budget->object->id, "%s%s allows %lld eviction%s now, and the drain needs %lld",
                slows ? "" : "The drain would hang: ", title, (long long)budget->allowed,
                plural((size_t)budget->allowed), (long long)budget->taken);
    finding_remedy(findings, slows ? "The drain will wait for each replacement to be ready"
                             : budget->allowed
                                 ? "Make room for the replacements, or relax the budget"
                                 : "Scale the workload up, or relax the budget");
}

void explain_budgets(overdrawn_list overdrawn, struct findings *findings)
{
    vec_each(budget, &overdrawn)
        explain_budget(budget, findings);
}

void explain_drain(const struct simulation *simulation, const struct drain_result *drain,
                   struct target target, struct findings *findings)
{
    explain_evictions(simulation->sim, &drain->evictions, findings);
    vec_each(move, &drain->evictions.moves) {
        const struct pod *pod = move->pod;

        if (!move->preemptor && move->outcome != MOVE_LOST &&
            node_admits_pod(sim_find_node(simulation->sim, pod->node_name)->node, pod))
            finding_add(findings, SEVERITY_WARNING, CAUSE_PLACEMENT_RULE, pod->object.id,
                        "%s tolerates the cordon, so its replacement may return to %s",
                        target_text(findings->arena, pod->object.id), pod->node_name);
    }
    explain_budgets(drain->overdrawn, findings);
    if (drain->unknown)
        explain_unread(simulation->cluster, drain->unknown, SEVERITY_WARNING, target, "The drain",
                       findings);
}

void explain_added_nodes(const struct added_nodes *added, struct findings *findings)
{
    struct diagnoser *diagnoser = diagnoser_new(findings->arena, added->sim->cluster);

    diagnoser->sim = added->sim;

    vec_each(move, &added->moves)
        if (!move->to)
            explain_stranded(diagnoser, move->pod, SEVERITY_NOTE, "would still wait", findings);
}
