/* The `pod` commands. */
#include "tui/commands/trouble/trouble.h"

#include "core/change/impact/impact.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/owners.h"
#include "forms/action_forms.h"
#include "forms/trouble_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/action/action.h"
#include "tui/commands/describe.h"
#include "tui/commands/node/node.h"

const char *pod_status(const struct pod *pod)
{
    if (pod->object.terminating)
        return "Terminating";
    if (*pod->trouble->reason)
        return pod->trouble->reason;
    vec_each(container, &pod->trouble->containers)
        if (!container->running && !streq(container->waiting, "PodInitializing"))
            return text_or(container->waiting, text_or(container->ended, "Error"));
    if (pod_awaits_node(pod) && pod->rules->gates.count > 0)
        return "SchedulingGated";
    return pod->phase == POD_RUNNING && pod->trouble->not_ready ? "NotReady"
                                                                : pod_phase_name(pod->phase);
}

bool pod_is_troubled(const struct pod *pod)
{
    return pod->phase != POD_SUCCEEDED && !streq(pod_status(pod), "Running");
}

enum { ACCELERATOR_COLUMN = 3 };

static const struct column columns[] = {
    { "PROJECT", "namespace", COLUMN_NAME, HELP_PROJECT },
    { "NAME", "name", COLUMN_NAME, "The pod" },
    { "STATUS", "status", .help = "As kubectl shows it" },
    [ACCELERATOR_COLUMN] = { "ACCELERATORS", "accelerators", COLUMN_WHOLE,
                             "What it holds or asks for" },
    { "NODE", "node", COLUMN_NAME | COLUMN_REPEATS, "Where it runs" },
    { "AGE", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL, HELP_AGE },
    { NULL, "phase" },
    { 0 },
};

static void add_row(struct table *table, const struct pod *pod, const resource_list *accelerators,
                    timestamp_ms now)
{
    table_row(table, pod->object.id)->fault = pod_is_troubled(pod);
    table_text(table, ROLE_TEXT, "%s", pod->object.id.namespace);
    table_text(table, ROLE_TEXT, "%s", pod->object.id.name);
    table_text(table, pod_is_troubled(pod) ? ROLE_ERROR : ROLE_GOOD, "%s", pod_status(pod));
    table_counts(table, accelerators);
    table_optional(table, ROLE_MUTED, pod->node_name);
    if (!*pod->node_name)
        table_show(table, ROLE_MUTED, "-");
    table_age(table, pod->object.created, now);
    table_text(table, ROLE_TEXT, "%s", pod_phase_name(pod->phase));
}

static int holders_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = (a->cells.items[ACCELERATOR_COLUMN].value == NULL) -
                (b->cells.items[ACCELERATOR_COLUMN].value == NULL);

    order = order ? order : strcmp(a->target.namespace, b->target.namespace);
    return order ? order : strcmp(a->target.name, b->target.name);
}

/* Most clusters are spared that list. */
static bool load_claims(const struct call *call, struct error *err)
{
    cluster_each(pod, call->cluster, KIND_POD)
        if (pod_has_claims(as_pod(pod)))
            return call_load(call, KIND_BIT(KIND_RESOURCE_CLAIM), err);
    return true;
}

static bool list_pods(const struct call *call, struct report *report, struct error *err)
{
    struct table *table = report_table(report, columns, "There are no pods.");
    const char *node = values_text(&call->values, "node");
    bool accelerated = values_switch(&call->values, "accelerated", false);
    timestamp_ms now = call_now(call);

    if (!load_claims(call, err))
        return false;
    if (!node)
        vec_reserve(table->arena, &table->rows, cluster_count(call->cluster, KIND_POD));
    cluster_each(object, call->cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        resource_list accelerators;

        if (!call_covers(call, object->id.namespace) || (node && !streq(node, pod->node_name)))
            continue;
        accelerators = pod_accelerators(call->arena, call->cluster, pod);
        if (!accelerated || accelerators.count > 0 || (pod_has_claims(pod) && pod_awaits_node(pod)))
            add_row(table, pod, &accelerators, now);
    }
    table->name_sample = node_name_sample(table->arena, call->cluster);
    if (node && call->interactive) {
        vec_sort(&table->rows, holders_first);
        if (!summarize_node(call, node, report, err))
            return false;
    }
    report_unknown(report, call->cluster, KIND_BIT(KIND_POD));
    return cluster_require_any(call->cluster, KIND_BIT(KIND_POD), err);
}

