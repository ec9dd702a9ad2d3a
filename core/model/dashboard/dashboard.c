#include "core/model/dashboard/dashboard.h"

#include "core/base/map.h"
#include "core/base/numbers.h"

#include <stdlib.h>

const char *const dashboard_usual_namespaces[] = { "redhat-ods-applications", "opendatahub", NULL };

static const char *configured_namespace(const struct cluster *cluster)
{
    cluster_each(object, cluster, KIND_DSC_INITIALIZATION)
        if (*doc_text(object->doc, "spec.applicationsNamespace"))
            return doc_text(object->doc, "spec.applicationsNamespace");
    return NULL;
}

const struct object *dashboard_config(const struct cluster *cluster)
{
    const char *namespace = configured_namespace(cluster);
    const struct object *found = NULL;

    cluster_each(object, cluster, KIND_DASHBOARD_CONFIG) {
        if (!streq(object->id.name, "odh-dashboard-config") ||
            (namespace && !streq(namespace, object->id.namespace)))
            continue;
        if (found)
            return NULL;
        found = object;
    }
    return found;
}

const char *dashboard_stated_namespace(const struct cluster *cluster)
{
    const struct object *config = dashboard_config(cluster);

    return text_or(config ? config->id.namespace : NULL, configured_namespace(cluster));
}

const char *dashboard_namespace(const struct cluster *cluster)
{
    const char *found = dashboard_stated_namespace(cluster);

    if (found)
        return found;
    for (const char *const *usual = dashboard_usual_namespaces; *usual; usual++) {
        if (!cluster_has_namespace(cluster, *usual))
            continue;
        if (found)
            return NULL;
        found = *usual;
    }
    return found;
}

int dashboard_release(const struct cluster *cluster)
{
    cluster_each(object, cluster, KIND_DSC_INITIALIZATION) {
        const char *text = doc_text(object->doc, "status.release.version");
        char *rest;
        long major = strtol(text + (*text == 'v'), &rest, 10);

        if (major > 0 && major < 1000 && *rest == '.')
            return RELEASE((int)major, (int)clamp_int64(strtol(rest + 1, NULL, 10), 0, 999));
    }
    return 0;
}

bool dashboard_is_third_generation(const struct cluster *cluster)
{
    cluster_each(object, cluster, KIND_DSC_INITIALIZATION) {
        const char *release = doc_text(object->doc, "status.release.version");

        if (*release ? strtol(release, NULL, 10) >= 3
                     : ends_with(doc_text(object->doc, "apiVersion"), "/v2"))
            return true;
    }
    /* Its operator installs this profile. */
    cluster_each(object, cluster, KIND_HARDWARE_PROFILE)
        if (streq(object->id.name, "default-profile") &&
            ends_with(doc_text(object->doc, "apiVersion"), "/v1"))
            return true;
    return false;
}

string_list dashboard_list(struct arena *arena, const struct cluster *cluster, const char *path)
{
    const struct object *config = dashboard_config(cluster);
    string_list stored = doc_strings(arena, config ? config->doc : NULL, path);

    return strings_distinct(arena, &stored);
}

bool dashboard_offers_in(const struct cluster *cluster, const char *home, const char *project)
{
    return !*home || streq(home, project) ||
           streq(home, text_or(dashboard_namespace(cluster), home));
}

void dashboard_config_check(const json_t *doc, struct problems *problems)
{
    static const char *const lists[] = { "spec.templateOrder", "spec.templateDisablement",
                                         "spec.hardwareProfileOrder", "spec.notebookSizes",
                                         "spec.modelServerSizes" };

    check_metadata(problems, doc);
    check_top_level(problems, doc);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        check_optional(problems, doc, lists[i], JSON_ARRAY);
}
