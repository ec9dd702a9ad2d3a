/* `get` and `describe`, for objects of any kind. */
#include "tui/commands/trouble/trouble.h"

#include "core/base/quantity.h"
#include "core/diagnose/idle.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/owners.h"
#include "forms/overview_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"
#include "tui/commands/measured.h"

static const struct column columns[] = {
    { "PROJECT", NULL, COLUMN_NAME, HELP_PROJECT },
    { "NAME", "target", COLUMN_NAME, "The object, with its kind where there are several" },
    { "STATE", "state", COLUMN_USEFUL, "What its own status says" },
    { "PODS", "pods", COLUMN_RIGHT | COLUMN_OPTIONAL,
      "Its running pods, of those that have not ended" },
    { "ACCELERATORS", "accelerators", COLUMN_WHOLE, "What those pods hold or ask for" },
    { "AGE", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL, HELP_AGE },
    { "NOTE", "findings", COLUMN_SENTENCE, HELP_NOTE },
    { 0 },
};

/* Of an object's pods that have not ended. */
struct pod_totals {
    int64_t pods, running;
    resource_list accelerators;
    struct string_set nodes;
};

static struct pod_totals totals_of(struct arena *arena, struct diagnoser *diagnoser,
                                   const struct object *object)
{
    pod_list pods = pods_of_workload(arena, diagnoser->owners, object);
    struct pod_totals totals = { .accelerators =
                                     pods_accelerators(arena, diagnoser->cluster, &pods) };

    vec_each(pod, &pods) {
        if (pod_is_finished(*pod))
            continue;
        totals.pods++;
        totals.running += !pod_is_troubled(*pod);
        if (*(*pod)->node_name)
            set_add(arena, &totals.nodes, (*pod)->node_name);
    }
    return totals;
}

static void add_row(struct table *table, struct diagnoser *diagnoser, const struct object *object,
                    bool with_kind)
{
    struct arena *arena = table->arena, scratch = { 0 };
    bool is_workload = kind_among(object->id.kind, KINDS_WORKLOAD);
    struct pod_totals totals =
        is_workload ? totals_of(&scratch, diagnoser, object) : (struct pod_totals){ 0 };
    struct findings findings = { .arena = arena };
    stuck_list stuck = { 0 };

    table_row(table, object->id)->operands.items[0] = typed_operand(arena, object->id);
    table_text(table, ROLE_TEXT, "%s", object->id.namespace);
    table_target(table, object->id);
    table_show(table, ROLE_TEXT, "%s%s%s", with_kind ? lowered(arena, object->id.kind->name) : "",
               with_kind ? "/" : "", object->id.name);
    table_optional(table, ROLE_MUTED, object_state(&scratch, object));
    table_json(table, json_pack("{sI sI}", "running", (json_int_t)totals.running, "all",
                                (json_int_t)totals.pods));
    if (is_workload)
        table_show(table, totals.running < totals.pods ? ROLE_WARNING : ROLE_TEXT, "%lld/%lld",
                   (long long)totals.running, (long long)totals.pods);
    table_counts(table, &totals.accelerators);
    table_age(table, object->created, diagnoser->now);
    if (is_workload)
        add_if_stuck(diagnoser, &stuck, object);
    vec_each(entry, &stuck)
        vec_push(arena, &findings.list, entry->finding);
    table_note(table, &findings, "");
    vec_each(finding, &findings.list)
        table_show(table, severity_role(finding->severity), "%s %s",
                   severity_mark(finding->severity),
                   without_subject(arena, finding->summary, object->id));
    arena_release(&scratch);
}

static bool no_such_kind(const struct call *call, const char *word, struct error *err)
{
    string_list known = suggest_kinds(call->arena, NULL);

    return fail(err, ERROR_USAGE, "gpuadm reads no kind called \"%s\"%s", word,
                did_you_mean(call->arena, &known, word));
}

