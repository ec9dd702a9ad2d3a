/* Changing the quotas in a ClusterQueue's document. */
#pragma once

#include "core/model/cluster.h"

/*
 * Reads [FLAVOR:]RESOURCE=AMOUNT into the field `key` of that entry, such as nominalQuota, and adds
 * the entries that Kueue then requires. The amount "none" removes the field. Fails if the text has
 * another form, or leaves out a flavor that is not obvious.
 */
bool queue_set_amount(struct arena *arena, const struct cluster *cluster, json_t *doc,
                      const char *key, const char *text, struct error *err);
