#include "tui/views/view.h"

const struct view_type projects_view = {
    .name = "projects",
    .title = "Projects",
    .summary = "What each project holds, beside its quota",
    .list = "top --by project",
};
