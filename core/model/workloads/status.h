/* What the status of an object of any kind says, going by the customs of Kubernetes APIs. */
#pragma once

#include "core/model/object.h"

struct status_fault {
    const char *text;   /* "Ready is False: MESSAGE"; NULL if the status tells of no fault */
    timestamp_ms since; /* 0 if it does not say */
    bool decisive;      /* the object is not well; otherwise this is only worth quoting */
    bool explained;     /* the text holds a message or a reason */
};

typedef VEC(struct status_fault) status_fault_list;

/* What its conditions, its states and its phase each say, the most telling first. It lives in
 * `arena`. */
status_fault_list status_faults(struct arena *arena, const json_t *doc);
/* The first of those. */
struct status_fault status_fault_of(struct arena *arena, const json_t *doc);
/* What a part of it, such as a Ray Serve deployment, gives as the reason why it has failed or is
 * still being deployed; or NULL. */
const char *status_unfinished_part(struct arena *arena, const json_t *doc);
/* Whether it says in so many words that the object is ready or at work. */
bool status_says_ready(const json_t *doc);
