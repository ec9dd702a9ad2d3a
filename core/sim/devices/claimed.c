#include "core/sim/devices/claimed.h"

#include "core/model/gpu/vendor.h"
#include "core/sim/dra/dra.h"

bool names_accelerator(const char *name)
{
    return is_extended(name) ? is_accelerator(name) : strchr(name, '.') != NULL;
}

static bool class_admits(struct dra *dra, struct alternative *alternative,
                         const struct device *device)
{
    size_t selector = device_suits(&dra->reader, alternative, device).selector;

    return selector == alternative->selectors.count ||
           !alternative->selectors.items[selector].of_class;
}

/* That of the first device that its class admits. Failing that, drivers name their classes. */
static const char *driver_for(struct dra *dra, struct alternative *alternative)
{
    size_t nodes =
        alternative->doubt || alternative->selectors.count == 0 ? 0 : dra->slices->nodes.count;

    for (size_t node = 0; !alternative->driver && node < nodes; node++)
        vec_each(device, &slices_of_node(dra->slices, node)->devices)
            if (!alternative->driver && class_admits(dra, alternative, *device))
                alternative->driver = (*device)->slice->driver;
    return alternative->driver = text_or(alternative->driver, alternative->class);
}

/* Of alternatives the first counts, and a request for all devices counts as one. */
static void add_claim(struct wish_counter *counter, const struct claim_spec *spec,
                      resource_list *wishes)
{
    vec_each(request, &spec->requests) {
        struct alternative *first = request->alternatives.items;
        const char *driver = driver_for(counter->dra, first);

        if (!first->admin_access && drives_accelerators(driver))
            resources_set(counter->arena, wishes, driver,
                          resources_get(wishes, driver) + first->count);
    }
}

resource_list pod_wishes(struct wish_counter *counter, const struct pod *pod)
{
    struct arena *arena = counter->arena;
    resource_list holdings = pod_holdings(arena, pod), wishes;
    const struct claim_needs *needs;

    if (!pod_has_claims(pod))
        return holdings;
    if (!counter->dra) {
        counter->dra = dra_new(arena, counter->cluster, cluster_span(counter->cluster, KIND_NODE));
        counter->counted =
            arena_alloc(arena, cluster_count(counter->cluster, KIND_RESOURCE_CLAIM), sizeof(bool));
    }
    wishes = accelerators_among(arena, &holdings);
    needs = claim_needs_of(arena, counter->dra, pod);
    vec_each(need, &needs->claims) {
        bool *counted =
            need->shared ? &counter->counted[need->shared - counter->dra->claims] : NULL;

        if (need->spec->classless || (counted && (*counted || need->shared->allocation)))
            continue;
        add_claim(counter, need->spec, &wishes);
        if (counted)
            *counted = true;
    }
    return wishes;
}
