#include "core/sim/kueue/share.h"

#include "core/base/quantity.h"

#include <math.h>

static int64_t borrowed(const struct quota_node *node, size_t pair)
{
    const struct quota *quota = &node->quotas[pair];

    return node->height > 0 || quota->defined ? max_int64(quota->used - quota->total, 0) : 0;
}

/* Over all of its flavors: the thousandths that the node borrows of what its parent could lend. */
static double ratio_of(const struct quota_tree *tree, const struct quota_node *node,
                       const char *resource)
{
    int64_t taken = 0, lendable = 0;

    for (size_t pair = 0; pair < tree->pairs.count; pair++) {
        if (!streq(tree->pairs.items[pair].resource, resource))
            continue;
        taken = quantity_add(taken, borrowed(node, pair));
        lendable = quantity_add(lendable, quota_capacity(node->parent, pair));
    }
    return lendable > 0 ? (double)taken * 1000 / (double)lendable : 0;
}

struct share dominant_share(const struct quota_tree *tree, struct quota_node *node)
{
    if (node->share_is_current)
        return node->share;
    node->share = (struct share){ .weight = node->share.weight };
    for (size_t pair = 0; node->parent && pair < tree->pairs.count; pair++) {
        if (borrowed(node, pair) == 0)
            continue;
        node->share.borrows = true;
        node->share.ratio =
            fmax(node->share.ratio, ratio_of(tree, node, tree->pairs.items[pair].resource));
    }
    node->share_is_current = true;
    return node->share;
}

static double weighted(struct share share)
{
    if (share.ratio <= 0)
        return 0;
    return share.weight > 0 ? share.ratio / share.weight : (double)INFINITY;
}

int share_compare(struct share a, struct share b)
{
    double first = weighted(a), second = weighted(b);

    if (isinf(first) && isinf(second))
        return (a.ratio > b.ratio) - (a.ratio < b.ratio);
    return (first > second) - (first < second);
}

int64_t share_rounded(struct share share)
{
    return weighted(share) >= (double)INT64_MAX ? INT64_MAX : (int64_t)ceil(weighted(share));
}

const char *share_text(struct arena *arena, struct share share)
{
    return isinf(weighted(share)) ? "highest"
                                  : arena_printf(arena, "%lld", (long long)share_rounded(share));
}
