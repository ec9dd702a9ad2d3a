#pragma once

#include "forms/form.h"
#include "forms/suggest.h"

/* clang-format off */
#define PROFILE_OPERAND(field_flags) \
    { "profile", "Profile", "PROFILE", "[PROJECT/]NAME of a profile", \
      .flags = FIELD_OPERAND | (field_flags), PICK_PROFILES }
#define RESOURCE_NAME_FIELD \
    { "name", "Resource name", "NAME", \
      "It cannot be changed later (default: derived from the display name)", \
      .flags = FIELD_THEN_PROJECT, .path = "metadata.name" }
#define POSITION_OPERAND \
    { "position", "Position", "POSITION", "Its position in the list, from 1", FIELD_NUMBER, \
      FIELD_OPERAND | FIELD_REQUIRED, .least = 1, .most = INT32_MAX }
/* clang-format on */

extern const struct field profile_list_form[], profile_form[], profiles_form[],
    profile_export_form[];
extern const struct field profile_create_form[], profile_edit_form[], profile_duplicate_form[],
    profile_detect_form[], profile_move_form[], profile_migrate_form[];
