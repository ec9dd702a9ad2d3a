#include "core/encoding/json_stream.h"

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/encoding/json_scan.h"

#include <stdio.h>
#include <string.h>

/* Each read_ function takes one whole piece or, leaving the stream as it was, nothing. */

static json_t *parse_envelope(struct json_stream *stream, const char *ending, struct error *err)
{
    size_t length = stream->envelope.length, line = 1;
    json_t *json;

    buf_puts(&stream->envelope, ending);
    json = json_parse_text(stream->envelope.data, stream->envelope.length, &line, err);
    buf_truncate(&stream->envelope, length);
    if (!json)
        stream->line = stream->document_line + line - 1;
    return json;
}

static bool end_document(struct json_stream *stream, struct error *err)
{
    json_t *document = parse_envelope(stream, "", err);
    bool ok = document &&
              stream->sink.document(stream->sink.context, document, stream->document_line + 1, err);

    json_decref(document);
    buf_truncate(&stream->envelope, 0);
    stream->state = STREAM_BETWEEN;
    return ok;
}

static bool read_field(struct json_stream *stream, struct scan *scan, struct error *err)
{
    const char *start = scan->at;
    bool last = scan_peek(scan) == '}', opens_items = false;
    struct scan_key key;

    if (!last) {
        if ((stream->wants_comma && !scan_expect(scan, ',')) || !scan_key(scan, &key))
            return false;
        opens_items = scan_key_is(key, "items") && scan_peek(scan) == '[';
        if (!opens_items && !scan_skip(scan))
            return false;
    }
    scan->at += last || opens_items;
    buf_add(&stream->envelope, start, (size_t)(scan->at - start));
    stream->wants_comma = !opens_items;
    if (!opens_items)
        return !last || end_document(stream, err);
    stream->state = STREAM_ITEMS;
    json_decref(stream->head);
    stream->head = parse_envelope(stream, "]}", err);
    return stream->head != NULL;
}

/* The item's own kind, which is looked for only where the list does not say it. */
static void peek_kind(const struct json_stream *stream, struct scan scan, char *kind, size_t size)
{
    const char *list = json_string_value(json_object_get(stream->head, "kind"));

    *kind = '\0';
    if ((!list || strcmp(list, "List") == 0) && scan_find(&scan, "kind") && *scan.at == '"')
        strncat(kind, scan.at + 1, min_size(strcspn(scan.at + 1, "\""), size - 1));
}

static bool deliver_item(struct json_stream *stream, size_t line, struct error *err)
{
    size_t inner_line;
    json_t *item =
        json_parse_text(stream->projected.data, stream->projected.length, &inner_line, err);
    bool ok = item && stream->sink.item(stream->sink.context, stream->head, item, line + 1, err);

    json_decref(item);
    if (!ok)
        stream->line = line;
    return ok;
}

static bool read_item(struct json_stream *stream, struct scan *scan, struct error *err)
{
    const char *start = scan->at;
    const struct field_mask *mask;
    char kind[64];
    size_t line;

    if (scan_peek(scan) == ']') {
        buf_putc(&stream->envelope, *scan->at++);
        stream->state = STREAM_FIELDS;
        stream->wants_comma = true;
        return true;
    }
    if (stream->wants_comma && !scan_expect(scan, ','))
        return false;
    scan_peek(scan);
    line = stream->line + count_lines(start, scan->at);
    peek_kind(stream, *scan, kind, sizeof(kind));
    mask = stream->sink.want(stream->sink.context, stream->head, kind);
    buf_truncate(&stream->projected, 0);
    if (!(mask ? scan_project(scan, mask, &stream->projected) : scan_skip(scan)))
        return false;
    stream->wants_comma = true;
    /* An item that is too large is not parsed; read_all reports it. */
    return !mask || scan->at - start > LIMIT_OBJECT_BYTES || deliver_item(stream, line, err);
}

static bool read_piece(struct json_stream *stream, struct scan *scan, struct error *err)
{
    const char *start = scan->at;

    if (stream->state == STREAM_FIELDS)
        return read_field(stream, scan, err);
    if (stream->state == STREAM_ITEMS)
        return read_item(stream, scan, err);
    if (!scan_expect(scan, '{'))
        return false;
    buf_putc(&stream->envelope, '{');
    stream->document_line = stream->line + count_lines(start, scan->at);
    stream->state = STREAM_FIELDS;
    stream->wants_comma = false;
    return true;
}

static bool explain(const struct scan *scan, struct error *err)
{
    if (scan->status == SCAN_TOO_DEEP)
        return fail_too_deep(err);
    if (scan->status == SCAN_TOO_MANY)
        return fail_too_many(err);
    return fail(err, ERROR_INVALID, "not valid JSON near \"%.*s\"",
                (int)min_size(strcspn(scan->at, "\r\n"), 24), scan->at);
}

static bool read_all(struct json_stream *stream, struct error *err)
{
    const char *text = buf_text(&stream->unread), *done = text;
    struct scan scan = { .at = text, .end = text + stream->unread.length };

    for (; read_piece(stream, &scan, err); done = scan.at, scan.values = 0) {
        if (scan.at - done > LIMIT_OBJECT_BYTES || stream->envelope.length > LIMIT_OBJECT_BYTES)
            return fail_too_large(err);
        stream->line += count_lines(done, scan.at);
    }
    if (scan.status == SCAN_OK)
        return false;
    if (scan.status != SCAN_CUT_SHORT) {
        stream->line += count_lines(done, scan.at);
        return explain(&scan, err);
    }
    buf_splice(&stream->unread, 0, (size_t)(done - text), "", 0);
    stream->retry_at = min_size(2 * stream->unread.length, LIMIT_OBJECT_BYTES);
    return stream->unread.length <= LIMIT_OBJECT_BYTES || fail_too_large(err);
}

bool json_stream_feed(struct json_stream *stream, const char *bytes, size_t length,
                      struct error *err)
{
    buf_add(&stream->unread, bytes, length);
    return stream->unread.length < stream->retry_at || read_all(stream, err);
}

bool json_stream_finish(struct json_stream *stream, struct error *err)
{
    return read_all(stream, err) &&
           (stream->state == STREAM_BETWEEN || fail(err, ERROR_INVALID, "the JSON is incomplete"));
}

void json_stream_release(struct json_stream *stream)
{
    buf_release(&stream->unread);
    buf_release(&stream->envelope);
    buf_release(&stream->projected);
    json_decref(stream->head);
    *stream = (struct json_stream){ .sink = stream->sink };
}
