/* A change that has not happened yet: its steps, the cluster that results, and what that breaks. */
#pragma once

#include "core/doctor/finding.h"
#include "core/source/source.h"

enum step_status { STEP_PLANNED, STEP_DONE, STEP_FAILED, STEP_REVERTED, STEP_UNKNOWN };

/* The errors that the user has chosen to accept. */
struct waivers {
    bool causes[CAUSE_COUNT];
};

/* A create has no `before`, a delete no `after`. */
struct step {
    struct target target;
    json_t *before, *after;
    enum step_status status;
    bool confirmed; /* a delete whose name was typed */
    struct waivers waivers;
    const struct run_request *run; /* see local.h; it is not journalled */
};

typedef VEC(struct step) step_list;

struct plan {
    struct arena *arena;
    struct source *source;
    struct cluster *before; /* not to be changed, but for what a probe learns */
    struct cluster *after;  /* commands read this, so that each sees the steps before it */
    step_list steps;        /* one for each target */
    moment now;
    const char *command; /* the batch line or lines that make this plan */
    const char *undoes;  /* the id of the entry that it reverses, or NULL */

    struct findings findings; /* complete after plan_assess */
    string_list not_modelled;
    struct waivers waivers;      /* for the whole plan */
    struct waivers line_waivers; /* given to each step as it is added or changed */
};

/* Everything lives in `arena`. The plan has its own view of the cluster, which no watch changes. */
struct plan *plan_new(struct arena *arena, struct source *source);

/* NULL if the plan leaves the target alone. */
struct step *plan_step(const struct plan *plan, struct target target);

/* A copy of the whole object as the plan leaves it, to change and hand to plan_put. */
json_t *plan_edit(struct plan *plan, struct target target, struct error *err);
/*
 * Adds an object, or its new state. Fails, with the field's path, if that breaks a rule that the
 * old state kept. A state equal to the original makes no step.
 */
bool plan_put(struct plan *plan, json_t *doc, struct error *err);
/* The same, but fails with ERROR_EXISTS if the object is there. */
bool plan_create(struct plan *plan, json_t *doc, struct error *err);
bool plan_delete(struct plan *plan, struct target target, struct error *err);
/* Records a state without rules or dates, for undo. `after` is NULL to delete. */
void plan_restore(struct plan *plan, struct target target, json_t *before, json_t *after);

/* Confirms one unconfirmed delete that has this name or display name. False if there is none. */
bool plan_confirm(struct plan *plan, const char *typed);
/* The first delete that is not confirmed, or NULL. */
const struct step *plan_unconfirmed(const struct plan *plan);

/* "create", "update", "delete" or "run". */
const char *step_action(const struct step *step);
const char *step_status_name(enum step_status status);
/* A delete, or a command that destroys. */
bool step_needs_confirmation(const struct step *step);
/* What to type to confirm a delete. */
const char *step_confirmation(struct arena *arena, const struct step *step);
const char *step_diff(struct arena *arena, const struct step *step);
/* The public form of the steps; a new reference. */
json_t *steps_json(struct arena *arena, const step_list *steps);
