/* What the files behind the `determined` commands share. */
#pragma once

#include "core/determined/deploy.h"
#include "tui/cli/command.h"

/* The state directory's settings, with those of det's flags that the call gives over them. */
bool open_deployment(const struct call *call, bool with_flags, struct deployment *deployment,
                     struct error *err);

bool list_pools(const struct call *call, struct report *report, struct error *err);
bool add_pool(const struct call *call, struct plan *plan, struct error *err);
bool edit_pool(const struct call *call, struct plan *plan, struct error *err);
bool remove_pool(const struct call *call, struct plan *plan, struct error *err);
bool simulate_pool(const struct call *call, struct report *report, struct error *err);
