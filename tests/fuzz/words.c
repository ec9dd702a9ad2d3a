/* Command lines, and the small languages inside their values. */
#include "tests/fuzz/fuzz.h"

#include "core/base/pattern.h"
#include "core/base/quantity.h"
#include "core/base/utf8.h"
#include "core/base/words.h"
#include "core/encoding/base64.h"
#include "core/model/dashboard/resource_range.h"
#include "core/model/kubernetes/toleration.h"
#include "core/model/names.h"
#include "core/source/live/proxy.h"
#include "tui/cli/session.h"

#include <stdlib.h>

static void read_value(struct arena *arena, const char *text)
{
    struct buf out = { 0 };
    struct error err;
    int64_t amount, again;

    if (quantity_parse(text, QUANTITY_WHOLE, &amount))
        require(quantity_parse(quantity_format_bytes(arena, amount), QUANTITY_WHOLE, &again) &&
                again == amount);
    require(!name_complaint(arena, NAME_DASHBOARD, name_from_display(arena, text)));
    toleration_text(arena, toleration_parse(arena, text, &err));
    taint_parse(arena, text, &(struct taint){ 0 }, &err);
    resource_range_set(arena, resource_range_add(arena_json(arena, json_object()), "cpu"), text,
                       &err);
    pattern_free(pattern_new(text, &err));
    setenv("NO_PROXY", text, 1);
    proxy_label(arena, proxy_for(arena, text, ""));
    timestamp_format(arena, timestamp_parse(text));
    if (duration_parse(text, &amount))
        require(amount >= 0);
    utf8_clean(&out, text, false);
    require(utf8_valid(buf_text(&out)) && !strchr(buf_text(&out), '\033'));
    base64_decode(&out, text);
    buf_release(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    const char *text = arena_strndup(&arena, (const char *)data, size);
    struct source_options options;
    string_list words = { 0 }, again = { 0 };
    struct call call;
    struct error err;

    if (words_next(&arena, &text, &words, &err) && call_parse(&arena, &words, &call, &err))
        session_source_options(&call, &options, &err);
    text = words_join(&arena, &words);
    require(words_next(&arena, &text, &again, &err) && again.count == words.count);
    vec_each(word, &words)
        read_value(&arena, *word);
    arena_release(&arena);
    return 0;
}
