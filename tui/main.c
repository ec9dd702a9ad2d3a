#include "forms/general_forms.h"
#include "tui/batch/batch.h"
#include "tui/console/console.h"

#include <ctype.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Whether the user's terminal speaks UTF-8. Either way we need a UTF-8 locale to measure text. */
static bool adopt_locale(void)
{
    const char *name =
        text_or(getenv("LC_ALL"), text_or(getenv("LC_CTYPE"), text_or(getenv("LANG"), "")));

    if (setlocale(LC_CTYPE, "") && streq(nl_langinfo(CODESET), "UTF-8"))
        return true;
    /* SSH passes on locale names that the server may not have installed. */
    return setlocale(LC_CTYPE, "C.UTF-8") &&
           (strcasestr(name, "utf-8") || strcasestr(name, "utf8"));
}

/* The fonts of these lack most of our symbols, whatever the locale says. */
static bool terminal_is_plain(void)
{
    const char *type = text_or(getenv("TERM"), "");

    return streq(type, "linux") || (starts_with(type, "vt") && isdigit((unsigned char)type[2]));
}

/* A closed one would be taken by our next socket or file, which would then get our output. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

static bool opens_console(const struct call *call)
{
    return !call->command && !values_switch(&call->options, "batch", false);
}

/* A typo in the settings, which only change the look, must not stop a script. */
static bool configure(const struct call *call, struct settings *settings, struct error *err)
{
    const char *theme = values_text(&call->options, "theme");

    if (!settings_load(call->arena, settings, err)) {
        if (opens_console(call))
            return false;
        print_message("warning: %s", err->message);
    }
    return !theme || theme_load(theme, &settings->theme, err);
}

/* The setting describes the user's own cluster, so the demo does without it. */
static bool adopt_scheduler_config(struct call *call, const char *path, struct error *err)
{
    return !path || values_text(&call->options, "scheduler-config") ||
           values_switch(&call->options, "demo", false) ||
           values_add(call->arena, &call->options, form_field(option_form, "scheduler-config"),
                      path, err);
}

static enum exit_status run(struct arena *arena, const string_list *words)
{
    struct settings settings = settings_new(arena, !adopt_locale() || terminal_is_plain());
    struct output output = { 0 };
    struct call call;
    struct error err;
    bool ok = call_parse(arena, words, &call, &err);

    output.format = format_parse(values_text(&call.options, "output"));
    if (!ok) {
        call_explain(&call, &err);
        return batch_fail(&output, &err);
    }
    if (values_switch(&call.options, "version", false)) {
        puts("gpuadm " GPUADM_VERSION);
        return EXIT_DONE;
    }
    if (!configure(&call, &settings, &err) ||
        !adopt_scheduler_config(&call, settings.scheduler_config, &err))
        return batch_fail(&output, &err);
    call.configured_metrics = settings.metrics;
    if (opens_console(&call))
        return console_run(&call, &settings, &err) ? EXIT_DONE : batch_fail(&output, &err);
    output.theme = settings.theme;
    output.plain_symbols = settings.plain_symbols;
    return batch_run(&call, &output);
}

int main(int argc, char **argv)
{
    struct arena arena = { 0 };
    string_list words = { 0 };
    enum exit_status status;

#ifdef M_TOP_PAD
    /* Growing the heap in small steps costs a short command a millisecond. */
    mallopt(M_TOP_PAD, 4 * 1024 * 1024);
#endif
    occupy_closed_streams();
    /* A reader that goes away must not end a commit half way. */
    signal(SIGPIPE, SIG_IGN);
    for (int i = 1; i < argc; i++)
        vec_push(&arena, &words, argv[i]);
    status = run(&arena, &words);
#ifdef GPUADM_QUICK_EXIT
    /* We and the TLS libraries would take milliseconds to free what the system is about to. */
    fflush(NULL);
    _Exit((int)status);
#endif
    arena_release(&arena);
    return (int)status;
}
