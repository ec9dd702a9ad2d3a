/* `simulate drain` and `simulate add-nodes`. */
#include "tui/commands/simulate.h"

#include "core/doctor/placement.h"
#include "core/sim/disruption.h"
#include "tui/commands/describe.h"
#include "tui/commands/operand.h"

/* Explaining a pod takes a pass over the cluster, and nobody reads hundreds of reasons. */
enum { MOST_EXPLAINED = 50 };

struct outcome {
    struct report *report;
    const struct sim *sim;
    struct findings findings;
    string_list not_modelled;
    size_t explained;
};

static void add_pod_row(struct outcome *outcome, const struct pod *pod, const char *word,
                        const struct sim_node *to, enum role role, const char *text)
{
    struct report *report = outcome->report;
    struct row *row = table_row(&report->table, pod->object.id);

    row->fault = role == ROLE_ERROR;

    table_text(&report->table, ROLE_TEXT, "%s", target_path(report->arena, pod->object.id));
    table_text(&report->table, ROLE_MUTED, "%s", resources_text(report->arena, &pod->requests));
    table_optional(&report->table, role, word);
    table_show(&report->table, role, "%s%s", text, to ? node_name(to->node) : "");
    table_text(&report->table, ROLE_TEXT, "%s", pod->object.id.name);
    table_text(&report->table, ROLE_TEXT, "%s", pod->object.id.namespace);
    table_optional(&report->table, ROLE_TEXT, pod->node_name);
    table_optional(&report->table, ROLE_TEXT, to ? node_name(to->node) : NULL);
    sim_note_limits(report->arena, outcome->sim->cluster, pod, &outcome->not_modelled);
}

static struct outcome begin(struct report *report, const struct sim *sim, const char *empty)
{
    static const struct column columns[] = {
        { "POD" },
        { "REQUESTS", NULL, COLUMN_OPTIONAL },
        { "OUTCOME", "outcome" },
        { NULL, "name" },
        { NULL, "namespace" },
        { NULL, "from" },
        { NULL, "to" },
        { 0 },
    };

    report_table(report, columns, empty);
    report->json = arena_json(report->arena, json_pack("{s[]}", "pods"));
    return (struct outcome){ report, sim, { .arena = report->arena } };
}

static void explain_stranded(struct outcome *outcome, const struct pod *pod, enum severity severity,
                             const char *state)
{
    struct arena *arena = outcome->report->arena;
    struct findings why = { .arena = arena };

    finding_add(&outcome->findings, severity, CAUSE_UNPLACEABLE, pod->object.id, "%s %s",
                target_text(arena, pod->object.id), state);
    if (outcome->explained++ < MOST_EXPLAINED &&
        explain_unplaced(outcome->sim, &(struct applicant){ pod, pod->object.id, "It" }, &why))
        vec_each(finding, &why.list)
            if (finding->cause != CAUSE_NODE_CORDONED || why.list.count == 1)
                finding_evidence(&outcome->findings, "%s", finding->summary);
}

static void finish(struct outcome *outcome)
{
    struct report *report = outcome->report;

    findings_sort(&outcome->findings);
    doc_set(report->json, "pods", rows_json(&report->table));
    doc_set(report->json, "findings", findings_json(&outcome->findings));
    if (outcome->findings.list.count > 0)
        page_gap(&report->page);
    page_findings(&report->page, &outcome->findings);
    describe_not_modelled(report, &outcome->not_modelled);
}

static void check_budgets(struct outcome *outcome, const move_list *moves)
{
    struct arena *arena = outcome->report->arena;
    budget_list budgets = cluster_budgets(arena, outcome->sim->cluster);

    vec_each(move, moves)
        budgets_take(&budgets, move->pod);
    vec_each(budget, &budgets) {
        if (budget->taken <= budget->allowed)
            continue;
        finding_add(&outcome->findings, SEVERITY_WARNING, CAUSE_DISRUPTION_BUDGET,
                    budget->object->id, "%s allows %lld eviction%s now, and the drain needs %lld",
                    target_text(arena, budget->object->id), (long long)budget->allowed,
                    plural((size_t)budget->allowed), (long long)budget->taken);
        finding_remedy(
            &outcome->findings,
            budget->allowed
                ? "The drain will wait for each replacement to be ready"
                : "The drain will hang until the workload is scaled up or the budget is relaxed");
    }
    if (!cluster_knows(outcome->sim->cluster, KIND_BIT(KIND_DISRUPTION_BUDGET)))
        vec_push(arena, &outcome->not_modelled, "PodDisruptionBudgets, which could not be read");
}

static void cite_ways_out(struct outcome *outcome, const struct pod *pod)
{
    struct preemption preemption = { 0 };

    if (outcome->explained <= MOST_EXPLAINED)
        preemption = sim_preempt(outcome->report->arena, outcome->sim, pod);
    if (preemption.node)
        finding_evidence(
            &outcome->findings, "Its priority lets it preempt %zu pod%s on %s, such as %s",
            preemption.victims.count, plural(preemption.victims.count),
            node_name(preemption.node->node),
            target_path(outcome->report->arena, preemption.victims.items[0]->object.id));
    if (node_admits_pod(sim_find_node(outcome->sim, pod->node_name)->node, pod))
        finding_evidence(&outcome->findings, "It tolerates the cordon, so it would return to %s",
                         pod->node_name);
}

