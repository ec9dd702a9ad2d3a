#include "core/source/live/list_watch.h"

#include "core/encoding/json_scan.h"
#include "core/model/gpu/operator.h"
#include "core/source/live/api.h"

#include <stdlib.h>

enum {
    PAGE_SIZE = 500,
    SLICE_BYTES = 128 * 1024, /* about a millisecond of parsing */
    FIRST_BACKOFF_MS = 500,
    LONGEST_BACKOFF_MS = 15 * 1000,
    RELIST_MS = 30 * 1000, /* for what cannot be watched */
    AWAIT_PROJECTS_MS = 5,
    WATCH_SECONDS = 300,
    MOST_ATTEMPTS = 10,
    MOST_PROJECTS = 100, /* each costs a request for each kind */
};

static void drop_call(struct list_watch *watch)
{
    http_end(watch->call);
    watch->call = NULL;
    watch->consumed = 0;
    watch->listed_page = false;
    json_stream_release(&watch->stream);
}

static void drop_next_page(struct list_watch *watch)
{
    http_end(watch->next_page);
    watch->next_page = NULL;
    xreplace(&watch->next_token, NULL);
}

void list_watch_release(struct list_watch *watch)
{
    drop_call(watch);
    drop_next_page(watch);
    object_set_release(&watch->listed);
    xreplace(&watch->page_token, NULL);
    xreplace(&watch->resource_version, NULL);
    arena_release(&watch->arena);
    watch->scopes = (string_list){ 0 };
    watch->home = NULL;
}

/* Whoever may not list Namespaces may still list their Projects, which mirror them. */
static bool lists_projects(const struct list_watch *watch)
{
    return watch->kind == KIND_NAMESPACE && watch->scope > 0;
}

static struct http_call *request(struct list_watch *watch, struct arena *arena, const char *query,
                                 int64_t timeout_ms)
{
    const char *whole = text_or(watch->home, text_or(watch->source->options.only_namespace, ""));
    const char *path =
        lists_projects(watch)
            ? API_PROJECTS
            : api_collection_path(arena, kind_get(watch->kind),
                                  cluster_api_version(arena, &watch->source->cluster, watch->kind),
                                  watch->scope ? watch->scopes.items[watch->scope - 1] : whole);
    struct http_call *call = http_start(
        watch->http,
        &(struct http_request){ .path = arena_printf(arena, "%s?%s%s", path, query,
                                                     api_list_filter(arena, kind_get(watch->kind))),
                                .timeout_ms = timeout_ms });

    arena_release(arena);
    return call;
}

static struct http_call *request_page(struct list_watch *watch, const char *token)
{
    struct arena scratch = { 0 };

    return request(watch, &scratch,
                   arena_printf(&scratch, "limit=%d%s%s", PAGE_SIZE, token ? "&continue=" : "",
                                url_escape(&scratch, text_or(token, ""))),
                   0);
}

static struct http_call *request_watch(struct list_watch *watch)
{
    struct arena scratch = { 0 };
    /* Watches that began together should not all end together. */
    int seconds = WATCH_SECONDS + 7 * (int)watch->kind;

    return request(
        watch, &scratch,
        arena_printf(&scratch,
                     "watch=1&allowWatchBookmarks=true&timeoutSeconds=%d&resourceVersion=%s",
                     seconds, url_escape(&scratch, text_or(watch->resource_version, ""))),
        (int64_t)(seconds + 30) * 1000);
}

/* Items of built-in lists name neither their kind nor their version. */
static struct object *decode(struct list_watch *watch, json_t *doc)
{
    const struct kind *kind = kind_get(watch->kind);
    struct arena scratch = { 0 };

    if (!kind_is_bulky(kind) && (lists_projects(watch) || !json_object_get(doc, "kind"))) {
        doc_set(doc, "kind", json_string(kind->name));
        doc_set(doc, "apiVersion",
                json_string(cluster_api_version(&scratch, &watch->source->cluster, watch->kind)));
    }
    arena_release(&scratch);
    return object_new(kind, doc, false);
}

/* A ConfigMap that the ClusterPolicy names is the operator's even while it is empty. */
static bool is_wanted(const struct list_watch *watch, const json_t *doc)
{
    const struct kind *kind = kind_get(watch->kind);

    return !kind->is_wanted || kind->is_wanted(doc) ||
           policy_names_config(cluster_policy(&watch->source->cluster),
                               doc_text(doc, "metadata.name"));
}

/* The token comes before the items, so the server can prepare the next page while we read this one.
 */
