#include "tui/views/view.h"

static const struct action actions[] = {
    { "scenario", 's', "simulate replay", ACTION_DIALOG },
    { "all policies", 'a',
      "simulate replay --policy spread,first-fit,best-fit,fgd,pooled,consolidated" },
    { "pooled fit", 'p', "simulate fit --pooled", ACTION_DIALOG },
    { 0 },
};

const struct view_type replay_view = {
    .name = "replay", .title = "Replay", .list = "simulate replay", .actions = actions
};
