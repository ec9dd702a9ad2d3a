#include "forms/toleration_forms.h"

#include "forms/profile_forms.h"

static const char *const operators[] = { "Equal", "Exists", NULL };
static const char *const effects[] = { "None", "NoSchedule", "PreferNoSchedule", "NoExecute",
                                       NULL };

/* clang-format off */
#define WHICH_OPERAND \
    { "which", "Toleration", "WHICH", \
      "A position from 1, or a KEY[:EFFECT] that matches exactly one", \
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_DEPENDENT, \
      .kinds = KINDS_PROFILE | KINDS_DASHBOARD }
#define TOLERATION_FIELDS \
    { "key", "Key", "KEY", "The taint's key", PICK_TAINT_KEYS, .path = "].key" }, \
    { "operator", "Operator", "OPERATOR", "Equal matches one value, Exists any", FIELD_CHOICE, \
      .initial = "Equal", .choices = operators, .path = "].operator" }, \
    { "value", "Value", "VALUE", "The taint's value, with Equal", PICK_TAINT_VALUES, \
      .path = "].value", .when = "operator=Equal" }, \
    { "effect", "Effect", "EFFECT", "None matches every effect", FIELD_CHOICE, .initial = "None", \
      .choices = effects, .path = "].effect" }, \
    { "seconds", "Seconds", "SECONDS", \
      "How long a pod stays after a NoExecute taint appears, or forever", .initial = "forever", \
      .path = "].tolerationSeconds", .when = "effect=NoExecute" }, \
    { "toleration", NULL, "TOLERATION", "The whole toleration, as KEY[=VALUE][:EFFECT[:SECONDS]]", \
      .flags = FIELD_BATCH_ONLY, PICK_TOLERATIONS }
/* clang-format on */

const struct field toleration_list_form[] = { PROFILE_OPERAND(0), { 0 } };
const struct field toleration_form[] = { PROFILE_OPERAND(FIELD_REQUIRED), WHICH_OPERAND, { 0 } };
const struct field toleration_add_form[] = { PROFILE_OPERAND(FIELD_REQUIRED),
                                             TOLERATION_FIELDS,
                                             { 0 } };
const struct field toleration_edit_form[] = {
    PROFILE_OPERAND(FIELD_REQUIRED), WHICH_OPERAND, TOLERATION_FIELDS, { 0 }
};
