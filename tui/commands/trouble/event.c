/* The `event` commands. */
#include "tui/commands/trouble/trouble.h"

#include "core/model/owners.h"
#include "forms/trouble_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

static bool choose_events(const struct call *call, event_list *chosen, struct error *err)
{
    const char *operand = values_text(&call->values, "object");
    struct diagnoser *diagnoser = diagnoser_new(call->arena, call->cluster);
    const struct object *object;
    object_list members;

    if (!operand) {
        cluster_each(event, call->cluster, KIND_EVENT)
            if (call_covers(call, event->id.namespace))
                vec_push(call->arena, chosen, as_event(event));
        return true;
    }
    if (!call_load(call, KINDS_WITH_PODS, err) ||
        !(object = find_typed(call, operand, KINDS_TROUBLE, err)))
        return false;
    members = owned_objects(call->arena, owner_index_new(call->arena, call->cluster), object,
                            KINDS_TROUBLE);
    vec_each(member, &members) {
        event_list events = diagnoser_events(diagnoser, *member);

        vec_each(event, &events)
            vec_push(call->arena, chosen, *event);
    }
    return true;
}

/* NULL for a kind that gpuadm does not know. */
static const char *open_subject(const struct call *call, const struct event *event)
{
    const struct kind *kind = kind_named("", event->about.kind);

    if (!kind)
        return NULL;
    return open_command(call->arena,
                        (struct target){ kind, kind->cluster_wide ? "" : event->object.id.namespace,
                                         event->about.name });
}

static bool list_events(const struct call *call, struct report *report, struct error *err)
{
    struct table *table = report_table(report, event_columns, "There are no events.");
    bool only_warnings = values_switch(&call->values, "warnings", false);
    event_list events = { 0 };
    timestamp_ms now = call_now(call);

    if (!cluster_require_any(call->cluster, KIND_BIT(KIND_EVENT), err) ||
        !choose_events(call, &events, err))
        return false;
    events_sort(&events);
    /* What is printed scrolls by, so there the newest comes last. */
    for (size_t i = 0; i < events.count; i++) {
        const struct event *event = events.items[call->interactive ? events.count - 1 - i : i];

        if (only_warnings && !event->warning)
            continue;
        add_event_row(table, event, now);
        if (call->interactive)
            table->rows.items[table->rows.count - 1].open = open_subject(call, event);
    }
    table->name_sample = node_name_sample(table->arena, call->cluster);
    report_unknown(report, call->cluster, KIND_BIT(KIND_EVENT));
    return true;
}

static bool show_event(const struct call *call, struct report *report, struct error *err)
{
    const struct event *event =
        as_event(find_named(call, KIND_EVENT, values_text(&call->values, "event"), err));
    struct table row = { call->arena, event_columns };
    struct page *page = &report->page;

    if (!event)
        return false;
    add_event_row(&row, event, 0);
    report_row(report, &row);
    page_field(page, "Message", "%s", event->message);
    page_field(page, "Reason", "%s (%s)", event->reason, doc_text(report->json, "type"));
    page_field(page, "About", "%s %s", event->about.kind, event->about.name);
    page_field(page, "Last seen", "%s", text_or(doc_text(report->json, "lastSeen"), "unknown"));
    page_field(page, "Count", "%lld", (long long)event->count);
    return true;
}

const struct command event_commands[] = {
    { "event list", "List events, the oldest first", event_list_form, KIND_BIT(KIND_EVENT),
      list_events, .flags = COMMAND_ONE_PROJECT },
    { "event show", "Show one event", event_form, KIND_BIT(KIND_EVENT), show_event,
      .flags = COMMAND_ONE_PROJECT },
    { 0 },
};
