/* The `pod` commands. */
#include "tui/commands/doctor.h"

#include "core/base/pattern.h"
#include "core/model/family.h"
#include "core/model/vendor.h"
#include "core/source/logs.h"
#include "forms/doctor_forms.h"
#include "tui/commands/operand.h"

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

static json_t *pod_json(const struct pod *pod, const resource_list *accelerators)
{
    json_t *counts = json_object();

    vec_each(resource, accelerators)
        json_object_set_new(counts, resource->name, json_integer(resource->amount));
    return json_pack("{so so ss so so so}", "name", doc_string(pod->object.id.name), "namespace",
                     doc_string(pod->object.id.namespace), "phase", pod_phase_name(pod->phase),
                     "status", doc_string(pod_status(pod)), "node",
                     doc_string(text_or(pod->node_name, NULL)), "accelerators", counts);
}

static bool list_pods(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "PROJECT" }, { "NAME" },
        { "STATUS" },  { "ACCELERATORS", COLUMN_OPTIONAL },
        { "NODE" },    { "AGE", COLUMN_NUMBER | COLUMN_OPTIONAL },
        { 0 },
    };
    struct table *table = report_table(report, columns, "There are no pods.");
    const char *node = values_text(&call->values, "node");
    bool accelerated = values_switch(&call->values, "accelerated", false);
    moment now = cluster_now(call->cluster);

    cluster_each(object, call->cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        resource_list accelerators = accelerators_among(call->arena, &pod->requests);

        if (!call_covers(call, object->id.namespace) || (node && !streq(node, pod->node_name)) ||
            (accelerated && accelerators.count == 0))
            continue;
        table_row(table, object->id, pod_json(pod, &accelerators))->fault = pod_is_troubled(pod);
        table_text(table, ROLE_TEXT, "%s", object->id.namespace);
        table_text(table, ROLE_TEXT, "%s", object->id.name);
        table_text(table, pod_is_troubled(pod) ? ROLE_ERROR : ROLE_GOOD, "%s", pod_status(pod));
        table_text(table, ROLE_TEXT, "%s",
                   accelerators.count ? resources_text(call->arena, &accelerators) : "-");
        table_text(table, ROLE_MUTED, "%s", text_or(pod->node_name, "-"));
        table_age(table, object->created, now);
    }
    report_unknown(report, call->cluster, KIND_BIT(KIND_POD));
    return cluster_require_any(call->cluster, KIND_BIT(KIND_POD), err);
}

/* A namespace can be named like a kind, so NAMESPACE/NAME is tried first. */
static const struct pod *find_pod(const struct call *call, struct error *err)
{
    const char *operand = values_text(&call->values, "pod");
    const struct object *object = find_named(call, KIND_POD, operand, err);
    const struct pod *chosen = NULL;
    pod_list pods;

    if (object || !typed_kinds(call->arena, operand))
        return as_pod(object);
    if (!source_load(call->source, KINDS_WITH_PODS, err) ||
        !(object = find_typed(call, operand, KINDS_WITH_PODS, err)))
        return NULL;
    pods = family_pods(
        call->arena, call->cluster,
        object->id.kind == kind_get(KIND_WORKLOAD) ? family_root(call->cluster, object) : object);
    vec_each(pod, &pods)
        if (!chosen || (*pod)->trouble->containers.count > chosen->trouble->containers.count)
            chosen = *pod;
    if (!chosen)
        error_set(err, ERROR_NOT_FOUND, "", "%s has no pods", target_text(call->arena, object->id));
    return chosen;
}

static void show_fields(struct page *page, const struct pod *pod, const json_t *doc)
{
    struct arena *arena = page->arena;
    string_list tolerations = { 0 };

    doc_each(toleration, doc_at(doc, "spec.tolerations"))
        vec_push(arena, &tolerations, toleration_text(arena, toleration));
    page_field(page, "Pod", "%s", target_path(arena, pod->object.id));
    page_field(page, "Status", "%s", pod_status(pod));
    page_field(page, "Node", "%s", text_or(pod->node_name, "none"));
    page_field(page, "Owner", "%s %s", text_or(pod->object.owner.kind, "none"),
               pod->object.owner.name);
    page_field(page, "Requests", "%s", resources_text(arena, &pod->requests));
    page_field(page, "Selector", "%s", text_or(labels_text(arena, &pod->node_selector), "none"));
    page_field(page, "Tolerations", "%s", text_or(strings_join(arena, &tolerations, ", "), "none"));
    doc_each(container, doc_at(doc, "spec.containers"))
        page_field(page, "Container", "%s: %s", doc_text(container, "name"),
                   doc_text(container, "image"));
}

