#include "tests/support/test.h"

#include "core/base/base64.h"
#include "core/base/clock.h"
#include "core/base/diff.h"
#include "core/base/json_stream.h"
#include "core/base/patch.h"
#include "core/base/quantity.h"
#include "core/base/words.h"
#include "core/base/yaml_write.h"
#include "core/model/names.h"

static const char *random_text(void)
{
    static const char *const pieces[] = { "a",  " ",  "\n",   ":", "#", "'",  "\"", "\\",
                                          "-",  "0",  "1",    ".", "e", "no", "~",  "é",
                                          "大", "\t", "\033", "{", "]", ",",  "*",  "\xc2\x85" };
    const char *text = "";

    for (size_t length = random_below(5); length > 0; length--)
        text = text_of("%s%s", text, pieces[random_below(COUNT_OF(pieces))]);
    return text;
}

static json_t *random_value(size_t depth)
{
    size_t choice = random_below(depth > 0 ? 6 : 4);
    json_t *value;

    if (choice < 4)
        return choice == 0   ? json_integer((json_int_t)random_below(2000) - 1000)
               : choice == 1 ? json_boolean(random_below(2))
                             : json_string(random_text());
    value = choice == 4 ? json_array() : json_object();
    for (size_t count = random_below(4); count > 0; count--) {
        if (choice == 4)
            json_array_append_new(value, random_value(depth - 1));
        else
            json_object_set_new(value, random_text(), random_value(depth - 1));
    }
    return value;
}

static json_t *random_object(void)
{
    return arena_json(test_arena(), json_pack("{so so}", "a", random_value(3),
                                              random_below(2) ? "b" : "c", random_value(3)));
}

static void quantities_read_as_kubernetes_reads_them(void **state)
{
    static const struct {
        const char *text;
        int64_t milli;
    } good[] = { { "1", 1000 },
                 { "500m", 500 },
                 { ".5", 500 },
                 { "5.", 5000 },
                 { "+1", 1000 },
                 { "010", 10000 },
                 { "Gi", 0 },
                 { "1E3", 1000000 },
                 { "1e-4", 1 },
                 { "-1n", -1 },
                 { "1.1Gi", 1181116006400 },
                 { "1E", INT64_MAX },
                 { "8Ei", INT64_MAX },
                 { "1e999999999999", INT64_MAX } };
    static const char *const bad[] = { "", "1K", "1ki", "1GiB", "1 Gi", "0x10", "1..2", "1e" };
    int64_t value;

    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(quantity_parse(good[i].text, QUANTITY_MILLI, &value));
        assert_int_equal(value, good[i].milli);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(quantity_parse(bad[i], QUANTITY_MILLI, &value));
    assert_string_equal(quantity_format_bytes(test_arena(), 2000000000), "1953125Ki");
}

static void yaml_reads_as_kubectl_reads_it(void **state)
{
    assert_json(parsed("v: [y, Off, ~, 010, 0o10, 0x1F, 0b11, 1_000, 0189, 1.10, 12e03, 1.0, "
                       "2024-01-02, 1:30, 535.104.05, yEs, !!str 010, !!binary aGk=]"),
                "{\"v\": [true, false, null, 8, 8, 31, 3, 1000, 189, 1.1, 12000, 1, "
                "\"2024-01-02\", \"1:30\", \"535.104.05\", \"yEs\", \"010\", \"hi\"]}");
    assert_json(parsed("on: 1\na: 1\na: 2"), "{\"true\": 1, \"a\": 2}");
    assert_json(
        doc_at(
            parsed("x: &x {a: x, b: x}\nz: &z {a: z, c: z}\nm: {a: early, <<: [*x, *z], b: late}"),
            "m"),
        "{a: x, b: late, c: z}");
}

static void written_yaml_reads_back_unchanged(void **state)
{
    for (int i = 0; i < 1000; i++) {
        const json_t *value = random_object();

        assert_json(value, yaml_text(test_arena(), value));
    }
}

static const struct sieve *want_all_but_c(void *context, const json_t *head, const char *kind)
{
    static const struct sieve sieve[] = { { "c", .drop = true }, { "*" }, { 0 } };

    return sieve;
}

static bool keep_document(void *items, json_t *document, size_t line, struct error *err)
{
    return json_array_append(items, document) == 0;
}

static bool keep_item(void *items, const json_t *head, json_t *item, size_t line, struct error *err)
{
    return keep_document(items, item, line, err);
}

