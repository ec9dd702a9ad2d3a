/* `simulate drain` and `simulate add-nodes`. */
#include "tui/commands/simulate/simulate.h"

#include "core/diagnose/whatif.h"
#include "core/model/kubernetes/pod_claims.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"
#include "tui/commands/simulate/packing.h"

static const struct column columns[] = {
    { "POD", NULL, COLUMN_NAME, "A pod that would have to move" },
    { "REQUESTS", NULL, COLUMN_OPTIONAL, "What it asks for" },
    { "OUTCOME", "outcome", COLUMN_SENTENCE, "What would become of it" },
    { NULL, "name" },
    { NULL, "namespace" },
    { NULL, "from" },
    { NULL, "to" },
    { 0 },
};

/* What becomes of a pod: the word for JSON, and the text that its new node's name follows. */
struct pod_outcome {
    const char *word, *text;
    enum role role;
};

static void add_row(struct table *table, const struct move *move, const struct pod_outcome *outcome)
{
    struct target id = move->pod->object.id;
    const char *to = move->to ? node_name(move->to->node) : "";

    table_row(table, id)->fault = outcome->role == ROLE_ERROR;
    table_text(table, ROLE_TEXT, "%s", target_path(table->arena, id));
    table_text(table, ROLE_MUTED, "%s", requests_text(table->arena, move->pod));
    table_optional(table, outcome->role, move->doubt ? "unknown" : outcome->word);
    table_show(table, move->doubt ? ROLE_WARNING : outcome->role, "%s%s",
               move->doubt ? "? may get devices on " : outcome->text, to);
    table_text(table, ROLE_TEXT, "%s", id.name);
    table_text(table, ROLE_TEXT, "%s", id.namespace);
    table_optional(table, ROLE_TEXT, move->pod->node_name);
    table_optional(table, ROLE_TEXT, to);
}

static void conclude(struct report *report, struct findings *findings,
                     const string_list *not_modelled)
{
    findings_sort(findings);
    doc_set(report->json, "pods", rows_json(&report->table));
    doc_set(report->json, "findings", findings_json(findings));
    if (findings->list.count > 0)
        page_gap(&report->page);
    page_findings(&report->page, findings);
    describe_not_modelled(report, not_modelled);
}

bool simulate_drain(const struct call *call, struct report *report, struct error *err)
{
    static const struct pod_outcome outcomes[] = {
        [MOVE_PLACED] = { "moves", "✓ moves to ", ROLE_GOOD },
        [MOVE_STRANDED] = { "stranded", "✗ is left without a node", ROLE_ERROR },
        [MOVE_LOST] = { "lost", "✗ is lost permanently", ROLE_ERROR },
    };
    static const struct pod_outcome stays = { "stays", "stays: it belongs to the node",
                                              ROLE_MUTED };
    string_list operands = values_all(call->arena, &call->values, "node");
    struct table *table = report_table(report, columns,
                                       cluster_knows(call->cluster, KIND_BIT(KIND_POD))
                                           ? "No pods run there."
                                           : "It is unknown which pods run there.");
    struct findings findings = { .arena = call->arena };
    struct string_set names = { 0 };
    struct simulation *simulation;
    struct drain_result drain;

    vec_each(operand, &operands) {
        const struct object *node = find_named(call, KIND_NODE, *operand, err);

        if (!node)
            return false;
        set_add(call->arena, &names, node->id.name);
    }
    if (!cluster_can_simulate(call->cluster, err))
        return false;
    simulation = simulation_new(call->arena, call->cluster);
    drain = whatif_drain(simulation, &names.keys);
    vec_each(move, &drain.evictions.moves)
        add_row(table, move, &outcomes[move->outcome]);
    vec_each(pod, &drain.staying)
        add_row(table, &(struct move){ *pod }, &stays);
    report->negative = !drain.safe;
    report->json =
        arena_json(call->arena, json_pack("{so sb}", "nodes", doc_string_array(&names.keys), "safe",
                                          drain.safe));
    page_line(&report->page, drain.safe ? ROLE_GOOD : ROLE_ERROR,
              "%s Draining %s %s: %zu moved, %zu stranded, %zu lost", drain.safe ? "✓" : "✗",
              strings_phrase(call->arena, &names.keys, 4),
              drain.safe                        ? "is safe"
              : drain.hangs                     ? "would hang"
              : drain.unknown || drain.in_doubt ? "may not be safe"
                                                : "is not safe",
              drain.counts[MOVE_PLACED], drain.counts[MOVE_STRANDED], drain.counts[MOVE_LOST]);
    describe_scoring(report, simulation->sim, DEFAULT_SCHEDULER);
    explain_drain(simulation, &drain,
                  (struct target){ kind_get(KIND_NODE), "", values_text(&call->values, "node") },
                  &findings);
    conclude(report, &findings, &drain.not_modelled);
    report_unknown(report, call->cluster, KINDS_CAPACITY);
    return true;
}

bool simulate_add_nodes(const struct call *call, struct report *report, struct error *err)
{
    static const struct pod_outcome waits = { "waits", "✗ still waits", ROLE_ERROR };
    static const struct pod_outcome fits = { "fits-already", "fits even now; goes to ",
                                             ROLE_MUTED };
    static const struct pod_outcome starts = { "starts", "✓ starts on ", ROLE_GOOD };
    const struct object *model =
        find_named(call, KIND_NODE, values_text(&call->values, "like"), err);
    struct table *table = report_table(report, columns, "No pods are waiting for a node.");
    size_t count = (size_t)call_number(call, "count");
    struct findings findings = { .arena = call->arena };
    struct added_nodes result;

    if (!model || !cluster_can_simulate(call->cluster, err))
        return false;
    result = whatif_add_nodes(simulation_new(call->arena, call->cluster), as_node(model), count);
    for (size_t i = 0; i < result.moves.count; i++) {
        const struct move *move = &result.moves.items[i];

        add_row(table, move, !move->to ? &waits : result.fit_already[i] ? &fits : &starts);
    }
    report->json =
        arena_json(call->arena, json_pack("{so so}", "added", doc_string_array(&result.added),
                                          "used", doc_string_array(&result.used)));
    page_line(&report->page, result.started ? ROLE_GOOD : ROLE_WARNING,
              "With %zu more node%s like %s, %zu of %zu waiting pod%s would start, using %zu of "
              "the new nodes",
              count, plural(count), model->id.name, result.started, result.moves.count,
              plural(result.moves.count), result.used.count);
    describe_scoring(report, result.sim, DEFAULT_SCHEDULER);
    explain_added_nodes(&result, &findings);
    conclude(report, &findings, &result.not_modelled);
    return true;
}
