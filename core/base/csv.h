/* CSV as spreadsheets save it: any of three separators, a title above the header, empty rows. */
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

/* The header is the first row that has the column `landmark`. Errors start with "label:line: ". */
bool csv_read(struct arena *arena, const char *text, const char *label, const char *landmark,
              struct csv *csv, struct error *err);
/* "" if the row is too short or there is no such column. */
const char *csv_cell(const struct csv *csv, const struct csv_row *row, const char *column);
