/* `history` and `undo`. */
#include "core/change/impact.h"
#include "core/change/undo.h"
#include "forms/general_forms.h"
#include "tui/commands/command.h"
#include "tui/report/plan_page.h"

#include <stdlib.h>

static json_t *entry_json(struct arena *arena, const struct entry *entry)
{
    return json_pack("{ss ss? so so so ss ss? ss? so so}", "id", entry->id, "time",
                     entry->time ? moment_format(arena, entry->time) : NULL, "source",
                     doc_string(entry->source), "user", doc_string(entry->user), "command",
                     doc_string(entry->command), "status", entry_state_name(entry->state), "undoes",
                     text_or(entry->undoes, NULL), "undoneBy", text_or(entry->undone_by, NULL),
                     "failure", doc_string(text_or(entry->failure, NULL)), "changes",
                     steps_json(arena, &entry->steps));
}

static const char *time_text(struct arena *arena, moment when)
{
    const char *text = moment_format(arena, when);

    return when ? arena_printf(arena, "%.10s %.5s", text, text + strlen("2025-01-29T")) : "?";
}

static void add_row(struct table *table, const struct entry *entry)
{
    struct row *row =
        table_row(table, (struct target){ NULL, "", entry->id }, entry_json(table->arena, entry));
    string_list lines = strings_split(table->arena, entry->command, '\n');

    row->fault = entry->state != ENTRY_DONE;
    table_text(table, ROLE_TEXT, "%s", entry->id)->number = strtoll(entry->id, NULL, 10);
    table_text(table, ROLE_MUTED, "%s", time_text(table->arena, entry->time));
    table_text(table, ROLE_MUTED, "%s", entry->source);
    table_text(table, ROLE_MUTED, "%s", entry->user);
    if (*entry->undone_by)
        table_text(table, ROLE_MUTED, "undone by %s", entry->undone_by);
    else
        table_text(table, row->fault ? ROLE_ERROR : ROLE_GOOD, "%s",
                   entry_state_name(entry->state));
    table_text(table, ROLE_TEXT, "%s",
               text_or(strings_join(table->arena, &lines, "; "), entry->failure));
}

static void show_entry(struct report *report, const struct entry *entry)
{
    struct page *page = &report->page;
    string_list lines = strings_split(report->arena, entry->command, '\n');

    report->json = arena_json(report->arena, entry_json(report->arena, entry));
    page_field(page, "Entry", "%s, %s", entry->id, entry_state_name(entry->state));
    if (*entry->undone_by)
        page_put(page, ROLE_MUTED, ", undone by %s", entry->undone_by);
    if (*entry->failure)
        page_field(page, "Failure", "%s", entry->failure);
    page_field(page, "Made", "%s UTC on %s by %s", time_text(report->arena, entry->time),
               text_or(entry->source, "?"), text_or(entry->user, "?"));
    vec_each(line, &lines)
        page_field(page, line == lines.items ? "Command" : "", "%s", *line);
    page_steps(page, &entry->steps);
}

static bool history(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "ID", COLUMN_NUMBER },
        { "TIME (UTC)" },
        { "SOURCE", COLUMN_OPTIONAL },
        { "USER", COLUMN_WIDE },
        { "STATUS" },
        { "COMMAND" },
        { 0 },
    };
    const char *id = values_text(&call->values, "id");
    entry_list entries = { 0 };

    if (!journal_read(call->arena, &entries, err))
        return false;
    if (!id)
        report_table(report, columns, "Nothing has been committed yet.");
    for (size_t i = entries.count; i-- > 0;) {
        if (!id)
            add_row(&report->table, &entries.items[i]);
        else if (streq(entries.items[i].id, id))
            show_entry(report, &entries.items[i]);
    }
    return !id || report->json || fail(err, ERROR_NOT_FOUND, "the history has no entry \"%s\"", id);
}

static bool undo(const struct call *call, struct plan *plan, struct error *err)
{
    const struct entry *entry =
        undo_choose(call->arena, call->source, values_text(&call->values, "id"), err);

    /* A server that cannot be reached is the better explanation. */
    if (!entry && err->code == ERROR_NOT_FOUND &&
        call->cluster->shelves[KIND_NODE].cause == ERROR_CONNECTION)
        cluster_require(call->cluster, KIND_BIT(KIND_NODE), err);
    if (entry)
        plan->command = arena_printf(call->arena, "undo %s", entry->id);
    return entry && plan_undo(plan, entry, err);
}

static string_list suggest_entries(const struct call *call)
{
    entry_list entries = { 0 };
    string_list ids = { 0 };
    struct error ignored;

    journal_read(call->arena, &entries, &ignored);
    for (size_t i = entries.count; i-- > 0;)
        if (!call->command->change || !*entries.items[i].undone_by)
            vec_push(call->arena, &ids, entries.items[i].id);
    return ids;
}

const struct command history_commands[] = {
    { "history", "List what has been committed, newest first, or show one entry", entry_form, 0,
      history, .suggest = suggest_entries, .flags = COMMAND_OFFLINE },
    { "undo", "Reverse an entry; by default the newest of this source that stands", entry_form,
      KINDS_SETTINGS_IMPACT | KINDS_KUEUE, .change = undo, .suggest = suggest_entries,
      .flags = COMMAND_ALONE | COMMAND_CLUSTER_OPTIONAL },
    { 0 },
};