static void note_page(struct list_watch *watch, const json_t *list)
{
    if (!watch->next_token && *doc_text(list, "metadata.continue")) {
        watch->next_token = xstrdup(doc_text(list, "metadata.continue"));
        watch->next_page = request_page(watch, watch->next_token);
    }
}

static const struct field_mask *want_item(void *context, const json_t *head, const char *kind)
{
    struct list_watch *watch = context;

    (void)kind;
    note_page(watch, head);
    return kind_mask(kind_get(watch->kind));
}

static bool take_item(void *context, const json_t *head, json_t *item, size_t line,
                      struct error *err)
{
    struct list_watch *watch = context;

    (void)head, (void)line;
    if (!*doc_text(item, "metadata.name"))
        return fail(err, ERROR_SERVER, "an item has no name");
    if (is_wanted(watch, item))
        object_set_add(&watch->listed, decode(watch, item));
    watch->source->objects_read++;
    return true;
}

static bool take_page(void *context, json_t *list, size_t line, struct error *err)
{
    struct list_watch *watch = context;

    (void)line;
    note_page(watch, list);
    xreplace(&watch->resource_version, doc_text(list, "metadata.resourceVersion"));
    watch->listed_page = doc_at(list, "items") != NULL;
    return watch->listed_page || fail(err, ERROR_SERVER, "it is not a list");
}

void list_watch_restart(struct list_watch *watch)
{
    list_watch_release(watch);
    watch->stream.sink = (struct item_sink){ want_item, take_item, take_page, watch };
    watch->state = WATCH_LISTING;
    watch->scope = 0;
    watch->some_allowed = false;
    watch->due = 0;
}

static void back_off(struct list_watch *watch, int64_t at_least_ms)
{
    int64_t delay = (int64_t)FIRST_BACKOFF_MS << min_size(watch->failures++, 6);

    delay = delay < LONGEST_BACKOFF_MS ? delay : LONGEST_BACKOFF_MS;
    delay += clock_ticks() % (delay / 4); /* jitter */
    watch->due = clock_ticks() + (delay > at_least_ms ? delay : at_least_ms);
}

static void settle(struct list_watch *watch, enum coverage coverage, const struct error *why)
{
    bool watchable = coverage == COVERAGE_COMPLETE;

    cluster_fill(&watch->source->cluster, watch->kind, &watch->listed);
    cluster_cover(&watch->source->cluster, watch->kind, coverage, why);
    drop_call(watch);
    watch->trouble.code = ERROR_NONE;
    watch->state = watchable && watch->follow ? WATCH_OPEN : WATCH_IDLE;
    watch->due = watchable ? 0 : clock_ticks() + RELIST_MS;
}

/* False while the user's projects are on their way. */
static bool find_scopes(struct list_watch *watch)
{
    const struct cluster *cluster = &watch->source->cluster;
    enum coverage coverage = cluster->stores[KIND_NAMESPACE].coverage;

    if (coverage == COVERAGE_UNLOADED && watch->namespaces->state == WATCH_IDLE &&
        !watch->namespaces->trouble.code) {
        list_watch_restart(watch->namespaces);
        list_watch_step(watch->namespaces);
    }
    if (watch->namespaces->state == WATCH_LISTING) {
        watch->due = clock_ticks() + AWAIT_PROJECTS_MS;
        return false;
    }
    watch->scopes = strings_copy(&watch->arena, watch->fallbacks);
    cluster_each(project, cluster, KIND_NAMESPACE)
        if (coverage == COVERAGE_PARTIAL && !is_system_namespace(project->id.name) &&
            watch->scopes.count < watch->fallbacks->count + MOST_PROJECTS)
            strings_add_once(&watch->arena, &watch->scopes,
                             arena_strdup(&watch->arena, project->id.name));
    return true;
}

