/* What a folder's layout says about how much of the cluster it holds. */
#pragma once

#include "core/base/strings.h"

/*
 * Why the files, which are all those of one folder, cannot hold every pod: they are a must-gather
 * or a `cluster-info dump` that left out the users' namespaces. NULL if there is no sign of that.
 */
const char *dump_omission(struct arena *arena, const string_list *paths);