static bool show_pod(const struct call *call, struct report *report, struct error *err)
{
    const struct pod *found = find_pod(call, err);
    struct doctor *doctor = doctor_new(call->arena, call->cluster);
    struct findings findings = { .arena = call->arena };
    json_t *doc = found ? source_whole(call->source, call->arena, found->object.id, err) : NULL;
    resource_list accelerators;
    event_list events;

    if (!doc)
        return false;
    accelerators = accelerators_among(call->arena, &found->requests);
    events = doctor_events(doctor, &found->object);
    diagnose_workload(doctor, &found->object, &findings);
    findings_sort(&findings);
    report->json = arena_json(call->arena, pod_json(found, &accelerators));
    report->fix = findings.list.count ? findings.list.items->fix : NULL;
    doc_set(report->json, "findings", findings_json(&findings));
    doc_set(report->json, "events", events_json(call->arena, &events));
    page_findings(&report->page, &findings);
    page_gap(&report->page);
    show_fields(&report->page, found, doc);
    page_conditions(&report->page, "Conditions", doc);
    page_timeline(&report->page, &events, cluster_now(call->cluster));
    return true;
}

static string_list container_names(struct arena *arena, const json_t *doc)
{
    static const char *const lists[] = { "spec.containers", "spec.initContainers",
                                         "spec.ephemeralContainers" };
    string_list names = { 0 };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        doc_each(container, doc_at(doc, lists[i]))
            vec_push(arena, &names, doc_text(container, "name"));
    return names;
}

/* The console passes no source, since a pod is only whole once it is fetched. */
static string_list suggest_containers(const struct call *call)
{
    struct error ignored;
    const struct pod *pod =
        call->source && values_text(&call->values, "pod") ? find_pod(call, &ignored) : NULL;

    return container_names(call->arena,
                           pod ? source_whole(call->source, call->arena, pod->object.id, &ignored)
                               : NULL);
}

static const char *choose_container(const struct call *call, const struct pod *pod,
                                    struct error *err)
{
    const json_t *doc = source_whole(call->source, call->arena, pod->object.id, err);
    const char *name = values_text(&call->values, "container");
    string_list names = container_names(call->arena, doc);

    if (!doc)
        return NULL;
    vec_each(container, &pod->trouble->containers)
        name = !name && *container->ended ? container->name : name;
    name =
        text_or(name, text_or(doc_text(doc, ANNOTATION("kubectl.kubernetes.io/default-container")),
                              doc_text(doc, "spec.containers[0].name")));
    if (strings_contain(&names, name))
        return name;
    error_set(err, ERROR_NOT_FOUND, "", "pod %s has no container \"%s\"; it has %s",
              pod->object.id.name, name, strings_phrase(call->arena, &names, 10));
    return NULL;
}

struct reader {
    struct log *log;
    struct pattern *pattern; /* NULL for all lines */
    struct error failure;
};

static void free_pattern(void *pattern)
{
    pattern_free(pattern);
}

static bool read_more(struct report *report, int wait_ms)
{
    struct reader *reader = report->more_context;
    struct arena scratch = { 0 };
    string_list lines = { 0 };
    bool open = log_read(reader->log, &scratch, wait_ms, &lines, &reader->failure);

    vec_each(line, &lines) {
        if (reader->pattern && !pattern_matches(reader->pattern, *line))
            continue;
        page_line(&report->page, ROLE_TEXT, "%s", *line);
        if (!report->more)
            json_array_append_new(doc_at(report->json, "lines"), doc_string(*line));
    }
    if (reader->failure.code)
        page_line(&report->page, ROLE_ERROR, "✗ The log broke off: %s", reader->failure.message);
    arena_release(&scratch);
    return open;
}

static bool show_logs(const struct call *call, struct report *report, struct error *err)
{
    const char *search = values_text(&call->values, "search"),
               *format = text_or(values_text(&call->options, "output"), "table");
    struct reader *reader = arena_new(report->arena, struct reader);
    const struct pod *pod = find_pod(call, err);
    struct log_request request = { .previous = values_switch(&call->values, "previous", false),
                                   .follow = values_switch(&call->values, "follow", false),
                                   .tail = values_number(&call->values, "tail", 2000) };

    if (!pod || !(request.container = choose_container(call, pod, err)))
        return false;
    if (request.follow && !streq(format, "table") && !streq(format, "wide"))
        return fail(err, ERROR_USAGE, "--follow prints plain lines, and cannot go with -o %s",
                    format);
    if (!*pod->node_name)
        return fail(err, ERROR_NOT_FOUND, "pod %s has no log, since it has no node yet",
                    pod->object.id.name);
    if (search && !(reader->pattern = pattern_new(search, err)))
        return fail_at(err, "--search: ");
    arena_defer(report->arena, free_pattern, reader->pattern);
    request.pod = pod->object.id;
    if (!(reader->log = log_open(call->source, report->arena, &request, err)))
        return false;
    report->json =
        arena_json(report->arena, json_pack("{so so s[]}", "pod", target_json(request.pod),
                                            "container", doc_string(request.container), "lines"));
    report->more_context = reader;
    report->more = request.follow ? read_more : NULL;
    while (!request.follow && read_more(report, 100))
        continue;
    *err = reader->failure;
    return !err->code;
}

const struct command pod_commands[] = {
    { "pod list", "List pods, with their accelerators", pod_list_form, KIND_BIT(KIND_POD),
      list_pods },
    { "pod show", "Show a pod with its diagnosis, conditions and events", pod_form, KINDS_DOCTOR,
      show_pod },
    { "pod logs", "Show a container's log", logs_form, KIND_BIT(KIND_POD), show_logs,
      .suggest = suggest_containers },
    { 0 },
};
