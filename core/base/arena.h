/* Memory with one lifetime: everything in an arena goes when it is released. */
#pragma once

#include "core/base/alloc.h"

#include <jansson.h>
#include <stdarg.h>

/* A zeroed arena is empty and ready for use; so is a released one. */
struct arena {
    struct arena_block *block;
    struct arena_cleanup *cleanups;
};

void arena_release(struct arena *arena);

/* Zeroed memory, aligned for pointers, doubles and 64-bit integers. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define arena_new(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))

char *arena_strdup(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_strndup(struct arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0)
    __attribute__((returns_nonnull));

/* Calls `release(resource)` when the arena is released, newest first. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);

/* Takes over one reference to `json`, which may be NULL, and returns it. */
json_t *arena_json(struct arena *arena, json_t *json);

/*
 * A growable array that lives in an arena; zeroed, it is empty. Pushing may move the items, so
 * pointers to them last only until the next push.
 */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    } /* NOLINT(*-macro-parentheses) */

#define vec_reserve(arena, vec, wanted)                                                            \
    ((vec)->items =                                                                                \
         arena_grow(arena, (vec)->items, &(vec)->capacity, wanted, sizeof(*(vec)->items)))

/* Appends a zeroed item and yields its address. */
#define vec_add(arena, vec)                                                                        \
    (vec_reserve(arena, vec, (vec)->count + 1),                                                    \
     (__typeof__((vec)->items))arena_zero(&(vec)->items[(vec)->count++], sizeof(*(vec)->items)))

#define vec_push(arena, vec, value)                                                                \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed = (value);                                                \
        *vec_add(arena, vec) = pushed;                                                             \
    } while (0)

/* Runs the body with `item` pointing at each item in turn. */
#define vec_each(item, vec) /* NOLINTNEXTLINE(*-macro-parentheses) */                              \
    for (__typeof__(&*(vec)->items) item = (vec)->items;                                           \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define vec_sort(vec, compare)                                                                     \
    arena_sort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare)

/* The functions behind the vec_ macros. */
void *arena_grow(struct arena *arena, void *items, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));
void *arena_zero(void *item, size_t size) __attribute__((returns_nonnull));
void arena_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
