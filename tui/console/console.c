#include "tui/console/console.h"

#include "core/source/poller.h"
#include "tui/cli/session.h"
#include "tui/console/frame.h"
#include "tui/console/header.h"
#include "tui/console/panels/panels.h"
#include "tui/console/query.h"
#include "tui/report/invocation.h"

#include <stdlib.h>
#include <unistd.h>

enum { FRAME_MS = 100, GRACE_MS = 8 };

void console_say(struct console *console, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(console->message.message, sizeof(console->message.message), format, arguments);
    va_end(arguments);
    console->message.code = ERROR_NONE;
}

void console_complain(struct console *console, const struct error *err)
{
    console->message = *err;
}

bool console_has_loaded(struct console *console, kind_set kinds)
{
    source_follow(console->source, kinds);
    return cluster_has_loaded(&console->source->cluster, kinds);
}

void *panel_push(struct console *console, const struct panel_type *type, size_t size)
{
    struct arena arena = { 0 };
    struct panel *panel = arena_alloc(&arena, 1, size);

    if (!type->concurrent)
        console_source(console);
    *panel = (struct panel){ type, arena, console->top };
    hotspots_clear(&console->hotspots);
    return console->top = panel;
}

static void close_top(struct console *console)
{
    struct panel *panel = console->top;

    if (panel->below && !panel->below->type->concurrent)
        console_source(console);
    console->top = panel->below;
    panel->below = console->closed;
    console->closed = panel;
    hotspots_clear(&console->hotspots);
}

void panel_pop(struct console *console, struct panel *panel, int unused)
{
    const struct panel_type *type = console->top->type;

    (void)panel, (void)unused;
    if (type->may_close && !type->may_close(console, console->top))
        return;
    if (console->top->below)
        close_top(console);
}

static void free_closed(struct console *console)
{
    for (struct panel *panel; (panel = console->closed);) {
        console->closed = panel->below;
        if (panel->type->release)
            panel->type->release(panel);
        arena_release(&panel->arena);
    }
}

void open_view_of(struct console *console, const struct view_type *view, const string_list *words,
                  const char *title)
{
    while (console->top)
        close_top(console);
    console->view = view;
    push_view(console, view, words, title);
}

void open_view(struct console *console, const struct view_type *view)
{
    struct arena scratch = { 0 };
    string_list words = strings_split(&scratch, view->list, ' ');

    open_view_of(console, view, &words, view->title);
    arena_release(&scratch);
}

static struct source *open_source(struct console *console, const char *context, struct error *err)
{
    struct source_options options;
    struct source *source;

    if (!session_source_options(console->launch, &options, err))
        return NULL;
    /* The flags were meant for the first cluster. */
    options.metrics = context ? console->launch->configured_metrics : options.metrics;
    options.context = context ? context : options.context;
    options.namespace =
        console->namespace ? arena_strdup(&console->history_arena, console->namespace) : NULL;
    options.poller = console->poller;
    console_hook_source(console, &options);
    if ((source = source_open(&options, err)))
        invocation_set_flags(session_source_flags(&console->history_arena, &options));
    return source;
}

bool console_switch_context(struct console *console, const char *context, struct error *err)
{
    struct source *source =
        open_source(console, arena_strdup(&console->history_arena, context), err);

    if (!source)
        return false;
    reopen_view(console);
    /* The closed panels may hold calls to the old server, so it goes after them. */
    console->retired = console->source;
    console->source = source;
    console->meter_throttle = console->fault_throttle = (struct throttle){ 0 };
    return true;
}

static void console_draw(struct console *console)
{
    console_note_status(console);
    hotspots_clear(&console->hotspots);
    frame_draw(console, screen_begin());
    job_draw_progress(console);
    screen_show();
}

/* Goes as far as the first job that has to be started. Returns how long nothing needs doing. */
static int catch_up(struct console *console)
{
    int wait_ms = IDLE_MS;
    string_list *warnings = &console->source->warnings;

    if (warnings->count > 0 && !*console->message.message) {
        console_say(console, "warning: %s", warnings->items[0]);
        warnings->count = 0;
    }
    free_closed(console);
    if (console->discarded)
        job_start(console, (struct job){ free_discarded_queries, NULL, console });
    if (job_is_running(console))
        return wait_ms;
    source_close(console->retired);
    console->retired = NULL;
    for (struct panel *panel = console->top; panel && !job_is_running(console);
         panel = panel->type->floats ? panel->below : NULL)
        if (panel->type->refresh)
            wait_ms = min_int(wait_ms, panel->type->refresh(console, panel));
    return job_is_running(console) ? wait_ms : min_int(wait_ms, header_refresh(console));
}

