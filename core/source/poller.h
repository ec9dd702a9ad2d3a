/* One wait for several HTTP clients, each with its own server and credentials, and for files. */
#pragma once

#include <curl/curl.h>
#include <stddef.h>

struct poller_client {
    /* Before each wait: returns `timeout_ms`, or less if the client has something due sooner. */
    int (*prepare)(struct poller_client *client, int timeout_ms);
    /* A transfer of any client has ended. */
    void (*transfer_ended)(struct poller_client *client, CURL *transfer, CURLcode result);
    /* After each wait. */
    void (*check)(struct poller_client *client);
    struct poller_client *next;
};

/* Zeroed, it has no clients. It holds nothing that needs freeing once the last has left. */
struct poller {
    CURLM *multi; /* clients add their transfers to this */
    struct poller_client *clients;
};

/* The client is borrowed until it leaves, which it must do after removing its transfers. */
void poller_join(struct poller *poller, struct poller_client *client);
void poller_leave(struct poller *poller, struct poller_client *client);

/*
 * Waits until there is news for a client, one of the files is readable, a signal comes or the time
 * is up, and moves every transfer on. A NULL poller has no clients.
 */
void poller_wait(struct poller *poller, const int *files, size_t file_count, int timeout_ms);
