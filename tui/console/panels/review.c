#include "tui/console/panels/review.h"

#include "core/change/impact/impact.h"
#include "core/source/poller.h"
#include "tui/cli/session.h"

int review_key(const struct console *console, const char *action)
{
    return keymap_key(&console->keymap, review_keys.name, action);
}

bool review_asks_for_name(const struct review *review)
{
    return review->plan && !review->console->write_ban && plan_unconfirmed(review->plan);
}

static bool make_plan(struct console *console, struct review *review, struct error *err)
{
    struct plan *plan;

    if (!source_load(console->source, review->call.command->needs, err))
        return false;
    plan = plan_new(&review->panel.arena, console->source);
    if (!session_start_plan(&review->call, plan, err) || !call_change(&review->call, plan, err))
        return false;
    session_assess(plan);
    review->plan = plan;
    review->rehearsal = commit_start(plan, true);
    review_describe(review);
    return true;
}

static int plan_when_loaded(struct console *console, struct review *review)
{
    struct error err;

    if (!console_has_loaded(console, review->call.command->needs) &&
        console->source->freshness != FRESHNESS_STALE)
        return IDLE_MS;
    if (!make_plan(console, review, &err)) {
        call_explain(&review->call, &err);
        console_complain(console, &err);
        panel_pop(console, NULL, 0);
    } else if (review->plan->steps.count == 0 && !review->plan->undoes &&
               review->plan->findings.list.count == 0) {
        console_say(console, "Nothing to change");
        panel_pop(console, NULL, 0);
    }
    return 0;
}

static void show_new_errors(struct review *review)
{
    review->has_new_errors = review->undrawn_errors = true;
    review->pager.top = 0;
    review->pager.tails = false;
}

/* The steps stay as they are: to run the command again could change what is being confirmed. */
static int follow_cluster(struct console *console, struct review *review)
{
    int wait_ms = IDLE_MS;

    if (console->source->freshness == FRESHNESS_STALE || review->plan->steps.count == 0 ||
        !plan_is_outdated(review->plan))
        return wait_ms;
    if (!throttle_due(&review->throttle, console, &wait_ms))
        return wait_ms;
    if (plan_reassess(review->plan) > 0)
        show_new_errors(review);
    review_describe(review);
    throttle_done(&review->throttle, console);
    return wait_ms;
}

static void conclude(struct console *console, struct review *review)
{
    const struct commit *commit = review->commit;

    console->edit_count++;
    if (commit->phase == COMMIT_DONE) {
        console->commit_count++;
        console->committed = (struct string_set){ 0 };
        vec_each(step, &review->plan->steps)
            set_add(&console->history_arena, &console->committed,
                    target_key(&console->history_arena, step->target));
        while (console->top->type->modal && console->top->below)
            panel_pop(console, NULL, 0);
        console_say(console, "✓ Committed as entry %s%s", commit->id,
                    steps_are_reversible(&review->plan->steps) ? "; :undo reverses it" : "");
        return;
    }
    if (commit->phase == COMMIT_BLOCKED)
        show_new_errors(review);
    else
        console_complain(console, &commit->error);
    console->left_partial |= commit_remains_in_part(commit);
    /* One that was held up before its first write can be tried again. */
    if (commit->phase == COMMIT_BLOCKED || (commit->stopping && !commit->id))
        review->commit = NULL;
    review_describe(review);
}

static int drive_commit(struct console *console, struct review *review)
{
    while (!commit_has_ended(review->commit)) {
        bool lends = commit_needs_terminal(review->commit);
        int wait_ms;

        if (lends)
            screen_lend(true);
        wait_ms = commit_advance(review->commit);
        if (lends)
            screen_lend(false);
        if (wait_ms > 0 && review->steps_shown != review->commit->written) {
            review->steps_shown = review->commit->written;
            review_describe(review);
        }
        if (wait_ms > 0)
            return wait_ms;
    }
    conclude(console, review);
    return 0;
}

