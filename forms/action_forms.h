/* The forms of the commands that act on workloads. */
#pragma once

#include "forms/form.h"

extern const struct field unblock_form[], stop_form[], start_form[], restart_form[], requeue_form[],
    reapply_form[], evict_form[];
