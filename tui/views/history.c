#include "tui/views/view.h"

static const struct action actions[] = {
    { "undo", 'u', "undo", ACTION_ROW },
    { "cluster", 'c', "history --cluster", 0, "Show what all administrators changed" },
    { 0 },
};

const struct view_type history_view = {
    .name = "history",
    .title = "History",
    .summary = "Committed changes, and undo",
    .tab = '9',
    .list = "history",
    .detail = "history",
    .actions = actions,
};
