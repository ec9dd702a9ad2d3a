/* A growable string. Zeroed, it is empty; it may hold NUL bytes, and always ends with one. */
#pragma once

#include "core/base/arena.h"

struct buf {
    char *data; /* NULL until something is added: read it with buf_text */
    size_t length, capacity;
};

void buf_release(struct buf *buf);
/* Keeps the first `length` bytes, and the memory. */
void buf_truncate(struct buf *buf, size_t length);

void buf_add(struct buf *buf, const char *bytes, size_t length);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
void buf_repeat(struct buf *buf, const char *text, size_t times);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* Replaces `removed` bytes at `offset` by `bytes`. */
void buf_splice(struct buf *buf, size_t offset, size_t removed, const char *bytes, size_t length);

/* Never NULL; lasts until the next change. */
const char *buf_text(const struct buf *buf) __attribute__((returns_nonnull));
/* Moves the text into `arena` and releases the buffer. */
char *buf_finish(struct buf *buf, struct arena *arena) __attribute__((returns_nonnull));
