/* What the hidden command offers. tests/screen/shells.c types into the shells themselves. */
#include "tests/support/fixtures.h"

#include "core/base/file.h"
#include "core/base/words.h"
#include "tui/cli/complete.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* A busy machine must not make a source seem silent. */
#define PATIENT "--request-timeout 5m "

/* The offered words and the directive, on one line. */
static const char *offers(const char *line)
{
    struct run run = expect(0, gpuadm("__complete -- " PATIENT "%s", line));
    string_list lines = strings_split(test_arena(), trimmed(test_arena(), run.out), '\n');

    assert_string_equal(run.err, "");
    vec_each(offer, &lines)
        *offer = arena_strndup(test_arena(), *offer, strcspn(*offer, "\t"));
    return strings_join(test_arena(), &lines, " ");
}

#define assert_offers(line, words) assert_string_equal(offers(line), words)

static void commands_flags_and_choices(void **state)
{
    assert_offers("tol", "toleration :4");
    assert_offers("--demo -n x determined pool ''", "list add edit remove :4");
    assert_offers("toleration add a100 --e", "--effect --emit :4");
    assert_offers("toleration add a100 --effect No", "None NoSchedule NoExecute :4");
    assert_offers("toleration add a100 --effect=NoE", "NoExecute :4");
    assert_offers("profile edit a --enabled=", "true false :4");
    assert_offers("profile edit a --description --d", ":4");
    assert_offers("-o y", "yaml :4");
    assert_offers("--allow would-e", "would-evict :4");
    assert_offers("--theme li", "light :4");
    assert_offers("help determined p", "pool :4");
    assert_offers("completion ''", "bash zsh fish :4");
    assert_offers("nonsense --nonsense=", ":4");
    assert_offers("__", ":4");
    assert_contains(gpuadm("__complete -- und").out, "undo\tUndo a change");
    assert_lacks(expect(0, gpuadm("help")).out, "__complete");
}

static void paths_are_left_to_the_shell(void **state)
{
    assert_offers("apply -f ''", ":0");
    assert_offers("--from=du", ":0");
    assert_offers("snapshot ''", ":0");
    assert_offers("--theme ./", ":0");
}

static void names_come_from_the_demo_which_is_not_copied_for_it(void **state)
{
    assert_offers("--demo profile show a", "a100 :4");
    assert_offers("--demo toleration remove gaudi ''", "habana.ai/guadi :4");
    assert_offers("--demo node untaint gaudi-1 ''", "habana.ai/gaudi :4");
    assert_offers("--demo node cordon a100-1 a100-", "a100-2 a100-3 :4");
    assert_offers("--demo -n vi", "vision :4");
    assert_offers("--demo why ray", "raycluster/ rayjob/ rayservice/ :6");
    assert_offers("--demo why pod/sp", "pod/speech-lab-0 :4");
    assert_offers("--demo why pod/vision/s", "pod/vision/segmenter-0 :4");
    assert_offers("--demo -n vision why pod/s", "pod/segmenter-0 :4");
    assert_offers("--demo -n vision simulate fit --profile h", "h100 :4");
    assert_offers("--demo profile create --identifier habana.ai/", "habana.ai/gaudi :4");
    assert_false(is_folder(sandbox_path("state")));
}

static void names_and_entries_follow_changes(void **state)
{
    expect(0, gpuadm("--demo profile duplicate a100 --name a200"));
    expect(0, gpuadm("--demo profile disable a200"));
    expect(0, gpuadm("--demo undo"));
    assert_offers("--demo profile show a", "a100 a200 :4");
    assert_offers("history ''", "3 2 1 :4");
    assert_offers("undo ''", "3 1 :4");
}

/* Otherwise a shell, which loads only `kinds`, would offer less than a dialog. */
static void every_field_says_where_its_values_come_from(void **state)
{
    struct error err;
    struct source *whole = source_open(&(struct source_options){ .demo = true }, &err);
    const struct command *command;
    size_t compared = 0;

    assert_true(source_load(whole, KINDS_ALL, &err));
    for (size_t i = 0; (command = command_at(i)); i++) {
        size_t dependent = 0;

        for (const struct field *field = command->form; field && field->name; field++) {
            struct cluster *part = cluster_fork(test_arena(), &whole->cluster);
            string_list all, some;

            dependent += (field->flags & FIELD_DEPENDENT) != 0;
            if (!field->suggest)
                continue;
            for (enum kind_id id = 0; id < KIND_COUNT; id++)
                if (!(field->kinds & KIND_BIT(id)))
                    cluster_fill(part, id, &(struct object_set){ 0 });
            all = field->suggest(test_arena(), &whole->cluster);
            some = field->suggest(test_arena(), part);
            assert_string_equal(words_join(test_arena(), &some), words_join(test_arena(), &all));
            compared += all.count > 0;
        }
        assert_int_equal(dependent, command->suggest != NULL);
    }
    assert_true(compared > 0);
    source_close(whole);
}

