#include "core/source/live/api.h"

#include "core/encoding/json_scan.h"
#include "core/model/names.h"

enum { MOST_ATTEMPTS = 10 };

const struct http_request api_discovery_request = {
    .path = "/apis",
    /* Kubernetes 1.27 to 1.29 serve the same document as v2beta1. */
    .accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
              "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,"
              "application/json",
};

const char *api_collection_path(struct arena *arena, const struct kind *kind,
                                const char *api_version, const char *namespace)
{
    const char *slash = strchr(api_version, '/'),
               *version = url_escape(arena, slash ? slash + 1 : api_version);
    const char *root = *kind->group ? arena_printf(arena, "/apis/%s/%s", kind->group, version)
                                    : arena_printf(arena, "/api/%s", version);

    if (!*namespace || kind->cluster_wide)
        return arena_printf(arena, "%s/%s", root, kind->plural);
    return arena_printf(arena, "%s/namespaces/%s/%s", root, url_escape(arena, namespace),
                        kind->plural);
}

const char *api_list_filter(struct arena *arena, const struct kind *kind)
{
    return kind->only_name
               ? arena_printf(arena, "&fieldSelector=metadata.name%%3D%s", kind->only_name)
               : "";
}

static bool is_segment(const char *name)
{
    return *name && !streq(name, ".") && !streq(name, "..") && !strchr(name, '/');
}

const char *api_object_path(struct arena *arena, struct target target, const char *api_version,
                            struct error *err)
{
    if (!is_segment(target.name) || (!target.kind->cluster_wide && !is_segment(target.namespace))) {
        error_set(err, ERROR_INVALID, "", "\"%s\" does not name one %s", target_path(arena, target),
                  target.kind->name);
        return NULL;
    }
    return arena_printf(arena, "%s/%s",
                        api_collection_path(arena, target.kind, api_version, target.namespace),
                        url_escape(arena, target.name));
}

static json_t *object_or_failure(const struct source *source, json_t *reply, struct error *err)
{
    if (json_is_object(reply))
        return reply;
    json_decref(reply);
    error_set(err, ERROR_NO_REPLY, "", "the reply from %s is not JSON; is that the API server?",
              source->identity);
    return NULL;
}

json_t *api_discovery_parse(const struct source *source, const char *text, struct error *err)
{
    static const struct field_mask resource[] = {
        { "resource" }, { "responseKind" }, { "scope" }, { "shortNames" }, { 0 }
    };
    static const struct field_mask version[] = {
        { "version" }, { "groupVersion" }, { "freshness" }, { "resources", resource }, { 0 }
    };
    static const struct field_mask group[] = {
        { "name" }, { "metadata" }, { "versions", version }, { 0 }
    };
    static const struct field_mask reply[] = { { "groups", group }, { "items", group }, { 0 } };

    return object_or_failure(source, json_parse_masked(text, strlen(text), reply), err);
}

static bool version_serves(const json_t *version, const struct kind *kind)
{
    /* Older servers list no resources, and neither does an aggregated API that is down: the list
     * will tell. */
    if (doc_at(version, "groupVersion") || streq(doc_text(version, "freshness"), "Stale"))
        return true;
    doc_each(resource, doc_at(version, "resources"))
        if (streq(doc_text(resource, "resource"), kind->plural))
            return true;
    return false;
}

static const json_t *find_group(const json_t *discovery, const char *name)
{
    doc_each(group, doc_at(discovery, doc_at(discovery, "groups") ? "groups" : "items"))
        if (streq(text_or(doc_text(group, "name"), doc_text(group, "metadata.name")), name))
            return group;
    return NULL;
}

const char *api_served_version(const json_t *discovery, const struct kind *kind, size_t first)
{
    const json_t *group = find_group(discovery, kind->group);

    for (size_t i = first; i < COUNT_OF(kind->versions) && kind->versions[i]; i++)
        doc_each(version, doc_at(group, "versions"))
            if (streq(doc_text(version, "version"), kind->versions[i]) &&
                version_serves(version, kind))
                return kind->versions[i];
    return *kind->group ? NULL : kind->versions[0];
}

static struct kind *discovered_kind(struct arena *arena, const char *group, const json_t *version,
                                    const json_t *resource)
{
    struct kind *kind =
        kind_new_other(arena, arena_printf(arena, "%s/%s", group, doc_text(version, "version")),
                       doc_text(resource, "responseKind.kind"));

    kind->plural = doc_keep(arena, resource, "resource");
    kind->cluster_wide = streq(doc_text(resource, "scope"), "Cluster");
    return kind;
}

