#include "core/encoding/json_scan.h"

#include "core/base/limits.h"
#include "core/encoding/json_plain.h"

#include <string.h>

static bool stop(struct scan *scan, enum scan_status status)
{
    scan->status = status == SCAN_MALFORMED && scan->at >= scan->end ? SCAN_CUT_SHORT : status;
    return false;
}

bool scan_expect(struct scan *scan, char byte)
{
    if (scan_peek(scan) != byte)
        return stop(scan, SCAN_MALFORMED);
    scan->at++;
    return true;
}

/* From the opening quote. */
static inline bool skip_string(struct scan *scan)
{
    for (const char *quote = scan->at;
         (quote = memchr(quote + 1, '"', (size_t)(scan->end - quote - 1)));) {
        size_t backslashes = 0;

        while (*(quote - 1 - backslashes) == '\\')
            backslashes++;
        if (backslashes % 2 == 0) {
            scan->at = quote + 1;
            return true;
        }
    }
    return stop(scan, SCAN_CUT_SHORT);
}

static bool skip_container(struct scan *scan)
{
    char closers[LIMIT_DEPTH];
    size_t depth = 0;

    do {
        switch (*scan->at) {
        case '"':
            if (!skip_string(scan))
                return false;
            continue;
        case '{':
        case '[':
            if (depth == LIMIT_DEPTH)
                return stop(scan, SCAN_TOO_DEEP);
            closers[depth++] = *scan->at == '{' ? '}' : ']';
            break;
        case '}':
        case ']':
            if (depth == 0 || closers[--depth] != *scan->at)
                return stop(scan, SCAN_MALFORMED);
            break;
        case ',':
            if (++scan->values > LIMIT_OBJECT_VALUES)
                return stop(scan, SCAN_TOO_MANY);
            break;
        case '\0':
            return stop(scan, SCAN_MALFORMED);
        default:
            break;
        }
        scan->at++;
    } while (depth > 0);
    return true;
}

bool scan_skip(struct scan *scan)
{
    char first = scan_peek(scan);
    size_t length;

    if (first == '"')
        return skip_string(scan);
    if (first == '{' || first == '[')
        return skip_container(scan);
    length = strcspn(scan->at, ",]}[{\": \t\r\n");
    scan->at += length;
    /* A number that touches the end may have more digits to come. */
    return (length > 0 && scan->at < scan->end) || stop(scan, SCAN_MALFORMED);
}

bool scan_key(struct scan *scan, struct scan_key *key)
{
    if (scan_peek(scan) != '"')
        return stop(scan, SCAN_MALFORMED);
    key->text = scan->at + 1;
    if (!skip_string(scan))
        return false;
    key->length = (size_t)(scan->at - 1 - key->text);
    return scan_expect(scan, ':');
}

bool scan_key_is(struct scan_key key, const char *text)
{
    return *key.text == *text && strlen(text) == key.length &&
           memcmp(key.text, text, key.length) == 0;
}

static const struct field_mask *rule_for(const struct field_mask *mask, struct scan_key key)
{
    for (; mask->key; mask++)
        if (*mask->key == '*' || scan_key_is(key, mask->key))
            return mask->drop ? NULL : mask;
    return NULL;
}

static bool project(struct scan *scan, const struct field_mask *mask, size_t depth,
                    struct buf *out);

/* strstr is several times as fast as memmem, so the text is copied to the end of `room`. */
static bool contains_marker(const char *start, const char *end, const char *const *markers,
                            struct buf *room)
{
    size_t length = room->length;

    buf_add(room, start, (size_t)(end - start));
    while (*markers && !strstr(room->data + length, *markers))
        markers++;
    buf_truncate(room, length);
    return *markers != NULL;
}

/* `out` gets a comma after it. */
static bool project_value(struct scan *scan, const struct field_mask *mask, size_t depth,
                          struct buf *out)
{
    if (!project(scan, mask, depth + 1, out))
        return false;
    buf_putc(out, ',');
    return true;
}

static bool project_member(struct scan *scan, const struct field_mask *mask, size_t depth,
                           struct buf *out)
{
    struct scan_key key = { "" };
    size_t without_key = out->length, with_key;
    struct scan start;