static void add_displaced(struct outcome *outcome, const struct move *move)
{
    const struct pod *pod = move->pod;

    if (move->fate == FATE_MOVES) {
        add_pod_row(outcome, pod, "moves", move->to, ROLE_GOOD, "✓ moves to ");
    } else if (move->fate == FATE_STRANDED) {
        add_pod_row(outcome, pod, "stranded", NULL, ROLE_ERROR, "✗ is left without a node");
        explain_stranded(outcome, pod, SEVERITY_ERROR, "would be left without a node");
        cite_ways_out(outcome, pod);
    } else {
        add_pod_row(outcome, pod, "lost", NULL, ROLE_ERROR, "✗ is lost for good");
        finding_add(&outcome->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, pod->object.id,
                    "%s has no controller, so it would be lost for good",
                    target_text(outcome->report->arena, pod->object.id));
    }
}

static void close_node(struct arena *arena, struct sim_node *host)
{
    struct node *closed = arena_new(arena, struct node);

    *closed = *host->node;
    closed->cordoned = true;
    host->node = closed;
    /* A pod that tolerates the cordon could come straight back, which drains nothing. */
    host->allocatable[SLOT_PODS] = 0;
}

bool simulate_drain(const struct call *call, struct report *report, struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "node"), names = { 0 };
    struct sim *sim = sim_new(call->arena, call->cluster);
    struct outcome outcome = begin(report, sim, "No pods run there.");
    size_t fates[FATE_LOST + 1] = { 0 };
    pod_list leaving = { 0 }, staying = { 0 };
    move_list moves;

    vec_each(operand, &operands) {
        const struct object *node = find_named(call, KIND_NODE, *operand, err);

        if (!node || !cluster_require(call->cluster, KINDS_CAPACITY, err))
            return false;
        strings_add_once(call->arena, &names, node->id.name);
    }
    vec_each(name, &names) {
        struct sim_node *host = sim_find_node(sim, *name);

        close_node(call->arena, host);
        vec_each(pod, &host->pods)
            if (!(*pod)->object.terminating)
                vec_push(call->arena, pod_is_fixture(*pod) ? &staying : &leaving, *pod);
    }
    moves = sim_displace(call->arena, sim, &leaving);
    vec_each(move, &moves) {
        add_displaced(&outcome, move);
        fates[move->fate]++;
    }
    vec_each(pod, &staying)
        add_pod_row(&outcome, *pod, "stays", NULL, ROLE_MUTED, "stays: it belongs to the node");
    check_budgets(&outcome, &moves);
    report->negative = fates[FATE_MOVES] < moves.count;
    doc_set(report->json, "nodes", doc_string_array(&names));
    doc_set(report->json, "safe", json_boolean(!report->negative));
    page_line(&report->page, report->negative ? ROLE_ERROR : ROLE_GOOD,
              "%s Draining %s: %zu moved, %zu stranded, %zu lost", report->negative ? "✗" : "✓",
              strings_phrase(call->arena, &names, 4), fates[FATE_MOVES], fates[FATE_STRANDED],
              fates[FATE_LOST]);
    finish(&outcome);
    return true;
}

/* The new nodes run the same DaemonSet pods as their model. */
static struct sim *sim_with_clones(struct arena *arena, const struct cluster *cluster,
                                   const struct sim_node *model, size_t count, string_list *names)
{
    struct cluster *grown = cluster_fork(arena, cluster);
    struct sim *sim;

    for (size_t number = 1; names->count < count; number++) {
        const char *name = arena_printf(arena, "%s-new-%zu", node_name(model->node), number);

        if (!cluster_find(cluster, KIND_NODE, "", name)) {
            cluster_put(grown, node_clone(model->node, name));
            vec_push(arena, names, name);
        }
    }
    sim = sim_new(arena, grown);
    vec_each(name, names)
        vec_each(pod, &model->pods)
            if (streq((*pod)->object.owner.kind, "DaemonSet"))
                sim_bind(sim, sim_find_node(sim, *name), *pod);
    return sim;
}

bool simulate_add_nodes(const struct call *call, struct report *report, struct error *err)
{
    const struct object *model =
        find_named(call, KIND_NODE, values_text(&call->values, "like"), err);
    size_t count = (size_t)call_number(call, "count"), starts = 0;
    string_list added = { 0 }, used = { 0 };
    struct sim *now, *grown;
    struct outcome outcome;
    move_list before, after;

    if (!model || !cluster_require(call->cluster, KINDS_CAPACITY, err))
        return false;
    now = sim_new(call->arena, call->cluster);
    grown = sim_with_clones(call->arena, call->cluster, sim_find_node(now, model->id.name), count,
                            &added);
    before = sim_settle(call->arena, now);
    after = sim_settle(call->arena, grown);
    outcome = begin(report, grown, "No pods are waiting for a node.");
    vec_each(move, &after) {
        if (!move->to) {
            add_pod_row(&outcome, move->pod, "waits", NULL, ROLE_ERROR, "✗ still waits");
            explain_stranded(&outcome, move->pod, SEVERITY_NOTE, "would still wait");
        } else if (before.items[move - after.items].to) {
            add_pod_row(&outcome, move->pod, "fits-already", move->to, ROLE_MUTED,
                        "fits even now; goes to ");
        } else {
            add_pod_row(&outcome, move->pod, "starts", move->to, ROLE_GOOD, "✓ starts on ");
            starts++;
        }
        if (move->to && !sim_find_node(now, node_name(move->to->node)))
            strings_add_once(call->arena, &used, node_name(move->to->node));
    }
    doc_set(report->json, "added", doc_string_array(&added));
    doc_set(report->json, "used", doc_string_array(&used));
    page_line(&report->page, starts ? ROLE_GOOD : ROLE_WARNING,
              "With %zu more node%s like %s, %zu of %zu waiting pod%s would start, using %zu of "
              "the new nodes",
              count, plural(count), model->id.name, starts, after.count, plural(after.count),
              used.count);
    vec_push(call->arena, &outcome.not_modelled,
             "work that has no pods yet, such as what waits in a Kueue queue");
    finish(&outcome);
    return true;
}
