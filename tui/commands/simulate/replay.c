/* `simulate replay`. */
#include "core/base/file.h"
#include "core/model/kubernetes/event.h"
#include "core/sim/pooling/comparison.h"
#include "forms/replay_forms.h"
#include "tui/cli/command.h"

#include <math.h>
#include <stdlib.h>

enum { SLICE_MS = 10 };

static bool read_sheet(struct trace *trace, const char *path,
                       bool (*read)(struct trace *, const char *, const char *, struct error *),
                       struct error *err)
{
    struct buf text = { 0 };
    bool ok =
        file_read_text(path, &text, err) && read(trace, buf_text(&text), file_label(path), err);

    buf_release(&text);
    return ok;
}

static bool read_trace(const struct call *call, struct trace *trace, struct error *err)
{
    const char *nodes = values_text(&call->values, "nodes"),
               *pods = values_text(&call->values, "pods");
    bool invents = !pods && call->source->type == SOURCE_DEMO;
    kind_set kinds = (nodes ? 0 : KIND_BIT(KIND_NODE)) | (pods || invents ? 0 : KIND_BIT(KIND_POD));

    if (!call_load(call, kinds, err) || !cluster_require(call->cluster, kinds, err) ||
        (nodes && !read_sheet(trace, nodes, trace_read_nodes, err)) ||
        (pods && !read_sheet(trace, pods, trace_read_jobs, err)))
        return false;
    if (!nodes)
        trace_take_nodes(trace, call->cluster);
    if (invents)
        trace_invent_jobs(trace, (uint64_t)call_number(call, "seed"));
    else if (!pods)
        trace_take_pods(trace, call->cluster, call_now(call));
    trace_finish(trace);
    return (trace->gpus > 0 && trace->jobs.count > 0) ||
           fail(err, ERROR_INVALID, "there are no %s to replay",
                trace->gpus ? "jobs" : "NVIDIA GPUs");
}

/* A number from 0 to `most` that ends at `ending`; the text after that, or NULL. */
static const char *read_number(const char *text, const char *ending, double most, double *number)
{
    char *end;

    *number = strtod(text, &end);
    return end > text && *number >= 0 && *number <= most &&
                   (*ending ? starts_with(end, ending) : !*end)
               ? end + strlen(ending)
               : NULL;
}

static bool read_scenario(const struct call *call, struct scenario *scenario, struct error *err)
{
    const char *slowdown = call_text(call, "slowdown");
    string_list texts = values_all(call->arena, &call->values, "watts");

    scenario->compress = call_number(call, "compress");
    vec_each(text, &texts) {
        struct watts *watts = vec_add(call->arena, &scenario->watts);
        const char *rest = strchr(*text, '=');

        watts->model = arena_strndup(call->arena, *text, strcspn(*text, "="));
        if (!rest || !(rest = read_number(rest + 1, "/", 1e5, &watts->idle)) ||
            !read_number(rest, "", 1e5, &watts->peak))
            return fail_field(err, "--watts", "\"%s\" is not MODEL=IDLE/PEAK, such as A100=50/400",
                              *text);
        if (watts->idle > watts->peak)
            return fail_field(err, "--watts",
                              "\"%s\" has an idle power above its peak; write MODEL=IDLE/PEAK",
                              *text);
    }
    return read_number(slowdown, ends_with(slowdown, "%") ? "%" : "", MOST_SLOWDOWN,
                       &scenario->slowdown) ||
           fail_field(err, "--slowdown", "\"%s\" is not a percentage from 0 to %d", slowdown,
                      MOST_SLOWDOWN);
}

static bool read_policies(const struct call *call, struct comparison *comparison, struct error *err)
{
    string_list known = strings_of(call->arena, policy_names);
    string_list names = values_split(call->arena, &call->values, "policy");

    if (!*strings_join(call->arena, &names, ""))
        names = strings_split(call->arena, form_field(replay_form, "policy")->initial, ' ');
    vec_each(name, &names) {
        enum policy policy = 0;

        while (policy < POLICY_COUNT && !streq(*name, policy_names[policy]))
            policy++;
        if (policy == POLICY_COUNT)
            return fail_field(err, "--policy", "\"%s\" is not one of %s", *name,
                              strings_join(call->arena, &known, ", "));
        vec_add(call->arena, &comparison->policies)->policy = policy;
    }
    return true;
}

static double percent_of(const struct comparison *comparison, double thousandths)
{
    return thousandths / 10 / (double)comparison->trace->gpus;
}

