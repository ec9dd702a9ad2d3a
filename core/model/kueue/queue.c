#include "core/model/kueue/queue.h"
#include "core/base/quantity.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/workloads/workload_kind.h"

enum workload_state workload_state(const json_t *doc)
{
    if (condition_holding(doc, "Finished"))
        return WORKLOAD_FINISHED;
    if (json_is_object(doc_at(doc, "status.admission")))
        return condition_holding(doc, "Admitted") ? WORKLOAD_ADMITTED : WORKLOAD_RESERVED;
    return doc_flag(doc, "spec.active", true) ? WORKLOAD_WAITING : WORKLOAD_INACTIVE;
}

const char *workload_state_name(enum workload_state state)
{
    static const char *const names[] = { "waiting", "reserved", "admitted", "inactive",
                                         "finished" };

    return names[state];
}

const char *workload_label(struct arena *arena, const struct object *workload)
{
    return arena_printf(arena, "%s/%s", workload->id.namespace,
                        text_or(workload->owner.name, workload->id.name));
}

const char *queue_parent(const json_t *doc)
{
    return text_or(text_or(doc_text(doc, "spec.cohortName"), doc_text(doc, "spec.cohort")),
                   text_or(doc_text(doc, "spec.parentName"), doc_text(doc, "spec.parent")));
}

const char *queue_cohort_path(const json_t *doc)
{
    if (streq(doc_text(doc, "kind"), "Cohort"))
        return ends_with(doc_text(doc, "apiVersion"), "/v1alpha1") ? "spec.parent"
                                                                   : "spec.parentName";
    return ends_with(doc_text(doc, "apiVersion"), "/v1beta1") ? "spec.cohort" : "spec.cohortName";
}

bool queue_is_stopped(const json_t *doc)
{
    return !streq(text_or(doc_text(doc, "spec.stopPolicy"), "None"), "None");
}

bool queue_is_strict(const json_t *doc)
{
    return streq(doc_text(doc, "spec.queueingStrategy"), "StrictFIFO");
}

string_list queue_checks(struct arena *arena, const json_t *doc)
{
    string_list names = doc_strings(arena, doc, "spec.admissionChecks");

    doc_each(rule, doc_at(doc, "spec.admissionChecksStrategy.admissionChecks"))
        strings_add_once(arena, &names, doc_text(rule, "name"));
    return names;
}

bool queue_has_check_by(struct arena *arena, const struct cluster *cluster, const json_t *doc,
                        const char *controller)
{
    string_list names = queue_checks(arena, doc);

    vec_each(name, &names) {
        const struct object *check = cluster_find(cluster, KIND_ADMISSION_CHECK, "", *name);

        if (check && streq(doc_text(check->doc, "spec.controllerName"), controller))
            return true;
    }
    return false;
}

string_list queue_flavors(struct arena *arena, const json_t *doc)
{
    string_list names = { 0 };

    doc_each(group, doc_at(doc, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            vec_push(arena, &names, doc_text(flavor, "name"));
    return names;
}

double queue_weight(const json_t *doc)
{
    int64_t billionths;

    if (!quantity_from_json(doc_at(doc, "spec.fairSharing.weight"), QUANTITY_NANO, &billionths))
        return 1;
    return (double)billionths / 1e9;
}

json_t *queue_group_for(const json_t *doc, const char *resource)
{
    doc_each(group, doc_at(doc, "spec.resourceGroups"))
        doc_each(covered, doc_at(group, "coveredResources"))
            if (streq(text_or(json_string_value(covered), ""), resource))
                return group;
    return NULL;
}

const json_t *flavor_spec(const struct cluster *cluster, const char *name)
{
    const struct object *flavor = cluster_find(cluster, KIND_RESOURCE_FLAVOR, "", name);

    return flavor ? doc_at(flavor->doc, "spec") : NULL;
}

string_list project_queues(struct arena *arena, const struct cluster *cluster,
                           const char *namespace)
{
    struct object_span queues = cluster_within(cluster, KIND_LOCAL_QUEUE, namespace);
    string_list names = { 0 };

    vec_each(queue, &queues)
        vec_push(arena, &names, (*queue)->id.name);
    return names;
}

const struct object *project_default_queue(const struct cluster *cluster, const char *namespace)
{
    struct object_span queues = cluster_within(cluster, KIND_LOCAL_QUEUE, namespace);

    vec_each(queue, &queues)
        if (strcasecmp(doc_text((*queue)->doc, DEFAULT_QUEUE), "true") == 0)
            return *queue;
    return NULL;
}

static bool is_managed(const struct object *project)
{
    return streq(doc_text(project->doc, LABEL("kueue.openshift.io/managed")), "true");
}

bool project_requires_queue(const struct cluster *cluster, const char *namespace)
{
    const struct object *project = cluster_find(cluster, KIND_NAMESPACE, "", namespace);

    if (!project ||
        !(is_managed(project) || streq(doc_text(project->doc, LABEL("kueue-managed")), "true")))
        return false;
    /* From that release on, the operator's validator is switched off. */
    return dashboard_release(cluster) < RELEASE(3, 4);
}

bool project_refuses_unlabelled(const struct cluster *cluster, const char *namespace,
                                const struct kind *kind)
{
    if (!kind_among(kind, KINDS_NEEDING_QUEUE) || !project_requires_queue(cluster, namespace))
        return false;
    return !workload_kind_get(kind)->kueue_suspends ||
           !cluster_find(cluster, KIND_LOCAL_QUEUE, namespace, "default");
}

const char *kueue_ignores(struct arena *arena, const struct cluster *cluster, const char *namespace,
                          const struct kind *kind)
{
    const struct object *config = cluster_find(cluster, KIND_KUEUE_OPERATOR, "", "cluster");
    const struct object *project = cluster_find(cluster, KIND_NAMESPACE, "", namespace);
    const char *framework = workload_kind_get(kind)->framework;
    string_list frameworks, reasons = { 0 };

    if (!config)
        return NULL;
    frameworks = doc_strings(arena, config->doc, "spec.config.integrations.frameworks");
    if (project && !is_managed(project))
        vec_push(arena, &reasons,
                 arena_printf(arena, "project %s lacks the label kueue.openshift.io/managed=true",
                              namespace));
    if (framework && frameworks.count > 0 && !strings_contain(&frameworks, framework))
        vec_push(arena, &reasons,
                 arena_printf(
                     arena,
                     "%s is not in spec.config.integrations.frameworks of the Kueue called cluster",
                     framework));
    return text_or(strings_join(arena, &reasons, ", and "), NULL);
}
