/* Reads JSON objects from bytes as they arrive, holding one item at a time. */
#pragma once

#include "core/base/buf.h"
#include "core/encoding/items.h"

enum json_stream_state { STREAM_BETWEEN, STREAM_FIELDS, STREAM_ITEMS };

/* Zero it and set `sink`. After a failure only json_stream_release may be called. */
struct json_stream {
    struct item_sink sink;
    size_t line; /* lines passed; after a failure, those before the fault */

    enum json_stream_state state;
    bool wants_comma;
    struct buf unread, envelope, projected;
    size_t retry_at; /* an unfinished item is scanned again only once `unread` is this long */
    size_t document_line;
    json_t *head;
};

bool json_stream_feed(struct json_stream *stream, const char *bytes, size_t length,
                      struct error *err);
/* Fails if the input ended inside a document. */
bool json_stream_finish(struct json_stream *stream, struct error *err);
/* Leaves the stream ready for new input, with the same sink. */
void json_stream_release(struct json_stream *stream);