static void a_stream_gives_the_same_items_however_it_is_cut(void **state)
{
    for (int i = 0; i < 300; i++) {
        json_t *items = arena_json(
            test_arena(), json_pack("[OOO]", random_object(), random_object(), random_object()));
        json_t *got = arena_json(test_arena(), json_array());
        const char *text =
            text_of("{\"m\": 12, \"items\": %s,\n \"z\": true}", doc_dump(test_arena(), items));
        struct json_stream stream = { .sink = { want_all_but_c, keep_item, keep_document, got } };
        struct error err;

        for (size_t length; *text; text += length) {
            length = min_size(strlen(text), 1 + random_below(9));
            assert_true(json_stream_feed(&stream, text, length, &err));
        }
        assert_true(json_stream_finish(&stream, &err));
        json_stream_release(&stream);
        doc_each(item, items)
            json_object_del(item, "c");
        json_array_append(items, parsed("{m: 12, items: [], z: true}"));
        assert_true(json_equal(got, items));
    }
}

static void a_patch_leads_from_before_to_after(void **state)
{
    for (int i = 0; i < 1000; i++) {
        json_t *before = random_object(), *after = random_object(),
               *patched = doc_copy(test_arena(), before);
        string_list conflicts = { 0 };

        patch_apply(patched, patch_between(test_arena(), before, after));
        assert_true(json_equal(patched, after));
        assert_true(
            json_equal(patch_rebase(test_arena(), before, after, before, &conflicts), after));
        assert_int_equal(conflicts.count, 0);
    }
}

static void a_diff_shows_only_what_changed(void **state)
{
    assert_string_equal(
        diff_lines(test_arena(), "1\n2\n3\n4\n5\n6\n7\n", "1\n2\n3\n4\nx\n6\n7\n8\n"),
        "@@ -2,6 +2,7 @@\n 2\n 3\n 4\n-5\n+x\n 6\n 7\n+8\n");
    assert_string_equal(diff_lines(test_arena(), "", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
    assert_string_equal(diff_lines(test_arena(), "a\n", "a\n"), "");
}

static void quoted_words_and_base64_read_back_unchanged(void **state)
{
    for (int i = 0; i < 1000; i++) {
        string_list words = strings_of(test_arena(),
                                       (const char *[]){ random_text(), random_text(), NULL }),
                    read = { 0 };
        const char *line = words_join(test_arena(), &words);
        struct buf coded = { 0 }, decoded = { 0 };
        struct error err;

        base64_encode(&coded, line, strlen(line));
        assert_true(base64_decode(&decoded, buf_finish(&coded, test_arena())));
        assert_string_equal(buf_finish(&decoded, test_arena()), line);
        assert_true(words_next(test_arena(), &line, &read, &err));
        assert_string_equal(strings_join(test_arena(), &read, "|"),
                            strings_join(test_arena(), &words, "|"));
    }
}

static void names_are_derived_as_on_the_dashboard(void **state)
{
    static const char *const cases[][2] = { { "Habana HPU - 1st Gen Gaudi",
                                              "habana-hpu-1st-gen-gaudi" },
                                            { "NVIDIA A100 (MIG 1g.5gb)", "nvidia-a100-mig-1g5gb" },
                                            { "Größe_XL", "grexl" },
                                            { "# GPU ", "gpu" },
                                            { "a\u00a0b", "a-b" } };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(name_from_display(test_arena(), cases[i][0]), cases[i][1]);
    assert_true(starts_with(name_from_display(test_arena(), "大"), "gen-"));
    assert_int_equal(strlen(name_from_display(test_arena(), text_of("%0300d", 0))), 253);
}

static void moments_keep_their_zone_and_milliseconds(void **state)
{
    assert_string_equal(
        moment_format(test_arena(), moment_parse("2025-01-29T21:53:27.027123+02:00")),
        "2025-01-29T19:53:27.027Z");
    assert_int_equal(moment_parse("yesterday"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(quantities_read_as_kubernetes_reads_them),
        TEST(yaml_reads_as_kubectl_reads_it),
        TEST(written_yaml_reads_back_unchanged),
        TEST(a_stream_gives_the_same_items_however_it_is_cut),
        TEST(a_patch_leads_from_before_to_after),
        TEST(a_diff_shows_only_what_changed),
        TEST(quoted_words_and_base64_read_back_unchanged),
        TEST(names_are_derived_as_on_the_dashboard),
        TEST(moments_keep_their_zone_and_milliseconds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
