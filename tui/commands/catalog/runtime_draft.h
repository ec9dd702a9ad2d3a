/* The `runtime` commands that take a ServingRuntime as YAML, from a file or the editor. */
#pragma once

#include "tui/cli/command.h"

bool add_runtime(const struct call *call, struct plan *plan, struct error *err);
bool edit_runtime(const struct call *call, struct plan *plan, struct error *err);
bool duplicate_runtime(const struct call *call, struct plan *plan, struct error *err);

bool prefill_new_runtime(struct call *call, struct error *err);
bool prefill_runtime(struct call *call, struct error *err);
bool prefill_runtime_copy(struct call *call, struct error *err);
