/* What a change of GPU sharing does that a comparison of what can start does not see. */
#include "core/change/impact/rules.h"

#include "core/model/gpu/health.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/quota.h"
#include "core/model/kueue/queue.h"
#include "core/whatif/share.h"

struct reshared_node {
    const struct node *old, *new;
};

typedef VEC(struct reshared_node) reshared_list;

void apply_predictions(struct impact *impact)
{
    struct cluster *fork = cluster_fork(impact->arena, impact->after);

    plan_put_predictions(impact->plan, fork);
    impact->after = fork;
    vec_each(node, &impact->plan->nodes) {
        if (!node->changes)
            continue;
        set_add(impact->arena, &impact->reshared, node->prediction.node);
        impact->changed |= KIND_BIT(KIND_NODE);
        vec_each(what, &node->prediction.unknown)
            vec_push(impact->arena, impact->not_modelled, *what);
    }
}

static void report_policy(struct impact *impact, const struct step *step, const char *field,
                          const char *component)
{
    size_t nodes = 0;

    if (streq(doc_text(step->before, field), doc_text(step->after, field)))
        return;
    cluster_each(node, impact->before, KIND_NODE)
        nodes += node_has_nvidia_cards(as_node(node));
    finding_add(impact->findings, SEVERITY_WARNING, CAUSE_ALL_GPU_NODES, step->target,
                "%s of ClusterPolicy %s reaches every GPU node, %zu in all: the operator restarts "
                "their %s",
                field, step->target.name, nodes, component);
    finding_evidence(impact->findings, "Pods that run keep their GPUs meanwhile");
    if (streq(field, POLICY_LAYOUTS) && *doc_text(step->after, field))
        finding_evidence(
            impact->findings,
            "That ConfigMap replaces the standard layouts, so it starts with a copy of "
            "them, which an upgrade of the operator will not renew");
}

static void report_node(struct impact *impact, const struct node *node)
{
    struct device_loss loss = node_device_loss(node);
    struct device_operation operation = node_device_operation(node);

    if (loss.identifier && is_nvidia_device(loss.identifier) && !impact->plan->undoes) {
        finding_add(impact->findings, SEVERITY_ERROR, CAUSE_GPU_FAULT, node->object.id,
                    "Node %s offers only %lld of its %lld %s, so what is predicted for all of its "
                    "cards may never come",
                    node_name(node), (long long)loss.healthy, (long long)loss.installed,
                    loss.identifier);
        finding_remedy(impact->findings, "Repair it first");
    }
    if (operation.title && !operation.failed)
        finding_add(
            impact->findings, SEVERITY_WARNING, CAUSE_STARTING, node->object.id,
            "Node %s is in the middle of a %s (%s=%s), which must end before this can begin",
            node_name(node), operation.title, operation.label.key, operation.label.value);
}

static label_map flavor_labels(struct arena *arena, const struct object *flavor)
{
    return labels_decode(arena, doc_at(flavor->doc, "spec.nodeLabels"));
}

static void report_flavor(struct impact *impact, const struct object *flavor,
                          const reshared_list *nodes)
{
    label_map labels = flavor_labels(impact->arena, flavor);
    const struct node *first = NULL;
    const struct label *label;
    string_list lost = { 0 };

    vec_each(node, nodes) {
        if (labels_mismatch(&node->old->object.labels, &labels) ||
            !labels_mismatch(&node->new->object.labels, &labels))
            continue;
        first = first ? first : node->new;
        vec_push(impact->arena, &lost, node_name(node->new));
    }
    if (!first)
        return;
    label = labels_mismatch(&first->object.labels, &labels);
    finding_add(impact->findings, SEVERITY_WARNING, CAUSE_SELECTOR_MISMATCH, flavor->id,
                "ResourceFlavor %s would stop matching %s", flavor->id.name,
                strings_phrase(impact->arena, &lost, 3));
    finding_evidence(impact->findings, "It asks for %s=%s, and %s would have %s", label->key,
                     label->value, node_name(first),
                     text_or(labels_get(&first->object.labels, label->key), "no such label"));
}

static bool flavor_matches_any(struct arena *arena, const struct cluster *cluster, const char *name,
                               const reshared_list *nodes)
{
    const struct object *flavor = cluster_find(cluster, KIND_RESOURCE_FLAVOR, "", name);
    label_map labels = flavor ? flavor_labels(arena, flavor) : (label_map){ 0 };

    vec_each(node, nodes)
        if (flavor && !labels_mismatch(&node->new->object.labels, &labels))
            return true;
    return false;
}

/* Whether the queue has that resource in a flavor that matches any of the nodes. */
static bool queue_reaches(struct impact *impact, const struct object *queue, const char *resource,
                          const reshared_list *nodes)
{
    doc_each(flavor, doc_at(queue_group_for(queue->doc, resource), "flavors"))
        if (flavor_matches_any(impact->arena, impact->after, doc_text(flavor, "name"), nodes))
            return true;
    return false;
}

static bool quota_limits(struct arena *arena, const struct object *quota, const char *resource)
{
    resource_list hard = quota_hard(arena, quota);

    return resources_find(&hard, arena_printf(arena, "requests.%s", resource)) != NULL;
}

