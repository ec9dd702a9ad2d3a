/* Everything that batch mode prints: results to standard output, messages to standard error. */
#pragma once

#include "tui/report/report.h"
#include "tui/report/theme.h"

#include <stdio.h>

enum format {
    FORMAT_TABLE,
    FORMAT_WIDE,
    FORMAT_JSON,
    FORMAT_YAML,
    FORMAT_NAME,
    FORMAT_CSV,
    FORMAT_MARKDOWN
};

struct output {
    enum format format;
    struct theme theme;
    bool plain_symbols; /* the locale is not UTF-8 */
};

/* `name` is a value of -o, or NULL. */
enum format format_parse(const char *name);
/* JSON or YAML: one object, whether the command succeeds or fails. */
bool output_is_data(const struct output *output);

/* In colour if the stream is a terminal. Control characters never get through. */
void print_page(const struct output *output, FILE *stream, const struct page *page);
void print_data(const struct output *output, const json_t *json);
void print_report(const struct output *output, const struct report *report);
/* "gpuadm: ..." on standard error, for each line of the text. */
void print_message(const char *format, ...) PRINTF_LIKE(1, 2);
/* print_message, and in Markdown also a line of the output, whose readers see nothing else. */
void print_remark(const struct output *output, const char *format, ...) PRINTF_LIKE(2, 3);
/* {code, message, field}; a new reference. */
json_t *error_json(const struct error *err);
