#pragma once

#include "forms/form.h"
#include "forms/suggest.h"

#define PROFILE_OPERAND(field_flags)                                                               \
    {                                                                                              \
        "profile", "Profile", "PROFILE", "[NAMESPACE/]NAME of a profile",                          \
            .flags = FIELD_OPERAND | (field_flags), .suggest = suggest_profiles                    \
    }

extern const struct field profile_list_form[], profile_form[], profiles_form[],
    profile_export_form[];
extern const struct field profile_create_form[], profile_edit_form[], profile_duplicate_form[],
    profile_detect_form[];
