/* Writing or fetching one object, without waiting for the answer. */
#pragma once

#include "core/source/source.h"

/* Lives in the arena that started it. Releasing that, before the source is closed, cancels it. */
struct source_request {
    /* Once it is answered: the object as it is or would be stored (anything, for a delete). */
    json_t *reply; /* NULL on failure */
    struct error error;
    long status; /* of HTTP; 0 without a server or a reply */

    struct source *source;
    struct arena *arena;
    struct api_request *pending; /* NULL once it is answered */
    struct write write;          /* without a target for a fetch */
    uint64_t generation;         /* of the cluster, when it was sent */
};

/* What `write` points to must last as long as `arena`. A real write also updates the cluster. */
struct source_request *request_write(struct source *source, struct arena *arena,
                                     const struct write *write) __attribute__((returns_nonnull));
/* Fails with ERROR_NOT_FOUND if the object is gone. */
struct source_request *request_fetch(struct source *source, struct arena *arena,
                                     struct target target, const char *api_version)
    __attribute__((returns_nonnull));

/* Moves it on, and never waits. Until this is true, wait on the source's poller and ask again. */
bool request_answered(struct source_request *request);
/* Whether a write that has failed may still be at work in the server. */
bool request_may_land(const struct source_request *request);
/* Stops waiting for the answer. A write may still take effect. */
void request_cancel(struct source_request *request);

/* request_write, and the wait for its reply. Only probes call this, with dry runs. */
json_t *source_write(struct source *source, struct arena *arena, const struct write *write,
                     struct error *err);
