/* Whether a workload of a profile, with an image or a runtime, can be picked and would start now.
 */
#pragma once

#include "core/model/dashboard/catalog.h"
#include "core/whatif/submit.h"

/* The first of these that holds. */
enum pairing_state {
    PAIRING_ITEM_DISABLED,
    PAIRING_PROFILE_HIDDEN,   /* from the feature that the item belongs to */
    PAIRING_OTHER_NAMESPACES, /* no namespace is offered both */
    PAIRING_PROFILE_DISABLED,
    PAIRING_ITEM_BLOCKED,
    PAIRING_NODES_UNKNOWN,
    PAIRING_QUEUE_UNKNOWN,
    PAIRING_NO_ROOM,
    PAIRING_STARTS,
};

struct pairing {
    const struct profile *profile;
    enum pairing_state state;
    int64_t room;     /* PAIRING_STARTS */
    bool recommended; /* the dashboard tags the two as compatible */
};

/* What the profile alone decides. `namespace` may be NULL. Leaves the simulation as it was. */
struct pairing pairing_of_profile(struct simulation *simulation, const struct profile *profile,
                                  const char *namespace);
/* That, together with an image or a runtime. */
struct pairing pairing_with(const struct cluster *cluster, struct pairing alone,
                            const struct catalog_item *item);
