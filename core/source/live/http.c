#include "core/source/live/http.h"

#include "core/source/live/http_setup.h"
#include "core/source/live/proxy.h"

#include <stdlib.h>

enum {
    USUAL_TIMEOUT_MS = 30 * 1000,
    SILENCE_MS = 250,
    PING_AFTER_MS = 15 * 1000,

    LARGEST_REPLY = 256 * 1024 * 1024
};

static CURLSH *new_connection_pool(void)
{
    CURLSH *pool = curl_share_init();

    curl_share_setopt(pool, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    return pool;
}

const char *url_escape(struct arena *arena, const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);

    arena_defer(arena, curl_free, escaped);
    return escaped;
}

static void hear(struct http_call *call)
{
    call->last_reply = call->http->last_reply = clock_ticks();
}

static size_t receive_body(char *bytes, size_t size, size_t count, void *context)
{
    struct http_call *call = context;

    hear(call);
    call->awaits_end = !call->streams;
    if (call->body.length > LARGEST_REPLY)
        return 0;
    buf_add(&call->body, bytes, size * count);
    return size * count;
}

/* "" if the line is another header. */
static const char *header_value(struct arena *arena, const char *line, const char *name)
{
    return strncasecmp(line, name, strlen(name)) == 0 ? trimmed(arena, line + strlen(name)) : "";
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *context)
{
    struct http_call *call = context;
    char *line = trimmed(&call->arena, arena_strndup(&call->arena, bytes, size * count));
    const char *quote = strchr(header_value(&call->arena, line, "Warning:"), '"');

    hear(call);
    if (!*line)
        curl_easy_getinfo(call->curl, CURLINFO_RESPONSE_CODE, &call->status);

    if (quote)
        vec_push(&call->arena, &call->warnings,
                 text_or(json_string_value(doc_parse(&call->arena, quote)), quote));
    return size * count;
}

struct http_call *http_start(struct http *http, const struct http_request *request)
{
    struct http_call *call = xcalloc(1, sizeof(*call));
    const char *server = http->credentials.config.server;

