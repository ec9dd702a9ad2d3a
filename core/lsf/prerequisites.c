/* What the connector needs of the Kubernetes cluster. */
#include "core/lsf/connector.h"

#include "core/base/map.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod.h"

#include <stdlib.h>

enum { NEWEST_MINOR = 20 }; /* 1.20.15 was the last release of 1.20 */

long kubernetes_minor(const char *version)
{
    const char *dot = strchr(version, '.');

    return dot ? strtol(dot + 1, NULL, 10) : 0;
}

static void examine_node(struct findings *findings, const struct lsf_host *host,
                         const struct object *node)
{
    bool controls = labels_get(&node->labels, "node-role.kubernetes.io/control-plane") ||
                    labels_get(&node->labels, "node-role.kubernetes.io/master");

    if (host->manages && controls)
        finding_add(findings, SEVERITY_ERROR, CAUSE_LSF_HOSTS, node->id,
                    "%s is both an LSF management host and a Kubernetes control plane; they must "
                    "be separate machines",
                    host->name);
    if (!host->is_kubernetes)
        return;
    vec_each(resource, &as_node(node)->allocatable)
        if (resource->amount > 0 && is_accelerator(resource->name) &&
            !starts_with(resource->name, "nvidia.com/"))
            finding_add(findings, SEVERITY_ERROR, CAUSE_LSF_GPU_VENDOR, node->id,
                        "%s offers %s, but the connector supports only NVIDIA GPUs", node->id.name,
                        resource->name);
    if (!*host->kube_name && !streq(host->name, node->id.name))
        finding_add(findings, SEVERITY_NOTE, CAUSE_LSF_HOSTS, node->id,
                    "The host %s is the node %s; LSF may need kube_name=%s among its resources",
                    host->name, node->id.name, node->id.name);
}

/* Returns the nodes that LSF would schedule on. */
static struct string_set examine_hosts(struct plan *plan, const struct lsf_tree *tree)
{
    struct lsf_hosts hosts = lsf_hosts(tree);
    struct string_set known = { 0 }, managed = { 0 };
    string_list unknown = { 0 };

    lsf_find_nodes(plan->arena, plan->after, &hosts);
    vec_each(host, &hosts.by_name) {
        const struct object *node = host->node;

        if (!node && host->is_kubernetes)
            finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_LSF_HOSTS,
                        conf_target(tree->cluster),
                        "The host %s is tagged kubernetes, but no node has its name", host->name);
        if (!node)
            continue;
        examine_node(&plan->findings, host, node);
        set_add(plan->arena, &known, node->id.name);
        if (host->is_kubernetes)
            set_add(plan->arena, &managed, node->id.name);
    }
    cluster_each(node, plan->after, KIND_NODE)
        if (!set_has(&known, node->id.name))
            vec_push(plan->arena, &unknown, node->id.name);
    if (unknown.count > 0 && lsf_has_dynamic_hosts(tree))
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_LSF_HOSTS, conf_target(tree->cluster),
                    "Every node should be an LSF host, and these can only be dynamic ones: %s; "
                    "`lshosts` tells",
                    strings_phrase(plan->arena, &unknown, 5));
    else if (unknown.count > 0)
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_LSF_HOSTS, conf_target(tree->cluster),
                    "Every node should be an LSF host, and these are not: %s",
                    strings_phrase(plan->arena, &unknown, 5));
    return managed;
}

static void examine_schedulers(struct plan *plan, const struct lsf_tree *tree,
                               const struct string_set *managed)
{
    string_list rivals = { 0 };
    struct string_set plugins = { 0 };

    cluster_each(object, plan->after, KIND_POD) {
        const struct pod *pod = as_pod(object);

        if (!pod_holds_resources(pod) || !set_has(managed, pod->node_name))
            continue;
        if (strstr(object->id.name, "nvidia-device-plugin"))
            set_add(plan->arena, &plugins, pod->node_name);
        if (resources_get(&pod->requests, "nvidia.com/gpu") > 0 &&
            !is_lsf_scheduler(pod->scheduler))
            vec_push(plan->arena, &rivals, target_path(plan->arena, object->id));
    }
    if (rivals.count > 0) {
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_LSF_SCHEDULERS,
                    conf_target(tree->cluster),
                    "Another scheduler hands out GPUs on LSF's hosts, to %s",
                    strings_phrase(plan->arena, &rivals, 4));
        finding_remedy(&plan->findings, "Give every GPU pod schedulerName: lsf");
    }
    if (plugins.keys.count > 0)
        finding_add(
            &plan->findings, SEVERITY_WARNING, CAUSE_LSF_SCHEDULERS, conf_target(tree->cluster),
            "NVIDIA's device plugin runs on %s, where the kubelet may pick other GPUs than LSF did",
            strings_phrase(plan->arena, &plugins.keys, 4));
}

void lsf_examine_cluster(struct plan *plan, const struct lsf_tree *tree, const char *version,
                         enum severity too_new)
{
    struct error why;

    if (kubernetes_minor(version) > NEWEST_MINOR)
        finding_add(&plan->findings, too_new, CAUSE_LSF_KUBERNETES_VERSION, conf_target(tree->conf),
                    "The connector supports Kubernetes 1.20.15 or older, and this is %s", version);
    if (!cluster_require(plan->after, KINDS_LSF, &why) || !*version) {
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_SKIPPED, conf_target(tree->conf), "%s",
                    cluster_knows(plan->after, KINDS_LSF)
                        ? "The check of the Kubernetes version was skipped: it is unknown"
                        : arena_printf(plan->arena, "Checks that need the cluster were skipped: %s",
                                       why.message));
    }
    if (cluster_knows(plan->after, KIND_BIT(KIND_NODE))) {
        struct string_set managed = examine_hosts(plan, tree);

        examine_schedulers(plan, tree, &managed);
    }
}
