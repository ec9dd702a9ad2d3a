/* Allocation succeeds or ends the program, so callers never check for NULL. */
#pragma once

#include "core/base/numbers.h"

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* The caller frees what these return. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));

/* Frees `*slot` and stores a copy of `text` there; NULL just empties it. */
void xreplace(char **slot, const char *text);
