/* A real API server, reached through a kubeconfig. */
#pragma once

#include "core/source/live/http.h"

struct source *live_open(const struct source_options *options, struct error *err);

/* These need a source of type SOURCE_LIVE. */
const struct kubeconfig *live_kubeconfig(const struct source *source);
/* For what is not an object of a known kind, such as logs and access reviews: see api.h. */
struct http *live_http(struct source *source);

/* The request that makes a write, in `arena`. Fails if the target cannot be addressed. */
bool live_write_request(struct arena *arena, const struct write *write,
                        struct http_request *request, struct error *err);
/* One of its source_ops. */
bool live_visit(struct source *source, const struct manifest_reader *reader, struct error *err);
