/*
 * Hash sets and maps with strings for keys. They live in an arena, borrow their keys, and keep the
 * order in which keys were added. Zeroed, they are empty.
 */
#pragma once

#include "core/base/buf.h"
#include "core/base/strings.h"

#define NOT_IN_SET SIZE_MAX

struct string_set {
    string_list keys; /* to be read, not changed */
    struct set_slot *slots;
    size_t slot_count;
};

/* The position of `key` in `keys`, or NOT_IN_SET. */
size_t set_position(const struct string_set *set, const char *key);
/* The same, after adding the key if it is new. */
size_t set_intern(struct arena *arena, struct string_set *set, const char *key);
/* False if the key was there already. */
bool set_add(struct arena *arena, struct string_set *set, const char *key);

/* These keep the order of the list, and borrow its strings. */
string_list strings_distinct(struct arena *arena, const string_list *list);
string_list strings_without(struct arena *arena, const string_list *list,
                            const string_list *unwanted);

static inline bool set_has(const struct string_set *set, const char *key)
{
    return set_position(set, key) != NOT_IN_SET;
}

/*
 * A VEC with a key for each item, so vec_each walks it. It must not be sorted, and a pointer to an
 * item lasts only until the next key is added.
 */
#define MAP(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
        struct string_set set;                                                                     \
    } /* NOLINT(*-macro-parentheses) */

/* The address of the key's item, or NULL. */
#define map_get(map, key)                                                                          \
    ((__typeof__((map)->items))map_item((map)->items, sizeof(*(map)->items),                       \
                                        set_position(&(map)->set, key)))

/* The address of the key's item, which starts zeroed if the key is new. */
#define map_put(arena, map, key)                                                                   \
    (vec_reserve(arena, map, (map)->count + 1),                                                    \
     (map)->items + map_claim(arena, &(map)->set, &(map)->count, key))

/* The key of the item at this address. */
#define map_key(map, item) ((map)->set.keys.items[(item) - (map)->items])

/* Well mixed, so that sums of such hashes can stand for sets of things. */
uint64_t address_hash(const void *address);

/* For a key of several parts. No part can run into the next, and both are quicker than printf. */
void key_add_number(struct buf *key, int64_t number);
void key_add_text(struct buf *key, const char *text);

/* The functions behind the map_ macros. */
void *map_item(void *items, size_t size, size_t position);
size_t map_claim(struct arena *arena, struct string_set *set, size_t *count, const char *key);
