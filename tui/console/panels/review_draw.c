/* What a review shows. */
#include "tui/console/panels/review.h"

#include "core/base/words.h"
#include "tui/report/plan_page.h"
#include "tui/report/sharing_page.h"

static const char *batch_line(struct arena *arena, const struct plan *plan)
{
    string_list flags = { 0 };

    vec_push(arena, &flags, "--batch");
    vec_push(arena, &flags, plan->command);
    vec_each(step, &plan->steps)
        if (!plan->undoes && step_confirmation(arena, step))
            vec_push(arena, &flags,
                     arena_printf(arena, "--confirm %s",
                                  word_quote(arena, step_confirmation(arena, step))));
    vec_each(finding, &plan->findings.list)
        if (finding->waived)
            strings_add_once(arena, &flags,
                             arena_printf(arena, "--allow %s", cause_name(finding->cause)));
    return invocation(arena, strings_join(arena, &flags, " "));
}

void review_describe(struct review *review)
{
    pager_show(&review->pager, NULL);
    arena_release(&review->page_arena);
    review->page = (struct page){ &review->page_arena };
    if (review_is_refused(review)) {
        page_heading(&review->page, "Dry run");
        page_text(&review->page, ROLE_ERROR, review->rehearsal->error.message);
    }
    /* The message line has no room for a quoted log. */
    if (review->commit && commit_remains_in_part(review->commit) &&
        strchr(review->commit->error.message, '\n')) {
        page_heading(&review->page, "Failure");
        page_text(&review->page, ROLE_ERROR, review->commit->error.message);
    }
    page_options(&review->page, review->plan);
    if (review->plan->steps.count == 0) {
        page_findings(&review->page, &review->plan->findings);
        pager_show(&review->pager, &review->page);
        return;
    }
    page_planned_nodes(&review->page, review->plan);
    page_impact(&review->page, review->plan);
    page_steps(&review->page, &review->plan->steps);
    page_heading(&review->page, "In a script");
    page_line(&review->page, ROLE_ACCENT, "  %s", batch_line(&review->page_arena, review->plan));
    pager_show(&review->pager, &review->page);
}

static const char *progress_text(struct arena *arena, const struct commit *commit)
{
    size_t total = commit->plan->steps.count, step = min_size(commit->done + 1, total);

    switch (commit->phase) {
    case COMMIT_LOCKING:
        return "Waiting for another commit to finish…";
    case COMMIT_DRY_RUN:
        return arena_printf(arena, "Checking %zu of %zu with a dry run…", step, total);
    case COMMIT_RECORDING:
        return "Finishing…";
    case COMMIT_REVERSING:
        return "Reversing what was written…";
    default:
        if (commit->task.step && commit->task.progress)
            return arena_printf(arena, "Step %zu of %zu is waiting: %s", step, total,
                                commit->task.progress);
        return arena_printf(
            arena, commit->stopping ? "Stopping after step %zu of %zu…" : "Writing %zu of %zu…",
            step, total);
    }
}

static void draw_verdict(const struct console *console, const struct review *review,
                         struct arena *scratch, struct pen pen)
{
    size_t errors = 0, waived = 0, steps = review->plan->steps.count;

    vec_each(finding, &review->plan->findings.list) {
        errors += finding->severity == SEVERITY_ERROR && !finding->waived;
        waived += finding->waived;
    }
    if (review_is_committing(review))
        pen_write(&pen, ROLE_WARNING, progress_text(scratch, review->commit));
    else if (review->commit)
        pen_write(&pen, ROLE_ERROR, "✗ The commit failed");
    else if (steps == 0)
        pen_write(&pen, errors ? ROLE_ERROR : ROLE_TEXT,
                  errors ? "✗ There is no plan" : "Nothing needs to change");
    else if (errors > 0)
        pen_write(
            &pen, ROLE_ERROR,
            arena_printf(scratch, "✗ %s by %zu error%s. Nothing has been written.",
                         review->has_new_errors ? "The cluster has changed: stopped" : "Stopped",
                         errors, plural(errors)));
    else if (!commit_has_ended(review->rehearsal))
        pen_write(&pen, ROLE_WARNING, progress_text(scratch, review->rehearsal));
    else if (review_is_refused(review))
        pen_write(&pen, ROLE_ERROR, "✗ The dry run failed. Nothing has been written.");
    else if (console->write_ban)
        pen_write(&pen, ROLE_WARNING,
                  arena_printf(scratch, "! Simulation only: nothing is committed under %s",
                               console->write_ban));
    else if (waived > 0)
        pen_write(
            &pen, ROLE_WARNING,
            arena_printf(scratch, "! Ready to commit despite %zu error%s", waived, plural(waived)));
    else
        pen_write(&pen, ROLE_GOOD,
                  arena_printf(scratch, "✓ Ready to commit %zu change%s to %s", steps,
                               plural(steps), source_name(console->source)));
}

void review_draw(struct console *console, struct panel *panel, struct rect area)
{
    struct review *review = as_review(panel);
    struct rect title = rect_take_top(&area, 1);
    struct pen pen = pen_in(rect_inset(area, 1, 0), 0);
    struct arena scratch = { 0 };

    if (review_asks_for_name(review)) {
        const char *name = step_confirmation(&scratch, plan_unconfirmed(review->plan));
        struct rect inside = draw_box(rect_take_bottom(&area, 3),
                                      arena_printf(&scratch, "To delete it, type: %s", name));

        line_edit_draw(&review->typed, pen_in(inside, 0), ROLE_INPUT, true, "");
    }
    if (review->plan) {
        draw_rule(rect_take_bottom(&area, !review_asks_for_name(review)), "", "");
        draw_verdict(console, review, &scratch, pen);
        review->undrawn_errors = false;
        rect_take_top(&area, 2);
        on_wheel(&console->hotspots, area, review_scroll, WHEEL_ROWS);
        pager_draw(&review->pager, rect_inset(area, 1, 0), NULL);
    } else {
        pen_write(&pen, ROLE_MUTED, "Reading the cluster, to simulate the change…");
    }
    draw_rule(title, arena_printf(&scratch, "Review: %s", review->call.command->name),
              pager_position(&scratch, &review->pager));
    arena_release(&scratch);
}

void review_hints(const struct console *console, const struct panel *panel, struct hints *hints)
{
    const struct review *review = (const struct review *)panel;

    if (review_is_committing(review)) {
        hints_add(hints, review_key(console, "back"),
                  review->commit->stopping ? "do not wait for the answer" : "stop");
        return;
    }
    if (review->plan && review->plan->options.count > 1 && !review->commit)
        hints_add(hints, review_key(console, "option"), "next option");
    if (review->plan && (review->plan->steps.count > 0 || review->plan->undoes) &&
        !console->write_ban && !review->commit) {
        if (findings_blocker(&review->plan->findings))
            hints_add(hints, review_key(console, "allow"), "allow the errors");
        else
            hints_add(hints, review_key(console, "commit"), "commit");
    }
    hints_add(hints, review_key(console, "down"), "scroll");
    hints_add(hints, review_key(console, "back"), "back");
}