/* False while the ClusterPolicy is on its way, and if there is nothing to list. */
static bool find_home(struct list_watch *watch)
{
    const struct cluster *cluster = &watch->source->cluster;
    const struct object *policy = cluster_policy(cluster);
    struct error why;

    if (!cluster_has_loaded(cluster, KIND_BIT(KIND_CLUSTER_POLICY)) ||
        watch->policies->state == WATCH_LISTING) {
        bool is_down = watch->source->freshness == FRESHNESS_STALE && watch->follow;

        watch->due = clock_ticks() + (is_down ? FIRST_BACKOFF_MS : AWAIT_PROJECTS_MS);
        return false;
    }
    if (policy && *policy_namespace(policy)) {
        watch->home = arena_strdup(&watch->arena, policy_namespace(policy));
        return true;
    }
    if (policy) {
        error_set(&why, ERROR_NOT_FOUND, "",
                  "ClusterPolicy %s has no status.namespace, so its ConfigMaps cannot be found",
                  policy->id.name);
        settle(watch, COVERAGE_UNREADABLE, &why);
    } else if (cluster_require(cluster, KIND_BIT(KIND_CLUSTER_POLICY), &why)) {
        settle(watch, COVERAGE_COMPLETE, NULL);
    } else {
        settle(watch, COVERAGE_UNREADABLE, &why);
    }
    watch->state = WATCH_IDLE;
    watch->due = clock_ticks() + RELIST_MS;
    return false;
}

static bool has_next_scope(const struct list_watch *watch)
{
    if (watch->home)
        return false;
    if (watch->scope > 0)
        return watch->scope < watch->scopes.count;
    return watch->fallbacks->count > 0 &&
           (watch->kind == KIND_NAMESPACE || !kind_get(watch->kind)->cluster_wide);
}

/* Moves on to the next fallback namespace, or concludes that there is none. */
static void next_scope(struct list_watch *watch)
{
    drop_call(watch);
    xreplace(&watch->page_token, NULL);
    if (has_next_scope(watch))
        watch->scope++;
    else
        settle(watch, watch->some_allowed ? COVERAGE_PARTIAL : COVERAGE_UNREADABLE,
               &watch->refusal);
}

static void give_up(struct list_watch *watch, const struct error *err, int64_t at_least_ms)
{
    list_watch_release(watch);
    watch->attempts = 0;
    watch->trouble = *err;
    watch->state = WATCH_IDLE;
    back_off(watch, at_least_ms);
}

/* Older servers list a group's versions, but not which of them has which kind. */
static void try_next_version(struct list_watch *watch)
{
    const struct kind *kind = kind_get(watch->kind);
    const char **version = &watch->source->cluster.stores[watch->kind].version;
    struct error why;

    for (size_t i = 1; i < COUNT_OF(kind->versions) && kind->versions[i]; i++) {
        if (*version == kind->versions[i - 1]) {
            *version = kind->versions[watch->first_version = i];
            list_watch_restart(watch);
            return;
        }
    }
    *version = kind->versions[watch->first_version = 0];
    error_set(&why, ERROR_NOT_INSTALLED, "", "%s.%s is not installed on this cluster", kind->plural,
              kind->group);
    settle(watch, COVERAGE_NOT_INSTALLED, &why);
}

static void page_refused(struct list_watch *watch, struct error *err)
{
    const struct kind *kind = kind_get(watch->kind);
    int64_t delay = http_retry_delay(watch->call);
    long status = watch->call->status;

    drop_next_page(watch);
    if ((delay >= 0 || status == 410) && ++watch->attempts < MOST_ATTEMPTS) {
        drop_call(watch);
        if (status == 410)
            list_watch_restart(watch);
        watch->due = clock_ticks() + delay;
    } else if (err->code == ERROR_FORBIDDEN || lists_projects(watch)) {
        if (watch->scope == 0)
            watch->refusal = *err;
        next_scope(watch);
    } else if (err->code == ERROR_NOT_FOUND && *kind->group) {
        try_next_version(watch);
    } else if (status >= 500 && *kind->group) {
        /* One aggregated API or conversion webhook that is down must not take the rest with it. */
        object_set_release(&watch->listed);
        error_prefix(err, "cannot list %s: ", kind->plural);
        settle(watch, COVERAGE_UNREADABLE, err);
    } else {
        give_up(watch, err, 0);
    }
}

static void page_complete(struct list_watch *watch)
{
    watch->some_allowed = true;
    watch->attempts = watch->next_token ? watch->attempts : 0;
    if (watch->next_token) {
        drop_call(watch);
        watch->call = watch->next_page;
        watch->next_page = NULL;
        xreplace(&watch->page_token, watch->next_token);
        xreplace(&watch->next_token, NULL);
    } else if (watch->scope > 0) {
        next_scope(watch);
    } else {
        settle(watch, COVERAGE_COMPLETE, NULL);
    }
}

static bool garbled(struct list_watch *watch, struct error *err)
{
    error_set(err, ERROR_SERVER, "", "the list of %s from %s cannot be read: %s",
              kind_get(watch->kind)->plural, watch->source->identity, err->message);
    give_up(watch, err, 0);
    return false;
}

