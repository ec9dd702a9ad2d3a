/* `simulate fit`. */
#include "tui/commands/simulate/simulate.h"

#include "core/diagnose/scheduling/filter_text.h"
#include "core/diagnose/whatif.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/sim/scheduler/devices.h"
#include "core/whatif/fit.h"
#include "tui/commands/describe.h"
#include "tui/commands/simulate/packing.h"

static void count_in(json_t *counts, const char *key)
{
    json_object_set_new(counts, key,
                        json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

static json_t *devices_json(const struct filter_result *verdict)
{
    json_t *devices = json_array();

    if (verdict->filter == FILTER_PASSED && verdict->devices)
        vec_each(grant, &verdict->devices->grants)
            json_array_append_new(
                devices,
                json_pack("{so so so so so}", "claim", doc_string(grant->claim), "request",
                          doc_string(grant->request), "driver", doc_string(grant->driver), "pool",
                          doc_string(grant->pool), "device", doc_string(grant->device)));
    return devices;
}

static void add_verdict(struct report *report, const struct fit *fit,
                        const struct filter_result *verdict)
{
    const struct node *node = verdict->node->node;
    string_list reasons = filter_reasons(report->arena, verdict);
    const char *why = filter_text(report->arena, node, verdict);
    struct table *table = &report->table;
    bool in_doubt = result_doubt(verdict), passed = verdict->filter == FILTER_PASSED && !in_doubt;

    vec_each(reason, &reasons)
        count_in(doc_at(report->json, "reasons"), *reason);
    if (passed)
        json_array_append_new(doc_at(report->json, "feasible"), doc_string(node_name(node)));
    if (passed && verdict->score == fit->top_score)
        json_array_append_new(doc_at(report->json, "best"), doc_string(node_name(node)));
    table_row(table, node->object.id);
    table_text(table, ROLE_TEXT, "%s", node_name(node));
    table_number(table, passed ? verdict->score : -1);
    if (!passed)
        table_show(table, ROLE_MUTED, "-");
    table_optional(table, ROLE_TEXT, why);
    table_show(table, passed ? ROLE_GOOD : ROLE_MUTED, "%s %s",
               passed     ? "✓"
               : in_doubt ? "?"
                          : "✗",
               why);
    table_json(table, devices_json(verdict));
}

struct ranked_row {
    const struct filter_result *verdict;
    struct row row;
};

/* The nodes that fit come first, then those that came closest. */
static int compare_ranks(const void *left, const void *right)
{
    const struct filter_result *a = ((const struct ranked_row *)left)->verdict,
                               *b = ((const struct ranked_row *)right)->verdict;

    if (a->filter != b->filter)
        return a->filter == FILTER_PASSED || (b->filter != FILTER_PASSED && a->filter > b->filter)
                   ? -1
                   : 1;
    if (a->score != b->score)
        return compare_int64(b->score, a->score);
    return a->node < b->node ? -1 : 1;
}

/* The JSON has them by name, and the table by rank. */
static void add_nodes(struct report *report, const struct fit *fit)
{
    static const struct column columns[] = {
        { "NODE", "name", COLUMN_NAME, "The node" },
        { "SCORE", "score", COLUMN_NUMBER, "The scheduler takes the node with the highest" },
        { "VERDICT", "why", COLUMN_SENTENCE, "Whether a pod fits there, or why not" },
        { NULL, "devices", COLUMN_NO_CSV },
        { 0 },
    };
    struct table *table = report_table(report, columns, "The cluster has no nodes.");
    VEC(struct ranked_row) ranked = { 0 };

    vec_each(verdict, &fit->results) {
        add_verdict(report, fit, verdict);
        vec_push(report->arena, &ranked,
                 ((struct ranked_row){ verdict, table->rows.items[ranked.count] }));
    }
    doc_set(report->json, "nodes", rows_json(table));
    vec_sort(&ranked, compare_ranks);
    for (size_t i = 0; i < ranked.count; i++)
        table->rows.items[i] = ranked.items[i].row;
}

static void add_pod_set(struct report *report, const struct submitted_set *set)
{
    struct arena *arena = report->arena;
    json_t *counts = json_object(), *count;
    string_list places = { 0 };
    const char *name;

    vec_each(host, &set->nodes)
        count_in(counts, node_name((*host)->node));
    json_object_foreach(counts, name, count)
        vec_push(arena, &places,
                 arena_printf(arena, "%lld on %s", (long long)json_integer_value(count), name));
    json_array_append_new(doc_at(report->json, "podSets"),
                          json_pack("{so sI sI so}", "name", doc_string(set->name), "count",
                                    (json_int_t)set->count, "placed", (json_int_t)set->nodes.count,
                                    "nodes", counts));
    page_field(&report->page, set->name, "%lld x %s: %s", (long long)set->count,
               requests_text(arena, set->pod),
               text_or(strings_phrase(arena, &places, 6), "no node"));
}

static void add_preemptions(struct report *report, const preemption_list *preemptions)
{
    struct arena *arena = report->arena;
    string_list victims = { 0 };

    vec_each(preemption, preemptions) {
        const char *node = node_name(preemption->node->node);
        json_t *targets = json_array();

        vec_each(victim, &preemption->victims) {
            json_array_append_new(targets, target_json((*victim)->object.id));
            vec_push(
                arena, &victims,
                arena_printf(arena, "%s on %s", target_path(arena, (*victim)->object.id), node));
        }
        json_array_append_new(doc_at(report->json, "preemptions"),
                              json_pack("{so so}", "node", doc_string(node), "victims", targets));
    }
    if (victims.count > 0)
        page_line(&report->page, ROLE_WARNING, "! It would start by preempting %s",
                  strings_phrase(arena, &victims, 10));
}

static json_t *queues_json(const struct submission *submission)
{
    json_t *queues = json_array();

    vec_each(result, &submission->results) {
        json_t *preempted = json_array();

        vec_each(victim, &result->victims)
            json_array_append_new(preempted, target_json(victim->admitted->workload->id));
        json_array_append_new(
            queues,
            json_pack("{so so ss so}", "queue", doc_string(result->info->queue), "clusterQueue",
                      doc_string(result->queue ? result->queue->name : NULL), "verdict",
                      admission_verdict(result), "preempted", preempted));
    }
    return queues;
}

static void describe_fit(struct report *report, const struct fit_result *result)
{
    const struct submission *submission = result->submission;

    report->negative = !submission_starts(submission);
    report->json = arena_json(report->arena,
                              json_pack("{sb sI s[] s[] s{} s[] s[] so}", "fits", !report->negative,
                                        "capacity", (json_int_t)result->capacity.replicas,
                                        "feasible", "best", "reasons", "podSets", "preemptions",
                                        "queues", queues_json(submission)));
    if (result->capacity.in_doubt)
        doc_set(report->json, "capacity", json_null());
    add_nodes(report, &result->nodes);
    if (submission->candidate->unread.count > 0)
        page_line(&report->page, ROLE_ERROR,
                  "? It may not fit: some of its pods could not be worked out");
    else if (submission->room_unknown && !submission->placed)
        page_line(&report->page, ROLE_ERROR,
                  "? It may not fit: only LSF knows the GPUs of its hosts");
    else if (submission->placed && submission->doubt)
        page_line(&report->page, ROLE_ERROR,
                  "? It may not fit: its devices could not be simulated");
    else
        page_line(&report->page, report->negative ? ROLE_ERROR : ROLE_GOOD,
                  "%s: there is room for %s%lld%s, and %lld %s wanted",
                  report->negative ? "✗ It does not fit" : "✓ It fits",
                  result->capacity.in_doubt ? "at most " : "", (long long)result->capacity.replicas,
                  result->capacity.preempts ? " if Kueue preempts others" : "",
                  (long long)submission->replicas, submission->replicas == 1 ? "is" : "are");
    describe_admission(&report->page, submission);
    vec_each(set, &submission->sets)
        add_pod_set(report, set);
    if (submission->replaced_pods > 0)
        page_line(&report->page, ROLE_MUTED,
                  "This assumes that its current pods are deleted first.");
    add_preemptions(report, &result->preemptions);
}

bool simulate_fit(const struct call *call, struct report *report, struct error *err)
{
    struct findings findings = { .arena = call->arena };
    struct simulation *simulation;
    struct candidate candidate;
    struct fit_result result;

    if (!read_candidate(call, QUEUEING_AS_WRITTEN, &candidate, err) ||
        !cluster_can_simulate(call->cluster, err))
        return false;
    simulation = simulation_with_dry_runs(call, &candidate);
    if (values_switch(&call->values, "pooled", false))
        return simulate_pooled_fit(simulation, &candidate, report, err);
    result = whatif_fit(simulation, &candidate);
    describe_fit(report, &result);
    describe_scoring(report, simulation->sim, result.submission->sets.items->pod->scheduler);
    explain_wait(call, result.submission, &findings);
    explain_submitted_pods(simulation, result.submission, &findings);
    doc_set(report->json, "findings", findings_json(&findings));
    if (findings.list.count > 0)
        page_gap(&report->page);
    describe_findings(report, &findings);
    describe_not_modelled(report, &result.submission->not_modelled);
    return true;
}
