/* What the files behind `why` and the `trouble`, `pod` and `event` commands share. */
#pragma once

#include "core/doctor/doctor.h"
#include "tui/commands/command.h"

typedef VEC(const struct object *) object_list;

/* The top of the object's family and all that comes from it, each after its owner; queues after
 * their Workload. */
object_list family_members(struct arena *arena, const struct cluster *cluster,
                           const struct object *object);
/* One word, as kubectl's STATUS column has it. */
const char *pod_status(const struct pod *pod);
bool pod_is_troubled(const struct pod *pod);
/* Each adds a heading and lines, unless there is nothing to show. */
void page_conditions(struct page *page, const char *title, const json_t *doc);
void page_timeline(struct page *page, const event_list *events, moment now);
/* A new reference. */
json_t *events_json(struct arena *arena, const event_list *events);
