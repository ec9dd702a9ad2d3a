/* Following a device's stack on a node to the first component that does not work. */
#include "core/diagnose/node/daemons.h"

#include "core/diagnose/diagnosis.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/vendor.h"

static const char wait_advice[] = "Wait: a node needs some minutes to set up its devices";

struct stack_diagnosis {
    struct diagnoser *diagnoser;
    const struct node_record *record;
    const char *resource;
    bool lacks; /* the node offers too few of it */
    struct findings *findings;
    const struct deployed_stack *deployed;
    VEC(struct component_check) broken; /* in the stack's order */
    struct device_operation operation;
};

bool plugin_is_serving(struct diagnoser *diagnoser, const struct node_record *record,
                       const char *resource)
{
    const struct deployed_stack *deployed = deployed_stack_of(diagnoser, resource);

    vec_each(entry, &record->daemon_pods)
        if (deployed->component_of[entry->daemon] == deployed->plugin &&
            pod_is_serving(entry->pod) && !is_recent(diagnoser, entry->pod->started))
            return true;
    return false;
}

static bool has_discovered_labels(const struct node *node)
{
    vec_each(label, &node->object.labels)
        if (starts_with(label->key, "feature.node.kubernetes.io/"))
            return true;
    return false;
}

static void check_components(struct stack_diagnosis *stack)
{
    const struct node *node = stack->record->node;
    struct arena *arena = stack->findings->arena;
    const struct deployed_stack *deployed = stack->deployed;
    /* A plugin that has its pod there was not kept away by a component that has none. */
    bool plugin_there =
        check_component_pods(arena, stack->diagnoser, deployed, stack->record, deployed->plugin)
            .state != COMPONENT_UNUSED;

    for (const struct stack_component *component = deployed->stack->components; component->title;
         component++) {
        struct component_check check;

        if (component->role == COMPONENT_DISCOVERY &&
            (plugin_there || !stack->lacks || has_discovered_labels(node)))
            continue;
        check = check_component_pods(arena, stack->diagnoser, deployed, stack->record, component);
        if (check.state == COMPONENT_UNUSED && stack->lacks && !stack->operation.title &&
            component->role != COMPONENT_OPTIONAL)
            check = check_component_sets(arena, stack->diagnoser, deployed, node, component);
        if (check.state >= COMPONENT_WAITING)
            vec_push(arena, &stack->broken, check);
    }
}

/* The first, unless that is a plugin that only waits for a later component that has failed. */
static const struct component_check *root_component(const struct stack_diagnosis *stack)
{
    const struct component_check *first = stack->broken.items;

    if (stack->broken.count > 1 && first->component->role == COMPONENT_PLUGIN &&
        first->state == COMPONENT_WAITING && first[1].component->role == COMPONENT_NEEDED)
        return first + 1;
    return first;
}

/* "Node a advertises no nvidia.com/gpu although it has the hardware" */
static const char *lead_of(const struct stack_diagnosis *stack)
{
    const struct node *node = stack->record->node;
    struct arena *arena = stack->findings->arena;

    if (!stack->lacks)
        return arena_printf(arena, "Node %s offers %s", node_name(node), stack->resource);
    if (node_offers(node, stack->resource))
        return arena_printf(arena, "Node %s advertises only %lld of its %lld %s", node_name(node),
                            (long long)resources_get(&node->allocatable, stack->resource),
                            (long long)resources_get(&node->capacity, stack->resource),
                            stack->resource);
    return arena_printf(arena, "Node %s advertises no %s", node_name(node), stack->resource);
}

static void report(const struct stack_diagnosis *stack, enum severity severity, const char *reason)
{
    finding_add(stack->findings, severity,
                severity == SEVERITY_NOTE ? CAUSE_STARTING : CAUSE_DEVICE_PLUGIN_MISSING,
                stack->record->node->object.id, "%s%s%s", lead_of(stack),
                stack->lacks ? ": " : ", and ", reason);
}

static void cite_components(const struct stack_diagnosis *stack,
                            const struct component_check *except)
{
    vec_each(check, &stack->broken)
        if (check != except)
            finding_evidence(stack->findings, "Its %s %s", check->component->title, check->text);
}

static void cite_operation_labels(const struct stack_diagnosis *stack)
{
    static const char *const keys[] = { "mig.config", "driver-upgrade-state", "gpu-config-profile",
                                        NULL };
    label_map labels = { 0 };

    vec_each(label, &stack->record->node->object.labels)
        if (contains_any(label->key, keys) ||
            (strstr(label->value, "paused-for-") && strstr(label->key, "device-plugin")))
            vec_push(stack->findings->arena, &labels, *label);
    finding_evidence(stack->findings, "It has the labels %s",
                     labels_text(stack->findings->arena, &labels));
}

