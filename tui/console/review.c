/* The screen before each commit: what the change breaks, its diff, and its batch line. */
#include "tui/console/panels.h"

#include "core/base/words.h"
#include "core/change/local.h"
#include "tui/commands/session.h"
#include "tui/console/pager.h"
#include "tui/report/plan_page.h"

struct review {
    struct panel panel;
    struct call call;
    struct plan *plan; /* NULL until what it needs has been read */
    struct page page;
    struct pager pager;
    struct line_edit typed; /* the name that confirms a delete */
    bool spent;             /* its commit failed, so it must be planned anew */
};

static struct review *as_review(struct panel *panel)
{
    return (struct review *)panel;
}

static int review_key(const struct console *console, const char *name)
{
    return keymap_key(&console->keymap, review_keys.name, name);
}

/* Pasted into a shell, the line must reach this cluster and not the kubeconfig's current one. */
static const char *invocation(struct arena *arena, const struct source_options *options)
{
    const char *const flags[][2] = { { "--kubeconfig", options->kubeconfig },
                                     { "--context", options->context },
                                     { "--as", options->impersonate } };
    string_list words = strings_split(arena, options->demo ? "gpuadm --demo" : "gpuadm", ' ');

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i][1]) {
            vec_push(arena, &words, flags[i][0]);
            vec_push(arena, &words, flags[i][1]);
        }
    }
    vec_push(arena, &words, "--batch");
    return words_join(arena, &words);
}

static const char *batch_line(const struct console *console, const struct review *review)
{
    const struct plan *plan = review->plan;
    struct arena *arena = plan->arena;
    string_list flags = { 0 };

    vec_push(arena, &flags, plan->command);
    vec_each(step, &plan->steps)
        if (step_needs_confirmation(step) && !plan->undoes)
            vec_push(arena, &flags,
                     arena_printf(arena, "--confirm %s",
                                  word_quote(arena, step_confirmation(arena, step))));
    vec_each(finding, &plan->findings.list)
        if (finding->waived)
            strings_add_once(arena, &flags,
                             arena_printf(arena, "--allow %s", cause_name(finding->cause)));
    return arena_printf(arena, "%s %s", invocation(arena, &console->source->options),
                        strings_join(arena, &flags, " "));
}

static void describe(const struct console *console, struct review *review)
{
    review->page = (struct page){ &review->panel.arena };
    page_impact(&review->page, review->plan);
    page_steps(&review->page, &review->plan->steps);
    page_heading(&review->page, "In a script");
    page_line(&review->page, ROLE_ACCENT, "  %s", batch_line(console, review));
    pager_show(&review->pager, &review->page);
}

static bool make_plan(struct console *console, struct review *review, struct error *err)
{
    struct plan *plan;

    if (!source_load(console->source, review->call.command->needs, err))
        return false;
    plan = plan_new(&review->panel.arena, console->source);
    if (!call_waivers(&review->call, &plan->waivers, err) || !call_change(&review->call, plan, err))
        return false;
    session_assess(plan);
    review->plan = plan;
    describe(console, review);
    return true;
}

static int refresh(struct console *console, struct panel *panel)
{
    struct review *review = as_review(panel);
    struct error err;

    if (review->plan || (!console_has_loaded(console, review->call.command->needs) &&
                         console->source->freshness != FRESHNESS_STALE))
        return IDLE_MS;
    if (!make_plan(console, review, &err)) {
        call_explain(&review->call, &err);
        console_complain(console, &err);
        panel_pop(console, panel, 0);
    } else if (review->plan->steps.count == 0) {
        console_say(console, "Nothing to change");
        panel_pop(console, panel, 0);
    }
    return 0;
}

static bool show_progress(void *context, const struct step *step, size_t done, size_t total)
{
    struct console *console = context;
    bool cancelled = step && done > 0 && keys_ask_to_stop();

    console_say(console, "Writing %zu of %zu…", min_size(done + 1, total), total);
    console_draw(console);
    /* A command writes to the terminal itself, until the commit has ended. */
    if (step && step->run && !cancelled)
        screen_lend(true);
    return !cancelled;
}

