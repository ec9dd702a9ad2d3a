#include "tui/report/table.h"

#include "core/base/buf.h"
#include "core/encoding/doc.h"
#include "core/model/gpu/metrics.h"

#include <math.h>

#include <assert.h>

struct row *table_row(struct table *table, struct target target)
{
    struct row *row = vec_add(table->arena, &table->rows);

    assert(table->filled == table->width);
    while (table->columns[table->width].title || table->columns[table->width].key)
        table->width++;
    table->filled = 0;
    row->cells.items = arena_alloc(table->arena, table->width, sizeof(struct cell));
    row->target = target_copy(table->arena, target.name ? target : (struct target){ NULL, "", "" });
    if (*row->target.name)
        vec_push(table->arena, &row->operands, target_path(table->arena, target));
    return row;
}

static struct cell *add_cell(struct table *table, struct cell cell)
{
    struct row *row = &table->rows.items[table->rows.count - 1];

    assert(table->filled < table->width);
    row->cells.count += table->columns[table->filled].title != NULL;
    row->cells.items[table->filled] = cell;
    return &row->cells.items[table->filled++];
}

static json_t *text_json(const struct cell *cell)
{
    return doc_string(cell->text);
}

struct cell *table_text(struct table *table, enum role role, const char *format, ...)
{
    va_list arguments;
    const char *text;

    va_start(arguments, format);
    text = arena_vprintf(table->arena, format, arguments);
    va_end(arguments);
    return add_cell(table, (struct cell){ text, .to_json = text_json, .role = role });
}

static struct cell *newest_cell(const struct table *table)
{
    return &table->rows.items[table->rows.count - 1].cells.items[table->filled - 1];
}

void table_show(struct table *table, enum role role, const char *format, ...)
{
    struct cell *cell = newest_cell(table);
    va_list arguments;

    assert(cell->to_json != text_json);
    va_start(arguments, format);
    cell->text = arena_vprintf(table->arena, format, arguments);
    cell->role = role;
    va_end(arguments);
}

static json_t *optional_json(const struct cell *cell)
{
    return doc_string(text_or(cell->value, NULL));
}

void table_optional(struct table *table, enum role role, const char *text)
{
    text = arena_strdup(table->arena, text_or(text, ""));
    add_cell(table, (struct cell){ text, .value = text, optional_json, role });
}

static json_t *number_json(const struct cell *cell)
{
    return json_integer(cell->number);
}

static json_t *null_json(const struct cell *cell)
{
    (void)cell;
    return json_null();
}

void table_signed(struct table *table, int64_t number)
{
    add_cell(table, (struct cell){ arena_printf(table->arena, "%lld", (long long)number),
                                   .number = number, number_json });
}

void table_number(struct table *table, int64_t number)
{
    if (number < 0)
        add_cell(table, (struct cell){ "?", .number = -1, null_json, ROLE_MUTED });
    else
        table_signed(table, number);
}

static json_t *flag_json(const struct cell *cell)
{
    return json_boolean(cell->number);
}

void table_flag(struct table *table, bool flag)
{
    add_cell(table, (struct cell){ flag ? "yes" : "no", .number = flag, flag_json,
                                   flag ? ROLE_GOOD : ROLE_MUTED });
}

static json_t *list_json(const struct cell *cell)
{
    return doc_string_array(cell->value);
}

void table_list(struct table *table, enum role role, const string_list *list, const char *separator)
{
    string_list *copy = arena_new(table->arena, string_list);

    *copy = strings_copy(table->arena, list);
    add_cell(table, (struct cell){ strings_join(table->arena, list, separator), .value = copy,
                                   list_json, role });
}

static json_t *counts_json(const struct cell *cell)
{
    const resource_list *counts = cell->value;
    json_t *json = json_object();

    for (size_t i = 0; counts && i < counts->count; i++)
        json_object_set_new(json, counts->items[i].name, json_integer(counts->items[i].amount));
    return json;
}

