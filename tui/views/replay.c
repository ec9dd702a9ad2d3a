#include "tui/views/view.h"

static const struct action actions[] = {
    { "scenario", 's', "simulate replay", ACTION_DIALOG },
    { "all-policies", 'a',
      "simulate replay --policy spread,first-fit,best-fit,fgd,pooled,consolidated",
      .help = "Compare all the policies" },
    { "pooled-fit", 'p', "simulate fit --pooled", ACTION_DIALOG,
      "Show whether a workload would start if GPUs were pooled" },
    { 0 },
};

const struct view_type replay_view = {
    .name = "replay",
    .title = "Replay",
    .summary = "What pooling GPUs would gain on a trace of jobs",
    .list = "simulate replay",
    .actions = actions,
};
