#include "tui/views/view.h"

static const struct action actions[] = {
    { "warnings", 'w', "event list --warnings", .help = "Show only warnings" },
    { 0 },
};

const struct view_type events_view = {
    .name = "events",
    .alias = "ev",
    .title = "Events",
    .summary = "Events",
    .kinds = "Event",
    .list = "event list",
    .detail = "event show",
    .actions = actions,
};
