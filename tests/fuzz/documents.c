/* What reads as YAML must be written and read back the same; what jansson parses, the sieve must
 * pass. */
#include "tests/fuzz/fuzz.h"

#include "core/base/doc.h"
#include "core/base/file.h"
#include "core/base/json_plain.h"
#include "core/base/json_sieve.h"
#include "core/base/yaml_read.h"
#include "core/base/yaml_write.h"

static void sift(struct arena *arena, const char *text)
{
    static const struct sieve inner[] = { { "*" }, { 0 } }, outer[] = { { "*", inner }, { 0 } };
    struct scan scan = { .at = text, .end = text + strlen(text) };
    const json_t *whole = doc_parse(arena, text), *plain;
    struct buf kept = { 0 };
    bool sifted = scan_sift(&scan, outer, &kept);

    if (json_is_object(whole) && scan.status != SCAN_TOO_DEEP)
        require(sifted && json_equal(doc_parse(arena, buf_text(&kept)), whole));
    plain = arena_json(arena, json_parse_plain(text, strlen(text)));
    require(!plain || json_equal(plain, whole));
    buf_release(&kept);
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
    sift(&arena, buf_finish(&text, &arena));
    arena_release(&arena);
    return 0;
}
