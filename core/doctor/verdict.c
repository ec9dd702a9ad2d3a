#include "core/doctor/verdict.h"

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

const char *verdict_why(struct arena *arena, const struct node *node, const struct verdict *verdict)
{
    string_list parts = { 0 };

    switch (verdict->filter) {
    case FILTER_PASSED:
        return "fits";
    case FILTER_CORDON:
        return "is cordoned";
    case FILTER_TAINT:
        return arena_printf(arena, "has taint %s, which is not tolerated",
                            taint_text(arena, verdict->taint));
    case FILTER_SELECTOR:
        return arena_printf(arena, "lacks the label %s=%s", verdict->label->key,
                            verdict->label->value);
    case FILTER_RESOURCES:
        break;
    }
    vec_each(shortfall, &verdict->shortfalls)
        vec_push(arena, &parts, shortfall_why(arena, node, shortfall));
    return strings_join(arena, &parts, "; ");
}
