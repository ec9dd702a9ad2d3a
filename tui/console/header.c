#include "tui/console/header.h"

#include "core/base/utf8.h"
#include "core/model/kubernetes/event.h"
#include "core/sim/devices/use.h"
#include "core/source/metrics/metrics.h"
#include "tui/console/panels/panels.h"
#include "tui/console/query.h"
#include "tui/report/units.h"

enum { METER_WIDTH = 10 };

static int by_allocatable(const void *left, const void *right)
{
    const struct device_totals *a = left, *b = right;
    int order = compare_int64(b->allocatable, a->allocatable);

    return order ? order : strcmp(a->identifier, b->identifier);
}

/* One line for each accelerator, the most plentiful first. */
static void measure_accelerators(const struct cluster *cluster, struct page *meters)
{
    device_totals_list totals = inventory_totals(meters->arena, cluster);

    total_busy(meters->arena, cluster, &totals);
    vec_sort(&totals, by_allocatable);
    vec_each(total, &totals) {
        struct device_units units = units_of_totals(total);

        if (total->allocatable == 0)
            continue;
        page_line(meters, ROLE_MUTED, "   %s ", total->identifier);
        if (total->used < 0) {
            page_put(meters, ROLE_TEXT, "?/%lld", (long long)total->allocatable);
            continue;
        }
        page_put(meters, meter_role(total->used, total->allocatable), "%s",
                 meter_text(meters->arena, total->used, total->allocatable, METER_WIDTH));
        page_put(meters, ROLE_TEXT, " %lld/%lld", (long long)total->used,
                 (long long)total->allocatable);
        /* Other names say themselves that they are shared. */
        if (streq(total->identifier, NVIDIA_GPU) && units.whole < total->allocatable)
            page_put(meters, ROLE_MUTED, " on %.0f cards", units.cards);
        if (total->busy >= 0 && total->used > 0)
            page_put(meters, ROLE_MUTED, " · %lld busy", (long long)total->busy);
    }
}

static void run_meters(void *context)
{
    struct query *query = context;

    source_follow(query->call.source, KINDS_CAPACITY | KINDS_DEVICES);
    metrics_follow(query->call.source, cluster_now(&query->call.source->cluster));
    measure_accelerators(&query->call.source->cluster, &query->report->page);
}

static void show_meters(struct console *console, void *query)
{
    query_discard(console, console->meters);
    console->meters = query;
    throttle_done(&console->meter_throttle, console);
}

/* A count from a part of the cluster would mislead. */
static void run_when_loaded(void *context)
{
    struct query *query = context;
    const struct call *call = &query->call;

    if (!call->command)
        return;
    source_follow(call->source, call->command->needs);
    if (cluster_has_loaded(&call->source->cluster, call->command->needs))
        query_run(query);
}

static void show_faults(struct console *console, void *context)
{
    struct query *query = context;

    console->faults = 0;
    if (query->answered)
        vec_each(row, &query->report->table.rows)
            console->faults += row->fault;
    query_discard(console, query);
    throttle_done(&console->fault_throttle, console);
}

static void count_faults(struct console *console, const struct view_type *view)
{
    struct query *query = query_new(console, NULL);
    string_list words = strings_split(&query->arena, view->list, ' ');

    query_prepare(console, query, &words);
    job_start(console, (struct job){ run_when_loaded, show_faults, query });
}

int header_refresh(struct console *console)
{
    const struct view_type *const *view = view_types;
    int wait_ms = IDLE_MS;

    if (throttle_due(&console->meter_throttle, console, &wait_ms)) {
        job_start(console, (struct job){ run_meters, show_meters, query_new(console, NULL) });
        return 0;
    }
    while (*view && !(*view)->counts_faults)
        view++;
    /* Under a dialog, a long count would hold up typing. */
    if (*view && (console->top->type->concurrent || !console_has_many_pods(console)) &&
        console->source->freshness == FRESHNESS_CURRENT &&
        throttle_due(&console->fault_throttle, console, &wait_ms))
        count_faults(console, *view);
    return wait_ms;
}

static void describe_source(const struct console *console, struct page *page, int room)
{
    const struct source_status *source = &console->jobs.status;
    size_t shown = utf8_fit(source->name, (size_t)room);

    page_line(page, ROLE_BRAND, " gpuadm ");
    page_put(page, ROLE_HEADING, " %.*s%s", (int)shown, source->name,
             source->name[shown] ? "…" : "");
    /* `oc login` makes a context's name of the project, the server and the user. */
    if (source->type == SOURCE_LIVE && !streq(source->label, source->user) &&
        !strchr(source->label, '/') &&
        utf8_width(source->name) + utf8_width(source->label) < (size_t)room)
        page_put(page, ROLE_TEXT, " · %s", source->label);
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
    struct page source = { scratch }, none = { 0 };
    const struct page *meters = console->meters ? &console->meters->report->page : &none;
    size_t shown = 0;
    int needed = 1;

    describe_source(console, &source, pen.end / 2);
    pen_line(&pen, source.lines.items);
    for (; shown < meters->lines.count &&
           pen.x + needed + line_columns(&meters->lines.items[shown]) <= pen.end;
         shown++)
        needed += line_columns(&meters->lines.items[shown]);
    pen.x = pen.end - needed;
    for (size_t i = 0; i < shown; i++)
        pen_line(&pen, &meters->lines.items[i]);
}
