#include "tui/cli/detached.h"

#include "core/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void be_child(const char *(*work)(void *), void *context, int result)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    bool ok = nothing >= 0 && setsid() >= 0;

    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        ok = ok && dup2(nothing, stream) >= 0;
    _exit(ok && dprintf(result, "%s", work(context)) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* True if the writer closed the pipe in time. */
static bool read_until(int source, int64_t deadline, struct buf *text)
{
    for (int64_t left; (left = deadline - clock_ticks()) > 0;) {
        char chunk[4096];
        ssize_t got;

        if (poll(&(struct pollfd){ .fd = source, .events = POLLIN }, 1, (int)left) <= 0)
            continue;
        if ((got = read(source, chunk, sizeof(chunk))) <= 0)
            return got == 0;
        buf_add(text, chunk, (size_t)got);
    }
    return false;
}

const char *detached_text(struct arena *arena, const char *(*work)(void *context), void *context,
                          int64_t limit_ms)
{
    struct buf text = { 0 };
    int ends[2], status = -1;
    const char *result;
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    if ((child = fork()) == 0)
        be_child(work, context, ends[1]);
    close(ends[1]);
    if (child > 0 && !read_until(ends[0], clock_ticks() + limit_ms, &text)) {
        /* The child itself first: it may not lead its group yet. */
        kill(child, SIGKILL);
        kill(-child, SIGKILL);
    }
    close(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    result = buf_finish(&text, arena);
    return status == 0 ? result : NULL;
}
