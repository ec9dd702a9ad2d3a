#include "core/base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every pod has an arena, so blocks start small and grow with the arena. */
enum { SMALLEST_BLOCK = 224, LARGEST_BLOCK = 64 * 1024, ALIGNMENT = 8 };

/* Under ASan, what is not allocated is poisoned, with a gap after each allocation. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1 /* NOLINT(*-reserved-identifier,cert-dcl*): gcc's name for it */
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

struct arena_block {
    struct arena_block *previous;
    size_t used, size;
    char bytes[];
};

struct arena_cleanup {
    struct arena_cleanup *next;
    void (*release)(void *);
    void *resource;
};

void arena_release(struct arena *arena)
{
    struct arena gone = *arena; /* the arena may live in one of its own blocks */

    *arena = (struct arena){ 0 };
    for (const struct arena_cleanup *cleanup = gone.cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->resource);
    while (gone.block) {
        struct arena_block *previous = gone.block->previous;

        free(gone.block);
        gone.block = previous;
    }
}

static struct arena_block *add_block(struct arena *arena, size_t wanted)
{
    size_t size = 0;
    struct arena_block *block;

    for (block = arena->block; block && size < LARGEST_BLOCK; block = block->previous)
        size += block->size / 2;
    size = max_size(max_size(min_size(size, LARGEST_BLOCK), SMALLEST_BLOCK), wanted);
    block = xrealloc(NULL, sizeof(*block) + size);
    *block = (struct arena_block){ .previous = arena->block, .size = size };
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    return arena->block = block;
}

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    struct arena_block *block = arena->block;
    size_t mask = (GAP ? ALIGNMENT : alignment) - 1; /* ASan tracks aligned groups of 8 bytes */
    size_t start = block ? (block->used + mask) & ~mask : 0;

    if (!block || start + size + GAP > block->size) {
        block = add_block(arena, size + GAP);
        start = 0;
    }
    block->used = start + size + GAP;
    ASAN_UNPOISON_MEMORY_REGION(block->bytes + start, size);
    return block->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        abort();
    return arena_zero(take(arena, count * size, ALIGNMENT), count * size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);

    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char usual[256], *text;
    va_list first;
    size_t length;

    /* Most cells of a table are this, and a table may have 200,000. */
    if (strcmp(format, "%s") == 0)
        return arena_strdup(arena, va_arg(arguments, const char *));
    va_copy(first, arguments);
    length = (size_t)vsnprintf(usual, sizeof(usual), format, first);
    va_end(first);
    if (length < sizeof(usual))
        return arena_strndup(arena, usual, length);
    text = take(arena, length + 1, 1);
    vsnprintf(text, length + 1, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
    struct arena_cleanup *cleanup = arena_new(arena, struct arena_cleanup);

    *cleanup = (struct arena_cleanup){ arena->cleanups, release, resource };
    arena->cleanups = cleanup;
}

static void release_json(void *json)
{
    json_decref(json);
}

json_t *arena_json(struct arena *arena, json_t *json)
{
    if (json)
        arena_defer(arena, release_json, json);
    return json;
}

void *arena_grow(struct arena *arena, void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t larger = max_size(wanted, *capacity * 2);
    void *moved;

    if (items && wanted <= *capacity)
        return items;
    moved = arena_alloc(arena, larger, size);
    if (items) {
        memcpy(moved, items, *capacity * size);
        ASAN_POISON_MEMORY_REGION(items, *capacity * size);
    }
    *capacity = larger;
    return moved;
}

void *arena_zero(void *item, size_t size)
{
    return memset(item, 0, size);
}

void arena_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
