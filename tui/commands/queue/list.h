/* The row of a queue or a cohort, which `queue show` prints too. */
#pragma once

#include "tui/commands/queue/queue.h"

/* Counts are -1 where they are unknown. */
struct queue_status {
    struct kueue *kueue;
    const struct object *object;
    struct quota_node *quota; /* its own, or its ClusterQueue's; NULL if that is missing */
    bool local;
    usage_list used, nominal; /* a cohort's include all below it */
    object_list admitted;
    int64_t running, waiting;
    struct findings findings;
};

extern const struct column queue_columns[];

/* `depth` indents its name. */
struct queue_status add_queue_row(struct table *table, struct kueue *kueue,
                                  struct owner_index *owners, const struct object *object,
                                  int depth);
/* Its object, or a stand-in in the tree's arena for a cohort that is merely named. */
const struct object *quota_node_object(const struct quota_tree *tree,
                                       const struct quota_node *node);
bool is_in_local_queue(const struct object *workload, const struct object *local);
/* Both are -1 if unknown. */
int64_t used_of(const struct queue_status *status, size_t pair);
int64_t borrowed_of(const struct queue_status *status, size_t pair);
/* Cells for amounts of a resource. */
void table_amount(struct table *table, const char *resource, int64_t amount);
void table_amount_meter(struct table *table, const char *resource, int64_t used, int64_t total);
