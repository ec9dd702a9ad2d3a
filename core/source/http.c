#include "core/source/http.h"

#include <stdlib.h>

enum { USUAL_TIMEOUT_MS = 30 * 1000, LONGEST_RETRY_S = 60, LARGEST_REPLY = 256 * 1024 * 1024 };

bool http_init(struct http *http, const struct source_options *options, struct error *err)
{
    *http = (struct http){
        .multi = curl_multi_init(),
        .credentials.options = options,
        .timeout_ms = options->timeout_ms ? options->timeout_ms : USUAL_TIMEOUT_MS,
    };
    return credentials_load(&http->credentials, err);
}

void http_release(struct http *http)
{
    curl_multi_cleanup(http->multi);
    credentials_release(&http->credentials);
}

const char *url_escape(struct arena *arena, const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);

    arena_defer(arena, curl_free, escaped);
    return escaped;
}

static size_t receive_body(char *bytes, size_t size, size_t count, void *context)
{
    struct http_call *call = context;

    call->last_heard = clock_ticks();
    if (call->body.length > LARGEST_REPLY)
        return 0;
    buf_add(&call->body, bytes, size * count);
    return size * count;
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *context)
{
    struct http_call *call = context;
    char *line = trimmed(&call->arena, arena_strndup(&call->arena, bytes, size * count));
    const char *quote = strchr(line, '"');
    int64_t seconds;

    call->last_heard = clock_ticks();
    if (!*line)
        curl_easy_getinfo(call->curl, CURLINFO_RESPONSE_CODE, &call->status);
    if (strncasecmp(line, "Retry-After:", 12) == 0 &&
        parse_integer(trimmed(&call->arena, line + 12), &seconds) && seconds >= 0)
        call->retry_after_ms = 1000 * (seconds < LONGEST_RETRY_S ? seconds : LONGEST_RETRY_S);
    if (strncasecmp(line, "Warning:", 8) == 0 && quote)
        vec_push(&call->arena, &call->warnings,
                 text_or(json_string_value(doc_parse(&call->arena, quote)), quote));
    return size * count;
}

static void add_header(struct http_call *call, const char *name, const char *value)
{
    /* Squeezed, so that a line end in a token cannot start another header. */
    if (value && *value)
        call->headers =
            curl_slist_append(call->headers, arena_printf(&call->arena, "%s: %s", name,
                                                          squeezed(&call->arena, value)));
}

static void set_pem(struct http_call *call, CURLoption option, const char *pem)
{
    struct curl_blob blob = { arena_strdup(&call->arena, pem), strlen(pem), CURL_BLOB_COPY };

    if (*pem)
        curl_easy_setopt(call->curl, option, &blob);
}

static void impersonate(struct http_call *call, const json_t *user)
{
    const json_t *extra = doc_at(user, "as-user-extra");
    string_list keys = doc_keys(&call->arena, extra);

    if (call->http->credentials.options->impersonate) {
        add_header(call, "Impersonate-User", call->http->credentials.options->impersonate);
        return;
    }
    add_header(call, "Impersonate-User", doc_text(user, "as"));
    add_header(call, "Impersonate-Uid", doc_text(user, "as-uid"));
    doc_each(group, doc_at(user, "as-groups"))
        add_header(call, "Impersonate-Group", json_string_value(group));
    vec_each(key, &keys)
        doc_each(value, json_object_get(extra, *key))
            add_header(
                call,
                arena_printf(&call->arena, "Impersonate-Extra-%s", url_escape(&call->arena, *key)),
                json_string_value(value));
}