static struct kind *find_in_group(struct arena *arena, const json_t *group, const char *word)
{
    doc_each(version, doc_at(group, "versions")) {
        doc_each(resource, doc_at(version, "resources")) {
            struct kind *kind =
                discovered_kind(arena, doc_text(group, "metadata.name"), version, resource);
            string_list short_names = doc_strings(arena, resource, "shortNames");

            if (kind_is_called(kind, word))
                return kind;
            vec_each(name, &short_names) {
                kind->short_name = *name;
                if (kind_is_called(kind, word))
                    return kind;
            }
        }
    }
    return NULL;
}

const struct kind *api_kind_by_word(struct arena *arena, const json_t *discovery, const char *word)
{
    const struct kind *kind = NULL;

    doc_each(group, doc_at(discovery, "items"))
        kind = kind ? kind : find_in_group(arena, group, word);
    return kind;
}

const struct kind *api_kind_of_owner(struct arena *arena, const json_t *discovery,
                                     const struct owner *reference)
{
    const struct kind *guess = kind_new_other(arena, reference->api_version, reference->kind),
                      *kind;
    const json_t *group = find_group(discovery, guess->group);
    const json_t *version = doc_find(doc_at(group, "versions"), "version", guess->versions[0]);

    /* Any user can write any text in a reference, and the guess becomes part of a path. */
    if (name_complaint(arena, NAME_DNS_LABEL, guess->plural))
        return NULL;
    if (!*guess->group)
        return streq(reference->api_version, "v1") && kind_may_own_pods("v1", guess->name) ? guess
                                                                                           : NULL;
    if ((kind = find_in_group(arena, group, guess->name)))
        return kind;
    return version && version_serves(version, guess) ? guess : NULL;
}

struct api_request {
    struct source *source;
    struct http *http;
    struct http_request request;
    struct http_call *call; /* NULL between two attempts */
    int attempts;
    int64_t due; /* of the next attempt, in clock_ticks */
    bool ended;
};

void api_cancel(struct api_request *request)
{
    http_end(request->call);
    request->call = NULL;
}

static void release(void *request)
{
    api_cancel(request);
}

struct api_request *api_start(struct source *source, struct http *http, struct arena *arena,
                              const struct http_request *request)
{
    struct api_request *started = arena_new(arena, struct api_request);

    *started = (struct api_request){ source, http, *request };
    arena_defer(arena, release, started);
    return started;
}

bool api_advance(struct api_request *request)
{
    while (!request->ended && clock_ticks() >= request->due) {
        int64_t delay;

        if (!request->call)
            request->call = http_start(request->http, &request->request);
        if (!request->call->done)
            break;
        delay = ++request->attempts < MOST_ATTEMPTS ? http_retry_delay(request->call) : -1;
        if (request->request.expects_refusal && request->call->status == 429)
            delay = -1;
        request->ended = delay < 0;
        if (!request->ended) {
            api_cancel(request);
            request->due = clock_ticks() + delay;
        }
    }
    return request->ended;
}

long api_status(const struct api_request *request)
{
    return request->call ? request->call->status : 0;
}

bool api_await(struct api_request *request, struct error *err)
{
    int64_t report_at = 0;

    while (!api_advance(request)) {
        if (!source_may_go_on(request->source, &report_at, err)) {
            api_cancel(request);
            return false;
        }
        poller_wait(request->http->poller, NULL, 0, PROGRESS_MS);
    }
    return true;
}

static const char *reply_text(struct api_request *request, struct arena *arena, struct error *err)
{
    struct source *source = request->source;
    struct http_call *call = request->call;
    const char *text = http_outcome(call, err) ? buf_finish(&call->body, arena) : NULL;

    vec_each(warning, &call->warnings)
        if (!strings_contain(&source->warnings, *warning))
            vec_push(&source->arena, &source->warnings, arena_strdup(&source->arena, *warning));
    api_cancel(request);
    return text;
}

json_t *api_reply(struct api_request *request, struct arena *arena, struct error *err)
{
    const char *text = reply_text(request, arena, err);
    size_t line;

    if (!text)
        return NULL;
    return arena_json(
        arena,
        object_or_failure(request->source, json_parse_text(text, strlen(text), &line, err), err));
}

const char *api_call_text(struct source *source, struct http *http, struct arena *arena,
                          const struct http_request *request, struct error *err)
{
    struct api_request *started = api_start(source, http, arena, request);

    return api_await(started, err) ? reply_text(started, arena, err) : NULL;
}

json_t *api_call(struct source *source, struct http *http, struct arena *arena,
                 const struct http_request *request, struct error *err)
{
    struct api_request *started = api_start(source, http, arena, request);

    return api_await(started, err) ? api_reply(started, arena, err) : NULL;
}
