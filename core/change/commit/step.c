#include "core/change/commit/step.h"

#include "core/base/map.h"
#include "core/change/plan.h"
#include "core/encoding/diff.h"

static const struct step_type *const step_types[] = {
    &step_create,      &step_update, &step_delete, &step_create_file, &step_update_file,
    &step_delete_file, &step_run,    &step_evict,  &step_wait,
};

const struct step_type *step_type_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(step_types); i++)
        if (streq(step_types[i]->name, name))
            return step_types[i];
    return NULL;
}

void task_continue(struct step_task *task, struct source_request *request, task_function *next)
{
    task->request = request;
    task->next = next;
}

void task_name_step(struct step_task *task)
{
    error_prefix(&task->error, "cannot %s %s: ", task->step->type->action,
                 target_text(task->plan->arena, task->step->target));
}

void task_end(struct step_task *task, enum step_status outcome)
{
    task_continue(task, NULL, NULL);
    task->outcome = outcome;
}

const char *step_status_name(enum step_status status)
{
    static const char *const names[] = { "planned", "done", "failed", "reverted", "unknown" };

    return names[status];
}

const char *step_confirmation(struct arena *arena, const struct step *step)
{
    return step->type->confirmation ? step->type->confirmation(arena, step) : NULL;
}

const char *step_diff(struct arena *arena, const struct step *step)
{
    return diff_lines(arena, step->type->describe(arena, step->before, NULL),
                      step->type->describe(arena, step_result(step), step->before));
}

bool steps_are_local(const step_list *steps)
{
    vec_each(step, steps)
        if (!step->type->local)
            return false;
    return true;
}

bool steps_run_command(const step_list *steps)
{
    vec_each(step, steps)
        if (step->type->takes_terminal)
            return true;
    return false;
}

bool steps_are_reversible(const step_list *steps)
{
    bool any = false;

    vec_each(step, steps)
        any |= step->type->reverse != NULL;
    return any && !steps_run_command(steps);
}

string_list steps_cordons_left(struct arena *arena, const step_list *steps)
{
    string_list cordoned = { 0 }, lifted = { 0 };

    vec_each(step, steps) {
        bool was = doc_flag(step->before, "spec.unschedulable", false),
             is = doc_flag(step->after, "spec.unschedulable", false);

        if (is && !was && (step->status == STEP_DONE || step->status == STEP_UNKNOWN))
            vec_push(arena, &cordoned, step->target.name);
        if (was && !is && step->status == STEP_DONE)
            vec_push(arena, &lifted, step->target.name);
    }
    return strings_without(arena, &cordoned, &lifted);
}

const struct step_type *step_type_merged(const struct step_type *first,
                                         const struct step_type *second)
{
    if (first->creates)
        return first;
    return second->creates ? &step_update : second;
}

step_list steps_net(struct arena *arena, const step_list *steps)
{
    MAP(struct step) net = { 0 };

    vec_each(step, steps) {
        struct step *merged =
            step->type->is_action ? NULL : map_put(arena, &net, target_key(arena, step->target));

        if (!merged)
            continue;
        if (merged->type)
            merged->type = step_type_merged(merged->type, step->type);
        else
            *merged = *step;
        merged->after = step_result(step);
        merged->rehearsed = NULL;
        merged->intended |= step->intended;
    }
    return (step_list){ net.items, net.count };
}

json_t *steps_json(const step_list *steps)
{
    json_t *array = json_array();

    vec_each(step, steps) {
        struct arena scratch = { 0 };

        json_array_append_new(array, json_pack("{ss so so ss}", "action", step->type->action,
                                               "target", target_json(step->target), "diff",
                                               doc_string(step_diff(&scratch, step)), "status",
                                               step_status_name(step->status)));
        arena_release(&scratch);
    }
    return array;
}
