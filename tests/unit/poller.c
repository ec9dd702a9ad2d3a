/* Two sources and a file in one wait. The servers are sockets that the test answers itself. */
#include "tests/support/test.h"

#include "core/source/live/request.h"
#include "core/source/poller.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

/* Longer than the alarm, so a wait that nothing ends is a failure. */
enum { FOREVER_MS = 3600 * 1000, TURN_MS = 10 };

struct server {
    int listener, client;
    struct source *source;
    struct source_request *request;
};

static void close_server(void *opened)
{
    struct server *server = opened;

    source_close(server->source);
    close(server->listener);
    close(server->client);
}

/* Starts a fetch as the user `name`. */
static struct server *ask(struct poller *poller, const char *name, int64_t timeout_ms)
{
    struct server *server = arena_new(test_arena(), struct server);
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    struct source_options options = { .poller = poller, .timeout_ms = timeout_ms };
    socklen_t size = sizeof(address);
    struct error err;

    *server = (struct server){ socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), -1 };
    assert_int_equal(bind(server->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server->listener, 1), 0);
    assert_int_equal(getsockname(server->listener, (struct sockaddr *)&address, &size), 0);
    options.kubeconfig =
        sandbox_file(name, text_of("{current-context: c, contexts: [{name: c, context: {cluster: "
                                   "c, user: u}}], users: [{name: u, user: {as: %s}}], clusters: "
                                   "[{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]}",
                                   name, ntohs(address.sin_port)));
    assert_non_null(server->source = source_open(&options, &err));
    arena_defer(test_arena(), close_server, server);
    server->request = request_fetch(server->source, test_arena(), namespace_target("lab"), "v1");
    assert_false(request_answered(server->request));
    return server;
}

static const char *await_request(struct poller *poller, struct server *server)
{
    char text[4096] = "";

    while ((server->client = accept(server->listener, NULL, NULL)) < 0)
        poller_wait(poller, NULL, 0, TURN_MS);
    while (poll(&(struct pollfd){ server->client, POLLIN }, 1, 0) == 0)
        poller_wait(poller, NULL, 0, TURN_MS);
    assert_true(read(server->client, text, sizeof(text) - 1) > 0);
    return text_of("%s", text);
}

static void answer(const struct server *server, const char *body)
{
    const char *reply =
        text_of("HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n%s", strlen(body), body);

    assert_int_equal(write(server->client, reply, strlen(reply)), strlen(reply));
}

static void await_answer(struct poller *poller, const struct server *server)
{
    while (!request_answered(server->request))
        poller_wait(poller, NULL, 0, FOREVER_MS);
}

static void either_server_or_a_file_ends_the_one_wait(void **state)
{
    struct poller *poller = arena_new(test_arena(), struct poller);
    struct server *first = ask(poller, "ann", FOREVER_MS), *second = ask(poller, "bob", FOREVER_MS);
    int ends[2];

    assert_contains(await_request(poller, first), "Impersonate-User: ann");
    assert_contains(await_request(poller, second), "Impersonate-User: bob");

    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "k", 1), 1);
    poller_wait(poller, ends, 1, FOREVER_MS);
    close(ends[0]);
    close(ends[1]);

    answer(second, "{\"from\": \"second\"}");
    await_answer(poller, second);
    assert_json(second->request->reply, "{from: second}");
    assert_false(request_answered(first->request));
    answer(first, "{\"from\": \"first\"}");
    await_answer(poller, first);
    assert_json(first->request->reply, "{from: first}");
}

static void a_silent_server_takes_no_other_down(void **state)
{
    struct poller *poller = arena_new(test_arena(), struct poller);
    struct server *slow = ask(poller, "ann", FOREVER_MS), *silent;

    await_request(poller, slow);
    silent = ask(poller, "bob", 200);
    await_answer(poller, silent);
    assert_null(silent->request->reply);
    assert_contains(silent->request->error.message, "no response");

    answer(slow, "{\"still\": \"here\"}");
    await_answer(poller, slow);
    assert_json(slow->request->reply, "{still: here}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(either_server_or_a_file_ends_the_one_wait),
        TEST(a_silent_server_takes_no_other_down),
    };

    alarm(300);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
