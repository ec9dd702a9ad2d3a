/* The container sizes that the dashboard offers beside an accelerator. Reads KINDS_DASHBOARD. */
#pragma once

#include "core/model/cluster.h"

string_list size_names(struct arena *arena, const struct cluster *cluster);
/* {requests, limits} of the size with that name, in any case; NULL if there is none. */
json_t *size_resources(struct arena *arena, const struct cluster *cluster, const char *name);
