#include "tui/views/view.h"

static const struct action actions[] = {
    { "folder", 'o', "lsf check --envdir", .help = "Choose the folder of lsf.conf" },
    { "check", 'c', "lsf check", ACTION_DIALOG },
    { "install", 'i', "lsf install", ACTION_DIALOG },
    { "hosts", 'h', "lsf hosts", ACTION_DIALOG },
    { 0 },
};

const struct view_type lsf_view = {
    .name = "lsf",
    .title = "LSF",
    .summary = "LSF's connector for Kubernetes, in its configuration folder",
    .list = "lsf check",
    .subject = "envdir",
    .actions = actions,
};
