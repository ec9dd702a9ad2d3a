#include "forms/catalog_forms.h"

#include "forms/general_forms.h"
#include "forms/profile_forms.h"

static const char *const platforms[] = { "single", "multi", "both", NULL };
static const char *const protocols[] = { "REST", "gRPC", NULL };
static const char *const model_types[] = { "any", "predictive", "generative", "both", NULL };

/* clang-format off */
#define IMAGE_OPERAND(field_flags) \
    { "image", "Image", "IMAGE", "[PROJECT/]NAME of an image", \
      .flags = FIELD_OPERAND | (field_flags), PICK_IMAGES }
#define RUNTIME_OPERAND(field_flags) \
    { "runtime", "Runtime", "RUNTIME", "[PROJECT/]NAME of a runtime", \
      .flags = FIELD_OPERAND | (field_flags), PICK_RUNTIMES }
#define RECOMMEND_FIELD(field_flags) \
    { "recommend", "Accelerators", "IDENTIFIER", \
      "Accelerators to recommend; these replace the list, and \"\" empties it", \
      .flags = FIELD_REPEATED | (field_flags), PICK_IDENTIFIERS }
#define IMAGE_NAME_FIELD(field_flags) \
    { "display-name", "Name", "TEXT", "What data scientists see", .flags = (field_flags) }
#define IMAGE_FIELDS \
    { "description", "Description", "TEXT", "Shown below the name" }, \
    RECOMMEND_FIELD(0), \
    { "software", "Software", "NAME=VERSION", \
      "Software in the first tag; these replace the list", .flags = FIELD_REPEATED }, \
    { "package", "Packages", "NAME=VERSION", \
      "Packages in the first tag; these replace the list", .flags = FIELD_REPEATED }
#define RUNTIME_FIELDS(yaml_flags) \
    { "platform", "Platform", "PLATFORM", \
      "Single-model or multi-model serving; the default follows spec.multiModel", FIELD_CHOICE, \
      .choices = platforms, .when = "template" }, \
    { "protocol", "Protocol", "PROTOCOL", "The API protocol of the models (default: REST)", \
      FIELD_CHOICE, .choices = protocols, .when = "template" }, \
    { "model-type", "Model type", "TYPE", "The types of model that it serves", FIELD_CHOICE, \
      .choices = model_types, .when = "template" }, \
    { "display-name", NULL, "TEXT", "What data scientists see", .flags = FIELD_BATCH_ONLY }, \
    { "filename", "From a file", "PATH", "The ServingRuntime or its Template; - for standard input", \
      FIELD_PATH, .letter = 'f' }, \
    KUSTOMIZE_FIELD, \
    { "yaml", "YAML", "TEXT", "The ServingRuntime or its Template, as YAML text", FIELD_DOCUMENT, \
      (yaml_flags), .when = "!filename" }
/* clang-format on */

const struct field image_form[] = { IMAGE_OPERAND(FIELD_REQUIRED), { 0 } };
const struct field images_form[] = { IMAGE_OPERAND(FIELD_REQUIRED | FIELD_REPEATED), { 0 } };
const struct field image_export_form[] = { IMAGE_OPERAND(FIELD_REPEATED), { 0 } };
const struct field image_edit_form[] = {
    IMAGE_OPERAND(FIELD_REQUIRED), IMAGE_NAME_FIELD(0), IMAGE_FIELDS, { 0 }
};
const struct field image_recommend_form[] = { IMAGE_OPERAND(FIELD_REQUIRED),
                                              RECOMMEND_FIELD(FIELD_OPERAND),
                                              { 0 } };

const struct field image_import_form[] = {
    { "location", "Location", "REFERENCE", "HOST/PATH[:TAG][@DIGEST]; it cannot be changed later",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, .path = "from.name" },
    IMAGE_NAME_FIELD(FIELD_REQUIRED),
    IMAGE_FIELDS,
    RESOURCE_NAME_FIELD,
    { 0 },
};

const struct field runtime_form[] = { RUNTIME_OPERAND(FIELD_REQUIRED), { 0 } };
const struct field runtimes_form[] = { RUNTIME_OPERAND(FIELD_REQUIRED | FIELD_REPEATED), { 0 } };
const struct field runtime_export_form[] = { RUNTIME_OPERAND(FIELD_REPEATED), { 0 } };
const struct field runtime_add_form[] = { RUNTIME_FIELDS(FIELD_THEN_PROJECT), { 0 } };
const struct field runtime_edit_form[] = { RUNTIME_OPERAND(FIELD_REQUIRED),
                                           RUNTIME_FIELDS(0),
                                           { 0 } };
const struct field runtime_move_form[] = { RUNTIME_OPERAND(FIELD_REQUIRED),
                                           POSITION_OPERAND,
                                           { 0 } };
const struct field runtime_recommend_form[] = { RUNTIME_OPERAND(FIELD_REQUIRED),
                                                RECOMMEND_FIELD(FIELD_OPERAND),
                                                { 0 } };

const struct field runtime_enable_form[] = {
    RUNTIME_OPERAND(FIELD_REQUIRED | FIELD_REPEATED),
    { "accept-unsupported", "Unsupported", NULL, "Accept that the vendor does not support it",
      FIELD_SWITCH },
    { 0 },
};

const struct field runtime_duplicate_form[] = {
    RUNTIME_OPERAND(FIELD_REQUIRED),
    { "name", NULL, "NAME", "The copy's name (default: the original name with -copy)",
      .flags = FIELD_BATCH_ONLY },
    RUNTIME_FIELDS(FIELD_THEN_PROJECT),
    { 0 },
};

const struct field compatibility_form[] = {
    { "of", "Of", "image|runtime", "Only images, or only runtimes", FIELD_CHOICE, FIELD_OPERAND,
      .choices = (const char *const[]){ "image", "runtime", NULL } },
    { "name", "Name", "NAME", "Only this one, with the reason for each profile",
      .flags = FIELD_OPERAND | FIELD_DEPENDENT,
      .kinds = KINDS_IMAGE | KINDS_RUNTIME | KINDS_DASHBOARD },
    { 0 },
};