/* As the prompt does it, without a source: each command's flags, and its operands in turn. */
static void whatever_is_offered_is_read_back(void **state)
{
    struct error err;
    struct source *demo = source_open(&(struct source_options){ .demo = true }, &err);
    const struct command *command;

    assert_true(source_load(demo, KINDS_ALL, &err));
    for (size_t i = 0; (command = command_at(i)); i++) {
        for (const struct field *field = command->form; field && field->name; field++) {
            string_list words = strings_split(test_arena(), command->name, ' '), found;
            struct call call;

            for (const struct field *before = command->form; before < field; before++)
                if (before->flags & field->flags & FIELD_OPERAND)
                    vec_push(test_arena(), &words, before->choices ? before->choices[0] : "a100");
            if (!(field->flags & FIELD_OPERAND))
                vec_push(test_arena(), &words, field_title(test_arena(), field));
            vec_push(test_arena(), &words, "");
            found = complete_words(test_arena(), &words, &demo->cluster);
            vec_each(word, &found) {
                words.items[words.count - 1] = *word;
                if (**word != '-' && !call_parse(test_arena(), &words, &call, &err))
                    fail_test("%s: %s", words_join(test_arena(), &words), err.message);
            }
        }
    }
    source_close(demo);
}

static void files_of_any_size_are_searched_whole(void **state)
{
    struct buf nodes = { 0 };

    for (int i = 0; i < 700; i++)
        buf_printf(&nodes, "---\n{apiVersion: v1, kind: Node, metadata: {name: n%d}}\n", i);
    buf_printf(&nodes, "---\n%s",
               pod_yaml("web", NULL, "containers: [{name: app}, {name: proxy}]", ""));
    sandbox_file("my dump.yaml", buf_finish(&nodes, test_arena()));
    assert_offers("--from '~/my dump.yaml' node show n699", "n699 :4");
    assert_offers("--from '~/my dump.yaml' pod logs lab/", "lab/web :4");
    assert_offers("--from '~/my dump.yaml' pod logs web -c ''", "app proxy :4");
    assert_offers("--from missing node show ''", ":4");
}

static void words_that_a_shell_could_act_on_are_quoted_or_left_out(void **state)
{
    const char *path = yaml_file("{apiVersion: v1, kind: Node, metadata: {name: 'x $(id)'}}",
                                 "{apiVersion: v1, kind: Node, metadata: {name: \"x\\e[2J\\ny\"}}",
                                 "{apiVersion: v1, kind: Node, metadata: {name: x1}}");
    const char *line = text_of(PATIENT "--from %s node show", path);

    assert_string_equal(gpuadm("__complete -- %s x", line).out, "x $(id)\nx1\n:4\n");
    assert_string_equal(gpuadm("__complete --plain -- %s x", line).out, "x1\n:4\n");
    assert_string_equal(gpuadm("__complete --line 'gpuadm %s x' --replacing x", line).out,
                        "x\\ \\$\\(id\\)\nx1\n:4\n");
    assert_string_equal(gpuadm("__complete --line 'gpuadm %s \"x' --replacing x", line).out,
                        "x1\n:4\n");
}

static const char *kubeconfig_for(int port, const char *user)
{
    return sandbox_file(
        "kubeconfig",
        text_of("current-context: gone\nusers: [{name: u, user: {%s}}]\n"
                "clusters: [{name: c, cluster: {server: 'https://127.0.0.1:%d'}}]\n"
                "contexts: [{name: east, context: {cluster: c, user: u}}, {name: west}]\n",
                user, port));
}

/* It takes connections, and never says a word. */
static int silent_server(int *port)
{
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t size = sizeof(address);
    int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_int_equal(bind(server, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server, 16), 0);
    assert_int_equal(getsockname(server, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return server;
}

static void a_silent_server_or_login_gives_no_names_and_no_message(void **state)
{
    int port, server = silent_server(&port);
    const char *plugin =
        sandbox_file("login", text_of("#!/bin/sh\necho Password: >&2\nsleep 60\ntouch %s\n",
                                      sandbox_path("late")));
    const char *const users[] = {
        "token: t",
        text_of("exec: {apiVersion: client.authentication.k8s.io/v1, command: %s}", plugin),
    };

    for (size_t i = 0; i < COUNT_OF(users); i++) {
        struct run run =
            expect(0, gpuadm("__complete -- --kubeconfig %s --context east node show ''",
                             kubeconfig_for(port, users[i])));

        assert_string_equal(run.out, ":4\n");
        assert_string_equal(run.err, "");
    }
    assert_int_not_equal(access(sandbox_path("late"), F_OK), 0);
    assert_offers("--kubeconfig ~/kubeconfig --context ''", "east west :4");
    close(server);
}

static void the_prompt_gets_whole_words_and_no_options(void **state)
{
    static const struct cluster nothing;
    string_list words = strings_split(test_arena(), "toleration add a --e", ' ');
    string_list found = complete_words(test_arena(), &words, &nothing);

    assert_string_equal(words_join(test_arena(), &found), "--effect");
    words.items[3] = "--effect=P";
    found = complete_words(test_arena(), &words, &nothing);
    assert_string_equal(words_join(test_arena(), &found), "--effect=PreferNoSchedule");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(commands_flags_and_choices),
        TEST(paths_are_left_to_the_shell),
        TEST(names_come_from_the_demo_which_is_not_copied_for_it),
        TEST(names_and_entries_follow_changes),
        TEST(every_field_says_where_its_values_come_from),
        TEST(whatever_is_offered_is_read_back),
        TEST(files_of_any_size_are_searched_whole),
        TEST(words_that_a_shell_could_act_on_are_quoted_or_left_out),
        TEST(a_silent_server_or_login_gives_no_names_and_no_message),
        TEST(the_prompt_gets_whole_words_and_no_options),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
