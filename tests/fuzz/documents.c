/* YAML must read back as it was written, and the quick ways through JSON must agree with jansson.
 */
#include "tests/fuzz/fuzz.h"

#include "core/base/file.h"
#include "core/encoding/doc.h"
#include "core/encoding/json_plain.h"
#include "core/encoding/json_scan.h"
#include "core/encoding/json_stream.h"
#include "core/encoding/yaml_read.h"
#include "core/encoding/yaml_write.h"

static void project(struct arena *arena, const char *text)
{
    static const struct field_mask inner[] = { { "*" }, { 0 } },
                                   outer[] = { { "*", inner }, { 0 } };
    struct scan scan = { .at = text, .end = text + strlen(text) };
    const json_t *whole = doc_parse(arena, text), *plain;
    struct buf kept = { 0 };
    bool projected = scan_project(&scan, outer, &kept);

    if (json_is_object(whole) && scan.status != SCAN_TOO_DEEP)
        require(projected && json_equal(doc_parse(arena, buf_text(&kept)), whole));
    plain = arena_json(arena, json_parse_plain(text, strlen(text)));
    require(!plain || json_equal(plain, whole));
    buf_release(&kept);
}

static const struct field_mask *want_all(void *seen, const json_t *head, const char *kind)
{
    static const struct field_mask all[] = { { "*" }, { 0 } };

    (void)seen, (void)head, (void)kind;
    return all;
}

static bool keep_document(void *seen, json_t *document, size_t line, struct error *err)
{
    (void)err;
    return json_array_append_new(seen, json_pack("[OI]", document, (json_int_t)line)) == 0;
}

static bool keep_item(void *seen, const json_t *head, json_t *item, size_t line, struct error *err)
{
    (void)head;
    return keep_document(seen, item, line, err);
}

/* The values and their lines, when the text arrives `step` bytes at a time; null if it is refused.
 */
static json_t *streamed(struct arena *arena, const char *text, size_t length, size_t step)
{
    json_t *seen = arena_json(arena, json_array());
    struct json_stream stream = { .sink = { want_all, keep_item, keep_document, seen } };
    struct error err;
    bool ok = true;

    for (size_t at = 0; ok && at < length; at += step)
        ok = json_stream_feed(&stream, text + at, min_size(step, length - at), &err);
    ok = ok && json_stream_finish(&stream, &err);
    json_stream_release(&stream);
    return ok ? seen : json_null();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    struct buf text = { 0 };
    const json_t *value = NULL;
    struct error err;
    size_t line;

    buf_add(&text, (const char *)data, size);
    if (text_decode(&text, &err))
        value = yaml_read_one(&arena, buf_text(&text), &line, &err);
    if (json_is_object(value))
        require(json_equal(yaml_read_one(&arena, yaml_text(&arena, value), &line, &err), value));
    require(json_equal(streamed(&arena, buf_text(&text), text.length, text.length),
                       streamed(&arena, buf_text(&text), text.length, 1 + size % 7)));
    project(&arena, buf_finish(&text, &arena));
    arena_release(&arena);
    return 0;
}
