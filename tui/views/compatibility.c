#include "tui/views/view.h"

const struct view_type compatibility_view = {
    .name = "compatibility",
    .alias = "matrix",
    .title = "Compatibility",
    .summary = "Which profiles match which images and runtimes",
    .needs = "OpenShift AI or Open Data Hub",
    .list = "compatibility",
    .detail = "compatibility",
};
