/* ResourceQuotas that refuse pods, are used up, or enforce nothing. */
#include "core/diagnose/diagnosis.h"

#include "core/base/quantity.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/gpu/vendor.h"
#include "core/model/owners.h"

void explain_quota(const struct cluster *cluster, const struct pending_pod *pending,
                   const struct quota_line *line, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *key = line->key, *quota = line->quota->id.name;
    struct object_span pods = pending->brief
                                  ? (struct object_span){ 0 }
                                  : cluster_within(cluster, KIND_POD, line->quota->id.namespace);
    usage_by_owner holders = { 0 };

    if (line->unstated) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, pending->target,
                    "%s is refused by ResourceQuota %s, under which every container must state %s",
                    pending->subject, quota, key);
        finding_remedy(findings, "State %s, or give the project a LimitRange with a default", key);
        return;
    }
    vec_each(object, &pods) {
        const struct pod *pod = as_pod(*object);

        if (quota_share(key, pod) > 0 && !pod_is_finished(pod) && quota_applies(line->quota, pod))
            owner_usage_add(arena, &holders, pod_workload_label(arena, cluster, pod),
                            quota_share(key, pod));
    }
    finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, pending->target,
                "%s needs %s more %s, but ResourceQuota %s allows %s and %s %s in use",
                pending->subject, amount_round(arena, key, line->wanted), key, quota,
                amount_round(arena, key, line->hard), amount_round(arena, key, line->used),
                line->used == 1 ? "is" : "are");
    if (holders.count > 0)
        finding_evidence(findings, "Held by %s", owner_usage_text(arena, &holders, key));
    finding_remedy(
        findings,
        "Raise %s in ResourceQuota %s to %s, ask for less, or stop other work in the project", key,
        target_path(arena, line->quota->id),
        amount_format(arena, key, quantity_add(line->used, line->wanted)));
}

void examine_full_quotas(const struct cluster *cluster, const char *namespace,
                         struct findings *findings)
{
    struct arena *arena = findings->arena;

    cluster_each(quota, cluster, KIND_RESOURCE_QUOTA) {
        resource_list hard, used;

        if (!streq(quota->id.namespace, namespace))
            continue;
        hard = resources_decode(arena, doc_at(quota->doc, "spec.hard"));
        used = resources_decode(arena, doc_at(quota->doc, "status.used"));
        vec_each(limit, &hard) {
            if (resources_get(&used, limit->name) < limit->amount)
                continue;
            finding_add(
                findings, SEVERITY_WARNING, CAUSE_RESOURCE_QUOTA, quota->id,
                "ResourceQuota %s is used up: all %s of %s, so it refuses anything that needs more",
                quota->id.name, amount_round(arena, limit->name, limit->amount), limit->name);
            finding_remedy(findings, "Raise the quota, or stop other work in the project");
        }
    }
}

static void examine_spelling(const struct cluster *cluster, const struct object *quota,
                             const char *key, struct findings *findings)
{
    const char *device = starts_with(key, "requests.") ? key + strlen("requests.") : "", *meant;

    if (!is_extended(device) || cluster_offers(cluster, device) ||
        !(meant = accelerator_meant(findings->arena, cluster, device)))
        return;
    finding_add(findings, SEVERITY_WARNING, CAUSE_RESOURCE_QUOTA, quota->id,
                "%s limits %s, which no node offers; it probably means %s",
                target_text(findings->arena, quota->id), device, meant);
    finding_remedy(findings, "Rename the key to requests.%s", meant);
}

void examine_quota_keys(const struct cluster *cluster, struct findings *findings)
{
    struct arena *arena = findings->arena;

    cluster_each(quota, cluster, KIND_RESOURCE_QUOTA) {
        string_list keys = doc_keys(arena, doc_at(quota->doc, "spec.hard"));

        vec_each(key, &keys) {
            const char *device = starts_with(*key, "limits.") ? *key + strlen("limits.") : *key;
            const char *right = arena_printf(arena, "requests.%s", device);

            examine_spelling(cluster, quota, *key, findings);
            if (starts_with(*key, "requests.") || starts_with(*key, "count/") ||
                strstr(*key, ".k8s.io/") || !is_accelerator(device) ||
                strings_contain(&keys, right))
                continue;
            finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, quota->id,
                        "%s limits %s, which enforces nothing: only %s is counted",
                        target_text(arena, quota->id), *key, right);
            finding_remedy(findings, "Rename the key to %s", right);
        }
    }
}