/* Labels have no time, so this looks for anything else that has happened lately. */
static bool operation_is_moving(const struct stack_diagnosis *stack)
{
    const struct node_record *record = stack->record;
    const char *withheld = accelerator_withheld(record->node);

    if (is_recent(stack->diagnoser, record->node->cordon.when))
        return true;
    vec_each(event, &record->events)
        if (!(*event)->warning && is_recent(stack->diagnoser, (*event)->first))
            return true;
    vec_each(entry, &record->daemon_pods)
        if (stack->deployed->component_of[entry->daemon] &&
            is_recent(stack->diagnoser,
                      max_int64(entry->pod->object.created, entry->pod->object.overdue)))
            return true;
    /* The kubelet keeps a device's capacity for five minutes after its plugin has gone. */
    if (record->holders.count == 0 && stack->broken.count == 0 && withheld &&
        resources_get(&record->node->capacity, withheld) > 0)
        return true;
    return node_is_starting(stack->diagnoser, record->node);
}

static void report_operation(const struct stack_diagnosis *stack)
{
    const struct device_operation *operation = &stack->operation;
    bool moving = !operation->failed && operation_is_moving(stack);
    struct findings *findings = stack->findings;

    report(stack, moving ? SEVERITY_NOTE : SEVERITY_ERROR,
           arena_printf(findings->arena, "its %s %s (%s=%s)", operation->title,
                        operation->failed ? "has failed"
                        : moving          ? "has not finished"
                                          : "is stuck",
                        operation->label.key, operation->label.value));
    cite_operation_labels(stack);
    cite_components(stack, NULL);
    for (size_t i = stack->record->events.count; i-- > 0;) {
        const struct event *event = stack->record->events.items[i];

        if (event->warning && text_is_about_gpus(event->reason)) {
            finding_evidence(findings, "%s: %s", event->reason, event->message);
            break;
        }
    }
    if (operation->needs_idle_gpus && stack->record->holders.count > 0) {
        cite_holders(stack->diagnoser, stack->record, findings);
        finding_remedy(findings, "It cannot finish while the GPUs are in use: stop or move those "
                                 "workloads, and check their disruption budgets");
    }
    finding_remedy(findings, "%s the log of %s", moving ? "Wait; if it does not end, read" : "Read",
                   operation->owner);
}

static enum severity severity_of(const struct stack_diagnosis *stack,
                                 const struct component_check *check)
{
    if (check->may_pass && node_is_starting(stack->diagnoser, stack->record->node))
        return SEVERITY_NOTE;
    if (check->state == COMPONENT_WAITING &&
        is_recent(stack->diagnoser, check->pod->object.created))
        return SEVERITY_NOTE;
    return !stack->lacks && check->component->role == COMPONENT_OPTIONAL ? SEVERITY_WARNING
                                                                         : SEVERITY_ERROR;
}

static void report_component(const struct stack_diagnosis *stack,
                             const struct component_check *check)
{
    const struct node *node = stack->record->node;
    enum severity severity = severity_of(stack, check);
    struct findings *findings = stack->findings;
    const char *reason =
        arena_printf(findings->arena, "its %s %s", check->component->title, check->text);

    /* A pod that is replaced in a rollout is no news while the devices are there. */
    if (severity == SEVERITY_NOTE && !stack->lacks)
        return;
    if (check->failed_gpu_test && !stack->lacks) {
        finding_add(findings, severity, CAUSE_GPU_FAULT, node->object.id,
                    "Node %s has a GPU fault: %s", node_name(node), reason);
        advise_cordon(node, findings);
    } else {
        report(stack, severity, reason);
    }
    cite_components(stack, check);
    if (stack->operation.title)
        cite_operation_labels(stack);
    if (stack->operation.title || streq(check->component->title, "driver"))
        cite_holders(stack->diagnoser, stack->record, findings);
    if (severity == SEVERITY_NOTE)
        finding_remedy(findings, "%s", wait_advice);
    else if (check->advice)
        finding_remedy(findings, "%s", check->advice);
    if (check->has_log)
        finding_remedy(findings, "Read its log: gpuadm pod logs %s",
                       target_path(findings->arena, check->pod->object.id));
    else if (!check->advice && check->pod)
        finding_remedy(findings, "See why: gpuadm why pod/%s",
                       target_path(findings->arena, check->pod->object.id));
}

