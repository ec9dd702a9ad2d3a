#include "core/sim/dra/shortage.h"

bool device_may_suit(struct dra *dra, struct alternative *alternative, const struct device *device)
{
    enum cel_outcome outcome = device_suits(&dra->reader, alternative, device).outcome;

    return outcome == CEL_TRUE || outcome == CEL_UNKNOWN;
}

struct device_tally tally_devices(struct dra *dra, struct alternative *alternative, size_t node)
{
    struct device_tally tally = { 0 };

    vec_each(device, &slices_of_node(dra->slices, node)->devices) {
        if (!device_may_suit(dra, alternative, *device))
            continue;
        tally.suitable++;
        tally.free += alternative->admin_access || device_is_free(*device, false);
    }
    tally.wanted = alternative->wants_all ? max_int64(tally.suitable, 1) : alternative->count;
    return tally;
}

static int64_t lacking(struct device_tally tally, bool idle)
{
    return tally.wanted - (idle ? tally.suitable : tally.free);
}

/* An alternative for which the node has no device at all is the farthest. */
static struct device_shortage closest(struct dra *dra, const struct device_request *request,
                                      size_t node, bool idle)
{
    struct device_shortage best = { 0 };

    vec_each(alternative, &request->alternatives) {
        struct device_tally tally = tally_devices(dra, alternative, node);

        if (!best.alternative ||
            (tally.suitable > 0 &&
             (best.tally.suitable == 0 || lacking(tally, idle) < lacking(best.tally, idle))))
            best = (struct device_shortage){ NULL, alternative, tally };
    }
    return best;
}

struct device_shortage needs_shortage(struct claim_needs *needs, size_t node, bool idle)
{
    struct allocation_problem problem = needs_problem(needs, node, idle);

    vec_each(claim, &problem.claims) {
        vec_each(request, &claim->spec->requests) {
            struct device_shortage shortage = closest(needs->dra, request, node, idle);

            shortage.claim = claim->name;
            if (lacking(shortage.tally, idle) > 0)
                return shortage;
        }
    }
    vec_each(claim, &problem.claims) {
        vec_each(constraint, &claim->spec->constraints) {
            struct arena scratch = { 0 };
            bool fits;

            problem.ignored = constraint;
            fits = allocate_claims(&scratch, &problem, &(pick_list){ 0 }).outcome == DRA_FITS;
            arena_release(&scratch);
            if (fits)
                return (struct device_shortage){ claim->name, .constraint = constraint };
        }
    }
    return (struct device_shortage){ 0 };
}

int64_t needs_shortfall(struct claim_needs *needs, size_t node)
{
    int64_t most = 1;

    if (needs_filter(needs, node).outcome != DRA_NO_DEVICES)
        return 0;
    vec_each(claim, &needs->open) {
        vec_each(request, &claim->spec->requests) {
            int64_t least = INT64_MAX;

            vec_each(alternative, &request->alternatives)
                least =
                    min_int64(least, lacking(tally_devices(needs->dra, alternative, node), false));
            most = max_int64(most, least);
        }
    }
    return most;
}

static bool needs_could_use(struct claim_needs *needs, const struct device *device)
{
    vec_each(need, &needs->claims)
        vec_each(request, &need->spec->requests)
            vec_each(alternative, &request->alternatives)
                if (device_may_suit(needs->dra, alternative, device))
                    return true;
    return false;
}

int64_t needs_held_by(struct claim_needs *needs, size_t node, const struct claim_binding *binding)
{
    int64_t count = 0;

    if (binding)
        vec_each(device, &slices_of_node(needs->dra->slices, node)->devices)
            vec_each(claim, &binding->claims)
                count += (*device)->use->takers > 0 && (*device)->use->holder == *claim &&
                         needs_could_use(needs, *device);
    return count;
}
