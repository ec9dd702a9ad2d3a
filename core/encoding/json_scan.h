/*
 * Passing over JSON text without parsing it. Dropped text is checked only for balance; jansson
 * checks what is kept. The text must be followed by a NUL byte.
 */
#pragma once

#include "core/base/buf.h"
#include "core/encoding/items.h"

/* Any whole number of this many digits fits in 64 bits. */
enum { JSON_SAFE_DIGITS = 18 };

enum scan_status { SCAN_OK, SCAN_CUT_SHORT, SCAN_MALFORMED, SCAN_TOO_DEEP, SCAN_TOO_MANY };

/* Each function steps `at` past what it read, or returns false with `status` set. */
struct scan {
    const char *at, *end;
    enum scan_status status;
    size_t values; /* roughly how many were passed */
};

struct scan_key {
    const char *text; /* without the quotes, and not NUL-ended */
    size_t length;
};

/* Skips white space and returns the next byte, which is NUL at the end. */
static inline char scan_peek(struct scan *scan)
{
    while (*scan->at == ' ' || *scan->at == '\n' || *scan->at == '\r' || *scan->at == '\t')
        scan->at++;
    return *scan->at;
}

bool scan_expect(struct scan *scan, char byte);
/* A key and its colon. */
bool scan_key(struct scan *scan, struct scan_key *key);
bool scan_key_is(struct scan_key key, const char *text);
bool scan_skip(struct scan *scan);
/* Appends the value to `out`, less what `mask` drops. NULL keeps all. */
bool scan_project(struct scan *scan, const struct field_mask *mask, struct buf *out);
/* Steps into the object at `at`, up to the value of `key`. False with SCAN_OK if it has none. */
bool scan_find(struct scan *scan, const char *key);

/* Parses masked text; a new reference, or NULL with `err` set and `*line` counted from 1. */
json_t *json_parse_text(const char *text, size_t length, size_t *line, struct error *err);
/* Masks and parses one value; a new reference, or NULL if the text is not JSON. */
json_t *json_parse_masked(const char *text, size_t length, const struct field_mask *mask);
