/* Traces from CSV files. */
#include "core/sim/pooling/trace.h"

#include "core/encoding/csv.h"

/* A file being read. It keeps the first error, so that cells can be read without a check each. */
struct sheet {
    struct csv csv;
    const char *label;
    struct error *err;
    bool ok;
};

static struct sheet open_sheet(struct trace *trace, const char *text, const char *label,
                               const char *const *required, struct error *err)
{
    struct sheet sheet = { .label = label, .err = err };

    sheet.ok = csv_read(trace->arena, text, label, required[0], &sheet.csv, err);
    for (; sheet.ok && *required; required++)
        sheet.ok = strings_contain(&sheet.csv.header, *required) ||
                   fail(err, ERROR_INVALID, "%s: there is no column %s", label, *required);
    sheet.ok =
        sheet.ok && (sheet.csv.rows.count > 0 || fail(err, ERROR_INVALID, "%s has no rows", label));
    return sheet;
}

/* A cell may be empty only if there is a `blank` for it, and -2 says that there is none. */
enum { NEEDED = -2 };

static int64_t number(struct sheet *sheet, const struct csv_row *row, const char *column,
                      int64_t most, int64_t blank)
{
    const char *text = csv_cell(&sheet->csv, row, column);
    int64_t value;

    if (blank != NEEDED && (!*text || strcasecmp(text, "nan") == 0))
        return blank;
    if (csv_whole_number(text, &value) && value <= most)
        return value;
    if (sheet->ok)
        sheet->ok = fail(
            sheet->err, ERROR_INVALID,
            "%s:%zu: column %s: \"%.40s\" is not a whole number from 0 to %lld, without separators",
            sheet->label, row->line, column, text, (long long)most);
    return 0;
}

bool trace_read_nodes(struct trace *trace, const char *text, const char *label, struct error *err)
{
    struct sheet sheet = open_sheet(
        trace, text, label, (const char *[]){ "cpu_milli", "memory_mib", "gpu", NULL }, err);

    vec_each(row, &sheet.csv.rows) {
        struct trace_node *node = vec_add(trace->arena, &trace->nodes);

        node->cpu = number(&sheet, row, "cpu_milli", TRACE_LARGEST, NEEDED);
        node->memory = number(&sheet, row, "memory_mib", TRACE_LARGEST, NEEDED);
        node->gpus = (size_t)number(&sheet, row, "gpu", TRACE_MOST_GPUS, 0);
        node->model = csv_cell(&sheet.csv, row, "model");
    }
    return sheet.ok;
}

static void read_job(struct sheet *sheet, const struct csv_row *row, struct trace_job *job)
{
    const char *models = csv_cell(&sheet->csv, row, "gpu_spec");
    int64_t started, ended;

    job->cpu = number(sheet, row, "cpu_milli", TRACE_LARGEST, NEEDED);
    job->memory = number(sheet, row, "memory_mib", TRACE_LARGEST, NEEDED);
    job->gpus = (size_t)number(sheet, row, "num_gpu", TRACE_MOST_GPUS, NEEDED);
    job->share = job->gpus ? number(sheet, row, "gpu_milli", WHOLE_GPU, WHOLE_GPU) : 0;
    job->models = strcasecmp(models, "nan") == 0 ? "" : models;
    job->arrival = number(sheet, row, "creation_time", TRACE_LARGEST, 0);
    started = strings_contain(&sheet->csv.header, "scheduled_time")
                  ? number(sheet, row, "scheduled_time", TRACE_LARGEST, -1)
                  : job->arrival;
    ended = number(sheet, row, "deletion_time", TRACE_LARGEST, -1);
    job->duration = started < 0 || ended < 0 ? -1 : ended - started;
    if (sheet->ok && ended >= 0 && ended < started)
        sheet->ok = fail(sheet->err, ERROR_INVALID,
                         "%s:%zu: column deletion_time: the job ends before it starts",
                         sheet->label, row->line);
    if (sheet->ok && job->gpus > 0 &&
        (job->share == 0 || (job->gpus > 1 && job->share < WHOLE_GPU)))
        sheet->ok =
            fail(sheet->err, ERROR_INVALID,
                 "%s:%zu: column gpu_milli: it must be 1000, or for a single GPU from 1 to 1000",
                 sheet->label, row->line);
}

bool trace_read_jobs(struct trace *trace, const char *text, const char *label, struct error *err)
{
    struct sheet sheet = open_sheet(
        trace, text, label, (const char *[]){ "num_gpu", "cpu_milli", "memory_mib", NULL }, err);

    vec_each(row, &sheet.csv.rows)
        read_job(&sheet, row, vec_add(trace->arena, &trace->jobs));
    return sheet.ok;
}
