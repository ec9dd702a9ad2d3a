#include "forms/profile_forms.h"

static const char *const apis[] = { "accelerator", "hardware", "hardware-legacy", NULL };
static const char *const visibilities[] = { "everywhere", "workbench", "model-serving", NULL };

/* clang-format off */
#define API_CHOICE(field_flags, condition) \
    { "api", "API", "API", "Which API stores the profile", FIELD_CHOICE, (field_flags), \
      .choices = apis, .when = (condition) }
/* Where it only tells namesakes apart, as a prefix of the operand does too. */
#define API_FIELD API_CHOICE(FIELD_BATCH_ONLY, NULL)
#define IF_HARDWARE "api=hardware|hardware-legacy"
#define DISPLAY_NAME_FIELD \
    { "display-name", "Name", "TEXT", "What data scientists see", .path = "spec.displayName" }
#define CONTENT_FIELDS \
    { "identifier", "Identifier", "RESOURCE", \
      "The resource that nodes offer, such as nvidia.com/gpu", PICK_ACCELERATORS, \
      .path = "spec.identifier" }, \
    { "description", "Description", "TEXT", "Shown below the name", .path = "description" }, \
    { "toleration", "Tolerations", "TOLERATION", \
      "KEY[=VALUE][:EFFECT[:SECONDS]]; these replace the list", .flags = FIELD_REPEATED, \
      PICK_TOLERATIONS, .path = "tolerations", .when = "!queue" }, \
    { "enabled", "Enabled", NULL, "Whether data scientists can pick it", FIELD_SWITCH, \
      .initial = "true" }, \
    { "disabled", NULL, NULL, "The same as --enabled=false", FIELD_SWITCH, FIELD_BATCH_ONLY }
#define HARDWARE_FIELDS \
    { "count", "Count", "RANGE", "Hardware API: accelerators, as MIN:DEFAULT[:MAX] or DEFAULT", \
      .when = IF_HARDWARE }, \
    { "cpu", "CPU", "RANGE", "Hardware API: cores, such as 1:2:4", .when = IF_HARDWARE }, \
    { "memory", "Memory", "RANGE", "Hardware API: such as 2Gi:4Gi:8Gi", .when = IF_HARDWARE }, \
    { "resource", "Other resources", "NAME=RANGE", "Hardware API: any resource; NAME= removes it", \
      .flags = FIELD_REPEATED, .when = IF_HARDWARE }, \
    { "node-selector", "Node selector", "KEY=VALUE", \
      "Hardware API: these replace the selector", .flags = FIELD_REPEATED, PICK_NODE_LABELS, \
      .path = "nodeSelector", .when = IF_HARDWARE " !queue" }, \
    { "queue", "Queue", "NAME", \
      "Hardware API: a LocalQueue, in place of tolerations and selector", PICK_LOCAL_QUEUES, \
      .path = "localQueueName", .when = "api=hardware" }, \
    { "priority-class", "Priority", "NAME", \
      "Hardware API: the workload priority class in that queue", \
      .kinds = KIND_BIT(KIND_WORKLOAD_PRIORITY), .when = "api=hardware queue" }, \
    { "visibility", "Visibility", "WHERE", "Hardware API: where it is offered", FIELD_CHOICE, \
      .initial = "everywhere", .choices = visibilities, .when = IF_HARDWARE }
/* clang-format on */

const struct field profile_list_form[] = { API_FIELD, { 0 } };
const struct field profile_form[] = { PROFILE_OPERAND(FIELD_REQUIRED), API_FIELD, { 0 } };
const struct field profiles_form[] = { PROFILE_OPERAND(FIELD_REQUIRED | FIELD_REPEATED),
                                       API_FIELD,
                                       { 0 } };
const struct field profile_export_form[] = { PROFILE_OPERAND(FIELD_REPEATED), API_FIELD, { 0 } };

const struct field profile_create_form[] = {
    DISPLAY_NAME_FIELD,
    CONTENT_FIELDS,
    RESOURCE_NAME_FIELD,
    API_CHOICE(0, NULL),
    HARDWARE_FIELDS,
    { "for-image", "For image", "IMAGE", "Take the identifier from this image's recommendation",
      .flags = FIELD_LEADS, PICK_IMAGES },
    { 0 },
};

const struct field profile_edit_form[] = {
    PROFILE_OPERAND(FIELD_REQUIRED),
    DISPLAY_NAME_FIELD,
    CONTENT_FIELDS,
    HARDWARE_FIELDS,
    API_FIELD,
    { 0 },
};

const struct field profile_duplicate_form[] = {
    PROFILE_OPERAND(FIELD_REQUIRED),
    DISPLAY_NAME_FIELD,
    CONTENT_FIELDS,
    RESOURCE_NAME_FIELD,
    HARDWARE_FIELDS,
    API_FIELD,
    { 0 },
};

const struct field profile_detect_form[] = {
    { "identifier", "Identifiers", "IDENTIFIER", "Only these accelerators",
      .flags = FIELD_OPERAND | FIELD_REPEATED, PICK_ACCELERATORS },
    { "create", "Create", NULL, "Create the proposed profiles", FIELD_SWITCH },
    API_CHOICE(0, "create"),
    { 0 },
};

const struct field profile_move_form[] = {
    PROFILE_OPERAND(FIELD_REQUIRED), POSITION_OPERAND, API_FIELD, { 0 }
};

const struct field profile_migrate_form[] = {
    PROFILE_OPERAND(FIELD_REPEATED),
    { "all", "All", NULL, "Every profile of the older APIs", FIELD_SWITCH },
    { "sizes", "Sizes", NULL, "Also the configured notebook and model server sizes", FIELD_SWITCH },
    { "notebooks", "Notebooks", NULL, "Also point Notebooks at the new profiles", FIELD_SWITCH },
    API_FIELD,
    { 0 },
};
