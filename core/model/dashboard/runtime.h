/* Serving runtimes: Templates around a ServingRuntime on OpenShift, and KServe's own kinds
 * elsewhere. */
#pragma once

#include "core/model/dashboard/catalog.h"

#define KINDS_RUNTIME                                                                              \
    (KIND_BIT(KIND_TEMPLATE) | KIND_BIT(KIND_SERVING_RUNTIME) |                                    \
     KIND_BIT(KIND_CLUSTER_SERVING_RUNTIME))

/* On the ServingRuntime. */
#define RUNTIME_NAME ANNOTATION("openshift.io/display-name")
/* On the Template. */
#define RUNTIME_PLATFORMS ANNOTATION("opendatahub.io/modelServingSupport")
#define RUNTIME_PROTOCOL ANNOTATION("opendatahub.io/apiProtocol")
#define RUNTIME_MODEL_TYPES ANNOTATION("opendatahub.io/model-type")
#define RUNTIME_ACCEPTED ANNOTATION("opendatahub.io/unsupported-status-accepted")
/* In the OdhDashboardConfig. */
#define RUNTIMES_DISABLED "spec.templateDisablement"
#define RUNTIME_ORDER "spec.templateOrder"

extern const struct catalog_type runtime_type;

bool runtime_is_template(const json_t *doc);
/* The ServingRuntime within a Template, or else `doc` itself. NULL for an empty Template. */
json_t *runtime_inner(const json_t *doc);
/* An annotation of the ServingRuntime, or else of its Template; "" if neither has it. */
const char *runtime_annotation(const json_t *doc, const char *path);
/* Marked as unsupported, and not accepted all the same; that keeps it off. */
bool runtime_needs_consent(const json_t *doc);
/* A fresh Template around a copy of `inner`, without a namespace; owned by `arena`. */
json_t *runtime_wrap(struct arena *arena, const json_t *inner);

/* The hooks of struct kind, for all three kinds. */
void runtime_check(const json_t *doc, struct problems *problems);
const char *runtime_name(const json_t *doc);
const char *runtime_display_name(const json_t *doc);
