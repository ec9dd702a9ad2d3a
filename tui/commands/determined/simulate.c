/* `determined simulate`. */
#include "tui/commands/determined/determined.h"

#include "core/base/buf.h"
#include "core/determined/scaling.h"
#include "core/encoding/yaml_read.h"
#include "core/model/problems.h"
#include "tui/commands/describe.h"

enum {
    MOST_TASKS = 2000,
    MOST_AGENTS = 1000,
    CHART_COLUMNS = 60,
    CHART_ROWS = 8,
    MOST_TASKS_SHOWN = 40
};

static bool add_tasks(struct arena *arena, const json_t *doc, task_list *tasks, struct error *err)
{
    static const char *const fields[] = { "slots", "duration", "submitted", "count",
                                          "job",   "maxSlots", NULL };
    struct task task = { doc_integer(doc, "slots", -1), .job = text_or(doc_text(doc, "job"), NULL),
                         .max_slots = doc_integer(doc, "maxSlots", 0) };
    struct problems problems = { .arena = arena };
    int64_t count = doc_at(doc, "count") ? doc_integer(doc, "count", 0) : 1;

    check_keys(&problems, doc, "", fields);
    vec_each(problem, &problems.list)
        return fail(err, ERROR_INVALID, "%s", problem->message);
    if (task.slots < 0 || task.slots > INT32_MAX || task.max_slots < 0 || count < 1 ||
        count > MOST_TASKS - (int64_t)tasks->count)
        return fail(err, ERROR_INVALID,
                    "it needs whole numbers for slots and count, with at most %d tasks in all",
                    MOST_TASKS);
    if (!go_duration(doc_text(doc, "duration"), &task.duration) ||
        (doc_integer(doc, "submitted", 1) != 0 && doc_at(doc, "submitted") &&
         !go_duration(doc_text(doc, "submitted"), &task.submitted)))
        return fail(err, ERROR_INVALID, "its times must be durations such as 90s or 1h30m");
    while (count-- > 0)
        vec_push(arena, tasks, task);
    return true;
}

static json_t *number_or_text(const char *text)
{
    int64_t number;

    return parse_integer(text, &number) ? json_integer(number) : doc_string(text);
}

/* [COUNTx]SLOTS:DURATION[@SUBMITTED] */
static json_t *parse_task(struct arena *arena, const char *text)
{
    string_list times = strings_split(arena, text_or(strchr(text, ':'), ":") + 1, '@');
    string_list sizes = strings_split(arena, arena_strndup(arena, text, strcspn(text, ":")), 'x');

    return arena_json(arena, json_pack("{so so so so}", "count",
                                       number_or_text(sizes.count == 2 ? sizes.items[0] : "1"),
                                       "slots", number_or_text(sizes.items[sizes.count == 2]),
                                       "duration", doc_string(times.items[0]), "submitted",
                                       doc_string(times.count == 2 ? times.items[1] : "0")));
}

static bool read_tasks(const struct call *call, task_list *tasks, struct error *err)
{
    const char *path = values_text(&call->values, "tasks");
    string_list texts = values_all(call->arena, &call->values, "task");
    json_t *listed = path ? yaml_read_file(call->arena, path, err) : NULL;

    if (path && !json_is_array(listed))
        return listed && fail_field(err, "--tasks", "%s must be a YAML list of tasks", path);
    doc_each(item, listed)
        if (!add_tasks(call->arena, item, tasks, err))
            return fail_at(err, "%s: task %zu: ", path, item_index + 1);
    vec_each(text, &texts)
        if (!add_tasks(call->arena, parse_task(call->arena, *text), tasks, err))
            return fail_field(err, "--task", "\"%s\" is not [COUNTx]SLOTS:DURATION[@SUBMITTED]: %s",
                              *text, err->message);
    return tasks->count > 0 ||
           fail_field(err, "--task", "--task is required, unless --tasks names a file");
}

static bool choose_pool(const struct call *call, struct pool_shape *shape, string_list *notes,
                        struct error *err)
{
    const char *name = call_text(call, "pool");
    struct findings findings = { .arena = call->arena };
    struct deployment deployment;
    struct pool_file file;
    struct pool pool;
    size_t line;

