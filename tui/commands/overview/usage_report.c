/* `usage report`. */
#include "tui/commands/overview/overview.h"

#include "core/sim/devices/hours.h"
#include "core/source/metrics/metrics.h"
#include "tui/commands/measured.h"

#include <math.h>

enum { BAR_WIDTH = 20, LONGEST_DAYS = 3660 };

static const struct column columns[] = {
    { "GROUP", "group", COLUMN_NAME, "The project, model or workload" },
    { "PROJECT", "namespace", COLUMN_NAME, "A workload's namespace" },
    { "KIND", "kind", COLUMN_OPTIONAL, "A workload's kind" },
    { "GPU HOURS", "gpuHours", COLUMN_NUMBER,
      "Held, in hours of a whole card: a MIG slice or a replica counts as its share" },
    { "BUSY HOURS", "busyHours", COLUMN_NUMBER,
      "Those hours, each weighed by how busy the card was" },
    { "BUSY OF HELD", NULL, COLUMN_USEFUL | COLUMN_NO_CSV,
      "■ busy and □ held, beside the largest group" },
    { "MEASURED", NULL, COLUMN_NUMBER | COLUMN_NO_CSV,
      "The share of its time for which there are samples" },
    { "COVERAGE", "coverage", COLUMN_CSV_ONLY },
    { 0 },
};

/* A moment, a date, or a time before now. */
static bool read_moment(const struct call *call, const char *name, timestamp_ms now,
                        timestamp_ms *moment, struct error *err)
{
    const char *text = values_text(&call->values, name);
    int64_t before = 0;

    *moment = now;
    if (!text)
        return true;
    *moment =
        timestamp_parse(strchr(text, 'T') ? text : arena_printf(call->arena, "%sT00:00:00Z", text));
    if (!*moment && (streq(text, "now") || (period_parse(text, &before) && before < now)))
        *moment = now - before;
    if (*moment <= 0)
        return fail_field(err, arena_printf(call->arena, "--%s", name),
                          "\"%s\" is not a time such as 30d, 2026-03-01 or 2026-03-01T12:00:00Z",
                          text);
    *moment = min_int64(*moment, now);
    return true;
}

static json_t *figure_json(const struct cell *cell)
{
    return cell->number < 0 ? json_null() : json_real((double)cell->number / 1e4);
}

static void add_figure(struct table *table, double figure, int decimals)
{
    bool known = figure >= 0 && figure < 1e14;
    struct cell *cell = table_text(
        table, ROLE_TEXT, "%s", known ? arena_printf(table->arena, "%.*f", decimals, figure) : "?");

    cell->number = known ? llround(figure * 1e4) : -1;
    cell->to_json = figure_json;
}

static void add_group(struct table *table, const struct hours_total *group, double most)
{
    size_t held = group->held > 0 ? (size_t)ceil(group->held / most * BAR_WIDTH) : 0;
    size_t busy =
        group->busy > 0 ? min_size((size_t)lround(group->busy / most * BAR_WIDTH), held) : 0;
    struct buf bar = { 0 };

    buf_repeat(&bar, "■", busy);
    buf_repeat(&bar, "□", held - busy);
    table_row(table, (struct target){ 0 });
    table_text(table, ROLE_TEXT, "%s", group->name);
    table_optional(table, ROLE_TEXT, group->namespace);
    table_optional(table, ROLE_MUTED, group->kind);
    add_figure(table, group->held, 2);
    add_figure(table, group->busy, 2);
    table_text(table, ROLE_METER, "%s", buf_finish(&bar, table->arena));
    table_share(table, group->coverage);
    add_figure(table, group->coverage, 3);
}

static const char *minute_text(struct arena *arena, timestamp_ms moment)
{
    const char *text = timestamp_format(arena, moment);

    return arena_printf(arena, "%.10s %.5s UTC", text, text + strlen("2026-03-01T"));
}

static void note_gaps(struct report *report, const struct gpu_hours *hours,
                      const struct hours_totals *totals)
{
    enum { LATE_START_MS = 35 * 60 * 1000 };
    struct arena *arena = report->arena;

    if (hours->first - hours->since > LATE_START_MS)
        report_unread(
            report, UNREAD_METRICS,
            arena_printf(
                arena, "the samples start only at %s, so retention may be shorter than the period",
                minute_text(arena, hours->first)));
    if (totals->missing >= 1)
        report_unread(
            report, UNREAD_METRICS,
            arena_printf(arena,
                         "%.0f GPU-hours of pods that still run have no samples, and are left out",
                         totals->missing));
    if (totals->lacks_sharers)
        report_unread(
            report, UNREAD_METRICS,
            "without kube-state-metrics, pods that shared a card and are gone are missing");
    vec_each(warning, &hours->warnings)
        report_unread(
            report, UNREAD_METRICS,
            arena_printf(arena, "%s warns that data may be missing: %s", hours->origin, *warning));
}

bool report_usage(const struct call *call, struct report *report, struct error *err)
{
    const char *by = call_text(call, "by");
    struct table *table = report_table(report, columns, "No pod held an accelerator in that time.");
    timestamp_ms now = call_now(call), since, until;
    const struct gpu_hours *hours;
    struct hours_totals totals;

    if (!read_moment(call, "since", now, &since, err) ||
        !read_moment(call, "until", now, &until, err))
        return false;
    if (until - since < 1000)
        return fail_field(err, "--since", "the period must start before it ends, and in the past");
    if (until - since > LONGEST_DAYS * INT64_C(86400000))
        return fail_field(err, "--since", "a period may be at most %d days long", LONGEST_DAYS);
    /* A dialog tries its line with every key. */
    if (call->preview)
        return true;
    if (!call_load_owners(call, &(struct owner_scope){ call->namespace }, err) ||
        !(hours = metrics_hours(call->source, since, until, err)))
        return false;
    if (!hours->first)
        return fail(err, ERROR_NOT_FOUND, "%s has no GPU metrics from %s to %s", hours->origin,
                    minute_text(call->arena, since), minute_text(call->arena, until));
    totals = add_up_hours(call->arena, call->cluster, hours,
                          streq(by, "model")      ? HOURS_BY_MODEL
                          : streq(by, "workload") ? HOURS_BY_WORKLOAD
                                                  : HOURS_BY_PROJECT,
                          call->namespace);
    vec_each(group, &totals.groups)
        add_group(table, group, totals.groups.items->held);
    page_line(&report->page, ROLE_MUTED, "From %s to %s, by %s", minute_text(call->arena, since),
              minute_text(call->arena, until), hours->origin);
    note_gaps(report, hours, &totals);
    report->json = report_json(report);
    doc_set(report->json, "since", doc_string(timestamp_format(call->arena, since)));
    doc_set(report->json, "until", doc_string(timestamp_format(call->arena, until)));
    doc_set(report->json, "firstSample", doc_string(timestamp_format(call->arena, hours->first)));
    return true;
}
