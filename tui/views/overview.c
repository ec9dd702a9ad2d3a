#include "tui/views/view.h"

static const struct action actions[] = {
    { "unblock", 'u', "unblock", ACTION_ROW | ACTION_TYPED },   { "usage", 'w', "usage list" },
    { "hours", 'H', "usage report --since 7d", ACTION_DIALOG }, { "audit", 'a', "audit" },
    { "stop", 'S', "stop", ACTION_MARKED | ACTION_TYPED },      { 0 },
};

const struct view_type overview_view = {
    .name = "overview",
    .alias = "ov",
    .title = "Overview",
    .summary = "What needs attention, and who has the accelerators",
    .tab = '0',
    .list = "overview",
    .detail = "why",
    .actions = actions,
};