static object_list new_states(struct arena *arena, const reshared_list *nodes)
{
    object_list objects = { 0 };

    vec_each(node, nodes)
        vec_push(arena, &objects, &node->new->object);
    return objects;
}

static const char *names_of(struct arena *arena, const reshared_list *nodes)
{
    string_list names = { 0 };

    vec_each(node, nodes)
        vec_push(arena, &names, node_name(node->new));
    return strings_phrase(arena, &names, 3);
}

static void report_waiting(struct impact *impact, const char *resource, const struct node *node,
                           const char *unit)
{
    string_list pods = { 0 };

    cluster_each(object, impact->after, KIND_POD)
        if (pod_awaits_node(as_pod(object)) &&
            resources_get(&as_pod(object)->requests, resource) > 1 &&
            sim_filter_idle(impact->arena, node, as_pod(object)).filter == FILTER_PASSED)
            vec_push(impact->arena, &pods, target_path(impact->arena, object->id));
    if (pods.count > 0)
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_COUNTS_SLICES, node->object.id,
                    "Waiting pods that ask for several %s could start on %s with only %ss: %s",
                    resource, node_name(node), unit, strings_phrase(impact->arena, &pods, 3));
}

/* On these nodes the resource keeps its name, but one of it is less than it was. */
static void report_smaller(struct impact *impact, const char *resource, const reshared_list *nodes)
{
    struct arena *arena = impact->arena;
    profile_list profiles = cluster_profiles(arena, impact->after);
    object_list states = new_states(arena, nodes), counters = { 0 },
                quotas = resource_quotas(arena, impact->after);
    const char *names = names_of(arena, nodes),
               *unit = accelerator_replicas(nodes->items->new, resource) > 1 ? "replica" : "slice";

    vec_each(profile, &profiles)
        if (!*profile->queue && profile_serves(arena, profile, resource, &states))
            finding_add(impact->findings, SEVERITY_WARNING, CAUSE_COUNTS_SLICES,
                        profile->object->id,
                        "Profile \"%s\" asks for %s, and on %s that would be only a %s",
                        profile->display_name, resource, names, unit);
    report_waiting(impact, resource, nodes->items->new, unit);
    cluster_each(queue, impact->after, KIND_CLUSTER_QUEUE)
        if (queue_reaches(impact, queue, resource, nodes))
            vec_push(arena, &counters, queue);
    vec_each(quota, &quotas)
        if (quota_limits(arena, *quota, resource))
            vec_push(arena, &counters, *quota);
    vec_each(counter, &counters)
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_COUNTS_SLICES, (*counter)->id,
                    "%s would count each %s on %s as one %s", target_text(arena, (*counter)->id),
                    unit, names, resource);
}

/* They are not evicted, so nothing else tells of them. */
static void report_crowded(struct impact *impact, const struct string_set *nodes)
{
    struct string_set evicted = { 0 };
    string_list pods = { 0 };

    vec_each(step, impact->sequence)
        if (step->type == &step_evict)
            set_add(impact->arena, &evicted, target_path(impact->arena, step->target));
    cluster_each(object, impact->after, KIND_POD)
        if (set_has(nodes, as_pod(object)->node_name) && pod_holds_nvidia_devices(as_pod(object)) &&
            !object->terminating && !set_has(&evicted, target_path(impact->arena, object->id)))
            vec_push(impact->arena, &pods, target_path(impact->arena, object->id));
    if (pods.count > 0)
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_COUNTS_SLICES, impact->subject,
                    "%s would keep running, but further pods could get the same cards, and take "
                    "their time and memory",
                    strings_phrase(impact->arena, &pods, 3));
}

/* The nodes that get a resource name which they did not have, and the names that they had. */
struct renaming {
    reshared_list nodes;
    struct string_set former, added;
};

static void offer_profiles(struct impact *impact, const struct renaming *renaming)
{
    object_list states = new_states(impact->arena, &renaming->nodes);
    string_list lacking = { 0 };

    vec_each(resource, &renaming->added.keys)
        if (!any_profile_serves(impact->arena, impact->after, *resource, &states))
            vec_push(impact->arena, &lacking, *resource);
    if (lacking.count == 0 || !cluster_knows_profiles(impact->after))
        return;
    finding_add(impact->findings, SEVERITY_NOTE, CAUSE_NEXT_STEP,
                renaming->nodes.items->new->object.id, "No profile would reach %s on %s",
                strings_phrase(impact->arena, &lacking, 3),
                names_of(impact->arena, &renaming->nodes));
    finding_remedy(impact->findings, "Add --with-profile, and this plan creates what is missing");
}

