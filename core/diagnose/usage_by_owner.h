/* Amounts of one resource, summed by who holds them. */
#pragma once

#include "core/base/map.h"
#include "core/model/resources.h"

/* Zeroed, it is empty. */
typedef MAP(int64_t) usage_by_owner;

/* Borrows `holder`. */
void owner_usage_add(struct arena *arena, usage_by_owner *amounts, const char *holder,
                     int64_t amount);
/* "genomics/fold (4), vision/augment (2) and 3 more" */
const char *owner_usage_text(struct arena *arena, const usage_by_owner *amounts,
                             const char *resource);
/* The same for amounts that are named after their holders and sorted already. */
const char *largest_users_text(struct arena *arena, const resource_list *usage,
                               const char *resource);
