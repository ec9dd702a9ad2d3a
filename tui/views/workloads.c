#include "tui/views/view.h"

static const struct action actions[] = {
    { "unblock", 'u', "unblock", ACTION_ROW | ACTION_TYPED },
    { "stop", 'S', "stop", ACTION_MARKED | ACTION_TYPED },
    { "start", 'A', "start", ACTION_MARKED | ACTION_TYPED },
    { "restart", 'R', "restart", ACTION_MARKED | ACTION_TYPED },
    { "requeue", 'Q', "requeue", ACTION_ROW | ACTION_DIALOG | ACTION_TYPED },
    { 0 },
};

const struct view_type workloads_view = {
    .name = "workloads",
    .alias = "wl",
    .title = "Workloads",
    .summary = "Kueue's workloads",
    .kinds = "Workload",
    .needs = "Kueue",
    .list = "workload list",
    .detail = "workload show",
    .actions = actions,
};
