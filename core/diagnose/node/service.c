/* Why a node is out of service: its conditions, and who cordoned or tainted it. */
#include "core/diagnose/node/rules.h"

#include "core/model/gpu/health.h"

/* By purpose. */
static const struct {
    const char *text, *advice;
    enum severity severity;
} purposes[] = {
    [TAINT_CONDITION] = { "Kubernetes has found a problem on it",
                          "Repair the node: check its kubelet, its network and its disks",
                          SEVERITY_ERROR },
    [TAINT_STARTUP] = { "it has not finished starting",
                        "Find the agent that should remove the taint, and see why it has not; pods "
                        "must stay off until then",
                        SEVERITY_ERROR },
    [TAINT_MAINTENANCE] = { "it is under maintenance",
                            "Wait until the maintenance is over; pods must stay off until then",
                            SEVERITY_NOTE },
    [TAINT_REMOVAL] = { "it is being removed", "Wait for its replacement", SEVERITY_NOTE },
    [TAINT_REPAIR] = { "it is marked for repair",
                       "Finish the repair first; pods must stay off until then", SEVERITY_ERROR },
};

/* Labels and annotations by which tools and people say why they cordoned a node. */
static const struct cordon_mark {
    const char *key, *value; /* parts of them */
    enum taint_purpose purpose;
} cordon_marks[] = {
    { "/nvsentinel-state", "", TAINT_REPAIR },
    { "machineconfiguration.openshift.io/state", "Degraded", TAINT_REPAIR },
    { "machineconfiguration.openshift.io/state", "Working", TAINT_MAINTENANCE },
    { "machineconfiguration.openshift.io/reason", "", TAINT_REPAIR },
    { "kured-reboot-in-progress", "", TAINT_MAINTENANCE },
    { "cordon-reason", "", TAINT_MAINTENANCE },
    { "cordon-by", "", TAINT_MAINTENANCE },
    { "cordoned", "", TAINT_MAINTENANCE },
    { "drain-reason", "", TAINT_MAINTENANCE },
    { "maintenance", "", TAINT_MAINTENANCE },
};

const char *purpose_text(enum taint_purpose purpose)
{
    return purposes[purpose].text;
}

const char *condition_text(struct arena *arena, const struct node_condition *condition)
{
    const char *detail = text_or(condition->message, condition->reason);

    return arena_printf(arena, "its condition %s is %s%s%s%s", condition->type,
                        condition->holds ? "True" : "False", *detail ? " (" : "", detail,
                        *detail ? ")" : "");
}

void examine_conditions(struct diagnoser *diagnoser, const struct node_record *record,
                        struct findings *findings)
{
    const struct node *node = record->node;
    string_list problems = { 0 };
    bool repels = false;

    vec_each(condition, &node->conditions) {
        if (condition_is_about_gpus(condition))
            continue;
        if (streq(condition->type, "NetworkUnavailable") && node_is_starting(diagnoser, node))
            continue;
        /* For these, Kubernetes keeps new pods off the node. */
        repels |=
            ends_with(condition->type, "Pressure") || streq(condition->type, "NetworkUnavailable");
        vec_push(findings->arena, &problems, condition_text(findings->arena, condition));
    }
    if (problems.count == 0)
        return;
    finding_add(findings, repels ? SEVERITY_ERROR : SEVERITY_WARNING, CAUSE_NODE_NOT_READY,
                node->object.id, "Node %s is unhealthy: %s", node_name(node), problems.items[0]);
    for (size_t i = 1; i < problems.count; i++)
        finding_evidence(findings, "Also, %s", problems.items[i]);
    finding_remedy(findings, "Repair %s: fix what its conditions report", node_name(node));
}

static bool lists_taint(json_t *taints, const struct taint *taint)
{
    return doc_find(taints, "key", taint->key) != NULL;
}

static const char *node_pool_name(const struct node *node)
{
    return labels_value(&node->object.labels, "karpenter.sh/nodepool");
}

static bool is_startup_taint(struct diagnoser *diagnoser, const struct node *node,
                             const struct taint *taint)
{
    const struct object *claim, *pool;

    if (!*node_pool_name(node))
        return false;
    claim = node_record_of(diagnoser, node)->claim;
    pool = cluster_find(diagnoser->cluster, KIND_NODE_POOL, "", node_pool_name(node));
    if (claim)
        return lists_taint(doc_at(claim->doc, "spec.startupTaints"), taint);
    return pool && lists_taint(doc_at(pool->doc, "spec.template.spec.startupTaints"), taint);
}

/* Then it sets the node aside for them, whatever its words suggest. */
static bool workloads_name_it(struct diagnoser *diagnoser, const struct node *node,
                              const struct taint *taint)
{
    vec_each(pod, &node_record_of(diagnoser, node)->holders) {
        const struct toleration *toleration = tolerations_find(&(*pod)->tolerations, taint);

        if (toleration && *toleration->key)
            return true;
    }
    return false;
}

