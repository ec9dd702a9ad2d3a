/* The health of queues and projects. */
#include "core/diagnose/queue/queue_health.h"

#include "core/base/map.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile.h"

void advise_activation(const struct quota_tree *tree, const struct quota_node *queue,
                       struct findings *findings)
{
    const json_t *active = condition_named(queue->object->doc, "Active");
    string_list flavors = cluster_names(findings->arena, tree->cluster, KIND_RESOURCE_FLAVOR);
    const char *near =
        queue->missing_flavor ? strings_nearest(&flavors, queue->missing_flavor) : NULL;

    if (streq(doc_text(active, "status"), "False"))
        finding_evidence(findings, "ClusterQueue %s: %s", queue->name, doc_text(active, "message"));
    if (near) {
        finding_remedy(findings, "Correct the flavor's name in the queue: it probably means %s",
                       near);
    } else if (queue->missing_flavor) {
        finding_remedy(findings, "Create the flavor, with the labels and tolerations of its nodes");
        finding_fix(findings, FIX_CREATE_FLAVOR, queue->missing_flavor);
    } else if (queue_is_stopped(queue->object->doc)) {
        finding_remedy(findings, "Resume it");
        finding_fix(findings, FIX_RESUME_QUEUE, "clusterqueue", queue->name);
    } else {
        finding_remedy(findings, "Fix the objects that the queue refers to, or use another queue");
    }
}

/* A ClusterQueue that one other project uses, and no more, is that team's own. */
static bool is_open_to(struct arena *arena, const struct cluster *cluster,
                       const struct object *queue, const char *namespace)
{
    struct selector selector = selector_decode(arena, doc_at(queue->doc, "spec.namespaceSelector"));
    label_map labels = namespace_labels(arena, cluster, namespace);
    const char *user = NULL;

    if (!selector_matches_labels(&selector, &labels))
        return false;
    cluster_each(local, cluster, KIND_LOCAL_QUEUE) {
        if (!streq(doc_text(local->doc, "spec.clusterQueue"), queue->id.name))
            continue;
        if (user && !streq(user, local->id.namespace))
            return true;
        user = local->id.namespace;
    }
    return !user || selector.requirements.count > 0;
}

/* The ClusterQueue that the project's other queues use, or the only one if it may use that; else
 * NULL. */
static const char *obvious_cluster_queue(struct arena *arena, const struct cluster *cluster,
                                         const char *namespace)
{
    struct object_span queues = cluster_within(cluster, KIND_LOCAL_QUEUE, namespace);
    const char *found = NULL;

    vec_each(queue, &queues) {
        if (found && !streq(found, doc_text((*queue)->doc, "spec.clusterQueue")))
            return NULL;
        found = doc_text((*queue)->doc, "spec.clusterQueue");
    }
    if (!found && cluster_count(cluster, KIND_CLUSTER_QUEUE) == 1 &&
        is_open_to(arena, cluster, cluster_items(cluster, KIND_CLUSTER_QUEUE)[0], namespace))
        return cluster_items(cluster, KIND_CLUSTER_QUEUE)[0]->id.name;
    return found;
}

void advise_local_queue(const struct cluster *cluster, const char *namespace, const char *name,
                        struct findings *findings)
{
    struct arena *arena = findings->arena;
    string_list names = project_queues(arena, cluster, namespace);
    const char *above = obvious_cluster_queue(arena, cluster, namespace);

    if (!*name && names.count > 0) {
        finding_remedy(findings,
                       "Make %s the default, or set local_queue in the cluster's configuration",
                       strings_join(arena, &names, " or "));
        finding_fix(findings, FIX_SET_DEFAULT_QUEUE, namespace, names.items[0]);
        return;
    }
    finding_remedy(findings, "Create the LocalQueue %s, with `queue create`",
                   text_or(name, "default"));
    if (above && *name)
        finding_fix(findings, FIX_CREATE_LOCAL_QUEUE, namespace, name, above);
    else if (above)
        finding_fix(findings, FIX_CREATE_DEFAULT_QUEUE, namespace, above);
}

