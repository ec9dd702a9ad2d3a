#include "core/diagnose/scheduling/filter_text.h"

#include "core/sim/scheduler/devices.h"

static const char *shortfall_why(struct arena *arena, const struct node *node,
                                 const struct shortfall *shortfall)
{
    const char *resource = shortfall->resource;
    int64_t all = resources_get(&node->allocatable, resource);

    if (all == 0)
        return arena_printf(arena, "offers no %s", resource);
    if (streq(resource, "pods"))
        return arena_printf(arena, "already runs its limit of %lld pods", (long long)all);
    return arena_printf(arena, "has %s of %s %s free, %s needed",
                        amount_round(arena, resource, shortfall->free),
                        amount_round(arena, resource, all), resource,
                        amount_round(arena, resource, shortfall->wanted));
}

static const char *selector_why(struct arena *arena, const struct node *node,
                                const struct filter_result *result)
{
    const struct label *label = result->label;
    const char *value = label ? labels_get(&node->object.labels, label->key) : NULL;

    if (!label)
        return arena_printf(arena, "does not match the node affinity %s",
                            terms_text(arena, &result->pod->rules->node_affinity));
    return arena_printf(arena, "lacks the label %s=%s%s", label->key, label->value,
                        value ? arena_printf(arena, " (it has %s)", value) : "");
}

static const char *volume_why(struct arena *arena, const struct filter_result *result)
{
    const struct volume_need *need = result->volume;

    if (need->terms.count == 0)
        return arena_printf(arena, "cannot mount claim %s: %s", need->claim, need->reason);
    return arena_printf(arena, "cannot mount claim %s, whose volume needs %s", need->claim,
                        terms_text(arena, &need->terms));
}

static const char *shortage_why(struct arena *arena, const struct device_shortage *shortage)
{
    const struct device_tally *tally = &shortage->tally;

    if (shortage->constraint)
        return arena_printf(arena, "has too few free devices with the same %s for claim %s",
                            shortage->constraint->attribute, shortage->claim);
    if (!shortage->alternative)
        return "has too few free devices for all of the requests together";
    if (tally->suitable == 0)
        return arena_printf(arena, "has no device that suits request %s of claim %s",
                            shortage->alternative->name, shortage->claim);
    return arena_printf(arena,
                        "has %lld of %lld devices free for request %s of claim %s, %lld needed",
                        (long long)tally->free, (long long)tally->suitable,
                        shortage->alternative->name, shortage->claim, (long long)tally->wanted);
}

static const char *devices_why(struct arena *arena, const struct device_result *result)
{
    const struct dra_verdict *verdict = &result->verdict;
    string_list names = { 0 };

    switch (verdict->outcome) {
    case DRA_CLAIM_MISSING:
        return arena_printf(arena, "is not examined: %s is missing", verdict->why);
    case DRA_CLASS_MISSING:
        return arena_printf(arena, "is not examined: %s", verdict->why);
    case DRA_NO_DEVICES:
        return shortage_why(arena, &result->shortage);
    case DRA_CLAIM_FULL:
        return "cannot be used: a shared claim has as many pods as a claim can";
    case DRA_ELSEWHERE:
        return arena_printf(arena, "does not reach the devices of the ResourceClaim %s",
                            verdict->why);
    case DRA_SELECTOR_ERROR:
    case DRA_ALLOCATION_ERROR:
        return "cannot be used, since an error in allocating the devices stops the pod";
    case DRA_FITS:
        break;
    }
    if (verdict->doubt)
        return "may fit: its devices could not be simulated";
    vec_each(grant, &result->grants)
        vec_push(arena, &names, grant->device);
    return names.count ? arena_printf(arena, "fits, with %s", strings_phrase(arena, &names, 8))
                       : "fits";
}

const char *filter_text(struct arena *arena, const struct node *node,
                        const struct filter_result *result)
{
    const char *key = result->topology_key;
    string_list parts = { 0 };

    switch (result->filter) {
    case FILTER_PASSED:
    case FILTER_DEVICE_CLAIM:
    case FILTER_DEVICES:
    case FILTER_DEVICE_ERROR:
        return result->devices ? devices_why(arena, result->devices) : "fits";
    case FILTER_CORDON:
        return "is cordoned";
    case FILTER_TAINT:
        return arena_printf(arena, "has taint %s, which is not tolerated",
                            taint_text(arena, result->taint));
    case FILTER_NAME:
    case FILTER_SELECTOR:
        return selector_why(arena, node, result);
    case FILTER_SHARING:
        return arena_printf(arena,
                            "shares its GPUs with MPS, where a container may ask for only 1 %s",
                            result->device);
    case FILTER_PORT:
        return arena_printf(arena, "has host port %lld in use", (long long)result->port->number);
    case FILTER_CLAIM:
    case FILTER_VOLUME:
        return volume_why(arena, result);
    case FILTER_SPREAD_LABEL:
        return arena_printf(arena, "lacks the label %s, over which the pods must spread", key);
    case FILTER_SPREAD:
        return arena_printf(arena, "would spread the pods too unevenly over %s", key);
    case FILTER_AFFINITY:
        return arena_printf(arena, "shares no %s with a pod that this one must be near", key);
    case FILTER_ANTI_AFFINITY:
        return arena_printf(arena, "shares its %s with a pod that this one must avoid", key);
    case FILTER_REPELLED:
        return arena_printf(arena, "shares its %s with a pod whose anti-affinity excludes this one",
                            key);
    case FILTER_RESOURCES:
        break;
    }
    vec_each(shortfall, &result->shortfalls)
        vec_push(arena, &parts, shortfall_why(arena, node, shortfall));
    return strings_join(arena, &parts, "; ");
}
