/* LSF's short form for many hosts, such as gpu[01-04,07] or rack[1:2]n[1-8]. */
#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"

struct range_host {
    const char *name;
    size_t number_at, digits; /* of what its last bracket stood for; 0 digits without a bracket */
};

typedef VEC(struct range_host) range_host_list;

/* Adds the hosts that `text` stands for, in `arena`. Fails if it is malformed or stands for too
 * many. */
bool host_range_expand(struct arena *arena, const char *text, range_host_list *hosts,
                       struct error *err);
/* Short forms that together stand for these hosts. */
string_list host_range_condense(struct arena *arena, const range_host_list *hosts);
/* The names in a list that is split by commas or blanks, with its ranges expanded. */
bool host_list_expand(struct arena *arena, const char *text, string_list *names, struct error *err);
