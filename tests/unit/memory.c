#include "tests/support/test.h"

#include "core/base/map.h"

#include <sanitizer/asan_interface.h>

static void a_map_agrees_with_a_list(void **state)
{
    MAP(size_t) map = { 0 };
    string_list keys = { 0 };
    size_t counts[600] = { 0 };

    assert_null(map_get(&map, "0"));
    for (int round = 0; round < 2000; round++) {
        size_t number = random_below(COUNT_OF(counts));
        const char *key = text_of("%zu", number);

        assert_int_equal(set_has(&map.set, key), counts[number] > 0);
        strings_add_once(test_arena(), &keys, key);
        assert_int_equal(++*map_put(test_arena(), &map, key), ++counts[number]);
        assert_int_equal(*map_get(&map, key), counts[number]);
        assert_false(set_add(test_arena(), &map.set, key));
    }
    assert_int_equal(map.count, keys.count);
    vec_each(item, &map)
        assert_string_equal(map_key(&map, item), keys.items[item - map.items]);
}

static void asan_sees_past_the_end_of_each_allocation(void **state)
{
    for (int round = 0; round < 200; round++) {
        size_t size = 1 + random_below(40);
        char *bytes = arena_alloc(test_arena(), size, 1);
        char *text = arena_strndup(test_arena(), bytes, size - 1);

        arena_new(test_arena(), int64_t);
        assert_null(__asan_region_is_poisoned(bytes, size));
        assert_null(__asan_region_is_poisoned(text, size));
        assert_true(__asan_address_is_poisoned(bytes + size));
        assert_true(__asan_address_is_poisoned(text + size));
    }
}

static void asan_sees_a_pointer_that_a_push_left_behind(void **state)
{
    VEC(int64_t) numbers = { 0 };
    const int64_t *first = vec_add(test_arena(), &numbers);

    assert_false(__asan_address_is_poisoned(first));
    vec_reserve(test_arena(), &numbers, numbers.capacity + 1);
    assert_true(__asan_address_is_poisoned(first));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_map_agrees_with_a_list),
        TEST(asan_sees_past_the_end_of_each_allocation),
        TEST(asan_sees_a_pointer_that_a_push_left_behind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