    *call = (struct http_call){
        .http = http,
        .next = http->calls,
        .curl = curl_easy_init(),

        .login = http->logins,
        .repeatable = !request->once,
        .streams = request->timeout_ms != 0,
        .timeout_ms = request->timeout_ms ? request->timeout_ms : http->timeout_ms,
    };
    http->calls = call;
    if (!starts_with(server, "https://") && !starts_with(server, "http://"))
        error_set(&call->failure, ERROR_CONNECTION, "",
                  "the server %s is neither an https nor an http address", server);
    else if (credentials_resolve(&http->credentials, &call->failure))
        call->failure.code = ERROR_NONE;
    if ((call->done = call->failure.code != ERROR_NONE))
        return call;
    http_configure(call, &http->credentials.config, request);
    curl_easy_setopt(call->curl, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(call->curl, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(call->curl, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(call->curl, CURLOPT_HEADERDATA, call);
    call->last_reply = clock_ticks();
    curl_easy_setopt(call->curl, CURLOPT_SHARE, http->connections);
    curl_multi_add_handle(http->poller->multi, call->curl);
    return call;
}

void http_end(struct http_call *call)
{
    if (!call)
        return;
    for (struct http_call **link = &call->http->calls; *link; link = &(*link)->next) {
        if (*link == call) {
            *link = call->next;
            break;
        }
    }
    curl_multi_remove_handle(call->http->poller->multi, call->curl);
    curl_easy_cleanup(call->curl);
    curl_slist_free_all(call->headers);
    curl_slist_free_all(call->route);
    buf_release(&call->body);
    arena_release(&call->arena);
    free(call);
}

static const char *way_to_server(struct http_call *call)
{
    const struct kubeconfig *config = &call->http->credentials.config;

    return *config->proxy ? arena_printf(&call->arena, "%s through the proxy %s", config->server,
                                         proxy_label(&call->arena, config->proxy))
                          : config->server;
}

static const char *advice_for(const struct http *http, CURLcode result)
{
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        return http->trust_advice;
    return result == CURLE_SSL_CERTPROBLEM
               ? "; check the kubeconfig's client-certificate and client-key"
               : "";
}

/* The size counts a proxy's CONNECT too, so the way to the server must also have been open. */
static bool was_sent(const struct http_call *call)
{
    curl_off_t ready_after = 0;
    long size = 0;

    curl_easy_getinfo(call->curl, CURLINFO_REQUEST_SIZE, &size);
    curl_easy_getinfo(call->curl, CURLINFO_PRETRANSFER_TIME_T, &ready_after);
    return size > 0 && ready_after > 0;
}

static void finish(struct http_call *call, CURLcode outcome)
{
    /* libcurl sees no fault in a reply that ends within its headers. */
    CURLcode result = outcome == CURLE_OK && call->status == 0 ? CURLE_GOT_NOTHING : outcome;
    const char *server = way_to_server(call), *proxy = call->http->credentials.config.proxy;
    const char *cause = result == CURLE_COULDNT_CONNECT
                            ? "the connection was refused"
                            : text_or(call->detail, curl_easy_strerror(result));
    bool sent = was_sent(call);

    /* libcurl quotes a proxy's address that it cannot read, password and all. */
    if (*proxy && strstr(cause, proxy) && strchr(proxy, '@'))
        cause = "that is not a valid proxy address";
    if (result == CURLE_OPERATION_TIMEDOUT)
        cause = arena_printf(&call->arena, "no response for %g s",
                             (double)(sent ? call->timeout_ms : call->http->timeout_ms) / 1000);
    if (result != CURLE_OK && sent)
        error_set(&call->failure, ERROR_NO_REPLY, "", "incomplete response from %s at %s: %s",
                  call->http->peer, server, cause);
    else if (result != CURLE_OK)
        error_set(&call->failure, ERROR_CONNECTION, "", "cannot reach %s at %s: %s%s",
                  call->http->peer, server, cause, advice_for(call->http, result));
    curl_multi_remove_handle(call->http->poller->multi, call->curl);
    curl_easy_setopt(call->curl, CURLOPT_SHARE, NULL);
    call->repeatable &= result != CURLE_OPERATION_TIMEDOUT;
    call->done = true;
}

/* Time in which we did not listen, as while an editor had the terminal, is not the server's
 * silence. */
static void allow_absence(struct http *http)
{
    int64_t now = clock_ticks();

    for (struct http_call *call = http->calls; call; call = call->next)
        call->last_reply = min_int64(now, call->last_reply + now - http->last_polled);
}

/* libcurl would go on using a dead connection until TCP gave it up, a quarter of an hour later. */
static void abandon_connections(struct http *http)
{
    bool writing = false;

    for (struct http_call *call = http->calls; call; call = call->next) {
        writing |= !call->done && !call->repeatable;
        if (!call->done && call->repeatable) {
            call->timeout_ms = http->timeout_ms;
            finish(call, CURLE_OPERATION_TIMEDOUT);
        }
    }
    if (writing)
        return;
    curl_share_cleanup(http->connections);
    http->connections = new_connection_pool();
}

static void end_silent_calls(struct http *http)
{
    bool all_silent = false;

    for (struct http_call *call = http->calls; call; call = call->next) {
        if (!call->done && clock_ticks() - call->last_reply > call->timeout_ms) {
            all_silent |= http->last_reply <= call->last_reply;
            finish(call, CURLE_OPERATION_TIMEDOUT);
        }
    }
    if (all_silent)
        abandon_connections(http);
}

/*
 * If the last frame of a reply overflows its buffer, libcurl 7.88 sees the end only when more bytes
 * arrive on that HTTP/2 connection.
 */
static bool may_be_stuck(struct http_call *call)
{
    long version = 0;

    if (!call->awaits_end || clock_ticks() - call->last_reply < SILENCE_MS)
        return false;
    call->awaits_end = false;
    curl_easy_getinfo(call->curl, CURLINFO_HTTP_VERSION, &version);
    return version == CURL_HTTP_VERSION_2_0;
}

/* A watch is as quiet on a dead connection as on a calm cluster. */
static bool may_be_cut_off(const struct http_call *call)
{
    const struct http *http = call->http;

    return call->streams && clock_ticks() - max_int64(http->last_reply, http->last_pinged) >
                                min_int64(PING_AFTER_MS, http->timeout_ms / 2);
}

/* One small request settles either doubt. */
static void ping_silent_calls(struct http *http)
{
    if (http->ping && !http->ping->done)
        return;
    http_end(http->ping);
    http->ping = NULL;
    for (struct http_call *call = http->calls; call && !http->ping; call = call->next) {
        if (!call->done && (may_be_stuck(call) || may_be_cut_off(call))) {
            http->ping = http_start(http, &(struct http_request){ .path = "/version" });
            http->last_pinged = clock_ticks();
        }
    }
}

static struct http *as_http(struct poller_client *client)
{
    return (struct http *)client;
}

static int prepare(struct poller_client *client, int timeout_ms)
{
    struct http *http = as_http(client);

    allow_absence(http);
    for (const struct http_call *call = http->calls; call; call = call->next) {
        int64_t patience = call->awaits_end && !http->ping ? SILENCE_MS : call->timeout_ms;
        int64_t left = call->last_reply + patience - clock_ticks();

        if (!call->done && left < timeout_ms)
            timeout_ms = left < 0 ? 0 : (int)left + 1;
    }
    return timeout_ms;
}

static void transfer_ended(struct poller_client *client, CURL *transfer, CURLcode result)
{
    for (struct http_call *call = as_http(client)->calls; call; call = call->next)
        if (call->curl == transfer)
            finish(call, result);
}

static void check(struct poller_client *client)
{
    struct http *http = as_http(client);

    end_silent_calls(http);
    ping_silent_calls(http);
    http->last_polled = clock_ticks();
}

void http_init(struct http *http, struct poller *poller, const struct source_options *options)
{
    *http = (struct http){
        .client = { prepare, transfer_ended, check },
        .poller = poller,
        .credentials.options = options,
        .peer = "the API server",
        .trust_advice = "; check the kubeconfig's server and certificate-authority",
        .last_polled = clock_ticks(),
        .timeout_ms = options->timeout_ms ? options->timeout_ms : USUAL_TIMEOUT_MS,
    };
    poller_join(poller, &http->client);
    http->connections = new_connection_pool();
}

void http_release(struct http *http)
{
    http_end(http->ping);
    curl_share_cleanup(http->connections);
    poller_leave(http->poller, &http->client);
    credentials_release(&http->credentials);
}
