#include "core/base/map.h"

enum { FEWEST_SLOTS = 16 };

/* Open addressing, at most half full. */
struct set_slot {
    uint32_t hash;
    uint32_t number; /* 1 + the key's position; 0 if the slot is empty */
};

static uint32_t hash_of(const char *key)
{
    uint64_t hash = text_hash(TEXT_HASH_START, key);

    return (uint32_t)(hash ^ (hash >> 32));
}

/* The slot that holds the key, or the empty one where it belongs. */
static struct set_slot *slot_for(const struct string_set *set, const char *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct set_slot *slot = &set->slots[at & (set->slot_count - 1)];

        if (!slot->number || (slot->hash == hash && streq(set->keys.items[slot->number - 1], key)))
            return slot;
    }
}

static void grow(struct arena *arena, struct string_set *set)
{
    const struct set_slot *old = set->slots;
    size_t old_count = set->slot_count;

    set->slot_count = max_size(FEWEST_SLOTS, 2 * old_count);
    set->slots = arena_alloc(arena, set->slot_count, sizeof(*set->slots));
    for (size_t i = 0; i < old_count; i++)
        if (old[i].number)
            *slot_for(set, set->keys.items[old[i].number - 1], old[i].hash) = old[i];
}

size_t set_position(const struct string_set *set, const char *key)
{
    uint32_t number = set->slots ? slot_for(set, key, hash_of(key))->number : 0;

    return number ? number - 1 : NOT_IN_SET;
}

size_t set_intern(struct arena *arena, struct string_set *set, const char *key)
{
    uint32_t hash = hash_of(key);
    struct set_slot *slot;

    if (2 * set->keys.count >= set->slot_count)
        grow(arena, set);
    slot = slot_for(set, key, hash);
    if (!slot->number) {
        vec_push(arena, &set->keys, key);
        *slot = (struct set_slot){ hash, (uint32_t)set->keys.count };
    }
    return slot->number - 1;
}

bool set_add(struct arena *arena, struct string_set *set, const char *key)
{
    size_t count = set->keys.count;

    return set_intern(arena, set, key) == count;
}

static struct string_set set_of(struct arena *arena, const string_list *list)
{
    struct string_set set = { 0 };

    vec_each(text, list)
        set_add(arena, &set, *text);
    return set;
}

string_list strings_distinct(struct arena *arena, const string_list *list)
{
    return set_of(arena, list).keys;
}

string_list strings_without(struct arena *arena, const string_list *list,
                            const string_list *unwanted)
{
    struct string_set set = set_of(arena, unwanted);
    string_list rest = { 0 };

    vec_each(text, list)
        if (!set_has(&set, *text))
            vec_push(arena, &rest, *text);
    return rest;
}

void *map_item(void *items, size_t size, size_t position)
{
    return position == NOT_IN_SET ? NULL : (char *)items + position * size;
}

size_t map_claim(struct arena *arena, struct string_set *set, size_t *count, const char *key)
{
    size_t position = set_intern(arena, set, key);

    *count = set->keys.count;
    return position;
}

void key_add_number(struct buf *key, int64_t number)
{
    char digits[2 * sizeof(number) + 1];
    size_t length = 0;

    for (uint64_t rest = (uint64_t)number; rest > 0; rest /= 16)
        digits[length++] = (char)('a' + rest % 16);
    digits[length++] = ',';
    buf_add(key, digits, length);
}

void key_add_text(struct buf *key, const char *text)
{
    size_t length = strlen(text);

    key_add_number(key, (int64_t)length);
    buf_add(key, text, length);
}

uint64_t address_hash(const void *address)
{
    uint64_t hash = (uint64_t)(uintptr_t)address;

    hash = (hash ^ (hash >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ (hash >> 27)) * UINT64_C(0x94d049bb133111eb);
    return (hash ^ (hash >> 31)) | 1;
}
