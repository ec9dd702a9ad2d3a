#include "core/source/metrics/prometheus.h"

#include "core/encoding/json_scan.h"

#include <math.h>
#include <stdlib.h>

static const char *seconds_text(struct arena *arena, int64_t milliseconds)
{
    return arena_printf(arena, "%lld.%03lld", (long long)(milliseconds / 1000),
                        llabs(milliseconds % 1000));
}

struct reply *prometheus_ask(struct exchange *exchange, const struct prometheus *prometheus,
                             struct promql query)
{
    struct arena scratch = { 0 };
    const char *text = url_escape(&scratch, query.text), *end = seconds_text(&scratch, query.end);
    const char *path =
        query.step_ms
            ? arena_printf(&scratch, "%s/api/v1/query_range?query=%s&start=%s&end=%s&step=%s",
                           prometheus->prefix, text, seconds_text(&scratch, query.start), end,
                           seconds_text(&scratch, query.step_ms))
            : arena_printf(&scratch, "%s/api/v1/query?query=%s&time=%s", prometheus->prefix, text,
                           end);
    struct reply *reply = exchange_get(exchange, prometheus->http, path);

    arena_release(&scratch);
    return reply;
}

/* Replies run to many megabytes, so only a text with escapes is left to jansson. */
static bool read_text(struct arena *arena, struct scan *scan, const char **text)
{
    const char *start = scan_peek(scan) == '"' ? scan->at : NULL;
    size_t length;

    if (!start || !scan_skip(scan))
        return false;
    length = (size_t)(scan->at - start);
    if (memchr(start, '\\', length))
        *text = json_string_value(doc_parse(arena, arena_strndup(arena, start, length)));
    else
        *text = arena_strndup(arena, start + 1, length - 2);
    return *text != NULL;
}

/* Steps over a comma. False at the end of the list or object, which `closer` then takes. */
static bool has_more(struct scan *scan, char closer)
{
    if (scan_peek(scan) == ',')
        scan->at++;
    return scan_peek(scan) && *scan->at != closer;
}

static bool read_labels(struct arena *arena, struct scan *scan, label_map *labels)
{
    if (!scan_expect(scan, '{'))
        return false;
    while (has_more(scan, '}')) {
        struct label label;

        if (!read_text(arena, scan, &label.key) || !scan_expect(scan, ':') ||
            !read_text(arena, scan, &label.value))
            return false;
        labels_set(arena, labels, label);
    }
    return scan_expect(scan, '}');
}

static bool read_point(struct arena *arena, struct scan *scan, struct series *series)
{
    const double latest = 1e12;
    const char *value;
    double seconds, number;
    char *end;

    if (!scan_expect(scan, '['))
        return false;
    seconds = strtod(scan->at, &end);
    if (end == scan->at || !(fabs(seconds) < latest))
        return false;
    scan->at = end;
    if (!scan_expect(scan, ',') || !read_text(arena, scan, &value))
        return false;
    number = strtod(value, &end);
    if (end != value && !*end && isfinite(number))
        vec_push(arena, &series->points, ((struct point){ llround(seconds * 1000), number }));
    return scan_expect(scan, ']');
}

static bool read_points(struct arena *arena, struct scan *scan, struct series *series)
{
    if (!scan_expect(scan, '['))
        return false;
    while (has_more(scan, ']'))
        if (!read_point(arena, scan, series))
            return false;
    return scan_expect(scan, ']');
}

static bool read_series(struct scan *scan, const struct series_reader *reader)
{
    struct arena scratch = { 0 };
    struct series series = { 0 };
    struct scan_key key;
    bool ok = scan_expect(scan, '{');

    scan->values = 0;
    while (ok && has_more(scan, '}') && (ok = scan_key(scan, &key))) {
        if (scan_key_is(key, "metric"))
            ok = read_labels(&scratch, scan, &series.labels);
        else if (scan_key_is(key, "value"))
            ok = read_point(&scratch, scan, &series);
        else if (scan_key_is(key, "values"))
            ok = read_points(&scratch, scan, &series);
        else
            ok = scan_skip(scan);
    }
    ok = ok && scan_expect(scan, '}');
    if (ok && series.points.count > 0)
        reader->take(reader->context, &series);
    arena_release(&scratch);
    return ok;
}

