/* The quota with which a waiting workload would be admitted. */
#pragma once

#include "core/sim/kueue/kueue.h"

struct quota_need {
    /* The new nominal quotas. Empty unless the simulation admitted the workload with them. */
    VEC(struct flavor_usage) quotas;
    size_t
        ahead; /* how many wait before it: those that get in with it, or else all that were seen */
};

/*
 * Raises the quota of `queue` until the workload, and those ahead of it that would take the new
 * quota first, are admitted without preempting; in `flavor`, where there is a choice. It gives up
 * if more than `most_ahead` wait before it. The result lives with `info`, and `kueue` is left as it
 * was.
 */
struct quota_need kueue_quota_need(struct kueue *kueue, const struct workload_info *info,
                                   const struct quota_node *queue, const char *flavor,
                                   size_t most_ahead);
/* Whether it would be admitted if these gave their quota back. */
bool kueue_admits_without(struct kueue *kueue, const struct workload_info *info,
                          const admitted_list *holders);
