/* `queue list` and `queue show`. */
#include "tui/commands/queue/queue.h"

#include "core/base/quantity.h"
#include "core/base/words.h"
#include "core/diagnose/queue/quota_health.h"
#include "core/model/gpu/vendor.h"
#include "forms/queue_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

enum { MOST_WORKLOADS_SHOWN = 200 };

/* A queue of either kind. Counts are -1 where they are unknown. */
struct queue_status {
    struct kueue *kueue;
    const struct object *object;
    const struct quota_node *quota; /* its own, or its ClusterQueue's; NULL if that is missing */
    bool local;
    usage_list used;
    object_list admitted;
    int64_t running, waiting;
    struct findings findings;
};

static const struct column queue_columns[] = {
    { "NAME", "name",
      .help = "A ClusterQueue, and below it the LocalQueues that lead to it; * is a default" },
    { "KIND", "kind", COLUMN_WIDE, "ClusterQueue or LocalQueue" },
    { "PARENT", NULL, COLUMN_OPTIONAL, "Its cohort, or its ClusterQueue" },
    { "RESOURCE", NULL, COLUMN_USEFUL | COLUMN_REPEATS,
      "What the quota counts: its first accelerator; the pane has the others" },
    { "QUOTA", NULL, COLUMN_NUMERIC, "What its admitted work has reserved, of the nominal quota" },
    { "BORROWED", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL,
      "How much of that is borrowed from its cohort" },
    { "RUNNING", "running", COLUMN_NUMBER | COLUMN_OPTIONAL, "The Workloads that it has admitted",
      "RUN" },
    { "WAITING", "waiting", COLUMN_NUMBER, "Those that wait in it", "WAIT" },
    { "NOTE", "findings", COLUMN_SENTENCE, HELP_NOTE },
    { NULL, "namespace" },
    { NULL, "clusterQueue" },
    { NULL, "cohort" },
    { NULL, "default" },
    { NULL, "quotas" },
    { 0 },
};

static bool is_in_local_queue(const struct object *workload, const struct object *local)
{
    return streq(workload->id.namespace, local->id.namespace) &&
           streq(as_workload(workload)->local_queue, local->id.name);
}

static void count_admitted(struct queue_status *status, const struct admitted_workload *admitted)
{
    vec_push(status->kueue->arena, &status->admitted, admitted->workload);
    vec_each(entry, &admitted->usage)
        usage_add(status->kueue->arena, &status->used, entry->pair, entry->amount);
}

/* Those of a stopped or stranded LocalQueue wait too, though they are in no line. */
static void count_local(struct queue_status *status)
{
    struct object_span workloads =
        cluster_within(status->kueue->cluster, KIND_WORKLOAD, status->object->id.namespace);

    vec_each(workload, &workloads) {
        const struct admitted_workload *admitted;

        if (!is_in_local_queue(*workload, status->object))
            continue;
        if (as_workload(*workload)->state == WORKLOAD_WAITING)
            status->waiting++;
        else if ((admitted = quota_tree_admitted(status->kueue->tree, *workload)))
            count_admitted(status, admitted);
    }
}

/* Files that define a queue do not say that nothing is in it. */
static bool holds_only_manifests(const struct cluster *cluster, const struct object *queue)
{
    return cluster->recorded && !*queue->uid && !doc_at(queue->doc, "status") &&
           cluster_count(cluster, KIND_WORKLOAD) == 0;
}

static struct queue_status status_of(struct kueue *kueue, struct owner_index *owners,
                                     const struct object *object)
{
    bool local = kind_id_of(object->id.kind) == KIND_LOCAL_QUEUE;
    const char *name = local ? doc_text(object->doc, "spec.clusterQueue") : object->id.name;
    struct queue_status status = { kueue, object, quota_tree_queue(kueue->tree, name), local,
                                   .findings.arena = kueue->arena };
    enum coverage coverage = kueue->cluster->stores[KIND_WORKLOAD].coverage;

    if (local) {
        count_local(&status);
    } else {
        vec_each(admitted, &status.quota->admitted)
            count_admitted(&status, *admitted);
        status.waiting = (int64_t)kueue->pending[status.quota->position].workloads.count;
    }
    status.running = (int64_t)status.admitted.count;
    /* Without its ClusterQueue, what a LocalQueue holds is not in the tree. */
    if (!cluster_knows(kueue->cluster, KIND_BIT(KIND_WORKLOAD) | KIND_BIT(KIND_CLUSTER_QUEUE)))
        status.running = -1;
    if (!cluster_knows(kueue->cluster, KIND_BIT(KIND_WORKLOAD) | KIND_BIT(KIND_LOCAL_QUEUE)) &&
        !(local && (coverage == COVERAGE_PARTIAL || coverage == COVERAGE_COMPLETE)))
        status.waiting = -1;
    if (holds_only_manifests(kueue->cluster, object))
        status.running = status.waiting = -1;
    examine_queue(kueue->tree, object, &status.findings);
    if (local)
        examine_bypass(kueue->cluster, owners, object->id.namespace, &status.findings);
    return status;
}

