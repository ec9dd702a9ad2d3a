#include "tui/views/view.h"

static const struct action actions[] = {
    { "add", 'n', "runtime add", ACTION_DIALOG },
    { "edit", 'e', "runtime edit", ACTION_ROW | ACTION_DIALOG },
    { "copy", 'c', "runtime duplicate", ACTION_ROW | ACTION_DIALOG },
    { "toggle", 't', "runtime toggle", ACTION_MARKED },
    { "delete", CTRL_KEY('d'), "runtime delete", ACTION_MARKED,
      "Delete the runtime, or those that are marked" },
    { "recommend", 'r', "runtime recommend", ACTION_ROW | ACTION_DIALOG },
    { "move", 'm', "runtime move", ACTION_ROW | ACTION_DIALOG },
    { "matrix", 'M', "compatibility" },
    { 0 },
};

const struct view_type runtimes_view = {
    .name = "runtimes",
    .alias = "sr",
    .title = "Runtimes",
    .summary = "Serving runtimes",
    .kinds = "ServingRuntime ClusterServingRuntime",
    .needs = "OpenShift AI or KServe",
    .tab = '4',
    .list = "runtime list",
    .detail = "runtime show",
    .actions = actions,
};
