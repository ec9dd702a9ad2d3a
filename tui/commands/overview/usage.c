/* `usage list`. */
#include "tui/commands/overview/overview.h"

#include "tui/cli/operand.h"
#include "tui/commands/describe.h"
#include "tui/commands/measured.h"

#include <math.h>

static const struct column columns[] = {
    { "PROJECT", NULL, COLUMN_NAME, HELP_PROJECT },
    { "WORKLOAD", "workload", COLUMN_NAME,
      "The top of the pods' owners; the largest holder first" },
    { "OWNER", "owner", COLUMN_NAME | COLUMN_OPTIONAL, "The user for whom the dashboard made it" },
    { "HOLDS", "accelerators", COLUMN_RIGHT, "How many accelerators, or shares of one" },
    { "MODEL", "models", COLUMN_WHOLE, "Their card, and how it is shared" },
    { "BUSY", "utilization", COLUMN_NUMBER,
      "The share of the time that they work now, on average" },
    { "PEAKS", NULL, COLUMN_USEFUL | COLUMN_NO_CSV,
      "The busiest of them through the last hour, or the time of --idle. _ is no activity, and a "
      "gap no sample" },
    { "MEMORY", "memoryUsed", COLUMN_NUMBER | COLUMN_OPTIONAL,
      "Their memory in use, of all that they have" },
    { "IDLE", "idle", COLUMN_NUMERIC,
      "For how long none of them has done anything; + means at least. ? tells why that is not "
      "known. "
      "A hint is the time since Jupyter's last activity, which says nothing of the GPUs" },
    { "SINCE", "since", COLUMN_NUMBER | COLUMN_OPTIONAL,
      "How long ago the oldest of those pods started" },
    { "NODES", "nodes", COLUMN_NAME | COLUMN_OPTIONAL, "Where they are" },
    { NULL, "idleSince" },
    { NULL, "lastActivity" },
    { 0 },
};

static const char *time_between(struct arena *arena, timestamp_ms then, timestamp_ms now)
{
    enum { MINUTE = 60, HOUR = 60 * MINUTE };
    int64_t seconds = (now - then) / 1000;

    return duration_format(arena, seconds - seconds % (seconds >= HOUR ? HOUR : MINUTE));
}

/* The cell's number is the idle time, 0 if it is not idle, and negative if that is unknown. */
static json_t *idle_json(const struct cell *cell)
{
    return cell->number < 0 ? json_null() : json_boolean(cell->number > 0);
}

static void add_idle(struct table *table, const struct cluster *cluster,
                     const struct measured_use *use, timestamp_ms hint, timestamp_ms now)
{
    struct cell *cell;

    if (use->idle == IDLE_YES)
        cell = table_text(table, ROLE_WARNING, "%s%s",
                          time_between(table->arena, use->idle_since, cluster->metrics->time),
                          use->is_idle_longer ? "+" : "");
    else if (use->idle == IDLE_UNKNOWN && hint)
        cell = table_text(table, ROLE_MUTED, "hint: %s", time_between(table->arena, hint, now));
    else if (use->idle == IDLE_UNKNOWN && cluster_is_measured(cluster))
        cell = table_text(table, ROLE_MUTED, "? %s", use->why_not);
    else
        cell = table_text(table, ROLE_MUTED, "-");
    cell->number = use->idle == IDLE_YES ? cluster->metrics->time - use->idle_since
                                         : -(use->idle == IDLE_UNKNOWN);
    cell->to_json = idle_json;
}