static void offer_quota(struct impact *impact, const struct object *quota,
                        const struct renaming *renaming)
{
    struct arena *arena = impact->arena;
    bool is_queue = object_is(quota, KIND_CLUSTER_QUEUE), had = false;
    string_list lacking = { 0 };

    vec_each(old, &renaming->former.keys)
        had |= is_queue ? queue_reaches(impact, quota, *old, &renaming->nodes)
                        : quota_limits(arena, quota, *old);
    vec_each(new, &renaming->added.keys)
        if (is_queue ? !queue_reaches(impact, quota, *new, &renaming->nodes)
                     : !quota_limits(arena, quota, *new))
            vec_push(arena, &lacking, *new);
    if (!had || lacking.count == 0)
        return;
    if (is_queue) {
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_QUEUE_RESOURCE_UNCOVERED, quota->id,
                    "ClusterQueue %s has no quota for %s on %s, so it would admit nothing to them",
                    quota->id.name, strings_phrase(arena, &lacking, 3),
                    names_of(arena, &renaming->nodes));
        finding_remedy(impact->findings, "Add --with-quota %s", quota->id.name);
    } else {
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_RESOURCE_QUOTA, quota->id,
                    "%s limits GPUs, but would not limit %s", target_text(arena, quota->id),
                    strings_phrase(arena, &lacking, 3));
        finding_remedy(impact->findings, "Add --with-quota %s/%s=N",
                       lowered(arena, quota->id.kind->name), target_path(arena, quota->id));
    }
}

static void report_new_names(struct impact *impact, const reshared_list *nodes)
{
    struct arena *arena = impact->arena;
    object_list quotas = resource_quotas(arena, impact->after);
    struct renaming renaming = { 0 };

    vec_each(node, nodes) {
        resource_list was = nvidia_devices(arena, node->old), is = nvidia_devices(arena, node->new);
        bool is_renamed = false;

        vec_each(resource, &is) {
            if (node_offers(node->old, resource->name) || streq(resource->name, NVIDIA_GPU))
                continue;
            set_add(arena, &renaming.added, resource->name);
            is_renamed = true;
        }
        if (!is_renamed)
            continue;
        vec_push(arena, &renaming.nodes, *node);
        vec_each(resource, &was)
            set_add(arena, &renaming.former, resource->name);
    }
    if (renaming.nodes.count == 0)
        return;
    offer_profiles(impact, &renaming);
    cluster_each(queue, impact->after, KIND_CLUSTER_QUEUE)
        offer_quota(impact, queue, &renaming);
    vec_each(quota, &quotas)
        offer_quota(impact, *quota, &renaming);
}

static bool has_replicas(const struct node *node, const char *resource)
{
    return accelerator_replicas(node, resource) > 1;
}

/* Whether the name stands for a whole card or slice, here or on other nodes, and will be less. */
static bool comes_to_mean_less(const struct reshared_node *node, const char *resource)
{
    double share = accelerator_card_share(node->new, resource);

    if (!node_offers(node->old, resource))
        return streq(resource, NVIDIA_GPU) && share < 1;
    return !has_replicas(node->old, resource) &&
           share < accelerator_card_share(node->old, resource);
}

static void report_old_names(struct impact *impact, const reshared_list *nodes)
{
    struct arena *arena = impact->arena;
    MAP(reshared_list) smaller = { 0 };
    struct string_set crowded = { 0 };

    vec_each(node, nodes) {
        resource_list devices = nvidia_devices(arena, node->new);

        vec_each(resource, &devices) {
            if (comes_to_mean_less(node, resource->name)) {
                reshared_list *list = map_put(arena, &smaller, resource->name);

                vec_push(arena, list, *node);
            }
            if (has_replicas(node->new, resource->name) && !has_replicas(node->old, resource->name))
                set_add(arena, &crowded, node_name(node->new));
        }
    }
    vec_each(list, &smaller)
        report_smaller(impact, map_key(&smaller, list), list);
    report_crowded(impact, &crowded);
}

void assess_sharing(struct impact *impact)
{
    reshared_list nodes = { 0 };

    vec_each(step, &impact->plan->steps) {
        if (step->target.kind != kind_get(KIND_CLUSTER_POLICY))
            continue;
        report_policy(impact, step, POLICY_PLUGIN_CONFIGS, "device plugins");
        report_policy(impact, step, POLICY_LAYOUTS, "MIG managers");
    }
    vec_each(name, &impact->reshared.keys) {
        struct reshared_node node = { as_node(cluster_find(impact->before, KIND_NODE, "", *name)),
                                      as_node(cluster_find(impact->after, KIND_NODE, "", *name)) };

        if (!node.old || !node.new)
            continue;
        vec_push(impact->arena, &nodes, node);
        report_node(impact, node.old);
    }
    if (nodes.count == 0)
        return;
    impact_requires(impact, KINDS_PROFILE | KINDS_RESOURCE_QUOTA | KIND_BIT(KIND_CLUSTER_QUEUE) |
                                KIND_BIT(KIND_RESOURCE_FLAVOR));
    if (!cluster_knows(impact->after, KIND_BIT(KIND_GPU_CONFIG)))
        vec_push(impact->arena, impact->not_modelled,
                 "the MIG manager's own layouts: its ConfigMaps could not be read, so the standard "
                 "ones are assumed");
    cluster_each(flavor, impact->after, KIND_RESOURCE_FLAVOR)
        report_flavor(impact, flavor, &nodes);
    report_old_names(impact, &nodes);
    if (!impact->plan->undoes)
        report_new_names(impact, &nodes);
}
