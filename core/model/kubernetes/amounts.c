#include "core/model/kubernetes/amounts.h"

#include "core/model/kubernetes/pod.h"

struct amounts amounts_decode(struct arena *arena, const json_t *owner)
{
    return (struct amounts){ resources_decode(arena, doc_at(owner, "resources.requests")),
                             resources_decode(arena, doc_at(owner, "resources.limits")) };
}

static void add_missing(struct arena *arena, json_t *owner, const char *path,
                        const resource_list *defaults)
{
    if (defaults->count == 0)
        return;
    if (!json_is_object(doc_at(owner, path)))
        doc_set(owner, path, json_object());
    json_object_update_missing(doc_at(owner, path),
                               arena_json(arena, resources_encode(arena, defaults)));
}

void amounts_default(struct arena *arena, json_t *owner, struct amounts defaults)
{
    add_missing(arena, owner, "resources.requests", &defaults.requests);
    add_missing(arena, owner, "resources.limits", &defaults.limits);
}

void amounts_request_limits(struct arena *arena, json_t *owner)
{
    amounts_default(arena, owner,
                    (struct amounts){ .requests = amounts_decode(arena, owner).limits });
}

static const char *excess_of(struct arena *arena, struct amounts amounts)
{
    vec_each(limit, &amounts.limits)
        if (resources_get(&amounts.requests, limit->name) > limit->amount)
            return arena_printf(arena, "requests more %s than its limit of %s", limit->name,
                                amount_format(arena, limit->name, limit->amount));
    return NULL;
}

const char *pod_spec_excess(struct arena *arena, const json_t *spec)
{
    container_list containers = pod_containers(arena, spec);
    const char *excess;

    vec_each(container, &containers)
        if ((excess = excess_of(arena, amounts_decode(arena, *container))))
            return arena_printf(arena, "container %s %s", doc_text(*container, "name"), excess);
    excess = excess_of(arena, amounts_decode(arena, spec));
    return excess ? arena_printf(arena, "the pod %s", excess) : NULL;
}
