#include "tui/views/view.h"

static const struct action actions[] = {
    { "cordon", 'c', "node cordon", ACTION_MARKED },
    { "uncordon", 'u', "node uncordon", ACTION_MARKED },
    { "taint", 't', "node taint", ACTION_ROW | ACTION_DIALOG },
    { "untaint", 'T', "node untaint", ACTION_ROW | ACTION_DIALOG },
    { "try-drain", 'r', "simulate drain", ACTION_MARKED },
    { "try-add", 'a', "simulate add-nodes --like", ACTION_ROW | ACTION_DIALOG },
    { "top", 'p', "top" },
    { 0 },
};

const struct view_type nodes_view = {
    .name = "nodes",
    .alias = "no",
    .title = "Nodes",
    .summary = "Nodes, and the accelerators in use",
    .tab = '6',
    .list = "node list",
    .detail = "node show",
    .actions = actions,
};
