#include "core/source/live/list_watch.h"

#include "core/encoding/json_scan.h"
#include "core/source/live/api.h"

#include <stdlib.h>

enum {
    PAGE_SIZE = 500,
    SLICE_BYTES = 128 * 1024, /* about a millisecond of parsing */
    FIRST_BACKOFF_MS = 500,
    LONGEST_BACKOFF_MS = 15 * 1000,
    RELIST_MS = 30 * 1000, /* for what cannot be watched */
    WATCH_SECONDS = 300,
    MOST_ATTEMPTS = 10,
};

static void drop_call(struct feed *feed)
{
    http_end(feed->call);
    feed->call = NULL;
    feed->consumed = 0;
    feed->listed_page = false;
    json_stream_release(&feed->stream);
}

static void drop_next_page(struct feed *feed)
{
    http_end(feed->next_page);
    feed->next_page = NULL;
    xreplace(&feed->next_token, NULL);
}

void feed_release(struct feed *feed)
{
    drop_call(feed);
    drop_next_page(feed);
    object_set_release(&feed->listed);
    xreplace(&feed->page_token, NULL);
    xreplace(&feed->resource_version, NULL);
}

static struct http_call *request(struct feed *feed, struct arena *arena, const char *query,
                                 int64_t patience_ms)
{
    const char *path = api_collection_path(
        arena, kind_get(feed->kind), cluster_api_version(arena, &feed->source->cluster, feed->kind),
        feed->scope ? feed->fallbacks->items[feed->scope - 1]
                    : text_or(feed->source->options.only_namespace, ""));
    struct http_call *call = http_start(
        feed->http, &(struct http_request){ .path = arena_printf(arena, "%s?%s", path, query),
                                            .patience_ms = patience_ms });

    arena_release(arena);
    return call;
}

static struct http_call *request_page(struct feed *feed, const char *token)
{
    struct arena scratch = { 0 };

    return request(feed, &scratch,
                   arena_printf(&scratch, "limit=%d%s%s", PAGE_SIZE, token ? "&continue=" : "",
                                url_escape(&scratch, text_or(token, ""))),
                   0);
}

static struct http_call *request_watch(struct feed *feed)
{
    struct arena scratch = { 0 };
    /* Watches that began together should not all end together. */
    int seconds = WATCH_SECONDS + 7 * (int)feed->kind;

    return request(
        feed, &scratch,
        arena_printf(&scratch,
                     "watch=1&allowWatchBookmarks=true&timeoutSeconds=%d&resourceVersion=%s",
                     seconds, url_escape(&scratch, text_or(feed->resource_version, ""))),
        (int64_t)(seconds + 30) * 1000);
}

/* Items of built-in lists name neither their kind nor their version. */
static struct object *decode(struct feed *feed, json_t *doc)
{
    const struct kind *kind = kind_get(feed->kind);
    struct arena scratch = { 0 };

    if (!kind_is_bulky(kind) && !json_object_get(doc, "kind")) {
        doc_set(doc, "kind", json_string(kind->name));
        doc_set(doc, "apiVersion",
                json_string(cluster_api_version(&scratch, &feed->source->cluster, feed->kind)));
    }
    arena_release(&scratch);
    return object_new(kind, doc, false);
}

/* The token comes before the items, so the server can prepare the next page while we read this one.
 */
static void note_page(struct feed *feed, const json_t *list)
{
    if (!feed->next_token && *doc_text(list, "metadata.continue")) {
        feed->next_token = xstrdup(doc_text(list, "metadata.continue"));
        feed->next_page = request_page(feed, feed->next_token);
    }
}

static const struct sieve *want_item(void *context, const json_t *head, const char *kind)
{
    struct feed *feed = context;

    (void)kind;
    note_page(feed, head);
    return kind_sieve(kind_get(feed->kind));
}

static bool take_item(void *context, const json_t *head, json_t *item, size_t line,
                      struct error *err)
{
    struct feed *feed = context;

    (void)head, (void)line;
    if (!*doc_text(item, "metadata.name"))
        return fail(err, ERROR_SERVER, "an item has no name");
    object_set_add(&feed->listed, decode(feed, item));
    feed->source->objects_read++;
    return true;
}

