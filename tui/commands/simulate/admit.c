/* `simulate admit`: Kueue's verdict, and then the scheduler's. */
#include "tui/commands/simulate/simulate.h"

#include "core/diagnose/whatif.h"
#include "core/whatif/fit.h"
#include "tui/cli/manifests.h"
#include "tui/commands/describe.h"

static json_t *leaves_json(const struct placement *placement)
{
    json_t *leaves = json_array();

    vec_each(part, &placement->leaves) {
        string_list values = leaf_values(placement->topology, part->leaf);

        json_array_append_new(leaves, json_pack("{so sI}", "values", doc_string_array(&values),
                                                "count", (json_int_t)part->count));
    }
    return leaves;
}

static void describe_leaves(struct page *page, const struct placement *placement)
{
    string_list parts = { 0 };

    vec_each(part, &placement->leaves)
        vec_push(page->arena, &parts,
                 arena_printf(page->arena, "%lld in %s", (long long)part->count,
                              strings_join(page->arena, &part->leaf->path, "/")));
    page_line(page, ROLE_GOOD, "✓ Topology %s places pod set %s: %s", placement->topology->name,
              placement->request->set.name, strings_phrase(page->arena, &parts, 6));
}

static void add_assignment(struct report *report, const struct set_assignment *set)
{
    json_t *flavors = json_object(), *usage = json_object();
    const char *name = set->request->set.name;

    json_object_set_new(doc_at(report->json, "flavors"), name, flavors);
    json_object_set_new(doc_at(report->json, "usage"), name, usage);
    json_object_set_new(doc_at(report->json, "counts"), name, json_integer(set->count));
    if (set->placement)
        json_object_set_new(doc_at(report->json, "topology"), name, leaves_json(set->placement));
    vec_each(assigned, &set->flavors) {
        const char *amount = amount_format(report->arena, assigned->resource, assigned->amount);

        json_object_set_new(flavors, assigned->resource, doc_string(assigned->flavor));
        json_object_set_new(usage, assigned->resource, json_string(amount));
        table_row(&report->table, (struct target){ 0 });
        table_text(&report->table, ROLE_TEXT, "%s", name);
        table_number(&report->table, set->count);
        table_text(&report->table, ROLE_TEXT, "%s", assigned->resource);
        table_text(&report->table, ROLE_TEXT, "%s", amount);
        table_text(&report->table, ROLE_ACCENT, "%s", assigned->flavor);
    }
}

static int compare_by_name(const void *left, const void *right)
{
    return strcmp(((const struct victim *)left)->admitted->workload->id.name,
                  ((const struct victim *)right)->admitted->workload->id.name);
}

static void add_result(struct report *report, struct admission_result *result)
{
    static const struct column columns[] = {
        { "POD SET" },  { "PODS", NULL, COLUMN_NUMBER },
        { "RESOURCE" }, { "AMOUNT", NULL, COLUMN_RIGHT },
        { "FLAVOR" },   { 0 },
    };

    report_table(report, columns, "It asks for no quota.");
    vec_each(set, &result->assignment.sets)
        add_assignment(report, set);
    vec_sort(&result->victims, compare_by_name);
    vec_each(victim, &result->victims) {
        const char *name = victim->admitted->workload->id.name;

        json_array_append_new(doc_at(report->json, "preempted"), doc_string(name));
        json_object_set_new(doc_at(report->json, "preemptionReasons"), name,
                            json_string(victim_reason(victim)));
    }
}

void explain_wait(const struct call *call, const struct submission *submission,
                  struct findings *findings)
{
    struct error ignored; /* the advice is then less exact */
    kind_set jobs = 0;

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (workload_kind_get(kind_get(id))->runs_once)
            jobs |= KIND_BIT(id);
    if (submission->pending && submission->pending->inadmissible == INADMISSIBLE_FLAVORS)
        call_load(call, jobs, &ignored);
    explain_pending_submission(submission, findings);
}

void describe_admission(struct page *page, const struct submission *submission)
{
    if (submission->pending)
        return;
    vec_each(result, &submission->results) {
        page_line(page, ROLE_GOOD, "✓ ClusterQueue %s would admit it%s", result->queue->name,
                  result->assignment.level > 0 ? ", on quota borrowed from its cohort" : "");
        vec_each(set, &result->assignment.sets)
            if (set->count < set->request->set.count)
                page_line(page, ROLE_WARNING, "! Only %lld of the %lld pods of set %s are admitted",
                          (long long)set->count, (long long)set->request->set.count,
                          set->request->set.name);
        vec_each(placement, &result->assignment.placements)
            describe_leaves(page, placement);
        vec_each(victim, &result->victims)
            page_line(page, ROLE_WARNING, "! It preempts %s (%s)",
                      target_path(page->arena, victim->admitted->workload->id),
                      victim_reason(victim));
    }
}

static void describe_placement(struct report *report, const struct cluster *cluster,
                               const struct submission *submission)
{
    struct string_set nodes = { 0 };
    struct error why;

    if (!cluster_can_simulate(cluster, &why)) {
        page_line(&report->page, ROLE_MUTED, "? Whether its pods fit is unknown: %s", why.message);
        return;
    }
    doc_set(report->json, "fits", json_boolean(submission_starts(submission)));
    vec_each(set, &submission->sets)
        vec_each(host, &set->nodes)
            set_add(report->arena, &nodes, node_name((*host)->node));
    if (submission_starts(submission))
        page_line(&report->page, ROLE_GOOD, "✓ Its pods fit%s%s", nodes.keys.count ? ", on " : "",
                  strings_phrase(report->arena, &nodes.keys, 6));
}

bool simulate_admit(const struct call *call, struct report *report, struct error *err)
{
    struct findings findings = { .arena = call->arena };
    const struct submission *submission;
    struct simulation *simulation;
    struct candidate candidate;
    struct admission_result none = { 0 }, *result;

    if (!cluster_require(call->cluster, KINDS_QUOTA, err) ||
        !cluster_require_any(call->cluster, KIND_BIT(KIND_CLUSTER_QUEUE), err) ||
        !read_candidate(call, QUEUEING_ALWAYS, &candidate, err))
        return false;
    if (candidate.jobs.count > 1)
        return fail(err, ERROR_INVALID, "%s must hold exactly one Workload or job",
                    call_manifest_path(call));
    candidate.in_parts = true;
    simulation = simulation_with_dry_runs(call, &candidate);
    submission = whatif_admit(simulation, &candidate);
    result = submission->ignored ? &none : submission->results.items;
    report->negative = submission->pending || submission->ignored || candidate.unread.count > 0;
    report->json = arena_json(
        call->arena,
        json_pack("{ss s{} s{} s{} s[] s{} so so sn s{}}", "verdict",
                  submission->ignored ? "ignored" : admission_verdict(result), "flavors", "usage",
                  "counts", "preempted", "preemptionReasons", "reason", doc_string(result->reason),
                  "message", doc_string(result->message), "fits", "topology"));
    if (submission->pending) {
        explain_wait(call, submission, &findings);
    } else if (submission->ignored) {
        explain_submitted_pods(simulation, submission, &findings);
    } else {
        add_result(report, result);
        describe_admission(&report->page, submission);
        describe_placement(report, call->cluster, submission);
        explain_submitted_pods(simulation, submission, &findings);
    }
    describe_findings(report, &findings);
    doc_set(report->json, "findings", findings_json(&findings));
    describe_not_modelled(report, &submission->not_modelled);
    return true;
}
