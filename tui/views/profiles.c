#include "tui/views/view.h"

static const struct action actions[] = {
    { "new", 'n', "profile create", ACTION_DIALOG },
    { "edit", 'e', "profile edit", ACTION_ROW | ACTION_DIALOG, "Edit the profile" },
    { "toggle", 't', "profile toggle", ACTION_MARKED },
    { "delete", CTRL_KEY('d'), "profile delete", ACTION_MARKED,
      "Delete the profile, or those that are marked" },
    { "tolerate", 'a', "toleration add", ACTION_ROW | ACTION_DIALOG },
    { "copy", 'c', "profile duplicate", ACTION_ROW | ACTION_DIALOG },
    { "simulate", 's', "simulate fit --profile", ACTION_ROW | ACTION_DIALOG },
    { "detect", 'D', "profile detect" },
    { "migrate", 'U', "profile migrate", ACTION_MARKED },
    { "move", 'm', "profile move", ACTION_ROW | ACTION_DIALOG },
    { "matrix", 'M', "compatibility" },
    { 0 },
};

const struct view_type profiles_view = {
    .name = "profiles",
    .alias = "ap",
    .title = "Profiles",
    .summary = "Accelerator and hardware profiles, and where they run",
    .kinds = "AcceleratorProfile HardwareProfile",
    .needs = "OpenShift AI or Open Data Hub",
    .tab = '1',
    .list = "profile list",
    .detail = "profile show",
    .actions = actions,
};