static bool take_page(void *context, json_t *list, size_t line, struct error *err)
{
    struct feed *feed = context;

    (void)line;
    note_page(feed, list);
    xreplace(&feed->resource_version, doc_text(list, "metadata.resourceVersion"));
    feed->listed_page = doc_at(list, "items") != NULL;
    return feed->listed_page || fail(err, ERROR_SERVER, "it is not a list");
}

void feed_list(struct feed *feed)
{
    feed_release(feed);
    feed->stream.sink = (struct item_sink){ want_item, take_item, take_page, feed };
    feed->state = FEED_LISTING;
    feed->scope = 0;
    feed->some_allowed = false;
    feed->due = 0;
}

static void back_off(struct feed *feed, int64_t at_least_ms)
{
    int64_t delay = (int64_t)FIRST_BACKOFF_MS << min_size(feed->failures++, 6);

    delay = delay < LONGEST_BACKOFF_MS ? delay : LONGEST_BACKOFF_MS;
    delay += clock_ticks() % (delay / 4); /* jitter */
    feed->due = clock_ticks() + (delay > at_least_ms ? delay : at_least_ms);
}

static void settle(struct feed *feed, enum coverage coverage, const struct error *why)
{
    bool watchable = coverage == COVERAGE_COMPLETE;

    cluster_fill(&feed->source->cluster, feed->kind, &feed->listed);
    cluster_cover(&feed->source->cluster, feed->kind, coverage, why);
    drop_call(feed);
    feed->trouble.code = ERROR_NONE;
    feed->state = watchable && feed->follow ? FEED_WATCHING : FEED_IDLE;
    feed->due = watchable ? 0 : clock_ticks() + RELIST_MS;
}

/* Moves on to the next fallback namespace, or concludes that there is none. */
static void next_scope(struct feed *feed)
{
    drop_call(feed);
    xreplace(&feed->page_token, NULL);
    if (!kind_get(feed->kind)->cluster_wide && feed->scope < feed->fallbacks->count)
        feed->scope++;
    else
        settle(feed, feed->some_allowed ? COVERAGE_PARTIAL : COVERAGE_UNREADABLE, &feed->refusal);
}

static void give_up(struct feed *feed, const struct error *err, int64_t at_least_ms)
{
    feed_release(feed);
    feed->attempts = 0;
    feed->trouble = *err;
    feed->state = FEED_IDLE;
    back_off(feed, at_least_ms);
}

static void page_refused(struct feed *feed, struct error *err)
{
    const struct kind *kind = kind_get(feed->kind);
    int64_t delay = http_retry_delay(feed->call);
    long status = feed->call->status;

    drop_next_page(feed);
    if ((delay >= 0 || status == 410) && ++feed->attempts < MOST_ATTEMPTS) {
        drop_call(feed);
        if (status == 410)
            feed_list(feed);
        feed->due = clock_ticks() + delay;
    } else if (err->code == ERROR_FORBIDDEN) {
        if (feed->scope == 0)
            feed->refusal = *err;
        next_scope(feed);
    } else if (err->code == ERROR_NOT_FOUND && *kind->group) {
        error_set(err, ERROR_NOT_INSTALLED, "", "%s.%s is not installed on this cluster",
                  kind->plural, kind->group);
        settle(feed, COVERAGE_NOT_INSTALLED, err);
    } else if (status >= 500 && *kind->group) {
        /* One aggregated API or conversion webhook that is down must not take the rest with it. */
        object_set_release(&feed->listed);
        error_prefix(err, "cannot list %s: ", kind->plural);
        settle(feed, COVERAGE_UNREADABLE, err);
    } else {
        give_up(feed, err, 0);
    }
}

static void page_complete(struct feed *feed)
{
    feed->some_allowed = true;
    feed->attempts = feed->next_token ? feed->attempts : 0;
    if (feed->next_token) {
        drop_call(feed);
        feed->call = feed->next_page;
        feed->next_page = NULL;
        xreplace(&feed->page_token, feed->next_token);
        xreplace(&feed->next_token, NULL);
    } else if (feed->scope > 0) {
        next_scope(feed);
    } else {
        settle(feed, COVERAGE_COMPLETE, NULL);
    }
}

static bool garbled(struct feed *feed, struct error *err)
{
    error_set(err, ERROR_SERVER, "", "the list of %s from %s cannot be read: %s",
              kind_get(feed->kind)->plural, feed->source->identity, err->message);
    give_up(feed, err, 0);
    return false;
}