static void write_plan(struct console *console, struct review *review)
{
    const char *id;
    struct error err;
    bool ok =
        session_commit(review->plan, &(struct commit_hook){ show_progress, console }, &id, &err);

    if (plan_runs_command(review->plan))
        screen_lend(false);
    screen_unblock_signals();
    console->deeds++;
    if (!ok) {
        console->left_partial |= err.code == ERROR_INCOMPLETE;
        review->spent = true;
        describe(console, review);
        console_complain(console, &err);
        return;
    }
    while (console->top->type->modal && console->top->below)
        panel_pop(console, NULL, 0);
    console_say(console, "✓ Committed as entry %s%s", id,
                plan_runs_command(review->plan) ? "" : "; :undo reverses it");
}

static bool may_commit(const struct console *console, struct review *review, struct error *err)
{
    struct plan *plan = review->plan;
    int allow = review_key(console, "allow");

    if (console->write_ban)
        return fail(err, ERROR_USAGE, "nothing can be committed under %s", console->write_ban);
    if (review->spent)
        return fail(err, ERROR_CONFLICT,
                    "this plan has failed; go back and review the change again");
    if (console->source->freshness == FRESHNESS_STALE)
        return fail(err, ERROR_CONNECTION,
                    "the cluster cannot be read now, so the impact may be out of date; go back and "
                    "review the change again");
    if (findings_blocker(&plan->findings))
        return fail(err, ERROR_USAGE, "the errors above stop this change; %s allows them",
                    allow ? key_spelling(plan->arena, allow) : "--force");
    if (plan_unconfirmed(plan) && !plan_confirm(plan, buf_text(&review->typed.text)))
        return fail(err, ERROR_USAGE, "that is not the name; type exactly: %s",
                    step_confirmation(plan->arena, plan_unconfirmed(plan)));
    line_edit_set(&review->typed, "");
    return !plan_unconfirmed(plan);
}

static void commit(struct console *console, struct panel *panel, int unused)
{
    (void)unused;
    if (as_review(panel)->plan && may_commit(console, as_review(panel), &console->message))
        write_plan(console, as_review(panel));
}

static void allow_errors(struct console *console, struct panel *panel, int unused)
{
    struct plan *plan = as_review(panel)->plan;
    bool allow = plan && findings_blocker(&plan->findings);

    (void)unused;
    if (!plan)
        return;
    vec_each(finding, &plan->findings.list)
        finding->waived = allow && finding->severity == SEVERITY_ERROR;
    describe(console, as_review(panel));
}

static void scroll(struct console *console, struct panel *panel, int rows)
{
    (void)console;
    pager_scroll(&as_review(panel)->pager, rows);
}

static void turn_page(struct console *console, struct panel *panel, int direction)
{
    scroll(console, panel, direction * max_int(1, as_review(panel)->pager.height - 1));
}

static bool asks_for_name(const struct console *console, const struct review *review)
{
    return review->plan && !console->write_ban && plan_unconfirmed(review->plan);
}

static bool take_key(struct console *console, struct panel *panel, const struct key *key)
{
    return asks_for_name(console, as_review(panel)) && line_edit_key(&as_review(panel)->typed, key);
}

static void draw_verdict(const struct console *console, const struct review *review,
                         struct arena *scratch, struct pen pen)
{
    size_t errors = 0, waived = 0, steps = review->plan->steps.count;

