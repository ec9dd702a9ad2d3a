/* `workload list` and `workload show`. */
#include "tui/commands/queue/queue.h"

#include "core/diagnose/queue/forecast.h"
#include "core/model/gpu/vendor.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

const struct column workload_columns[] = {
    { "NAME", "name", COLUMN_NAME, "Kueue's Workload, after its project" },
    { "QUEUE", "queue", COLUMN_OPTIONAL, "Its LocalQueue" },
    { "CLUSTER QUEUE", "clusterQueue", COLUMN_WIDE, "The ClusterQueue that admits it" },
    { "STATE", "state", .help = "How far Kueue has got with it" },
    [WORKLOAD_REQUEST_COLUMN] = { "REQUEST", "requests", COLUMN_WHOLE,
                                  "What all of its pods are charged" },
    { "PRIORITY", "priority", COLUMN_NUMBER | COLUMN_WIDE, "A higher one goes first" },
    { "AGE", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL, HELP_AGE },
    { "POSITION", "position", COLUMN_NUMBER | COLUMN_USEFUL | COLUMN_NO_CSV,
      "Its place among those that wait in its ClusterQueue" },
    { "STARTS IN", "startsBy", COLUMN_NUMBER | COLUMN_NO_CSV,
      "At the latest, if nothing overtakes it; ? if it waits for work without a time limit" },
    { "NOTE", "findings", COLUMN_SENTENCE, HELP_NOTE },
    { "POSITION", NULL, COLUMN_CSV_ONLY },
    { "STARTS BY", NULL, COLUMN_CSV_ONLY },
    { NULL, "namespace" },
    { NULL, "message" },
    { 0 },
};

/* "8 nvidia.com/gpu, 32 cpu, 256Gi memory", or only the accelerators if `brief` and it has any. */
static const char *amounts_text(struct arena *arena, const resource_list *amounts, bool brief)
{
    string_list accelerators = { 0 }, others = { 0 };

    vec_each(resource, amounts)
        if (resource->amount > 0)
            vec_push(arena, is_accelerator(resource->name) ? &accelerators : &others,
                     arena_printf(arena, "%s %s",
                                  amount_round(arena, resource->name, resource->amount),
                                  resource->name));
    if (!brief || accelerators.count == 0)
        vec_each(other, &others)
            vec_push(arena, &accelerators, *other);
    return text_or(strings_join(arena, &accelerators, ", "), "nothing");
}

/* The ClusterQueue that it is admitted by or waits in, or "". */
static const char *workload_cluster_queue(const struct cluster *cluster,
                                          const struct object *workload)
{
    const struct object *local = cluster_find(cluster, KIND_LOCAL_QUEUE, workload->id.namespace,
                                              doc_text(workload->doc, "spec.queueName"));

    return text_or(doc_text(workload->doc, "status.admission.clusterQueue"),
                   local ? doc_text(local->doc, "spec.clusterQueue") : "");
}

static json_t *requests_json(const struct cell *cell)
{
    struct arena scratch = { 0 };
    json_t *json = resources_encode(&scratch, cell->value);

    arena_release(&scratch);
    return json;
}

static void add_forecast(struct table *table, const struct forecast *forecast, timestamp_ms now)
{
    table_number(table, forecast->position ? (int64_t)forecast->position : -1);
    if (!forecast->position)
        table_show(table, ROLE_MUTED, "%s", "");
    table_time(table, forecast->starts_by);
    if (forecast->starts_by)
        table_show(table, ROLE_TEXT, "%s",
                   duration_format(table->arena, (forecast->starts_by - now) / 1000));
    else if (forecast->outlook > OUTLOOK_BY)
        table_show(table, ROLE_MUTED, "?");
}

struct diagnoser *queue_diagnoser(const struct call *call)
{
    struct error ignored; /* what could not be read then gets no forecast */

    call_load(call, kinds_for_topologies(call->cluster) | kinds_for_time_limits(call->cluster),
              &ignored);
    return call_diagnoser(call);
}

