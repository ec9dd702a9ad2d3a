/* What the files behind the `node` commands share. */
#pragma once

#include "tui/cli/command.h"

/* Those that are named, and those that -l selects; each once. */
bool find_nodes(const struct call *call, string_list *names, struct error *err);
/* The nodes of those names, which must be there. */
object_list nodes_named(const struct call *call, const string_list *names);

bool share_nodes(const struct call *call, struct plan *plan, struct error *err);
string_list suggest_layouts(const struct call *call);

bool list_nodes(const struct call *call, struct report *report, struct error *err);
/* Puts its state, conditions and events on the page, as the pane. Nothing if it is not there. */
bool summarize_node(const struct call *call, const char *name, struct report *report,
                    struct error *err);
bool show_node(const struct call *call, struct report *report, struct error *err);
