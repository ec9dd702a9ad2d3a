/* What a pod's ResourceClaims say. Their selectors and their allocation are not simulated. */
#include "core/diagnose/scheduling/pending.h"

/* A claim from a template has the pod's name at the start of its own. */
static object_list claims_of(struct arena *arena, const struct cluster *cluster,
                             const struct pod *pod, const char **missing)
{
    const struct target *id = &pod->object.id;
    const char *prefix = arena_printf(arena, "%.40s", id->name);
    struct object_span all = cluster_span(cluster, KIND_RESOURCE_CLAIM);
    object_list claims = { 0 };

    vec_each(name, &pod->rules->named_device_claims) {
        const struct object *claim =
            cluster_find(cluster, KIND_RESOURCE_CLAIM, id->namespace, *name);

        if (claim)
            vec_push(arena, &claims, claim);
        else
            *missing = *name;
    }
    for (size_t i = cluster_position(cluster, KIND_RESOURCE_CLAIM, id->namespace, prefix);
         i < all.count && streq(all.items[i]->id.namespace, id->namespace) &&
         starts_with(all.items[i]->id.name, prefix);
         i++)
        if (streq(all.items[i]->owner.name, id->name))
            vec_push(arena, &claims, all.items[i]);
    return claims;
}

static const struct device_totals *totals_of(struct diagnoser *diagnoser, const char *driver)
{
    if (!diagnoser->devices) {
        diagnoser->devices = arena_new(diagnoser->arena, device_totals_list);
        *diagnoser->devices = inventory_totals(diagnoser->arena, diagnoser->cluster);
    }
    vec_each(totals, diagnoser->devices)
        if (streq(totals->identifier, driver))
            return totals;
    return NULL;
}

static void report_unallocated(const struct waiting_pod *waiting, const struct object *claim)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const json_t *request = doc_at(claim->doc, "spec.devices.requests[0]"),
                 *exact =
                     doc_at(request, doc_at(request, "exactly") ? "exactly" : "firstAvailable[0]");
    const char *class = doc_text(exact ? exact : request, "deviceClassName"), *why, *remedy;
    int64_t count = doc_integer(exact ? exact : request, "count", 1);
    const struct device_totals *totals = totals_of(diagnosis->diagnoser, class);
    enum cause cause = CAUSE_NOT_READY;

    if (cluster_knows(diagnosis->cluster, KIND_BIT(KIND_RESOURCE_SLICE)) &&
        cluster_count(diagnosis->cluster, KIND_RESOURCE_SLICE) == 0) {
        cause = CAUSE_DEVICE_PLUGIN_MISSING;
        why = "no ResourceSlice publishes any device";
        remedy = "Check that the DRA driver's kubelet plugin runs on the nodes, and read its log";
    } else if (totals && totals->free >= 0 && totals->free < count) {
        cause = CAUSE_GPUS_EXHAUSTED;
        why = arena_printf(diagnosis->arena, "%lld of the driver's %lld devices are free",
                           (long long)totals->free, (long long)totals->allocatable);
        remedy = "Wait for other claims to be released; `gpuadm top` shows who holds them";
    } else {
        why = totals && totals->free > 0
                  ? arena_printf(diagnosis->arena,
                                 "%lld of the driver's devices are free, but the scheduler finds "
                                 "no match on one node",
                                 (long long)totals->free)
                  : "the scheduler finds no free device that matches";
        remedy = "Compare the selectors and constraints of the claim and of its DeviceClass with "
                 "the ResourceSlices";
    }
    finding_add(diagnosis->findings, SEVERITY_ERROR, cause, waiting->pod->object.id,
                "%s waits for its ResourceClaim %s, for %lld of the device class %s: %s",
                waiting->subject, claim->id.name, (long long)count, class, why);
    finding_remedy(diagnosis->findings, "%s", remedy);
}

static bool report_missing(const struct waiting_pod *waiting, const char *name)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct event *event = latest_event(diagnosis->diagnoser, &waiting->pod->object,
                                             "FailedResourceClaimCreation", "");

    if (!event && (!cluster_knows(diagnosis->cluster, KIND_BIT(KIND_RESOURCE_CLAIM)) ||
                   diagnosis->diagnoser->now - waiting->pod->object.created < GRACE_MS))
        return false;
    finding_add(
        diagnosis->findings, SEVERITY_ERROR, CAUSE_CLAIM_MISSING, waiting->pod->object.id,
        "%s waits for %s%s%s", waiting->subject,
        name ? arena_printf(diagnosis->arena, "the ResourceClaim %s, which does not exist", name)
             : "a ResourceClaim that has not been created from its template",
        event ? ": " : "", event ? event->message : "");
    finding_remedy(
        diagnosis->findings,
        "Create the claim or its template in the project, or correct its name in the pod");
    return true;
}

bool explain_device_claims(const struct waiting_pod *waiting)
{
    const char *missing = NULL;
    object_list claims;

    if (waiting->pod->rules->device_claims.count == 0)
        return false;
    claims =
        claims_of(waiting->diagnosis->arena, waiting->diagnosis->cluster, waiting->pod, &missing);
    /* The scheduler does not look at a pod until all of its claims exist. */
    if (!*waiting->message)
        return claims.count < waiting->pod->rules->device_claims.count &&
               report_missing(waiting, missing);
    if (!strstr(waiting->message, "allocate all claims"))
        return false;
    vec_each(claim, &claims) {
        if (!doc_at((*claim)->doc, "status.allocation")) {
            report_unallocated(waiting, *claim);
            return true;
        }
    }
    return false;
}
