#include "tui/views/view.h"

static const struct action actions[] = {
    { "folder", 'o', "determined show --local-state-path",
      .help = "Choose the folder of a deployment" },
    { "check", 'c', "determined check", ACTION_DIALOG },
    { "simulate", 's', "determined simulate", ACTION_DIALOG },
    { "pools", 'p', "determined pool list", ACTION_DIALOG },
    { "add-pool", 'a', "determined pool add", ACTION_DIALOG },
    { "up", 'u', "determined up", ACTION_DIALOG },
    { "down", CTRL_KEY('d'), "determined down", ACTION_DIALOG },
    { 0 },
};

const struct view_type determined_view = {
    .name = "determined",
    .alias = "det",
    .title = "Determined",
    .summary = "A Determined deployment on GCP, and its GPU pools",
    .list = "determined show",
    .subject = "local-state-path",
    .actions = actions,
};
