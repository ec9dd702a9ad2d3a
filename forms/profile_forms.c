#include "forms/profile_forms.h"

#include "core/model/vendor.h"

static const char *const apis[] = { "accelerator", NULL };

#define API_FIELD                                                                                  \
    {                                                                                              \
        "api", "API", "API", "Which API stores the profile", FIELD_CHOICE, FIELD_BATCH_ONLY,       \
            .choices = apis                                                                        \
    }
#define NAME_FIELD                                                                                 \
    {                                                                                              \
        "name", "Resource name", "NAME",                                                           \
            "Derived from the display name if left out; it never changes", .path = "metadata.name" \
    }
#define DISPLAY_NAME_FIELD(field_flags)                                                            \
    {                                                                                              \
        "display-name", "Name", "TEXT", "What data scientists see", .flags = (field_flags),        \
                                                                    .path = "spec.displayName"     \
    }
#define CONTENT_FIELDS(identifier_flags)                                                           \
    { "identifier",                                                                                \
      "Identifier",                                                                                \
      "RESOURCE",                                                                                  \
      "The resource that nodes offer, such as nvidia.com/gpu",                                     \
      .flags = (identifier_flags),                                                                 \
      .suggest = cluster_accelerators,                                                             \
      .path = "spec.identifier" },                                                                 \
        { "description", "Description", "TEXT", "Shown below the name", .path = "description" },   \
        { "toleration",                                                                            \
          "Tolerations",                                                                           \
          "TOLERATION",                                                                            \
          "KEY[=VALUE][:EFFECT[:SECONDS]]; together they replace the list",                        \
          .flags = FIELD_REPEATED,                                                                 \
          .suggest = suggest_tolerations,                                                          \
          .path = "tolerations" },                                                                 \
        { "enabled",    "Enabled",        NULL, "Whether data scientists can pick it",             \
          FIELD_SWITCH, .initial = "true" },                                                       \
    {                                                                                              \
        "disabled", NULL, NULL, "The same as --enabled=false", FIELD_SWITCH, FIELD_BATCH_ONLY      \
    }

const struct field profile_list_form[] = { API_FIELD, { 0 } };
const struct field profile_form[] = { PROFILE_OPERAND(FIELD_REQUIRED), API_FIELD, { 0 } };
const struct field profiles_form[] = { PROFILE_OPERAND(FIELD_REQUIRED | FIELD_REPEATED),
                                       API_FIELD,
                                       { 0 } };
const struct field profile_export_form[] = { PROFILE_OPERAND(FIELD_REPEATED), API_FIELD, { 0 } };

const struct field profile_create_form[] = {
    DISPLAY_NAME_FIELD(FIELD_REQUIRED),
    CONTENT_FIELDS(FIELD_REQUIRED),
    NAME_FIELD,
    API_FIELD,
    { 0 },
};

const struct field profile_edit_form[] = {
    PROFILE_OPERAND(FIELD_REQUIRED), DISPLAY_NAME_FIELD(0), CONTENT_FIELDS(0), API_FIELD, { 0 },
};

const struct field profile_duplicate_form[] = {
    PROFILE_OPERAND(FIELD_REQUIRED),
    DISPLAY_NAME_FIELD(0),
    CONTENT_FIELDS(0),
    NAME_FIELD,
    API_FIELD,
    { 0 },
};

const struct field profile_detect_form[] = {
    { "identifier", "Identifiers", "IDENTIFIER", "Only these accelerators",
      .flags = FIELD_OPERAND | FIELD_REPEATED, .suggest = cluster_accelerators },
    { "create", "Create", NULL, "Create the proposed profiles", FIELD_SWITCH },
    API_FIELD,
    { 0 },
};