static void add_real(struct table *table, double number, const char *text)
{
    table_json(table, json_real(number));
    table_show(table, ROLE_TEXT, "%s", text);
}

static void add_time_cells(struct table *table, const struct outcome *outcome)
{
    struct arena *arena = table->arena;

    table_json(table, json_pack("{sf sf sf sf sf}", "mean", outcome->mean_wait, "p50",
                                outcome->waits[0], "p95", outcome->waits[1], "p99",
                                outcome->waits[2], "max", outcome->waits[3]));
    table_show(table, ROLE_TEXT, "%s/%s", duration_format(arena, llround(outcome->waits[0])),
               duration_format(arena, llround(outcome->waits[1])));
    add_real(table, outcome->makespan, duration_format(arena, llround(outcome->makespan)));
    table_number(table, llround(outcome->kilowatt_hours));
    table_json(table,
               outcome->kilowatt_hours < 0 ? json_null() : json_real(outcome->kilowatt_hours));
}

static void add_row(struct table *table, const struct comparison *comparison,
                    const struct policy_run *run)
{
    const struct outcome *outcome = &run->outcome;
    double percent = percent_of(comparison, outcome->allocated),
           leftover = outcome->fractions / WHOLE_GPU;

    table_row(table, (struct target){ NULL, "", policy_names[run->policy] });
    table_text(table, ROLE_TEXT, "%s", policy_names[run->policy]);
    add_real(table, percent, arena_printf(table->arena, "%.2f%%", percent));
    add_real(table, outcome->whole_gpus, arena_printf(table->arena, "%.1f", outcome->whole_gpus));
    add_real(table, leftover, arena_printf(table->arena, "%.1f", leftover));
    table_number(table, (int64_t)outcome->dropped);
    if (!comparison->fills) {
        add_time_cells(table, outcome);
        table_number(table, run->gpus.good);
        table_number(table, run->slowdown.good);
    }
    table_json(table, json_real(outcome->allocated / WHOLE_GPU));
    table_number(table, (int64_t)outcome->placed);
    table_number(table, (int64_t)outcome->skipped);
    table_number(table, (int64_t)outcome->remote);
}

static void draw_curve(struct page *page, const char *label, const double *points, double top)
{
    static const char *const levels[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };

    page_line(page, ROLE_MUTED, "  %-10s", label);
    for (size_t i = 0; i < CURVE_POINTS; i++)
        page_put(page, ROLE_METER, "%s",
                 levels[top > 0 ? (size_t)fmin(ceil(points[i] / top * 8), 8) : 0]);
}

static void describe(struct page *page, const struct comparison *comparison,
                     const struct policy_run *run, double longest_queue)
{
    const char *baseline = policy_names[comparison->policies.items->policy];

    page_heading(page, policy_names[run->policy]);
    draw_curve(page, "allocated", run->outcome.allocation_curve,
               (double)comparison->trace->gpus * WHOLE_GPU);
    draw_curve(page, "waiting", run->outcome.queue_curve, longest_queue);
    page_put(page, ROLE_MUTED, " %.0f", longest_queue);
    if (comparison->policies.count == 1)
        return;
    if (run->gpus.good >= 0)
        page_line(page, ROLE_TEXT, "  %lld of the %zu GPUs give the mean wait that %s has with all",
                  (long long)run->gpus.good, comparison->trace->gpus, baseline);
    else
        page_line(page, ROLE_WARNING, "  Jobs wait longer than with %s", baseline);
    if (run->slowdown.good >= 0)
        page_line(page, ROLE_TEXT, "  Jobs finish sooner than with %s up to a slowdown of %lld%%",
                  baseline, (long long)run->slowdown.good);
    else if (run->policy >= POLICY_POOLED && run != comparison->policies.items)
        page_line(page, ROLE_WARNING,
                  "  Jobs finish no sooner than with %s, even without any slowdown", baseline);
}

/* clang-format off */
#define FIRST_COLUMNS \
    { "POLICY", "policy", .help = "How jobs are placed" }, \
    { "ALLOCATED", "allocatedPercent", COLUMN_RIGHT, "The share of the GPUs that jobs hold" }, \
    { "STRANDED", "strandedGpus", COLUMN_RIGHT, "Whole GPUs that are unused while jobs wait" }, \
    { "FRACTIONS", "leftoverGpus", COLUMN_RIGHT, "Fractions of GPUs that are unused while jobs wait", "SLIVERS" }, \
    { "DROPPED", "dropped", COLUMN_NUMBER, "Jobs that never started" }
