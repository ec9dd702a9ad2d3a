/* What is wrong with a cluster's settings, whether or not anything is stuck on it yet. */
#include "core/diagnose/audit/audit.h"

#include "core/base/quantity.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/diagnose/audit/settings_health.h"
#include "core/diagnose/audit/sharing_health.h"
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/node.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/diagnose/queue/quota_health.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/operator.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"

static void audit_unprofiled(const struct cluster *cluster, struct findings *findings)
{
    profile_list profiles = cluster_profiles(findings->arena, cluster);
    string_list covered = { 0 };

    if (!cluster_knows_profiles(cluster))
        return;
    vec_each(profile, &profiles)
        vec_each(identifier, &profile->accelerators)
            strings_add_once(findings->arena, &covered, *identifier);
    cluster_each(object, cluster, KIND_NODE) {
        resource_list offered = accelerators_among(findings->arena, &as_node(object)->allocatable);

        vec_each(resource, &offered) {
            if (strings_contain(&covered, resource->name))
                continue;
            vec_push(findings->arena, &covered, resource->name);
            finding_add(findings, SEVERITY_WARNING, CAUSE_NO_PROFILE, object->id,
                        "%s offers %s, but no profile does, so nobody can pick it", object->id.name,
                        resource->name);
            finding_fix(findings, FIX_DETECT_PROFILES, NULL);
        }
    }
}

/* A node that is down is no matter of settings. */
static void audit_nodes(const struct cluster *cluster, struct findings *findings)
{
    struct arena scratch = { 0 };
    struct diagnoser *diagnoser = NULL;
    struct findings found = { .arena = &scratch };

    cluster_each(object, cluster, KIND_NODE) {
        const struct node *node = as_node(object);

        if (node->not_ready || (!accelerator_withheld(node) && !node_reports_gpu_fault(node) &&
                                !has_open_mig_change(node)))
            continue;
        diagnoser = diagnoser ? diagnoser : diagnoser_new(&scratch, cluster);
        diagnose_node(diagnoser, node, &found);
    }
    vec_each(finding, &found.list) {
        /* Labels have no time, so a change that seems to be under way may be stuck as well. */
        if (finding->cause == CAUSE_STARTING &&
            has_open_mig_change(as_node(cluster_get(cluster, finding->target))))
            finding->cause = CAUSE_SHARING_NOT_APPLIED;
        else if (finding->cause != CAUSE_DEVICE_PLUGIN_MISSING &&
                 finding->cause != CAUSE_GPU_FAULT && finding->cause != CAUSE_PAUSED)
            continue;
        if (finding->cause != CAUSE_DEVICE_PLUGIN_MISSING)
            finding->severity = SEVERITY_WARNING;
        if (finding->cause == CAUSE_PAUSED)
            finding->cause = CAUSE_DEVICE_PLUGIN_MISSING;
        vec_push(findings->arena, &findings->list, finding_copy(findings->arena, finding));
    }
    arena_release(&scratch);
}

/* True if pods without accelerators take more than half of the resource, and it has been said. */
static bool audit_unprotected_nodes(const struct sim_node *host, const char *identifier,
                                    const char *resource, struct findings *findings)
{
    struct arena *arena = findings->arena;
    int64_t all = resources_get(&host->node->allocatable, resource), taken = 0;
    string_list names = { 0 };

    vec_each(pod, &host->pods) {
        if (pod_is_daemon_or_static(*pod) || pod_wants_accelerators(arena, *pod))
            continue;
        taken = quantity_add(taken, resources_get(&(*pod)->requests, resource));
        vec_push(arena, &names, (*pod)->object.id.name);
    }
    if (taken <= all / 2)
        return false;
    finding_add(findings, SEVERITY_WARNING, CAUSE_CPU_MEMORY_EXHAUSTED, host->node->object.id,
                "Pods without accelerators take %s of %s %s on %s, where %lld %s are free: %s",
                amount_round(arena, resource, taken), amount_round(arena, resource, all), resource,
                node_name(host->node), (long long)sim_free(host, identifier), identifier,
                strings_phrase(arena, &names, 3));
    finding_remedy(
        findings,
        "Move them, and keep such pods off the node with a taint that the profiles tolerate");
    if (host->node->taints.count == 0)
        finding_fix(findings, FIX_TAINT, node_name(host->node), identifier);
    return true;
}

static void audit_non_gpu_pods(const struct cluster *cluster, struct findings *findings)
{
    struct arena scratch = { 0 };
    const struct sim *sim = sim_new(&scratch, cluster);

    vec_each(host, &sim->nodes) {
        resource_list offered = accelerators_among(findings->arena, &host->node->allocatable);

        vec_each(device, &offered)
            if (sim_free(host, device->name) > 0 &&
                (audit_unprotected_nodes(host, device->name, "memory", findings) ||
                 audit_unprotected_nodes(host, device->name, "cpu", findings)))
                break;
    }
    arena_release(&scratch);
}

