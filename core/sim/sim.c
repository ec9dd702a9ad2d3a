#include "core/sim/sim.h"

#include "core/base/quantity.h"

struct sim *sim_new(struct arena *arena, const struct cluster *cluster)
{
    struct sim *sim = arena_new(arena, struct sim);

    *sim = (struct sim){ .arena = arena, .cluster = cluster };
    cluster_each(object, cluster, KIND_NODE)
        vec_add(arena, &sim->nodes)->node = as_node(object);
    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        struct sim_node *node =
            pod_holds_resources(pod) ? sim_find_node(sim, pod->node_name) : NULL;

        if (node) {
            resources_add(arena, &node->used, &pod->requests, 1);
            resources_set(arena, &node->used, "pods", resources_get(&node->used, "pods") + 1);
        }
    }
    return sim;
}

struct sim_node *sim_find_node(const struct sim *sim, const char *name)
{
    size_t at = cluster_position(sim->cluster, KIND_NODE, "", name);

    return at < sim->nodes.count && streq(node_name(sim->nodes.items[at].node), name)
               ? &sim->nodes.items[at]
               : NULL;
}

int64_t sim_free(const struct sim_node *node, const char *resource)
{
    int64_t free =
        resources_get(&node->node->allocatable, resource) - resources_get(&node->used, resource);

    return free > 0 ? free : 0;
}

static void note_shortfall(struct arena *arena, struct verdict *verdict,
                           const struct sim_node *node, const char *resource, int64_t wanted)
{
    int64_t free = sim_free(node, resource);

    if (wanted > free)
        vec_push(arena, &verdict->shortfalls, ((struct shortfall){ resource, wanted, free }));
}

static struct verdict judge(struct arena *arena, const struct sim_node *host, const struct pod *pod,
                            bool lasting_only)
{
    static const struct taint cordon = { TAINT_UNSCHEDULABLE, "", EFFECT_NO_SCHEDULE };
    const struct node *node = host->node;
    struct verdict verdict = { 0 };

    if (node->cordoned && !lasting_only && !tolerations_find(&pod->tolerations, &cordon))
        return (struct verdict){ .filter = FILTER_CORDON };
    vec_each(taint, &node->taints)
        if (taint_repels(taint) && !(lasting_only && taint_is_transient(taint)) &&
            !tolerations_find(&pod->tolerations, taint))
            return (struct verdict){ .filter = FILTER_TAINT, .taint = taint };
    if ((verdict.label = labels_mismatch(&node->object.labels, &pod->node_selector)))
        return (struct verdict){ .filter = FILTER_SELECTOR, .label = verdict.label };
    note_shortfall(arena, &verdict, host, "pods", 1);
    vec_each(request, &pod->requests)
        note_shortfall(arena, &verdict, host, request->name, request->amount);
    verdict.filter = verdict.shortfalls.count ? FILTER_RESOURCES : FILTER_PASSED;
    return verdict;
}

struct verdict sim_judge_idle(struct arena *arena, const struct node *node, const struct pod *pod)
{
    return judge(arena, &(struct sim_node){ .node = node }, pod, true);
}

static int64_t percent_left(const struct sim_node *node, const struct pod *pod,
                            const char *resource)
{
    int64_t all = resources_get(&node->node->allocatable, resource);

    return all ? quantity_times(sim_free(node, resource) - resources_get(&pod->requests, resource),
                                100) /
                     all
               : 0;
}

struct fit sim_fit(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    struct fit fit = { 0 };

    vec_each(node, &sim->nodes) {
        struct verdict *verdict = vec_add(arena, &fit.verdicts);

        *verdict = judge(arena, node, pod, false);
        verdict->node = node;
        if (verdict->filter != FILTER_PASSED)
            continue;
        verdict->score = (percent_left(node, pod, "cpu") + percent_left(node, pod, "memory")) / 2;
        fit.top_score = verdict->score > fit.top_score ? verdict->score : fit.top_score;
        fit.feasible++;
    }
    return fit;
}

int64_t sim_capacity(const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    int64_t total = 0;

    vec_each(node, &sim->nodes) {
        int64_t copies = sim_free(node, "pods");

        if (judge(&scratch, node, pod, false).filter != FILTER_PASSED)
            continue;
        vec_each(request, &pod->requests)
            if (request->amount > 0 && sim_free(node, request->name) / request->amount < copies)
                copies = sim_free(node, request->name) / request->amount;
        total = quantity_add(total, copies);
    }
    arena_release(&scratch);
    return total;
}

string_list verdict_reasons(struct arena *arena, const struct verdict *verdict)
{
    static const char *const words[FILTER_RESOURCES + 1] = {
        [FILTER_CORDON] = "node(s) were unschedulable",
        [FILTER_TAINT] = "node(s) had untolerated taint(s)",
        [FILTER_SELECTOR] = "node(s) didn't match Pod's node affinity/selector",
    };
    string_list reasons = { 0 };

    if (words[verdict->filter])
        vec_push(arena, &reasons, words[verdict->filter]);
    vec_each(shortfall, &verdict->shortfalls)
        vec_push(arena, &reasons,
                 streq(shortfall->resource, "pods")
                     ? "Too many pods"
                     : arena_printf(arena, "Insufficient %s", shortfall->resource));
    return reasons;
}
