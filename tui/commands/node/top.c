/* `top`. */

#include "core/sim/devices/inventory.h"
#include "tui/cli/command.h"

static void add_totals(struct table *table, const struct device_totals *totals)
{
    table_row(table, (struct target){ 0 });
    table_text(table, ROLE_TEXT, "%s", totals->identifier);
    table_meter(table, totals->used, totals->allocatable, 8);
    table_number(table, totals->free);
    table_number(table, totals->largest_block);
    table_number(table, totals->stranded);
    table_number(table, totals->out_of_service);
    table_number(table, totals->pending);
    table_number(table, totals->nodes);
    table_number(table, totals->allocatable);
}

static json_t *add_teams(const struct call *call, struct page *page)
{
    static const struct column columns[] = {
        { "PROJECT", "namespace" },
        { "IDENTIFIER", "identifier" },
        { "USED", "used", COLUMN_NUMBER },
        { "PODS", "pods", COLUMN_NUMBER },
        { "PENDING", "pending", COLUMN_NUMBER },
        { 0 },
    };
    namespace_usage_list usages = inventory_by_namespace(call->arena, call->cluster);
    struct table table = { call->arena, columns };

    vec_each(usage, &usages) {
        if (!call_covers(call, usage->namespace))
            continue;

        table_row(&table, (struct target){ 0 });
        table_text(&table, ROLE_TEXT, "%s", usage->namespace);
        table_text(&table, ROLE_TEXT, "%s", usage->identifier);
        table_number(&table, usage->used);
        table_number(&table, usage->pods);
        table_number(&table, usage->pending);
    }
    if (table.rows.count > 0)
        page_table(page, &table, false);
    return rows_json(&table);
}

static bool show_top(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "IDENTIFIER", "identifier" },
        { "USED", "used", COLUMN_NUMERIC },
        { "FREE", "free", COLUMN_NUMBER },
        { "BLOCK", "largestBlock", COLUMN_NUMBER },
        { "STRANDED", "stranded", COLUMN_NUMBER },
        { "OFFLINE", "outOfService", COLUMN_NUMBER },
        { "PENDING", "pending", COLUMN_NUMBER },
        { NULL, "nodes" },
        { NULL, "allocatable" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "No node offers an accelerator.");
    device_totals_list all_totals =
        inventory_details(call->arena, sim_new(call->arena, call->cluster));
    json_t *teams = add_teams(call, &report->page);

    vec_each(totals, &all_totals) {
        add_totals(table, totals);
        if (totals->stranded <= 0)
            continue;
        page_gap(&report->page);
        page_line(
            &report->page, ROLE_WARNING,
            "! %lld free %s cannot get the %s cpu and %s memory that a typical pod takes with each",
            (long long)totals->stranded, totals->identifier,
            amount_round(call->arena, "cpu", totals->median_request.cpu),
            amount_round(call->arena, "memory", totals->median_request.memory));
    }
    report_unknown(report, call->cluster, KINDS_CAPACITY | KINDS_DEVICES);
    report->json = report_json(report);
    doc_set(report->json, "teams", teams);
    return cluster_require_any(call->cluster, KIND_BIT(KIND_NODE), err);
}

const struct command top_commands[] = {
    { "top", "Show accelerator totals by identifier and by project", NULL, KINDS_INVENTORY,
      show_top },
    { 0 },
};