struct findings add_workload_row(struct table *table, struct diagnoser *diagnoser,
                                 const struct object *workload)
{
    struct arena *arena = table->arena, scratch = { 0 };
    const json_t *doc = workload->doc;
    resource_list *total = arena_new(arena, resource_list);
    enum workload_state state = workload_state(doc);
    struct findings findings = { .arena = arena };
    const struct forecast *forecast = diagnoser_forecast(diagnoser, workload);

    *total = workload_info_total(&scratch, workload_info_new(&scratch, diagnoser->cluster, doc));
    *total = resources_copy(arena, total);
    arena_release(&scratch);
    examine_queueing(diagnoser, workload, &findings);
    table_row(table, workload->id);
    table_optional(table, ROLE_TEXT, workload->id.name);
    table_show(table, ROLE_TEXT, "%s", target_path(arena, workload->id));
    table_text(table, ROLE_TEXT, "%s", doc_text(doc, "spec.queueName"));
    table_optional(table, ROLE_MUTED, workload_cluster_queue(diagnoser->cluster, workload));
    table_text(table,
               state == WORKLOAD_ADMITTED   ? ROLE_GOOD
               : state == WORKLOAD_FINISHED ? ROLE_MUTED
                                            : ROLE_WARNING,
               "%s", workload_state_name(state));
    table_deferred(table, requests_json, total);
    table_show(table, ROLE_TEXT, "%s", amounts_text(arena, total, true));
    table_signed(table, doc_integer(doc, "spec.priority", 0));
    table_age(table, workload->created, diagnoser->now);
    add_forecast(table, forecast, diagnoser->now);
    table_note(table, &findings, arena_printf(arena, "%s ", target_text(arena, workload->id)));
    table_text(table, ROLE_TEXT, "%.0zu", forecast->position);
    table_text(table, ROLE_TEXT, "%s",
               forecast->starts_by ? timestamp_format(arena, forecast->starts_by) : "");
    table_text(table, ROLE_TEXT, "%s", workload->id.namespace);
    table_optional(table, ROLE_TEXT, doc_text(condition_named(doc, "QuotaReserved"), "message"));
    return findings;
}

bool list_workloads(const struct call *call, struct report *report, struct error *err)
{
    struct table *table = report_table(report, workload_columns, "There are no Workloads.");
    struct diagnoser *diagnoser = queue_diagnoser(call);
    const char *only = values_text(&call->values, "queue");

    diagnoser->brief = true;
    cluster_each(workload, call->cluster, KIND_WORKLOAD)
        if (call_covers(call, workload->id.namespace) &&
            (!only || streq(only, doc_text(workload->doc, "spec.queueName")) ||
             streq(only, workload_cluster_queue(call->cluster, workload))))
            add_workload_row(table, diagnoser, workload);
    diagnoser->brief = false;
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return cluster_require_any(call->cluster, KIND_BIT(KIND_WORKLOAD), err);
}

static void describe_set(struct page *page, const json_t *doc,
                         const struct pod_set_request *request)
{
    const json_t *assignment =
        doc_find(doc_at(doc, "status.admission.podSetAssignments"), "name", request->set.name);
    label_map flavors = labels_decode(page->arena, doc_at(assignment, "flavors"));
    string_list names = { 0 };

    vec_each(flavor, &flavors)
        strings_add_once(page->arena, &names, flavor->value);
    page_field(page, "Pod set", "%s: %lld x %s", request->set.name, (long long)request->set.count,
               amounts_text(page->arena, &request->each, false));
    if (names.count > 0)
        page_put(page, ROLE_MUTED, "  in %s", strings_join(page->arena, &names, ", "));
}

bool show_workload(const struct call *call, struct report *report, struct error *err)
{
    struct arena *arena = call->arena;
    const struct object *workload =
        find_named(call, KIND_WORKLOAD, values_text(&call->values, "workload"), err);
    struct table row = { arena, workload_columns };
    struct page *page = &report->page;
    const struct workload_info *info;
    struct findings findings;

    if (!workload)
        return false;
    info = workload_info_new(arena, call->cluster, workload->doc);
    findings = add_workload_row(&row, queue_diagnoser(call), workload);
    report_row(report, &row);
    page_field(page, "State", "%s, priority %lld", doc_text(report->json, "state"),
               (long long)info->priority);
    page_field(page, "Queue", "%s, of ClusterQueue %s", info->queue,
               text_or(workload_cluster_queue(call->cluster, workload), "?"));
    if (*workload->owner.kind)
        page_field(page, "Job", "%s %s", workload->owner.kind, workload_label(arena, workload));
    vec_each(request, &info->requests)
        describe_set(page, workload->doc, request);
    describe_findings(report, &findings);
    page_gap(page);
    doc_each(condition, doc_at(workload->doc, "status.conditions"))
        page_field(page, condition_index == 0 ? "Conditions" : "", "%s=%s: %s",
                   doc_text(condition, "type"), doc_text(condition, "status"),
                   text_or(doc_text(condition, "message"), doc_text(condition, "reason")));
    doc_each(check, doc_at(workload->doc, "status.admissionChecks"))
        page_field(page, "Check", "%s is %s %s", doc_text(check, "name"), doc_text(check, "state"),
                   doc_text(check, "message"));
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return true;
}
