/* Fitting tables and names into a width. */
#include "tests/support/test.h"

#include "core/base/utf8.h"
#include "tui/report/layout.h"

static const struct column columns[] = {
    { "NAME", NULL, COLUMN_NAME },
    { "MODEL", NULL, COLUMN_WHOLE },
    { "EMPTY" },
    { "USEFUL", NULL, COLUMN_USEFUL },
    { "OPTIONAL", NULL, COLUMN_OPTIONAL },
    { "NOTE", NULL, COLUMN_SENTENCE },
    { 0 },
};

static void the_least_useful_column_goes_first_and_the_model_stays_whole(void **state)
{
    struct table table = { test_arena(), columns };
    table_size size;

    for (int i = 0; i < 20; i++) {
        table_row(&table, (struct target){ 0 });
        table_text(&table, ROLE_TEXT, "ocp-prod-x7k2p-gpu-%02d.dc1.example.com", i);
        table_text(&table, ROLE_TEXT, "A100-80GB mig-1g.10gb");
        table_text(&table, ROLE_TEXT, "-");
        table_text(&table, ROLE_TEXT, "%12d", i);
        table_text(&table, ROLE_TEXT, "%12d", i);
        table_text(&table, ROLE_TEXT, "%90d", i);
    }
    size = table_measure(test_arena(), &table);
    for (size_t room = 56; room < 220; room++) {
        const size_t *widths = layout_columns(test_arena(), &size, room, false);

        assert_true(widths_total(widths, size.count) <= room);
        assert_int_equal(widths[1], strlen("A100-80GB mig-1g.10gb"));
        assert_int_equal(widths[2], 0);
        assert_true(widths[3] || !widths[4]);
        assert_true(room < 190 || widths[0] == size.items[0].natural);
    }
}

static void shortened_names_fit_and_stay_distinct(void **state)
{
    for (int round = 0; round < 200; round++) {
        const char *start = ONE_OF("ocp-prod-x7k2p-", "ip-10-", "gke-research-cluster-pool-", "");
        const char *end = ONE_OF(".dc1.example.com", ".ec2.internal", "-worker-0", "");
        size_t width = 18 + random_below(12);
        struct string_set names = { 0 }, shortened = { 0 };
        shared_words shared;

        for (size_t left = 2 + random_below(40); left > 0; left--)
            set_add(test_arena(), &names,
                    text_of("%s%s-%zu%s", start, ONE_OF("a100", "h100", "l4", "cpu"),
                            random_below(300), end));
        shared = shared_words_of(test_arena(), &names.keys);
        for (size_t i = 0; i < names.keys.count; i++) {
            const char *name = name_shortened(test_arena(), &names.keys, i, &shared, width);

            assert_true(utf8_width(name) <= width);
            assert_true(set_add(test_arena(), &shortened, name));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_least_useful_column_goes_first_and_the_model_stays_whole),
        TEST(shortened_names_fit_and_stay_distinct),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