static void discard_consumed(struct feed *feed)
{
    if (feed->consumed < feed->call->body.length / 2)
        return;
    buf_splice(&feed->call->body, 0, feed->consumed, "", 0);
    feed->consumed = 0;
}

static bool step_list(struct feed *feed)
{
    struct http_call *call = feed->call;
    size_t length =
        call->status == 200 ? min_size(call->body.length - feed->consumed, SLICE_BYTES) : 0;
    struct error err;

    if (length > 0) {
        if (!json_stream_feed(&feed->stream, call->body.data + feed->consumed, length, &err))
            return garbled(feed, &err);
        feed->consumed += length;
        discard_consumed(feed);
        return call->done || feed->consumed < call->body.length;
    }
    if (!call->done)
        return false;
    if (!http_outcome(call, &err))
        page_refused(feed, &err);
    else if (json_stream_finish(&feed->stream, &err) &&
             (feed->listed_page || fail(&err, ERROR_SERVER, "it is empty")))
        page_complete(feed);
    else
        return garbled(feed, &err);
    return true;
}

/* False if the watch cannot go on from where it is. */
static bool apply_event(struct feed *feed, const char *line, size_t length)
{
    const struct sieve sieve[] = { { "type" },
                                   { "object", kind_sieve(kind_get(feed->kind)) },
                                   { 0 } };
    json_t *event = json_parse_sifted(line, length, sieve);
    json_t *doc = doc_at(event, "object");
    const char *type = doc_text(event, "type");
    bool ok = json_is_object(doc) && !streq(type, "ERROR");

    if (ok)
        xreplace(&feed->resource_version, doc_text(doc, "metadata.resourceVersion"));
    if (ok && streq(type, "DELETED"))
        cluster_remove(&feed->source->cluster,
                       (struct target){ kind_get(feed->kind), doc_text(doc, "metadata.namespace"),
                                        doc_text(doc, "metadata.name") });
    else if (ok && !streq(type, "BOOKMARK"))
        cluster_put(&feed->source->cluster, decode(feed, doc));
    json_decref(event);
    return ok;
}

static void watch_ended(struct feed *feed)
{
    struct error err;
    int64_t delay = http_retry_delay(feed->call);
    long status = feed->call->status;

    if (clock_ticks() - feed->started > LONGEST_BACKOFF_MS)
        feed->failures = 0;
    if (http_outcome(feed->call, &err) || delay == 0) {
        drop_call(feed);
        back_off(feed, 0);
    } else if (status == 403 || status == 404 || status == 405) {
        /* Some may list but not watch. */
        drop_call(feed);
        feed->state = FEED_IDLE;
        feed->due = clock_ticks() + RELIST_MS;
    } else {
        /* A restarted server may not know our version, so what follows an outage is a list. */
        give_up(feed, &err, delay);
    }
}

static bool step_watch(struct feed *feed)
{
    struct http_call *call = feed->call;
    size_t limit = feed->consumed + SLICE_BYTES;
    char *end = NULL;

    while (call->status == 200 && feed->consumed < min_size(limit, call->body.length) &&
           (end = memchr(call->body.data + feed->consumed, '\n',
                         call->body.length - feed->consumed))) {
        const char *line = call->body.data + feed->consumed;

        *end = '\0';
        feed->consumed += (size_t)(end - line) + 1;
        if (end > line && !apply_event(feed, line, (size_t)(end - line))) {
            feed_list(feed);
            back_off(feed, 0);
            return false;
        }
    }
    discard_consumed(feed);
    if (end)
        return true;
    if (call->done)
        watch_ended(feed);
    return false;
}

bool feed_step(struct feed *feed)
{
    if (!feed->call && clock_ticks() < feed->due)
        return false;
    if (feed->state == FEED_IDLE && !feed->follow)
        return false;
    if (feed->state == FEED_IDLE)
        feed_list(feed);
    if (!feed->call) {
        feed->call = feed->state == FEED_LISTING ? request_page(feed, feed->page_token)
                                                 : request_watch(feed);
        feed->started = clock_ticks();
    }
    return feed->state == FEED_LISTING ? step_list(feed) : step_watch(feed);
}
