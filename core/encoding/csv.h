/*
 * CSV as spreadsheets save it: any of three separators, a title above the header, empty rows.
 * No library reads it, since RHEL 9 ships none and errors need line numbers.
 */
#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"

struct csv_row {
    size_t line;
    string_list cells; /* trimmed */
};

struct csv {
    string_list header; /* in lower case, with underscores for spaces */
    VEC(struct csv_row) rows;
};

/* The header is the first row that has the column `key_column`. Errors start with "label:line: ".
 */
bool csv_read(struct arena *arena, const char *text, const char *label, const char *key_column,
              struct csv *csv, struct error *err);
/* "" if the row is too short or there is no such column. */
const char *csv_cell(const struct csv *csv, const struct csv_row *row, const char *column);

/*
 * Reads a cell that is exactly a whole number from 0, such as 12000, 12000.0 or 1.2E+04, with a
 * point or a comma. 12.000 is refused, since those may be thousands.
 */
bool csv_whole_number(const char *cell, int64_t *value);
