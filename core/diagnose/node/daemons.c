#include "core/diagnose/node/daemons.h"

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/scheduling/filter_text.h"

/* A container that only waits for an earlier component has recovered by then. */
enum { HOPELESS_RESTARTS = 5 };

/* Where the stack's names match no plugin, the likeliest daemons are taken for it. */
static void guess_plugin(const struct node_index *index, struct deployed_stack *deployed,
                         const char *resource)
{
    struct arena scratch = { 0 };
    int *likeness = arena_alloc(&scratch, index->daemons.count, sizeof(*likeness)), best = 1;

    for (size_t i = 0; i < index->daemons.count; i++) {
        if (!deployed->component_of[i])
            likeness[i] = plugin_likeness(&scratch, index->daemons.items[i].path, resource);
        best = likeness[i] > best ? likeness[i] : best;
    }
    for (size_t i = 0; i < index->daemons.count; i++)
        if (likeness[i] == best) {
            deployed->component_of[i] = deployed->plugin;
            deployed->has_plugin = true;
        }
    arena_release(&scratch);
}

const struct deployed_stack *deployed_stack_of(struct diagnoser *diagnoser, const char *resource)
{
    struct node_index *index = node_index_of(diagnoser);
    struct deployed_stack **known = map_get(&index->stacks, resource), *deployed;
    struct arena *arena = diagnoser->arena;

    if (known)
        return *known;
    deployed = arena_new(arena, struct deployed_stack);
    *map_put(arena, &index->stacks, arena_strdup(arena, resource)) = deployed;
    deployed->stack = device_stack_of(resource);
    deployed->plugin = deployed->stack->components;
    while (deployed->plugin->role != COMPONENT_PLUGIN)
        deployed->plugin++;
    deployed->component_of =
        arena_alloc(arena, index->daemons.count, sizeof(*deployed->component_of));
    for (size_t i = 0; i < index->daemons.count; i++) {
        deployed->component_of[i] =
            stack_component_of(deployed->stack, index->daemons.items[i].path);
        deployed->has_plugin |= deployed->component_of[i] == deployed->plugin;
    }
    if (!deployed->has_plugin)
        guess_plugin(index, deployed, resource);
    vec_each(daemon, &index->daemons)
        if (deployed->component_of[daemon - index->daemons.items] && !daemon->is_single_pod)
            vec_push(arena, &deployed->sets, daemon);
    return deployed;
}

static const struct container_trouble *failing_container(const struct pod *pod)
{
    vec_each(container, &pod->trouble->containers) {
        bool starts = !*container->waiting || streq(container->waiting, "PodInitializing") ||
                      streq(container->waiting, "ContainerCreating");

        if (!starts || container->exit_code != 0)
            return container;
    }
    return NULL;
}

static const char *container_text(struct arena *arena, const struct container_trouble *container)
{
    const char *words = trimmed(arena, text_or(container->termination_message,
                                               *container->ended ? "" : container->message));
    const char *state =
        *container->waiting ? arena_printf(arena, "is in %s", container->waiting) : "has failed";

    return arena_printf(arena, "container %s %s%s%s%s%s", container->name, state,
                        container->restarts ? arena_printf(arena, " after %lld restarts",
                                                           (long long)container->restarts)
                                            : "",
                        streq(container->ended, "OOMKilled") ? " (OOMKilled)" : "",
                        *words ? ": " : "", words);
}

static const char *waiting_text(struct arena *arena, const struct pod *pod)
{
    vec_each(run, &pod->trouble->runs)
        if (run->is_init && !run->ended && pod->phase == POD_PENDING)
            return arena_printf(arena, "is still in its init container %s", run->name);
    return pod->phase == POD_RUNNING ? "is not ready" : "has not started";
}

