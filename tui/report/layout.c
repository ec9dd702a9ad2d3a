#include "tui/report/layout.h"

#include "core/base/utf8.h"

enum {
    SAMPLED_ROWS = 256,
    NARROWEST = 6,
    SHORTEST_NAME = 14,
    LONGEST_NAME = 32,
    SHORTEST_SENTENCE = 16,
    ROOMY_SENTENCE = 72,
};

static void measure_names(struct arena *arena, const struct table *table, size_t index,
                          struct column_size *size)
{
    shared_words others = shared_words_of(arena, &table->name_sample);
    string_list sample = { 0 };
    size_t widest = max_size(utf8_width(size->column->title), SHORTEST_NAME);

    for (size_t i = 0; i < table->rows.count; i += table->rows.count / SAMPLED_ROWS + 1)
        if (!cell_is_blank(table->rows.items[i].cells.items[index].text))
            vec_push(arena, &sample, table->rows.items[i].cells.items[index].text);
    size->shared = shared_words_of(arena, &sample);
    vec_each(count, &others)
        *map_put(arena, &size->shared, map_key(&others, count)) = *count;
    vec_each(name, &sample)
        widest =
            max_size(widest, utf8_width(name_without_shared(arena, *name, &size->shared, widest)));
    size->unshared = min_size(size->natural, widest);
    size->shortened = min_size(size->unshared, LONGEST_NAME);
}

static struct column_size measure_column(struct arena *arena, const struct table *table,
                                         size_t index)
{
    struct column_size size = { &table->columns[index], .uniform = table->rows.count > 1 };
    const char *previous = NULL;
    bool blank = (index > 0 || (table->rows.count > 0 && table->columns[1].title)) &&
                 !(size.column->flags & COLUMN_KEPT);

    if (size.column->flags & COLUMN_CSV_ONLY)
        return size;
    size.natural = utf8_width(size.column->title);
    vec_each(row, &table->rows) {
        const char *text = row->cells.items[index].text;

        if (previous && streq(text, previous))
            continue;
        size.uniform &= !previous;
        size.natural = max_size(size.natural, utf8_width(text));
        blank &= cell_is_blank(text);
        previous = text;
    }
    size.shortened = size.unshared = size.natural = blank ? 0 : size.natural;
    if (size.column->flags & COLUMN_NAME)
        measure_names(arena, table, index, &size);
    return size;
}

table_size table_measure(struct arena *arena, const struct table *table)
{
    table_size size = { 0 };

    for (size_t i = 0; table->columns[i].title; i++)
        vec_push(arena, &size, measure_column(arena, table, i));
    return size;
}

size_t widths_total(const size_t *widths, size_t count)
{
    size_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += widths[i] ? widths[i] + COLUMN_GAP : 0;
    return total - min_size(total, COLUMN_GAP);
}

/* A layout under way. */
struct fitting {
    const struct column_size *sizes;
    size_t *widths, count, room;
};

static size_t excess(const struct fitting *fitting)
{
    size_t total = widths_total(fitting->widths, fitting->count);

    return total - min_size(total, fitting->room);
}

/* The order in which columns go, and how much of a sentence is worth more than each group. */
static const struct tier {
    unsigned flags;
    bool only_uniform;
    size_t sentence;
} tiers[] = {
    { COLUMN_WIDE | COLUMN_OPTIONAL | COLUMN_REPEATS, true, 60 },
    { COLUMN_WIDE, false, 56 },
    { COLUMN_OPTIONAL, false, 40 },
    { COLUMN_USEFUL, false, 24 },
};

static bool is_in_tier(const struct column_size *size, const struct tier *tier)
{
    return (size->column->flags & tier->flags) && (size->uniform || !tier->only_uniform);
}

static bool is_sentence(const struct column_size *size)
{
    return size->column->flags & COLUMN_SENTENCE;
}

