#include "tui/console/console.h"

#include "core/source/poller.h"
#include "tui/commands/session.h"
#include "tui/console/frame.h"
#include "tui/console/header.h"
#include "tui/console/panels.h"

#include <stdlib.h>
#include <unistd.h>

enum { FRAME_MS = 100, MANY_PODS = 2000 };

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

    *panel = (struct panel){ type, arena, console->top };
    hotspots_clear(&console->hotspots);
    return console->top = panel;
}

static void close_top(struct console *console)
{
    struct panel *panel = console->top;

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

void open_view(struct console *console, const struct view_type *view)
{
    while (console->top)
        close_top(console);
    console->view = view;
    push_view(console, view);
}

static void lend_terminal(void *context, bool lent)
{
    (void)context;
    screen_lend(lent);
}

/* The panels may be half rebuilt, so this draws over the last frame instead of making one. */
static bool show_waiting(void *console, size_t objects)
{
    bool live = ((const struct console *)console)->source->type == SOURCE_LIVE;
    struct rect screen = screen_area(), row = rect_take_bottom(&screen, 1);
    struct pen pen = pen_in(row, 0);
    char count[64];

    snprintf(count, sizeof(count), " Reading, %zu objects so far…", objects);
    draw_blank(row);
    pen_write(&pen, ROLE_WARNING, live ? " Waiting for the cluster… esc stops" : count);
    screen_show();
    return !live || (!keys_ask_to_stop() && screen_attend());
}

static struct source *open_source(struct console *console, const char *context, struct error *err)
{
    struct source_options options;

    if (!session_source_options(console->launch, &options, err))
        return NULL;
    options.context = context ? context : options.context;
    options.namespace =
        console->namespace ? arena_strdup(&console->history_arena, console->namespace) : NULL;
    options.poller = console->poller;
    options.progress = show_waiting;
    options.context_of_hooks = console;
    options.lend_terminal = lend_terminal;
    return source_open(&options, err);
}

bool console_switch_context(struct console *console, const char *context, struct error *err)
{
    struct source *source =
        open_source(console, arena_strdup(&console->history_arena, context), err);

    if (!source)
        return false;
    open_view(console, console->view);
    /* The closed panels may hold calls to the old server, so it goes after them. */
    console->retired = console->source;
    console->source = source;
    console->meter_pace = console->fault_pace = (struct pace){ 0 };
    return true;
}

static void console_draw(struct console *console)
{
    hotspots_clear(&console->hotspots);
    frame_draw(console, screen_begin());
    screen_show();
}

/* Returns how long nothing needs doing. */
static int catch_up(struct console *console)
{
    int wait_ms = IDLE_MS;
    string_list *warnings = &console->source->warnings;

    free_closed(console);
    source_close(console->retired);
    console->retired = NULL;
    for (struct panel *panel = console->top; panel;
         panel = panel->type->floats ? panel->below : NULL)
        if (panel->type->refresh)
            wait_ms = min_int(wait_ms, panel->type->refresh(console, panel));
    if (warnings->count > 0 && !*console->message.message) {
        console_say(console, "warning: %s", warnings->items[0]);
        warnings->count = 0;
    }
    return min_int(wait_ms, header_refresh(console));
}

static void loop(struct console *console)
{
    struct key key = { 0 };
    int64_t next_frame = 0;

    console_draw(console);
    while (!console->quitting && screen_attend()) {

        bool pressed = key_read(&key);
        int wait_ms;

        if (pressed)
            console_handle(console, &key);
        /* Filling a panel or a pane takes a while there, so a frame answers the key first. */
        if (pressed && cluster_count(&console->source->cluster, KIND_POD) > MANY_PODS)
            console_draw(console);
        wait_ms = catch_up(console);
        if (pressed || clock_ticks() >= next_frame) {
            console_draw(console);
            next_frame = clock_ticks() + FRAME_MS;
        } else {
            wait_ms = min_int(wait_ms, (int)(next_frame - clock_ticks()));
        }
        /* curses may hold further keys that poll cannot see. */
        if (!pressed && !source_advance(console->source, &wait_ms))
            poller_wait(console->poller, &(int){ STDIN_FILENO }, 1, max_int(wait_ms, 0));
    }
    buf_release(&key.text);
}

static void close_panels(struct console *console)
{
    while (console->top)
        close_top(console);
    free_closed(console);
}

static void release(struct console *console)
{
    source_close(console->retired);
    source_close(console->source);
    arena_release(&console->meter_arena);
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
