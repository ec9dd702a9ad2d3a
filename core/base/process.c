#include "core/base/process.h"

#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 2, SIGNAL_STATUS = 128, ASK_EVERY_MS = 200 };

/* A NULL-ended copy of `list`, followed by the variables in `inherited` that it does not set. */
static char **terminated(struct arena *arena, const string_list *list, char **inherited)
{
    VEC(char *) array = { 0 };

    vec_each(item, list)
        vec_push(arena, &array, arena_strdup(arena, *item));
    for (; inherited && *inherited; inherited++) {
        bool overridden = false;

        vec_each(item, list)
            overridden |= strncmp(*item, *inherited, strcspn(*item, "=") + 1) == 0;
        if (!overridden)
            vec_push(arena, &array, *inherited);
    }
    vec_push(arena, &array, NULL);
    return array.items;
}

/* Closes the pipes. False if it gave up before their end. */
static bool collect(const struct process *process, struct pollfd pipes[STREAMS],
                    struct buf *const sinks[STREAMS])
{
    bool waiting = true;

    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        if (poll(pipes, STREAMS, ASK_EVERY_MS) <= 0 &&
            (waiting = !process->keep_waiting || process->keep_waiting(process->context)))
            continue;
        for (size_t i = 0; i < STREAMS; i++) {
            char chunk[16 * 1024];
            ssize_t got;

            if (pipes[i].fd < 0 || (waiting && !pipes[i].revents))
                continue;
            if (waiting && (got = read(pipes[i].fd, chunk, sizeof(chunk))) > 0) {
                buf_add(sinks[i], chunk, (size_t)got);
            } else {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
        }
    }
    return waiting;
}

/* Returns an errno. The child gets the signals that we ignore or block back to normal. */
static int spawn(const struct process *process, const posix_spawn_file_actions_t *files,
                 pid_t *child)
{
    struct arena scratch = { 0 };
    char **argv = terminated(&scratch, &process->argv, NULL);
    posix_spawnattr_t attributes;
    sigset_t signals;
    int problem;

    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (process->input ? POSIX_SPAWN_SETSID : 0));
    problem = posix_spawnp(child, text_or(argv[0], ""), files, &attributes, argv,
                           terminated(&scratch, &process->environment, environ));
    posix_spawnattr_destroy(&attributes);
    arena_release(&scratch);
    return problem;
}

/* A descriptor from which the text can be read, or -1. */
static int pipe_holding(const char *text)
{
    int ends[2];
    bool written;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    written = strlen(text) < PIPE_BUF && write(ends[1], text, strlen(text)) >= 0;
    close(ends[1]);
    if (!written)
        close(ends[0]);
    return written ? ends[0] : -1;
}

bool program_is_installed(struct arena *arena, const char *program)
{
    string_list folders = strings_split(arena, text_or(getenv("PATH"), ""), ':');

    vec_each(folder, &folders)
        if (access(arena_printf(arena, "%s/%s", text_or(*folder, "."), program), X_OK) == 0)
            return true;
    return false;
}

bool process_run(struct process *process, struct error *err)
{
    struct buf *const sinks[STREAMS] = { process->output, process->messages };
    struct pollfd pipes[STREAMS];
    int ends[STREAMS][2] = { { -1, -1 }, { -1, -1 } }, problem = 0, status = 0;
    posix_spawn_file_actions_t files;
    pid_t child = -1;
    bool awaited;
    int input = process->input ? pipe_holding(process->input) : -1;

    posix_spawn_file_actions_init(&files);
    if (process->reports_only)
        posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    else if (!process->interactive)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = 0; i < STREAMS; i++) {
        if (sinks[i] && pipe2(ends[i], O_CLOEXEC) != 0)
            problem = errno;
        else if (sinks[i])
            posix_spawn_file_actions_adddup2(&files, ends[i][1], STDOUT_FILENO + i);
        pipes[i] = (struct pollfd){ .fd = ends[i][0], .events = POLLIN };
    }
    problem = problem ? problem : spawn(process, &files, &child);
    posix_spawn_file_actions_destroy(&files);
    if (input >= 0)
        close(input);
    for (int i = 0; i < STREAMS; i++)
        if (ends[i][1] >= 0)
            close(ends[i][1]);
    awaited = collect(process, pipes, sinks);
    if ((errno = problem))
        return file_failure(err, "run", process->argv.items[0]);
    if (!awaited)
        kill(child, SIGKILL);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
    return awaited ||
           fail(err, ERROR_INTERRUPTED, "cancelled while waiting for %s", process->argv.items[0]);
}
