#include "tui/views/view.h"

const struct view_type *const view_types[] = {
    &profiles_view,
    &tolerations_view,
    &images_view,
    &runtimes_view,
    &troubleshoot_view,
    &nodes_view,
    &queues_view,
    &simulate_view,
    &history_view,
    &compatibility_view,
    &workloads_view,
    &pods_view,
    &events_view,
    &replay_view,
    &lsf_view,
    &determined_view,
    NULL,
};
