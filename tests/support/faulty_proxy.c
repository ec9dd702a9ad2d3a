#include "tests/support/faulty_proxy.h"

#include "tests/support/terminal.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FAULTS = 8, CUT_AFTER = 500 };

/* Shared with the processes that serve connections. */
static struct tally {
    atomic_int matches[MOST_FAULTS], outages;
    atomic_bool released;
} * counts;

struct proxy {
    void (*serve)(const struct proxy *proxy, int client);
    const struct fault *faults;
    size_t count;
    int upstream;
};

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){ .sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)port),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static int connect_to(int port)
{
    struct sockaddr_in address = loopback(port);
    int link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (connect(link, (struct sockaddr *)&address, sizeof(address)) == 0)
        return link;
    close(link);
    return -1;
}

void await_port(int port)
{
    int link = -1;

    for (int attempt = 0; attempt < 1500 && (link = connect_to(port)) < 0; attempt++)
        poll(NULL, 0, 20);
    assert_true(link >= 0);
    close(link);
}

void start_in_background(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    terminal_start(80, 24, "%s", arena_vprintf(test_arena(), format, arguments));
    va_end(arguments);
}

static bool receive(int link, struct buf *into)
{
    char bytes[16384];
    ssize_t got = read(link, bytes, sizeof(bytes));

    if (got > 0)
        buf_add(into, bytes, (size_t)got);
    return got > 0;
}

static void transmit(int link, const char *bytes, size_t length)
{
    send(link, bytes, length, MSG_NOSIGNAL);
}

static bool is_whole(const struct buf *request)
{
    const char *text = buf_text(request), *body = strstr(text, "\r\n\r\n"),
               *length = strcasestr(text, "Content-Length:");

    return body &&
           strlen(body + 4) >= (length ? strtoul(length + strlen("Content-Length:"), NULL, 10) : 0);
}

static const struct fault *fault_for(const struct proxy *proxy, const char *request)
{
    for (size_t i = 0; i < proxy->count && !strstr(request, "dryRun"); i++) {
        const struct fault *fault = &proxy->faults[i];
        int seen = starts_with(request, fault->request) ? counts->matches[i]++ - fault->after : -1;

        if (seen >= 0 && (fault->times == 0 || seen < fault->times))
            return fault;
    }
    return NULL;
}

static void spoil(const struct proxy *proxy, int client)
{
    struct buf request = { 0 }, answer = { 0 };
    const struct fault *fault;
    int server;

    while (!is_whole(&request))
        if (!receive(client, &request))
            return;
    fault = fault_for(proxy, buf_text(&request));
    buf_splice(&request, strcspn(buf_text(&request), "\n") + 1, 0, "Connection: close\r\n",
               strlen("Connection: close\r\n"));
    while (fault && fault->mishap == MISHAP_HOLD && !counts->released)
        poll(NULL, 0, 10);
    if (fault && fault->mishap == MISHAP_REPEAT) {
        transmit(server = connect_to(proxy->upstream), request.data, request.length);
        while (receive(server, &answer))
            buf_truncate(&answer, 0);
    }
    if (fault && fault->mishap == MISHAP_REPLY) {
        buf_printf(&answer, "HTTP/1.0 %s", fault->reply);
    } else if (!fault || fault->mishap != MISHAP_STALL) {
        transmit(server = connect_to(proxy->upstream), request.data, request.length);
        while (receive(server, &answer)) {
            if (!fault) {
                transmit(client, answer.data, answer.length);
                buf_truncate(&answer, 0);
            }
        }
    }
    if (fault && fault->mishap == MISHAP_SIGNAL)
        kill((pid_t)strtol(contents_of(sandbox_path("pid")), NULL, 10), fault->signal);
    if (fault && (fault->mishap == MISHAP_STALL || fault->mishap == MISHAP_LOSE_ANSWER))
        receive(client, &request); /* until the client gives up */
    else
        transmit(client, buf_text(&answer),
                 fault && fault->mishap == MISHAP_CUT ? min_size(answer.length - 20, CUT_AFTER)
                                                      : answer.length);
}

static void relay(const struct proxy *proxy, int client)
{
    struct pollfd ends[] = { { client, POLLIN }, { connect_to(proxy->upstream), POLLIN } };
    struct buf bytes = { 0 };

    for (int outages = counts->outages; poll(ends, COUNT_OF(ends), -1) > 0;) {
        size_t from = ends[0].revents ? 0 : 1;

        buf_truncate(&bytes, 0);
        if (!receive(ends[from].fd, &bytes))
            return;
        if (counts->outages == outages)
            transmit(ends[1 - from].fd, bytes.data, bytes.length);
    }
}

static _Noreturn void accept_forever(const struct proxy *proxy, int listener)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        int client = accept(listener, NULL, NULL);

        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            proxy->serve(proxy, client);
            _exit(0);
        }
        close(client);
    }
}

static void stop_proxy(void *pid)
{
    kill(*(const pid_t *)pid, SIGKILL);
    waitpid(*(const pid_t *)pid, NULL, 0);
}

/* Returns its port. */
static int start_proxy(const struct proxy *proxy)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof(address);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    pid_t *child = arena_new(test_arena(), pid_t);

    counts = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size) | listen(listener, 128) |
                         getsockname(listener, (struct sockaddr *)&address, &size),
                     0);
    if ((*child = fork()) == 0)
        accept_forever(proxy, listener);
    close(listener);
    arena_defer(test_arena(), stop_proxy, child);
    return ntohs(address.sin_port);
}

const char *behind_faults(const struct fault *faults, size_t count)
{
    struct proxy proxy = { spoil, faults, count, free_ports() };

    /* kubectl turns TLS into plain HTTP, which is what lets us read and spoil it. */
    start_in_background("kubectl proxy --address 127.0.0.1 --port %d", proxy.upstream);
    await_port(proxy.upstream);
    sandbox_file("proxied",
                 text_of("{current-context: c, contexts: [{name: c, context: {cluster: c}}],\n"
                         " clusters: [{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]}",
                         start_proxy(&proxy)));
    return sandbox_file("gpuadm", "#!/bin/sh\necho $$ >\"$HOME/pid\"\nexec " GPUADM
                                  " --kubeconfig \"$HOME/proxied\" \"$@\"\n");
}

int fault_matches(size_t index)
{
    return counts->matches[index];
}

void release_held_requests(void)
{
    counts->released = true;
}

const char *behind_relay(void)
{
    const char *folder = control_plane_folder();
    struct proxy proxy = { relay, .upstream = (int)control_plane_number("port") };
    json_t *config = parsed(contents_of(text_of("%s/kubeconfig", folder)));

    doc_set(config, "clusters[0].cluster",
            json_pack("{ss ss}", "server", text_of("https://127.0.0.1:%d", start_proxy(&proxy)),
                      "certificate-authority", text_of("%s/tls.crt", folder)));
    return text_of(GPUADM " --kubeconfig %s",
                   sandbox_file("relayed", doc_dump(test_arena(), config)));
}

void relay_lose_connections(void)
{
    counts->outages++;
}
