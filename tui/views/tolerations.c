#include "tui/views/view.h"

static const struct action actions[] = {
    { "new", 'n', "toleration add", ACTION_ROW | ACTION_DIALOG | ACTION_CREATES },
    { "edit", 'e', "toleration edit", ACTION_ROW | ACTION_DIALOG },
    { "remove", CTRL_KEY('d'), "toleration remove", ACTION_ROW },
    { 0 },
};

const struct view_type tolerations_view = {
    .name = "tolerations",
    .alias = "tol",
    .title = "Tolerations",
    .summary = "Each profile's tolerations, and the nodes they match",
    .needs = "OpenShift AI or Open Data Hub",
    .tab = '2',
    .list = "toleration list",
    .detail = "toleration show",
    .actions = actions,
};
