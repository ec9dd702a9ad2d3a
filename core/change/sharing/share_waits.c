/* What a change of sharing waits for, and what it says if that does not come. */
#include "core/change/sharing/share.h"

#include "core/change/commit/action.h"
#include "core/model/gpu/vendor.h"

#define KINDS_WATCHED (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_POD))

enum { REFRESH_MS = 3000 };

static const struct pod *component_on(const struct cluster *cluster, const char *namespace,
                                      const char *node, const char *component)
{
    struct object_span pods = cluster_within(cluster, KIND_POD, namespace);
    const struct pod *found = NULL;

    vec_each(object, &pods) {
        const char *name = text_or(labels_get(&(*object)->labels, "app"), (*object)->id.name);

        if (streq(as_pod(*object)->node_name, node) && strstr(name, component) &&
            !strstr(name, "validator") && !strstr(name, "mps") &&
            (!found || found->object.terminating))
            found = as_pod(*object);
    }
    return found;
}

const struct pod *mig_manager_on(const struct cluster *cluster, const char *namespace,
                                 const char *node)
{
    return component_on(cluster, namespace, node, "mig-manager");
}

static const char *not_restarted(struct arena *arena, const struct cluster *cluster,
                                 const void *context, bool *hopeless)
{
    const struct pod *old = context,
                     *pod = mig_manager_on(cluster, old->object.id.namespace, old->node_name);

    *hopeless = false;
    if (pod && streq(pod->object.uid, old->object.uid))
        return arena_printf(arena, "the GPU operator has not yet replaced %s",
                            target_text(arena, old->object.id));
    if (!pod || pod->phase != POD_RUNNING || pod->trouble->not_ready)
        return arena_printf(arena, "the new MIG manager on %s is not ready", old->node_name);
    return NULL;
}

void plan_wait_new_manager(struct plan *plan, const struct pod *manager)
{
    plan_wait(plan, (struct target){ kind_get(KIND_NODE), "", manager->node_name },
              "its MIG manager has restarted with the new layouts",
              &(struct wait_request){ KIND_BIT(KIND_POD), not_restarted, manager });
}

struct pause {
    int64_t *end; /* in clock_ticks; 0 until it has begun */
};

/* Nothing in the API tells when a kubelet has done that. */
static const char *not_refreshed(struct arena *arena, const struct cluster *cluster,
                                 const void *context, bool *hopeless)
{
    const struct pause *pause = context;

    (void)arena, (void)cluster;
    *hopeless = false;
    if (!*pause->end)
        *pause->end = clock_ticks() + REFRESH_MS;
    return clock_ticks() < *pause->end ? "the kubelets are refreshing the layouts" : NULL;
}

void plan_wait_refreshed(struct plan *plan, struct target config)
{
    struct pause *pause = arena_new(plan->arena, struct pause);

    pause->end = arena_new(plan->arena, int64_t);
    plan_wait(plan, config, "the MIG managers have had a moment to get it",
              &(struct wait_request){ 0, not_refreshed, pause });
}

struct share_wait {
    const struct node_change *change;
    const char *namespace;
    const char *layout; /* that the manager must have answered to; NULL if it has nothing to do */
    bool is_last;       /* the answer must be success, and the devices must have come */
};

static const char *offer_text(struct arena *arena, const struct node *node)
{
    resource_list devices = nvidia_devices(arena, node);

    return devices.count ? resources_text(arena, &devices) : "no GPU";
}

static const char *manager_obstacle(struct arena *arena, const struct share_wait *wait,
                                    const struct node *node, bool *hopeless)
{
    const char *state = labels_value(&node->object.labels, MIG_STATE), *name = node_name(node);

    if (!streq(sharing_of(node).layout, wait->layout))
        return arena_printf(arena, "%s does not have the label %s=%s", name, MIG_CONFIG,
                            wait->layout);
    if (streq(state, "success") || (streq(state, "failed") && !wait->is_last))
        return NULL;
    *hopeless = streq(state, "failed");
    if (*hopeless)
        return arena_printf(arena, "the MIG manager has failed to give %s the layout %s", name,
                            wait->layout);
    if (!*state)
        return arena_printf(arena, "the MIG manager on %s has not begun", name);
    return arena_printf(arena, "the MIG manager on %s reports %s", name, state);
}

/*
 * Until the product has changed, the node would take pods that select the old one. Between MPS and
 * time-slicing, nothing but the other label may change at all.
 */
