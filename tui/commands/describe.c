#include "tui/commands/describe.h"

bool load_links(const struct call *call, struct error *err)
{
    size_t users = 0;

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        users += KINDS_PROFILE_USER & KIND_BIT(id) ? cluster_count(call->cluster, id) : 0;
    if (users == 0 || dashboard_stated_namespace(call->cluster))
        return true;
    /* A view is made again when they come. */
    if (call->interactive)
        source_follow(call->source, KINDS_DASHBOARD);
    return call->interactive || call_load(call, KINDS_DASHBOARD, err);
}

struct simulation *call_simulation(const struct call *call)
{
    call_probe_admission(call);
    return simulation_new(call->arena, call->cluster);
}

void describe_findings(struct report *report, const struct findings *findings)
{
    report->fix = findings->list.count ? findings->list.items->fix : NULL;
    page_findings(&report->page, findings);
}

void describe_users(struct page *page, const profile_user_list *users, bool known)
{
    if (users->count == 0)
        page_field(page, "Used by", "%s", known ? "nothing" : "unknown");
    vec_each(user, users)
        page_field(page, user == users->items ? "Used by" : "", "%s", user_text(page->arena, user));
}

void describe_not_modelled(struct report *report, const string_list *notes)
{
    doc_set(report->json, "notModelled", doc_string_array(notes));
    if (notes->count > 0)
        page_gap(&report->page);
    vec_each(note, notes)
        page_line(&report->page, ROLE_MUTED, "Not modelled: %s", *note);
}

void describe_conditions(struct page *page, const char *title, const json_t *doc)
{
    doc_each(condition, doc_at(doc, "status.conditions")) {
        if (condition_index == 0)
            page_heading(page, title);
        page_line(page, ROLE_TEXT, "%s=%s  ", doc_text(condition, "type"),
                  doc_text(condition, "status"));
        page_hang(page);
        page_put(page, ROLE_MUTED, "%s",
                 text_or(doc_text(condition, "message"), doc_text(condition, "reason")));
    }
}

void describe_events(struct page *page, const event_list *events, timestamp_ms now)
{
    if (events->count > 0)
        page_heading(page, "Events");
    vec_each(entry, events) {
        const struct event *event = *entry;

        page_line(page, ROLE_MUTED, "%6s ",
                  event->last ? duration_format(page->arena, (now - event->last) / 1000) : "-");
        page_hang(page);
        page_put(page, event->warning ? ROLE_WARNING : ROLE_TEXT, "%s%s",
                 event->warning ? "! " : "", event->reason);
        if (event->count > 1)
            page_put(page, ROLE_MUTED, " x%lld", (long long)event->count);
        page_put(page, ROLE_MUTED, " %s: ", event->about.name);
        page_put(page, ROLE_TEXT, "%s", event->message);
    }
}

json_t *users_json(const profile_user_list *users)
{
    json_t *targets = json_array();

    vec_each(user, users)
        json_array_append_new(targets, target_json(user->object->id));
    return targets;
}

const struct column event_columns[] = {
    { "SEEN", NULL, COLUMN_NUMBER },
    { "PROJECT", "namespace", COLUMN_OPTIONAL },
    { "OBJECT" },
    { "REASON" },
    { "COUNT", "count", COLUMN_NUMBER | COLUMN_OPTIONAL },
    { "MESSAGE", "message" },
    { NULL, "name" },
    { NULL, "type" },
    { NULL, "reason" },
    { NULL, "object.kind" },
    { NULL, "object.name" },
    { NULL, "lastSeen" },
    { 0 },
};

void add_event_row(struct table *table, const struct event *event, timestamp_ms now)
{
    table_row(table, event->object.id)->fault = event->warning;
    table_age(table, event->last, now);
    table_text(table, ROLE_TEXT, "%s", event->object.id.namespace);
    table_text(table, ROLE_TEXT, "%s/%s", lowered(table->arena, event->about.kind),
               event->about.name);
    table_text(table, event->warning ? ROLE_WARNING : ROLE_TEXT, "%s%s", event->warning ? "! " : "",
               event->reason);
    table_signed(table, event->count);
    table_text(table, ROLE_MUTED, "%s", event->message);
    table_text(table, ROLE_TEXT, "%s", event->object.id.name);
    table_text(table, ROLE_TEXT, "%s", event->warning ? "Warning" : "Normal");
    table_text(table, ROLE_TEXT, "%s", event->reason);
    table_text(table, ROLE_TEXT, "%s", event->about.kind);
    table_text(table, ROLE_TEXT, "%s", event->about.name);
    table_time(table, event->last);
}

json_t *events_json(struct arena *arena, const event_list *events)
{
    struct table table = { arena, event_columns };

    vec_each(event, events)
        add_event_row(&table, *event, 0);
    return rows_json(&table);
}

const char *tolerations_text(struct arena *arena, const json_t *tolerations)
{
    string_list texts = { 0 };

    doc_each(toleration, doc_for_walking(tolerations))
        vec_push(arena, &texts, toleration_text(arena, toleration));
    return text_or(strings_join(arena, &texts, ", "), "none");
}
