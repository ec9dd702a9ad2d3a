/* Turns the objects that a manifest reader finds into a cluster, for the sources without a server.
 */
#pragma once

#include "core/model/cluster.h"

/* Zeroed, it is empty. */
struct cluster_builder {
    struct object_set sets[KIND_COUNT];
};

/* A manifest_reader's `take`; its context is the struct cluster_builder. */
bool cluster_builder_take(void *context, const struct kind *kind, json_t *doc, size_t line,
                          struct error *err);
/* Replaces these kinds in `cluster`, marks them complete, and empties `builder`. */
void cluster_builder_finish(struct cluster_builder *builder, struct cluster *cluster,
                            kind_set kinds);
/* Where an object that names no namespace belongs: "default" for what runs, else "". */
const char *implied_namespace(const struct kind *kind);
