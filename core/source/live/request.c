#include "core/source/live/request.h"

#include "core/source/live/api.h"
#include "core/source/live/live.h"

static struct source_request *new_request(struct source *source, struct arena *arena)
{
    struct source_request *request = arena_new(arena, struct source_request);

    request->source = source;
    request->arena = arena;
    request->generation = source->cluster.generation;
    return request;
}

/* A watch may have brought this write already, and later ones, which the reply must not replace. */
static bool is_news(const struct source_request *request)
{
    const struct cluster *cluster = &request->source->cluster;
    const struct object *known = cluster_get(cluster, request->write.target);

    return cluster->generation == request->generation ||
           (known && streq(known->resource_version, request->write.resource_version));
}

static void take_reply(struct source_request *request, json_t *reply)
{
    const struct write *write = &request->write;

    request->reply = reply;
    request->pending = NULL;
    if (json_is_object(doc_at(reply, "metadata")))
        doc_set(reply, "metadata.managedFields", NULL);
    if (!reply || !write->target.kind || write->dry_run || write->verb == WRITE_EVICT ||
        !is_news(request))
        return;
    if (write->verb == WRITE_DELETE)
        cluster_remove(&request->source->cluster, write->target);
    else
        cluster_put(&request->source->cluster, object_new(write->target.kind, reply, false));
}

struct source_request *request_write(struct source *source, struct arena *arena,
                                     const struct write *write)
{
    struct source_request *request = new_request(source, arena);
    struct http_request http;

    request->write = *write;
    if (source->type != SOURCE_LIVE)
        take_reply(request, source->ops->write(source, arena, write, &request->error));
    else if (live_write_request(arena, write, &http, &request->error))
        request->pending = api_start(source, live_http(source), arena, &http);
    return request;
}

struct source_request *request_fetch(struct source *source, struct arena *arena,
                                     struct target target, const char *api_version)
{
    struct source_request *request = new_request(source, arena);
    struct http_request http = { 0 };

    if (source->type != SOURCE_LIVE)
        take_reply(request, source->ops->fetch(source, arena, target, &request->error));
    else if ((http.path = api_object_path(arena, target, api_version, &request->error)))
        request->pending = api_start(source, live_http(source), arena, &http);
    return request;
}

bool request_answered(struct source_request *request)
{
    if (request->pending && api_advance(request->pending)) {
        request->status = api_status(request->pending);
        take_reply(request, api_reply(request->pending, request->arena, &request->error));
    }
    return !request->pending;
}

bool request_may_land(const struct source_request *request)
{
    enum { REQUEST_TIMEOUT = 408, BAD_GATEWAY = 502, GATEWAY_TIMEOUT = 504 };

    return request->error.code == ERROR_NO_REPLY || request->status == REQUEST_TIMEOUT ||
           request->status == BAD_GATEWAY || request->status == GATEWAY_TIMEOUT;
}

void request_cancel(struct source_request *request)
{
    if (!request->pending)
        return;
    api_cancel(request->pending);
    request->pending = NULL;
    error_set(&request->error, ERROR_INTERRUPTED, "",
              "cancelled while waiting for the API server at %s", request->source->identity);
}

json_t *source_write(struct source *source, struct arena *arena, const struct write *write,
                     struct error *err)
{
    struct source_request *request = request_write(source, arena, write);

    if (request->pending && !api_await(request->pending, err))
        return NULL;
    request_answered(request);
    if (!request->reply)
        *err = request->error;
    return request->reply;
}
