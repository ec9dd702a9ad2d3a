/* `history` and `undo`. */
#include "core/change/commit/record.h"
#include "core/change/impact/impact.h"
#include "core/change/journal/undo.h"
#include "forms/general_forms.h"
#include "tui/cli/command.h"
#include "tui/cli/operand.h"
#include "tui/report/plan_page.h"

#include <stdlib.h>

static const struct column columns[] = {
    { "ID", NULL, COLUMN_NUMBER, "The entry's number, for `undo`" },
    { "TIME (UTC)", "time", .help = "When it was committed" },
    { "SOURCE", "source", COLUMN_OPTIONAL | COLUMN_NAME, "The cluster that it changed" },
    { "USER", "user", COLUMN_WIDE, "Who committed it" },
    { "STATUS", "status", .help = "Whether it was done, undone or failed" },
    { "COMMAND", NULL, COLUMN_SENTENCE, "The line that does the same in a script" },
    { NULL, "id" },
    { NULL, "command" },
    { NULL, "undoes" },
    { NULL, "undoneBy" },
    { NULL, "failure" },
    { NULL, "reason" },
    { NULL, "changes" },
    { 0 },
};

static const char *time_text(struct arena *arena, timestamp_ms when)
{
    const char *text = timestamp_format(arena, when);

    return when ? arena_printf(arena, "%.10s %.5s", text, text + strlen("2025-01-29T")) : "?";
}

static json_t *changes_json(const struct cell *cell)
{
    struct arena scratch = { 0 };
    json_t *json = steps_json(&journal_read_steps(&scratch, cell->value)->steps);

    arena_release(&scratch);
    return json;
}

static void add_row(struct table *table, const struct entry *entry)
{
    struct row *row = table_row(table, (struct target){ NULL, "", entry->id });
    string_list lines = strings_split(table->arena, entry->command, '\n');

    row->fault = entry->state != ENTRY_DONE;
    table_text(table, ROLE_TEXT, "%s", entry->id)->number = strtoll(entry->id, NULL, 10);
    table_time(table, entry->time);
    table_show(table, ROLE_MUTED, "%s", time_text(table->arena, entry->time));
    table_text(table, ROLE_MUTED, "%s", entry->source);
    table_text(table, ROLE_MUTED, "%s", entry->user);
    table_optional(table, row->fault ? ROLE_ERROR : ROLE_GOOD, entry_state_name(entry->state));
    if (*entry->undone_by)
        table_show(table, ROLE_MUTED, "undone by %s", entry->undone_by);
    table_text(table, ROLE_TEXT, "%s",
               text_or(strings_join(table->arena, &lines, "; "), entry->failure));
    table_text(table, ROLE_TEXT, "%s", entry->id);
    table_text(table, ROLE_TEXT, "%s", entry->command);
    table_optional(table, ROLE_TEXT, entry->undoes);
    table_optional(table, ROLE_TEXT, entry->undone_by);
    table_optional(table, ROLE_TEXT, entry->failure);
    table_optional(table, ROLE_TEXT, entry->reason);
    table_deferred(table, changes_json, entry);
}

static void show_entry(struct report *report, const struct entry *entry)
{
    struct page *page = &report->page;
    struct table row = { report->arena, columns };
    string_list lines = strings_split(report->arena, entry->command, '\n');

    add_row(&row, entry);
    report_row(report, &row);
    page_field(page, "Entry", "%s, %s", entry->id, entry_state_name(entry->state));
    if (*entry->undone_by)
        page_put(page, ROLE_MUTED, ", undone by %s", entry->undone_by);
    if (*entry->failure)
        page_field(page, "Failure", "%s", entry->failure);
    page_field(page, "Made", "%s UTC on %s by %s", time_text(report->arena, entry->time),
               text_or(entry->source, "?"), text_or(entry->user, "?"));
    if (*entry->reason)
        page_field(page, "Reason", "%s", entry->reason);
    vec_each(line, &lines)
        page_field(page, line == lines.items ? "Command" : "", "%s", *line);
    page_steps(page, &entry->steps);
}

