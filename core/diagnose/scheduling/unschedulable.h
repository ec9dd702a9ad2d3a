/* What the rules about an unplaced pod share. */
#pragma once

#include "core/diagnose/scheduling/placement.h"

/* One node, as it stands to the pod. Unlike a verdict, it tells of every obstacle. */
struct prospect {
    const struct verdict *verdict;
    const struct sim_node *host;
    const struct node *node;
    const struct taint *taint; /* a lasting one that is not tolerated */
    bool offers;               /* every device that the pod asks for */
    bool selected;             /* by the node selector and affinity */
    bool large_enough;         /* when idle */
    bool has_devices;          /* enough are free now */
    bool has_room;             /* enough of everything is free now */
    bool open;                 /* no cordon or taint keeps the pod off now */
};

struct scene {
    struct arena *arena;
    const struct sim *sim;
    const struct applicant *applicant;
    const struct pod *pod;
    struct findings *findings;
    size_t first;          /* where this scene's findings start */
    resource_list devices; /* the extended resources that the pod asks for */
    VEC(struct prospect) prospects;
};

typedef bool prospect_test(const struct prospect *prospect);

/* NULL if none passes. */
const struct prospect *scene_find(const struct scene *scene, prospect_test *test);
/* The names of the nodes that pass, for a sentence. */
const char *scene_names(const struct scene *scene, prospect_test *test);
/* Adds the verdicts of the first few nodes that pass to the newest finding. */
void scene_cite(struct scene *scene, prospect_test *test);
/* Adds a finding whose summary goes on from the subject. Only the scene's first is an error. */
void scene_report(struct scene *scene, enum cause cause, const char *format, ...) PRINTF_LIKE(3, 4);
/* Nothing but other pods could keep the pod off this node. */
bool is_eligible(const struct prospect *prospect);

/* The rules. Each returns true if it has said all there is to say. */
bool rule_claim(struct scene *scene);
bool rule_unoffered(struct scene *scene);
bool rule_selector(struct scene *scene);
bool rule_size(struct scene *scene);
bool rule_taint(struct scene *scene);
bool rule_withheld(struct scene *scene);
bool rule_not_ready(struct scene *scene);
bool rule_cordon(struct scene *scene);
bool rule_constraints(struct scene *scene);
bool rule_cpu_memory(struct scene *scene);
bool rule_devices(struct scene *scene);
