#include "core/diagnose/usage_by_owner.h"

#include "core/base/quantity.h"

enum { MOST_HOLDERS = 3 };

void owner_usage_add(struct arena *arena, usage_by_owner *amounts, const char *holder,
                     int64_t amount)
{
    int64_t *sum = map_put(arena, amounts, holder);

    *sum = quantity_add(*sum, amount);
}

const char *largest_users_text(struct arena *arena, const resource_list *usage,
                               const char *resource)
{
    string_list parts = { 0 };

    for (size_t i = 0; i < min_size(usage->count, MOST_HOLDERS); i++)
        vec_push(arena, &parts,
                 arena_printf(arena, "%s (%s)", usage->items[i].name,
                              amount_round(arena, resource, usage->items[i].amount)));
    if (usage->count > parts.count)
        vec_push(arena, &parts, arena_printf(arena, "%zu more", usage->count - parts.count));
    return text_or(strings_phrase(arena, &parts, parts.count), "pods that cannot be seen");
}

const char *owner_usage_text(struct arena *arena, const usage_by_owner *amounts,
                             const char *resource)
{
    resource_list usage = { 0 };

    vec_each(amount, amounts)
        vec_push(arena, &usage, ((struct resource){ map_key(amounts, amount), *amount }));
    resources_sort_by_amount(&usage);
    return largest_users_text(arena, &usage, resource);
}
