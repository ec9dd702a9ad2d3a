/* The `trouble` commands. */
#include "tui/commands/trouble/trouble.h"

#include "core/base/words.h"
#include "core/model/owners.h"
#include "forms/trouble_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"
#include "tui/report/short_names.h"

static const char *command_for(struct arena *arena, const char *command, struct target target)
{
    return arena_printf(arena, "%s %s", command, word_quote(arena, typed_operand(arena, target)));
}

void add_stuck_row(struct table *table, const struct stuck_workload *entry)
{
    struct target id = entry->workload->id;
    struct row *row = table_row(table, id);

    row->operands.items[0] = typed_operand(table->arena, id);
    row->fault = entry->finding.severity == SEVERITY_ERROR;
    row->open =
        (kind_among(id.kind, KINDS_WORKLOAD) ? tree_command : open_command)(table->arena, id);
}

static json_t *root_cause_json(const struct cell *cell)
{
    return finding_json(cell->value);
}

void add_root_cause(struct table *table, const struct stuck_workload *entry, enum role role)
{
    struct findings *findings = arena_new(table->arena, struct findings);

    vec_push(table->arena, &findings->list, finding_copy(table->arena, &entry->finding));
    table->rows.items[table->rows.count - 1].findings = findings;
    table_deferred(table, root_cause_json, findings->list.items);
    table_show(table, role, "%s",
               without_subject(table->arena, entry->finding.summary, entry->workload->id));
}

static bool list_trouble(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "CAUSE", .help = HELP_CAUSE ". ✗ is an error and ! a warning" },
        { "PROJECT", NULL, COLUMN_NAME | COLUMN_USEFUL, HELP_PROJECT },
        { "WORKLOAD", "workload", COLUMN_NAME,
          "A workload or a node; errors first, then by the accelerators at stake" },
        { "AGE", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL, HELP_AGE },
        { "WHY", "finding", COLUMN_WIDE | COLUMN_SENTENCE, HELP_WHY },
        { 0 },
    };
    struct table *table = report_table(report, columns, "Nothing is stuck.");
    timestamp_ms now = cluster_now(call->cluster);
    struct arena scratch = { 0 };
    stuck_list stuck;

    if (!call_load_owners(call, &(struct owner_scope){ call->namespace }, err))
        return false;
    stuck = list_stuck(diagnoser_new(&scratch, call->cluster), call->namespace);
    table->name_sample = node_name_sample(table->arena, call->cluster);
    vec_each(entry, &stuck) {
        struct target id = entry->workload->id;

        add_stuck_row(table, entry);
        table_text(table, severity_role(entry->finding.severity), "%s %s",
                   severity_mark(entry->finding.severity), cause_name(entry->finding.cause));
        table_text(table, ROLE_TEXT, "%s", id.namespace);
        table_target(table, id);
        table_show(table, ROLE_TEXT, "%s/%s", lowered(&scratch, id.kind->name), id.name);
        table_age(table, entry->workload->created, now);
        add_root_cause(table, entry, ROLE_MUTED);
    }
    arena_release(&scratch);
    report_unknown(report, call->cluster, KINDS_CAPACITY | KIND_BIT(KIND_EVENT) | KINDS_WITH_PODS);
    if (!cluster_knows(call->cluster, KIND_BIT(KIND_POD)))
        table->empty = cluster_count(call->cluster, KIND_POD) > 0
                           ? "Nothing is stuck in what could be read."
                           : "No pods are known, so gpuadm cannot tell what is stuck.";
    return cluster_require_any(call->cluster, KINDS_WITH_PODS, err);
}

const char *object_state(struct arena *arena, const struct object *object)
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

enum { LONG_NAME = 24 };

/* On a screen, a long name loses the start that it has from its owner, one line above. */
static const char *member_name(const struct call *call, const struct object *object, int depth)
{
    const char *name = object->id.name, *owner = object->owner.name;

    if (!call->interactive || depth == 0 || strlen(name) <= LONG_NAME || !starts_with(name, owner))
        return name;
    return arena_printf(call->arena, "…%s", name + strlen(owner));
}

static const char *with_short_node(const struct call *call, const char *state, const char *node,
                                   const shared_words *shared)
{
    if (strlen(node) <= LONG_NAME || !ends_with(state, node))
        return state;
    return arena_printf(call->arena, "%.*s%s", (int)(strlen(state) - strlen(node)), state,
                        name_without_shared(call->arena, node, shared, LONG_NAME / 2));
}

static void add_member(const struct call *call, struct table *table, const struct object *object,
                       int depth, const shared_words *node_words)
{
    bool is_pod = object->id.kind == kind_get(KIND_POD);
    const char *state = object_state(call->arena, object);

    struct row *row = table_row(table, object->id);

    row->operands.items[0] = typed_operand(call->arena, object->id);
    row->fault = is_pod && pod_is_troubled(as_pod(object));
    row->open = is_pod
                    ? command_for(call->arena, *as_pod(object)->node_name ? "pod logs" : "pod show",
                                  object->id)
                    : command_for(call->arena, "describe", object->id);
    table_target(table, object->id);
    table_show(table, ROLE_TEXT, "%*s%s %s", 2 * depth, "", object->id.kind->name,
               member_name(call, object, depth));
    table_json(table, doc_string(state));
    table_show(table, row->fault ? ROLE_ERROR : ROLE_MUTED, "%s",
               is_pod && call->interactive
                   ? with_short_node(call, state, as_pod(object)->node_name, node_words)
                   : state);
    table_number(table, depth);
}

static bool show_trouble(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "OBJECT", "target", .help = "The workload, and below it what it owns" },
        { "STATE", "state", COLUMN_SENTENCE, "What its own status says" },
        { NULL, "depth" },
        { 0 },
    };
    const struct object *object =
        show_why(call, report, err)
            ? find_typed(call, values_text(&call->values, "object"), KINDS_TROUBLE, err)
            : NULL;
    struct table *table = report_table(report, columns, "");
    struct diagnoser *diagnoser = diagnoser_new(call->arena, call->cluster);
    string_list nodes = node_name_sample(call->arena, call->cluster);
    shared_words node_words = shared_words_of(call->arena, &nodes);
    event_list timeline = { 0 };
    owner_tree members;

    if (!object)
        return false;
    members = owner_tree_of(call->arena, owner_index_new(call->arena, call->cluster), object);

    vec_each(member, &members) {
        event_list events = diagnoser_events(diagnoser, member->object);

        add_member(call, table, member->object, member->depth, &node_words);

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
    { "trouble list", "List everything that is stuck, the worst first", NULL,
      KINDS_DIAGNOSIS | KINDS_WORKLOAD, list_trouble, .flags = COMMAND_MEASURES },
    { "trouble show", "Show a workload's tree, diagnosis, conditions and events", trouble_form,
      KINDS_DIAGNOSIS | KINDS_WORKLOAD, show_trouble, .flags = COMMAND_MEASURES },
    { 0 },
};
