/* What the scheduler and the controllers say of a pod's claims, where the simulation cannot. */
#include "core/diagnose/scheduling/pending.h"

#include "core/model/kubernetes/pod_claims.h"
#include "core/sim/scheduler/devices.h"

static void report_unallocated(const struct waiting_pod *waiting, const struct object *claim)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    bool no_slices = cluster_knows(diagnosis->cluster, KIND_BIT(KIND_RESOURCE_SLICE)) &&
                     cluster_count(diagnosis->cluster, KIND_RESOURCE_SLICE) == 0;

    finding_add(diagnosis->findings, SEVERITY_ERROR,
                no_slices ? CAUSE_DEVICE_PLUGIN_MISSING : CAUSE_NOT_READY, waiting->pod->object.id,
                "%s waits for its ResourceClaim %s: %s", waiting->subject, claim->id.name,
                no_slices ? "no ResourceSlice publishes any device"
                          : "the scheduler finds no free device that matches");
    finding_remedy(diagnosis->findings,
                   no_slices ? "Check that the DRA driver's kubelet plugin runs on the nodes, and "
                               "read its log"
                             : "Compare the selectors and constraints of the claim and of its "
                               "DeviceClass with the ResourceSlices");
}

static bool report_missing(const struct waiting_pod *waiting, const struct pod_claim *entry)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct event *event = latest_event(diagnosis->diagnoser, &waiting->pod->object,
                                             "FailedResourceClaimCreation", "");

    if (!event && (!cluster_knows(diagnosis->cluster, KIND_BIT(KIND_RESOURCE_CLAIM)) ||
                   diagnosis->diagnoser->now - waiting->pod->object.created < GRACE_MS ||
                   (*entry->template && *entry->claim)))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_CLAIM_MISSING, waiting->pod->object.id,
                "%s waits for %s%s%s", waiting->subject,
                *entry->template
                    ? arena_printf(diagnosis->arena,
                                   "a ResourceClaim that has not been created from the template %s",
                                   entry->template)
                    : arena_printf(diagnosis->arena, "the ResourceClaim %s, which does not exist",
                                   entry->claim),
                event ? ": " : "", event ? event->message : "");
    finding_remedy(
        diagnosis->findings,
        "Create the claim or its template in the project, or correct its name in the pod");
    return true;
}

static bool report_refusal(const struct waiting_pod *waiting)
{
    static const struct {
        const char *words;
        enum cause cause;
        const char *text, *remedy;
    } refusals[] = {
        { ": device class ", CAUSE_DEVICE_CLASS_MISSING,
          "claims a device class that does not exist",
          "Name a class that exists, or install the DRA driver that brings this one" },
        { ": CEL ", CAUSE_DEVICE_SELECTOR_ERROR, "is stopped by an error in a device selector",
          "Correct the selector" },
        { "\"DynamicResources\" filter plugin", CAUSE_ALLOCATION_ERROR,
          "is stopped by an error in allocating its devices",
          "Compare its claims with the ResourceSlices that the error names" },
    };

    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (!strstr(waiting->message, refusals[i].words))
            continue;
        finding_add(waiting->diagnosis->findings, SEVERITY_ERROR, refusals[i].cause,
                    waiting->pod->object.id, "%s %s", waiting->subject, refusals[i].text);
        finding_remedy(waiting->diagnosis->findings, "%s", refusals[i].remedy);
        return true;
    }
    return false;
}

static bool report_by_message(const struct waiting_pod *waiting)
{
    vec_each(entry, &waiting->pod->rules->device_claims) {
        const struct object *claim = claim_of_pod(waiting->diagnosis->cluster, waiting->pod, entry);

        /* The scheduler does not look at a pod until all of its claims exist. */
        if (!claim && !*waiting->message)
            return report_missing(waiting, entry);
        if (claim && !doc_at(claim->doc, "status.allocation") &&
            strstr(waiting->message, "allocate all claims")) {
            report_unallocated(waiting, claim);
            return true;
        }
    }
    return report_refusal(waiting);
}

bool explain_device_claims(const struct waiting_pod *waiting)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct sim *sim = diagnoser_sim(diagnosis->diagnoser);
    struct fit fit = { 0 };

    if (!pod_has_claims(waiting->pod) || !report_by_message(waiting))
        return false;
    if (sim && !diagnosis->diagnoser->brief)
        fit = sim_fit(diagnosis->arena, sim, waiting->pod);
    vec_each(result, &fit.results) {
        if (result_doubt(result)) {
            finding_evidence(diagnosis->findings, "Not modelled: %s", result_doubt(result));
            break;
        }
    }
    return true;
}
