#include "tui/report/table.h"

#include "core/base/buf.h"

struct row *table_row(struct table *table, struct target target, json_t *json)
{
    struct row *row = vec_add(table->arena, &table->rows);

    /* Growing a cell at a time would leave more behind than it keeps. */
    if (table->rows.count > 1)
        vec_reserve(table->arena, &row->cells, row[-1].cells.count);
    row->json = arena_json(table->arena, json);
    row->target = target_copy(table->arena, target.name ? target : (struct target){ NULL, "", "" });
    if (*row->target.name)
        vec_push(table->arena, &row->operands, target_path(table->arena, target));
    return row;
}

struct cell *table_text(struct table *table, enum role role, const char *format, ...)
{
    struct cell *cell = vec_add(table->arena, &table->rows.items[table->rows.count - 1].cells);
    va_list arguments;

    va_start(arguments, format);
    *cell = (struct cell){ arena_vprintf(table->arena, format, arguments), .role = role };
    va_end(arguments);
    return cell;
}

void table_number(struct table *table, int64_t number)
{
    if (number < 0)
        table_text(table, ROLE_MUTED, "?")->number = -1;
    else
        table_text(table, ROLE_TEXT, "%lld", (long long)number)->number = number;
}

void table_age(struct table *table, moment then, moment now)
{
    table_text(table, ROLE_MUTED, "%s",
               then ? duration_format(table->arena, (now - then) / 1000) : "-")
        ->number = now - then;
}

const char *meter_text(struct arena *arena, int64_t used, int64_t total, size_t width)
{
    size_t filled = used <= 0       ? 0
                    : used >= total ? width
                                    : (size_t)((double)used / (double)total * (double)width + 0.5);
    struct buf bar = { 0 };

    if (used > 0 && used < total && width > 1)
        filled = min_size(max_size(filled, 1), width - 1);
    buf_repeat(&bar, "█", filled);
    buf_repeat(&bar, "░", width - filled);
    return buf_finish(&bar, arena);
}

void table_meter(struct table *table, int64_t used, int64_t total, size_t width)
{
    if (used < 0)
        table_text(table, ROLE_MUTED, "?/%lld", (long long)total)->number = -1;
    else
        table_text(table, ROLE_METER, "%s %lld/%lld", meter_text(table->arena, used, total, width),
                   (long long)used, (long long)total)
            ->number = used;
}

json_t *known_or_null(int64_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}
