/* A second thread for one piece of work at a time. All but worker_ask is for the first thread. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef void worker_function(void *context);

/* Zeroed, it is idle and holds nothing. */
struct worker {
    bool busy; /* from worker_start until worker_attend has seen the work end */
    int file;  /* while busy: readable when worker_attend has something to do */

    int far_end;
    pthread_t thread;
    worker_function *work;
    void *context;
};

/* The worker must be idle. False, with nothing started, if the system has no thread to spare. */
bool worker_start(struct worker *worker, worker_function *work, void *context);
/* Waits this long at most (-1 for no limit) for the work to end or to ask for something. */
void worker_attend(struct worker *worker, int timeout_ms);
/* From either thread: runs `function` on the first one, while the work stands still. */
void worker_ask(struct worker *worker, worker_function *function, void *context);