static bool read_data(struct scan *scan, const struct series_reader *reader)
{
    struct scan_key key;
    bool ok = scan_expect(scan, '{'), has_result = false;

    while (ok && has_more(scan, '}') && (ok = scan_key(scan, &key))) {
        if (!scan_key_is(key, "result")) {
            ok = scan_skip(scan);
            continue;
        }
        has_result = ok = scan_expect(scan, '[');
        while (ok && has_more(scan, ']'))
            ok = read_series(scan, reader);
        ok = ok && scan_expect(scan, ']');
    }
    return ok && has_result && scan_expect(scan, '}');
}

static bool read_warnings(struct scan *scan, const struct series_reader *reader)
{
    bool ok = scan_expect(scan, '[');
    const char *text;

    while (ok && has_more(scan, ']') && (ok = read_text(reader->arena, scan, &text)))
        strings_add_once(reader->arena, reader->warnings, arena_strdup(reader->arena, text));
    return ok && scan_expect(scan, ']');
}

static bool read_body(const struct buf *body, const struct series_reader *reader)
{
    struct scan scan = { buf_text(body), buf_text(body) + body->length };
    struct scan_key key;
    bool ok = scan_expect(&scan, '{'), has_data = false;

    while (ok && has_more(&scan, '}') && (ok = scan_key(&scan, &key))) {
        if (scan_key_is(key, "data"))
            has_data = ok = read_data(&scan, reader);
        else if (scan_key_is(key, "warnings") && scan_peek(&scan) == '[')
            ok = read_warnings(&scan, reader);
        else
            ok = scan_skip(&scan);
    }
    return ok && has_data && scan_expect(&scan, '}');
}

/* None is a fault in the user's input, whatever its status would mean from an API server. */
static bool explain_failure(const struct prometheus *prometheus, const struct reply *reply,
                            struct error *err)
{
    struct arena scratch = { 0 };
    const json_t *body = doc_parse(&scratch, buf_text(&reply->body));
    const char *said = text_or(doc_text(body, "error"), doc_text(body, "message"));

    if (reply->status == 0)
        error_set(err, reply->error.code, "", "%s%s%s",
                  reply->error.code == ERROR_INTERRUPTED ? prometheus->title : "",
                  reply->error.code == ERROR_INTERRUPTED ? ": " : "", reply->error.message);
    else if (reply->status == 401 || reply->status == 403)
        error_set(err, reply->status == 401 ? ERROR_UNAUTHORIZED : ERROR_FORBIDDEN, "",
                  "%s refused the request (%ld); %s", prometheus->title, reply->status,
                  prometheus->advice);
    else if (reply->status / 100 == 3)
        error_set(err, ERROR_SERVER, "", "%s answered with a redirect, which gpuadm never follows",
                  prometheus->title);
    else
        error_set(err, ERROR_SERVER, "", "%s answered %ld%s%.300s", prometheus->title,
                  reply->status, *said ? ": " : "", squeezed(&scratch, said));
    arena_release(&scratch);
    return false;
}

bool prometheus_read(const struct prometheus *prometheus, struct reply *reply,
                     const struct series_reader *reader, struct error *err)
{
    bool ok;

    reply->was_read = true;
    if (reply->error.code)
        return explain_failure(prometheus, reply, err);
    ok = read_body(&reply->body, reader);
    buf_release(&reply->body);
    return ok || fail(err, ERROR_SERVER, "the reply of %s is not the result of a query",
                      prometheus->title);
}

bool prometheus_found_too_costly(const struct reply *reply)
{
    return reply->status == 503 || reply->status == 504 ||
           (reply->status == 422 && strstr(buf_text(&reply->body), "too many samples"));
}