/* No component is known to be broken. */
static void report_unexplained(const struct stack_diagnosis *stack)
{
    const struct node *node = stack->record->node;
    const struct cluster *cluster = stack->diagnoser->cluster;
    enum severity severity = node_offers(node, stack->resource) ? SEVERITY_WARNING : SEVERITY_ERROR;
    struct findings *findings = stack->findings;
    const struct pod *plugin = NULL;

    vec_each(entry, &stack->record->daemon_pods)
        if (stack->deployed->component_of[entry->daemon] == stack->deployed->plugin)
            plugin = entry->pod;
    if (node_is_starting(stack->diagnoser, node) ||
        (plugin && is_recent(stack->diagnoser, plugin->object.created))) {
        report(stack, SEVERITY_NOTE, "its device plugin has not registered them yet");
        finding_remedy(findings, "%s", wait_advice);
        return;
    }
    if (plugin) {
        const char *path = target_path(findings->arena, plugin->object.id);

        report(
            stack, severity,
            arena_printf(
                findings->arena,
                "its device plugin pod %s runs, but finds too few devices or has lost the kubelet",
                path));
        finding_remedy(findings, "Read its log: gpuadm pod logs %s", path);
        finding_remedy(findings, "If it finds no driver, check the driver and the pod's container "
                                 "runtime; otherwise delete the pod, so that it registers again");
        return;
    }
    report(stack, severity, "it has the hardware, but its device plugin is not working");
    if (cluster_knows(cluster, KIND_BIT(KIND_POD)))
        finding_evidence(findings, "No device plugin pod runs on %s", node_name(node));
    if (!stack->deployed->has_plugin && !cluster->recorded &&
        cluster_knows(cluster, KIND_BIT(KIND_DAEMON_SET)))
        finding_remedy(findings, "No DaemonSet of the cluster looks like its device plugin: "
                                 "install the vendor's operator, or see why that has created none");
    else
        finding_remedy(findings,
                       "Read the logs of the device plugin and the driver on %s, and restart them",
                       node_name(node));
}

/* Somebody chose that, so it is an error only for a pod that needs the node. */
static void report_switched_off(const struct node *node, const char *resource,
                                enum severity severity, struct findings *findings)
{
    finding_add(findings, severity,
                severity == SEVERITY_NOTE ? CAUSE_PAUSED : CAUSE_DEVICE_PLUGIN_MISSING,
                node->object.id, "Node %s advertises no %s: it has the label %s=false",
                node_name(node), resource, plugin_switched_off_by(node));
    finding_remedy(findings, "Remove that label, if the node is meant to offer its GPUs");
}

/* LSF hands out NVIDIA's GPUs by itself, so its hosts are meant to have no device plugin. */
static bool is_left_to_lsf(struct diagnoser *diagnoser, const struct node_record *record,
                           const char *resource)
{
    const struct deployed_stack *deployed;

    if (!node_index_of(diagnoser)->has_lsf_pods || !streq(resource, "nvidia.com/gpu") ||
        resources_get(&record->node->capacity, resource) > 0)
        return false;
    deployed = deployed_stack_of(diagnoser, resource);
    vec_each(entry, &record->daemon_pods)
        if (deployed->component_of[entry->daemon] == deployed->plugin)
            return false;
    return record->has_lsf_pods || !deployed->has_plugin;
}

static void report_lsf_host(const struct node *node, const char *resource, enum severity severity,
                            struct findings *findings)
{
    finding_add(
        findings, severity,
        severity == SEVERITY_NOTE ? CAUSE_NOT_SIMULATED : CAUSE_DEVICE_PLUGIN_MISSING,
        node->object.id,
        "Node %s advertises no %s: it has no device plugin, and LSF seems to hand out its GPUs",
        node_name(node), resource);
    finding_remedy(findings,
                   "To use them, give a pod schedulerName: lsf and the annotation lsf.ibm.com/gpu");
}

static void diagnose_stack(struct stack_diagnosis *stack)
{
    const struct node *node = stack->record->node;

    const struct component_check *root;

    if (stack->lacks && plugin_switched_off_by(node) &&
        starts_with(stack->resource, "nvidia.com/")) {
        report_switched_off(node, stack->resource, SEVERITY_ERROR, stack->findings);
        return;
    }
    if (stack->lacks && is_left_to_lsf(stack->diagnoser, stack->record, stack->resource)) {
        report_lsf_host(node, stack->resource, SEVERITY_ERROR, stack->findings);
        return;
    }
    stack->deployed = deployed_stack_of(stack->diagnoser, stack->resource);
    if (is_accelerator(stack->resource))
        stack->operation = node_device_operation(node);
    check_components(stack);
    root = root_component(stack);
    if (root && (!stack->operation.title ||
                 (root->state == COMPONENT_FAILING && root->component->role != COMPONENT_PLUGIN)))
        report_component(stack, root);
    else if (stack->operation.title)
        report_operation(stack);
    else if (stack->lacks)
        report_unexplained(stack);
}

static const char *first_accelerator(const struct node *node)
{
    vec_each(resource, &node->allocatable)
        if (resource->amount > 0 && is_accelerator(resource->name))
            return resource->name;
    return NULL;
}

