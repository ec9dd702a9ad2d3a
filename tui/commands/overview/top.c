/* `top`, and the tables of totals that `overview` shares with it. */
#include "tui/commands/overview/overview.h"

#include "core/base/words.h"
#include "core/sim/devices/use.h"
#include "tui/report/units.h"

#define HELP_ALLOCATED "Those that pods hold, of all that the nodes offer"
#define HELP_FREE "Those that no pod holds, the offline ones included"
#define HELP_BLOCK "The most that are free on one node in service: the largest pod that could start"
#define HELP_STRANDED                                                                              \
    "Free, but their node lacks the CPU or memory that a typical pod takes with each"
#define HELP_OFFLINE "Free, but on a node that is cordoned or failing"

/* Zero is the usual case, and the eye should go to the others. */
static void add_count(struct table *table, int64_t count, enum role role)
{
    table_number(table, count);
    if (count >= 0)
        table_show(table, count > 0 ? role : ROLE_MUTED, "%lld", (long long)count);
}

void fill_models(struct table *table, const struct sim *sim, const demand_list *demands)
{
    static const struct column columns[] = {
        { "MODEL", "name", COLUMN_NAME | COLUMN_WHOLE, "The card, and how it is shared" },
        { "ALLOCATED", NULL, COLUMN_NUMERIC | COLUMN_NO_CSV, HELP_ALLOCATED },
        { "BUSY", "busy", COLUMN_NUMBER | COLUMN_NO_CSV,
          "Those of them that were seen at work in the last five minutes" },
        { "USED", "used", COLUMN_CSV_ONLY },
        { "ALLOCATABLE", "allocatable", COLUMN_CSV_ONLY },
        { "FREE", "free", COLUMN_NUMBER, HELP_FREE },
        { "MAX ON NODE", "largestBlock", COLUMN_NUMBER, HELP_BLOCK, "BLOCK" },
        { "STRANDED", "stranded", COLUMN_NUMBER | COLUMN_OPTIONAL, HELP_STRANDED },
        { "OFFLINE", "outOfService", COLUMN_NUMBER | COLUMN_USEFUL, HELP_OFFLINE },
        { "LOST", "lost", COLUMN_NUMBER, "Installed, but their node does not offer them" },
        { "WAITING", "waiting", COLUMN_NUMBER,
          "Asked for by pods and queued work that could use this model, and maybe others" },
        { "SHARED AS", "units", COLUMN_OPTIONAL | COLUMN_NO_CSV, HELP_UNITS },
        { "NODES", "nodes", COLUMN_NUMBER | COLUMN_WIDE, "The nodes that have it" },
        { NULL, "model" },
        { NULL, "identifier" },
        { 0 },
    };
    struct arena scratch = { 0 };
    device_totals_list models = inventory_by_model(&scratch, sim);

    table->columns = columns;
    count_waiting(&scratch, sim, demands, &models);
    total_busy(&scratch, sim->cluster, &models);
    vec_each(model, &models) {
        struct row *row = table_row(table, (struct target){ 0 });
        struct device_units units = units_of_totals(model);

        vec_push(table->arena, &row->operands, arena_strdup(table->arena, model->model));
        row->fault = model->lost > 0;
        row->open =
            arena_printf(table->arena, "node list --model %s", word_quote(&scratch, model->model));
        row->about = arena_printf(table->arena, "%s, offered as %s by %zu node%s",
                                  text_or(model->product, model->model), model->identifier,
                                  model->node_list.count, plural(model->node_list.count));
        table_text(table, ROLE_TEXT, "%s", model->model);
        table_meter(table, model->used, model->allocatable);
        table_number(table, model->busy);
        if (!cluster_is_measured(sim->cluster))
            table_show(table, ROLE_MUTED, "-");
        table_number(table, model->used);
        table_number(table, model->allocatable);
        add_count(table, model->free, ROLE_TEXT);
        add_count(table, model->largest_block, ROLE_TEXT);
        add_count(table, model->stranded, ROLE_WARNING);
        add_count(table, model->out_of_service, ROLE_WARNING);
        add_count(table, model->lost, ROLE_ERROR);
        add_count(table, model->waiting, ROLE_WARNING);
        table_units(table, &units);
        table_number(table, (int64_t)model->node_list.count);
        table_text(table, ROLE_TEXT, "%s", text_or(model->product, model->identifier));
        table_text(table, ROLE_TEXT, "%s", model->identifier);
    }
    arena_release(&scratch);
}

