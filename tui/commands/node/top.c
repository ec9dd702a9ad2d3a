/* `top`. */

#include "core/sim/devices/inventory.h"
#include "tui/cli/command.h"

static void add_supply(struct table *table, const struct supply *supply)
{
    table_row(table, (struct target){ 0 });
    table_text(table, ROLE_TEXT, "%s", supply->identifier);
    table_meter(table, supply->used, supply->allocatable, 8);
    table_number(table, supply->free);
    table_number(table, supply->largest_block);
    table_number(table, supply->stranded);
    table_number(table, supply->out_of_service);
    table_number(table, supply->pending);
    table_number(table, supply->nodes);
    table_number(table, supply->allocatable);
}

static json_t *add_teams(const struct call *call, struct page *page)
{
    static const struct column columns[] = {
        { "TEAM", "namespace" },
        { "IDENTIFIER", "identifier" },
        { "USED", "used", COLUMN_NUMBER },
        { "PODS", "pods", COLUMN_NUMBER },
        { "PENDING", "pending", COLUMN_NUMBER },
        { 0 },
    };
    holding_list holdings = inventory_holdings(call->arena, call->cluster);
    struct table table = { call->arena, columns };

    vec_each(holding, &holdings) {
        if (!call_covers(call, holding->namespace))
            continue;

        table_row(&table, (struct target){ 0 });
        table_text(&table, ROLE_TEXT, "%s", holding->namespace);
        table_text(&table, ROLE_TEXT, "%s", holding->identifier);
        table_number(&table, holding->used);
        table_number(&table, holding->pods);
        table_number(&table, holding->pending);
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
    supply_list supplies = inventory_supplies(call->arena, sim_new(call->arena, call->cluster));
    json_t *teams = add_teams(call, &report->page);

    vec_each(supply, &supplies) {
        add_supply(table, supply);
        if (supply->stranded <= 0)
            continue;
        page_gap(&report->page);
        page_line(
            &report->page, ROLE_WARNING,
            "! %lld free %s cannot get the %s cpu and %s memory that a typical pod takes with each",
            (long long)supply->stranded, supply->identifier,
            amount_round(call->arena, "cpu", supply->appetite.cpu),
            amount_round(call->arena, "memory", supply->appetite.memory));
    }
    report_unknown(report, call->cluster, KINDS_CAPACITY | KINDS_DEVICES);
    report->json = report_json(report);
    doc_set(report->json, "teams", teams);
    return cluster_require_any(call->cluster, KIND_BIT(KIND_NODE), err);
}

const struct command top_commands[] = {
    { "top", "Sum up accelerators by identifier and by namespace", NULL, KINDS_INVENTORY,
      show_top },
    { 0 },
};
