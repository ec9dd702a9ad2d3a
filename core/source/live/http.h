/* Requests to one server, any number at a time. They move on within poller_wait. */
#pragma once

#include "core/base/buf.h"
#include "core/source/live/credentials.h"
#include "core/source/poller.h"

struct http {
    struct poller_client client;
    struct poller *poller;
    CURLSH *connections; /* its own, so that it can drop them and leave other clients theirs */
    struct credentials credentials;
    const char *peer;         /* for messages: "the API server" */
    const char *trust_advice; /* for them, if its certificate is not trusted */
    bool token_on_loopback;   /* credentials may go to this machine without TLS */
    unsigned logins;          /* how often the credentials have been renewed */
    int64_t timeout_ms;
    int64_t last_reply, last_pinged, last_polled; /* by clock_ticks */
    struct http_call *calls, *ping;
};

struct http_request {
    const char *method; /* NULL for GET */
    const char *path;   /* already encoded, with its query */
    const char *accept; /* NULL for JSON */
    const char *content_type, *body;
    bool once;            /* it has an effect, so it must never be sent twice */
    bool expects_refusal; /* a 429 is its answer, and no reason to send it again */
    int64_t timeout_ms;   /* for a reply that streams, how long it may be silent; else 0 */
};

struct http_call {
    long status;     /* 0 until the headers have come */
    struct buf body; /* grows as bytes arrive; the owner may take them out */
    bool done;
    struct error failure; /* once done: why no whole reply came, or ERROR_NONE */

    string_list warnings;

    struct http *http;
    struct http_call *next;
    struct arena arena;
    CURL *curl;
    struct curl_slist *headers, *route;
    int64_t timeout_ms, last_reply;
    unsigned login;
    bool repeatable; /* it only reads, and did not end by a timeout */
    bool streams, awaits_end;
    char detail[CURL_ERROR_SIZE];
};

/*
 * Joins the poller, which must outlive it, as `options` must. Fill `credentials` before the first
 * call. Once the server has been silent on all calls for too long, those that only read fail
 * together.
 */
void http_init(struct http *http, struct poller *poller, const struct source_options *options);
void http_release(struct http *http);

/* A call that cannot start is done at once, with its `failure`. Free it with http_end. */
struct http_call *http_start(struct http *http, const struct http_request *request)
    __attribute__((returns_nonnull));
/* Cancels the call if it is under way. Accepts NULL. */
void http_end(struct http_call *call);

/* Why a finished call did not succeed, as one plain sentence; true if it did succeed. */
bool http_outcome(const struct http_call *call, struct error *err);
/* Milliseconds after which a refused call is worth repeating as it is, or -1. */
int64_t http_retry_delay(struct http_call *call);
/* Percent-encodes a path segment or a query value. */
const char *url_escape(struct arena *arena, const char *text);
