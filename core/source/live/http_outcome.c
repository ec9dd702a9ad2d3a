/* What a finished call means: an error in words, or a reason to try again. */
#include "core/source/live/http.h"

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
    if (call->status == 403 && strstr(message, "User \"system:anonymous\"")) {
        arena_release(&scratch);
        return fail(err, ERROR_UNAUTHORIZED,
                    "you are not logged in to the API server at %s: it takes \"%s\" for "
                    "system:anonymous; log in, for example with `oc login`",
                    config->server, text_or(config->user, config->context));
    }
    /* Without a Status, a bad request is not about the user's input: it may be http:// for
     * https://. */
    error_set(err,
              call->status == 400 && !json_is_object(status)
                  ? ERROR_SERVER
                  : code_for(call->status, doc_text(status, "reason")),
              doc_text(status, "details.causes[0].field"), "%s", message);
    if (err->code == ERROR_SERVER || !status)
        error_prefix(err, "the API server answered %ld%s", call->status, *message ? ": " : "");
    arena_release(&scratch);
    return false;
}

/* What the server's Retry-After asks for, as seconds or as a date; 0 if it asks for nothing. */
static int64_t asked_delay_ms(const struct http_call *call)
{
    enum { LONGEST_RETRY_S = 60 };
    curl_off_t seconds = 0;

    curl_easy_getinfo(call->curl, CURLINFO_RETRY_AFTER, &seconds);
    return 1000 * min_int64(max_int64(seconds, 0), LONGEST_RETRY_S);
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
        return max_int64(asked_delay_ms(call), 1000);
    if (!call->repeatable)
        return -1;
    /* Servers close connections to spread their load, and after a 401. */
    if (call->failure.code == ERROR_NO_REPLY)
        return 0;
    return call->status >= 500 && asked_delay_ms(call) > 0 ? asked_delay_ms(call) : -1;
}
