/* What the rules of an impact share. */
#pragma once

#include "core/change/impact/impact.h"
#include "core/model/owners.h"

struct impact {
    struct arena *arena;
    const struct plan *plan;              /* with its steps_net */
    const step_list *sequence;            /* its steps as they will be taken */
    struct target subject;                /* for a finding about all of it */
    const struct cluster *before, *after; /* the latter without the pods of what is stopped */
    struct owner_index *owners;           /* of `before` */
    bool stops;                           /* some workload */
    struct findings *findings;
    string_list *not_modelled;
    MAP(const struct step *) steps; /* by target_key */
    struct string_set reshared;     /* the nodes whose GPUs will be shared in another way */
    kind_set changed; /* the kinds that have a step which does more than describe its object */
    kind_set unread;  /* those that a rule needed and did not get */
    struct string_set reported; /* the workloads that a rule has found harmed, by target_key */
};

/* NULL if the plan leaves the target alone. */
const struct step *impact_step(const struct impact *impact, struct target target);
/* Says that a rule reads these kinds; false if any is unknown, which then stops the plan. */
bool impact_requires(struct impact *impact, kind_set kinds);
/* The same for the nodes and pods. It is true for files without pods too. */
bool impact_can_simulate(struct impact *impact);
/* Reports the users of `target`, which is called `subject`. */
void impact_in_use(struct impact *impact, struct target target, const char *subject,
                   const profile_user_list *users, enum severity severity, const char *consequence);
/* Reports the nodes that a profile has lost or gained. `old` is NULL for a new profile. */
void impact_report_capacity(struct impact *impact, const struct sim *before_sim,
                            const struct sim *after_sim, const struct profile *old,
                            const struct profile *new);

/* actions.c: sets `after` and `stops`. */
void apply_stops(struct impact *impact);
/* sharing.c: gives `after` the nodes as the GPU operator will leave them. */
void apply_predictions(struct impact *impact);
/* Sets `changed`, and names the kinds and fields whose effect is not modelled. */
void classify_steps(struct impact *impact);

/* The comparison, for every kind of change. */
void compare_workloads(struct impact *impact);
void compare_queues(struct impact *impact);
void compare_daemon_sets(struct impact *impact);

/* What it cannot see. */
void assess_workload_steps(struct impact *impact);
void assess_sharing(struct impact *impact);
void assess_node_steps(struct impact *impact);
void assess_profile_steps(struct impact *impact);
void assess_settings_steps(struct impact *impact);
void assess_quota_steps(struct impact *impact);
void assess_restarts(struct impact *impact);
void assess_reverts(struct impact *impact);
