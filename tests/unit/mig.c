/* The table of cards, against the places where each profile may start and the operator's own file.
 */
#include "tests/support/test.h"

#include "core/base/map.h"
#include "core/model/gpu/layout.h"

static const char *const products[] = {
    "NVIDIA-A100-SXM4-40GB",
    "NVIDIA-A100-PCIE-40GB",
    "NVIDIA-A100-SXM4-80GB",
    "NVIDIA-A100-80GB-PCIe",
    "NVIDIA-H100-80GB-HBM3",
    "NVIDIA-H100-PCIe",
    "NVIDIA-H100-NVL",
    "NVIDIA-H200",
    "NVIDIA-H200-NVL",
    "NVIDIA-B200",
    "NVIDIA-A30",
};

/* As `nvidia-smi mig -lgipp` lists them, in the order of a card's profiles. */
struct placements {
    int width;
    const char *starts;
};

static const struct placements of_seven[] = {
    { 1, "0123456" }, { 2, "0246" }, { 2, "024" }, { 4, "04" }, { 4, "0" }, { 8, "0" }, { 0 }
};
static const struct placements of_four[] = { { 1, "0123" }, { 2, "02" }, { 4, "0" }, { 0 } };

/* Fills the card from slot `from` on in every way, and notes each mix on the way. */
static void place(const struct mig_card *card, const struct placements *table, int from,
                  const mig_mix *mix, struct string_set *found)
{
    if (mix->count > 0)
        set_add(test_arena(), found, mig_mix_text(test_arena(), mix));
    for (size_t i = 0; table[i].starts; i++) {
        for (const char *start = table[i].starts; *start; start++) {
            mig_mix more = resources_copy(test_arena(), mix);

            if (*start - '0' < from)
                continue;
            resources_add(test_arena(), &more,
                          &(mig_mix){ &(struct resource){ card->profiles[i].name, 1 }, 1 }, 1);
            place(card, table, *start - '0' + table[i].width, &more, found);
        }
    }
}

static struct string_set placeable(const struct mig_card *card)
{
    struct string_set found = { 0 };

    place(card, streq(card->name, "A30") ? of_four : of_seven, 0, &(mig_mix){ 0 }, &found);
    return found;
}

static void the_legal_mixes_are_those_that_can_be_placed(void **state)
{
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        const struct mig_card *card = mig_card_of(products[i]);
        struct string_set placed = placeable(card);
        mig_mix_list mixes = mig_mixes(test_arena(), card, false);

        assert_int_equal(mixes.count, card->slices == 7 ? 77 : 9);
        assert_int_equal(mixes.count, placed.keys.count);
        vec_each(mix, &mixes)
            assert_true(set_has(&placed, mig_mix_text(test_arena(), mix)));
    }
}

static void a_random_mix_passes_exactly_if_it_can_be_placed(void **state)
{
    size_t legal = 0;

    for (size_t i = 0; i < COUNT_OF(products); i++) {
        const struct mig_card *card = mig_card_of(products[i]);
        struct string_set placed = placeable(card);

        for (int round = 0; round < 300; round++) {
            const char *first = card->profiles[random_below(3)].name;
            mig_mix mix = { 0 }, again;
            struct error err;
            const char *text;

            resources_set(test_arena(), &mix, first, 1 + (int64_t)random_below(4));
            for (const struct mig_profile *profile = card->profiles; profile->name; profile++)
                if (random_below(4) == 0)
                    resources_set(test_arena(), &mix, profile->name, 1 + (int64_t)random_below(2));
            text = mig_mix_text(test_arena(), &mix);
            assert_true(mig_mix_parse(test_arena(), card, text, &again, &err));
            assert_string_equal(mig_mix_text(test_arena(), &again), text);
            assert_int_equal(mig_mix_check(test_arena(), card, &again, &err),
                             set_has(&placed, text));
            legal += set_has(&placed, text);
        }
    }
    assert_in_range(legal, 300, 3000);
}

static struct card_split first_card(const json_t *entries, const struct mig_card *card)
{
    split_list splits;
    struct error err;

    assert_true(layout_resolve(test_arena(), entries, card->pci_id, 1, &splits, &err));
    return splits.items[0];
}

static void the_assumed_layouts_are_those_of_the_operators_file(void **state)
{
    const json_t *file = parsed(doc_text(
        parsed(contents_of(shared_path("upstream/gpu-operator/default-mig-parted-config.yaml"))),
        "data[config.yaml]"));

    for (size_t i = 0; i < COUNT_OF(products); i++) {
        const struct mig_card *card = mig_card_of(products[i]);
        const char *name;
        json_t *assumed = standard_layouts(test_arena(), card), *entries;

        json_object_foreach(assumed, name, entries) {
            struct card_split ours = first_card(entries, card),
                              theirs = first_card(
                                  json_object_get(doc_at(file, "mig-configs"), name), card);

            /* The file has left that card out of that layout. */
            if (streq(card->name, "H200 NVL") && streq(name, "all-1g.35gb"))
                assert_false(theirs.matched);
            else if (!theirs.matched || !splits_equal(&ours, &theirs))
                fail_test("%s differs on %s", name, products[i]);
        }
    }
}

static void a_new_layout_keeps_the_rest_of_the_file(void **state)
{
    static const char *const files[] = {
        "version: v1\nmig-configs:\n    # ours\n    none: [{devices: all, mig-enabled: false}]\n",
        "{version: v1, mig-configs: {none: [{devices: all, mig-enabled: false}]}}",
    };
    const json_t *added = parsed("{new: [{devices: [0], mig-enabled: true}]}");

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        json_t *wanted = parsed(files[i]);

        json_object_update(doc_at(wanted, "mig-configs"), doc_for_walking(added));
        assert_true(json_equal(parsed(layout_file_with(test_arena(), files[i], added)), wanted));
    }
    assert_contains(layout_file_with(test_arena(), files[0], added), "# ours");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_legal_mixes_are_those_that_can_be_placed),
        TEST(a_random_mix_passes_exactly_if_it_can_be_placed),
        TEST(the_assumed_layouts_are_those_of_the_operators_file),
        TEST(a_new_layout_keeps_the_rest_of_the_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
