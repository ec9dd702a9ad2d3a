/* A change that has not happened yet: its steps, the cluster that results, and what that breaks. */
#pragma once

#include "core/change/commit/step.h"
#include "core/model/gpu/prediction.h"

/* The errors that the user has chosen to accept. */
struct waivers {
    bool causes[CAUSE_COUNT];
};

/* A plan as it stood after a run of script lines that have the same waivers. */
struct plan_part {
    step_list steps;
    size_t findings, nodes; /* how many of each its commands had added */
    struct waivers waivers;
};

/* One of several ways to the same end, of which the plan is one. */
struct plan_option {
    const char *summary;
    size_t evicts, stops; /* pods */
    bool chosen;
};

/* A node whose GPUs are to be shared in another way, as it will then be. */
struct planned_node {
    struct node_prediction prediction;
    bool changes; /* false if it is like that already */
};

struct plan {
    struct arena *arena;
    struct source *source;
    struct cluster *before; /* not to be changed, but for what a probe learns */
    struct cluster *after;  /* commands read this, so that each sees the steps before it */
    step_list steps;        /* one for each target, but an action ends that and starts afresh */
    timestamp_ms now;
    const char *command; /* the batch line or lines that make this plan */
    const char *reason;  /* why, in the user's words; or "" */
    int64_t timeout_ms;  /* for all of its waits together */
    int64_t deadline;    /* in clock_ticks; the commit sets it */
    const char *undoes;  /* the id of the entry that it reverses, or NULL */

    uint64_t generation; /* of the source's cluster, when `before` was forked from it */
    bool steps_changed; /* since then, by a newer state of a target or by what a dry run returned */
    int64_t rehearsed_at; /* when the dry runs of all steps last passed, in clock_ticks; or 0 */
    struct arena *impact_arena; /* holds what plan_reassess last made */

    struct findings command_findings; /* those that were there before plan_assess */
    struct findings findings;         /* complete after plan_assess */
    string_list not_modelled;
    string_list command_not_modelled; /* what its commands have added to that */
    bool has_options;                 /* a command has looked for some */
    VEC(struct plan_option) options;
    VEC(struct planned_node) nodes; /* of two for one node, the later counts */
    struct waivers waivers;         /* for the whole plan */
    struct waivers line_waivers;    /* of the lines since the last part */
    VEC(struct plan_part) parts;
};

/* Everything lives in `arena`. The plan has its own view of the cluster, which no watch changes. */
struct plan *plan_new(struct arena *arena, struct source *source);

/* Starts a command whose waivers cover only the errors that it causes. */
void plan_start_line(struct plan *plan, const struct waivers *waivers);
/* NULL if the plan has left the target alone since its latest action. */
struct step *plan_step(const struct plan *plan, struct target target);

/* A copy of the whole object as the plan leaves it, to change and hand to plan_put. */
json_t *plan_edit(struct plan *plan, struct target target, struct error *err);
/*
 * Adds an object, or its new state. Fails, with the field's path, if that breaks a rule that the
 * old state kept. A state equal to the original makes no step.
 */
bool plan_put(struct plan *plan, json_t *doc, struct error *err);
/* The same for a change whose very purpose is that the pods are replaced. */
bool plan_put_intended(struct plan *plan, json_t *doc, struct error *err);
/* The same, but fails with ERROR_EXISTS if the object is there. */
bool plan_create(struct plan *plan, json_t *doc, struct error *err);
bool plan_delete(struct plan *plan, struct target target, struct error *err);
/* Adds a step without rules or dates. With an earlier one for its target, it makes one or none. */
void plan_add(struct plan *plan, struct step added);
/* The `nodes`, each once. */
typedef VEC(const struct planned_node *) planned_node_list;
planned_node_list plan_nodes(struct arena *arena, const struct plan *plan);
/* Makes the nodes of a fork as the GPU operator will leave them. No step stores that. */
void plan_put_predictions(const struct plan *plan, struct cluster *fork);
/* Gives an object a step's `before` or `after`; NULL removes it. */
void cluster_put_state(struct cluster *cluster, struct target target, json_t *state);

/* Confirms one step that waits for this name or display name. False if there is none. */
bool plan_confirm(struct plan *plan, const char *typed);
/* The first step that still waits for its confirmation, or NULL. */
const struct step *plan_unconfirmed(const struct plan *plan);