static void examine_cluster_queue(const struct quota_tree *tree, const struct quota_node *queue,
                                  struct findings *findings)
{
    const json_t *doc = queue->object->doc;

    if (queue->fault) {
        /* Stopping a queue is something that one means to do. */
        finding_add(findings,
                    queue_is_stopped(doc) && !queue->missing_flavor ? SEVERITY_WARNING
                                                                    : SEVERITY_ERROR,
                    CAUSE_QUEUE_INACTIVE, queue->object->id, "ClusterQueue %s is inactive: it %s",
                    queue->name, queue->fault);
        advise_activation(tree, queue, findings);
    } else if (!json_is_object(doc_at(doc, "spec.namespaceSelector"))) {
        finding_add(findings, SEVERITY_WARNING, CAUSE_QUEUE_INACTIVE, queue->object->id,
                    "ClusterQueue %s has no namespaceSelector, so it serves no project",
                    queue->name);
        finding_remedy(findings, "Say which may use it, with `queue edit --projects`");
    }
}

void examine_queue(const struct quota_tree *tree, const struct object *queue,
                   struct findings *findings)
{
    const char *above = doc_text(queue->doc, "spec.clusterQueue"),
               *subject = target_text(findings->arena, queue->id);
    string_list names;

    if (object_is(queue, KIND_CLUSTER_QUEUE)) {
        examine_cluster_queue(tree, quota_tree_queue(tree, queue->id.name), findings);
    } else if (queue_is_stopped(queue->doc)) {
        finding_add(findings, SEVERITY_WARNING, CAUSE_QUEUE_INACTIVE, queue->id,
                    "%s is stopped (stopPolicy %s)", subject,
                    doc_text(queue->doc, "spec.stopPolicy"));
        finding_remedy(findings, "Resume it");
        finding_fix(findings, FIX_RESUME_QUEUE, "localqueue",
                    target_path(findings->arena, queue->id));
    } else if (!quota_tree_queue(tree, above) &&
               cluster_knows(tree->cluster, KIND_BIT(KIND_CLUSTER_QUEUE))) {
        names = cluster_names(findings->arena, tree->cluster, KIND_CLUSTER_QUEUE);
        finding_add(findings, SEVERITY_ERROR, CAUSE_QUEUE_MISSING, queue->id,
                    "%s points to the ClusterQueue %s, which does not exist%s", subject, above,
                    did_you_mean(findings->arena, &names, above));
        finding_remedy(findings, "Create that ClusterQueue, or create the LocalQueue again: its "
                                 "target cannot be edited");
    }
}

static bool is_data_science_project(const struct cluster *cluster, const char *namespace)
{
    const struct object *project = cluster_find(cluster, KIND_NAMESPACE, "", namespace);

    return project && streq(doc_text(project->doc, DASHBOARD_LABEL), "true");
}

/* Someone who has `asked` about this project probably has trouble in it. */
static void examine_default(const struct cluster *cluster, const char *namespace, bool asked,
                            struct findings *findings)
{
    string_list names = project_queues(findings->arena, cluster, namespace);
    struct target target = namespace_target(namespace);
    bool needs = names.count > 0 || project_requires_queue(cluster, namespace);
    bool might = cluster_count(cluster, KIND_CLUSTER_QUEUE) > 0 &&
                 (asked || is_data_science_project(cluster, namespace));
    enum severity severity = asked && needs ? SEVERITY_ERROR : SEVERITY_WARNING;

