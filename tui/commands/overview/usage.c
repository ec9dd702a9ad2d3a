/* `usage list`. */
#include "tui/commands/overview/overview.h"

#include "core/sim/devices/holders.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

static const struct column columns[] = {
    { "PROJECT", NULL, COLUMN_NAME, HELP_PROJECT },
    { "WORKLOAD", "workload", COLUMN_NAME,
      "The top of the pods' owners; the largest holder first" },
    { "OWNER", "owner", COLUMN_NAME | COLUMN_USEFUL, "The user for whom the dashboard made it" },
    { "HOLDS", "accelerators", COLUMN_RIGHT, "How many accelerators, or shares of one" },
    { "MODEL", "models", COLUMN_WHOLE, "Their card, and how it is shared" },
    { "SINCE", "since", COLUMN_NUMBER, "How long ago the oldest of those pods started" },
    { "NODES", "nodes", COLUMN_NAME | COLUMN_OPTIONAL, "Where they are" },
    { NULL, "utilization" },
    { NULL, "memoryUsed" },
    { NULL, "idle" },
    { 0 },
};

static void add_row(struct table *table, const struct workload_usage *usage, timestamp_ms now)
{
    struct arena *arena = table->arena;
    struct target id = usage->workload->id;
    const string_list *nodes = &usage->nodes.keys;
    struct row *row = table_row(table, id);

    row->operands.items[0] = typed_operand(arena, id);
    row->open = tree_command(arena, id);
    table_text(table, ROLE_TEXT, "%s", id.namespace);
    table_target(table, id);
    table_show(table, ROLE_TEXT, "%s/%s", lowered(arena, id.kind->name), id.name);
    table_optional(table, ROLE_TEXT, usage->user);
    table_counts(table, &usage->accelerators);
    table_show(table, ROLE_TEXT, "%lld", (long long)usage->total);
    table_list(table, ROLE_TEXT, &usage->products, "");
    table_show(table, ROLE_TEXT, "%s", text_or(strings_phrase(arena, &usage->models, 2), "?"));
    table_time(table, usage->since);
    table_show(table, ROLE_MUTED, "%s",
               usage->since ? duration_format(arena, (now - usage->since) / 1000) : "?");
    table_list(table, ROLE_MUTED, nodes, "");
    if (nodes->count == 1)
        table_show(table, ROLE_MUTED, "%s", nodes->items[0]);
    else
        table_show(table, ROLE_MUTED, "%zu nodes", nodes->count);
    /* Nothing measures them. */
    for (int i = 0; i < 3; i++)
        table_json(table, json_null());
}

bool list_usage(const struct call *call, struct report *report, struct error *err)
{
    struct table *table = report_table(report, columns, "No workload holds an accelerator.");
    workload_usage_list usages;
    timestamp_ms now;

    if (!call_load_owners(call, &(struct owner_scope){ call->namespace }, err))
        return false;
    now = call_now(call);
    usages = inventory_by_workload(call->arena, call->cluster);
    table->name_sample = node_name_sample(table->arena, call->cluster);
    vec_each(usage, &usages)
        if (call_covers(call, usage->workload->id.namespace))
            add_row(table, usage, now);
    report_unknown(report, call->cluster, KINDS_INVENTORY);
    return cluster_require_any(call->cluster, KIND_BIT(KIND_POD), err);
}
