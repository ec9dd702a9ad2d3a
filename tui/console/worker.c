#include "tui/console/worker.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Without a function, it says that the work has ended. */
struct request {
    worker_function *function;
    void *context;
};

static _Thread_local bool is_worker_thread;

/* Both ends are ours, so only a signal can get in the way. */
static void send_request(int file, struct request request)
{
    while (write(file, &request, sizeof(request)) < 0)
        if (errno != EINTR)
            abort();
}

static struct request receive_request(int file)
{
    struct request request = { 0 };

    while (read(file, &request, sizeof(request)) < 0)
        if (errno != EINTR)
            abort();
    return request;
}

static void *run(void *context)
{
    const struct worker *worker = context;

    is_worker_thread = true;
    worker->work(worker->context);
    send_request(worker->far_end, (struct request){ 0 });
    return NULL;
}

static void become_idle(struct worker *worker)
{
    close(worker->file);
    close(worker->far_end);
    *worker = (struct worker){ 0 };
}

bool worker_start(struct worker *worker, worker_function *work, void *context)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *worker = (struct worker){ true, ends[0], ends[1], .work = work, .context = context };
    if (pthread_create(&worker->thread, NULL, run, worker) != 0)
        become_idle(worker);
    return worker->busy;
}

void worker_attend(struct worker *worker, int timeout_ms)
{
    struct request request;

    if (!worker->busy || poll(&(struct pollfd){ worker->file, POLLIN }, 1, timeout_ms) <= 0)
        return;
    request = receive_request(worker->file);
    if (request.function) {
        request.function(request.context);
        send_request(worker->file, request);
    } else {
        pthread_join(worker->thread, NULL);
        become_idle(worker);
    }
}

void worker_ask(struct worker *worker, worker_function *function, void *context)
{
    if (!is_worker_thread) {
        function(context);
        return;
    }
    send_request(worker->far_end, (struct request){ function, context });
    receive_request(worker->far_end);
}
