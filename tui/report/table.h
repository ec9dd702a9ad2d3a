/*
 * Rows of typed cells. A row is described once: the console sorts and filters it, and batch mode
 * prints it as text, as CSV or as JSON.
 */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/resources.h"
#include "tui/report/role.h"

enum column_flag {
    COLUMN_NUMERIC = 1, /* sorted by the cells' numbers */
    COLUMN_RIGHT = 2,
    /* A narrow screen leaves columns out in this order, and keeps those that have none of these. */
    COLUMN_WIDE = 4, /* also left out in batch mode, except with -o wide */
    COLUMN_OPTIONAL = 8,
    COLUMN_USEFUL = 16,
    COLUMN_KEPT = 32,      /* it stays on the screen even if it is empty */
    COLUMN_NAME = 64,      /* shortened by what its cells have in common */
    COLUMN_SENTENCE = 128, /* it takes the room that is left */
    COLUMN_REPEATS = 256,  /* it goes first if all rows say the same, as an optional one does */
    COLUMN_CSV_ONLY = 512,
    COLUMN_NO_CSV = 1024,
    COLUMN_WHOLE = 2048, /* the last to be cut short */
    COLUMN_NUMBER = COLUMN_NUMERIC | COLUMN_RIGHT,
};

#define HELP_PROJECT "Its namespace"
#define HELP_IDENTIFIER "The resource that pods ask for"
#define HELP_AGE "How long ago it was created"
#define HELP_NOTE "The first thing that is wrong with it; the pane has the rest"

/* Those that are shown come first, then those without a title, and last one that is all zero. */
struct column {
    const char *title; /* NULL if it is only in JSON */
    const char
        *key; /* its path in the row's JSON; "" merges an object in; NULL if it is only shown */
    unsigned flags;
    const char *help;      /* what it means; every column of a view has this */
    const char *csv_title; /* NULL, unless scripts know the column by another title */
};

struct cell {
    const char *text;
    union {
        int64_t number;
        const void *value;
    };
    /* Returns a new reference. Most tables are only drawn, so JSON is made when it is asked for. */
    json_t *(*to_json)(const struct cell *cell);
    enum role role;
    bool is_meter; /* its text is a bar, a space and the figures */
};

static inline bool cell_is_blank(const char *text)
{
    return !*text || streq(text, "-");
}

struct row {
    struct {
        struct cell *items; /* one for each column */
        size_t count;       /* of those that are shown */
    } cells;
    struct target target; /* the object that it shows; the cursor follows this and `operands` */
    string_list operands; /* the words that name it to a command; at first the target's path */
    bool fault;           /* something is wrong with it */
    const struct findings *findings; /* about it, or NULL; their fixes are on offer */
    const char *open;  /* the command line that Enter runs; if NULL, its target decides */
    const char *about; /* for the pane, above a preview of what the row opens; or NULL */
};

struct table {
    struct arena *arena;
    const struct column *columns; /* NULL if there is no table */
    VEC(struct row) rows;
    const char *empty;       /* what to say when it has no rows */
    const char *title;       /* optional, for one of several in a report */
    string_list name_sample; /* optional: what these names share, its own may lose too */
    bool is_map;             /* see gpu_map.h */
    bool is_measured;        /* for a map: it tells busy from quiet */
    bool has_shares;         /* for a map: some cells are slices or replicas */
    size_t width, filled;    /* columns in all, and cells of the newest row */
};

/* Starts a row, which lasts until the next. A target without a name is none. */
struct row *table_row(struct table *table, struct target target);

/*
 * Each fills the next cell of the newest row, and copies what it is given. A row gets one cell for
 * each column: any other number is a bug, and ends the program.
 */
struct cell *table_text(struct table *table, enum role role, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* NULL and "" are null in JSON. */
void table_optional(struct table *table, enum role role, const char *text);
/* A negative number is unknown: "?", and null. */
void table_number(struct table *table, int64_t number);
void table_signed(struct table *table, int64_t number);
/* "yes" or "no". */
void table_flag(struct table *table, bool flag);
void table_list(struct table *table, enum role role, const string_list *list,
                const char *separator);
/* "2 nvidia.com/gpu" or "-"; in JSON, each name with its number. */
void table_counts(struct table *table, const resource_list *counts);
/* It has no text until table_show gives it one. Takes over `json`; NULL leaves the key out. */
void table_json(struct table *table, json_t *json);
/* The same with JSON that is made on demand from `value`, which must live in the table's arena. */
void table_deferred(struct table *table, json_t *(*to_json)(const struct cell *cell),
                    const void *value);
/* The same for {kind, namespace, name}. */
void table_target(struct table *table, struct target target);
/* The same for a moment, which is null if it is unknown. */
void table_time(struct table *table, timestamp_ms when);
void table_age(struct table *table, timestamp_ms then, timestamp_ms now);
/* "■■■■□□□□ 4/8", with the value of `used`; a negative one is unknown. */
void table_meter(struct table *table, int64_t used, int64_t total);
/* The same with other figures after the bar. */
void table_meter_with(struct table *table, int64_t used, int64_t total, const char *figures);
/* Gives the newest cell, unless table_text made it, another look. Its value stays. */
void table_show(struct table *table, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);

/* These return a new reference: an object, and an array of them. */
json_t *row_json(const struct table *table, const struct row *row);
json_t *rows_json(const struct table *table);

/* The bar alone. Only a full one is full, and only an empty one empty. */
const char *meter_text(struct arena *arena, int64_t used, int64_t total, size_t width);
/* A column for each share: "_" for no activity, and a gap for NAN. "" if all are NAN. */
const char *sparkline(struct arena *arena, const double *shares, size_t count);
/* Its colour, which follows its level. */
enum role meter_role(int64_t used, int64_t total);
/* A JSON number, or null if it is negative and so unknown; a new reference. */
json_t *known_or_null(int64_t number);
