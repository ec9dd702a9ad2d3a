#include "core/diagnose/audit/sharing_health.h"

#include "core/model/gpu/health.h"
#include "core/model/gpu/prediction.h"
#include "core/model/gpu/vendor.h"

struct sharing_audit {
    struct gpu_operator *op;
    struct findings *findings;
    struct string_set said; /* a ConfigMap's fault is one finding, however many nodes it has */
};

static void report_fault(struct sharing_audit *audit, const struct node *node, const char *label,
                         const struct error *why)
{
    const char *value = labels_value(&node->object.labels, label);

    /* That a server refused the ConfigMaps is among the answer's unknowns. */
    if (why->code == ERROR_FORBIDDEN && !cluster_knows(audit->op->cluster, KINDS_SHARING))
        return;
    if (why->code != ERROR_FORBIDDEN && *value) {
        finding_add(audit->findings, SEVERITY_ERROR, CAUSE_SHARING_CONFIG, node->object.id,
                    "Node %s has the label %s=%s, which cannot work: %s", node_name(node), label,
                    value, why->message);
        finding_remedy(audit->findings, "Give it another with `node share %s`", node_name(node));
    } else if (set_add(audit->op->arena, &audit->said,
                       arena_strdup(audit->op->arena, why->message))) {
        finding_add(
            audit->findings, why->code == ERROR_FORBIDDEN ? SEVERITY_NOTE : SEVERITY_ERROR,
            why->code == ERROR_FORBIDDEN ? CAUSE_NOT_SIMULATED : CAUSE_SHARING_CONFIG,
            audit->op->policy->id, "%s: %s",
            why->code == ERROR_FORBIDDEN
                ? "The nodes' sharing labels were not checked"
                : "The GPU operator's default for nodes without a sharing label cannot work",
            why->message);
    }
}

static void examine_outcome(struct sharing_audit *audit, const struct node *node,
                            const struct node_prediction *prediction)
{
    struct arena *arena = audit->op->arena;
    resource_list offered = nvidia_devices(arena, node);
    struct sharing sharing = sharing_of(node);

    /* The node's own diagnosis tells of these. */
    if (offered.count == 0 || node->not_ready || node_device_operation(node).title ||
        node_device_loss(node).identifier)
        return;
    if (!prediction_is_exact(prediction) || prediction_is_offered(prediction, node) ||
        (!*sharing.layout && !*operator_key_in_force(audit->op, sharing.key)))
        return;
    finding_add(audit->findings, SEVERITY_WARNING, CAUSE_SHARING_NOT_APPLIED, node->object.id,
                "Node %s offers %s, but its sharing configuration gives %s", node_name(node),
                resources_text(arena, &offered), prediction_text(arena, prediction));
    finding_evidence(audit->findings, "Its layout is %s, and its device plugin key is %s",
                     text_or(sharing.layout, "not set"),
                     text_or(operator_key_in_force(audit->op, sharing.key), "not set"));
    finding_remedy(
        audit->findings,
        "An edit of a layout or a key takes no effect until the label moves: run `node "
        "share %s` again. If the label has moved, read the log of the MIG manager or the "
        "device plugin",
        node_name(node));
}

/* Without the replicas, so that a fault of theirs is not blamed on the layout. */
static bool layout_works(struct gpu_operator *op, const struct node_cards *cards,
                         struct sharing *sharing, struct error *why)
{
    json_t *flags = doc_copy(op->arena, sharing->config);
    struct node_prediction prediction;
    struct sharing alone;

    if (!*sharing->layout || !cards->mig_capable ||
        !doc_flag(op->policy->doc, "spec.migManager.enabled", true))
        return true;
    if (!sharing_find_layout(op, cards, sharing, why))
        return false;
    json_object_del(flags, "sharing");
    alone = *sharing;
    alone.config = flags;
    return predict_node(op, cards, &alone, &prediction, why);
}

static void examine_node(struct sharing_audit *audit, const struct node *node)
{
    struct gpu_operator *op = audit->op;
    struct node_cards cards = node_cards_of(op->arena, op, node);
    struct sharing sharing = sharing_of(node);
    struct node_prediction prediction;
    struct error why;

    if (*sharing.key && !*op->plugin_configs)
        finding_add(audit->findings, SEVERITY_WARNING, CAUSE_SHARING_CONFIG, node->object.id,
                    "Node %s has the label %s=%s, but the ClusterPolicy names no ConfigMap in %s, "
                    "so it does nothing",
                    node_name(node), PLUGIN_CONFIG, sharing.key, POLICY_PLUGIN_CONFIGS);
    if (!sharing_find_config(op, &sharing, &why))
        report_fault(audit, node, PLUGIN_CONFIG, &why);
    if (!layout_works(op, &cards, &sharing, &why))
        report_fault(audit, node, MIG_CONFIG, &why);
    else if (sharing.config && !predict_node(op, &cards, &sharing, &prediction, &why))
        report_fault(audit, node, PLUGIN_CONFIG, &why);
    else if (sharing.config)
        examine_outcome(audit, node, &prediction);
}

void examine_sharing(const struct cluster *cluster, struct findings *findings)
{
    struct arena scratch = { 0 };
    struct error ignored;
    struct sharing_audit audit = { gpu_operator_new(&scratch, cluster, &ignored), findings };

    /* Without the device plugin, something else hands out the GPUs, by rules of its own. */
    if (audit.op && doc_flag(audit.op->policy->doc, "spec.devicePlugin.enabled", true))
        cluster_each(node, cluster, KIND_NODE)
            if (node_has_nvidia_cards(as_node(node)) && !plugin_switched_off_by(as_node(node)))
                examine_node(&audit, as_node(node));
    arena_release(&scratch);
}