    if (project_default_queue(cluster, namespace) || !(needs || might) ||
        (names.count == 0 && !cluster_knows(cluster, KIND_BIT(KIND_LOCAL_QUEUE))))
        return;
    /* Kueue itself then has a default, and only the SDK does not. */
    if (strings_contain(&names, "default"))
        severity = SEVERITY_NOTE;
    if (names.count == 0)
        finding_add(findings, severity, CAUSE_QUEUE_NO_DEFAULT, target,
                    "Project %s has no LocalQueue, so no default queue either", namespace);
    else
        finding_add(findings, severity, CAUSE_QUEUE_NO_DEFAULT, target,
                    "Project %s has no default queue: the annotation kueue.x-k8s.io/default-queue "
                    "is not true on %s",
                    namespace, strings_phrase(findings->arena, &names, 4));
    finding_evidence(findings, "The CodeFlare SDK fails there unless the user names a queue");
    if (project_requires_queue(cluster, namespace) && !strings_contain(&names, "default"))
        finding_evidence(findings, "The project is managed by Kueue, so workloads without the "
                                   "label kueue.x-k8s.io/queue-name are refused");
    advise_local_queue(cluster, namespace, "", findings);
}

void examine_project_queues(const struct cluster *cluster, const char *namespace,
                            struct findings *findings)
{
    const struct quota_tree *tree = quota_tree_new(findings->arena, cluster, true);
    string_list seen = { 0 };

    cluster_each(queue, cluster, KIND_LOCAL_QUEUE) {
        const struct quota_node *above =
            quota_tree_queue(tree, doc_text(queue->doc, "spec.clusterQueue"));

        if (!streq(queue->id.namespace, namespace))
            continue;
        examine_queue(tree, queue, findings);
        if (above && !strings_contain(&seen, above->name)) {
            vec_push(findings->arena, &seen, above->name);
            examine_cluster_queue(tree, above, findings);
        }
    }
    examine_default(cluster, namespace, true, findings);
    if (project_requires_queue(cluster, namespace) && project_default_queue(cluster, namespace) &&
        !cluster_find(cluster, KIND_LOCAL_QUEUE, namespace, "default")) {
        finding_add(findings, SEVERITY_NOTE, CAUSE_QUEUE_NO_DEFAULT, namespace_target(namespace),
                    "Project %s is managed by Kueue, so workloads without the label "
                    "kueue.x-k8s.io/queue-name are refused",
                    namespace);
        finding_remedy(
            findings,
            "Label them. A LocalQueue called default serves jobs, but not workbenches and models");
    }
}

static void examine_profile_queues(const struct cluster *cluster, struct findings *findings)
{
    profile_list profiles = cluster_profiles(findings->arena, cluster);
    struct string_set names = { 0 };

    cluster_each(queue, cluster, KIND_LOCAL_QUEUE)
        set_add(findings->arena, &names, queue->id.name);
    vec_each(profile, &profiles) {
        if (!profile->enabled || !*profile->queue || set_has(&names, profile->queue))
            continue;
        finding_add(findings, SEVERITY_WARNING, CAUSE_QUEUE_MISSING, profile->object->id,
                    "Profile \"%s\" names the LocalQueue %s, which no project has%s",
                    profile->display_name, profile->queue,
                    did_you_mean(findings->arena, &names.keys, profile->queue));
        finding_remedy(findings, "Correct the name, or create that queue in each project");
    }
}

void examine_queues(const struct cluster *cluster, struct findings *findings)
{
    const struct quota_tree *tree = quota_tree_new(findings->arena, cluster, true);
    struct string_set projects = { 0 };

    cluster_each(namespace, cluster, KIND_NAMESPACE)
        set_add(findings->arena, &projects, namespace->id.name);
    vec_each(queue, &tree->queues)
        examine_cluster_queue(tree, *queue, findings);
    cluster_each(queue, cluster, KIND_LOCAL_QUEUE) {
        examine_queue(tree, queue, findings);
        set_add(findings->arena, &projects, queue->id.namespace);
    }
    vec_each(project, &projects.keys)
        examine_default(cluster, *project, false, findings);
    if (cluster_knows(cluster, KIND_BIT(KIND_LOCAL_QUEUE)))
        examine_profile_queues(cluster, findings);
}
