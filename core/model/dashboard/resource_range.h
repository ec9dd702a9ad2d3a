/* How much of a resource a hardware profile lets a user take: an entry of spec.identifiers. */
#pragma once

#include "core/base/error.h"
#include "core/model/problems.h"

#define RESOURCE_RANGES "spec.identifiers"

/* The entry of a profile for this resource, or NULL. */
json_t *resource_range_find(const json_t *profile, const char *identifier);
/* The same, added with the dashboard's starting values if it is missing. */
json_t *resource_range_add(json_t *profile, const char *identifier)
    __attribute__((returns_nonnull));
void resource_range_remove(json_t *profile, const char *identifier);
bool resource_range_is_accelerator(const json_t *entry);

/* MIN:DEFAULT[:MAX] */
const char *resource_range_text(struct arena *arena, const json_t *entry);
/* Reads that form, or a default alone, which widens the range as needed. Checks only the shape. */
bool resource_range_set(struct arena *arena, json_t *entry, const char *text, struct error *err);

/* The API's rules and the dashboard's, which shows a profile that breaks one as disabled. */
void resource_ranges_check(struct problems *problems, const json_t *profile);
