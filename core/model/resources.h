/* Amounts of resources in the scheduler's units: thousandths for cpu, whole units for the rest. */
#pragma once

#include "core/base/strings.h"

struct resource {
    const char *name;
    int64_t amount;
};

typedef VEC(struct resource) resource_list;

/* An extended resource, such as a GPU or a network device: its name has a domain. */
static inline bool is_extended(const char *resource)
{
    return strchr(resource, '/') != NULL;
}

/* False if the value is no quantity. */
bool amount_parse(const char *resource, const char *text, int64_t *amount);
bool amount_from_json(const char *resource, const json_t *json, int64_t *amount);
/* Exact, as Kubernetes would write it; and rounded, for people. */
const char *amount_format(struct arena *arena, const char *resource, int64_t amount);
const char *amount_round(struct arena *arena, const char *resource, int64_t amount);

/* A map of name to quantity, copied into `arena`. Values that are no quantity are left out. */
resource_list resources_decode(struct arena *arena, const json_t *map);
/* Such a map; a new reference. */
json_t *resources_encode(struct arena *arena, const resource_list *list);
/* NULL, and zero, for a resource that is not listed. */
struct resource *resources_find(const resource_list *list, const char *name);
int64_t resources_get(const resource_list *list, const char *name);

/* A copy with its own names, and no room to spare. */
resource_list resources_copy(struct arena *arena, const resource_list *list);
/* "2 nvidia.com/gpu, 4 cpu, 16Gi memory"; "nothing" if all are zero. */
const char *resources_text(struct arena *arena, const resource_list *list);

/* These borrow `name`, or the names in `other`. */
void resources_set(struct arena *arena, resource_list *list, const char *name, int64_t amount);
void resources_add(struct arena *arena, resource_list *list, const resource_list *other,
                   int64_t times);
void resources_raise(struct arena *arena, resource_list *list, const resource_list *other);
/* Adds those of `defaults` that are not listed. */
void resources_fill(struct arena *arena, resource_list *list, const resource_list *defaults);

/* The largest first, and equal ones by name. */
void resources_sort_by_amount(resource_list *list);