/* For a pod that is not serving. */
static struct component_check check_pod(struct arena *arena, struct diagnoser *diagnoser,
                                        const struct pod *pod)
{
    const struct container_trouble *container = failing_container(pod);
    const struct event *warning = latest_warning(diagnoser, &pod->object);
    struct component_check check = { .state = COMPONENT_FAILING, .pod = pod, .may_pass = true };
    const char *state;

    /* What kept it from the node is over. */
    if (warning && *pod->node_name && streq(warning->reason, "FailedScheduling"))
        warning = NULL;
    if (!*pod->node_name && *pod->trouble->unscheduled) {
        state = arena_printf(arena, "is not scheduled: %s", pod->trouble->unscheduled);
    } else if (pod->object.terminating) {
        state = "is stuck in Terminating";
    } else if (container) {
        state = arena_printf(arena, "fails: %s", container_text(arena, container));
        check.may_pass =
            !strstr(container->waiting, "Image") && container->restarts < HOPELESS_RESTARTS;
        check.failed_gpu_test =
            streq(container->name, "cuda-validation") && streq(container->ended, "Error");
    } else if (pod->phase == POD_FAILED) {
        state = arena_printf(
            arena, "has failed: %s",
            text_or(pod->trouble->message, text_or(pod->trouble->reason, "no reason is given")));
    } else {
        state = waiting_text(arena, pod);
        state = warning ? arena_printf(arena, "%s: %s", state, warning->message) : state;
        /* While a driver builds, its probe fails and the pods after it get no sandbox. */
        if (!warning || is_recent(diagnoser, pod->object.created))
            check.state = COMPONENT_WAITING;
    }
    check.text = arena_printf(arena, "pod %s %s", target_path(arena, pod->object.id), state);
    check.advice = stack_advice(state);
    check.has_log = container ? *container->ended != '\0'
                              : *pod->node_name && (pod->phase == POD_RUNNING || !warning);
    return check;
}

struct component_check check_component_pods(struct arena *arena, struct diagnoser *diagnoser,
                                            const struct deployed_stack *deployed,
                                            const struct node_record *record,
                                            const struct stack_component *component)
{
    struct component_check worst = { 0 };

    vec_each(entry, &record->daemon_pods) {
        const struct pod *pod = entry->pod;
        struct component_check check;

        if (deployed->component_of[entry->daemon] != component || pod->phase == POD_SUCCEEDED)
            continue;
        if (pod_is_serving(pod))
            return (struct component_check){ component, COMPONENT_SERVING };
        if (pod->object.terminating && !pod_is_overdue(pod, diagnoser->now))
            check = (struct component_check){ .state = COMPONENT_SERVING };
        else
            check = check_pod(arena, diagnoser, pod);
        if (check.state > worst.state || check.failed_gpu_test)
            worst = check;
    }
    worst.component = component;
    return worst;
}

/* Without the DaemonSet, one of its pods tells its selector and its tolerations. */
static const struct pod *pattern_of(struct arena *arena, struct daemon *daemon)
{
    static const struct pod_rules no_rules;

    if (!daemon->pattern && daemon->set) {
        daemon->pattern = pod_from_doc(
            arena, arena_json(arena, json_pack("{sO*}", "spec",
                                               doc_at(daemon->set->doc, "spec.template.spec"))));
    } else if (!daemon->pattern) {
        struct pod *copy = arena_new(arena, struct pod);

        *copy = *daemon->sample;
        copy->rules = &no_rules;
        daemon->pattern = copy;
    }
    return daemon->pattern;
}

/* The DaemonSet controller adds tolerations for the taints of conditions. */
static const struct taint *blocking_taint(const struct node *node, const struct pod *pattern)
{
    vec_each(taint, &node->taints)
        if (taint_repels(taint) && taint_purpose(taint) != TAINT_CONDITION &&
            !tolerations_find(&pattern->tolerations, taint))
            return taint;
    return NULL;
}

static void explain_taint(struct arena *arena, struct diagnoser *diagnoser,
                          const struct deployed_stack *deployed, const struct node *node,
                          const struct taint *taint, struct component_check *check)
{
    enum taint_purpose purpose = node_taint_purpose(diagnoser, node, taint);
    const char *text = taint_text(arena, taint), *settings = deployed->stack->settings;

    check->text = arena_printf(arena, "%s does not tolerate the taint %s", check->text, text);
    check->may_pass = purpose != TAINT_LASTING;
    if (purpose != TAINT_LASTING)
        check->advice =
            arena_printf(arena, "The taint means that %s: end that first", purpose_text(purpose));
    else if (settings && check->component->role != COMPONENT_DISCOVERY)
        check->advice = arena_printf(
            arena, "Let the DaemonSet tolerate %s; with the operator, in %s", text, settings);
    else
        check->advice = arena_printf(
            arena, "Let the DaemonSet tolerate %s, in the settings of whatever installed it", text);
}

