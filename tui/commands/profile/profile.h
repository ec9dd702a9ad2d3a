/* What the files behind the `profile` commands share. */
#pragma once

#include "core/model/dashboard/detect.h"
#include "core/model/dashboard/profile.h"
#include "tui/cli/command.h"

/* Resolves [API:][NAMESPACE/]NAME. Of namesakes in several APIs, it takes the dashboard's. */
bool find_profile(const struct call *call, const char *operand, struct profile *profile,
                  struct error *err);
/* The same where -n is the project of a workload, which also sees the global profiles. */
bool find_profile_for_project(const struct call *call, const char *operand, struct profile *profile,
                              struct error *err);
/* Those that the operands name; without any, all that -n and --api admit. */
bool chosen_profiles(const struct call *call, profile_list *profiles, struct error *err);
/* The operand that finds it again. */
const char *profile_operand(const struct call *call, const struct profile *profile);
/* A new, enabled profile of the API that the call chooses; NULL if it is unclear where it goes. */
json_t *blank_profile(const struct call *call, const char *display_name, const char *name,
                      struct error *err);

/* Writes the given fields that only hardware profiles have; fails if the API lacks one. */
bool fill_hardware(const struct call *call, json_t *doc, struct error *err);
/* Points an error about spec.identifiers at the flag that set it, and returns false. */
bool point_at_hardware_field(const struct call *call, const json_t *doc, struct error *err);
void offer_hardware(struct call *call, const struct profile *profile);
void describe_hardware(struct page *page, const struct profile *profile);

bool prefill_new_profile(struct call *call, struct error *err);
bool prefill_profile(struct call *call, struct error *err);
bool prefill_profile_copy(struct call *call, struct error *err);

bool create_profile(const struct call *call, struct plan *plan, struct error *err);
bool edit_profile(const struct call *call, struct plan *plan, struct error *err);
bool duplicate_profile(const struct call *call, struct plan *plan, struct error *err);

bool list_profiles(const struct call *call, struct report *report, struct error *err);
bool show_profile(const struct call *call, struct report *report, struct error *err);
bool export_profiles(const struct call *call, struct report *report, struct error *err);
bool propose_profiles(const struct call *call, struct report *report, struct error *err);
bool create_proposed_profile(const struct call *call, struct plan *plan,
                             const struct proposal *proposal, struct error *err);
bool create_proposed_profiles(const struct call *call, struct plan *plan, struct error *err);
