#include "tui/console/frame.h"

#include "core/base/utf8.h"
#include "core/model/pod.h"
#include "core/model/vendor.h"
#include "tui/console/panels.h"

enum { SMALLEST_WIDTH = 40, SMALLEST_HEIGHT = 10, METER_WIDTH = 10, MOST_MESSAGE_ROWS = 4 };

static int compare_amounts(const void *left, const void *right)
{
    const struct resource *a = left, *b = right;

    return a->amount != b->amount ? (a->amount < b->amount) - (a->amount > b->amount)
                                  : strcmp(a->name, b->name);
}

/* One line for each accelerator, the most plentiful first. */
static void measure_accelerators(const struct cluster *cluster, struct page *meters)
{
    resource_list offered = { 0 }, used = { 0 };

    cluster_each(node, cluster, KIND_NODE)
        resources_add(meters->arena, &offered, &as_node(node)->allocatable, 1);
    cluster_each(pod, cluster, KIND_POD)
        if (pod_holds_resources(as_pod(pod)))
            resources_add(meters->arena, &used, &as_pod(pod)->requests, 1);
    vec_sort(&offered, compare_amounts);
    vec_each(total, &offered) {
        int64_t taken = resources_get(&used, total->name);

        if (total->amount == 0 || !is_accelerator(total->name))
            continue;
        page_line(meters, ROLE_MUTED, "   %s ", total->name);
        if (!cluster_knows(cluster, KIND_BIT(KIND_POD))) {
            page_put(meters, ROLE_TEXT, "?/%lld", (long long)total->amount);
            continue;
        }
        page_put(meters, ROLE_METER, "%s",
                 meter_text(meters->arena, taken, total->amount, METER_WIDTH));
        page_put(meters, ROLE_TEXT, " %lld/%lld", (long long)taken, (long long)total->amount);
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

int frame_refresh(struct console *console)
{
    int wait_ms = IDLE_MS;

    if (pace_due(&console->meter_pace, console, &wait_ms)) {
        source_follow(console->source, KIND_BIT(KIND_NODE) | KIND_BIT(KIND_POD));
        arena_release(&console->frame_arena);
        console->meters = (struct page){ &console->frame_arena };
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

static int line_columns(const struct line *line)
{
    int columns = 0;

    vec_each(span, &line->spans)
        columns += text_columns(span->text);
    return columns;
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

static void draw_header(const struct console *console, struct arena *scratch, struct pen pen)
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

static void describe_tabs(const struct console *console, struct page *page, int longest,
                          const char *gap)
{
    page_line(page, ROLE_TEXT, "%s", "");
    for (int digit = '1'; digit <= '9' + 1; digit++) {
        for (const struct view_type *const *at = view_types; *at; at++) {
            const struct view_type *view = *at;
            bool active = view == console->view;

            if (view->tab ? view->tab != digit : !active || digit <= '9')
                continue;
            page_put(page, ROLE_MUTED, "%s%c", digit == '1' ? " " : gap,
                     view->tab ? view->tab : ':');
            page_put(page, ROLE_TEXT, "%s", longest > 0 || active ? " " : "");
            page_put(page, active ? ROLE_ACTIVE_TAB : ROLE_TEXT, "%.*s", active ? 40 : longest,
                     view->title);
            if (view->counts_faults && console->faults > 0)
                page_put(page, ROLE_ERROR, " (%zu)", console->faults);
        }
    }
}

/* The titles of the other tabs are shortened until all fit. */
static void draw_tabs(const struct console *console, struct arena *scratch, struct pen pen)
{
    static const struct {
        int longest;
        const char *gap;
    } styles[] = { { 40, "  " }, { 40, " " }, { 8, " " }, { 7, " " }, { 6, " " },
                   { 5, " " },   { 4, " " },  { 3, " " }, { 0, "  " } };
    struct page tabs = { scratch };

    for (size_t i = 0;
         i < COUNT_OF(styles) && (i == 0 || line_columns(&tabs.lines.items[i - 1]) > pen.end); i++)
        describe_tabs(console, &tabs, styles[i].longest, styles[i].gap);
    pen_line(&pen, &tabs.lines.items[tabs.lines.count - 1]);
}

void add_hint(struct page *hints, int key, const char *word)
{
    page_line(hints, ROLE_ACCENT, " %s", key_label(hints->arena, key));
    page_put(hints, ROLE_MUTED, " %s ", word);
}

static void add_binding_hints(struct page *hints, const struct binding *binding)
{
    for (; binding->run; binding++)
        if (binding->hint)
            add_hint(hints, binding->key, binding->hint);
}

/* The last hint leads to the rest or out, so it always gets its place. */
static void draw_hints(const struct console *console, struct arena *scratch, struct pen pen)
{
    const struct panel_type *type = console->top->type;
    struct page hints = { scratch };

    if (type->hints)
        type->hints(console, console->top, &hints);
    add_binding_hints(&hints, type->bindings);
    if (!type->modal)
        add_binding_hints(&hints, console_bindings);
    vec_each(hint, &hints.lines) {
        const struct line *last = &hints.lines.items[hints.lines.count - 1];

        if (hint == last || pen.x + line_columns(hint) + line_columns(last) <= pen.end)
            pen_line(&pen, hint);
    }
}

static void draw_message(const struct console *console, struct arena *scratch, struct rect *body)
{
    bool stale = !*console->message.message && console->source->freshness == FRESHNESS_STALE;
    const struct error *message = stale ? &console->source->trouble : &console->message;
    struct page page = { scratch };
    struct rect area = rect_inset(*body, 1, 0);

    if (!*message->message)
        return;
    page_line(&page, message->code ? ROLE_ERROR : ROLE_GOOD, "%s", message->code ? "✗ " : "");
    page_hang(&page);
    page_put(&page, message->code ? ROLE_ERROR : ROLE_GOOD, "%s", message->message);
    area.height = 0;
    draw_page(rect_inset(rect_take_bottom(body, min_int(draw_page(area, &page), MOST_MESSAGE_ROWS)),
                         1, 0),
              &page);
}

static void draw_panels(struct console *console, struct panel *panel, struct rect area)
{
    if (panel->type->floats && panel->below)
        draw_panels(console, panel->below, area);
    screen_cursor(-1, 0);
    panel->type->draw(console, panel, area);
}

void frame_draw(struct console *console, struct rect screen)
{
    struct arena scratch = { 0 };
    struct pen pen = pen_in(screen, 0);

    if (screen.width < SMALLEST_WIDTH || screen.height < SMALLEST_HEIGHT) {
        pen_write(&pen, ROLE_WARNING, "Too small: 40x10 at least");
        return;
    }
    draw_header(console, &scratch, pen_in(rect_take_top(&screen, 1), 0));
    draw_tabs(console, &scratch, pen_in(rect_take_top(&screen, 1), 0));
    draw_hints(console, &scratch, pen_in(rect_take_bottom(&screen, 1), 0));
    draw_message(console, &scratch, &screen);
    draw_panels(console, console->top, screen);
    arena_release(&scratch);
}
