#include "tui/console/header.h"

#include "core/base/utf8.h"
#include "core/sim/inventory.h"
#include "tui/console/panels.h"

enum { METER_WIDTH = 10 };

static int by_allocatable(const void *left, const void *right)
{
    const struct supply *a = left, *b = right;
    int order = compare_int64(b->allocatable, a->allocatable);

    return order ? order : strcmp(a->identifier, b->identifier);
}

/* One line for each accelerator, the most plentiful first. */
static void measure_accelerators(const struct cluster *cluster, struct page *meters)
{
    supply_list totals = inventory_totals(meters->arena, cluster);

    vec_sort(&totals, by_allocatable);
    vec_each(total, &totals) {
        if (total->allocatable == 0)
            continue;
        page_line(meters, ROLE_MUTED, "   %s ", total->identifier);
        if (total->used < 0) {
            page_put(meters, ROLE_TEXT, "?/%lld", (long long)total->allocatable);
            continue;
        }
        page_put(meters, ROLE_METER, "%s",
                 meter_text(meters->arena, total->used, total->allocatable, METER_WIDTH));
        page_put(meters, ROLE_TEXT, " %lld/%lld", (long long)total->used,
                 (long long)total->allocatable);
    }
}

static void count_faults(struct console *console, const struct view_type *view)
{
    struct arena scratch = { 0 };
    string_list words = strings_split(&scratch, view->list, ' ');
    struct report *report = report_new(&scratch);
    struct call call;
    struct error ignored;

    console->faults = 0;
    if (prepare_call(console, &scratch, &words, &call, &ignored) &&
        console_has_loaded(console, call.command->needs) && call_query(&call, report, &ignored))
        vec_each(row, &report->table.rows)
            console->faults += row->fault;
    arena_release(&scratch);
}

int header_refresh(struct console *console)
{
    int wait_ms = IDLE_MS;

    if (pace_due(&console->meter_pace, console, &wait_ms)) {
        source_follow(console->source, KINDS_CAPACITY | KINDS_DEVICES);
        arena_release(&console->meter_arena);
        console->meters = (struct page){ &console->meter_arena };
        measure_accelerators(&console->source->cluster, &console->meters);
        pace_done(&console->meter_pace, console);
    }
    if (console->source->freshness == FRESHNESS_CURRENT &&
        pace_due(&console->fault_pace, console, &wait_ms)) {
        for (const struct view_type *const *view = view_types; *view; view++)
            if ((*view)->counts_faults)
                count_faults(console, *view);
        pace_done(&console->fault_pace, console);
    }
    return wait_ms;
}

static void describe_source(const struct console *console, struct page *page, int room)
{
    const struct source *source = console->source;
    size_t shown = utf8_fit(source->label, (size_t)room);

    page_line(page, ROLE_BRAND, " gpuadm ");
    page_put(page, ROLE_HEADING, " %.*s%s", (int)shown, source->label,
             source->label[shown] ? "…" : "");
    if (*source->user)
        page_put(page, ROLE_MUTED, " · %s", source->user);
    if (console->namespace)
        page_put(page, ROLE_ACCENT, " · %s", console->namespace);
    if (source->freshness == FRESHNESS_STALE)
        page_put(page, ROLE_ERROR, " · stale");
    else if (source->freshness == FRESHNESS_LOADING)
        page_put(page, ROLE_WARNING, source->objects_read ? " · loading %zu" : " · loading",
                 source->objects_read);
    else if (source->type == SOURCE_LIVE)
        page_put(page, ROLE_GOOD, " · live");
    if (console->write_ban)
        page_put(page, ROLE_WARNING, " · read-only");
}

void header_draw(const struct console *console, struct arena *scratch, struct pen pen)
{
    struct page source = { scratch };
    size_t shown = 0;
    int needed = 1;

    describe_source(console, &source, pen.end / 3);
    pen_line(&pen, source.lines.items);
    for (; shown < console->meters.lines.count &&
           pen.x + needed + line_columns(&console->meters.lines.items[shown]) <= pen.end;
         shown++)
        needed += line_columns(&console->meters.lines.items[shown]);
    pen.x = pen.end - needed;
    for (size_t i = 0; i < shown; i++)
        pen_line(&pen, &console->meters.lines.items[i]);
}
