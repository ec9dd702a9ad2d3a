/* Events of the core API, in their old and their new style. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/workloads/pod_set.h"

/* Absent texts are "". */
struct event {
    struct object object;
    struct owner about; /* in the event's namespace, unless its kind has none */
    const char *reason, *message;
    timestamp_ms first, last;
    int64_t count;
    bool warning;
};

extern const struct field_mask event_mask[];
/* Rewrites an Event of events.k8s.io as the core API shows it; leaves all else alone. */
void event_make_core(json_t *doc);
void event_decode(struct object *object, const json_t *doc);

static inline const struct event *as_event(const struct object *object)
{
    return (const struct event *)object;
}

typedef VEC(const struct event *) event_list;

/* Oldest first, by when each was last seen. */
void events_sort(event_list *events);
/* What tells the time in a dump. */
#define KINDS_CLOCK (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_EVENT) | KINDS_WITH_PODS)

/* Whether it is a dump whose nodes have heartbeats, so that its time has stood still since. */
bool cluster_is_frozen(const struct cluster *cluster);
/* The clock; or for a frozen cluster, the newest moment that its KINDS_CLOCK tell of. */
timestamp_ms cluster_now(const struct cluster *cluster);
