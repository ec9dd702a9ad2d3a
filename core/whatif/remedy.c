#include "core/whatif/remedy.h"

static void change_requests(struct arena *arena, struct pod *pod, const struct pod_change *change)
{
    pod->requests = resources_copy(arena, &pod->requests);
    pod->containers.count = 0;
    vec_each(request, &pod->requests) {
        const struct resource *limit = resources_find(&change->at_most, request->name);

        if (limit)
            request->amount = min_int64(request->amount, limit->amount);
        if (change->renamed && streq(request->name, change->renamed))
            request->name = change->new_name;
    }
}

const struct pod *changed_pod(struct arena *arena, const struct pod *pod,
                              const struct pod_change *change)
{
    struct pod *copy = arena_new(arena, struct pod);

    *copy = *pod;
    copy->tolerations = (toleration_list){ 0 };
    vec_each(toleration, &pod->tolerations)
        vec_push(arena, &copy->tolerations, *toleration);
    vec_each(taint, &change->tolerated)
        vec_push(arena, &copy->tolerations, toleration_for(taint));
    if (change->any_node) {
        struct pod_rules *rules = arena_new(arena, struct pod_rules);

        *rules = *pod->rules;
        rules->node_affinity = (term_list){ 0 };
        copy->rules = rules;
        copy->node_selector = (label_map){ 0 };
    }
    if (change->renamed || change->at_most.count > 0)
        change_requests(arena, copy, change);
    return copy;
}

const struct pod *whatif_change_pods(struct arena *arena, struct sim *sim, const pod_list *pods,
                                     const struct pod_change *change, host_list *nodes)
{
    vec_each(pod, pods) {
        const struct pod *changed = changed_pod(arena, *pod, change);
        struct sim_node *node = sim_place(sim, changed);

        if (!node)
            return changed;
        vec_push(arena, nodes, node);
    }
    return NULL;
}
