/* The shares by which fair sharing compares queues and cohorts. */
#pragma once

#include "core/sim/kueue/cohort.h"

/* By what it uses now. */
struct share dominant_share(const struct quota_tree *tree, struct quota_node *node);
/* Below zero if `a` is the lower. */
int share_compare(struct share a, struct share b);
/* As status.fairSharing.weightedShare has it: INT64_MAX for a borrower of weight 0. */
int64_t share_rounded(struct share share);
/* That number, or "highest". */
const char *share_text(struct arena *arena, struct share share);