static void wait_for_news(struct console *console, int wait_ms)
{
    if (job_is_running(console))
        poller_wait(NULL, (int[]){ STDIN_FILENO, console->jobs.worker.file }, 2, wait_ms);
    else if (!source_advance(console->source, &wait_ms))
        poller_wait(console->poller, &(int){ STDIN_FILENO }, 1, max_int(wait_ms, 0));
}

static void loop(struct console *console)
{
    struct key key = { 0 };
    int64_t next_frame = 0;
    bool answering = true; /* the jobs since the last key have followed one another without a gap */

    console_draw(console);
    while (!console->quitting && screen_handle_signals()) {
        bool pressed = key_read(&key), was_running = job_is_running(console), ended;
        int wait_ms = IDLE_MS;

        if (pressed)
            console_handle(console, &key);
        if (pressed && (was_running || console_has_many_pods(console)))
            console_draw(console);
        /* The watches get a turn between jobs, however many are due. */
        if ((ended = job_serve(console)))
            wait_for_news(console, 0);
        if (!job_is_running(console))
            wait_ms = catch_up(console);
        /* Most jobs end so soon that a frame without their result would only flicker. */
        answering |= pressed;
        if (answering && (pressed || ended || !job_is_running(console)))
            next_frame =
                min_int64(next_frame, job_is_running(console) ? clock_ticks() + GRACE_MS : 0);
        answering &= job_is_running(console);
        if (job_is_running(console))
            wait_ms = IDLE_MS;
        if (clock_ticks() >= next_frame) {
            console_draw(console);
            next_frame = clock_ticks() + FRAME_MS;
        } else {
            wait_ms = (int)clamp_int64(next_frame - clock_ticks(), 0, max_int(wait_ms, 0));
        }
        /* curses may hold further keys that poll cannot see. */
        if (!pressed)
            wait_for_news(console, wait_ms);
    }
    buf_release(&key.text);
}

static void close_panels(struct console *console)
{
    job_cancel(console);
    while (console->top)
        close_top(console);
    free_closed(console);
    query_discard(console, console->meters);
    free_discarded_queries(console);
}

static void release(struct console *console)
{
    source_close(console->retired);
    source_close(console->source);
    arena_release(&console->history_arena);

    free(console->namespace);
}

bool console_run(const struct call *launch, const struct settings *settings, struct error *err)
{
    struct console console = { launch,
                               settings->keymap,
                               .poller = arena_new(launch->arena, struct poller),
                               .subjects = arena_json(launch->arena, json_object()),
                               .write_ban = session_write_ban(launch),
                               .read_only = values_switch(&launch->options, "read-only", false) };
    const char *unfinished = session_unfinished(launch->arena);
    bool ok;

    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return fail(err, ERROR_USAGE,
                    "the console needs a terminal (over SSH, use ssh -t); `gpuadm help` lists the "
                    "commands for scripts");
    if (console.read_only)
        keymap_drop_writes(&console.keymap);
    xreplace(&console.namespace, values_text(&launch->options, "namespace"));
    /* LSF and Determined need no cluster, and the other views say why they are empty. */
    if (!(console.source = open_source(&console, NULL, err)) && err->code == ERROR_CONNECTION)
        console.source = source_absent(err);
    ok = console.source && screen_open(&settings->theme, settings->plain_symbols, err);
    if (ok) {
        keys_init();
        screen_use_mouse(settings->mouse);
        open_view(&console, settings->first_view);
        if (unfinished)
            error_set(&console.message, ERROR_INCOMPLETE, "", "%s", unfinished);
        loop(&console);
        close_panels(&console);
        screen_close();
    }
    release(&console);
    return ok &&
           (!console.left_partial ||
            fail(err, ERROR_INCOMPLETE,
                 "a commit failed and some of it remains or may remain; see `gpuadm history`"));
}
