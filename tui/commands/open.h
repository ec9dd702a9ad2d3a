/* Where an object leads, and what can be done about a finding. Lines live in `arena`. */
#pragma once

#include "core/diagnose/finding.h"

/* The command line that opens the object, which must have a kind. */
const char *open_command(struct arena *arena, struct target target);
/* The one that shows a workload's tree. */
const char *tree_command(struct arena *arena, struct target target);

struct fix_offer {
    const char *line;
    const char *reason; /* the summary of its finding */
};

typedef VEC(struct fix_offer) fix_list;

/*
 * Adds the findings' own fixes, and the commands that go with their causes, once each. `subject`
 * is what they were asked about; without a kind, each finding's own target is taken.
 */
void add_fixes(struct arena *arena, const struct findings *findings, struct target subject,
               fix_list *fixes);
