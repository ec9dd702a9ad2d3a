/* `top`. */
#include "tui/commands/node.h"

#include "core/sim/inventory.h"

static void add_supply(struct table *table, const struct supply *supply)
{
    table_row(table, (struct target){ 0 },
              json_pack("{so sI sI so so so so so so}", "identifier",
                        doc_string(supply->identifier), "nodes", (json_int_t)supply->nodes,
                        "allocatable", (json_int_t)supply->allocatable, "used",
                        known_or_null(supply->used), "free", known_or_null(supply->free),
                        "largestBlock", known_or_null(supply->largest_block), "stranded",
                        known_or_null(supply->stranded), "outOfService",
                        known_or_null(supply->out_of_service), "pending",
                        known_or_null(supply->pending)));
    table_text(table, ROLE_TEXT, "%s", supply->identifier);
    table_meter(table, supply->used, supply->allocatable, 8);
    table_number(table, supply->free);
    table_number(table, supply->largest_block);
    table_number(table, supply->stranded);
    table_number(table, supply->out_of_service);
    table_number(table, supply->pending);
}

static json_t *add_teams(const struct call *call, struct page *page)
{
    static const struct column columns[] = {
        { "TEAM" },
        { "IDENTIFIER" },
        { "USED", COLUMN_NUMBER },
        { "PODS", COLUMN_NUMBER },
        { "PENDING", COLUMN_NUMBER },
        { 0 },
    };
    holding_list holdings = inventory_holdings(call->arena, call->cluster);
    struct table table = { call->arena, columns };
    json_t *teams = json_array();

    vec_each(holding, &holdings) {
        if (!call_covers(call, holding->namespace))
            continue;
        json_array_append_new(
            teams,
            json_pack("{so so sI sI sI}", "namespace", doc_string(holding->namespace), "identifier",
                      doc_string(holding->identifier), "used", (json_int_t)holding->used, "pods",
                      (json_int_t)holding->pods, "pending", (json_int_t)holding->pending));
        table_row(&table, (struct target){ 0 }, NULL);
        table_text(&table, ROLE_TEXT, "%s", holding->namespace);
        table_text(&table, ROLE_TEXT, "%s", holding->identifier);
        table_number(&table, holding->used);
        table_number(&table, holding->pods);
        table_number(&table, holding->pending);
    }
    if (table.rows.count > 0)
        page_table(page, &table, false);
    return teams;
}

bool show_top(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "IDENTIFIER" },
        { "USED", COLUMN_NUMERIC },
        { "FREE", COLUMN_NUMBER },
        { "BLOCK", COLUMN_NUMBER },
        { "STRANDED", COLUMN_NUMBER },
        { "OFFLINE", COLUMN_NUMBER },
        { "PENDING", COLUMN_NUMBER },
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