    if (!scan_key(scan, &key))
        return false;
    if (!(mask = rule_for(mask, key)))
        return scan_skip(scan);
    buf_add(out, key.text - 1, (size_t)(scan->at - key.text) + 1);
    with_key = out->length;
    start = *scan;
    /* Markers are rare, so the value is first read as if it had none. */
    if (mask->keep_if_contains) {
        if (!(mask->otherwise ? project_value(scan, mask->otherwise, depth, out) : scan_skip(scan)))
            return false;
        if (!contains_marker(start.at, scan->at, mask->keep_if_contains, out)) {
            buf_truncate(out, mask->otherwise ? out->length : without_key);
            return true;
        }
        *scan = start;
        buf_truncate(out, with_key);
    }
    return project_value(scan, mask->inside, depth, out);
}

static bool project(struct scan *scan, const struct field_mask *mask, size_t depth, struct buf *out)
{
    char opener = scan_peek(scan), closer = opener == '{' ? '}' : ']';
    const char *start = scan->at;

    if (!mask || (opener != '{' && opener != '[')) {
        if (!scan_skip(scan))
            return false;
        buf_add(out, start, (size_t)(scan->at - start));
        return true;
    }
    if (depth >= LIMIT_DEPTH)
        return stop(scan, SCAN_TOO_DEEP);
    buf_putc(out, *scan->at++);
    for (bool first = true; scan_peek(scan) != closer; first = false) {
        if (++scan->values > LIMIT_OBJECT_VALUES)
            return stop(scan, SCAN_TOO_MANY);
        if ((!first && !scan_expect(scan, ',')) ||
            !(opener == '{' ? project_member : project_value)(scan, mask, depth, out))
            return false;
    }
    buf_truncate(out, out->length - (out->data[out->length - 1] == ','));
    buf_putc(out, *scan->at++);
    return true;
}

bool scan_project(struct scan *scan, const struct field_mask *mask, struct buf *out)
{
    return project(scan, mask, 0, out);
}

bool scan_find(struct scan *scan, const char *key)
{
    struct scan_key found = { "" };

    if (!scan_expect(scan, '{'))
        return false;
    for (bool first = true; scan_peek(scan) != '}'; first = false) {
        if ((!first && !scan_expect(scan, ',')) || !scan_key(scan, &found))
            return false;
        if (scan_key_is(found, key))
            return scan_peek(scan) != '\0' || stop(scan, SCAN_MALFORMED);
        if (!scan_skip(scan))
            return false;
    }
    return false;
}

/* Makes each integer that may not fit a real: servers can send them, and jansson refuses. */
static void widen_integers(const char *text, size_t length, struct buf *out)
{
    struct scan scan = { .at = text, .end = text + length };

    while (scan.at < scan.end) {
        const char *start = scan.at;
        size_t number = strspn(start, "+-.0123456789eE");

        if (*start != '"' || !skip_string(&scan))
            scan.at += max_size(number, 1);
        buf_add(out, start, (size_t)(scan.at - start));
        if (number > JSON_SAFE_DIGITS && strspn(start, "-0123456789") == number)
            buf_puts(out, ".0");
    }
}

json_t *json_parse_text(const char *text, size_t length, size_t *line, struct error *err)
{
    const size_t flags = JSON_ALLOW_NUL | JSON_DECODE_ANY;
    json_error_t problem;
    json_t *json = json_parse_plain(text, length);

    if (json)
        return json;
    json = json_loadb(text, length, flags, &problem);
    if (!json && json_error_code(&problem) == json_error_numeric_overflow) {
        struct buf widened = { 0 };

        widen_integers(text, length, &widened);
        json = json_loadb(buf_text(&widened), widened.length, flags, &problem);
        buf_release(&widened);
    }
    if (!json) {
        *line = problem.line > 0 ? (size_t)problem.line : 1;
        error_set(err, ERROR_INVALID, "", "not valid JSON: %s", problem.text);
    }
    return json;
}

json_t *json_parse_masked(const char *text, size_t length, const struct field_mask *mask)
{
    struct scan scan = { .at = text, .end = text + length };
    struct buf projected = { 0 };
    struct error ignored;
    size_t line;
    json_t *json = scan_project(&scan, mask, &projected)
                       ? json_parse_text(projected.data, projected.length, &line, &ignored)
                       : NULL;

    buf_release(&projected);
    return json;
}
