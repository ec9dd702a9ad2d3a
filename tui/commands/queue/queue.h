/* What the files behind the commands about Kueue share. */
#pragma once

#include "core/diagnose/queue/queue_health.h"
#include "forms/queue_forms.h"
#include "tui/cli/command.h"

/* Resolves the "queue" operand among `kinds`, where the kind may be left out. NULL on failure. */
const struct object *find_queue(const struct call *call, kind_set kinds, struct error *err);

/* The table of Workloads that `workload list` and `queue show` fill. */
extern const struct column workload_columns[];
enum { WORKLOAD_REQUEST_COLUMN = 4 };
/* With what the forecasts need loaded. */
struct diagnoser *queue_diagnoser(const struct call *call);
/* Returns what the row says is wrong. */
struct findings add_workload_row(struct table *table, struct diagnoser *diagnoser,
                                 const struct object *workload);

#define KINDS_QUEUE_SETTING (KINDS_QUEUE | KIND_BIT(KIND_RESOURCE_FLAVOR) | KIND_BIT(KIND_COHORT))

/* NULL unless the operand starts with KIND/. */
const struct kind *kind_of_operand(struct arena *arena, const char *operand);
/* As find_queue, for any operand. Without a kind, it names a queue. */
const struct object *lookup_queue(const struct call *call, const char *operand, kind_set kinds,
                                  struct error *err);
/* Writes the given amounts into a ClusterQueue. */
bool fill_quotas(const struct call *call, json_t *doc, struct error *err);

bool set_quota(const struct call *call, struct plan *plan, struct error *err);
bool prefill_quota(struct call *call, struct error *err);
string_list suggest_amounts(const struct call *call);
bool set_default_queue(const struct call *call, struct plan *plan, struct error *err);
bool create_queue(const struct call *call, struct plan *plan, struct error *err);
bool edit_queue(const struct call *call, struct plan *plan, struct error *err);
bool prefill_queue(struct call *call, struct error *err);
bool delete_queues(const struct call *call, struct plan *plan, struct error *err);
bool switch_queue(const struct call *call, struct plan *plan, struct error *err);
bool list_queues(const struct call *call, struct report *report, struct error *err);
bool show_queue(const struct call *call, struct report *report, struct error *err);
bool list_workloads(const struct call *call, struct report *report, struct error *err);
bool show_workload(const struct call *call, struct report *report, struct error *err);
