#include "tui/views/view.h"

static const struct action actions[] = {
    { "cordon", 'c', "node cordon", ACTION_MARKED },

    { "uncordon", 'u', "node uncordon", ACTION_MARKED },
    { "drain", 'D', "node drain", ACTION_MARKED | ACTION_DIALOG },
    { "label", 'l', "node label", ACTION_MARKED | ACTION_DIALOG },
    { "taint", 't', "node taint", ACTION_MARKED | ACTION_DIALOG },
    { "untaint", 'T', "node untaint", ACTION_MARKED | ACTION_DIALOG },
    { "try-drain", 'r', "simulate drain", ACTION_MARKED },
    { "try-add", 'a', "simulate add-nodes --like", ACTION_ROW | ACTION_DIALOG },
    { "top", 'p', "top" },
    { "cordon-why", 'C', "node cordon", ACTION_MARKED | ACTION_DIALOG,
      "Cordon nodes, and say why" },
    { "share", 'm', "node share", ACTION_MARKED | ACTION_DIALOG },
    { 0 },
};

const struct view_type nodes_view = {
    .name = "nodes",
    .alias = "no",
    .title = "Nodes",
    .summary = "Nodes, and the accelerators in use",
    .kinds = "Node",
    .tab = '6',
    .list = "node list",
    .detail = "node show",
    .actions = actions,
};
