#include "core/encoding/json_plain.h"

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/encoding/json_scan.h"

#include <stdlib.h>

static bool read_string(struct scan *scan, struct scan_key *string)
{
    const char *end;

    if (!scan_expect(scan, '"'))
        return false;
    for (end = scan->at; *end >= ' ' && *end <= '~' && *end != '"' && *end != '\\'; end++)
        continue;
    *string = (struct scan_key){ scan->at, (size_t)(end - scan->at) };
    scan->at = end + (*end == '"');
    return *end == '"';
}

static json_t *read_integer(struct scan *scan)
{
    const char *start = scan->at;
    size_t digits = strspn(start, DECIMAL_DIGITS);

    scan->at += digits;
    if (digits == 0 || digits > JSON_SAFE_DIGITS || (digits > 1 && *start == '0'))
        return NULL;
    return json_integer(strtoll(start, NULL, 10));
}

static bool skip_word(struct scan *scan, const char *word)
{
    if (!starts_with(scan->at, word))
        return false;
    scan->at += strlen(word);
    return true;
}

static json_t *read_word(struct scan *scan)
{
    switch (*scan->at) {
    case 't':
        return skip_word(scan, "true") ? json_true() : NULL;
    case 'f':
        return skip_word(scan, "false") ? json_false() : NULL;
    case 'n':
        return skip_word(scan, "null") ? json_null() : NULL;
    default:
        return read_integer(scan);
    }
}

static json_t *read_value(struct scan *scan, size_t depth);

static bool read_part(struct scan *scan, json_t *container, size_t depth)
{
    struct scan_key key;

    if (json_is_array(container))
        return json_array_append_new(container, read_value(scan, depth)) == 0;
    if (!read_string(scan, &key) || !scan_expect(scan, ':'))
        return false;
    return !json_object_setn_new_nocheck(container, key.text, key.length, read_value(scan, depth));
}

static json_t *read_value(struct scan *scan, size_t depth)
{
    char opener = scan_peek(scan), closer = opener == '{' ? '}' : ']';
    struct scan_key string;
    json_t *container;

    if (opener == '"')
        return read_string(scan, &string) ? json_stringn_nocheck(string.text, string.length) : NULL;
    if (opener != '{' && opener != '[')
        return read_word(scan);
    container = opener == '{' ? json_object() : json_array();
    scan->at++;
    for (bool first = true; scan_peek(scan) != closer; first = false) {
        if (depth > LIMIT_DEPTH || (!first && !scan_expect(scan, ',')) ||
            !read_part(scan, container, depth + 1)) {
            json_decref(container);
            return NULL;
        }
    }
    scan->at++;
    return container;
}

json_t *json_parse_plain(const char *text, size_t length)
{
    struct scan scan = { .at = text, .end = text + length };
    json_t *value = read_value(&scan, 0);

    scan_peek(&scan);
    if (scan.at == scan.end)
        return value;
    json_decref(value);
    return NULL;
}
