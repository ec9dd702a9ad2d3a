/* Rows of typed cells. The console sorts and filters them, and batch mode prints them. */
#pragma once

#include "core/model/object.h"
#include "tui/report/role.h"

enum column_flag {
    COLUMN_NUMERIC = 1, /* sorted by the cells' numbers */
    COLUMN_RIGHT = 2,
    COLUMN_WIDE = 4,     /* only with -o wide, or where the screen has room */
    COLUMN_OPTIONAL = 8, /* always printed, but a narrow screen leaves it out */
    COLUMN_NUMBER = COLUMN_NUMERIC | COLUMN_RIGHT,
};

/* Tables of these end with a NULL title. */
struct column {
    const char *title;
    unsigned flags;
};

struct cell {
    const char *text;
    int64_t number;
    enum role role;
};

struct row {
    VEC(struct cell) cells;
    struct target target; /* the object that it shows; the cursor follows this and `operands` */
    string_list operands; /* the words that name it to a command; at first the target's path */
    json_t *json;         /* its item in -o json; owned by the arena */
    bool fault;           /* something is wrong with it */
    const char *fix;      /* a command line that mends it, or NULL */
    const char *open;     /* a command line whose report Enter opens, or NULL */
};

struct table {
    struct arena *arena;
    const struct column *columns; /* NULL if there is no table */
    VEC(struct row) rows;
    const char *empty; /* what to say when it has no rows */
};

/* Starts a row, which lasts until the next. A target without a name is none. Takes over `json`. */
struct row *table_row(struct table *table, struct target target, json_t *json);

/* Each adds a cell to the newest row. */
struct cell *table_text(struct table *table, enum role role, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* A negative number is unknown, and shows as "?". */
void table_number(struct table *table, int64_t number);
void table_age(struct table *table, moment then, moment now);
/* "████░░░░ 4/8", sorted by what is used; a negative `used` is unknown. */
void table_meter(struct table *table, int64_t used, int64_t total, size_t width);

/* The bar alone. Only a full one is full, and only an empty one empty. */
const char *meter_text(struct arena *arena, int64_t used, int64_t total, size_t width);
/* A JSON number, or null if it is negative and so unknown; a new reference. */
json_t *known_or_null(int64_t number);
