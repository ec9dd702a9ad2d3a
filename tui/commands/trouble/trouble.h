/* What the files behind `why` and the `trouble`, `pod` and `event` commands share. */
#pragma once

#include "core/diagnose/diagnoser.h"
#include "tui/cli/command.h"

#define HELP_CAUSE "The cause, by the name that scripts and the manual use"
#define HELP_WHY "The root cause; the pane has the evidence and the remedy"

/* Starts the row of something that is stuck, and fills the cell with its finding. Both copy. */
void add_stuck_row(struct table *table, const struct stuck_workload *entry);
void add_root_cause(struct table *table, const struct stuck_workload *entry, enum role role);
/* What its own status says, in a few words; or "". */
const char *object_state(struct arena *arena, const struct object *object);

/* One word, as kubectl's STATUS column has it. */
const char *pod_status(const struct pod *pod);
bool pod_is_troubled(const struct pod *pod);
/* Resolves the "pod" operand; for a workload's KIND/NAME, its pod that is worst off. NULL on
 * failure. */
const struct pod *find_pod(const struct call *call, struct error *err);
string_list suggest_containers(const struct call *call);

bool show_why(const struct call *call, struct report *report, struct error *err);
bool show_logs(const struct call *call, struct report *report, struct error *err);