static void audit_project_annotations(const struct object *object, struct findings *findings)
{
    static const char *const lists[] = {
        "scheduler.alpha.kubernetes.io/defaultTolerations",
        "scheduler.alpha.kubernetes.io/tolerationsWhitelist",
    };

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *text =
            doc_text(object->doc, doc_path_join(findings->arena, "metadata.annotations", lists[i]));

        if (!*text || json_is_array(doc_parse(findings->arena, text)))
            continue;
        finding_add(findings, SEVERITY_WARNING, CAUSE_BROKEN_ANNOTATION, object->id,
                    "%s has an annotation %s that is not a JSON list",
                    target_text(findings->arena, object->id), lists[i]);
        finding_evidence(findings, "It reads: %.200s", text);
        finding_remedy(findings,
                       "Write it as a JSON list, with double quotes and no trailing comma");
    }
}

static void audit_profile_link(const struct cluster *cluster, const struct object *object,
                               const struct string_set *profiles, struct findings *findings)
{
    const char *name = linked_profile_name(object->doc);

    if (!*name || set_has(profiles, name) || !cluster_knows(cluster, KINDS_PROFILE) ||
        (cluster->recorded && profiles->keys.count == 0))
        return;
    finding_add(findings, SEVERITY_WARNING, CAUSE_BROKEN_ANNOTATION, object->id,
                "%s names the profile %s, which does not exist%s",
                target_text(findings->arena, object->id), name,
                did_you_mean(findings->arena, &profiles->keys, name));
    finding_remedy(findings, "Pick a profile again in its settings");
}

static void audit_annotations(const struct cluster *cluster, struct findings *findings)
{
    profile_list profiles = cluster_profiles(findings->arena, cluster);
    struct string_set names = { 0 };

    vec_each(profile, &profiles)
        set_add(findings->arena, &names, profile->object->id.name);
    cluster_each(object, cluster, KIND_NAMESPACE)
        audit_project_annotations(object, findings);
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_each(object, cluster, id)
            if (KINDS_PROFILE_USER & KIND_BIT(id))
                audit_profile_link(cluster, object, &names, findings);
}

#define KINDS_WITH_TEMPLATE                                                                        \
    (KINDS_WITH_PODS & ~(KIND_BIT(KIND_POD) | KIND_BIT(KIND_REPLICA_SET) | KIND_BIT(KIND_WORKLOAD)))

/* A custom resource is stored whatever its template holds; only its pods are refused. */
static void audit_templates(const struct cluster *cluster, struct findings *findings)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (!(KINDS_WITH_TEMPLATE & KIND_BIT(id)))
            continue;
        cluster_each(object, cluster, id) {
            struct arena scratch = { 0 };
            struct problems problems = { .arena = &scratch };
            pod_set_list sets = pod_sets_of(&scratch, cluster, object->doc);

            vec_each(set, &sets)
                pod_check(set->pod, &problems);
            if (problems.list.count > 0)
                finding_add(findings, SEVERITY_ERROR, CAUSE_POD_REFUSED, object->id,
                            "The pods of %s would be refused: %s: %s",
                            target_text(&scratch, object->id), problems.list.items->path,
                            problems.list.items->message);
            arena_release(&scratch);
        }
    }
}

static void audit_webhooks(const struct cluster *cluster, struct findings *findings)
{
    examine_webhooks(cluster, NULL, findings);
}

#define NODES KIND_BIT(KIND_NODE)
#define PROFILES (KINDS_PROFILE | KINDS_DASHBOARD)

const struct cluster_rule cluster_rules[] = {
    { audit_webhooks,
      KINDS_WEBHOOK | KINDS_OLD_WEBHOOK | KIND_BIT(KIND_POD) | KIND_BIT(KIND_DEPLOYMENT) },
    { examine_profiles, PROFILES | NODES | KIND_BIT(KIND_MACHINE_SET) | KIND_BIT(KIND_SCHEDULER) },
    { examine_sharing, KINDS_SHARING | NODES },
    { audit_nodes, KINDS_NODE_DIAGNOSIS | KINDS_CLOCK },
    { examine_quota_keys, KINDS_RESOURCE_QUOTA | NODES },
    { audit_templates, KINDS_WITH_TEMPLATE | KINDS_POD_SET },
    { audit_unprofiled, PROFILES | NODES },
    { audit_non_gpu_pods, KINDS_CAPACITY },
    { examine_settings, KINDS_IMAGE | KINDS_RUNTIME | PROFILES | NODES },
    { examine_queues, (KINDS_QUOTA & ~KIND_BIT(KIND_WORKLOAD)) | KIND_BIT(KIND_ADMISSION_CHECK) |
                          KIND_BIT(KIND_NAMESPACE) | PROFILES },
    { examine_quota_size, KINDS_QUOTA_SIZE },
    { examine_bypasses, KINDS_BYPASS },
    { audit_annotations, KIND_BIT(KIND_NAMESPACE) | KINDS_PROFILE_USER | PROFILES },

    { 0 },
};

void audit_cluster(const struct cluster *cluster, kind_set kinds, struct findings *findings)
{
    for (const struct cluster_rule *rule = cluster_rules; rule->check; rule++)
        if (rule->reads & kinds)
            rule->check(cluster, findings);
}
