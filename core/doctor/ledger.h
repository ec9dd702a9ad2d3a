/* Amounts of one resource, summed by who holds them. */
#pragma once

#include "core/model/resources.h"

/* Zeroed, it is empty. */
typedef resource_list ledger;

/* Borrows `holder`. */
void ledger_add(struct arena *arena, ledger *amounts, const char *holder, int64_t amount);
/* "genomics/fold (4), vision/augment (2) and 3 more". Sorts the ledger, the largest first. */
const char *ledger_text(struct arena *arena, ledger *amounts, const char *resource);
