/* Showing measured use: figures, sparklines, charts, and where they come from. */
#pragma once

#include "core/sim/devices/use.h"
#include "tui/cli/command.h"

/* A cell with a share as "87%", which is a number from 0 to 1 in JSON; NAN is empty, and null. */
void table_share(struct table *table, double share);
/* "12Gi/80Gi", which is the bytes in use in JSON. */
void table_memory(struct table *table, double used, double total);
/* One line that says where the figures are from, or else how to get some. */
void describe_origin(struct page *page, const struct cluster *cluster);

/* Adds a chart for each GPU, and "gpus" to the report's JSON; nothing if none is measured. */
void describe_node_use(const struct call *call, struct report *report,
                       const struct use_index *index, const struct node *node);
/* The same for some pods, with "smaller": what else would hold them. */
void describe_pods_use(const struct call *call, struct report *report,
                       const struct use_index *index, const pod_list *pods);