/*
 * Kernel Module Management labels a node PROJECT.MODULE.ready once the driver is loaded. It builds
 * and signs the driver first, on any node. Returns the newest pod that did so, or NULL.
 */
static const struct pod *driver_build(struct arena *arena, const struct cluster *cluster,
                                      const struct label *label)
{
    const char *namespace =
        label ? text_after(arena, label->key, "kmm.node.kubernetes.io/", ".") : NULL;
    const char *module = namespace ? text_after(arena, strchr(label->key, '/'), ".", ".") : NULL;
    const struct object *newest = NULL;
    struct object_span pods;

    if (!module)
        return NULL;
    pods = cluster_within(cluster, KIND_POD, namespace);
    vec_each(pod, &pods) {
        const char *name = (*pod)->id.name;

        if (starts_with(name, module) &&
            (starts_with(name + strlen(module), "-build-") ||
             starts_with(name + strlen(module), "-sign-")) &&
            (!newest || (*pod)->created > newest->created))
            newest = *pod;
    }
    return newest ? as_pod(newest) : NULL;
}

static void explain_selector(struct arena *arena, struct diagnoser *diagnoser,
                             const struct node *node, const struct pod *pattern,
                             struct component_check *check)
{
    struct filter_result result = { .pod = pattern,
                                    .filter = FILTER_SELECTOR,
                                    .label = labels_mismatch(&node->object.labels,
                                                             &pattern->node_selector) };
    const struct pod *build = driver_build(arena, diagnoser->cluster, result.label);

    if (build && build->phase == POD_FAILED) {
        const struct stack_component *component = check->component;

        *check = check_pod(arena, diagnoser, build);
        check->component = component;
        check->text = arena_printf(arena, "waits for the driver, whose build %s", check->text);
        return;
    }
    check->text = arena_printf(arena, "%s does not select it: it %s", check->text,
                               filter_text(arena, node, &result));
    check->advice =
        text_or(stack_advice(check->text),
                "Correct the DaemonSet's selector, or find out why the node lacks that label");
}

/* The files may hold a DaemonSet and none of its pods. */
static bool pods_are_unseen(const struct cluster *cluster, const struct daemon *daemon)
{
    if (!cluster_knows(cluster, KIND_BIT(KIND_POD)))
        return true;
    return !daemon->sample && daemon->set &&
           doc_integer(daemon->set->doc, "status.currentNumberScheduled", 0) > 0;
}

static bool is_expected(const struct node *node, const struct stack_component *component)
{
    return component->role == COMPONENT_PLUGIN ||
           (component->switch_label &&
            streq(labels_value(&node->object.labels, component->switch_label), "true"));
}

struct component_check check_component_sets(struct arena *arena, struct diagnoser *diagnoser,
                                            const struct deployed_stack *deployed,
                                            const struct node *node,
                                            const struct stack_component *component)
{
    struct component_check check = { component, .may_pass = true };
    const struct daemon *first = node_index_of(diagnoser)->daemons.items;
    const struct event *warning;
    const struct taint *taint;
    struct daemon *daemon = NULL;
    bool selects = false;

    vec_each(set, &deployed->sets) {
        if (selects || deployed->component_of[*set - first] != component)
            continue;
        selects = pod_selects_node(pattern_of(diagnoser->arena, *set), node);
        daemon = selects || !daemon ? *set : daemon;
    }
    if (!daemon || (!selects && !is_expected(node, component)))
        return check;
    taint = blocking_taint(node, daemon->pattern);
    if (selects && !taint && (!daemon->set || pods_are_unseen(diagnoser->cluster, daemon)))
        return check;

    check.state = COMPONENT_ABSENT;
    check.text = arena_printf(arena, "DaemonSet %s", daemon->path);
    if (!selects) {
        explain_selector(arena, diagnoser, node, daemon->pattern, &check);
    } else if (taint) {
        explain_taint(arena, diagnoser, deployed, node, taint, &check);
    } else {
        warning = latest_warning(diagnoser, daemon->set);
        check.text = arena_printf(arena, "%s has no pod there%s%s", check.text, warning ? ": " : "",
                                  warning ? warning->message : "");
        check.advice = "Read the DaemonSet's events, and fix what refuses its pod";
    }
    return check;
}