enum taint_purpose node_taint_purpose(struct diagnoser *diagnoser, const struct node *node,
                                      const struct taint *taint)
{
    enum taint_purpose purpose = taint_purpose(taint);

    if (is_startup_taint(diagnoser, node, taint))
        return TAINT_STARTUP;
    if (purpose == TAINT_LASTING || taint_is_transient(taint))
        return purpose;
    return workloads_name_it(diagnoser, node, taint) ? TAINT_LASTING : purpose;
}

/* Why the node is out of service, as far as it says. */
struct service_reason {
    enum taint_purpose purpose; /* the gravest */
    string_list signs;          /* each follows "it": "has the taint ..." */
};

static void add_sign(struct arena *arena, struct service_reason *reason, enum taint_purpose purpose,
                     const char *sign)
{
    vec_push(arena, &reason->signs, sign);
    if (purpose <= reason->purpose)
        return;
    reason->purpose = purpose;
    reason->signs.items[reason->signs.count - 1] = reason->signs.items[0];
    reason->signs.items[0] = sign;
}

static void add_cordon_marks(struct arena *arena, const label_map *marks,
                             struct service_reason *reason)
{
    vec_each(label, marks) {
        const struct cordon_mark *mark = cordon_marks;
        enum taint_purpose hinted;

        while (mark < cordon_marks + COUNT_OF(cordon_marks) &&
               !(strstr(label->key, mark->key) && strstr(label->value, mark->value)))
            mark++;
        if (mark == cordon_marks + COUNT_OF(cordon_marks) || strstr(label->key, "uncordon") ||
            !*label->value || streq(label->value, "false"))
            continue;
        hinted = taint_purpose(&(struct taint){ "", label->value });
        add_sign(arena, reason, hinted == TAINT_REPAIR ? hinted : mark->purpose,
                 arena_printf(arena, "is cordoned, with %s=%s", label->key, label->value));
    }
}

static struct service_reason find_reason(struct arena *arena, struct diagnoser *diagnoser,
                                         const struct node *node)
{
    struct service_reason reason = { 0 };

    vec_each(taint, &node->taints) {
        enum taint_purpose purpose = node_taint_purpose(diagnoser, node, taint);

        if (!taint_repels(taint) || purpose == TAINT_LASTING ||
            streq(taint->key, TAINT_UNSCHEDULABLE))
            continue;
        add_sign(
            arena, &reason, purpose,
            arena_printf(arena, "has the taint %s%s%s", taint_text(arena, taint),
                         is_startup_taint(diagnoser, node, taint) ? ", a startup taint of NodePool "
                                                                  : "",
                         is_startup_taint(diagnoser, node, taint) ? node_pool_name(node) : ""));
    }
    if (node->cordon.when)
        add_sign(arena, &reason, TAINT_MAINTENANCE,
                 arena_printf(arena, "was cordoned %s", attribution_text(arena, &node->cordon)));
    if (node->cordoned) {
        add_cordon_marks(arena, &node->object.labels, &reason);
        add_cordon_marks(arena, &node->annotations, &reason);
    }
    return reason;
}

static enum cause cause_of(const struct node *node, const struct service_reason *reason)
{
    vec_each(sign, &reason->signs)
        if (reason->purpose == TAINT_REPAIR && text_is_about_gpus(*sign))
            return CAUSE_GPU_FAULT;
    return node->cordoned ? CAUSE_NODE_CORDONED : CAUSE_NODE_NOT_READY;
}

static void add_to_fault(struct arena *arena, struct finding *fault, const struct node *node,
                         const struct service_reason *reason)
{
    vec_each(sign, &reason->signs)
        vec_push(arena, &fault->evidence, arena_printf(arena, "%s %s", node_name(node), *sign));
    if (node->cordoned && reason->signs.count == 0)
        vec_push(arena, &fault->evidence, arena_printf(arena, "%s is cordoned", node_name(node)));
    if (node->cordoned && fault->severity > SEVERITY_NOTE)
        vec_push(arena, &fault->remedy, "Keep it cordoned until then");
}

void examine_service(struct diagnoser *diagnoser, const struct node_record *record,
                     struct findings *findings)
{
    const struct node *node = record->node;
    struct service_reason reason = find_reason(findings->arena, diagnoser, node);
    bool starting = reason.purpose <= TAINT_STARTUP && node_is_starting(diagnoser, node);

    vec_each(finding, &findings->list) {
        if (finding_bars_node(finding) &&
            (finding->severity > SEVERITY_NOTE || reason.purpose != TAINT_REPAIR)) {
            add_to_fault(findings->arena, finding, node, &reason);
            return;
        }
    }
    if (reason.signs.count == 0)
        return;
    finding_add(findings, starting ? SEVERITY_NOTE : purposes[reason.purpose].severity,
                starting ? CAUSE_STARTING : cause_of(node, &reason), node->object.id,
                "Node %s %s: %s", node_name(node), reason.signs.items[0],
                purpose_text(starting ? TAINT_STARTUP : reason.purpose));
    for (size_t i = 1; i < reason.signs.count; i++)
        finding_evidence(findings, "It %s", reason.signs.items[i]);
    finding_remedy(findings, "%s", starting ? "Wait for it" : purposes[reason.purpose].advice);
}