    vec_each(finding, &review->plan->findings.list) {
        errors += finding->severity == SEVERITY_ERROR && !finding->waived;
        waived += finding->waived;
    }
    if (review->spent)
        pen_write(&pen, ROLE_ERROR, "✗ The commit failed");
    else if (errors > 0)
        pen_write(&pen, ROLE_ERROR,
                  arena_printf(scratch, "✗ Stopped by %zu error%s. Nothing has been written.",
                               errors, plural(errors)));
    else if (console->write_ban)
        pen_write(&pen, ROLE_WARNING,
                  arena_printf(scratch, "! A what-if only: nothing is committed under %s",
                               console->write_ban));
    else if (waived > 0)
        pen_write(
            &pen, ROLE_WARNING,
            arena_printf(scratch, "! Ready to commit despite %zu error%s", waived, plural(waived)));
    else
        pen_write(&pen, ROLE_GOOD,
                  arena_printf(scratch, "✓ Ready to commit %zu change%s to %s", steps,
                               plural(steps), console->source->label));
}

static void draw(struct console *console, struct panel *panel, struct rect area)
{
    struct review *review = as_review(panel);
    struct rect title = rect_take_top(&area, 1);
    struct pen pen = pen_in(rect_inset(area, 1, 0), 0);
    struct arena scratch = { 0 };

    if (asks_for_name(console, review)) {
        const char *name = step_confirmation(&scratch, plan_unconfirmed(review->plan));
        struct rect inside = draw_box(rect_take_bottom(&area, 3),
                                      arena_printf(&scratch, "To delete it, type: %s", name));

        line_edit_draw(&review->typed, pen_in(inside, 0), ROLE_INPUT, true, "");
    }
    if (review->plan) {
        draw_rule(rect_take_bottom(&area, !asks_for_name(console, review)), "", "");
        draw_verdict(console, review, &scratch, pen);
        rect_take_top(&area, 2);
        on_wheel(&console->hotspots, area, scroll, WHEEL_ROWS);
        pager_draw(&review->pager, rect_inset(area, 1, 0), NULL);
    } else {
        pen_write(&pen, ROLE_MUTED, "Reading the cluster, to simulate the change…");
    }
    draw_rule(title, arena_printf(&scratch, "Review: %s", review->call.command->name),
              pager_position(&scratch, &review->pager));
    arena_release(&scratch);
}

static void add_hints(const struct console *console, const struct panel *panel, struct hints *hints)
{
    const struct review *review = (const struct review *)panel;

    if (!review->plan || console->write_ban || review->spent)
        return;
    if (findings_blocker(&review->plan->findings))
        hints_add(hints, review_key(console, "allow"), "allow the errors");
    else
        hints_add(hints, review_key(console, "commit"), "commit");
}

static void release(struct panel *panel)
{
    pager_show(&as_review(panel)->pager, NULL);
    buf_release(&as_review(panel)->typed.text);
}

static const struct binding bindings[] = {
    { "commit", { PRESS_ENTER }, NULL, "Commit", commit },
    { "allow", { CTRL_KEY('o') }, NULL, "Allow the errors, or no longer", allow_errors },
    { "down", { PRESS_DOWN, 'j' }, "scroll", "Down", scroll, 1 },
    { "up", { PRESS_UP, 'k' }, NULL, "Up", scroll, -1 },
    { "page-down", { PRESS_PAGE_DOWN, CTRL_KEY('f') }, NULL, "A page down", turn_page, 1 },
    { "page-up", { PRESS_PAGE_UP, CTRL_KEY('b') }, NULL, "A page up", turn_page, -1 },
    { "back", { PRESS_ESCAPE, 'q' }, "back", "Go back, to what was typed", panel_pop },
    { 0 },
};

const struct key_group review_keys = { "review", "In a review", KEYS_OF_ONE_PANEL, bindings,
                                       line_edit_takes };

void push_review(struct console *console, const string_list *words)
{
    static const struct panel_type type = { draw,    &review_keys, take_key,     add_hints,
                                            refresh, release,      .modal = true };
    struct review *review = panel_push(console, &type, sizeof(*review));
    string_list own = strings_copy(&review->panel.arena, words);

    if (!prepare_call(console, &review->panel.arena, &own, &review->call, &console->message))
        panel_pop(console, NULL, 0);
}
