/* `queue show`. */
#include "tui/commands/queue/list.h"

#include "core/sim/kueue/share.h"
#include "tui/commands/describe.h"

enum { MOST_WORKLOADS_SHOWN = 200 };

static void describe_quotas(struct page *page, const struct queue_status *status)
{
    static const struct column columns[] = { { "FLAVOR" },
                                             { "RESOURCE" },
                                             { "QUOTA", NULL, COLUMN_NUMERIC },
                                             { "BORROWED", NULL, COLUMN_NUMBER },
                                             { "FREE", NULL, COLUMN_NUMBER },
                                             { "AT MOST", NULL, COLUMN_NUMBER },
                                             { 0 } };
    const struct quota_tree *tree = status->kueue->tree;
    struct table table = { page->arena, columns };

    vec_each(nominal, &status->nominal) {
        size_t pair = nominal->pair;
        const char *resource = tree->pairs.items[pair].resource;

        table_row(&table, (struct target){ 0 });
        table_text(&table, ROLE_TEXT, "%s", tree->pairs.items[pair].flavor);
        table_text(&table, ROLE_TEXT, "%s", resource);
        table_amount_meter(&table, resource, used_of(status, pair), nominal->amount);
        table_amount(&table, resource, borrowed_of(status, pair));
        table_amount(&table, resource,
                     borrowed_of(status, pair) < 0 ? -1 : quota_available(status->quota, pair));
        table_amount(&table, resource, quota_capacity(status->quota, pair));
    }
    if (table.rows.count > 0)
        page_table(page, &table, true);
}

/* Those that wait come first, in their turn. */
static void describe_line(struct report *report, struct diagnoser *diagnoser,
                          const struct queue_status *status)
{
    struct kueue *kueue = status->kueue;
    struct table table = { report->arena, workload_columns };
    json_t *rows;

    if (status->quota)
        vec_each(pending, &kueue->pending[status->quota->position].workloads)
            if ((!status->local || is_in_local_queue((*pending)->workload, status->object)) &&
                table.rows.count < MOST_WORKLOADS_SHOWN)
                add_workload_row(&table, diagnoser, (*pending)->workload);
    vec_each(workload, &status->admitted)
        if (table.rows.count < MOST_WORKLOADS_SHOWN)
            add_workload_row(&table, diagnoser, *workload);
    doc_set(report->json, "workloads", rows = rows_json(&table));
    page_gap(&report->page);
    vec_each(row, &table.rows) {
        const json_t *json = json_array_get(rows, (size_t)(row - table.rows.items));
        const char *why = doc_text(json, "findings[0].summary");

        page_field(&report->page, doc_text(json, "state"), "%s",
                   text_or(why, arena_printf(report->arena, "%s: %s",
                                             target_path(report->arena, row->target),
                                             row->cells.items[WORKLOAD_REQUEST_COLUMN].text)));
        vec_each(finding, &row->findings->list)
            vec_push(report->arena, &report->findings.list, *finding);
    }
    if (status->waiting + status->running > (int64_t)table.rows.count)
        page_line(&report->page, ROLE_MUTED, "and %lld more: see `workload list`",
                  (long long)(status->waiting + status->running) - (long long)table.rows.count);
}

static void describe_sharing(struct page *page, const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    const struct kueue_config *config = &tree->config;
    struct share share = dominant_share(tree, status->quota);

    page_field(page, "Fair sharing", "%s", config->fair_strategies ? "on" : "off");
    if (config->fair_strategies && status->quota->parent && status->running >= 0)
        page_put(page, ROLE_TEXT, ", with weight %g and share %s", share.weight,
                 share_text(page->arena, share));
    if (config->source)
        page_put(page, ROLE_MUTED, ", by %s", target_text(page->arena, config->source->id));
    else
        page_put(page, ROLE_MUTED, ", it is assumed: %s", kueue_config_gap(tree->cluster));
}

static void describe_admission_rules(struct page *page, const struct quota_node *queue)
{
    const json_t *spec = doc_at(queue->object->doc, "spec");

    page_field(page, "Admission", "by %s, %s, in %s%s", queue->name,
               text_or(doc_text(spec, "queueingStrategy"), "BestEffortFIFO"),
               queue->parent ? "cohort " : "no cohort", queue_parent(queue->object->doc));
    page_field(page, "Preempts", "%s in the queue, %s in the cohort",
               text_or(doc_text(spec, "preemption.withinClusterQueue"), "Never"),
               text_or(doc_text(spec, "preemption.reclaimWithinCohort"), "Never"));
}

static void describe_members(struct page *page, struct diagnoser *diagnoser,
                             const struct queue_status *status)
{
    struct table table = { page->arena, queue_columns };

    vec_each(child, &status->quota->children)
        add_queue_row(&table, status->kueue, diagnoser->owners,
                      quota_node_object(status->kueue->tree, *child), 0);
    page_gap(page);
    if (table.rows.count > 0)
        page_table(page, &table, true);
}

/* A cohort exists as soon as a queue names it. */
static const struct object *find_queue_or_cohort(const struct call *call,
                                                 const struct quota_tree *tree, struct error *err)
{
    const char *operand = values_text(&call->values, "queue");
    const struct kind *kind = kind_of_operand(call->arena, operand);
    const struct quota_node *cohort =
        kind == kind_get(KIND_COHORT)
            ? quota_tree_node(tree, (struct target){ kind, "", strchr(operand, '/') + 1 })
            : NULL;

    return cohort ? quota_node_object(tree, cohort)
                  : find_queue(call, KINDS_QUEUE | KIND_BIT(KIND_COHORT), err);
}

bool show_queue(const struct call *call, struct report *report, struct error *err)
{
    struct diagnoser *diagnoser = queue_diagnoser(call);
    const struct object *object = find_queue_or_cohort(call, diagnoser_kueue(diagnoser)->tree, err);
    struct page *page = &report->page;
    struct table row = { call->arena, queue_columns };
    struct queue_status status;

    if (!object)
        return false;
    status = add_queue_row(&row, diagnoser_kueue(diagnoser), diagnoser->owners, object, 0);
    report_row(report, &row);
    page_field(page, "Object", "%s%s", target_text(call->arena, object->id),
               doc_flag(report->json, "default", false) ? ", its project's default" : "");
    if (status.quota && !object_is(object, KIND_COHORT))
        describe_admission_rules(page, status.quota);
    if (status.quota && (status.quota->parent || object_is(object, KIND_COHORT)))
        describe_sharing(page, &status);
    describe_findings(report, &status.findings);
    page_gap(page);
    describe_quotas(page, &status);
    if (status.quota && object_is(object, KIND_COHORT))
        describe_members(page, diagnoser, &status);
    else
        describe_line(report, diagnoser, &status);
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return true;
}
