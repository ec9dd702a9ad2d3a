#include "tui/views/view.h"

static const struct action actions[] = { { 0 } };

const struct view_type compatibility_view = {
    .name = "compatibility",
    .alias = "matrix",
    .title = "Compatibility",
    .list = "compatibility",
    .detail = "compatibility",
    .actions = actions,
};
