#include "core/change/sharing/share.h"

#include "core/change/commit/action.h"
#include "core/change/nodes.h"

/* No file has this layout, so the manager answers at once and touches nothing. */
#define RETRY_LAYOUT "gpuadm-retry"
#define CORDON_REASON "its GPU sharing is changing"

static struct target target_of(const struct node_change *change)
{
    return change->cards.node->object.id;
}

static bool moves_label(const struct node_change *change)
{
    return change->moves_layout || change->moves_key;
}

static void report_fixed_pod(struct plan *plan, const struct pod *pod)
{
    finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_IN_USE, pod->object.id,
                "%s holds a GPU on %s, and belongs to the node, so it cannot be evicted",
                target_text(plan->arena, pod->object.id), pod->node_name);
    finding_remedy(&plan->findings, "Take it off the node first: a GPU in use cannot be changed");
}

/* The operator evicts nothing. Even without pods it waits, for any that came before the cordon. */
static bool clear_gpus(struct plan *plan, const struct share_result *result, struct error *err)
{
    struct string_set nodes = { 0 };
    move_list moves = { 0 };
    const char *reason =
        arena_printf(plan->arena, CORDON_REASON "%s%s", *plan->reason ? ": " : "", plan->reason);

    vec_each(change, &result->changes) {
        if (!change->needs_idle_gpus)
            continue;
        set_add(plan->arena, &nodes, target_of(change).name);
        if (!change->cards.node->cordoned && !plan_cordon(plan, target_of(change), reason, err))
            return false;
    }
    cluster_each(object, result->op->cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);

        if (!set_has(&nodes, pod->node_name) || !pod_holds_nvidia_devices(pod) ||
            object->terminating)
            continue;
        if (!pod_is_daemon_or_static(pod)) {
            plan_evict(plan, pod, false);
            vec_push(plan->arena, &moves, ((struct move){ pod }));
        } else if (!streq(object->id.namespace, result->op->namespace)) {
            /* The operator takes its own pods off. */
            report_fixed_pod(plan, pod);
        }
    }
    if (nodes.keys.count > 0)
        plan_wait_drained(plan, &nodes.keys, &moves, DRAIN_GPU_PODS);
    return true;
}

static bool was_changed(const struct plan *plan, const struct object *object, const char *path)
{
    const struct object *old = object ? cluster_get(plan->before, object->id) : NULL;

    return object && !streq(doc_text(old ? old->doc : NULL, path), doc_text(object->doc, path));
}

/* A manager that gets the label before it has the layout fails, and does not try again. */
static bool deliver_layouts(struct plan *plan, const struct share_result *result, struct error *err)
{
    const struct gpu_operator *op = gpu_operator_new(plan->arena, plan->after, err);
    const struct object *config = op ? operator_config(op, op->custom_layouts) : NULL;
    bool restarts = op && was_changed(plan, op->policy, POLICY_LAYOUTS), touched = false;

    if (!restarts && !was_changed(plan, config, LAYOUT_FILE))
        return op != NULL;
    vec_each(change, &result->changes) {
        const struct pod *manager =
            change->moves_layout
                ? mig_manager_on(plan->after, op->namespace, target_of(change).name)
                : NULL;
        json_t *doc;

        if (manager && restarts)
            plan_wait_new_manager(plan, manager);
        if (!manager || restarts)
            continue;
        if (!(doc = plan_edit(plan, manager->object.id, err)))
            return false;
        doc_set(doc, REFRESHED_AT, json_string(timestamp_format(plan->arena, plan->now)));
        if (!(touched = plan_put(plan, doc, err)))
            return false;
    }
    if (touched)
        plan_wait_refreshed(plan, config->id);
    return true;
}

/* The state goes in the same write, so whatever state is seen with the new label is a new one. */
static void set_layout(json_t *node, const char *layout)
{
    doc_set(node, LABEL(MIG_CONFIG), doc_string(layout));
    doc_set(node, LABEL(MIG_STATE), NULL);
}

static bool is_retry(const struct node_change *change)
{
    return change->moves_layout &&
           streq(change->sharing.layout, sharing_of(change->cards.node).layout);
}