    if (!open_deployment(call, true, &deployment, err) ||
        !deployment_template(plan_new(call->arena, call->source), &deployment, &file, err))
        return false;
    if (file.path && !pool_file_parses(&file, &line, err))
        return fail_at(err, "%s:%zu: ", file.path, line);
    if (file.path && !pool_find(&file, name, &pool, err))
        return false;
    if (file.path)
        *notes = pool_not_modelled(&file, &pool);
    if (!file.path && !streq(name, "compute-pool") && !streq(name, "aux-pool"))
        return fail_field(err, "--pool",
                          "without a template there are only compute-pool and aux-pool");
    *shape = file.path ? pool_shape_of(&file, &pool, &deployment)
                       : flag_pool_shape(&deployment, streq(name, "aux-pool"));
    examine_pool_shape(&findings, (struct target){ NULL, "", name }, "The pool", shape);
    vec_each(finding, &findings.list)
        if (finding->cause != CAUSE_DETERMINED_MACHINE)
            return fail(err, ERROR_INVALID, "%s", finding->summary);
    if (!streq(shape->provider, "gcp") && shape->machine.gpus < 0)
        return fail(
            err, ERROR_INVALID,
            "the machines of the provider %s are unknown; give the pool provider.instance_slots",
            shape->provider);
    return (shape->provisioned && shape->machine.gpus >= 0 && shape->max_agents <= MOST_AGENTS) ||
           fail(err, ERROR_INVALID,
                "only a pool with a provider and at most %d agents can be simulated", MOST_AGENTS);
}

static int64_t agents_at(const struct scaling *scaling, int64_t time)
{
    int64_t agents = 0;

    vec_each(sample, &scaling->samples)
        agents = sample->time <= time ? sample->agents : agents;
    return agents;
}

static void draw_chart(struct page *page, const struct scaling *scaling)
{
    int64_t rows = scaling->peak_agents < CHART_ROWS ? scaling->peak_agents : CHART_ROWS;

    page_heading(page, "Agents over time");
    for (int64_t row = rows; row > 0; row--) {
        int64_t level = (row * scaling->peak_agents + rows - 1) / rows;
        struct buf bar = { 0 };

        for (int64_t column = 0; column < CHART_COLUMNS; column++)
            buf_puts(&bar, agents_at(scaling, scaling->end * column / CHART_COLUMNS) >= level
                               ? "█"
                               : " ");
        page_line(page, ROLE_MUTED, "%4lld │", (long long)level);
        page_put(page, ROLE_METER, "%s", buf_finish(&bar, page->arena));
    }
    page_line(page, ROLE_MUTED, "   0 └%*s", CHART_COLUMNS,
              duration_format(page->arena, scaling->end));
    page_gap(page);
}

static void describe_task(struct report *report, const struct task *task, size_t number)
{
    int64_t wait = task->started < 0 ? -1 : task->started - task->submitted;

    json_array_append_new(doc_at(report->json, "tasks"),
                          json_pack("{sI so so}", "slots", (json_int_t)task->slots, "wait",
                                    known_or_null(wait), "neverRuns", doc_string(task->never)));
    report->negative |= task->never != NULL;
    if (task->never)
        page_line(&report->page, ROLE_ERROR, "✗ Task %zu, of %lld slots, can never run: %s", number,
                  (long long)task->slots, task->never);
    else if (number <= MOST_TASKS_SHOWN)
        page_line(&report->page, ROLE_TEXT, "  Task %zu, of %lld slot%s, waits %s", number,
                  (long long)task->slots, plural((size_t)task->slots),
                  wait < 0 ? "past the end" : duration_format(report->arena, wait));
}

bool simulate_pool(const struct call *call, struct report *report, struct error *err)
{
    task_list tasks = { 0 };
    string_list notes = { 0 };
    struct pool_shape shape;
    struct scaling scaling;
    int64_t boot_time;
    double busy, idle;

    if (!go_duration(call_text(call, "boot-time"), &boot_time))
        return fail_field(err, "--boot-time", "must be a duration such as 90s or 3m");
    if (!read_tasks(call, &tasks, err) || !choose_pool(call, &shape, &notes, err))
        return false;
    scaling =
        simulate_scaling(call->arena, &shape, &tasks, boot_time, call_number(call, "idle-agents"));
    busy = (double)scaling.busy_gpu_seconds / 3600;
    idle = (double)scaling.idle_gpu_seconds / 3600;
    report->json = arena_json(call->arena, json_pack("{sI sI sf sf sb s[] s[]}", "peakAgents",
                                                     (json_int_t)scaling.peak_agents, "seconds",
                                                     (json_int_t)scaling.end, "busyGpuHours", busy,
                                                     "idleGpuHours", idle, "cutShort",
                                                     scaling.cut_short, "agents", "tasks"));
    vec_each(sample, &scaling.samples)
        json_array_append_new(doc_at(report->json, "agents"),
                              json_pack("{sI sI sI sI}", "time", (json_int_t)sample->time, "agents",
                                        (json_int_t)sample->agents, "launched",
                                        (json_int_t)sample->launched, "terminated",
                                        (json_int_t)sample->terminated));
    page_field(&report->page, "GPU-hours", "%.2f busy, %.2f idle or starting%s", busy, idle,
               scaling.cut_short ? ", in the first 30 days" : "");
    draw_chart(&report->page, &scaling);
    for (size_t i = 0; i < tasks.count; i++)
        describe_task(report, &tasks.items[i], i + 1);
    vec_each(note, &scaling.not_modelled)
        vec_push(call->arena, &notes, *note);
    describe_not_modelled(report, &notes);
    return true;
}