static void add_row(struct table *table, const struct cluster *cluster,
                    const struct workload_usage *usage, const struct measured_use *use,
                    timestamp_ms now)
{
    struct arena *arena = table->arena;
    struct target id = usage->workload->id;
    const string_list *nodes = &usage->nodes.keys;
    timestamp_ms hint = last_activity_hint(usage->workload, &usage->pods);
    struct row *row = table_row(table, id);

    row->operands.items[0] = typed_operand(arena, id);
    row->open = tree_command(arena, id);
    row->fault = use->idle == IDLE_YES;
    table_text(table, ROLE_TEXT, "%s", id.namespace);
    table_target(table, id);
    table_show(table, ROLE_TEXT, "%s/%s", lowered(arena, id.kind->name), id.name);
    table_optional(table, ROLE_TEXT, usage->user);
    table_counts(table, &usage->accelerators);
    table_show(table, ROLE_TEXT, "%lld", (long long)usage->total);
    table_list(table, ROLE_TEXT, &usage->products, "");
    table_show(table, ROLE_TEXT, "%s", text_or(strings_phrase(arena, &usage->models, 2), "?"));
    table_share(table, use->utilization);
    table_text(table, ROLE_METER, "%s", sparkline(arena, use->peaks, WINDOW_PARTS));
    table_memory(table, use->memory_used, use->memory_total);
    add_idle(table, cluster, use, hint, now);
    table_time(table, usage->since);
    table_show(table, ROLE_MUTED, "%s",
               usage->since ? duration_format(arena, (now - usage->since) / 1000) : "?");
    table_list(table, ROLE_MUTED, nodes, "");
    if (nodes->count == 1)
        table_show(table, ROLE_MUTED, "%s", nodes->items[0]);
    else
        table_show(table, ROLE_MUTED, "%zu nodes", nodes->count);
    table_time(table, use->idle == IDLE_YES ? use->idle_since : 0);
    table_time(table, hint);
}

static bool read_window(const struct call *call, int64_t *window_ms, struct error *err)
{
    enum { SHORTEST_MS = 60 * 1000, LONGEST_DAYS = 90 };
    const char *text = values_text(&call->values, "idle");

    *window_ms = IDLE_WINDOW_MS;
    if (text && (!period_parse(text, window_ms) || *window_ms < SHORTEST_MS ||
                 *window_ms > LONGEST_DAYS * INT64_C(86400000)))
        return fail_field(err, "--idle",
                          "\"%s\" is not a time from 1m to %dd, such as 30m, 4h or 7d", text,
                          LONGEST_DAYS);
    return true;
}

/* Without history, an empty list would say that nothing is idle. */
static bool check_metrics(const struct call *call, struct error *err)
{
    const struct gpu_metrics *metrics = call->cluster->metrics;

    if (metrics && metrics->problem.code == ERROR_INVALID)
        *err = metrics->problem;
    else if (!call_given(call, "idle") ||
             (metrics && metrics->origin && metrics->window_ms && !metrics->is_partial))
        return true;
    else if (metrics && metrics->problem.code)
        error_set(err, metrics->problem.code, "", "idle work cannot be told: %s",
                  metrics->problem.message);
    else
        error_set(err, ERROR_NOT_FOUND, "",
                  "idle work cannot be told without Prometheus, which keeps the history");
    return false;
}

bool list_usage(const struct call *call, struct report *report, struct error *err)
{
    bool only_idle = call_given(call, "idle");
    struct table *table = report_table(report, columns,
                                       only_idle ? "No workload is known to be idle."
                                                 : "No workload holds an accelerator.");
    struct arena scratch = { 0 };
    const struct use_index *index;
    workload_usage_list usages;
    size_t unknown = 0;
    int64_t window_ms;
    timestamp_ms now;

    if (!read_window(call, &window_ms, err) ||
        !call_load_owners(call, &(struct owner_scope){ call->namespace }, err))
        return false;
    now = call_now(call);
    call_measure(call, report, only_idle || !call->interactive ? window_ms : 0);
    if (!check_metrics(call, err))
        return false;
    index = use_index_new(&scratch, call->cluster);
    usages = inventory_by_workload(&scratch, call->cluster);
    table->name_sample = node_name_sample(table->arena, call->cluster);
    vec_each(usage, &usages) {
        struct measured_use use = use_of_pods(&scratch, index, &usage->pods);

        if (!call_covers(call, usage->workload->id.namespace))
            continue;
        unknown += use.idle == IDLE_UNKNOWN;
        if (!only_idle || use.idle == IDLE_YES)
            add_row(table, call->cluster, usage, &use, now);
    }
    arena_release(&scratch);
    if (only_idle && unknown > 0)
        page_line(&report->page, ROLE_WARNING, "? For %zu more, the samples do not tell", unknown);
    describe_origin(&report->page, call->cluster);
    report_unknown(report, call->cluster, KINDS_INVENTORY);
    return cluster_require_any(call->cluster, KIND_BIT(KIND_POD), err);
}