static bool server_has_added(const struct plan *plan)
{
    vec_each(step, &plan->steps)
        if (step->rehearsed)
            return true;
    return false;
}

/* An Enter that came early counts only if the dry run shows nothing new. */
static int rehearse(struct console *console, struct review *review)
{
    while (!commit_has_ended(review->rehearsal)) {
        int wait_ms = commit_advance(review->rehearsal);

        if (wait_ms > 0)
            return wait_ms;
    }
    review_describe(review);
    if (!review->commit_wanted)
        return 0;
    if (review_is_refused(review) || server_has_added(review->plan) ||
        findings_blocker(&review->plan->findings))
        error_set(&console->message, ERROR_USAGE, "", "the dry run shows more; read it first");
    else
        review->commit = commit_start(review->plan, false);
    return 0;
}

static int refresh(struct console *console, struct panel *panel)
{
    struct review *review = as_review(panel);

    if (!review->plan && plan_when_loaded(console, review) > 0)
        return IDLE_MS;
    if (!review->plan || console->top != panel)
        return 0;
    if (!commit_has_ended(review->rehearsal))
        return rehearse(console, review);
    if (review_is_committing(review))
        return drive_commit(console, review);
    return review->commit ? IDLE_MS : follow_cluster(console, review);
}

static bool may_commit(const struct console *console, struct review *review, struct error *err)
{
    struct plan *plan = review->plan;
    int allow = review_key(console, "allow");

    if (console->write_ban)
        return fail(err, ERROR_USAGE, "nothing can be committed under %s", console->write_ban);
    if (plan->steps.count == 0 && !plan->undoes)
        return fail(err, ERROR_USAGE, "there is nothing to commit");
    if (review->commit)
        return fail(err, ERROR_CONFLICT,
                    "this plan has failed; go back and review the change again");

    if (console->source->freshness == FRESHNESS_STALE)
        return fail(err, ERROR_CONNECTION,
                    "the cluster cannot be read now, so the impact may be out of date");
    if (findings_blocker(&plan->findings))
        return fail(err, ERROR_USAGE, "the errors above stop this change; %s allows them",
                    allow ? key_spelling(plan->arena, allow) : "--force");
    if (plan_unconfirmed(plan) && !plan_confirm(plan, buf_text(&review->typed.text)))
        return fail(err, ERROR_USAGE, "that is not the name; type exactly: %s",
                    step_confirmation(plan->arena, plan_unconfirmed(plan)));
    line_edit_set(&review->typed, "");
    return !plan_unconfirmed(plan);
}

static void start_commit(struct console *console, struct panel *panel, int unused)
{
    struct review *review = as_review(panel);

    (void)unused;
    if (!review->plan || review_is_committing(review) ||
        !may_commit(console, review, &console->message))
        return;
    review->commit_wanted = !commit_has_ended(review->rehearsal);
    if (review->commit_wanted)
        return;
    review->commit = commit_start(review->plan, false);
    drive_commit(console, review);
}

/* The first request to leave stops a commit, and each further one gives up on a reply. */
static bool may_close(struct console *console, struct panel *panel)
{
    struct review *review = as_review(panel);

    if (!review_is_committing(review))
        return true;
    if (review->commit->stopping)
        commit_abandon_step(review->commit);
    else
        commit_stop(review->commit);
    drive_commit(console, review);
    return false;
}

static void allow_errors(struct console *console, struct panel *panel, int unused)
{
    struct review *review = as_review(panel);
    bool allow;

    (void)unused;
    if (!review->plan || review->commit)
        return;
    if (review->undrawn_errors) {
        error_set(&console->message, ERROR_USAGE, "", "there are new errors; read them first");
        return;
    }
    allow = findings_blocker(&review->plan->findings) != NULL;
    vec_each(finding, &review->plan->findings.list)
        finding->waived = allow && finding->severity == SEVERITY_ERROR;
    review->has_new_errors = false;
    review_describe(review);
}