static const char *label_obstacle(struct arena *arena, const struct node_change *change,
                                  const struct node *node)
{
    const struct node_prediction *prediction = &change->prediction;
    const struct node *old = change->cards.node;
    const char *keys[] = { NVIDIA_GPU ".product", NVIDIA_GPU ".sharing-strategy" };

    for (size_t i = 0; i < (prediction_is_offered(prediction, old) ? COUNT_OF(keys) : 1); i++) {
        const char *wanted = labels_value(&prediction->labels, keys[i]),
                   *is = labels_value(&node->object.labels, keys[i]);

        if (prediction->resources.count > 0 && *is && !streq(is, wanted))
            return arena_printf(arena, "%s still has the label %s=%s, and not %s", node_name(node),
                                keys[i], is, wanted);
    }
    return NULL;
}

static const char *not_shared(struct arena *arena, const struct cluster *cluster,
                              const void *context, bool *hopeless)
{
    const struct share_wait *wait = context;
    const struct node_prediction *prediction = &wait->change->prediction;
    const struct node *node = as_node(cluster_find(cluster, KIND_NODE, "", prediction->node));
    const char *obstacle;

    *hopeless = !node;
    if (!node)
        return arena_printf(arena, "node %s has been deleted", prediction->node);
    obstacle = wait->layout ? manager_obstacle(arena, wait, node, hopeless) : NULL;
    if (obstacle || !wait->is_last)
        return obstacle;
    if (!prediction_is_offered(prediction, node))
        return arena_printf(arena, "%s offers %s, and not yet %s", prediction->node,
                            offer_text(arena, node), prediction_text(arena, prediction));
    return label_obstacle(arena, wait->change, node);
}

static const char *state_text(struct arena *arena, const struct node *node)
{
    static const char *const keys[] = { MIG_CONFIG, MIG_STATE, PLUGIN_CONFIG };
    const char *paused = labels_value(&node->object.labels, "nvidia.com/gpu.deploy.device-plugin");
    label_map labels = { 0 };

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (labels_get(&node->object.labels, keys[i]))
            labels_set(arena, &labels,
                       (struct label){ keys[i], labels_get(&node->object.labels, keys[i]) });
    return arena_printf(arena, "node %s offers %s, and has the labels %s%s%s", node_name(node),
                        offer_text(arena, node),
                        text_or(labels_text(arena, &labels), "of no sharing"),
                        node->not_ready ? "; it is not ready" : "",
                        starts_with(paused, "paused") ? "; its device plugin is paused" : "");
}

static const char *aftermath(struct arena *arena, const struct cluster *cluster,
                             const void *context, struct log_request *log)
{
    const struct share_wait *wait = context;
    const char *name = wait->change->prediction.node;
    const struct node *node = as_node(cluster_find(cluster, KIND_NODE, "", name));
    const struct pod *plugin = component_on(cluster, wait->namespace, name, "device-plugin"), *pod;
    bool manager_done;

    if (!node)
        return "nothing more is known of it";
    manager_done = streq(labels_value(&node->object.labels, MIG_STATE), "success");
    pod = !wait->layout || (manager_done && plugin)
              ? plugin
              : mig_manager_on(cluster, wait->namespace, name);
    if (pod) {
        log->pod = target_copy(arena, pod->object.id);
        /* With configurations, the plugin's pod has a second container. */
        log->container = pod != plugin ? ""
                         : pod->trouble->containers.count
                             ? arena_strdup(arena, pod->trouble->containers.items->name)
                             : "nvidia-device-plugin";
    }
    return arena_printf(
        arena, "%s%s%s", state_text(arena, node),
        node->cordoned && wait->is_last ? ". It stays cordoned, since its GPUs may be half "
                                          "changed; the same command tries again"
                                        : "",
        pod ? ""
            : arena_printf(arena, "\nthere is no log to quote: no pod of the %s runs on it",
                           wait->layout ? "MIG manager" : "device plugin"));
}

static void wait_for(struct plan *plan, struct share_wait wait, const char *until)
{
    struct share_wait *kept = arena_new(plan->arena, struct share_wait);

    *kept = wait;
    plan_wait(plan, wait.change->cards.node->object.id, until,
              &(struct wait_request){ KINDS_WATCHED, not_shared, kept, aftermath });
}

void plan_wait_noticed(struct plan *plan, const struct gpu_operator *op,
                       const struct node_change *change, const char *layout)
{
    wait_for(plan, (struct share_wait){ change, op->namespace, layout },
             "the MIG manager has seen the label change, so that it tries the same layout again");
}

void plan_wait_shared(struct plan *plan, const struct gpu_operator *op,
                      const struct node_change *change)
{
    wait_for(plan,
             (struct share_wait){ change, op->namespace,
                                  change->moves_layout ? change->sharing.layout : NULL, true },
             arena_printf(plan->arena, "%sit offers %s",
                          change->moves_layout ? "the MIG manager reports success, and " : "",
                          prediction_text(plan->arena, &change->prediction)));
}
