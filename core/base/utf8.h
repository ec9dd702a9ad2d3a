/* UTF-8 on its way to a terminal: characters, their widths, and what must never be shown. */
#pragma once

#include "core/base/buf.h"

#include <stdbool.h>
#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xfffd };

/* The length of the byte order mark that `text` starts with, or 0. */
size_t utf8_mark_length(const char *text);
/* Decodes the character at `*text` and steps past it. A bad byte is UTF8_REPLACEMENT. */
uint32_t utf8_next(const char **text);
/* The offset of the character that ends at `offset`. */
size_t utf8_previous(const char *text, size_t offset);
void utf8_put(struct buf *out, uint32_t character);
bool utf8_valid(const char *text);

/* Controls, and the invisible characters that reorder or break a line. */
bool utf8_is_control(uint32_t character);
/* What to draw for a character: a space for tabs and line ends, a mark for other controls. */
uint32_t utf8_visible(uint32_t character);
/* An ASCII stand-in for one of gpuadm's own symbols; any other character is returned as it is. */
uint32_t utf8_plain_symbol(uint32_t character);
/* Appends `text` with each character made visible and, if `plain`, our symbols in ASCII. */
void utf8_clean(struct buf *out, const char *text, bool plain);

/* Terminal columns, after utf8_visible. */
size_t utf8_character_width(uint32_t character);
size_t utf8_width(const char *text);
/* The length in bytes of the longest prefix that fits in `columns`. */
size_t utf8_fit(const char *text, size_t columns);
