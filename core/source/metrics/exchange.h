/*
 * The requests behind one answer. Code that needs several replies asks for each of them every time
 * it runs, and gives up for now if one is missing; so it never waits.
 */
#pragma once

#include "core/base/map.h"
#include "core/source/live/http.h"

struct reply {
    bool done;
    long status;
    struct error error; /* ERROR_NONE for a success */
    struct buf body;
    struct http_call *call;
    bool was_repeated;
    bool was_read; /* for its reader to set */
};

/* Zeroed, it is empty. */
struct exchange {
    struct arena arena;
    MAP(struct reply *) replies;
    size_t under_way;
    bool out_of_time; /* set it, and every request that has not ended fails */
};

/* Starts a GET unless it has been started, or too many are under way. NULL until it has ended. */
struct reply *exchange_get(struct exchange *exchange, struct http *http, const char *path);
/* Takes in the replies that have come. Call it before asking again. */
void exchange_collect(struct exchange *exchange);
/* Whether there are any to take in. */
bool exchange_has_news(const struct exchange *exchange);
/* Ends what is under way. Its arena stays. */
void exchange_cancel(struct exchange *exchange);
/* Leaves it empty. */
void exchange_release(struct exchange *exchange);
