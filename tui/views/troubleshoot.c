/* The Troubleshoot view, and the lists of pods and events that go with it. */
#include "tui/views/view.h"

static const struct action trouble_actions[] = {
    { "logs", 'l', "pod logs --follow", ACTION_ROW },
    { "options", 'L', "pod logs", ACTION_ROW | ACTION_DIALOG },
    { "events", 'v', "event list", ACTION_ROW },
    { "fit", 's', "simulate fit", ACTION_ROW },
    { "why", 'w', "why", ACTION_DIALOG },
    { "audit", 'a', "audit" },
    { 0 },
};

const struct view_type troubleshoot_view = {
    .name = "troubleshoot",
    .alias = "tr",
    .title = "Troubleshoot",
    .tab = '5',
    .list = "trouble list",
    .detail = "why",
    .actions = trouble_actions,
    .counts_faults = true,
};

static const struct action pod_actions[] = {
    { "logs", 'l', "pod logs --follow", ACTION_ROW },
    { "previous", 'p', "pod logs --previous", ACTION_ROW },
    { "options", 'L', "pod logs", ACTION_ROW | ACTION_DIALOG },
    { 0 },
};

const struct view_type pods_view = {
    .name = "pods",
    .alias = "po",
    .title = "Pods",
    .list = "pod list",
    .detail = "pod show",
    .actions = pod_actions,
};

static const struct action event_actions[] = {
    { "warnings", 'w', "event list --warnings" },
    { 0 },
};

const struct view_type events_view = {
    .name = "events",
    .alias = "ev",
    .title = "Events",
    .list = "event list",
    .detail = "event show",
    .actions = event_actions,
};
