#include "core/whatif/compatibility.h"

#include "core/model/dashboard/dashboard.h"
#include "core/whatif/fit.h"

struct pairing pairing_of_profile(struct simulation *simulation, const struct profile *profile,
                                  const char *namespace)
{
    int64_t room;

    if (!profile->enabled)
        return (struct pairing){ profile, PAIRING_PROFILE_DISABLED };
    if (!simulation->sim)
        return (struct pairing){ profile, PAIRING_NODES_UNKNOWN };
    room = whatif_room(simulation, profile, namespace, 0);
    if (room < 0)
        return (struct pairing){ profile, PAIRING_QUEUE_UNKNOWN };
    return (struct pairing){ profile, room > 0 ? PAIRING_STARTS : PAIRING_NO_ROOM, room };
}

struct pairing pairing_with(const struct cluster *cluster, struct pairing alone,
                            const struct catalog_item *item)
{
    const struct profile *profile = alone.profile;
    const char *home = item->object->id.namespace, *other = profile->object->id.namespace;
    struct pairing pairing = alone;

    vec_each(identifier, &item->recommended)
        pairing.recommended |= resources_find(&profile->requests, *identifier) != NULL;
    if (!item->enabled)
        pairing.state = PAIRING_ITEM_DISABLED;
    else if (!profile_is_visible(profile, item->type->feature))
        pairing.state = PAIRING_PROFILE_HIDDEN;
    else if (!dashboard_offers_in(cluster, home, other) &&
             !dashboard_offers_in(cluster, other, home))
        pairing.state = PAIRING_OTHER_NAMESPACES;
    else if (item->obstacle && profile->enabled)
        pairing.state = PAIRING_ITEM_BLOCKED;
    return pairing;
}
