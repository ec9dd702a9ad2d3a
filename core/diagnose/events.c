/* The events that a diagnosis reads, indexed one namespace at a time. */
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/node.h"

/* Each list is oldest first. */
typedef MAP(event_list) event_map;

struct namespace_events {
    event_map by_object;   /* by the name of what they are about */
    event_map by_workload; /* complaints, by the name of the top owner of that */
    event_map pulls;       /* by each start of the pod's name that could be its job's */
};

static void add_event(struct arena *arena, event_map *map, const char *key,
                      const struct event *event)
{
    event_list *events = map_put(arena, map, key);

    vec_push(arena, events, event);
}

static void index_event(const struct diagnoser *diagnoser, struct namespace_events *index,
                        const struct event *event)
{
    const struct object *owner = NULL;
    const char *name = event->about.name;

    add_event(diagnoser->arena, &index->by_object, name, event);
    if (is_complaint(event))
        owner = owner_resolve(diagnoser->cluster, event->object.id.namespace, &event->about);
    if (owner)
        add_event(diagnoser->arena, &index->by_workload,
                  top_owner(diagnoser->cluster, owner)->id.name, event);
    if (!starts_with(event->reason, "Pull"))
        return;
    for (size_t length = strlen(name); length > 0; length--)
        if (!name[length] || name[length] == '-')
            add_event(diagnoser->arena, &index->pulls,
                      arena_strndup(diagnoser->arena, name, length), event);
}

static const struct namespace_events *events_in(struct diagnoser *diagnoser, const char *namespace)
{
    struct namespace_events **known = map_get(&diagnoser->events, namespace), *index;
    struct object_span objects;
    event_list events = { 0 };

    if (known)
        return *known;
    index = arena_new(diagnoser->arena, struct namespace_events);
    *map_put(diagnoser->arena, &diagnoser->events, arena_strdup(diagnoser->arena, namespace)) =
        index;
    objects = cluster_within(diagnoser->cluster, KIND_EVENT, namespace);
    vec_each(object, &objects)
        vec_push(diagnoser->arena, &events, as_event(*object));
    events_sort(&events);
    vec_each(event, &events)
        index_event(diagnoser, index, *event);
    return index;
}

static event_list events_under(const event_map *map, const char *key)
{
    const event_list *events = map_get(map, key);

    return events ? *events : (event_list){ 0 };
}

/* A StatefulSet's pod has the name of the one before it, whose events linger. */
static bool is_about(const struct event *event, const struct object *object)
{
    const struct owner *about = &event->about;

    return streq(about->kind, object->id.kind->name) &&
           (!*about->uid || !*object->uid || streq(about->uid, object->uid));
}

event_list diagnoser_events(struct diagnoser *diagnoser, const struct object *object)
{
    event_list named, found = { 0 };

    if (object_is(object, KIND_NODE))
        return node_events(diagnoser, as_node(object));
    named = events_under(&events_in(diagnoser, object->id.namespace)->by_object, object->id.name);

    vec_each(event, &named)
        if (is_about(*event, object))
            vec_push(diagnoser->arena, &found, *event);
    return found;
}

const struct event *latest_event(struct diagnoser *diagnoser, const struct object *object,
                                 const char *reason, const char *text)
{
    event_list named =
        events_under(&events_in(diagnoser, object->id.namespace)->by_object, object->id.name);

    for (size_t i = named.count; i-- > 0;) {
        const struct event *event = named.items[i];

        if (is_about(event, object) && (!*reason || streq(event->reason, reason)) &&
            strstr(event->message, text))
            return event;
    }
    return NULL;
}

const struct event *latest_warning(struct diagnoser *diagnoser, const struct object *object)
{
    event_list named =
        events_under(&events_in(diagnoser, object->id.namespace)->by_object, object->id.name);

    for (size_t i = named.count; i-- > 0;)
        if (named.items[i]->warning && is_about(named.items[i], object))
            return named.items[i];
    return NULL;
}

bool is_complaint(const struct event *event)
{
    return event->warning && !streq(event->about.kind, "Pod") &&
           (strstr(event->reason, "Creat") || strstr(event->message, "webhook"));
}

const struct event *latest_complaint_below(struct diagnoser *diagnoser, const struct object *object)
{
    const struct cluster *cluster = diagnoser->cluster;
    const char *namespace = object->id.namespace;
    event_list events = events_under(&events_in(diagnoser, namespace)->by_workload,
                                     top_owner(cluster, object)->id.name);
    const struct event *latest = NULL;

    vec_each(event, &events)
        if ((!latest || (*event)->last > latest->last) &&
            is_owned_by(cluster, owner_resolve(cluster, namespace, &(*event)->about), object))
            latest = *event;
    return latest;
}

const struct event *unfinished_pull_of_job(struct diagnoser *diagnoser, const char *namespace,
                                           const char *job)
{
    event_list pulls = events_under(&events_in(diagnoser, namespace)->pulls, job);
    const struct event *latest = NULL;

    vec_each(event, &pulls)
        if (!latest || (*event)->last > latest->last || streq((*event)->reason, "Pulled"))
            latest = *event;
    return latest && streq(latest->reason, "Pulling") ? latest : NULL;
}
