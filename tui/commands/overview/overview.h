/* What the files behind `overview`, `top` and `usage` share. */
#pragma once

#include "core/sim/devices/projects.h"
#include "core/sim/kueue/workload_info.h"
#include "tui/cli/command.h"

/* What the totals by model and by project read. */
#define KINDS_TOTALS (KINDS_INVENTORY | KINDS_KUEUE | KINDS_RESOURCE_QUOTA)
/* Those of them without which a figure would be too low. */
#define KINDS_COUNTED                                                                              \
    (KINDS_INVENTORY | KIND_BIT(KIND_WORKLOAD) | KINDS_RESOURCE_QUOTA |                            \
     KIND_BIT(KIND_LOCAL_QUEUE) | KIND_BIT(KIND_CLUSTER_QUEUE))

#define NO_ACCELERATORS "No node offers an accelerator."

/* Each gives an empty table its columns and rows. */
void fill_models(struct table *table, const struct sim *sim, const demand_list *demands);
void fill_projects(struct table *table, const struct call *call, const demand_list *demands);
/* In the order of `models`, which fill_models has filled. */
void fill_map(struct table *table, const struct cluster *cluster, const struct table *models);

bool show_top(const struct call *call, struct report *report, struct error *err);
bool list_usage(const struct call *call, struct report *report, struct error *err);
bool report_usage(const struct call *call, struct report *report, struct error *err);
