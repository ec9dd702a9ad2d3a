/* Two lists of workloads, with the same keys. */
#include "tui/views/view.h"

static const struct action actions[] = {
    { "unblock", 'u', "unblock", ACTION_ROW },
    { "stop", 'S', "stop", ACTION_MARKED },
    { "start", 'A', "start", ACTION_MARKED },
    { "hours", 'H', "usage report --since 7d", ACTION_DIALOG },
    { "logs", 'l', "pod logs --follow", ACTION_ROW, "Follow the log" },
    { "events", 'v', "event list", ACTION_ROW },
    { "restart", 'R', "restart", ACTION_MARKED },
    { "requeue", 'Q', "requeue", ACTION_ROW | ACTION_DIALOG },
    { "reapply", 'P', "reapply", ACTION_ROW | ACTION_DIALOG },
    { 0 },
};

const struct view_type usage_view = {
    .name = "usage",
    .title = "Usage",
    .summary = "The workloads that hold accelerators, and how busy they keep them",
    .list = "usage list",
    .detail = "describe",
    .actions = actions,
};

const struct view_type objects_view = {
    .name = "objects",
    .alias = "all",
    .title = "All workloads",
    .summary = "Workloads of every kind; :jobs, :deploy and the like show one kind",
    .list = "get all",
    .detail = "describe",
    .actions = actions,
};
