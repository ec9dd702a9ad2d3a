/* What must-gather and `kubectl cluster-info dump` leave out, and the logs that they put in. */
#pragma once

#include "core/base/buf.h"
#include "core/base/strings.h"

#include <jansson.h>

/*
 * Why the files cannot hold every pod: they are a must-gather or a `cluster-info dump` that left
 * out some projects. NULL if there is no sign of that.
 */
const char *dump_omission(struct arena *arena, const string_list *paths);
/* A dump's Secrets, and the Helm releases that would stand in for the stored objects. */
bool dump_never_needs(const char *path);

/* The same for a `cluster-info dump` of any form, from the typed lists that were read. */
struct dump_counts {
    size_t node_lists, controller_lists;
};
void dump_counts_list(struct dump_counts *counts, const json_t *list);
const char *dump_counts_omission(const struct dump_counts *counts);

/* Whether JSON that starts so may be a dump's standard output, with logs between its lists. */
bool dump_may_start(const struct buf *json);
/* Appends the text with its logs as empty lines. If it has none, appends nothing and is false. */
bool dump_without_logs(const struct buf *text, struct buf *out);
/* Appends a container's log, if the text has it. */
bool dump_log(const struct buf *text, const char *namespace, const char *pod, const char *container,
              struct buf *out);
