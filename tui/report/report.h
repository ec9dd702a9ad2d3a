/* What a command that only reads returns. It is printed in batch mode and drawn in the console. */
#pragma once

#include "core/model/cluster.h"
#include "tui/report/page.h"

struct report {
    struct arena *arena;
    struct table table;           /* shown first, if it has columns */
    VEC(struct table *) sections; /* further tables, which follow it */
    struct page page;
    bool page_is_pane;    /* the page stays below the table, in place of each row's detail */
    json_t *json;         /* for -o json and yaml; if NULL, the rows as {items, unknown} */
    json_t *manifests;    /* if set, an array that is printed instead of all else */
    const char *verbatim; /* if set, ASCII that batch mode prints as it is, instead of all else */
    json_t *unknown;      /* [{kind, reason}] */
    string_list remarks;  /* about what the answer leaves out */
    string_list errors;   /* of a failed command that has more of them than one message holds */
    kind_set left_unread; /* on purpose, so they are not reported as unknown */
    struct findings findings; /* those on the page, whose fixes are on offer */
    bool negative;            /* the answer is no: exit 3 */
    /*
     * Set for a page that goes on growing, such as a followed log. It waits this long for news,
     * appends whole lines to `page`, and returns false once there will be no more.
     */
    bool (*more)(struct report *report, int wait_ms);
    void *more_context;
    struct error failure; /* set by `more` if it ended badly */
    const char *progress; /* set while `more` has work of its own to do, on a copy of the report */
};

/* The report and all that is put into it live in `arena`. It borrows nothing from a cluster;
 * `more` works on a fork of its own. */
struct report *report_new(struct arena *arena);
/* Gives the report a table, and returns that. */
struct table *report_table(struct report *report, const struct column *columns, const char *empty);
/* Adds a further table, and returns that. */
struct table *report_section(struct report *report, const struct column *columns,
                             const char *empty);
bool report_has_rows(const struct report *report);
/* Puts findings, which must live in the report's arena, on the page. */
void describe_findings(struct report *report, const struct findings *findings);
/* Records that something could not be read in full. */
void report_unread(struct report *report, const char *kind, const char *reason);
/* The same for those of the kinds for which that is so. */
void report_unknown(struct report *report, const struct cluster *cluster, kind_set kinds);
/* Makes it a report of findings: {findings}, and negative if one is an error. */
void report_findings(struct report *report, const struct findings *findings, const char *all_well);
/* A cell with the findings, which must live in the table's arena, for its JSON and the row's fixes.
 */
void table_findings(struct table *table, const struct findings *findings);
/* The same, and it shows the first, less a leading `subject`. */
void table_note(struct table *table, const struct findings *findings, const char *subject);
/* Makes the table's one row the report's JSON, so that `show` and `list` describe an object alike.
 */
void report_row(struct report *report, const struct table *table);
void report_manifest(struct report *report, const json_t *doc);
/* The one object that -o json prints. */
json_t *report_json(const struct report *report);
