#include "core/diagnose/whatif.h"

#include "core/base/quantity.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/diagnose/diagnoser.h"
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/diagnose/scheduling/placement.h"
#include "core/sim/scheduler/shape.h"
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
static void explain_shortage(const struct sim *sim, const struct submission *submission,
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
        explain_unplaced(sim, &pending, findings);
    }
}

void explain_submitted_pods(const struct simulation *simulation,
                            const struct submission *submission, struct findings *findings)
{
    const struct candidate *candidate = submission->candidate;
    struct pending_pod pending = { NULL, candidate->target, subject_of(findings->arena, candidate),
                                   candidate->profile };
    quota_list charged = { 0 };

    if (submission->refusal)
        finding_add(findings, SEVERITY_ERROR, CAUSE_POD_REFUSED, candidate->target,
                    "%s would be refused: %s", pending.subject, submission->refusal);
    vec_each(line, &submission->quota) {
        struct quota_line *all = vec_add(findings->arena, &charged);

        *all = *line;
        all->wanted = quantity_times(line->wanted, submission->replicas);
    }
    if (quota_exceeded(&charged))
        explain_quota(simulation->cluster, &pending, quota_exceeded(&charged), findings);
    if (simulation->sim && !submission->placed && !submission->flavors_unknown)
        explain_shortage(simulation->sim, submission, pending, findings);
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

static struct diagnoser *diagnoser_of_sim(struct arena *arena, struct sim *sim)
{
    struct diagnoser *diagnoser = diagnoser_new(arena, sim->cluster);

    diagnoser->sim = sim;
    return diagnoser;
}

static void explain_stranded(struct diagnoser *diagnoser, const struct pod *pod,
                             enum severity severity, const char *state, struct findings *findings)
{
    struct findings why = { .arena = findings->arena };

    diagnoser_explain_unplaced(
        diagnoser, &(struct pending_pod){ pod, pod->object.id, "It", .brief = true }, &why);
    finding_add(findings, severity, CAUSE_UNPLACEABLE, pod->object.id, "%s %s",
                target_text(findings->arena, pod->object.id), state);
    vec_each(finding, &why.list)
        if (finding->cause != CAUSE_NODE_CORDONED || why.list.count == 1)
            finding_evidence(findings, "%s", finding->summary);
}

/* By the pod's shape. */
typedef MAP(struct preemption) preemption_map;

static void cite_preemption(const struct sim *sim, const struct pod *pod, preemption_map *known,
                            struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *key = arena_printf(arena, "%d %d %s", (int)pod->priority, pod->never_preempts,
                                   pod_shape(arena, sim, pod));
    struct preemption *preemption = map_get(known, key);

    if (!preemption) {
        preemption = map_put(arena, known, key);
        *preemption = sim_preempt(arena, sim, pod);
    }
    if (preemption->node)
        finding_evidence(findings, "Its priority lets it preempt %zu pod%s on %s, such as %s",
                         preemption->victims.count, plural(preemption->victims.count),
                         node_name(preemption->node->node),
                         target_path(arena, preemption->victims.items[0]->object.id));
}

static void explain_budget(const struct budget *budget, struct findings *findings)
{
    finding_add(findings, SEVERITY_WARNING, CAUSE_DISRUPTION_BUDGET, budget->object->id,
                "%s allows %lld eviction%s now, and the drain needs %lld",
                target_text(findings->arena, budget->object->id), (long long)budget->allowed,
                plural((size_t)budget->allowed), (long long)budget->taken);
    finding_remedy(
        findings,
        budget->allowed
            ? "The drain will wait for each replacement to be ready"
            : "The drain will hang until the workload is scaled up or the budget is relaxed");
}

void explain_drain(const struct simulation *simulation, const struct drain_result *drain,
                   struct findings *findings)
{
    struct diagnoser *diagnoser = diagnoser_of_sim(findings->arena, simulation->sim);
    preemption_map preemptions = { 0 };

    vec_each(move, &drain->moves) {
        const struct pod *pod = move->pod;

        if (move->outcome == MOVE_LOST)
            finding_add(findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, pod->object.id,
                        "%s has no controller, so it would be lost for good",
                        target_text(findings->arena, pod->object.id));
        if (move->outcome != MOVE_STRANDED)
            continue;
        explain_stranded(diagnoser, pod, SEVERITY_ERROR, "would be left without a node", findings);
        cite_preemption(simulation->sim, pod, &preemptions, findings);
        if (node_admits_pod(sim_find_node(simulation->sim, pod->node_name)->node, pod))
            finding_evidence(findings, "It tolerates the cordon, so it would return to %s",
                             pod->node_name);
    }
    vec_each(budget, &drain->overdrawn)
        explain_budget(budget, findings);
}

void explain_added_nodes(const struct added_nodes *added, struct findings *findings)
{
    struct diagnoser *diagnoser = diagnoser_of_sim(findings->arena, added->sim);

    vec_each(move, &added->moves)
        if (!move->to)
            explain_stranded(diagnoser, move->pod, SEVERITY_NOTE, "would still wait", findings);
}
