#include "tui/views/view.h"

const struct view_type workloads_view = {
    .name = "workloads",
    .alias = "wl",
    .title = "Workloads",
    .summary = "Kueue's workloads",
    .needs = "Kueue",
    .list = "workload list",
    .detail = "workload show",
};
