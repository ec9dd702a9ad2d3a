#include "core/model/queue.h"

#include "core/model/names.h"
#include "core/model/resources.h"
#include "core/model/toleration.h"

const json_t *condition_named(const json_t *doc, const char *type)
{
    doc_each(condition, doc_at(doc, "status.conditions"))
        if (streq(doc_text(condition, "type"), type))
            return condition;
    return NULL;
}

const json_t *condition_holding(const json_t *doc, const char *type)
{
    const json_t *condition = condition_named(doc, type);

    return streq(doc_text(condition, "status"), "True") ? condition : NULL;
}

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

/* Manifests have no UIDs, so there the name must do. */
static bool belongs_to(const struct object *workload, const json_t *job)
{
    const char *uid = doc_text(job, "metadata.uid");
    const char *owner = text_or(
        workload->owner.uid, text_or(labels_get(&workload->labels, "kueue.x-k8s.io/job-uid"), ""));

    if (*uid && *owner)
        return streq(uid, owner);
    return streq(workload->owner.kind, doc_text(job, "kind")) &&
           streq(workload->owner.name, doc_text(job, "metadata.name"));
}

const struct object *workload_of_job(const struct cluster *cluster, const json_t *job)
{
    const char *namespace = doc_text(job, "metadata.namespace");
    const struct object *found = NULL;

    cluster_each(workload, cluster, KIND_WORKLOAD)
        if (streq(workload->id.namespace, namespace) && belongs_to(workload, job) &&
            (!found || workload->created >= found->created))
            found = workload;
    return found;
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
    return ends_with(doc_text(doc, "apiVersion"), "/v1beta1") ? "spec.cohort" : "spec.cohortName";
}

bool queue_is_stopped(const json_t *doc)
{
    return !streq(text_or(doc_text(doc, "spec.stopPolicy"), "None"), "None");
}

string_list queue_checks(struct arena *arena, const json_t *doc)
{
    string_list names = doc_strings(arena, doc, "spec.admissionChecks");

    doc_each(rule, doc_at(doc, "spec.admissionChecksStrategy.admissionChecks"))
        strings_add_once(arena, &names, doc_text(rule, "name"));
    return names;
}

json_t *queue_group_for(const json_t *doc, const char *resource)
{
    doc_each(group, doc_at(doc, "spec.resourceGroups"))
        doc_each(covered, doc_at(group, "coveredResources"))
            if (streq(text_or(json_string_value(covered), ""), resource))
                return group;
    return NULL;
}

json_t *entry_named(const json_t *array, const char *name)
{
    doc_each(entry, doc_for_walking(array))
        if (streq(doc_text(entry, "name"), name))
            return entry;
    return NULL;
}

string_list project_queues(struct arena *arena, const struct cluster *cluster,
                           const char *namespace)
{
    string_list names = { 0 };

    cluster_each(queue, cluster, KIND_LOCAL_QUEUE)
        if (streq(queue->id.namespace, namespace))
            vec_push(arena, &names, queue->id.name);
    return names;
}

const struct object *project_default_queue(const struct cluster *cluster, const char *namespace)
{
    cluster_each(queue, cluster, KIND_LOCAL_QUEUE)
        if (streq(queue->id.namespace, namespace) &&
            strcasecmp(doc_text(queue->doc, DEFAULT_QUEUE), "true") == 0)
            return queue;
    return NULL;
}

bool project_requires_queue(const struct cluster *cluster, const char *namespace)
{
    const struct object *project = cluster_find(cluster, KIND_NAMESPACE, "", namespace);

    return project && (streq(doc_text(project->doc, LABEL("kueue.openshift.io/managed")), "true") ||
                       streq(doc_text(project->doc, LABEL("kueue-managed")), "true"));
}

static void check_reference(struct problems *problems, const json_t *doc, const char *path)
{
    const char *complaint = name_complaint(problems->arena, NAME_SUBDOMAIN, doc_text(doc, path));

    if (check_required(problems, doc, path, JSON_STRING) && complaint)
        problem_add(problems, path, "%s", complaint);
}

static void check_quota(struct problems *problems, const json_t *doc, const char *path)
{
    static const char *const keys[] = { "nominalQuota", "borrowingLimit", "lendingLimit" };
    const json_t *quota = doc_at(doc, path);
    const char *resource = doc_text(quota, "name");
    int64_t amounts[COUNT_OF(keys)] = { 0 };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *field = problem_path(problems, path, keys[i]);

        if (i > 0 && !doc_at(quota, keys[i]))
            continue;
        if (!amount_from_json(resource, doc_at(quota, keys[i]), &amounts[i]) || amounts[i] < 0)
            problem_add(problems, field,
                        "the %s of %s must be a quantity that is not negative, such as 8 or 64Gi",
                        keys[i], resource);
        else if (i > 0 && !*queue_parent(doc))
            problem_add(problems, field, "the %s of %s needs the queue to be in a cohort", keys[i],
                        resource);
    }
    if (amounts[2] > amounts[0])
        problem_add(problems, problem_path(problems, path, keys[2]),
                    "the lendingLimit of %s is above its nominalQuota", resource);
}

static void check_flavor_quotas(struct problems *problems, const json_t *doc, const char *path,
                                const string_list *covered)
{
    string_list listed = { 0 };

    check_reference(problems, doc, problem_path(problems, path, "name"));
    doc_each(quota, doc_at(doc_at(doc, path), "resources")) {
        vec_push(problems->arena, &listed, doc_text(quota, "name"));
        check_quota(problems, doc,
                    arena_printf(problems->arena, "%s.resources[%zu]", path, quota_index));
    }
    if (!streq(strings_join(problems->arena, &listed, ","),
               strings_join(problems->arena, covered, ",")))
        problem_add(problems, problem_path(problems, path, "resources"),
                    "must list the group's coveredResources, in their order");
}

void cluster_queue_check(const json_t *doc, struct problems *problems)
{
    struct arena *arena = problems->arena;
    string_list flavors = { 0 };

    check_metadata(problems, doc);
    if (*queue_parent(doc))
        check_reference(problems, doc, queue_cohort_path(doc));
    check_optional(problems, doc, "spec.resourceGroups", JSON_ARRAY);
    doc_each(group, doc_at(doc, "spec.resourceGroups")) {
        const char *path = arena_printf(arena, "spec.resourceGroups[%zu]", group_index);
        string_list covered = doc_strings(arena, group, "coveredResources");

        vec_each(resource, &covered) {
            if (name_complaint(arena, NAME_LABEL_KEY, *resource))
                problem_add(problems, path, "\"%s\" is not the name of a resource", *resource);
            else if (queue_group_for(doc, *resource) != group)
                problem_add(problems, path, "%s is covered by two resource groups", *resource);
        }
        doc_each(flavor, doc_at(group, "flavors")) {
            if (strings_contain(&flavors, doc_text(flavor, "name")))
                problem_add(problems, path,
                            "the flavor %s is listed twice; it can serve only one resource group",
                            doc_text(flavor, "name"));
            vec_push(arena, &flavors, doc_text(flavor, "name"));
            check_flavor_quotas(problems, doc,
                                arena_printf(arena, "%s.flavors[%zu]", path, flavor_index),
                                &covered);
        }
    }
}

void local_queue_check(const json_t *doc, struct problems *problems)
{
    check_metadata(problems, doc);
    check_reference(problems, doc, "spec.clusterQueue");
}

void flavor_check(const json_t *doc, struct problems *problems)
{
    check_metadata(problems, doc);
    check_selector(problems, doc, "spec.nodeLabels");
    tolerations_check(problems, doc, "spec.tolerations");
}
