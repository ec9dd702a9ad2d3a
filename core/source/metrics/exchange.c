#include "core/source/metrics/exchange.h"

enum { MOST_UNDER_WAY = 8 };

static void end_call(struct exchange *exchange, struct reply *reply)
{
    exchange->under_way -= reply->call != NULL;
    http_end(reply->call);
    reply->call = NULL;
}

static void take_outcome(struct exchange *exchange, struct reply *reply)
{
    struct http_call *call = reply->call;

    /* A server may have closed the connection that was kept for us. */
    if (call->failure.code == ERROR_NO_REPLY && call->repeatable && !reply->was_repeated) {
        reply->was_repeated = true;
    } else {
        reply->done = true;
        reply->status = call->failure.code ? 0 : call->status;
        http_outcome(call, &reply->error);
        reply->body = call->body;
        call->body = (struct buf){ 0 };
    }
    end_call(exchange, reply);
}

static struct reply *reply_for(struct exchange *exchange, const struct http *http, const char *path)
{
    struct buf key = { 0 };
    struct reply **reply;

    buf_printf(&key, "%s %s", http->credentials.config.server, path);
    if (!(reply = map_get(&exchange->replies, buf_text(&key)))) {
        reply = map_put(&exchange->arena, &exchange->replies, buf_finish(&key, &exchange->arena));
        *reply = arena_new(&exchange->arena, struct reply);
    }
    buf_release(&key);
    return *reply;
}

struct reply *exchange_get(struct exchange *exchange, struct http *http, const char *path)
{
    struct reply *reply = reply_for(exchange, http, path);

    if (!reply->done && exchange->out_of_time) {
        end_call(exchange, reply);
        reply->done = true;
        error_set(&reply->error, ERROR_INTERRUPTED, "", "no answer came in time");
    }
    if (!reply->done && !reply->call && exchange->under_way < MOST_UNDER_WAY) {
        reply->call = http_start(http, &(struct http_request){ .path = path, .accept = "*/*" });
        exchange->under_way++;
    }
    return reply->done ? reply : NULL;
}

void exchange_collect(struct exchange *exchange)
{
    vec_each(reply, &exchange->replies)
        if ((*reply)->call && (*reply)->call->done)
            take_outcome(exchange, *reply);
}

bool exchange_has_news(const struct exchange *exchange)
{
    vec_each(reply, &exchange->replies)
        if ((*reply)->call && (*reply)->call->done)
            return true;
    return false;
}

void exchange_cancel(struct exchange *exchange)
{
    vec_each(reply, &exchange->replies) {
        end_call(exchange, *reply);
        buf_release(&(*reply)->body);
    }
}

void exchange_release(struct exchange *exchange)
{
    exchange_cancel(exchange);
    arena_release(&exchange->arena);
    *exchange = (struct exchange){ 0 };
}
