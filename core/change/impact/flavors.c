/* The queues that could start work before a plan, and cannot after it, whether or not any waits. */
#include "core/change/impact/rules.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/machine_set.h"
#include "core/model/kueue/queue.h"

/* From best to worst. */
enum flavor_reach { REACHES_NODE, REACHES_TAINTED_NODE, REACHES_NONE };

struct flavor_check {
    enum flavor_reach reach;
    const struct node *node; /* the best */
    const struct taint *taint;
};

static void check_node(struct flavor_check *check, const struct node *node, const struct pod *pod,
                       const char *resource)
{
    const struct taint *taint;

    if (check->reach == REACHES_NODE || !node_offers(node, resource) ||
        !pod_selects_node(pod, node))
        return;
    taint = lasting_obstacle(node, pod);
    *check = (struct flavor_check){ taint ? REACHES_TAINTED_NODE : REACHES_NODE, node, taint };
}

/* For a pod that brings nothing but what the flavor gives it or demands of it. */
static struct flavor_check check_flavor(struct arena *arena, const struct cluster *cluster,
                                        const char *name, const char *resource)
{
    const json_t *spec = flavor_spec(cluster, name);
    new_object_list to_come = nodes_that_can_come(arena, cluster);
    taint_list demanded = taints_decode(arena, doc_at(spec, "nodeTaints"));
    struct pod pod = { .node_selector = labels_decode(arena, doc_at(spec, "nodeLabels")),
                       .tolerations = tolerations_decode(arena, doc_at(spec, "tolerations")),
                       .rules = &(struct pod_rules){ .gates.count = 0 } };
    struct flavor_check check = { REACHES_NONE };

    vec_each(taint, &demanded)
        vec_push(arena, &pod.tolerations, toleration_for(taint));
    cluster_each(node, cluster, KIND_NODE)
        check_node(&check, as_node(node), &pod, resource);
    vec_each(node, &to_come)
        check_node(&check, as_node(*node), &pod, resource);
    return check;
}

static void compare_flavor(struct impact *impact, const char *name, const char *resource,
                           const string_list *queues, bool was_used)
{
    struct arena *arena = impact->arena;
    struct target target = { kind_get(KIND_RESOURCE_FLAVOR), "", name };
    struct flavor_check after = check_flavor(arena, impact->after, name, resource);
    label_map labels = labels_decode(arena, doc_at(flavor_spec(impact->after, name), "nodeLabels"));
    const char *users = strings_phrase(arena, queues, 3);

    was_used &= cluster_get(impact->before, target) != NULL;
    if (!cluster_get(impact->after, target) || after.reach == REACHES_NODE ||
        (was_used && check_flavor(arena, impact->before, name, resource).reach >= after.reach))
        return;
    if (after.reach == REACHES_NONE) {
        finding_add(impact->findings, was_used ? SEVERITY_ERROR : SEVERITY_WARNING,
                    CAUSE_SELECTOR_MISMATCH, target,
                    "ResourceFlavor %s matches no node with %s, so what ClusterQueue %s admits to "
                    "it would never start",
                    name, resource, users);
        finding_evidence(impact->findings, "Its node labels are %s",
                         text_or(labels_text(arena, &labels), "none"));
        finding_remedy(impact->findings, "Correct the flavor's labels, or label the nodes");
    } else if (was_used) {
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_UNTOLERATED_TAINT, target,
                    "ResourceFlavor %s would not tolerate %s on %s, nor reach another node, so "
                    "work in ClusterQueue %s needs a toleration of its own",
                    name, taint_text(arena, after.taint), node_name(after.node), users);
        finding_remedy(impact->findings, "Give the flavor the toleration");
    }
}

struct flavor_use {
    const char *flavor, *resource;
    string_list queues;
};

typedef MAP(struct flavor_use) flavor_uses;

/* Each accelerator that a flavor has quota for; or its CPU, if there is none. */
static flavor_uses uses_in(struct arena *arena, const struct cluster *cluster)
{
    flavor_uses uses = { 0 };

    cluster_each(queue, cluster, KIND_CLUSTER_QUEUE) {
        doc_each(group, doc_at(queue->doc, "spec.resourceGroups")) {
            doc_each(flavor, doc_at(group, "flavors")) {
                doc_each(entry, doc_at(flavor, "resources")) {
                    const char *name = doc_text(flavor, "name"),
                               *resource = doc_text(entry, "name");
                    struct flavor_use *use;
                    int64_t quota = 0;

                    amount_from_json(resource, doc_at(entry, "nominalQuota"), &quota);
                    if (quota == 0 || !(is_accelerator(resource) || streq(resource, "cpu")))
                        continue;
                    use = map_put(arena, &uses, arena_printf(arena, "%s %s", name, resource));
                    *use = (struct flavor_use){ name, resource, use->queues };
                    vec_push(arena, &use->queues, queue->id.name);
                }
            }
        }
    }
    return uses;
}

static void compare_flavors(struct impact *impact)
{
    flavor_uses before = uses_in(impact->arena, impact->before),
                after = uses_in(impact->arena, impact->after);
    struct string_set with_accelerator = { 0 };

    if (after.count == 0 || !impact_requires(impact, KIND_BIT(KIND_NODE)))
        return;
    impact_requires(impact, KIND_BIT(KIND_MACHINE_SET));
    vec_each(use, &after)
        if (is_accelerator(use->resource))
            set_add(impact->arena, &with_accelerator, use->flavor);
    vec_each(use, &after)
        if (is_accelerator(use->resource) || !set_has(&with_accelerator, use->flavor))
            compare_flavor(impact, use->flavor, use->resource, &use->queues,
                           map_get(&before, map_key(&after, use)) != NULL);
}

/* Asks for a workload that needs nothing. */
static struct admission_result try_queue(struct kueue *kueue, const struct object *queue)
{
    json_t *job = arena_json(kueue->arena, json_object());

    doc_set(job, "metadata.namespace", doc_string(queue->id.namespace));
    doc_set(job, QUEUE_LABEL, doc_string(queue->id.name));
    return kueue_try_idle(kueue, workload_info_for(kueue->arena, kueue->cluster, job, NULL));
}

static void compare_local_queues(struct impact *impact)
{
    struct arena scratch = { 0 };
    struct kueue *before = kueue_new(&scratch, impact->before),
                 *after = kueue_new(&scratch, impact->after);
    struct findings own = { .arena = &scratch };

    cluster_each(queue, impact->after, KIND_LOCAL_QUEUE) {
        struct admission_result result = try_queue(after, queue);

        if (result.inadmissible != ADMISSIBLE && result.inadmissible != INADMISSIBLE_FLAVORS &&
            try_queue(before, queue).inadmissible == ADMISSIBLE)
            explain_inadmissible(
                after, &result, queue->id,
                arena_printf(&scratch, "New work in %s", target_text(&scratch, queue->id)), &own);
    }
    vec_each(finding, &own.list) {
        finding->severity = SEVERITY_WARNING;
        vec_push(impact->arena, &impact->findings->list, finding_copy(impact->arena, finding));
    }
    arena_release(&scratch);
}

void compare_queues(struct impact *impact)
{
    if (!(impact->changed & (KINDS_QUOTA | KIND_BIT(KIND_NODE) | KIND_BIT(KIND_NAMESPACE))) ||
        !impact_requires(impact, KINDS_QUOTA & ~KIND_BIT(KIND_WORKLOAD)))
        return;
    compare_flavors(impact);
    if (impact->changed & ~KIND_BIT(KIND_NODE))
        compare_local_queues(impact);
}
