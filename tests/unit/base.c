#include "tests/support/test.h"

#include "core/base/clock.h"
#include "core/base/pattern.h"
#include "core/base/quantity.h"
#include "core/base/utf8.h"
#include "core/base/words.h"
#include "core/encoding/base64.h"
#include "core/encoding/csv.h"
#include "core/encoding/diff.h"
#include "core/encoding/json_stream.h"
#include "core/encoding/patch.h"
#include "core/encoding/yaml_write.h"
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

static const struct field_mask *want_all_but_c(void *context, const json_t *head, const char *kind)
{
    static const struct field_mask mask[] = { { "c", .drop = true }, { "*" }, { 0 } };

    return mask;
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
        timestamp_format(test_arena(), timestamp_parse("2025-01-29T21:53:27.027123+02:00")),
        "2025-01-29T19:53:27.027Z");
    assert_int_equal(timestamp_parse("yesterday"), 0);
    assert_string_equal(timestamp_format(test_arena(), timestamp_parse("1969-12-31T23:59:58.250Z")),
                        "1969-12-31T23:59:58.250Z");
}

static void a_cell_is_read_only_if_it_is_exactly_whole(void **state)
{
    static const struct {
        const char *text;
        int64_t value;
    } good[] = {
        { "0", 0 },      { "12000", 12000 },   { "12000.0", 12000 },  { "12000,00", 12000 },
        { "8.0000", 8 }, { "1.2E+04", 12000 }, { "1,20E+04", 12000 }, { "1.200e3", 1200 },
        { "1E3", 1000 }, { "500E-2", 5 },      { "0.00E+00", 0 },
    };
    static const char *const bad[] = {
        "",    "-1",  "1.5",  "12.000", "12,000", "1.25E+01",     "1E-1",
        "1E",  "1E+", "1E 3", "1 000",  "1E19",   "1E9999999999", "1.0000000000000000001",
        ".5E1"
    };
    int64_t value;

    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(csv_whole_number(good[i].text, &value));
        assert_int_equal(value, good[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(csv_whole_number(bad[i], &value));
    for (int i = 0; i < 500; i++) {
        size_t number = random_below(1000000000);

        assert_true(csv_whole_number(text_of("%.9E", (double)number), &value));
        assert_int_equal(value, number);
        assert_false(csv_whole_number(text_of("%.10E", (double)number + 0.5), &value));
    }
}

/* The lines of one side of a diff whose context reaches everywhere. */
static const char *side_of(const char *diff, char other)
{
    string_list lines = strings_split(test_arena(), diff, '\n');
    const char *side = "";

    vec_each(line, &lines)
        if (**line && **line != '@' && **line != other)
            side = text_of("%s%s\n", side, *line + 1);
    return side;
}

/* So few that all are within the context of any change. */
static const char *random_lines(void)
{
    const char *text = "";

    for (size_t count = random_below(5); count > 0; count--)
        text = text_of("%s%zu\n", text, random_below(3));
    return text;
}

static void a_diff_holds_both_of_its_texts(void **state)
{
    for (int i = 0; i < 500; i++) {
        const char *before = random_lines(), *after = random_lines();
        const char *diff = diff_lines(test_arena(), before, after);

        assert_string_equal(side_of(diff, '+'), streq(before, after) ? "" : before);
        assert_string_equal(side_of(diff, '-'), streq(before, after) ? "" : after);
    }
}

static void any_bytes_become_valid_and_harmless_text(void **state)
{
    for (int i = 0; i < 1000; i++) {
        char bytes[6] = "";
        struct buf clean = { 0 };
        const char *shown, *stored;

        for (size_t at = 0; at + 1 < sizeof(bytes); at++)
            bytes[at] = (char)(1 + random_below(255));
        utf8_clean(&clean, bytes, false);
        shown = buf_finish(&clean, test_arena());
        stored = json_string_value(arena_json(test_arena(), doc_string(bytes)));
        assert_true(utf8_valid(shown) && utf8_valid(stored));
        assert_int_equal(streq(stored, bytes), utf8_valid(bytes));
        while (*shown)
            assert_false(utf8_is_control(utf8_next(&shown)));
    }
    assert_false(utf8_valid("\xed\xa0\x80") || utf8_valid("\xc0\xaf") ||
                 utf8_valid("\xf4\x90\x80\x80"));
    assert_int_equal(utf8_previous("a大", 4), 1);
}

static void bad_patterns_and_base64_are_refused(void **state)
{
    struct buf bytes = { 0 };
    struct error err;

    assert_null(pattern_new("a(b", &err));
    assert_contains(err.message, "at character 3");
    assert_false(base64_decode(&bytes, "aG*k") || base64_decode(&bytes, "aGk=x") ||
                 base64_decode(&bytes, "a"));
    buf_release(&bytes);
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
        TEST(a_cell_is_read_only_if_it_is_exactly_whole),
        TEST(a_diff_holds_both_of_its_texts),
        TEST(any_bytes_become_valid_and_harmless_text),
        TEST(bad_patterns_and_base64_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
