#include "core/source/live/http_setup.h"

#include "core/source/live/proxy.h"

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
    /* Without one, libcurl 7.88 crashes on an encrypted key. */
    curl_easy_setopt(call->curl, CURLOPT_KEYPASSWD, "");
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
    curl_easy_setopt(call->curl, CURLOPT_PROXY, config->proxy);
    curl_easy_setopt(call->curl, CURLOPT_NOPROXY, "");
    curl_free(host);
    curl_free(renamed);
    curl_url_cleanup(parts);
}

void http_configure(struct http_call *call, const struct kubeconfig *config,
                    const struct http_request *request)
{
    address(call, config, request->path);
    if (starts_with(config->server, "https://"))
        curl_easy_setopt(call->curl, CURLOPT_PIPEWAIT, 1L);
    if (starts_with(config->server, "https://") ||
        (call->http->token_on_loopback && url_is_loopback(config->server) && !*config->proxy))
        authenticate(call, config);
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
    /* On loopback, compressing costs the server more time than the bytes would take. */
    curl_easy_setopt(call->curl, CURLOPT_ACCEPT_ENCODING,
                     config->uncompressed || (url_is_loopback(config->server) && !*config->proxy)
                         ? NULL
                         : "gzip");
    /* A reply seldom overflows this, so it seldom needs prodding: see http.c. */
    if (!call->streams)
        curl_easy_setopt(call->curl, CURLOPT_BUFFERSIZE, 512L * 1024);
    curl_easy_setopt(call->curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(call->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(call->curl, CURLOPT_CONNECTTIMEOUT_MS, (long)call->http->timeout_ms);
    curl_easy_setopt(call->curl, CURLOPT_ERRORBUFFER, call->detail);
}