/* Several sentences share what one would get. */
static size_t width_at(const struct fitting *fitting, size_t index, const struct tier *tier)
{
    size_t sentences = 0;

    if (!is_sentence(&fitting->sizes[index]))
        return fitting->sizes[index].shortened;
    for (size_t i = 0; i < fitting->count; i++)
        sentences += is_sentence(&fitting->sizes[i]) && fitting->sizes[i].natural > 0;
    return min_size(fitting->sizes[index].natural,
                    max_size(tier->sentence / max_size(sentences, 1), SHORTEST_SENTENCE));
}

/* A wide column that went may have made room for others. False if one of the tier stays out. */
static bool restore_columns(struct fitting *fitting, const struct tier *tier)
{
    bool all = true;

    for (size_t i = 0; i < fitting->count; i++) {
        if (fitting->widths[i] || !is_in_tier(&fitting->sizes[i], tier) ||
            is_in_tier(&fitting->sizes[i], tiers))
            continue;
        fitting->widths[i] = width_at(fitting, i, tier);
        if (excess(fitting)) {
            fitting->widths[i] = 0;
            all = false;
        }
    }
    return all;
}

static void drop_columns(struct fitting *fitting)
{
    const struct tier *tier = tiers;

    for (; tier < tiers + COUNT_OF(tiers) && excess(fitting); tier++) {
        for (size_t i = 0; i < fitting->count; i++)
            fitting->widths[i] = min_size(fitting->widths[i], width_at(fitting, i, tier));
        for (size_t i = fitting->count; i-- > 0 && excess(fitting);)
            if (is_in_tier(&fitting->sizes[i], tier))
                fitting->widths[i] = 0;
    }
    while (tier > tiers + 1 && restore_columns(fitting, tier - 1))
        tier--;
}

/* A figure that is cut short would be a wrong one. */
static void narrow_the_widest(struct fitting *fitting, unsigned spared, size_t narrowest)
{
    for (size_t over = excess(fitting); over > 0; over--) {
        size_t *widest = NULL;

        for (size_t i = 0; i < fitting->count; i++)
            if (!(fitting->sizes[i].column->flags & (COLUMN_NUMERIC | spared)) &&
                fitting->widths[i] > narrowest && (!widest || fitting->widths[i] > *widest))
                widest = &fitting->widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

/* As far as there is room; or, unless `in_part`, only if there is room for all of it. */
static void widen(struct fitting *fitting, size_t index, size_t wanted, bool in_part)
{
    size_t total = widths_total(fitting->widths, fitting->count), *width = &fitting->widths[index];
    size_t possible = *width + fitting->room - min_size(total, fitting->room);

    if (*width > 0 && wanted > *width && (in_part || wanted <= possible))
        *width = min_size(wanted, possible);
}

static void share_spare_room(struct fitting *fitting)
{
    const struct column_size *sizes = fitting->sizes;

    for (size_t i = 0; i < fitting->count; i++)
        widen(fitting, i, is_sentence(&sizes[i]) ? min_size(sizes[i].natural, ROOMY_SENTENCE) : 0,
              true);
    for (size_t i = 0; i < fitting->count; i++)
        widen(fitting, i, is_sentence(&sizes[i]) ? 0 : sizes[i].unshared, true);
    for (size_t i = 0; i < fitting->count; i++)
        widen(fitting, i, sizes[i].natural, is_sentence(&sizes[i]));
}

size_t *layout_columns(struct arena *arena, const table_size *size, size_t room, bool all)
{
    size_t *widths = arena_alloc(arena, size->count, sizeof(*widths));
    /* No more could show, and the cost is quadratic. */
    struct fitting fitting = { size->items, widths, min_size(size->count, room), room };

    for (size_t i = 0; i < size->count; i++)
        widths[i] = all ? size->items[i].natural : size->items[i].shortened;
    if (all)
        return widths;
    drop_columns(&fitting);
    narrow_the_widest(&fitting, COLUMN_WHOLE, SHORTEST_SENTENCE);
    narrow_the_widest(&fitting, 0, NARROWEST);
    share_spare_room(&fitting);
    return widths;
}
