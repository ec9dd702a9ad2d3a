/* The lists of names that the OdhDashboardConfig holds. */
#pragma once

#include "tui/cli/command.h"

/* Replaces the list at `path`. */
bool put_dashboard_list(struct plan *plan, const char *path, const string_list *names,
                        struct error *err);
/* Stores `names` there, with `name` moved to the call's "position". */
bool move_in_dashboard_list(const struct call *call, struct plan *plan, const char *path,
                            const string_list *names, const char *name, struct error *err);
