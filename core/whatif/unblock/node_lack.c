#include "core/whatif/unblock/node_lack.h"

#include "core/base/numbers.h"

static int64_t requested(const struct pod *pod, const char *resource)
{
    return streq(resource, "pods") ? 1 : resources_get(&pod->requests, resource);
}

struct node_lack node_lack_of(const struct sim *sim, const struct sim_node *node,
                              const struct pod *pod, struct claim_needs *claims)
{
    int64_t devices = claims ? needs_shortfall(claims, sim_position(sim, node)) : 0;
    const char *name = sim_free(node, "pods") > 0 ? NULL : "pods";

    if (devices > 0)
        return (struct node_lack){ devices, NULL, claims };
    vec_each(request, &pod->requests)
        if (request->amount > 0 && request->amount > sim_free(node, request->name) &&
            (!name || is_extended(request->name)))
            name = request->name;
    if (!name)
        return (struct node_lack){ 0 };
    return (struct node_lack){ max_int64(requested(pod, name) + sim_used(node, name) -
                                             resources_get(&node->node->allocatable, name),
                                         1),
                               name };
}

int64_t node_lack_held(const struct sim *sim, const struct sim_node *node, const struct pod *pod,
                       const struct node_lack *lack)
{
    if (lack->resource)
        return requested(pod, lack->resource);
    return needs_held_by(lack->claims, sim_position(sim, node), sim_claims_of(sim, node, pod));
}

size_t node_lack_least_pods(const struct sim *sim, const struct sim_node *node,
                            const struct node_lack *lack)
{
    int64_t largest = 0;

    if (lack->amount == 0)
        return 0;
    vec_each(other, &node->pods)
        largest = max_int64(largest, node_lack_held(sim, node, *other, lack));
    return largest ? (size_t)((lack->amount + largest - 1) / largest) : NEVER;
}
