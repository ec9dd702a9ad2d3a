/* Where the OpenShift AI or Open Data Hub dashboard lives, and how it is configured. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/problems.h"

/* What these functions read. */
#define KINDS_DASHBOARD (KINDS_DASHBOARD_SETTINGS | KIND_BIT(KIND_NAMESPACE))
#define KINDS_DASHBOARD_SETTINGS                                                                   \
    (KIND_BIT(KIND_DASHBOARD_CONFIG) | KIND_BIT(KIND_DSC_INITIALIZATION))

/* "true" on what the dashboard shows: its projects, images and runtimes. */
#define DASHBOARD_LABEL LABEL("opendatahub.io/dashboard")

/* The namespaces that a dashboard is installed in by default; NULL-ended. */
extern const char *const dashboard_usual_namespaces[];

/* The OdhDashboardConfig, or NULL. */
const struct object *dashboard_config(const struct cluster *cluster);
/* The namespace that the dashboard's settings give, or NULL. */
const char *dashboard_stated_namespace(const struct cluster *cluster);
/* That, or else the usual one that exists. NULL if the evidence is missing or points two ways. */
const char *dashboard_namespace(const struct cluster *cluster);
#define RELEASE(major, minor) ((major)*1000 + (minor))
/* The operator's release, to compare with a RELEASE; 0 if it is unknown. */
int dashboard_release(const struct cluster *cluster);
/* Whether there is evidence of release 3.0 or later, which knows only hardware profiles. */
bool dashboard_is_third_generation(const struct cluster *cluster);
/* A list of names in the OdhDashboardConfig, without repeats; empty if there is none. */
string_list dashboard_list(struct arena *arena, const struct cluster *cluster, const char *path);
/* Whether an object of namespace `home` is offered in `project`: if it is global, or its own. */
bool dashboard_offers_in(const struct cluster *cluster, const char *home, const char *project);
/* The rules of an OdhDashboardConfig, as far as gpuadm reads it. */
void dashboard_config_check(const json_t *doc, struct problems *problems);
