/* Fills one kind's store from a server by paged lists and, if asked, keeps it current by watching.
 */
#pragma once

#include "core/encoding/json_stream.h"
#include "core/source/live/http.h"

enum list_watch_state { WATCH_IDLE, WATCH_LISTING, WATCH_OPEN };

/* Set the first group of fields, and zero the rest. */
struct list_watch {
    struct source *source;
    struct http *http;
    enum kind_id kind;
    const string_list *fallbacks;  /* the namespaces to try if the kind is forbidden cluster-wide */
    struct list_watch *namespaces; /* whose list adds the user's projects to those */
    struct list_watch *policies;   /* whose list says where KIND_GPU_CONFIG is */

    bool follow;
    enum list_watch_state state;
    struct error trouble; /* why the store may be out of date; ERROR_NONE if it is not */

    struct http_call *call, *next_page;
    size_t consumed; /* bytes of the call's body that have been parsed */
    struct json_stream stream;
    struct object_set listed;
    char *page_token, *next_token, *resource_version;
    size_t first_version; /* of the kind's versions, the first that has not been found missing */
    size_t scope;         /* 0 for the whole cluster, else 1 + the index in `scopes` */
    string_list scopes;   /* empty while the projects are awaited */
    const char *home;     /* the one namespace of KIND_GPU_CONFIG, once that is known */
    struct arena arena;   /* holds `scopes` and `home` */
    struct error refusal; /* of the whole cluster */
    bool some_allowed, listed_page;
    int64_t due, started;        /* in clock_ticks */
    unsigned failures, attempts; /* in a row, and within the present list */
};

/* Starts over with a list, dropping whatever is under way. */
void list_watch_restart(struct list_watch *watch);
/* Does a slice of work; true if more could be done at once. */
bool list_watch_step(struct list_watch *watch);
void list_watch_release(struct list_watch *watch);