#define LAST_COLUMNS \
    { NULL, "allocatedGpus" }, { NULL, "placed" }, { NULL, "skipped" }, { NULL, "remote" }, { 0 }
/* clang-format on */

static void conclude(struct report *report, const struct comparison *comparison,
                     struct table *table)
{
    static const struct column fill_columns[] = { FIRST_COLUMNS, LAST_COLUMNS };
    static const struct column replay_columns[] = {
        FIRST_COLUMNS,
        { "WAIT 50/95", "wait", COLUMN_RIGHT, "The median wait, and the 95th percentile" },
        { "TOTAL TIME", "makespan", COLUMN_RIGHT,
          "From the first job's arrival to the last one's end", "SPAN" },
        { "KWH", NULL, COLUMN_NUMBER, "The energy that the GPUs took, estimated" },
        { NULL, "kilowattHours" },
        { NULL, "fewestGpus" },
        { NULL, "breakEvenSlowdown" },
        LAST_COLUMNS,
    };
    const struct policy_run *baseline = comparison->policies.items;
    double longest_queue = 0;

    table->columns = comparison->fills ? fill_columns : replay_columns;

    vec_each(run, &comparison->policies) {
        add_row(table, comparison, run);

        for (size_t i = 0; i < CURVE_POINTS; i++)
            longest_queue = fmax(longest_queue, run->outcome.queue_curve[i]);
    }
    report->json = arena_json(
        report->arena, table->rows.count == 1 ? row_json(table, table->rows.items) : json_object());
    json_object_update_new(report->json,
                           json_pack("{sI sI ss so}", "gpus", (json_int_t)comparison->trace->gpus,
                                     "jobs", (json_int_t)comparison->trace->jobs.count, "baseline",
                                     policy_names[baseline->policy], "policies", rows_json(table)));
    if (table != &report->table)
        page_table(&report->page, table, true);
    page_line(&report->page, ROLE_MUTED,
              "%zu jobs on %zu GPUs; the baseline is %s. STRANDED is whole GPUs and FRACTIONS "
              "is parts of GPUs, unused %s.",
              comparison->trace->jobs.count, comparison->trace->gpus,
              policy_names[baseline->policy], comparison->fills ? "at the end" : "while jobs wait");
    if (baseline->outcome.skipped > 0)
        page_line(&report->page, ROLE_WARNING,
                  "! Skipped because they have no run time: %zu of the jobs",
                  baseline->outcome.skipped);
    for (size_t i = 0; !comparison->fills && i < comparison->policies.count; i++)
        describe(&report->page, comparison, &comparison->policies.items[i], longest_queue);
}

static bool go_on(struct report *report, int wait_ms)
{
    struct comparison *comparison = report->more_context;

    (void)wait_ms;
    for (int64_t until = clock_ticks() + SLICE_MS; clock_ticks() < until;) {
        if (!comparison_advance(comparison)) {
            conclude(report, comparison, &(struct table){ report->arena });
            return false;
        }
    }
    report->progress =
        arena_printf(report->arena, "%zu runs so far; leaving cancels it", comparison->runs);
    return true;
}

static void release_comparison(void *comparison)
{
    comparison_release(comparison);
}

static bool replay(const struct call *call, struct report *report, struct error *err)
{
    struct trace *trace = arena_new(call->arena, struct trace);
    struct comparison *comparison = arena_new(call->arena, struct comparison);

    trace->arena = call->arena;
    *comparison = (struct comparison){ trace, .percent = values_number(&call->values, "fill", 0),
                                       .seed = (uint64_t)call_number(call, "seed") };
    comparison->fills = comparison->percent > 0 || values_switch(&call->values, "once", false);
    if (!read_policies(call, comparison, err) || !read_scenario(call, &comparison->scenario, err) ||
        !read_trace(call, trace, err))
        return false;
    comparison->scenario.gpus = trace->gpus;
    if (call->interactive) {
        arena_defer(call->arena, release_comparison, comparison);
        report->more = go_on;
        report->more_context = comparison;
        report->progress = "Starting; leaving cancels it";
        return true;
    }
    while (comparison_advance(comparison))
        continue;
    conclude(report, comparison, &report->table);
    return true;
}

const struct command replay_commands[] = {
    { "simulate replay", "Run a job trace under placement policies, GPU pooling among them",
      replay_form, 0, replay, .flags = COMMAND_CLUSTER_OPTIONAL },
    { 0 },
};
