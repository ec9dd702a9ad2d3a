/* A cluster in one file, for --from: a List whose field "gpuadm" says what it could not hold. */
#pragma once

#include "core/base/buf.h"
#include "core/source/source.h"

/* Appends the file's text, without Secrets or literal env values. `*objects` counts what it holds.
 */
bool snapshot_write(struct source *source, struct buf *out, size_t *objects, struct error *err);
/* Removes from an object what a snapshot leaves out. */
void snapshot_scrub(json_t *value);
/* Fails if `list` is a snapshot of a format that we cannot read. */
bool snapshot_check(const json_t *list, struct error *err);
/* Marks those of the kinds that were not wholly known when the snapshot was taken. */
void snapshot_cover(const json_t *list, struct cluster *cluster, kind_set kinds);
