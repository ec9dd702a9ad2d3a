#include "tui/views/view.h"

static const struct action actions[] = {
    { "size", 's', "simulate fit --profile", ACTION_ROW | ACTION_DIALOG,
      "Try the profile at another size" },
    { "workload", 'w', "simulate fit", ACTION_DIALOG },
    { "drain", 'r', "simulate drain", ACTION_DIALOG },
    { "add-nodes", 'a', "simulate add-nodes", ACTION_DIALOG },
    { "top", 'p', "top" },
    { "share", 'm', "simulate share", ACTION_DIALOG },
    { "packing", 'b', "simulate packing" },
    { 0 },
};

const struct view_type simulate_view = {
    .name = "simulate",
    .alias = "sim",
    .title = "Simulate",
    .summary = "How many workloads of each size would start now",
    .tab = '8',
    .list = "simulate room",
    .detail = "simulate fit --profile",
    .actions = actions,
};
