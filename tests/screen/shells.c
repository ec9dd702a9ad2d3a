/* The completion scripts, in real shells on a terminal. */
#include "tests/support/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#define HOSTILE "x $(touch ran);`touch ran` 'q\" \\*:!"

/*
 * The shell's gpuadm notes the words of each line that is entered. It passes questions on to the
 * real one, with patience enough for a busy machine.
 */
static struct terminal *start_shell(const char *shell, const char *options, const char *loading)
{
    const char *path = sandbox_file(
        "bin/gpuadm",
        text_of("#!/bin/sh\ncase $1 in __complete | completion) exec '%s/" GPUADM "' \"$@\"; esac\n"
                "printf 'got'; printf ' [%%s]' \"$@\"; echo .\n",
                getcwd(arena_alloc(test_arena(), 4096, 1), 4096)));
    struct terminal *terminal;

    need_program(shell);
    sandbox_file("my dump.yaml",
                 text_of("{apiVersion: v1, kind: Node, metadata: {name: %s}}",
                         doc_dump(test_arena(), arena_json(test_arena(), json_string(HOSTILE)))));
    terminal = terminal_start(200, 50, "env -C %s 'PATH=%.*s:%s' TERM=xterm %s %s",
                              sandbox_path(""), (int)(strlen(path) - strlen("/gpuadm")), path,
                              getenv("PATH"), shell, options);
    press(terminal, text_of("%s; printf 'load%%s\\n' ed<Enter>", loading));
    await_text(terminal, "loaded");
    return terminal;
}

static void expect_words(struct terminal *terminal, const char *keys, const char *words)
{
    press(terminal, text_of("gpuadm --request-timeout=5m %s<Enter>", keys));
    await_text(terminal, text_of("got [--request-timeout=5m] %s.", words));
}

static void complete_lines(struct terminal *terminal)
{
    expect_words(terminal, "--demo tolera<Tab>ad<Tab>a1<Tab>--eff<Tab>NoE<Tab>",
                 "[--demo] [toleration] [add] [a100] [--effect] [NoExecute]");
    expect_words(terminal, "--output=ya<Tab>top", "[--output=yaml] [top]");
    expect_words(terminal, "--demo why po<Tab>sp<Tab>", "[--demo] [why] [pod/speech-lab-0]");
    expect_words(terminal, "--demo node taint a100-1 habana.ai/gaudi:No<Tab>",
                 "[--demo] [node] [taint] [a100-1] [habana.ai/gaudi:NoSchedule]");
    expect_words(terminal, "apply -f my<Tab>", "[apply] [-f] [my dump.yaml]");
    expect_words(terminal, "--from=my<Tab>node show x<Tab>",
                 "[--from=my dump.yaml] [node] [show] [" HOSTILE "]");
    expect_words(terminal, "--demo simulate fit --size X\\ L<Tab>",
                 "[--demo] [simulate] [fit] [--size] [X Large]");
    assert_int_not_equal(access(sandbox_path("ran"), F_OK), 0);
}

static void bash_completes(void **state)
{
    complete_lines(start_shell("bash", "--norc --noprofile", "eval \"$(gpuadm completion bash)\""));
}

static void zsh_completes(void **state)
{
    complete_lines(start_shell(
        "zsh", "-f", "autoload compinit; compinit -u -D; eval \"$(gpuadm completion zsh)\""));
}

static void zsh_loads_it_from_its_path(void **state)
{
    sandbox_file("functions/_gpuadm", expect(0, gpuadm("completion zsh")).out);
    expect_words(start_shell("zsh", "-f", "fpath+=~/functions; autoload compinit; compinit -u -D"),
                 "und<Tab>", "[undo]");
}

static void fish_completes(void **state)
{
    /* Without this folder, fish starts to read every man page in the background. */
    sandbox_file(".local/share/fish/generated_completions/none", "");
    complete_lines(start_shell("fish", "--no-config", "gpuadm completion fish | source"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(bash_completes),
        TEST(zsh_completes),
        TEST(zsh_loads_it_from_its_path),
        TEST(fish_completes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