static void add_project(struct table *table, const struct project_usage *usage, bool quotas_known)
{
    struct row *row = table_row(table, namespace_target(usage->namespace));
    const char *no_quota = quotas_known ? "no quota" : "unknown";

    row->fault = usage->quota >= 0 && usage->used > usage->quota;
    row->about =
        usage->quota < 0
            ? arena_printf(table->arena, "%s: %s for %s", usage->namespace,
                           quotas_known ? no_quota : "its quota is unknown", usage->identifier)
            : arena_printf(table->arena, "%s: %s %s of %lld %s, from %s", usage->namespace,
                           row->fault ? "over" : "within", "its quota", (long long)usage->quota,
                           usage->identifier, usage->limit);
    table_text(table, ROLE_TEXT, "%s", usage->namespace);
    if (usage->quota >= 0) {
        table_meter(table, usage->used, usage->quota);
    } else {
        table_number(table, usage->used);
        table_show(table, ROLE_TEXT, "%-8s %s", no_quota,
                   usage->used < 0 ? "?"
                                   : arena_printf(table->arena, "%lld", (long long)usage->used));
    }
    table_number(table, usage->used);
    table_json(table, known_or_null(usage->quota));
    if (usage->quota >= 0)
        table_show(table, ROLE_TEXT, "%lld", (long long)usage->quota);
    add_count(table, usage->waiting, ROLE_WARNING);
    table_text(table, ROLE_MUTED, "%s", usage->identifier);
    table_optional(table, ROLE_MUTED, usage->limit);
}

void fill_projects(struct table *table, const struct call *call, const demand_list *demands)
{
    static const struct column columns[] = {
        { "PROJECT", "namespace", COLUMN_NAME, "A namespace that holds or waits for accelerators" },
        { "HELD OF QUOTA", NULL, COLUMN_NUMERIC | COLUMN_NO_CSV,
          "What its pods hold, in a queue or not, of its quota. Borrowing can exceed that" },
        { "USED", "used", COLUMN_CSV_ONLY },
        { "QUOTA", "quota", COLUMN_CSV_ONLY },
        { "WAITING", "waiting", COLUMN_NUMBER, "Asked for by its pending pods and queued work" },
        { "IDENTIFIER", "identifier", COLUMN_REPEATS, HELP_IDENTIFIER },
        { "QUOTA FROM", "quotaFrom", COLUMN_OPTIONAL,
          "Its ResourceQuota, or the ClusterQueues that it can use, whichever allows less" },
        { 0 },
    };
    project_usage_list usages = inventory_by_project(call->arena, call->cluster, demands);

    table->columns = columns;
    vec_each(usage, &usages)
        if (call_covers(call, usage->namespace))
            add_project(table, usage,
                        cluster_knows(call->cluster, KINDS_COUNTED & ~KINDS_INVENTORY));
}

static void note_stranded(struct page *page, const struct device_totals *totals)
{
    page_line(
        page, ROLE_WARNING,
        "! %lld free %s cannot get the %s cpu and %s memory that a typical pod takes with each",
        (long long)totals->stranded, totals->identifier,
        amount_round(page->arena, "cpu", totals->median_request.cpu),
        amount_round(page->arena, "memory", totals->median_request.memory));
}

static void note_uncounted(struct page *page, const struct device_totals *totals)
{
    page_line(page, ROLE_WARNING,
              "? LSF hands out the GPUs of %s. Without the label nvidia.com/gpu.count, only those "
              "in use are known",
              strings_phrase(page->arena, &totals->uncounted, 4));
}

