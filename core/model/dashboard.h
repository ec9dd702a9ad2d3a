/* Where the OpenShift AI or Open Data Hub dashboard lives, and how it is configured. */
#pragma once

#include "core/model/cluster.h"

/* What these functions read. */
#define KINDS_DASHBOARD                                                                            \
    (KIND_BIT(KIND_DASHBOARD_CONFIG) | KIND_BIT(KIND_DSC_INITIALIZATION) | KIND_BIT(KIND_NAMESPACE))

/* The namespaces that a dashboard is installed in by default; NULL-ended. */
extern const char *const dashboard_usual_namespaces[];

/* The OdhDashboardConfig, or NULL. */
const struct object *dashboard_config(const struct cluster *cluster);
/* NULL if the evidence is missing or points two ways. */
const char *dashboard_namespace(const struct cluster *cluster);
