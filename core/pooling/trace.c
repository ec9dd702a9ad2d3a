#include "core/pooling/trace.h"

#include "core/base/csv.h"
#include "core/base/doc.h"
#include "core/model/node.h"
#include "core/model/pod.h"

#include <stdlib.h>

#define GPU "nvidia.com/gpu"
#define LARGEST 1000000000000LL
enum { MOST_GPUS = 1024, MEBIBYTE = 1024 * 1024 };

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
    size_t digits = strspn(text, DECIMAL_DIGITS);
    /* Spreadsheets add .0 or .00; three zeros could be a thousands group. */
    bool whole =
        digits > 0 && digits < 16 &&
        (!text[digits] || (strchr(".,", text[digits]) &&
                           (streq(text + digits + 1, "0") || streq(text + digits + 1, "00"))));

    if (blank != NEEDED && (!*text || strcasecmp(text, "nan") == 0))
        return blank;
    if (whole && strtoll(text, NULL, 10) <= most)
        return strtoll(text, NULL, 10);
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

        node->cpu = number(&sheet, row, "cpu_milli", LARGEST, NEEDED);
        node->memory = number(&sheet, row, "memory_mib", LARGEST, NEEDED);
        node->gpus = (size_t)number(&sheet, row, "gpu", MOST_GPUS, 0);
        node->model = csv_cell(&sheet.csv, row, "model");
    }
    return sheet.ok;
}

static void read_job(struct sheet *sheet, const struct csv_row *row, struct trace_job *job)
{
    const char *models = csv_cell(&sheet->csv, row, "gpu_spec");
    int64_t started, ended;

    job->cpu = number(sheet, row, "cpu_milli", LARGEST, NEEDED);
    job->memory = number(sheet, row, "memory_mib", LARGEST, NEEDED);
    job->gpus = (size_t)number(sheet, row, "num_gpu", MOST_GPUS, NEEDED);
    job->share = job->gpus ? number(sheet, row, "gpu_milli", WHOLE_GPU, WHOLE_GPU) : 0;
    job->models = strcasecmp(models, "nan") == 0 ? "" : models;
    job->arrival = number(sheet, row, "creation_time", LARGEST, 0);
    started = strings_contain(&sheet->csv.header, "scheduled_time")
                  ? number(sheet, row, "scheduled_time", LARGEST, -1)
                  : job->arrival;
    ended = number(sheet, row, "deletion_time", LARGEST, -1);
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

static int64_t amount(const resource_list *list, const char *name, int64_t unit, int64_t most)
{
    return resources_get(list, name) / unit < most ? resources_get(list, name) / unit : most;
}

void trace_take_nodes(struct trace *trace, const struct cluster *cluster)
{
    cluster_each(object, cluster, KIND_NODE) {
        const resource_list *has = &as_node(object)->allocatable;

        if (!as_node(object)->cordoned && !as_node(object)->not_ready)
            *vec_add(trace->arena, &trace->nodes) = (struct trace_node){
                amount(has, "cpu", 1, LARGEST), amount(has, "memory", MEBIBYTE, LARGEST),
                (size_t)amount(has, GPU, 1, MOST_GPUS),
                arena_strdup(trace->arena, labels_value(&object->labels, GPU ".product"))
            };
    }
}

void trace_take_pods(struct trace *trace, const struct cluster *cluster, moment now)
{
    cluster_each(object, cluster, KIND_POD) {
        const resource_list *wants = &as_pod(object)->requests;
        size_t gpus = (size_t)amount(wants, GPU, 1, MOST_GPUS);
        int64_t arrival = (object->created ? object->created : now) / 1000;

        if (!pod_is_finished(as_pod(object)))
            *vec_add(trace->arena, &trace->jobs) =
                (struct trace_job){ amount(wants, "cpu", 1, LARGEST),
                                    amount(wants, "memory", MEBIBYTE, LARGEST),
                                    gpus,
                                    gpus ? WHOLE_GPU : 0,
                                    "",
                                    arrival,
                                    now / 1000 > arrival ? now / 1000 - arrival : 1 };
    }
}

size_t seeded_below(uint64_t *state, size_t limit)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U; /* SplitMix64 */

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (size_t)((mixed ^ mixed >> 31) % limit);
}

void trace_invent_jobs(struct trace *trace, uint64_t seed)
{
    static const struct trace_job kinds[] = {
        { 4000, 16384, 1, 250 },         { 8000, 32768, 1, 500 },
        { 8000, 65536, 1, WHOLE_GPU },   { 32000, 131072, 1, WHOLE_GPU },
        { 24000, 131072, 2, WHOLE_GPU }, { 48000, 262144, 4, WHOLE_GPU },
        { 64000, 524288, 8, WHOLE_GPU },
    };
    size_t gpus = 0;

    vec_each(node, &trace->nodes)
        gpus += node->gpus;
    for (size_t i = 0; i < min_size(9 * gpus, 20000); i++) {
        struct trace_job *job = vec_add(trace->arena, &trace->jobs);

        *job = kinds[seeded_below(&seed, seeded_below(&seed, 2) ? COUNT_OF(kinds) : 5)];
        job->models = "";
        job->arrival = (int64_t)seeded_below(&seed, 24 * 3600);
        job->duration = 600 + (int64_t)seeded_below(&seed, 9000);
    }
}

void trace_finish(struct trace *trace)
{
    json_t *known = json_object();

    vec_each(node, &trace->nodes)
        trace->gpus += node->gpus;
    vec_each(job, &trace->jobs) {
        const char *key =
            arena_printf(trace->arena, "%lld %lld %zu %lld %s", (long long)job->cpu,
                         (long long)job->memory, job->gpus, (long long)job->share, job->models);
        const json_t *shape = json_object_get(known, key);

        job->shape = shape ? (size_t)json_integer_value(shape) : trace->shapes.count;
        if (!shape) {
            json_object_set_new_nocheck(known, key, json_integer((json_int_t)job->shape));
            vec_push(trace->arena, &trace->shapes, *job);
        }
    }
    json_decref(known);
}
