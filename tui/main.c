#include "tui/batch/batch.h"
#include "tui/console/console.h"

#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>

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

static enum exit_status run(struct arena *arena, const string_list *words, bool utf8)
{
    struct output output = { .plain_symbols = !utf8 };
    struct call call;
    struct error err;
    bool ok = call_parse(arena, words, &call, &err);

    output.format = format_parse(values_text(&call.options, "output"));
    if (!ok || !theme_load(values_text(&call.options, "theme"), &output.theme, &err)) {
        call_explain(&call, &err);
        return batch_fail(&output, &err);
    }
    if (values_switch(&call.options, "version", false)) {
        puts("gpuadm " GPUADM_VERSION);
        return EXIT_DONE;
    }
    if (!call.command && !values_switch(&call.options, "batch", false))
        return console_run(&call, &output.theme, !utf8, &err) ? EXIT_DONE
                                                              : batch_fail(&output, &err);
    return batch_run(&call, &output);
}

int main(int argc, char **argv)
{
    struct arena arena = { 0 };
    string_list words = { 0 };
    enum exit_status status;

    /* A reader that goes away must not end a commit half way. */
    signal(SIGPIPE, SIG_IGN);
    for (int i = 1; i < argc; i++)
        vec_push(&arena, &words, argv[i]);
    status = run(&arena, &words, adopt_locale());
    arena_release(&arena);
    return (int)status;
}
