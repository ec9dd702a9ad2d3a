/* A container's log: from the API server, from a dump folder, or from the demo. */
#pragma once

#include "core/base/buf.h"
#include "core/source/source.h"

struct log_request {
    struct target pod;
    const char *container;
    bool previous, follow;
    int64_t tail; /* the last so many lines */
};

/* Lasts as long as `arena`, which must be released before the source is closed. NULL on failure. */
struct log *log_open(struct source *source, struct arena *arena, const struct log_request *request,
                     struct error *err);
/* The same without waiting, for a log that is not followed. A failure shows in log_whole. */
struct log *log_start(struct source *source, struct arena *arena, const struct log_request *request)
    __attribute__((returns_nonnull));
/* Whether more is to come. Until it is not, wait on the source's poller. */
bool log_is_open(const struct log *log);
/* Appends all of its lines, made in `arena`. Fails if it could not be read, or is still open. */
bool log_whole(struct log *log, struct arena *arena, string_list *lines, struct error *err);
/*
 * Waits this long for news, and appends the whole lines that have come, made in `arena`. Returns
 * false once there will be no more; `err` then has ERROR_NONE if the log ended well.
 */
bool log_read(struct log *log, struct arena *arena, int wait_ms, string_list *lines,
              struct error *err);
