/* Which nodes to share, and how, so that a number of users get some GPU memory each. */
#pragma once

#include "core/whatif/share.h"

struct seat_request {
    int64_t count;
    int64_t memory; /* in bytes */
};

struct seat_option {
    struct share_request request;
    string_list nodes;    /* none if this method cannot serve them all */
    const char *obstacle; /* then, why not */
    bool changes;         /* false if those nodes have the room already */
    int64_t seats;
    int64_t memory;        /* the least that a seat has, in bytes */
    int64_t pods;          /* that must leave */
    int64_t cards;         /* whole ones, that are given up */
    string_list resources; /* that the users ask for */
    const char *near_miss; /* a smaller profile whose name promises enough; or NULL */
    int64_t near_miss_memory;
};

/*
 * The way by that method that moves the fewest pods, counting first those that could not run
 * elsewhere; and then gives up the fewest whole cards. The nodes and pods must be known. It lives
 * in the operator's arena.
 */
struct seat_option whatif_seats(struct gpu_operator *op, enum share_method method,
                                struct seat_request request);