/* The plan is made anew, since the options themselves may have changed with the cluster. */
static void next_option(struct console *console, struct panel *panel, int unused)
{
    struct review *review = as_review(panel);
    const struct field *field = form_field(review->call.command->form, "option");

    (void)console, (void)unused;
    if (!review->plan || review->commit || review->plan->options.count < 2 ||
        !commit_has_ended(review->rehearsal))
        return;
    vec_each(value, &review->call.values)
        if (value->field == field)
            *value = review->call.values.items[--review->call.values.count];
    vec_each(option, &review->plan->options)
        if (option->chosen)
            call_offer(&review->call, field->name,
                       arena_printf(&panel->arena, "%zu",
                                    (size_t)(option + 1 - review->plan->options.items) %
                                            review->plan->options.count +
                                        1));
    review->plan = NULL;
    review->commit_wanted = review->has_new_errors = false;
}

void review_scroll(struct console *console, struct panel *panel, int rows)
{
    (void)console;
    pager_scroll(&as_review(panel)->pager, rows);
}

static void turn_page(struct console *console, struct panel *panel, int direction)
{
    review_scroll(console, panel, direction * max_int(1, as_review(panel)->pager.height - 1));
}

static bool take_key(struct console *console, struct panel *panel, const struct key *key)
{
    (void)console;
    return review_asks_for_name(as_review(panel)) && line_edit_key(&as_review(panel)->typed, key);
}

/* A signal, or the loss of the terminal, ends the console in the middle of a commit. */
static void finish_commit(struct console *console, struct commit *commit)
{
    console->source->options.progress = NULL;
    commit_stop(commit);
    while (!commit_has_ended(commit))
        poller_wait(console->poller, NULL, 0, commit_advance(commit));
    console->left_partial |= commit_remains_in_part(commit);
}

static void release(struct panel *panel)
{
    struct review *review = as_review(panel);

    if (review_is_committing(review))
        finish_commit(review->console, review->commit);
    pager_show(&review->pager, NULL);
    arena_release(&review->page_arena);
    buf_release(&review->typed.text);
}

static const struct binding bindings[] = {
    { "commit", { PRESS_ENTER }, NULL, "Commit", start_commit },
    { "allow", { CTRL_KEY('o') }, NULL, "Allow or disallow the errors", allow_errors },
    { "option", { PRESS_TAB }, NULL, "Take the next option, if there are several", next_option },
    { "down", { PRESS_DOWN, 'j' }, NULL, "Down", review_scroll, 1 },
    { "up", { PRESS_UP, 'k' }, NULL, "Up", review_scroll, -1 },
    { "page-down", { PRESS_PAGE_DOWN, CTRL_KEY('f') }, NULL, "A page down", turn_page, 1 },
    { "page-up", { PRESS_PAGE_UP, CTRL_KEY('b') }, NULL, "A page up", turn_page, -1 },
    { "back",
      { PRESS_ESCAPE, 'q' },
      NULL,
      "Go back to what was typed, or stop the commit",
      panel_pop },
    { 0 },
};

const struct key_group review_keys = { "review", "In a review", KEYS_OF_ONE_PANEL, bindings,
                                       line_edit_takes };

void push_review(struct console *console, const string_list *words)
{
    static const struct panel_type type = {
        .draw = review_draw,
        .keys = &review_keys,
        .key = take_key,
        .hints = review_hints,
        .refresh = refresh,
        .release = release,
        .may_close = may_close,
        .modal = true,
    };
    struct review *review = panel_push(console, &type, sizeof(*review));
    string_list own = strings_copy(&review->panel.arena, words);

    review->console = console;
    if (!prepare_call(console, &review->panel.arena, &own, &review->call, &console->message))
        panel_pop(console, NULL, 0);
}
