/* Quotas that refuse pods, are used up, or enforce nothing. */
#include "core/diagnose/diagnosis.h"

#include "core/base/quantity.h"
#include "core/diagnose/scheduling/unschedulable.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/gpu/vendor.h"
#include "core/model/owners.h"

static void cite_quota_holders(const struct cluster *cluster, const struct quota_line *line,
                               struct findings *findings)
{
    struct arena *arena = findings->arena;
    pod_list pods = quota_holders(arena, cluster, line->quota);
    usage_by_owner holders = { 0 };

    vec_each(pod, &pods)
        if (quota_share(line->key, *pod) > 0)
            owner_usage_add(arena, &holders, pod_workload_label(arena, cluster, *pod),
                            quota_share(line->key, *pod));
    if (holders.count > 0)
        finding_evidence(findings, "Held by %s", owner_usage_text(arena, &holders, line->key));
}

/* What the pods would lack on the nodes once the quota lets them through; "" if nothing. */
static const char *beyond_quota(struct arena *arena, struct diagnoser *diagnoser,
                                const struct pending_pod *pending)
{
    struct unschedulable_context context = { arena, diagnoser, .pending = pending,
                                             .pod = pending->pod };
    const char *rest = "";

    if (pending->pod && !pending->brief && diagnoser_sim(diagnoser) &&
        cluster_can_simulate(diagnoser->cluster, NULL)) {
        context.sim = diagnoser->sim;
        try_change(&context, &(struct pod_change){ 0 }, &(host_list){ 0 }, &rest);
    }
    return rest;
}

static const char *shortage_text(struct arena *arena, const struct quota_line *line)
{
    return arena_printf(arena, "needs %s more %s, but %s allows %s and %s %s in use",
                        amount_round(arena, line->key, line->wanted), line->key,
                        quota_title(arena, line->quota), amount_round(arena, line->key, line->hard),
                        amount_round(arena, line->key, line->used), line->used == 1 ? "is" : "are");
}

static const char *projects_text(const struct object *quota)
{
    return object_is(quota, KIND_CLUSTER_QUOTA) ? "the projects that share it" : "the project";
}

void explain_quota(struct diagnoser *diagnoser, const struct pending_pod *pending,
                   const quota_list *lines, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct quota_line *first = quota_exceeded(lines);
    string_list unstated = { 0 }, raises = { 0 };
    const char *rest = beyond_quota(arena, diagnoser, pending);
    bool fits_alone = true;

    if (first->unstated)
        finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, pending->target,
                    "%s is refused by %s, under which every container must state %s",
                    pending->subject, quota_title(arena, first->quota), first->key);
    else
        finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, pending->target, "%s %s",
                    pending->subject, shortage_text(arena, first));
    if (!first->unstated && !pending->brief)
        cite_quota_holders(diagnoser->cluster, first, findings);
    vec_each(line, lines) {
        int64_t needed = quantity_add(line->used, line->wanted);

        if (line->unstated)
            strings_add_once(arena, &unstated, line->key);
        if (needed <= line->hard)
            continue;
        if (line != first)
            finding_evidence(findings, "It also %s", shortage_text(arena, line));
        fits_alone &= line->wanted <= line->hard;
        vec_push(arena, &raises,
                 arena_printf(arena, "%s in %s to %s", line->key,
                              target_text(arena, line->quota->id),
                              amount_format(arena, line->key, needed)));
    }
    if (unstated.count > 0)
        finding_remedy(findings, "State %s, or give the project a LimitRange with a default%s",
                       strings_phrase(arena, &unstated, unstated.count), raises.count ? "" : rest);
    if (raises.count > 0)
        finding_remedy(findings, "%s %s%s", unstated.count ? "Also raise" : "Raise",
                       strings_phrase(arena, &raises, raises.count), rest);
    if (raises.count > 0)
        finding_remedy(findings, "Or ask for less%s%s",
                       fits_alone ? ", or stop other work in "
                                  : ": it exceeds the quota even if nothing else runs",
                       fits_alone ? projects_text(first->quota) : "");
}

void examine_full_quotas(const struct cluster *cluster, const char *namespace,
                         struct findings *findings)
{
    struct arena *arena = findings->arena;
    object_list quotas = quotas_of_project(arena, cluster, namespace);

    vec_each(entry, &quotas) {
        const struct object *quota = *entry;
        resource_list hard = quota_hard(arena, quota),
                      used = resources_decode(arena, quota_status_used(quota));

        vec_each(limit, &hard) {
            if (resources_get(&used, limit->name) < limit->amount)
                continue;
            finding_add(findings, SEVERITY_WARNING, CAUSE_RESOURCE_QUOTA, quota->id,
                        "%s is used up: all %s of %s, so it refuses anything that needs more",
                        quota_title(arena, quota), amount_round(arena, limit->name, limit->amount),
                        limit->name);
            finding_remedy(findings, "Raise the quota, or stop other work in %s",
                           projects_text(quota));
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
    object_list quotas = resource_quotas(arena, cluster);

    vec_each(entry, &quotas) {
        const struct object *quota = *entry;
        string_list keys = doc_keys(arena, doc_at(quota_spec(quota), "hard"));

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
