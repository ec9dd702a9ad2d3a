/* The steps that evict a pod, and that wait. */
#include "core/change/commit/action.h"

#include "core/base/utf8.h"
#include "core/source/live/request.h"

enum { EVICTION_RETRY_MS = 2000, WAIT_CHECK_MS = 250, TOO_MANY_REQUESTS = 429 };
enum { LOG_PATIENCE_MS = 5000, QUOTED_LINES = 5, QUOTED_COLUMNS = 170 };

/* Enough for the journal to know the target by. */
static json_t *action_state(struct plan *plan, struct target target, const char *text)
{
    json_t *state = json_pack(
        "{ss ss s{so} so}", "apiVersion",
        cluster_api_version(plan->arena, plan->after, kind_id_of(target.kind)), "kind",
        target.kind->name, "metadata", "name", doc_string(target.name), "action", doc_string(text));

    if (*target.namespace)
        doc_set(state, "metadata.namespace", doc_string(target.namespace));
    return arena_json(plan->arena, state);
}

static const char *describe(struct arena *arena, const json_t *state, const json_t *earlier)
{
    (void)arena, (void)earlier;
    return doc_text(state, "action");
}

static void quote_log(struct step_task *task)
{
    struct arena *arena = task->plan->arena;
    string_list lines = { 0 };
    struct error why;

    if (log_is_open(task->log) && clock_ticks() < task->may_read_until) {
        task_continue(task, NULL, quote_log);
        return;
    }
    if (!log_whole(task->log, arena, &lines, &why))
        error_append(&task->error, " could not be read: %s", why.message);
    else
        error_append(&task->error, lines.count ? " ends:" : " is empty");
    for (size_t i = lines.count - min_size(lines.count, QUOTED_LINES); i < lines.count; i++)
        error_append(&task->error, "\n  %.*s", (int)utf8_fit(lines.items[i], QUOTED_COLUMNS),
                     lines.items[i]);
    task_end(task, STEP_FAILED);
}

/* Ends the task for the reason in its `error`, and adds what its wait knows besides. */
static void give_up(struct step_task *task)
{
    const struct wait_request *wait = task->step->wait;
    struct plan *plan = task->plan;
    struct log_request log = { .tail = QUOTED_LINES };

    if (wait && wait->aftermath)
        error_append(&task->error, "\n%s",
                     wait->aftermath(plan->arena, &plan->source->cluster, wait->context, &log));
    if (!log.pod.kind) {
        task_end(task, STEP_FAILED);
        return;
    }
    error_append(&task->error, "\nthe log of %s", target_text(plan->arena, log.pod));
    task->log = log_start(plan->source, plan->arena, &log);
    task->may_read_until = clock_ticks() + LOG_PATIENCE_MS;
    quote_log(task);
}

/* Has `next` called again in a moment, unless the time is up. */
static void try_again(struct step_task *task, const char *obstacle, int64_t after_ms,
                      task_function *next)
{
    struct plan *plan = task->plan;

    if (clock_ticks() >= plan->deadline) {
        error_set(&task->error, ERROR_INCOMPLETE, "", "timed out after %s: %s",
                  duration_format(plan->arena, (plan->timeout_ms + 999) / 1000), obstacle);
        give_up(task);
        return;
    }
    if (!task->progress || !streq(task->progress, obstacle))
        task->progress = arena_strdup(plan->arena, obstacle);
    task->due = clock_ticks() + after_ms;
    task_continue(task, NULL, next);
}

static task_function evict;

static void on_eviction(struct step_task *task)
{
    const struct source_request *request = task->request;
    enum error_code code = request->error.code;
    bool is_protected = request->status == TOO_MANY_REQUESTS;

    /* A conflict means that another pod has its name now. Whether budgets will give way is the
     * impact's to say. */
    if (request->reply || code == ERROR_NOT_FOUND || code == ERROR_CONFLICT ||
        (is_protected && task->dry_run)) {
        task_end(task, STEP_DONE);
    } else if (is_protected) {
        try_again(task,
                  arena_printf(task->plan->arena, "the server does not yet let %s go: %s",
                               target_text(task->plan->arena, task->step->target),
                               request->error.message),
                  EVICTION_RETRY_MS, evict);
    } else {
        task->error = request->error;
        task_name_step(task);
        task_end(task, !task->dry_run && request_may_land(request) ? STEP_UNKNOWN : STEP_FAILED);
    }
}

static void evict(struct step_task *task)
{
    const struct step *step = task->step;
    struct write write = { WRITE_EVICT,
                           step->target,
                           "v1",
                           .uid = doc_text(step->before, "metadata.uid"),
                           .resource_version = "",
                           .dry_run = task->dry_run };

    task_continue(task, request_write(task->plan->source, task->plan->arena, &write), on_eviction);
}

const struct step_type step_evict = {
    .name = "evict",
    .action = "evict",
    .deletes = true,
    .is_action = true,
    .describe = describe,
    .dry_run = evict,
    .perform = evict,
};

void plan_evict(struct plan *plan, const struct pod *pod, bool intended)
{
    struct target target = target_copy(plan->arena, pod->object.id);
    json_t *state =
        action_state(plan, target,
                     *pod->node_name ? arena_printf(plan->arena, "from %s", pod->node_name)
                                     : "which has no node");

    doc_set(state, "metadata.uid", doc_string(pod->object.uid));
    *vec_add(plan->arena, &plan->steps) =
        (struct step){ &step_evict, target, state, .intended = intended };
}

static void check(struct step_task *task)
{
    const struct wait_request *request = task->step->wait;
    const struct source *source = task->plan->source;
    struct arena scratch = { 0 };
    const char *obstacle = "the cluster is being read";
    bool hopeless = false;

    if (source->freshness == FRESHNESS_STALE)
        obstacle = source->trouble.message;
    else if (cluster_has_loaded(&source->cluster, request->kinds))
        obstacle = request->obstacle(&scratch, &source->cluster, request->context, &hopeless);
    if (obstacle && !hopeless) {
        try_again(task, obstacle, WAIT_CHECK_MS, check);
    } else if (obstacle) {
        error_set(&task->error, ERROR_INCOMPLETE, "", "%s", obstacle);
        give_up(task);
    } else {
        task_end(task, STEP_DONE);
    }
    arena_release(&scratch);
}

/* Whoever drives the commit must also call source_advance from now on. */
static void start_waiting(struct step_task *task)
{
    source_follow(task->plan->source, task->step->wait->kinds);
    check(task);
}

/* Without the pods, an empty list would pass for their having gone. */
static void check_can_see(struct step_task *task)
{
    bool can_see = task->plan->source->type != SOURCE_LIVE ||
                   cluster_require(task->plan->before, KIND_BIT(KIND_POD), &task->error);

    if (!can_see)
        error_prefix(&task->error, "cannot check the outcome: ");
    task_end(task, can_see ? STEP_DONE : STEP_FAILED);
}

const struct step_type step_wait = {
    .name = "wait",
    .action = "wait",
    .creates = true,
    .is_action = true,
    .describe = describe,
    .dry_run = check_can_see,
    .perform = start_waiting,
};

void plan_wait(struct plan *plan, struct target subject, const char *until,
               const struct wait_request *request)
{
    struct wait_request *kept = arena_new(plan->arena, struct wait_request);
    struct target target = target_copy(plan->arena, subject);

    *kept = *request;
    *vec_add(plan->arena, &plan->steps) =
        (struct step){ &step_wait, target,
                       .after =
                           action_state(plan, target, arena_printf(plan->arena, "until %s", until)),
                       .wait = kept };
}