static int64_t used_of(const struct queue_status *status, size_t pair)
{
    return status->running < 0 ? -1 : usage_get(&status->used, pair);
}

static int64_t borrowed_of(const struct queue_status *status, size_t pair)
{
    const struct quota *quota = &status->quota->quotas[pair];

    if (!cluster_knows(status->kueue->cluster, KIND_BIT(KIND_WORKLOAD)) ||
        holds_only_manifests(status->kueue->cluster, status->object))
        return -1;
    return status->quota->parent && quota->used > quota->nominal ? quota->used - quota->nominal : 0;
}

static json_t *amount_json(struct arena *arena, const char *resource, int64_t amount)
{
    return amount < 0 ? json_null() : json_string(amount_format(arena, resource, amount));
}

static json_t *quotas_json(const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    struct arena *arena = tree->arena;
    json_t *quotas = json_array();

    for (size_t pair = 0; status->quota && pair < tree->pairs.count; pair++) {
        const struct quota *quota = &status->quota->quotas[pair];
        const char *resource = tree->pairs.items[pair].resource;

        if (quota->defined)
            json_array_append_new(
                quotas,
                json_pack("{so so so so so so so}", "flavor",
                          doc_string(tree->pairs.items[pair].flavor), "resource",
                          doc_string(resource), "nominal",
                          amount_json(arena, resource, quota->nominal), "used",
                          amount_json(arena, resource, used_of(status, pair)), "borrowed",
                          amount_json(arena, resource, borrowed_of(status, pair)), "borrowingLimit",
                          amount_json(arena, resource, quota->borrowing_limit), "lendingLimit",
                          amount_json(arena, resource, quota->lending_limit)));
    }
    return quotas;
}

static void add_amount(struct table *table, const char *resource, int64_t amount)
{
    table_text(table, ROLE_TEXT, "%s",
               amount < 0 ? "?" : amount_round(table->arena, resource, amount))
        ->number = amount;
}

static void add_meter(struct table *table, const char *resource, int64_t used, int64_t total)
{
    table_meter_with(table, used, total,
                     arena_printf(table->arena, "%s/%s",
                                  used < 0 ? "?" : amount_round(table->arena, resource, used),
                                  amount_round(table->arena, resource, total)));
}

/* The queue's first accelerator, or else its first resource; NULL if it has none. */
static const char *headline_resource(const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    const char *found = NULL;

    for (size_t pair = 0; status->quota && pair < tree->pairs.count; pair++)
        if (status->quota->quotas[pair].defined &&
            (!found ||
             (!is_accelerator(found) && is_accelerator(tree->pairs.items[pair].resource))))
            found = tree->pairs.items[pair].resource;
    return found;
}

/* Summed over the flavors. */
static void add_headline(struct table *table, const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    const char *resource = headline_resource(status);
    int64_t used = 0, nominal = 0, borrowed = 0;

    table_text(table, ROLE_TEXT, "%s", text_or(resource, ""));
    for (size_t pair = 0; resource && pair < tree->pairs.count; pair++) {
        if (!streq(tree->pairs.items[pair].resource, resource))
            continue;
        used = quantity_add(used, used_of(status, pair));
        nominal = quantity_add(nominal, status->quota->quotas[pair].nominal);
        borrowed = quantity_add(borrowed, borrowed_of(status, pair));
    }
    if (resource)
        add_meter(table, resource, used, nominal);
    else
        table_text(table, ROLE_TEXT, "%s", "");
    if (resource && !status->local)
        add_amount(table, resource, borrowed);
    else
        table_text(table, ROLE_TEXT, "%s", "");
}

static struct queue_status add_row(struct table *table, struct kueue *kueue,
                                   struct owner_index *owners, const struct object *object)
{
    struct arena *arena = table->arena;
    struct queue_status status = status_of(kueue, owners, object);
    bool is_default = project_default_queue(kueue->cluster, object->id.namespace) == object;
    struct row *row = table_row(table, object->id);

