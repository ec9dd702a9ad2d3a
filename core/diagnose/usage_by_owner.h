/* Amounts of one resource, summed by who holds them. */
#pragma once

#include "core/base/map.h"
#include "core/model/resources.h"

/* Zeroed, it is empty. */
typedef MAP(int64_t) ledger;

/* Borrows `holder`. */
void ledger_add(struct arena *arena, ledger *amounts, const char *holder, int64_t amount);
/* "genomics/fold (4), vision/augment (2) and 3 more" */
const char *ledger_text(struct arena *arena, const ledger *amounts, const char *resource);
/* The same for amounts that are named after their holders and sorted already. */
const char *largest_users_text(struct arena *arena, const resource_list *usage,
                               const char *resource);
