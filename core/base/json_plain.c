#include "core/base/json_plain.h"

#include "core/base/json_sieve.h"
#include "core/base/limits.h"
#include "core/base/strings.h"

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

static json_t *read_word(struct scan *scan)
{
    const char *start = scan->at;
    size_t digits = strspn(start, "0123456789");

    if (digits > 0) {
        scan->at += digits;
        return digits < 19 && (digits == 1 || *start != '0')
                   ? json_integer(strtoll(start, NULL, 10))
                   : NULL;
    }
    scan->at += starts_with(start, "false")                                ? 5
                : starts_with(start, "true") || starts_with(start, "null") ? 4
                                                                           : 0;
    return scan->at == start ? NULL : *start == 'n' ? json_null() : json_boolean(*start == 't');
}

static json_t *read_value(struct scan *scan, size_t depth);

static bool read_part(struct scan *scan, json_t *container, size_t depth)
{
    struct scan_key key;

    if (json_is_array(container))
        return json_array_append_new(container, read_value(scan, depth)) == 0;
    return read_string(scan, &key) && scan_expect(scan, ':') &&
           json_object_setn_new_nocheck(container, key.text, key.length, read_value(scan, depth)) ==
               0;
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