static void fill_identifiers(struct report *report, const struct sim *sim)
{
    static const struct column columns[] = {
        { "IDENTIFIER", "identifier", COLUMN_WHOLE, HELP_IDENTIFIER },
        { "ALLOCATED", "used", COLUMN_NUMERIC, HELP_ALLOCATED, "USED" },
        { "FREE", "free", COLUMN_NUMBER, HELP_FREE },
        { "MAX ON NODE", "largestBlock", COLUMN_NUMBER, HELP_BLOCK, "BLOCK" },
        { "STRANDED", "stranded", COLUMN_NUMBER | COLUMN_OPTIONAL, HELP_STRANDED },
        { "OFFLINE", "outOfService", COLUMN_NUMBER, HELP_OFFLINE },
        { "PENDING", "pending", COLUMN_NUMBER, "Asked for by pods that wait for a node" },
        { "ALLOCATED", NULL, COLUMN_CSV_ONLY },
        { "ALLOCATABLE", "allocatable", COLUMN_CSV_ONLY },
        { "LOST", "lost", COLUMN_CSV_ONLY },
        { "NODES", "nodes", COLUMN_CSV_ONLY },
        { "SHARED AS", "units", COLUMN_USEFUL | COLUMN_NO_CSV, HELP_UNITS },
        { 0 },
    };
    struct table *table = &report->table;
    device_totals_list all_totals = inventory_details(report->arena, sim);

    table->columns = columns;
    vec_each(totals, &all_totals) {
        struct device_units units = units_of_totals(totals);

        table_row(table, (struct target){ 0 })->open = arena_printf(
            table->arena, "node list --model %s", word_quote(table->arena, totals->identifier));
        table_text(table, ROLE_TEXT, "%s", totals->identifier);
        table_meter(table, totals->used, totals->allocatable);
        add_count(table, totals->free, ROLE_TEXT);
        add_count(table, totals->largest_block, ROLE_TEXT);
        add_count(table, totals->stranded, ROLE_WARNING);
        add_count(table, totals->out_of_service, ROLE_WARNING);
        add_count(table, totals->pending, ROLE_WARNING);
        table_number(table, totals->used);
        table_number(table, totals->allocatable);
        table_number(table, totals->lost);
        table_number(table, (int64_t)totals->node_list.count);
        table_units(table, &units);
        if (totals->stranded > 0)
            note_stranded(&report->page, totals);
        if (totals->uncounted.count > 0)
            note_uncounted(&report->page, totals);
    }
}

static json_t *teams_json(const struct call *call)
{
    namespace_usage_list usages = inventory_by_namespace(call->arena, call->cluster);
    json_t *teams = json_array();

    vec_each(usage, &usages)
        if (call_covers(call, usage->namespace))
            json_array_append_new(
                teams, json_pack("{so so sI sI sI}", "namespace", doc_string(usage->namespace),
                                 "identifier", doc_string(usage->identifier), "used",
                                 (json_int_t)usage->used, "pods", (json_int_t)usage->pods,
                                 "pending", (json_int_t)usage->pending));
    return teams;
}

bool show_top(const struct call *call, struct report *report, struct error *err)
{
    const char *by = text_or(values_text(&call->values, "by"), "");
    struct table *table = report_table(report, NULL, NO_ACCELERATORS), *models, *projects;
    const struct sim *sim = sim_new(call->arena, call->cluster);
    demand_list demands = inventory_demand(call->arena, call->cluster);

    report_unknown(report, call->cluster, KINDS_COUNTED);
    if (streq(by, "model")) {
        fill_models(table, sim, &demands);
    } else if (streq(by, "project")) {
        table->empty = "No project holds or waits for an accelerator.";
        fill_projects(table, call, &demands);
    } else {
        fill_identifiers(report, sim);
    }
    if (!*by) {
        fill_models(models = report_section(report, NULL, NO_ACCELERATORS), sim, &demands);
        fill_projects(projects = report_section(report, NULL, ""), call, &demands);
        report->json = report_json(report);
        doc_set(report->json, "teams", teams_json(call));
        doc_set(report->json, "models", rows_json(models));
        doc_set(report->json, "projects", rows_json(projects));
    }
    return cluster_require_any(call->cluster, KIND_BIT(KIND_NODE), err);
}
