#include "tui/views/view.h"

static const struct action actions[] = {
    { "unblock", 'u', "unblock", ACTION_ROW },
    { "logs", 'l', "pod logs --follow", ACTION_ROW, "Follow the log" },
    { "options", 'L', "pod logs", ACTION_ROW | ACTION_DIALOG,
      "Choose a container and how much of its log to show" },
    { "events", 'v', "event list", ACTION_ROW },
    { "fit", 's', "simulate fit", ACTION_ROW },
    { "why", 'w', "why", ACTION_DIALOG },
    { "audit", 'a', "audit" },
    { "stop", 'S', "stop", ACTION_MARKED },
    { "start", 'A', "start", ACTION_MARKED },
    { "restart", 'R', "restart", ACTION_MARKED },
    { "requeue", 'Q', "requeue", ACTION_ROW | ACTION_DIALOG },
    { "reapply", 'P', "reapply", ACTION_ROW | ACTION_DIALOG },
    { 0 },
};

const struct view_type troubleshoot_view = {
    .name = "troubleshoot",
    .alias = "tr",
    .title = "Troubleshoot",
    .summary = "What is stuck, why, and the fix",
    .tab = '5',
    .list = "trouble list",
    .detail = "why",
    .actions = actions,
    .counts_faults = true,
};