void table_counts(struct table *table, const resource_list *counts)
{
    struct cell *cell = add_cell(table, (struct cell){ "-", .to_json = counts_json });
    resource_list *copy;

    if (counts->count == 0)
        return;
    cell->value = copy = arena_new(table->arena, resource_list);
    *copy = resources_copy(table->arena, counts);
    cell->text = resources_text(table->arena, counts);
}

void table_deferred(struct table *table, json_t *(*to_json)(const struct cell *cell),
                    const void *value)
{
    add_cell(table, (struct cell){ "", .value = value, to_json });
}

static json_t *stored_json(const struct cell *cell)
{
    return json_incref(doc_for_walking(cell->value));
}

void table_json(struct table *table, json_t *json)
{
    table_deferred(table, stored_json, arena_json(table->arena, json));
}

static json_t *target_cell_json(const struct cell *cell)
{
    return target_json(*(const struct target *)cell->value);
}

void table_target(struct table *table, struct target target)
{
    struct target *copy = arena_new(table->arena, struct target);

    *copy = target_copy(table->arena, target);
    table_deferred(table, target_cell_json, copy);
}

static json_t *time_json(const struct cell *cell)
{
    struct arena scratch = { 0 };
    json_t *json = doc_string(cell->number ? timestamp_format(&scratch, cell->number) : NULL);

    arena_release(&scratch);
    return json;
}

void table_time(struct table *table, timestamp_ms when)
{
    add_cell(table, (struct cell){ "", .number = when, time_json });
}

void table_age(struct table *table, timestamp_ms then, timestamp_ms now)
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
    buf_repeat(&bar, "■", filled);
    buf_repeat(&bar, "□", width - filled);
    return buf_finish(&bar, arena);
}

enum role meter_role(int64_t used, int64_t total)
{
    double level = total > 0 ? (double)used / (double)total : 0;

    if (used > total)
        return ROLE_ERROR;
    return level >= 0.9 ? ROLE_WARNING : level >= 0.5 ? ROLE_METER : ROLE_GOOD;
}

void table_meter_with(struct table *table, int64_t used, int64_t total, const char *figures)
{
    enum { WIDTH = 8 };

    table_number(table, used);
    if (used < 0) {
        table_show(table, ROLE_MUTED, "%s", figures);
        return;
    }
    table_show(table, meter_role(used, total), "%s %s",
               meter_text(table->arena, used, total, WIDTH), figures);
    newest_cell(table)->is_meter = true;
}

void table_meter(struct table *table, int64_t used, int64_t total)
{
    table_meter_with(
        table, used, total,
        used < 0 ? arena_printf(table->arena, "?/%lld", (long long)total)
                 : arena_printf(table->arena, "%lld/%lld", (long long)used, (long long)total));
}

json_t *row_json(const struct table *table, const struct row *row)
{
    json_t *json = json_object();

    assert(table->filled == table->width);
    for (size_t i = 0; i < table->width; i++) {
        const struct cell *cell = &row->cells.items[i];
        const char *key = table->columns[i].key;

        if (key && *key)
            doc_set(json, key, cell->to_json(cell));
        else if (key)
            json_object_update_new(json, cell->to_json(cell));
    }
    return json;
}

json_t *rows_json(const struct table *table)
{
    json_t *rows = json_array();

    vec_each(row, &table->rows)
        json_array_append_new(rows, row_json(table, row));
    return rows;
}

json_t *known_or_null(int64_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}

const char *sparkline(struct arena *arena, const double *shares, size_t count)
{
    static const char *const levels[] = { "_", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    struct buf text = { 0 };
    bool has_any = false;

    for (size_t i = 0; i < count; i++) {
        has_any |= !isnan(shares[i]);
        if (isnan(shares[i]))
            buf_putc(&text, ' ');
        else
            buf_puts(&text,
                     levels[shares[i] < ACTIVE_SHARE ? 0 : (size_t)fmin(ceil(shares[i] * 7), 7)]);
    }
    buf_truncate(&text, has_any ? text.length : 0);
    return buf_finish(&text, arena);
}
