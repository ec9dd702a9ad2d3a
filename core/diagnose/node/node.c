/* The diagnosis of one node. It is made once, since many waiting pods ask for it. */
#include "core/diagnose/node/rules.h"

bool node_is_starting(const struct diagnoser *diagnoser, const struct node *node)
{
    return is_recent(diagnoser, node->object.created) ||
           (!node->not_ready && is_recent(diagnoser, node->ready_changed));
}

static void examine_readiness(struct diagnoser *diagnoser, const struct node_record *record,
                              struct findings *findings)
{
    const struct node *node = record->node;
    const char *name = node_name(node);

    if (!node->not_ready)
        return;
    if (node_is_starting(diagnoser, node)) {
        finding_add(findings, SEVERITY_NOTE, CAUSE_STARTING, node->object.id,
                    "Node %s is new, and not ready yet", name);
    } else {
        finding_add(
            findings, SEVERITY_ERROR, CAUSE_NODE_NOT_READY, node->object.id,
            "Node %s is not ready%s", name,
            node->ready_changed
                ? arena_printf(findings->arena, ", and has not been for %s",
                               duration_format(findings->arena,
                                               (diagnoser->now - node->ready_changed) / 1000))
                : "");
        finding_remedy(findings, "Repair %s: check its kubelet, its network and its disks", name);
    }
    if (*node->trouble)
        finding_evidence(findings, "%s: %s", name, node->trouble);
}

static const struct findings *findings_of(struct diagnoser *diagnoser, const struct node *node)
{
    /* A fault of the hardware breaks the stack above it, so it comes first. */
    static void (*const rules[])(struct diagnoser *, const struct node_record *,
                                 struct findings *) = {
        examine_readiness,  examine_gpu_health, examine_device_stack,
        examine_conditions, examine_service,
    };
    struct node_record *record = node_record_of(diagnoser, node);

    if (record->examined)
        return &record->findings;
    record->examined = true;
    record->findings.arena = diagnoser->arena;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        rules[i](diagnoser, record, &record->findings);
        findings_sort(&record->findings);
    }
    return &record->findings;
}

bool finding_bars_node(const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR ||
           (finding->cause != CAUSE_DEVICE_PLUGIN_MISSING && finding->cause != CAUSE_PAUSED &&
            finding->cause != CAUSE_NOT_SIMULATED);
}

const struct finding *node_obstacle(struct diagnoser *diagnoser, const struct node *node)
{
    vec_each(finding, &findings_of(diagnoser, node)->list)
        if (finding_bars_node(finding))
            return finding;
    return NULL;
}

void diagnose_node(struct diagnoser *diagnoser, const struct node *node, struct findings *findings)
{
    vec_each(finding, &findings_of(diagnoser, node)->list)
        vec_push(findings->arena, &findings->list, finding_copy(findings->arena, finding));
    if (node->cordoned && !node_obstacle(diagnoser, node)) {
        finding_add(findings, SEVERITY_NOTE, CAUSE_NODE_CORDONED, node->object.id,
                    "Node %s is cordoned, and nothing on it says why", node_name(node));
        finding_remedy(findings, "Uncordon %s once its maintenance is over", node_name(node));
    }
    note_gpu_history(diagnoser, node, findings);
}

void blame_node(struct findings *findings, enum severity severity, struct target target,
                const char *lead, const struct finding *fault)
{
    struct finding own = *fault;

    own.severity = severity;
    own.target = target;
    own.summary =
        arena_printf(findings->arena, "%s, but node%s", lead, fault->summary + strlen("Node"));
    vec_push(findings->arena, &findings->list, finding_copy(findings->arena, &own));
}
