/* What the files behind the `node` commands share. */
#pragma once

#include "tui/cli/command.h"

bool list_nodes(const struct call *call, struct report *report, struct error *err);
bool show_node(const struct call *call, struct report *report, struct error *err);