static void authenticate(struct http_call *call, const struct kubeconfig *config)
{
    if (*config->token)
        add_header(call, "Authorization", arena_printf(&call->arena, "Bearer %s", config->token));
    if (*config->username) {
        curl_easy_setopt(call->curl, CURLOPT_USERNAME, config->username);
        curl_easy_setopt(call->curl, CURLOPT_PASSWORD, config->password);
    }
    set_pem(call, CURLOPT_SSLCERT_BLOB, config->certificate);
    set_pem(call, CURLOPT_SSLKEY_BLOB, config->key);
    if (*config->authority) {
        /* Otherwise the system's authorities stay trusted beside the configured one. */
        curl_easy_setopt(call->curl, CURLOPT_CAPATH, NULL);
        curl_easy_setopt(call->curl, CURLOPT_CAINFO, call->http->credentials.authority_path);
#if !AUTHORITY_NEEDS_PATH
        set_pem(call, CURLOPT_CAINFO_BLOB, config->authority);
#endif
    }
    curl_easy_setopt(call->curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(call->curl, CURLOPT_SSL_VERIFYPEER, config->insecure ? 0L : 1L);
    curl_easy_setopt(call->curl, CURLOPT_SSL_VERIFYHOST, config->insecure ? 0L : 2L);
}

/* With tls-server-name, that name goes into the URL and the real address into the route. */
static void address(struct http_call *call, const struct kubeconfig *config, const char *path)
{
    const char *url = arena_printf(&call->arena, "%s%s", config->server, path);
    char *host = NULL, *renamed = NULL;
    CURLU *parts = curl_url();

    if (*config->tls_server_name && !curl_url_set(parts, CURLUPART_URL, url, 0) &&
        !curl_url_get(parts, CURLUPART_HOST, &host, 0) &&
        !curl_url_set(parts, CURLUPART_HOST, config->tls_server_name, 0) &&
        !curl_url_get(parts, CURLUPART_URL, &renamed, 0)) {
        call->route = curl_slist_append(NULL, arena_printf(&call->arena, "::%s:", host));
        curl_easy_setopt(call->curl, CURLOPT_CONNECT_TO, call->route);
    }
    curl_easy_setopt(call->curl, CURLOPT_URL, renamed ? renamed : url);
    curl_easy_setopt(call->curl, CURLOPT_PATH_AS_IS, 1L);
    if (*config->proxy) {
        curl_easy_setopt(call->curl, CURLOPT_PROXY, config->proxy);
        curl_easy_setopt(call->curl, CURLOPT_NOPROXY, "");
    }
    curl_free(host);
    curl_free(renamed);
    curl_url_cleanup(parts);
}

/* There, compressing costs the server more time than the bytes would take. */
static bool is_this_machine(const char *server)
{
    return strstr(server, "://127.0.0.1:") || strstr(server, "://localhost:") ||
           strstr(server, "://[::1]:");
}

/* Redirects are never followed, so credentials go to the configured server alone. */
static void configure(struct http_call *call, const struct kubeconfig *config,
                      const struct http_request *request)
{
    address(call, config, request->path);
    if (starts_with(config->server, "https://")) {
        authenticate(call, config);
        curl_easy_setopt(call->curl, CURLOPT_PIPEWAIT, 1L);
    }
    impersonate(call, config->user_entry);
    add_header(call, "Accept", text_or(request->accept, "application/json"));
    if (request->body) {
        add_header(call, "Content-Type", text_or(request->content_type, "application/json"));
        call->headers = curl_slist_append(call->headers, "Expect:");
        curl_easy_setopt(call->curl, CURLOPT_COPYPOSTFIELDS, request->body);
    }
    /* libcurl sends a request again if a reused connection dies under it. */
    curl_easy_setopt(call->curl, CURLOPT_FRESH_CONNECT, (long)request->once);
    curl_easy_setopt(call->curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(call->curl, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(call->curl, CURLOPT_USERAGENT, "gpuadm/" GPUADM_VERSION);
    curl_easy_setopt(call->curl, CURLOPT_ACCEPT_ENCODING,
                     config->uncompressed || is_this_machine(config->server) ? NULL : "gzip");
    curl_easy_setopt(call->curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(call->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(call->curl, CURLOPT_CONNECTTIMEOUT_MS, (long)call->http->timeout_ms);
    curl_easy_setopt(call->curl, CURLOPT_ERRORBUFFER, call->detail);
    curl_easy_setopt(call->curl, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(call->curl, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(call->curl, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(call->curl, CURLOPT_HEADERDATA, call);
}

struct http_call *http_start(struct http *http, const struct http_request *request)
{
    struct http_call *call = xcalloc(1, sizeof(*call));
    const char *server = http->credentials.config.server;

    *call = (struct http_call){
        .http = http,
        .next = http->calls,
        .curl = curl_easy_init(),
        .retry_after_ms = -1,
        .login = http->logins,
        .repeatable = !request->once,
        .patience_ms = request->patience_ms ? request->patience_ms : http->timeout_ms,
    };
    http->calls = call;
    if (!starts_with(server, "https://") && !starts_with(server, "http://"))
        error_set(&call->failure, ERROR_CONNECTION, "",
                  "the server %s is neither an https nor an http address", server);
    else if (credentials_resolve(&http->credentials, &call->failure))
        call->failure.code = ERROR_NONE;
    if ((call->done = call->failure.code != ERROR_NONE))
        return call;
    configure(call, &http->credentials.config, request);
    call->last_heard = clock_ticks();
    curl_multi_add_handle(http->multi, call->curl);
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
    curl_multi_remove_handle(call->http->multi, call->curl);
    curl_easy_cleanup(call->curl);
    curl_slist_free_all(call->headers);
    curl_slist_free_all(call->route);
    buf_release(&call->body);
    arena_release(&call->arena);
    free(call);
}

static void finish(struct http_call *call, CURLcode outcome)
{
    /* libcurl sees no fault in a reply that ends within its headers. */
    CURLcode result = outcome == CURLE_OK && call->status == 0 ? CURLE_GOT_NOTHING : outcome;
    const char *server = call->http->credentials.config.server;
    const char *cause = result == CURLE_COULDNT_CONNECT
                            ? "the connection was refused"
                            : text_or(call->detail, curl_easy_strerror(result));
    long sent = 0;

    curl_easy_getinfo(call->curl, CURLINFO_REQUEST_SIZE, &sent);
    if (result == CURLE_OPERATION_TIMEDOUT)
        cause = arena_printf(&call->arena, "it was silent for %g s",
                             (double)(sent ? call->patience_ms : call->http->timeout_ms) / 1000);
    if (result != CURLE_OK && sent)
        error_set(&call->failure, ERROR_NO_REPLY, "",
                  "no whole reply came from the API server at %s: %s", server, cause);
    else if (result != CURLE_OK)
        error_set(&call->failure, ERROR_CONNECTION, "", "cannot reach the API server at %s: %s",
                  server, cause);
    curl_multi_remove_handle(call->http->multi, call->curl);
    call->repeatable &= result != CURLE_OPERATION_TIMEDOUT;
    call->done = true;
}

void http_pump(struct http *http, int file, int timeout_ms)
{
    struct curl_waitfd extra = { .fd = file, .events = CURL_WAIT_POLLIN };
    int count;

    for (const struct http_call *call = http->calls; call; call = call->next) {
        int64_t left = call->last_heard + call->patience_ms - clock_ticks();

        if (!call->done && left < timeout_ms)
            timeout_ms = left < 0 ? 0 : (int)left + 1;
    }
    curl_multi_poll(http->multi, &extra, file >= 0, timeout_ms, NULL);
    curl_multi_perform(http->multi, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(http->multi, &count));) {
        struct http_call *call = http->calls;

        while (call && call->curl != message->easy_handle)
            call = call->next;
        if (call)
            finish(call, message->data.result);
    }
    for (struct http_call *call = http->calls; call; call = call->next)
        if (!call->done && clock_ticks() - call->last_heard > call->patience_ms)
            finish(call, CURLE_OPERATION_TIMEDOUT);
}

static enum error_code code_for(long status, const char *reason)
{
    switch (status) {
    case 400:
    case 422:
        return ERROR_INVALID;
    case 403:
        return ERROR_FORBIDDEN;
    case 404:
        return ERROR_NOT_FOUND;
    case 409:
        return streq(reason, "AlreadyExists") ? ERROR_EXISTS : ERROR_CONFLICT;
    default:
        return ERROR_SERVER;
    }
}

bool http_outcome(const struct http_call *call, struct error *err)
{
    const struct kubeconfig *config = &call->http->credentials.config;
    struct arena scratch = { 0 };
    const json_t *status;
    const char *message;

    if (call->failure.code)
        *err = call->failure;
    if (call->failure.code || call->status / 100 == 2)
        return !call->failure.code;
    if (call->status == 401)
        return fail(
            err, ERROR_UNAUTHORIZED,
            "the API server at %s rejected the credentials of \"%s\" (unauthorized); log in again",
            config->server, config->user);
    if (call->status / 100 == 3)
        return fail(
            err, ERROR_SERVER,
            "%s answered with a redirect, which gpuadm never follows; is that the API server?",
            config->server);
    status = doc_parse(&scratch, buf_text(&call->body));
    message = squeezed(&scratch, text_or(doc_text(status, "message"),
                                         arena_strndup(&scratch, buf_text(&call->body),
                                                       min_size(call->body.length, 200))));
    error_set(err, code_for(call->status, doc_text(status, "reason")),
              doc_text(status, "details.causes[0].field"), "%s", message);
    if (err->code == ERROR_SERVER || !status)
        error_prefix(err, "the API server answered %ld%s", call->status, *message ? ": " : "");
    arena_release(&scratch);
    return false;
}

int64_t http_retry_delay(struct http_call *call)
{
    struct http *http = call->http;

    /* One renewal serves every call that was sent with the old credentials. */
    if (call->status == 401 && call->login == http->logins && credentials_renew(&http->credentials))
        http->logins++;
    if (call->status == 401)
        return call->login != http->logins ? 0 : -1;
    if (call->status == 429)
        return call->retry_after_ms >= 0 ? call->retry_after_ms : 1000;
    if (!call->repeatable)
        return -1;
    /* Servers close connections to spread their load, and after a 401. */
    if (call->failure.code == ERROR_NO_REPLY)
        return 0;
    return call->status >= 500 ? call->retry_after_ms : -1;
}
