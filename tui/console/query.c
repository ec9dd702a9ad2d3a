#include "tui/console/query.h"

#include "core/encoding/yaml_write.h"
#include "tui/console/panels/panels.h"

struct query *query_new(struct console *console, void *owner)
{
    struct arena arena = { 0 };
    struct query *query = arena_new(&arena, struct query);

    *query = (struct query){ arena, .call.source = console->source, .owner = owner };
    query->report = report_new(&query->arena);
    return query;
}

void query_prepare(struct console *console, struct query *query, const string_list *words)
{
    string_list own = strings_copy(&query->arena, words);

    if (!prepare_call(console, &query->arena, &own, &query->call, &query->error))
        query->call.command = NULL;
}

static void list_unknowns(struct report *report)
{
    doc_each(unknown, report->unknown)
        page_line(&report->page, ROLE_WARNING, "? %s is unknown: %s", doc_text(unknown, "kind"),
                  doc_text(unknown, "reason"));
}

static void preview_table(struct report *report)
{
    enum { MOST_ROWS = 100 };
    struct table start = report->table;

    start.rows.count = min_size(start.rows.count, MOST_ROWS);
    page_gap(&report->page);
    page_table(&report->page, &start, false);
    if (start.rows.count < report->table.rows.count)
        page_line(&report->page, ROLE_MUTED, "and %zu more",
                  report->table.rows.count - start.rows.count);
}

void query_run(void *context)
{
    struct query *query = context;
    struct call *call = &query->call;
    struct report *report = query->report;
    bool loaded;

    if (!call->command)
        return;
    source_follow(call->source, call->command->needs);
    loaded = cluster_has_loaded(&call->source->cluster, call->command->needs);
    /* A table can show what has come so far, with the rest unknown; a result cannot. */
    query->answered =
        call_query(call, report, &query->error) && (loaded || report_has_rows(report));
    if (!query->answered) {
        call_explain(call, &query->error);
        query->error.code = loaded ? query->error.code : ERROR_NONE;
        return;
    }
    doc_each(manifest, report->manifests)
        page_yaml(&report->page, yaml_text(report->arena, manifest));
    if (call->preview && report->table.rows.count > 0)
        preview_table(report);
    if (call->source->freshness != FRESHNESS_LOADING)
        list_unknowns(report);
}

void query_discard(struct console *console, struct query *query)
{
    if (!query)
        return;
    query->next_discarded = console->discarded;
    console->discarded = query;
}

void free_discarded_queries(void *context)
{
    struct console *console = context;

    for (struct query *query; (query = console->discarded);) {
        console->discarded = query->next_discarded;
        arena_release(&query->arena);
    }
}
