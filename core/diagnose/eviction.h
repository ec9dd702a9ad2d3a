/* What evictions lead to, in words. */
#pragma once

#include "core/diagnose/diagnoser.h"
#include "core/diagnose/finding.h"
#include "core/sim/controllers/eviction.h"

/*
 * Adds the work that is lost, the pods that are preempted and the replacements that find no node.
 * `sim` must be as the evictions left it.
 */
void explain_evictions(struct sim *sim, const struct eviction_result *result,
                       struct findings *findings);
/* "moves to a100-2" */
const char *move_text(struct arena *arena, const struct move *move);
/* Adds that `what` could not be simulated in full, with the reason for each of the kinds. */
void explain_unread(const struct cluster *cluster, kind_set kinds, enum severity severity,
                    struct target target, const char *what, struct findings *findings);
/* Adds a finding about a pod that fits nowhere, with the reasons as evidence. */
void explain_stranded(struct diagnoser *diagnoser, const struct pod *pod, enum severity severity,
                      const char *summary, struct findings *findings);
