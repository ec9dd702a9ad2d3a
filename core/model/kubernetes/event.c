#include "core/model/kubernetes/event.h"

#include "core/model/kubernetes/node.h"

static const struct field_mask about[] = { { "kind" }, { "name" }, { "uid" }, { 0 } };

const struct field_mask event_mask[] = {
    { "apiVersion" },
    { "kind" },
    { "metadata", object_metadata_mask },
    { "involvedObject", about },
    { "reason" },
    { "message" },
    { "type" },
    { "count" },
    { "series" },
    { "firstTimestamp" },
    { "lastTimestamp" },
    { "eventTime" },
    /* For event_make_core. */
    { "regarding", about },
    { "note" },
    { "deprecatedCount" },
    { "deprecatedFirstTimestamp" },
    { "deprecatedLastTimestamp" },
    { 0 },
};

void event_make_core(json_t *doc)
{
    static const char *const renamed[][2] = {
        { "regarding", "involvedObject" },
        { "note", "message" },
        { "reportingController", "reportingComponent" },
        { "deprecatedSource", "source" },
        { "deprecatedCount", "count" },
        { "deprecatedFirstTimestamp", "firstTimestamp" },
        { "deprecatedLastTimestamp", "lastTimestamp" },
    };

    if (!starts_with(doc_text(doc, "apiVersion"), "events.k8s.io/"))
        return;
    doc_set(doc, "apiVersion", json_string("v1"));
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        doc_set(doc, renamed[i][1], json_incref(doc_at(doc, renamed[i][0])));
        doc_set(doc, renamed[i][0], NULL);
    }
}

void event_decode(struct object *object, const json_t *doc)
{
    struct event *event = (struct event *)object;
    struct arena *arena = &object->arena;
    const char *first = text_or(doc_text(doc, "firstTimestamp"), doc_text(doc, "eventTime"));
    const char *last =
        text_or(doc_text(doc, "series.lastObservedTime"), doc_text(doc, "lastTimestamp"));

    event->about = (struct owner){ doc_keep(arena, doc, "involvedObject.kind"),
                                   doc_keep(arena, doc, "involvedObject.name"),
                                   doc_keep(arena, doc, "involvedObject.uid"), "" };
    event->reason = doc_keep(arena, doc, "reason");
    event->message = doc_keep(arena, doc, "message");
    event->last = *text_or(last, first) ? timestamp_parse(text_or(last, first)) : object->created;
    event->first = *first ? timestamp_parse(first) : event->last;
    event->count = doc_integer(doc, "series.count", doc_integer(doc, "count", 1));
    event->warning = streq(doc_text(doc, "type"), "Warning");
}

static int by_time(const void *left, const void *right)
{
    const struct event *const *a = left, *const *b = right;
    int order = compare_int64((*a)->last, (*b)->last);

    return order ? order : strcmp((*a)->object.id.name, (*b)->object.id.name);
}

void events_sort(event_list *events)
{
    vec_sort(events, by_time);
}

bool cluster_is_frozen(const struct cluster *cluster)
{
    if (!cluster->recorded)
        return false;
    cluster_each(object, cluster, KIND_NODE)
        if (as_node(object)->heartbeat)
            return true;
    return false;
}

timestamp_ms cluster_now(const struct cluster *cluster)
{
    timestamp_ms newest = 0;

    if (!cluster_is_frozen(cluster))
        return clock_now();
    cluster_each(object, cluster, KIND_NODE)
        newest = max_int64(newest, as_node(object)->heartbeat);
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (KINDS_CLOCK & KIND_BIT(id))
            cluster_each(object, cluster, id)
                newest =
                    max_int64(newest, id == KIND_EVENT ? as_event(object)->last : object->created);
    return newest;
}