static void discard_consumed(struct list_watch *watch)
{
    if (watch->consumed < watch->call->body.length / 2)
        return;
    buf_splice(&watch->call->body, 0, watch->consumed, "", 0);
    watch->consumed = 0;
}

static bool step_list(struct list_watch *watch)
{
    struct http_call *call = watch->call;
    size_t length =
        call->status == 200 ? min_size(call->body.length - watch->consumed, SLICE_BYTES) : 0;
    struct error err;

    if (length > 0) {
        if (!json_stream_feed(&watch->stream, call->body.data + watch->consumed, length, &err))
            return garbled(watch, &err);
        watch->consumed += length;
        discard_consumed(watch);
        return call->done || watch->consumed < call->body.length;
    }
    if (!call->done)
        return false;
    if (!http_outcome(call, &err))
        page_refused(watch, &err);
    else if (json_stream_finish(&watch->stream, &err) &&
             (watch->listed_page || fail(&err, ERROR_SERVER, "it is empty")))
        page_complete(watch);
    else
        return garbled(watch, &err);
    return true;
}

/* False if the watch cannot go on from where it is. */
static bool apply_event(struct list_watch *watch, const char *line, size_t length)
{
    const struct field_mask mask[] = { { "type" },
                                       { "object", kind_mask(kind_get(watch->kind)) },
                                       { 0 } };
    json_t *event = json_parse_masked(line, length, mask);
    json_t *doc = doc_at(event, "object");
    const char *type = doc_text(event, "type");
    bool ok = json_is_object(doc) && !streq(type, "ERROR");

    if (ok)
        xreplace(&watch->resource_version, doc_text(doc, "metadata.resourceVersion"));
    if (ok && (streq(type, "DELETED") || !is_wanted(watch, doc)))
        cluster_remove(&watch->source->cluster,
                       (struct target){ kind_get(watch->kind), doc_text(doc, "metadata.namespace"),
                                        doc_text(doc, "metadata.name") });
    else if (ok && !streq(type, "BOOKMARK"))
        cluster_put(&watch->source->cluster, decode(watch, doc));
    json_decref(event);
    return ok;
}

static void watch_ended(struct list_watch *watch)
{
    struct error err;
    int64_t delay = http_retry_delay(watch->call);
    long status = watch->call->status;

    if (clock_ticks() - watch->started > LONGEST_BACKOFF_MS)
        watch->failures = 0;
    if (http_outcome(watch->call, &err) || delay == 0) {
        drop_call(watch);
        back_off(watch, 0);
    } else if (status == 403 || status == 404 || status == 405) {
        /* Some may list but not watch. */
        drop_call(watch);
        watch->state = WATCH_IDLE;
        watch->due = clock_ticks() + RELIST_MS;
    } else {
        /* A restarted server may not know our version, so what follows an outage is a list. */
        give_up(watch, &err, delay);
    }
}

static bool step_watch(struct list_watch *watch)
{
    struct http_call *call = watch->call;
    size_t limit = watch->consumed + SLICE_BYTES;
    char *end = NULL;

    while (call->status == 200 && watch->consumed < min_size(limit, call->body.length) &&
           (end = memchr(call->body.data + watch->consumed, '\n',
                         call->body.length - watch->consumed))) {
        const char *line = call->body.data + watch->consumed;

        *end = '\0';
        watch->consumed += (size_t)(end - line) + 1;
        if (end > line && !apply_event(watch, line, (size_t)(end - line))) {
            list_watch_restart(watch);
            back_off(watch, 0);
            return false;
        }
    }
    discard_consumed(watch);
    if (end)
        return true;
    if (call->done)
        watch_ended(watch);
    return false;
}

bool list_watch_step(struct list_watch *watch)
{
    if (!watch->call && clock_ticks() < watch->due)
        return false;
    if (watch->state == WATCH_IDLE && !watch->follow)
        return false;
    if (watch->state == WATCH_IDLE)
        list_watch_restart(watch);
    if (watch->scope > watch->scopes.count && !lists_projects(watch) && !find_scopes(watch))
        return false;
    if (watch->kind == KIND_GPU_CONFIG && !watch->home && !find_home(watch))
        return false;
    if (!watch->call) {
        watch->call = watch->state == WATCH_LISTING ? request_page(watch, watch->page_token)
                                                    : request_watch(watch);
        watch->started = clock_ticks();
    }
    return watch->state == WATCH_LISTING ? step_list(watch) : step_watch(watch);
}
