/* `simulate fit --pooled`: one job now, if it could use any node's GPUs as rCUDA lets it. */
#include "core/sim/sim.h"
#include "tui/commands/describe.h"
#include "tui/commands/simulate.h"

#define GPU "nvidia.com/gpu"

static const struct pod *without_gpus(struct arena *arena, const json_t *doc)
{
    static const char *const lists[] = { "spec.containers", "spec.initContainers" };
    json_t *copy = doc_copy(arena, doc);

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        doc_each(container, doc_at(copy, lists[i])) {
            doc_set(container, "resources.requests[" GPU "]", NULL);
            doc_set(container, "resources.limits[" GPU "]", NULL);
        }
    }
    return pod_from_doc(arena, copy);
}

/* Nodes that the job may not run on do not lend to it either. */
static int64_t lendable(const struct sim_node *node, const struct pod *pod)
{
    return node_admits_pod(node->node, pod) && pod_selects_node(pod, node->node)
               ? sim_free(node, GPU)
               : 0;
}

/* Kubernetes does not say which of a node's GPUs are taken, so the lowest are assumed to be. */
static void borrow(struct report *report, const struct sim_node *node, const struct sim_node *host,
                   int64_t count)
{
    json_t *devices = doc_at(report->json, "devices");
    int64_t used = sim_used(node, GPU);

    for (int64_t index = used; index < used + count; index++) {
        const char *name =
            arena_printf(report->arena, "RCUDA_DEVICE_%zu", json_array_size(devices));
        const char *value =
            arena_printf(report->arena, "%s:%lld",
                         node == host ? "127.0.0.1" : node_name(node->node), (long long)index);

        json_object_set_new(doc_at(report->json, "environment"), name, doc_string(value));
        json_array_append_new(
            devices, json_pack("{so sI sb sb}", "node", doc_string(node_name(node->node)), "index",
                               (json_int_t)index, "local", node == host, "indexAssumed", used > 0));
        page_line(&report->page, ROLE_ACCENT, "%s=%s", name, value);
        page_put(&report->page, ROLE_MUTED, "  # %s%s", node == host ? "local" : "remote",
                 used > 0 ? "; the index is assumed" : "");
    }
}

static void assign(struct report *report, const struct sim *sim, const struct sim_node *host,
                   const struct pod *pod, int64_t wanted)
{
    bool *asked = arena_alloc(report->arena, sim->nodes.count, sizeof(bool));

    doc_set(report->json, "environment.RCUDA_DEVICE_COUNT",
            json_sprintf("%lld", (long long)wanted));
    page_line(&report->page, ROLE_GOOD, "✓ It fits on %s, with pooled GPUs", node_name(host->node));
    page_line(&report->page, ROLE_ACCENT, "RCUDA_DEVICE_COUNT=%lld", (long long)wanted);
    /* The host first, and then the nodes with the most, so that few servers take part. */
    for (const struct sim_node *node = host; node && wanted > 0;) {
        int64_t count = lendable(node, pod) < wanted ? lendable(node, pod) : wanted;

        borrow(report, node, host, count);
        wanted -= count;
        asked[node - sim->nodes.items] = true;
        node = NULL;
        vec_each(other, &sim->nodes)
            if (!asked[other - sim->nodes.items] &&
                (!node || lendable(other, pod) > lendable(node, pod)))
                node = other;
    }
}

bool simulate_pooled_fit(const struct call *call, const struct candidate *candidate,
                         const struct sim *sim, struct report *report, struct error *err)
{
    const struct pod *pod = pod_from_doc(call->arena, candidate->sets.items->pod);
    struct fit fit =
        sim_fit(call->arena, sim, without_gpus(call->arena, candidate->sets.items->pod));
    int64_t wanted = resources_get(&pod->requests, GPU), free = 0;
    const struct sim_node *host = NULL;

    if (candidate->sets.count != 1 ||
        values_number(&call->values, "replicas", candidate->sets.items->count) != 1 || wanted == 0)
        return fail_field(err, "--pooled", "answers for a single pod that asks for " GPU);
    vec_each(verdict, &fit.verdicts) {
        free += lendable(verdict->node, pod);
        if (verdict->filter == FILTER_PASSED &&
            (!host || lendable(verdict->node, pod) > lendable(host, pod)))
            host = verdict->node;
    }
    report->negative = !host || free < wanted || candidate->refusal;
    report->json = arena_json(
        call->arena, json_pack("{sb so sI s[] s{}}", "fits", !report->negative, "host",
                               doc_string(host && !report->negative ? node_name(host->node) : NULL),
                               "freeGpus", (json_int_t)free, "devices", "environment"));
    if (host && !report->negative)
        assign(report, sim, host, pod, wanted);
    else
        page_line(&report->page, ROLE_ERROR, "✗ It does not fit, even pooled: %s",
                  text_or(candidate->refusal,
                          !host ? "no node has room for the rest of it"
                                : arena_printf(call->arena,
                                               "%lld GPUs are free in all, and it needs %lld",
                                               (long long)free, (long long)wanted)));
    describe_not_modelled(report, &candidate->not_modelled);
    return true;
}
