#include "tui/report/report.h"

struct report *report_new(struct arena *arena)
{
    struct report *report = arena_new(arena, struct report);

    *report =
        (struct report){ arena, .table.arena = arena, .page.arena = arena, .findings.arena = arena,
                         .unknown = arena_json(arena, json_array()) };
    return report;
}

struct table *report_table(struct report *report, const struct column *columns, const char *empty)
{
    report->table.columns = columns;
    report->table.empty = empty;
    return &report->table;
}

struct table *report_section(struct report *report, const struct column *columns, const char *empty)
{
    struct table *table = arena_new(report->arena, struct table);

    *table = (struct table){ report->arena, columns, .empty = empty };
    vec_push(report->arena, &report->sections, table);
    return table;
}

bool report_has_rows(const struct report *report)
{
    vec_each(section, &report->sections)
        if ((*section)->rows.count > 0)
            return true;
    return report->table.rows.count > 0;
}

void describe_findings(struct report *report, const struct findings *findings)
{
    vec_each(finding, &findings->list)
        vec_push(report->arena, &report->findings.list, *finding);
    if (findings->list.count > 0)
        page_gap(&report->page);
    page_findings(&report->page, findings);
}

void report_unread(struct report *report, const char *kind, const char *reason)
{
    json_array_append_new(report->unknown,
                          json_pack("{ss so}", "kind", kind, "reason", doc_string(reason)));
}

void report_unknown(struct report *report, const struct cluster *cluster, kind_set kinds)
{
    struct error why;

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (!cluster_require(cluster, kinds & ~report->left_unread & KIND_BIT(id), &why))
            report_unread(report, kind_get(id)->name, why.message);
}

void report_findings(struct report *report, const struct findings *findings, const char *all_well)
{
    report->json =
        arena_json(report->arena, json_pack("{so sO}", "findings", findings_json(findings),
                                            "unknown", report->unknown));
    report->negative = findings_blocker(findings) != NULL;
    if (findings->list.count == 0 && json_array_size(report->unknown) > 0)
        page_line(&report->page, ROLE_WARNING, "? %s in what could be read", all_well);
    else if (findings->list.count == 0)
        page_line(&report->page, ROLE_GOOD, "✓ %s", all_well);
    describe_findings(report, findings);
}

static json_t *note_json(const struct cell *cell)
{
    return findings_json(cell->value);
}

void table_findings(struct table *table, const struct findings *findings)
{
    struct findings *kept = arena_new(table->arena, struct findings);

    *kept = *findings;
    table->rows.items[table->rows.count - 1].findings = kept;
    table_deferred(table, note_json, kept);
}

void table_note(struct table *table, const struct findings *findings, const char *subject)
{
    struct row *row = &table->rows.items[table->rows.count - 1];
    const struct finding *first = findings->list.items;

    table_findings(table, findings);
    if (findings->list.count == 0)
        return;
    row->fault = first->severity != SEVERITY_NOTE;
    table_show(table, severity_role(first->severity), "%s %s", severity_mark(first->severity),
               first->summary + (starts_with(first->summary, subject) ? strlen(subject) : 0));
}

void report_row(struct report *report, const struct table *table)
{
    report->json = arena_json(report->arena, row_json(table, table->rows.items));
}

void report_manifest(struct report *report, const json_t *doc)
{
    if (!report->manifests)
        report->manifests = arena_json(report->arena, json_array());
    json_array_append(report->manifests, manifest_clean(report->arena, doc));
}

json_t *report_json(const struct report *report)
{
    if (json_array_size(report->manifests) == 1)
        return json_array_get(report->manifests, 0);
    if (report->manifests)
        return arena_json(report->arena, json_pack("{ss ss sO}", "apiVersion", "v1", "kind", "List",
                                                   "items", report->manifests));
    if (report->json)
        return report->json;

    return arena_json(report->arena, json_pack("{so sO}", "items", rows_json(&report->table),
                                               "unknown", report->unknown));
}
