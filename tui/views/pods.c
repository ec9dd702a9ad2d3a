#include "tui/views/view.h"

static const struct action actions[] = {
    { "logs", 'l', "pod logs --follow", ACTION_ROW, "Follow the log" },
    { "previous", 'p', "pod logs --previous", ACTION_ROW,
      "Show the log from before the last restart" },
    { "options", 'L', "pod logs", ACTION_ROW | ACTION_DIALOG,
      "Choose a container and how much of its log to show" },
    { 0 },
};

const struct view_type pods_view = {
    .name = "pods",
    .alias = "po",
    .title = "Pods",
    .summary = "Pods and their logs",
    .list = "pod list",
    .detail = "pod show",
    .actions = actions,
};
