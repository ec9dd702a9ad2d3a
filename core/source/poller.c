#include "core/source/poller.h"

#include "core/base/alloc.h"

#include <poll.h>
#include <stdlib.h>

void poller_join(struct poller *poller, struct poller_client *client)
{
    if (!poller->clients)
        poller->multi = curl_multi_init();
    client->next = poller->clients;
    poller->clients = client;
}

void poller_leave(struct poller *poller, struct poller_client *client)
{
    struct poller_client **link = &poller->clients;

    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    if (poller->clients)
        return;
    curl_multi_cleanup(poller->multi);
    poller->multi = NULL;
}

/* Without a client, libcurl and its TLS library need not even be started. */
static void wait_for_files(const int *files, size_t count, int timeout_ms)
{
    struct pollfd *waits = xcalloc(count, sizeof(*waits));

    for (size_t i = 0; i < count; i++)
        waits[i] = (struct pollfd){ .fd = files[i], .events = POLLIN };
    poll(waits, count, timeout_ms);
    free(waits);
}

static void wait_for_transfers(CURLM *multi, const int *files, size_t count, int timeout_ms)
{
    struct curl_waitfd *waits = xcalloc(count, sizeof(*waits));

    for (size_t i = 0; i < count; i++)
        waits[i] = (struct curl_waitfd){ .fd = files[i], .events = CURL_WAIT_POLLIN };
    curl_multi_poll(multi, waits, (unsigned)count, timeout_ms, NULL);
    free(waits);
}

void poller_wait(struct poller *poller, const int *files, size_t file_count, int timeout_ms)
{
    const CURLMsg *message;
    int count;

    if (!poller || !poller->clients) {
        wait_for_files(files, file_count, timeout_ms);
        return;
    }
    for (struct poller_client *client = poller->clients; client; client = client->next)
        timeout_ms = client->prepare(client, timeout_ms);
    wait_for_transfers(poller->multi, files, file_count, timeout_ms);
    curl_multi_perform(poller->multi, &count);
    while ((message = curl_multi_info_read(poller->multi, &count))) {
        /* The message goes when its transfer is removed. */
        CURLMsg ended = *message;

        for (struct poller_client *client = poller->clients; client; client = client->next)
            client->transfer_ended(client, ended.easy_handle, ended.data.result);
    }
    for (struct poller_client *client = poller->clients; client; client = client->next)
        client->check(client);
}
