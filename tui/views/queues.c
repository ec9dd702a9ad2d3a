#include "tui/views/view.h"

static const struct action queue_actions[] = {
    { "quota", 'e', "queue set-quota", ACTION_ROW | ACTION_DIALOG },
    { "new", 'n', "queue create", ACTION_DIALOG },
    { "default", 't', "queue set-default", ACTION_ROW },
    { "workloads", 'w', "workload list" },
    { "admit", 's', "simulate admit", ACTION_DIALOG },
    { 0 },
};

const struct view_type queues_view = {
    .name = "queues",
    .alias = "cq",
    .title = "Queues",
    .tab = '7',
    .list = "queue list",
    .detail = "queue show",
    .actions = queue_actions,
};

static const struct action workload_actions[] = { { 0 } };

const struct view_type workloads_view = {
    .name = "workloads",
    .alias = "wl",
    .title = "Workloads",
    .list = "workload list",
    .detail = "workload show",
    .actions = workload_actions,
};