static bool get_objects(const struct call *call, struct report *report, struct error *err)
{
    const char *word = call_text(call, "kind");
    bool all = streq(word, "all");
    kind_set kinds = all ? KINDS_WORKLOAD : kinds_called(word);
    struct table *table = report_table(report, columns, "There are none.");
    struct diagnoser *diagnoser;

    if (!kinds)
        return no_such_kind(call, word, err);
    if (!call_load(call, kinds, err))
        return false;
    if ((kinds & KINDS_WORKLOAD) &&
        (!call_load(call, KINDS_DIAGNOSIS | KINDS_WORKLOAD, err) ||
         !call_load_owners(call, &(struct owner_scope){ call->namespace }, err)))
        return false;
    diagnoser = call_diagnoser(call);
    for (kind_set rest = kinds; rest; rest &= rest - 1)
        cluster_each(object, call->cluster, kind_first(rest))
            if (call_covers(call, object->id.namespace) &&
                (!all || is_top_workload(diagnoser, object)))
                add_row(table, diagnoser, object, all);
    report_unknown(report, call->cluster,
                   (kinds & ~KIND_BIT(KIND_OTHER)) | (kinds & KINDS_WORKLOAD ? KINDS_CAPACITY : 0));
    return cluster_require_any(call->cluster, kinds, err);
}

static void describe_workload(const struct call *call, struct report *report,
                              struct diagnoser *diagnoser, const struct object *object)
{
    struct page *page = &report->page;
    struct pod_totals totals = totals_of(page->arena, diagnoser, object);
    pod_list pods = pods_of_workload(call->arena, diagnoser->owners, object);
    struct findings findings = { .arena = report->arena };

    page_field(page, "Pods", "%lld of %lld running", (long long)totals.running,
               (long long)totals.pods);
    if (totals.accelerators.count > 0)
        page_put(page, ROLE_TEXT, ", for %s", resources_text(page->arena, &totals.accelerators));
    if (totals.nodes.keys.count > 0)
        page_field(page, "Nodes", "%s", strings_phrase(page->arena, &totals.nodes.keys, 3));
    describe_pods_use(call, report, diagnoser_use(diagnoser), &pods);
    diagnose_workload(diagnoser, object, &findings);
    diagnose_idle(diagnoser, object, &findings);
    findings_sort(&findings);
    describe_findings(report, &findings);
    doc_set(report->json, "findings", findings_json(&findings));
}

static bool describe_object(const struct call *call, struct report *report, struct error *err)
{
    const struct object *object =
        find_workload(call, values_text(&call->values, "object"), KINDS_ALL, err);
    struct table row = { call->arena, columns };
    struct page *page = &report->page;
    struct diagnoser *diagnoser;
    event_list events;

    if (!object)
        return false;
    diagnoser = diagnoser_new(call->arena, call->cluster);
    add_row(&row, diagnoser, object, false);
    report_row(report, &row);
    page_field(page, object->id.kind->name, "%s", target_path(call->arena, object->id));
    if (*object_state(call->arena, object))
        page_put(page, ROLE_MUTED, "  %s", object_state(call->arena, object));
    if (object->created)
        page_field(page, "Created", "%s ago",
                   duration_format(call->arena, (diagnoser->now - object->created) / 1000));
    if (*object->owner.kind)
        page_field(page, "Belongs to", "%s %s", object->owner.kind, object->owner.name);
    if (kind_among(object->id.kind, KINDS_WORKLOAD))
        describe_workload(call, report, diagnoser, object);
    events = diagnoser_events(diagnoser, object);
    doc_set(report->json, "events", events_json(call->arena, &events));
    describe_conditions(page, "Conditions", object->doc);
    describe_events(page, &events, diagnoser->now);
    describe_labels(page, object);
    return true;
}

const struct command get_commands[] = {
    { "get", "List the objects of a kind, or all workloads, with what is wrong with each", get_form,
      KIND_BIT(KIND_NAMESPACE), get_objects },
    { "describe", "Show an object of any kind, with its conditions and events", describe_form,
      KINDS_DIAGNOSIS | KINDS_WORKLOAD, describe_object, .flags = COMMAND_MEASURES },
    { 0 },
};
