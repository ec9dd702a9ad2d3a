#include "tui/commands/describe.h"

#include "core/sim/admission/node_selector.h"

static bool load_later(const struct call *call, kind_set kinds, struct error *err)
{
    /* A view is made again when they come. */
    if (call->interactive)
        source_follow(call->source, kinds);
    return call->interactive || call_load(call, kinds, err);
}

bool load_project_selectors(const struct call *call, struct error *err)
{
    return !*project_node_selector(call->cluster, "").text ||
           load_later(call, KIND_BIT(KIND_NAMESPACE), err);
}

bool load_links(const struct call *call, struct error *err)
{
    size_t users = 0;

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        users += KINDS_PROFILE_USER & KIND_BIT(id) ? cluster_count(call->cluster, id) : 0;
    return users == 0 || dashboard_stated_namespace(call->cluster) ||
           load_later(call, KINDS_DASHBOARD, err);
}

struct simulation *call_simulation(const struct call *call)
{
    call_probe_admission(call);
    return simulation_new(call->arena, call->cluster);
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
    for (size_t newest = events->count; newest > 0; newest--) {
        const struct event *event = events->items[newest - 1];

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

void describe_labels(struct page *page, const struct object *object)
{
    if (object->labels.count > 0)
        page_heading(page, "Labels");
    vec_each(label, &object->labels)
        page_line(page, ROLE_MUTED, "%s=%s", label->key, label->value);
}

string_list node_name_sample(struct arena *arena, const struct cluster *cluster)
{
    enum { ENOUGH = 100 };
    struct object_span nodes = cluster_span(cluster, KIND_NODE);
    string_list names = { 0 };

    for (size_t i = 0; i < nodes.count; i += nodes.count / ENOUGH + 1)
        vec_push(arena, &names, arena_strdup(arena, nodes.items[i]->id.name));
    return names;
}

/* The text after "KIND NAME " at its start, for any name; NULL if it starts otherwise. */
static const char *after_name(const char *text, const char *kind)
{
    const char *name = text + strlen(kind) + 1, *end;

    if (!starts_with(text, kind) || name[-1] != ' ' || !*name)
        return NULL;
    end = *name == '"' ? strstr(name, "\" ") : name;
    end = end ? strchr(end, ' ') : NULL;
    return end ? end + 1 : NULL;
}

const char *without_subject(struct arena *arena, const char *summary, struct target subject)
{
    const char *kind = profile_codec_of(subject.kind) ? "Profile" : subject.kind->name;
    const char *owner = arena_printf(arena, " of %s %s ", kind, subject.name);
    const char *of = strstr(summary, owner), *rest = after_name(summary, kind);

    if (rest && strstr(arena_strndup(arena, summary, (size_t)(rest - summary)),
                       profile_codec_of(subject.kind) ? "\"" : subject.name))
        return rest;
    if (of)
        summary = arena_printf(arena, "%.*s %s", (int)(of - summary), summary, of + strlen(owner));
    rest = after_name(summary, "Pod");
    return rest ? arena_printf(arena, "a pod %s", rest) : summary;
}

json_t *users_json(const profile_user_list *users)
{
    json_t *targets = json_array();

    vec_each(user, users)
        json_array_append_new(targets, target_json(user->object->id));
    return targets;
}

const struct column event_columns[] = {
    { "SEEN", NULL, COLUMN_NUMBER, "How long ago it last happened" },
    { "PROJECT", "namespace", COLUMN_NAME | COLUMN_OPTIONAL, HELP_PROJECT },
    { "OBJECT", NULL, COLUMN_NAME, "What it is about" },
    { "REASON", .help = "The reporter's word for it; ! marks a warning" },
    { "COUNT", "count", COLUMN_NUMBER | COLUMN_OPTIONAL, "How often it has happened" },
    { "MESSAGE", "message", COLUMN_SENTENCE, "What the reporter says" },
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
