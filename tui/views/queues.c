#include "tui/views/view.h"

static const struct action actions[] = {
    { "quota", 'e', "queue set-quota", ACTION_ROW | ACTION_DIALOG },
    { "new", 'n', "queue create", ACTION_DIALOG },
    { "default", 't', "queue set-default", ACTION_ROW },
    { "hold", 'h', "queue hold", ACTION_ROW },
    { "resume", 'r', "queue resume", ACTION_ROW },
    { "edit", 'E', "queue edit", ACTION_ROW | ACTION_DIALOG },
    { "delete", CTRL_KEY('d'), "queue delete", ACTION_MARKED },
    { "export", 'x', "queue export", ACTION_MARKED },
    { "workloads", 'w', "workload list" },
    { "admit", 's', "simulate admit", ACTION_DIALOG },
    { "drain", 'H', "queue hold --drain", ACTION_ROW | ACTION_DIALOG,
      "Hold the queue, and evict what it has admitted" },
    { 0 },
};

const struct view_type queues_view = {
    .name = "queues",
    .alias = "cq",
    .title = "Queues",
    .summary = "Kueue's queues and their quotas",
    .kinds = "ClusterQueue LocalQueue Cohort",
    .needs = "Kueue",
    .tab = '7',
    .list = "queue list --tree",
    .detail = "queue show",
    .actions = actions,
};