    row->operands.items[0] = typed_operand(arena, object->id);
    row->open = arena_printf(arena, "workload list --queue %s %s%s",
                             word_quote(arena, object->id.name), status.local ? "-n " : "-A",
                             status.local ? word_quote(arena, object->id.namespace) : "");
    table_optional(table, ROLE_TEXT, object->id.name);
    table_show(table, status.local ? ROLE_TEXT : ROLE_ACCENT, "%s%s%s", status.local ? "  " : "",
               target_path(arena, object->id), is_default ? "*" : "");
    table_text(table, ROLE_MUTED, "%s", object->id.kind->name);
    table_text(table, ROLE_MUTED, "%s",
               status.local ? doc_text(object->doc, "spec.clusterQueue")
                            : queue_parent(object->doc));
    add_headline(table, &status);
    table_number(table, status.running);
    table_number(table, status.waiting);
    table_note(table, &status.findings,
               status.findings.list.count > 0
                   ? arena_printf(arena, "%s %s ",
                                  status.findings.list.items->cause == CAUSE_QUEUE_BYPASSED
                                      ? "Project"
                                      : object->id.kind->name,
                                  target_path(arena, status.findings.list.items->target))
                   : "");
    table_optional(table, ROLE_TEXT, object->id.namespace);
    table_optional(table, ROLE_TEXT, doc_text(object->doc, "spec.clusterQueue"));
    table_optional(table, ROLE_TEXT, queue_parent(object->doc));
    table_flag(table, is_default);
    table_json(table, quotas_json(&status));
    return status;
}

/* Each ClusterQueue with the LocalQueues that lead to it, and then those that lead to none. */
static object_list queues_in_order(const struct call *call, const struct quota_tree *tree)
{
    object_list *groups = arena_alloc(call->arena, tree->queues.count + 1, sizeof(*groups)),
                all = { 0 };

    vec_each(queue, &tree->queues)
        vec_push(call->arena, &groups[(*queue)->position], (*queue)->object);
    cluster_each(local, tree->cluster, KIND_LOCAL_QUEUE) {
        const struct quota_node *above =
            quota_tree_queue(tree, doc_text(local->doc, "spec.clusterQueue"));

        if (call_covers(call, local->id.namespace))
            vec_push(call->arena, &groups[above ? above->position : tree->queues.count], local);
    }
    for (size_t i = 0; i <= tree->queues.count; i++)
        vec_each(queue, &groups[i])
            vec_push(call->arena, &all, *queue);
    return all;
}

bool list_queues(const struct call *call, struct report *report, struct error *err)
{
    struct table *table =
        report_table(report, queue_columns, "There are no queues. `queue create` makes one.");
    struct kueue *kueue = kueue_new(call->arena, call->cluster);
    object_list queues = queues_in_order(call, kueue->tree);
    struct owner_index *owners = owner_index_new(call->arena, call->cluster);

    vec_each(queue, &queues)
        add_row(table, kueue, owners, *queue);
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return cluster_require_any(call->cluster, KINDS_QUEUE, err);
}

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

    for (size_t pair = 0; status->quota && pair < tree->pairs.count; pair++) {
        const char *resource = tree->pairs.items[pair].resource;

        if (!status->quota->quotas[pair].defined)
            continue;
        table_row(&table, (struct target){ 0 });
        table_text(&table, ROLE_TEXT, "%s", tree->pairs.items[pair].flavor);
        table_text(&table, ROLE_TEXT, "%s", resource);
        add_meter(&table, resource, used_of(status, pair), status->quota->quotas[pair].nominal);
        add_amount(&table, resource, borrowed_of(status, pair));
        add_amount(&table, resource,
                   borrowed_of(status, pair) < 0 ? -1 : quota_available(status->quota, pair));
        add_amount(&table, resource, quota_capacity(status->quota, pair));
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

bool show_queue(const struct call *call, struct report *report, struct error *err)
{
    const struct object *object = find_queue(call, KINDS_QUEUE, err);
    struct diagnoser *diagnoser = call_diagnoser(call);
    struct page *page = &report->page;
    struct table row = { call->arena, queue_columns };
    struct queue_status status;

    if (!object)
        return false;
    status = add_row(&row, diagnoser_kueue(diagnoser), diagnoser->owners, object);
    report_row(report, &row);
    page_field(page, "Object", "%s%s", target_text(call->arena, object->id),
               doc_flag(report->json, "default", false) ? ", its project's default" : "");
    if (status.quota) {
        const json_t *spec = doc_at(status.quota->object->doc, "spec");

        page_field(page, "Admission", "by %s, %s, in %s%s", status.quota->name,
                   text_or(doc_text(spec, "queueingStrategy"), "BestEffortFIFO"),
                   status.quota->parent ? "cohort " : "no cohort",
                   queue_parent(status.quota->object->doc));
        page_field(page, "Preempts", "%s in the queue, %s in the cohort",
                   text_or(doc_text(spec, "preemption.withinClusterQueue"), "Never"),
                   text_or(doc_text(spec, "preemption.reclaimWithinCohort"), "Never"));
    }
    describe_findings(report, &status.findings);
    page_gap(page);
    describe_quotas(page, &status);
    describe_line(report, diagnoser, &status);
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return true;
}
