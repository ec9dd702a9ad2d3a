#include "core/doctor/ledger.h"

enum { MOST_HOLDERS = 3 };

void ledger_add(struct arena *arena, ledger *amounts, const char *holder, int64_t amount)
{
    resources_add(arena, amounts, &(resource_list){ &(struct resource){ holder, amount }, 1 }, 1);
}

static int by_amount(const void *left, const void *right)
{
    const struct resource *a = left, *b = right;
    int order = compare_int64(b->amount, a->amount);

    return order ? order : strcmp(a->name, b->name);
}

const char *ledger_text(struct arena *arena, ledger *amounts, const char *resource)
{
    string_list parts = { 0 };

    vec_sort(amounts, by_amount);
    /* Those beyond the first few are only counted. */
    vec_each(entry, amounts)
        vec_push(arena, &parts,
                 parts.count < MOST_HOLDERS
                     ? arena_printf(arena, "%s (%s)", entry->name,
                                    amount_round(arena, resource, entry->amount))
                     : "");
    return text_or(strings_phrase(arena, &parts, MOST_HOLDERS), "pods that cannot be seen");
}
