/* The `trouble` commands. */
#include "tui/commands/trouble/trouble.h"

#include "core/base/words.h"
#include "core/model/owners.h"
#include "forms/trouble_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

static const char *command_for(struct arena *arena, const char *command, struct target target)
{
    return arena_printf(arena, "%s %s", command, word_quote(arena, typed_operand(arena, target)));
}

static json_t *root_cause_json(const struct cell *cell)
{
    return finding_json(cell->value);
}

static bool may_be_unblocked(enum cause cause)
{
    static const enum cause causes[] = { CAUSE_GPUS_EXHAUSTED,       CAUSE_GPUS_FRAGMENTED,
                                         CAUSE_CPU_MEMORY_EXHAUSTED, CAUSE_DEADLOCK,
                                         CAUSE_PLACEMENT_RULE,       CAUSE_UNTOLERATED_TAINT,
                                         CAUSE_RESOURCE_QUOTA,       CAUSE_QUEUE_QUOTA,
                                         CAUSE_QUEUE_MISSING,        CAUSE_QUEUE_INACTIVE };

    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i] == cause)
            return true;
    return false;
}

static bool list_trouble(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "CAUSE" },
        { "PROJECT" },
        { "WORKLOAD", "workload" },
        { "AGE", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL },
        { "WHY", "finding", COLUMN_WIDE },
        { 0 },
    };
    struct table *table = report_table(report, columns, "Nothing is stuck.");
    timestamp_ms now = cluster_now(call->cluster);
    struct stuck_search stuck = { .namespace = call->namespace };

    if (!call_load_owners(call, &(struct owner_scope){ call->namespace }, err))
        return false;
    stuck.diagnoser = diagnoser_new(call->arena, call->cluster);

    while (stuck_search_next(&stuck))
        continue;
    vec_each(entry, &stuck.found) {
        struct target id = entry->workload->id;
        struct row *row = table_row(table, id);

        row->operands.items[0] = typed_operand(call->arena, id);
        row->fault = entry->finding.severity == SEVERITY_ERROR;
        row->fix = entry->finding.fix;
        if (!row->fix && may_be_unblocked(entry->finding.cause) &&
            kind_among(id.kind, KINDS_WORKLOAD))
            row->fix = command_for(call->arena, "unblock", id);
        row->open = command_for(call->arena, "trouble show", id);
        table_text(table, severity_role(entry->finding.severity), "%s %s",
                   severity_mark(entry->finding.severity), cause_name(entry->finding.cause));
        table_text(table, ROLE_TEXT, "%s", id.namespace);
        table_target(table, id);
        table_show(table, ROLE_TEXT, "%s/%s", lowered(call->arena, id.kind->name), id.name);
        table_age(table, entry->workload->created, now);
        table_deferred(table, root_cause_json, &entry->finding);
        table_show(table, ROLE_MUTED, "%s", entry->finding.summary);
    }
    report_unknown(report, call->cluster, KINDS_CAPACITY | KIND_BIT(KIND_EVENT) | KINDS_WITH_PODS);
    return cluster_require_any(call->cluster, KINDS_WITH_PODS, err);
}

static const char *member_state(struct arena *arena, const struct object *object)
{
    const char *queue = doc_text(object->doc, "spec.queueName");
    const char *admitter = doc_text(object->doc, "status.admission.clusterQueue");

    if (object->id.kind == kind_get(KIND_POD))
        return arena_printf(arena, "%s%s%s", pod_status(as_pod(object)),
                            *as_pod(object)->node_name ? " on " : "", as_pod(object)->node_name);
    if (object_is(object, KIND_NODE))
        return as_node(object)->not_ready  ? "not ready"
               : as_node(object)->cordoned ? "cordoned"
                                           : "";
    if (*queue)
        return arena_printf(arena, *admitter ? "admitted through %s by %s" : "waits in queue %s%s",
                            queue, admitter);
    if (doc_at(object->doc, "status.pendingWorkloads"))
        return arena_printf(arena, "%lld admitted, %lld waiting",
                            (long long)doc_integer(object->doc, "status.admittedWorkloads", 0),
                            (long long)doc_integer(object->doc, "status.pendingWorkloads", 0));
    if (workload_is_paused(object->doc) && !doc_at(object->doc, "spec.replicas"))
        return "suspended";
    if (doc_at(object->doc, "spec.replicas"))
        return arena_printf(arena, "%lld of %lld ready",
                            (long long)doc_integer(object->doc, "status.readyReplicas", 0),
                            (long long)doc_integer(object->doc, "spec.replicas", 0));
    return object->unread ? "could not be read" : workload_phase(object->doc);
}

static void add_member(const struct call *call, struct table *table, const struct object *object,
                       int depth)
{
    bool is_pod = object->id.kind == kind_get(KIND_POD);
    const char *state = member_state(call->arena, object);

    struct row *row = table_row(table, object->id);

    row->operands.items[0] = typed_operand(call->arena, object->id);
    row->fault = is_pod && pod_is_troubled(as_pod(object));
    row->open = is_pod
                    ? command_for(call->arena, *as_pod(object)->node_name ? "pod logs" : "pod show",
                                  object->id)
                    : NULL;
    table_target(table, object->id);
    table_show(table, ROLE_TEXT, "%*s%s %s", 2 * depth, "", object->id.kind->name, object->id.name);
    table_text(table, row->fault ? ROLE_ERROR : ROLE_MUTED, "%s", state);
    table_number(table, depth);
}

static bool show_trouble(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "OBJECT", "target" },
        { "STATE", "state" },
        { NULL, "depth" },
        { 0 },
    };
    const struct object *object =
        show_why(call, report, err)
            ? find_typed(call, values_text(&call->values, "object"), KINDS_TROUBLE, err)
            : NULL;
    struct table *table = report_table(report, columns, "");
    struct diagnoser *diagnoser = diagnoser_new(call->arena, call->cluster);
    event_list timeline = { 0 };
    owner_tree members;

    if (!object)
        return false;
    members = owner_tree_of(call->arena, owner_index_new(call->arena, call->cluster), object);

    vec_each(member, &members) {
        event_list events = diagnoser_events(diagnoser, member->object);

        add_member(call, table, member->object, member->depth);

        describe_conditions(&report->page,
                            arena_printf(call->arena, "Conditions of %s %s",
                                         member->object->id.kind->name, member->object->id.name),
                            member->object->doc);
        vec_each(event, &events)
            vec_push(call->arena, &timeline, *event);
    }
    doc_set(report->json, "tree", rows_json(table));
    events_sort(&timeline);
    describe_events(&report->page, &timeline, cluster_now(call->cluster));
    doc_set(report->json, "events", events_json(call->arena, &timeline));
    return true;
}

const struct command trouble_commands[] = {
    { "trouble list", "List everything that is stuck, by cause and project", NULL,
      KINDS_DIAGNOSIS | KINDS_WORKLOAD, list_trouble },
    { "trouble show", "Show a workload's tree, diagnosis, conditions and events", trouble_form,
      KINDS_DIAGNOSIS | KINDS_WORKLOAD, show_trouble },
    { 0 },
};
