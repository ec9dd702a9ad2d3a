/* What the files behind the commands about Kueue share. */
#pragma once

#include "core/diagnose/queue/queue_health.h"
#include "tui/cli/command.h"

/* Resolves the "queue" operand among `kinds`, where the kind may be left out. NULL on failure. */
const struct object *find_queue(const struct call *call, kind_set kinds, struct error *err);
/* "8 nvidia.com/gpu, 32 cpu, 256Gi memory", or only the accelerators if `brief` and it has any. */
const char *amounts_text(struct arena *arena, const resource_list *amounts, bool brief);

/* The table of Workloads that `workload list` and `queue show` fill. */
extern const struct column workload_columns[];
enum { WORKLOAD_REQUEST_COLUMN = 4 };
/* Returns what the row says is wrong. */
struct findings add_workload_row(struct table *table, struct diagnoser *diagnoser,
                                 const struct object *workload);
/* The ClusterQueue that it is admitted by or waits in, or "". */
const char *workload_cluster_queue(const struct cluster *cluster, const struct object *workload);

bool list_queues(const struct call *call, struct report *report, struct error *err);
bool show_queue(const struct call *call, struct report *report, struct error *err);
bool list_workloads(const struct call *call, struct report *report, struct error *err);
bool show_workload(const struct call *call, struct report *report, struct error *err);