/* The manager wakes only when the label changes. */
static bool prepare_retry(struct plan *plan, const struct gpu_operator *op,
                          const struct node_change *change, struct error *err)
{
    json_t *doc = plan_edit(plan, target_of(change), err);

    set_layout(doc, RETRY_LAYOUT);
    if (!doc || !plan_put(plan, doc, err))
        return false;
    plan_wait_noticed(plan, op, change, RETRY_LAYOUT);
    return true;
}

static bool move_labels(struct plan *plan, const struct node_change *change, struct error *err)
{
    json_t *doc = plan_edit(plan, target_of(change), err);
    struct step *step;

    if (!doc)
        return false;
    if (change->moves_layout)
        set_layout(doc, change->sharing.layout);
    doc_set(doc, LABEL(PLUGIN_CONFIG),
            *change->sharing.key ? doc_string(change->sharing.key) : NULL);
    if (!plan_put(plan, doc, err))
        return false;
    if (!(step = plan_step(plan, target_of(change))))
        return true;
    step->lasts = true;
    /* That is the manager's answer to RETRY_LAYOUT by then, which this write must remove too. */
    if (is_retry(change)) {
        step->before = doc_copy(plan->arena, step->before);
        doc_set(step->before, LABEL(MIG_STATE), json_string("failed"));
    }
    return true;
}

/* Its own, or one that an earlier change has left behind. */
static bool lifts_cordon(const struct node_change *change)
{
    const struct node *node = change->cards.node;

    return node->cordoned ? starts_with(node->cordon.reason, CORDON_REASON)
                          : change->needs_idle_gpus;
}

bool plan_share_result(struct plan *plan, const struct share_result *result, struct error *err)
{
    if (!clear_gpus(plan, result, err) || !plan_gpu_settings(plan, result, err) ||
        !deliver_layouts(plan, result, err))
        return false;
    vec_each(change, &result->changes)
        if (is_retry(change) && !prepare_retry(plan, result->op, change, err))
            return false;
    /* All at once, since each node takes minutes. */
    vec_each(change, &result->changes)
        if (moves_label(change) && !move_labels(plan, change, err))
            return false;
    vec_each(change, &result->changes) {
        vec_push(plan->arena, &plan->nodes,
                 ((struct planned_node){ change->prediction, moves_label(change) }));
        if (moves_label(change) || lifts_cordon(change))
            plan_wait_shared(plan, result->op, change);
        if (lifts_cordon(change) && !plan_uncordon(plan, target_of(change), err))
            return false;
    }
    plan_put_predictions(plan, plan->after);
    return true;
}

struct gpu_operator *operator_to_change(struct arena *arena, const struct source *source,
                                        const struct cluster *cluster, struct error *err)
{
    struct gpu_operator *op = gpu_operator_new(arena, cluster, err);

    if (op)
        return cluster_can_simulate(cluster, err) ? op : NULL;
    if (!cluster_knows(cluster, KIND_BIT(KIND_CLUSTER_POLICY)))
        error_prefix(err, "the GPU operator's ClusterPolicy could not be read: ");
    else if (source->type == SOURCE_DEMO)
        error_append(err, "; this demo is from an older gpuadm, and `gpuadm demo reset` renews it");
    else if (source->type == SOURCE_FILES)
        error_append(err, "; add it and its ConfigMaps to the files");
    return NULL;
}

struct share_result *share_result_new(struct plan *plan, struct error *err)
{
    struct share_result *result = arena_new(plan->arena, struct share_result);

    result->op =
        operator_to_change(plan->arena, plan->source, cluster_fork(plan->arena, plan->after), err);
    return result->op ? result : NULL;
}

bool plan_share(struct plan *plan, const string_list *names, const struct share_request *request,
                struct error *err)
{
    struct share_result *result = share_result_new(plan, err);

    if (!result)
        return false;
    vec_each(name, names)
        if (!whatif_share(result, as_node(cluster_find(result->op->cluster, KIND_NODE, "", *name)),
                          request, err))
            return false;
    return plan_share_result(plan, result, err);
}
