#include "core/whatif/pooled.h"

static const struct pod *without_gpus(struct arena *arena, const struct pod *pod)
{
    json_t *doc = doc_copy(arena, pod->object.doc);
    container_list containers = pod_containers(arena, doc_at(doc, "spec"));

    vec_each(container, &containers) {
        doc_set(*container, "resources.requests[" POOLED_RESOURCE "]", NULL);
        doc_set(*container, "resources.limits[" POOLED_RESOURCE "]", NULL);
    }
    return pod_from_doc(arena, doc);
}

/* Nodes that the pod may not run on do not lend to it either. */
static int64_t lendable(const struct sim_node *node, const struct pod *pod)
{
    if (!node_admits_pod(node->node, pod) || !pod_selects_node(pod, node->node))
        return 0;
    return sim_free(node, POOLED_RESOURCE);
}

/* The host first, and then the nodes with the most, so that few servers take part. */
static void choose_devices(struct simulation *simulation, const struct pod *pod,
                           struct pooled_fit *result)
{
    const struct sim *sim = simulation->sim;
    bool *asked = arena_alloc(simulation->arena, sim->nodes.count, sizeof(bool));
    int64_t wanted = result->wanted;

    for (const struct sim_node *node = result->host; node && wanted > 0;) {
        int64_t count = min_int64(lendable(node, pod), wanted),
                used = sim_used(node, POOLED_RESOURCE);

        for (int64_t i = 0; i < count; i++)
            vec_push(simulation->arena, &result->devices,
                     ((struct pooled_device){ node, used + i, used > 0 }));
        wanted -= count;
        asked[node - sim->nodes.items] = true;
        node = NULL;
        vec_each(other, &sim->nodes)
            if (!asked[other - sim->nodes.items] &&
                (!node || lendable(other, pod) > lendable(node, pod)))
                node = other;
    }
}

bool whatif_pooled_fit(struct simulation *simulation, const struct candidate *candidate,
                       struct pooled_fit *result)
{
    const struct submission *submission = submit(simulation, candidate, 0);
    const struct pod *pod = submission->sets.items->pod;
    struct fit fit;

    *result = (struct pooled_fit){ submission, resources_get(&pod->requests, POOLED_RESOURCE) };
    if (submission->sets.count != 1 || submission->replicas != 1 || result->wanted == 0)
        return false;
    fit = sim_fit(simulation->arena, simulation->sim, without_gpus(simulation->arena, pod));
    vec_each(verdict, &fit.results) {
        result->free += lendable(verdict->node, pod);
        if (verdict->filter == FILTER_PASSED &&
            (!result->host || lendable(verdict->node, pod) > lendable(result->host, pod)))
            result->host = verdict->node;
    }
    result->fits =
        result->host && result->free >= result->wanted && submission_is_admitted(submission);
    if (result->fits)
        choose_devices(simulation, pod, result);
    return true;
}