static bool cluster_history(const struct call *call, struct report *report, struct error *err)
{
    static const struct column change_columns[] = {
        { "TIME (UTC)", "time" },
        { "USER", "user" },
        { "COMMAND", "command", COLUMN_SENTENCE },
        { "REASON", "reason" },
        { "OBJECT", "target", COLUMN_WIDE },
        { "STATUS", "status", COLUMN_OPTIONAL },
        { "FROM", "origin", COLUMN_WIDE },
        { 0 },
    };
    struct table *table = report_table(
        report, change_columns,
        "The cluster remembers no change by gpuadm. It keeps Events for a few hours at most.");
    cluster_change_list changes = { 0 };

    if (!call_load(call, KINDS_RECORD, err) ||
        !cluster_changes(call->arena, call->source, &changes, err))
        return false;
    vec_each(change, &changes) {
        string_list lines = strings_split(call->arena, change->command, '\n');

        if (!call_covers(call, change->target.namespace))
            continue;
        table_row(table, change->target)->fault = change->incomplete;
        table_time(table, change->time);
        table_show(table, ROLE_MUTED, "%s", time_text(call->arena, change->time));
        table_optional(table, ROLE_TEXT, change->user);
        table_optional(table, ROLE_TEXT, change->command);
        table_show(table, ROLE_TEXT, "%s", strings_join(call->arena, &lines, "; "));
        table_optional(table, ROLE_TEXT, change->reason);
        table_target(table, change->target);
        table_show(table, ROLE_MUTED, "%s", target_text(call->arena, change->target));
        table_text(table, change->incomplete ? ROLE_ERROR : ROLE_GOOD, "%s",
                   entry_state_name(change->incomplete ? ENTRY_INCOMPLETE : ENTRY_DONE));
        table_text(table, ROLE_MUTED, "%s", change->origin);
    }
    report_unknown(report, call->cluster, KINDS_RECORD);
    return true;
}

static bool history(const struct call *call, struct report *report, struct error *err)
{
    const char *id = values_text(&call->values, "id");
    struct journal_reader reader;
    const struct entry *entry;

    if (values_switch(&call->values, "cluster", false))
        return id ? fail_field(
                        err, "--cluster",
                        "entries belong to this machine's history, so give an id or --cluster")
                  : cluster_history(call, report, err);
    if (id) {
        if (!(entry = journal_find(report->arena, id, err)))
            return false;
        show_entry(report, journal_read_steps(report->arena, entry));
        return true;
    }
    if (!journal_open(report->arena, &reader, err))
        return false;
    report_table(
        report, columns,
        "Nothing has been committed from this machine; `history --cluster` shows what others did.");
    while ((entry = journal_next(&reader)))
        add_row(&report->table, entry);
    return true;
}

static bool undo(const struct call *call, struct plan *plan, struct error *err)
{
    const struct entry *entry =
        undo_choose(call->arena, call->source, values_text(&call->values, "id"), err);

    /* A server that cannot be reached is the better explanation. */
    if (!entry && err->code == ERROR_NOT_FOUND &&
        call->cluster->stores[KIND_NODE].cause == ERROR_CONNECTION)
        cluster_require(call->cluster, KIND_BIT(KIND_NODE), err);
    if (entry)
        plan->command = arena_printf(call->arena, "undo %s", entry->id);
    return entry && plan_undo(plan, entry, err);
}

static string_list suggest_entries(const struct call *call)
{
    struct journal_reader reader;
    string_list ids = { 0 };
    struct error ignored;

    if (!journal_open(call->arena, &reader, &ignored))
        return ids;
    for (const struct entry *entry; (entry = journal_next(&reader));)
        if (!call->command->change || !*entry->undone_by)
            vec_push(call->arena, &ids, entry->id);
    return ids;
}

const struct command history_commands[] = {
    { "history", "List committed changes, newest first, or show one entry", history_form, 0,
      history, .suggest = suggest_entries, .flags = COMMAND_OFFLINE, .online_with = "cluster" },
    { "undo", "Undo a change (default: the latest on this cluster)", entry_form,
      KINDS_IMPACT | KINDS_SHARING, .change = undo, .suggest = suggest_entries,
      .flags = COMMAND_ALONE | COMMAND_CLUSTER_OPTIONAL },
    { 0 },
};
