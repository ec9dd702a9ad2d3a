#include "core/whatif/smaller.h"

#include "core/model/gpu/mig.h"
#include "core/model/gpu/vendor.h"
#include "core/sim/devices/inventory.h"

#define HEADROOM 1.2
/* The same card has a little less by the exporter than by its label. */
#define CLEARLY_SMALLER 0.8

static void consider(struct smaller_device *best, struct smaller_device device,
                     const struct gpu_device *own, double peak)
{
    if ((double)device.memory >= peak * HEADROOM &&
        (double)device.memory < device_memory(own) * CLEARLY_SMALLER &&
        (!best->model || device.memory < best->memory))
        *best = device;
}

struct smaller_device whatif_smaller(struct arena *arena, const struct cluster *cluster,
                                     const struct gpu_device *own, double peak)
{
    struct object_span nodes = cluster_span(cluster, KIND_NODE);
    const node_devices_list *by_node = inventory_by_node(arena, cluster, nodes);
    const struct mig_card *card = mig_card_of(own->model);
    struct smaller_device best = { 0 };

    for (size_t i = 0; i < nodes.count; i++) {
        vec_each(devices, &by_node[i]) {
            int64_t memory = mig_memory(devices->identifier);

            /* A program seldom runs on another vendor's card, and a replica has no memory of its
             * own. */
            if (devices->allocatable > 0 && starts_with(devices->identifier, own->vendor) &&
                accelerator_replicas(devices->node, devices->identifier) == 1)
                consider(&best,
                         (struct smaller_device){
                             devices->model,
                             memory ? memory
                                    : accelerator_memory(arena, devices->node, devices->identifier),
                             true },
                         own, peak);
        }
    }
    for (const struct mig_profile *profile = card && !best.model ? card->profiles : NULL;
         profile && profile->name; profile++)
        consider(&best, (struct smaller_device){ profile->name, mig_memory(profile->name) }, own,
                 peak);
    return best;
}
