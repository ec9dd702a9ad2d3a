#include "tui/views/view.h"

static const struct action actions[] = {
    { "logs", 'l', "pod logs --follow", ACTION_ROW, "Follow the log" },
    { "previous", 'p', "pod logs --previous", ACTION_ROW,
      "Show the log from before the last restart" },
    { "options", 'L', "pod logs", ACTION_ROW | ACTION_DIALOG,
      "Choose a container and how much of its log to show" },
    { "evict", 'E', "pod evict", ACTION_MARKED },
    { "unblock", 'u', "unblock", ACTION_ROW | ACTION_TYPED },
    { "stop", 'S', "stop", ACTION_MARKED | ACTION_TYPED },
    { "start", 'A', "start", ACTION_MARKED | ACTION_TYPED },
    { "restart", 'R', "restart", ACTION_MARKED | ACTION_TYPED },
    { "requeue", 'Q', "requeue", ACTION_ROW | ACTION_DIALOG | ACTION_TYPED },
    { "reapply", 'P', "reapply", ACTION_ROW | ACTION_DIALOG | ACTION_TYPED },
    { 0 },
};

const struct view_type pods_view = {
    .name = "pods",
    .alias = "po",
    .title = "Pods",
    .summary = "Pods and their logs",
    .kinds = "Pod",
    .list = "pod list",
    .detail = "pod show",
    .actions = actions,
};
