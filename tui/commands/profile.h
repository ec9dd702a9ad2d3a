/* What the files behind the `profile` commands share. */
#pragma once

#include "core/model/profile.h"
#include "tui/commands/command.h"

/* Resolves [NAMESPACE/]NAME among the profiles. */
bool find_profile(const struct call *call, const char *operand, struct profile *profile,
                  struct error *err);
/* A new, enabled profile of the API that the call chooses; NULL if it is unclear where it goes. */
json_t *blank_profile(const struct call *call, const char *display_name, const char *name,
                      struct error *err);

bool list_profiles(const struct call *call, struct report *report, struct error *err);
bool show_profile(const struct call *call, struct report *report, struct error *err);
bool export_profiles(const struct call *call, struct report *report, struct error *err);
bool propose_profiles(const struct call *call, struct report *report, struct error *err);
bool create_proposed_profiles(const struct call *call, struct plan *plan, struct error *err);