/* A namespace can be named like a kind, so NAMESPACE/NAME is tried first. */
const struct pod *find_pod(const struct call *call, struct error *err)
{
    const char *operand = values_text(&call->values, "pod");
    const struct object *object = find_named(call, KIND_POD, operand, err);
    const struct pod *chosen = NULL;
    pod_list pods;

    if (object ||
        (!typed_kinds(call->arena, operand) && strchr(operand, '/') == strrchr(operand, '/')))
        return as_pod(object);
    if (!call_load(call, KINDS_WITH_PODS, err) ||
        !(object = find_typed(call, operand, KINDS_WORKLOAD, err)))
        return NULL;
    pods = owned_pods(call->arena, owner_index_new(call->arena, call->cluster),
                      object->id.kind == kind_get(KIND_WORKLOAD) ? top_owner(call->cluster, object)
                                                                 : object);
    vec_each(pod, &pods)
        if (!chosen || (*pod)->trouble->containers.count > chosen->trouble->containers.count)
            chosen = *pod;
    if (!chosen)
        error_set(err, ERROR_NOT_FOUND, "", "%s has no pods", target_text(call->arena, object->id));
    return chosen;
}

/* `doc` may be NULL. */
static void show_fields(struct page *page, const struct pod *pod, const json_t *doc)
{
    struct arena *arena = page->arena;
    string_list tolerations = { 0 };

    page_field(page, "Pod", "%s", target_path(arena, pod->object.id));
    page_field(page, "Status", "%s", pod_status(pod));
    page_field(page, "Node", "%s", text_or(pod->node_name, "none"));
    page_field(page, "Owner", "%s %s", text_or(pod->object.owner.kind, "none"),
               pod->object.owner.name);
    page_field(page, "Requests", "%s", resources_text(arena, &pod->requests));
    page_field(page, "Selector", "%s", text_or(labels_text(arena, &pod->node_selector), "none"));
    vec_each(toleration, &pod->tolerations)
        vec_push(arena, &tolerations, toleration_format(arena, toleration));
    page_field(page, "Tolerations", "%s", text_or(strings_join(arena, &tolerations, ", "), "none"));
    doc_each(container, doc_at(doc, "spec.containers"))
        page_field(page, "Container", "%s: %s", doc_text(container, "name"),
                   doc_text(container, "image"));
}

static bool show_pod(const struct call *call, struct report *report, struct error *err)
{
    const struct pod *found = find_pod(call, err);
    struct diagnoser *diagnoser = diagnoser_new(call->arena, call->cluster);
    struct findings findings = { .arena = call->arena };
    struct table row = { call->arena, columns };
    const json_t *doc = NULL;
    resource_list accelerators;
    event_list events;

    if (!found ||
        (!call->preview && !(doc = source_whole(call->source, call->arena, found->object.id, err))))
        return false;
    accelerators = pod_accelerators(call->arena, call->cluster, found);
    events = diagnoser_events(diagnoser, &found->object);
    diagnose_workload(diagnoser, &found->object, &findings);
    findings_sort(&findings);
    add_row(&row, found, &accelerators, 0);
    report_row(report, &row);
    doc_set(report->json, "findings", findings_json(&findings));
    doc_set(report->json, "events", events_json(call->arena, &events));
    show_fields(&report->page, found, doc);
    describe_findings(report, &findings);
    describe_conditions(&report->page, "Conditions", doc);
    describe_events(&report->page, &events, call_now(call));
    return true;
}

const struct command pod_commands[] = {
    { "pod list", "List pods, with their accelerators", pod_list_form, KIND_BIT(KIND_POD),
      list_pods, .flags = COMMAND_ONE_PROJECT },
    { "pod show", "Show a pod with its diagnosis, conditions and events", pod_form, KINDS_DIAGNOSIS,
      show_pod },
    { "pod evict", "Evict pods, within their disruption budgets", evict_form, KINDS_IMPACT,
      .change = evict_pods },
    { "pod logs", "Show a container's log", logs_form, KIND_BIT(KIND_POD), show_logs,
      .suggest = suggest_containers, .flags = COMMAND_ONE_PROJECT },
    { 0 },
};