/* Another device counts while the kubelet has it, since its name stays long after it is removed. */
static const char *unhealthy_other_device(const struct node *node)
{
    vec_each(installed, &node->capacity)
        if (is_extended(installed->name) &&
            resources_get(&node->allocatable, installed->name) < installed->amount &&
            !is_accelerator(installed->name))
            return installed->name;
    return NULL;
}

void examine_device_stack(struct diagnoser *diagnoser, const struct node_record *record,
                          struct findings *findings)
{
    const struct node *node = record->node;
    const char *withheld = record->has_slices ? NULL : accelerator_withheld(node);
    const char *resource = withheld ? withheld : first_accelerator(node);
    const char *other = unhealthy_other_device(node);

    if (node->not_ready)
        return;
    if (withheld && plugin_switched_off_by(node))
        report_switched_off(node, withheld, SEVERITY_NOTE, findings);
    else if (withheld && is_left_to_lsf(diagnoser, record, withheld))
        report_lsf_host(node, withheld, SEVERITY_NOTE, findings);
    else if (resource && !(withheld && findings_blocker(findings) &&
                           plugin_is_serving(diagnoser, record, withheld)))
        diagnose_stack(
            &(struct stack_diagnosis){ diagnoser, record, resource, withheld != NULL, findings });
    if (other) {
        diagnose_stack(&(struct stack_diagnosis){ diagnoser, record, other, true, findings });
        /* The node still serves pods that do not ask for that device. */
        if (findings->list.items[findings->list.count - 1].severity == SEVERITY_ERROR)
            findings->list.items[findings->list.count - 1].severity = SEVERITY_WARNING;
    }
}

bool node_answers_for(struct diagnoser *diagnoser, const struct pod *pod)
{
    const struct node *node =
        as_node(cluster_find(diagnoser->cluster, KIND_NODE, "", pod->node_name));
    const struct finding *fault = node ? node_obstacle(diagnoser, node) : NULL;
    const char *resource;

    if (!fault || (fault->cause != CAUSE_GPU_FAULT && fault->cause != CAUSE_DEVICE_PLUGIN_MISSING))
        return false;
    if (!(resource = text_or(accelerator_withheld(node), first_accelerator(node))))
        return false;
    vec_each(entry, &node_record_of(diagnoser, node)->daemon_pods) {
        const struct stack_component *component =
            deployed_stack_of(diagnoser, resource)->component_of[entry->daemon];

        if (entry->pod == pod)
            return component && component->role != COMPONENT_DISCOVERY;
    }
    return false;
}

struct finding explain_missing_device(struct arena *arena, struct diagnoser *diagnoser,
                                      const struct node *node, const char *resource)
{
    const struct finding *obstacle = node_obstacle(diagnoser, node);
    struct findings findings = { .arena = arena };

    if (obstacle &&
        (node->not_ready || (obstacle->cause == CAUSE_GPU_FAULT && is_accelerator(resource))))
        return *obstacle;
    diagnose_stack(&(struct stack_diagnosis){ diagnoser, node_record_of(diagnoser, node), resource,
                                              true, &findings });
    return findings.list.items[0];
}

bool explain_absent_plugin(struct arena *arena, struct diagnoser *diagnoser, const char *resource,
                           const struct node *likely, struct finding *result)
{
    const struct deployed_stack *deployed = deployed_stack_of(diagnoser, resource);
    const struct node_record *chosen = node_record_of(diagnoser, likely);
    const char *domain = text_after(arena, resource, "", "/");
    struct findings findings = { .arena = arena };
    enum component_state worst;

    if (!deployed->has_plugin)
        return false;
    worst = check_component_pods(arena, diagnoser, deployed, chosen, deployed->plugin).state;
    vec_each(record, &node_index_of(diagnoser)->nodes) {
        enum component_state state =
            check_component_pods(arena, diagnoser, deployed, record, deployed->plugin).state;

        /* The plugin works, so the pod asks for the wrong name. */
        vec_each(offered, &record->node->allocatable)
            if (offered->amount > 0 && (starts_with(offered->name, domain) ||
                                        (state == COMPONENT_SERVING && is_accelerator(resource) &&
                                         is_accelerator(offered->name))))
                return false;
        if (worst < COMPONENT_WAITING && state > worst) {
            worst = state;
            chosen = record;
        }
    }
    if (worst == COMPONENT_UNUSED &&
        check_component_sets(arena, diagnoser, deployed, likely, deployed->plugin).state ==
            COMPONENT_UNUSED)
        return false;
    diagnose_stack(&(struct stack_diagnosis){ diagnoser, chosen, resource, true, &findings });
    finding_evidence(
        &findings,
        "No node offers it or is labelled as having the hardware, so %s is only an example",
        node_name(chosen->node));
    *result = findings.list.items[0];
    return true;
}
