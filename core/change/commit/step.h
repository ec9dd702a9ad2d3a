/* One step of a plan, and the table of what each type of step does. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/source/live/request.h"

enum step_status { STEP_PLANNED, STEP_DONE, STEP_FAILED, STEP_REVERTED, STEP_UNKNOWN };

struct step {
    const struct step_type *type;
    struct target target;
    json_t *before, *after; /* the target's states; its type says which of them it has */
    enum step_status status;
    bool confirmed; /* its confirmation was typed */
    bool intended;  /* the user asked for the pods that it ends, so that is no side effect */

    /* These are not journalled. */
    const struct run_request *run;   /* see local.h */
    const struct wait_request *wait; /* see action.h */
    json_t *rehearsed; /* what the server's dry run returned, if that is not `after` */
    size_t
        awaits; /* it names what an earlier step writes: so many must be written to rehearse it */
    bool lasts; /* it sets off a controller, which a commit that fails cannot call back */
    bool deferred;     /* until then, the server refuses its dry run */
    bool follows_wait; /* so its target may not yet be in the state that it is meant for */
};
typedef VEC(struct step) step_list;

struct step_task;
/* Does a part of a task, and never waits: it ends with task_continue or task_end. */
typedef void task_function(struct step_task *task);

/* One dry run or real run of a step, which may take many turns of the loop. */
struct step_task {
    struct plan *plan;
    struct step *step;
    bool dry_run;
    bool early;        /* a dry run before the steps that it `awaits` */
    unsigned attempts; /* for the type's own use, like the next */
    bool may_land;
    struct source_request *request; /* what `next` waits for */
    task_function *next;            /* NULL once it has ended */
    struct log *log;                /* that a failed wait is reading */
    int64_t may_read_until;         /* in clock_ticks */
    const char *progress;           /* what it is waiting for, or NULL */
    int64_t due;                    /* of its next try, in clock_ticks */
    enum step_status outcome;
    struct error error; /* unless the outcome is STEP_DONE */
};

struct step_type {
    const char *name;   /* in the journal, so it must never change */
    const char *action; /* on screen and in JSON */
    bool creates;       /* it has no `before` */
    bool deletes;       /* it has no `after` */
    bool local;         /* its target is on this machine, and has no kind */
    bool is_action; /* it stores nothing, so its states only describe it and it merges with none */
    bool goes_last; /* after all steps that do not */
    bool takes_terminal; /* it runs another program, so nothing of its entry can be undone */

    /* What a diff shows of a state, which may be NULL, as may the `earlier` one. */
    const char *(*describe)(struct arena *arena, const json_t *state, const json_t *earlier);
    /* Optional: what must be typed before the commit, or NULL. */
    const char *(*confirmation)(struct arena *arena, const struct step *step);
    /* Checks that it could be performed, and changes nothing. */
    task_function *dry_run;
    /* Leaves in the step's `after` what was really stored. */
    task_function *perform;
    /*
     * NULL if it cannot be taken back. Sets `reverse` to the step that does that to the state
     * `now`, which is NULL if the target is gone. Leaves it alone if there is nothing to take back,
     * and fails if that would overwrite a later change.
     */
    bool (*reverse)(struct arena *arena, const struct step *step, json_t *now, struct step *reverse,
                    struct error *err);
};

extern const struct step_type step_create, step_update, step_delete, step_create_file,
    step_update_file, step_delete_file, step_run, step_evict, step_wait;

/* NULL if there is none of that name. */
const struct step_type *step_type_find(const char *name);

/*
 * Has `next` called once `request` is answered. Without a request it is called a moment later,
 * unless the commit is stopped first.
 */
void task_continue(struct step_task *task, struct source_request *request, task_function *next);
/* Puts "cannot ACTION TARGET: " before the task's `error`. */
void task_name_step(struct step_task *task);
/* Set the task's `error` first, unless the outcome is STEP_DONE. */
void task_end(struct step_task *task, enum step_status outcome);

/* The state that it leaves, as far as that is known. */
static inline json_t *step_result(const struct step *step)
{
    return step->rehearsed ? step->rehearsed : step->after;
}

const char *step_status_name(enum step_status status);
/* What must be typed before the commit, or NULL. */
const char *step_confirmation(struct arena *arena, const struct step *step);
const char *step_diff(struct arena *arena, const struct step *step);
/* Whether the steps touch no cluster, which makes their entry belong to every source. */
bool steps_are_local(const step_list *steps);
bool steps_run_command(const step_list *steps);
/* Whether an undo could take any of them back. */
bool steps_are_reversible(const step_list *steps);
/* The nodes that they have cordoned, or may have, and have not certainly uncordoned. */
string_list steps_cordons_left(struct arena *arena, const step_list *steps);
/* What they store in the end: no actions, and one step for each target, with its step_result. */
step_list steps_net(struct arena *arena, const step_list *steps);
/* The type of one step that does what these two would. */
const struct step_type *step_type_merged(const struct step_type *first,
                                         const struct step_type *second);
/* The public form of the steps; a new reference. */
json_t *steps_json(const step_list *steps);
