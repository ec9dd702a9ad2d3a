#include "core/base/buf.h"

#include <stdlib.h>
#include <string.h>

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){ 0 };
}

void buf_truncate(struct buf *buf, size_t length)
{
    if (length < buf->length)
        buf->data[buf->length = length] = '\0';
}

static void make_room(struct buf *buf, size_t more)
{
    if (buf->data && buf->length + more < buf->capacity)
        return;
    buf->capacity = max_size(buf->length + more + 64, buf->capacity * 2);
    buf->data = xrealloc(buf->data, buf->capacity);
}

void buf_add(struct buf *buf, const char *bytes, size_t length)
{
    make_room(buf, length);
    memcpy(buf->data + buf->length, bytes, length);
    buf->data[buf->length += length] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
    make_room(buf, 1);
    buf->data[buf->length++] = byte;
    buf->data[buf->length] = '\0';
}

void buf_repeat(struct buf *buf, const char *text, size_t times)
{
    while (times-- > 0)
        buf_puts(buf, text);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    struct arena scratch = { 0 };
    va_list arguments;

    va_start(arguments, format);
    buf_puts(buf, arena_vprintf(&scratch, format, arguments));
    va_end(arguments);
    arena_release(&scratch);
}

void buf_splice(struct buf *buf, size_t offset, size_t removed, const char *bytes, size_t length)
{
    make_room(buf, length);
    memmove(buf->data + offset + length, buf->data + offset + removed,
            buf->length - offset - removed);
    memcpy(buf->data + offset, bytes, length);
    buf->length = buf->length - removed + length;
    buf->data[buf->length] = '\0';
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_finish(struct buf *buf, struct arena *arena)
{
    char *text = arena_strndup(arena, buf_text(buf), buf->length);

    buf_release(buf);
    return text;
}
