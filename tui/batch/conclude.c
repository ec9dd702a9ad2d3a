/* The end of a change in batch mode: show the plan, then stop, emit, dry-run or commit it. */
#include "tui/batch/batch.h"

#include "core/base/words.h"
#include "tui/batch/drive.h"
#include "tui/cli/session.h"
#include "tui/report/plan_page.h"
#include "tui/report/sharing_page.h"

static void print_plan(const struct plan *plan, const struct output *output)
{
    struct page page = { plan->arena };

    if (output->format == FORMAT_NAME) {
        vec_each(step, &plan->steps)
            page_line(&page, ROLE_TEXT, "%s", target_path(plan->arena, step->target));
    } else if (plan->steps.count == 0) {
        page_findings(&page, &plan->findings);
    } else {
        page_options(&page, plan);
        page_steps(&page, &plan->steps);
        page_planned_nodes(&page, plan);
        page_impact(&page, plan);
    }
    print_page(output, stdout, &page);
    fflush(stdout);
}

static json_t *outcome_json(const struct plan *plan, const char *id, const struct error *err)
{
    json_t *json = json_pack("{ss? sb so so so}", "id", id, "committed", id && !err, "changes",
                             steps_json(&plan->steps), "findings", findings_json(&plan->findings),
                             "notModelled", doc_string_array(&plan->not_modelled));

    if (plan->has_options)
        doc_set(json, "options", json_array());
    vec_each(option, &plan->options)
        json_array_append_new(doc_at(json, "options"),
                              json_pack("{so sI sI sb}", "summary", doc_string(option->summary),
                                        "evicts", (json_int_t)option->evicts, "stops",
                                        (json_int_t)option->stops, "chosen", option->chosen));
    if (plan->nodes.count > 0)
        doc_set(json, "nodes", planned_nodes_json(plan));
    if (err)
        doc_set(json, "error", error_json(err));
    return arena_json(plan->arena, json);
}

static enum exit_status explain_stop(const struct plan *plan, const struct output *output)
{
    string_list flags = { 0 };

    if (plan->steps.count == 0) {
        print_remark(output, "stopped: %s", findings_blocker(&plan->findings)->summary);
        return EXIT_NO;
    }
    vec_each(finding, &plan->findings.list)
        if (finding->severity == SEVERITY_ERROR && !finding->waived)
            strings_add_once(plan->arena, &flags,
                             arena_printf(plan->arena, "--allow %s", cause_name(finding->cause)));
    print_remark(output, "stopped: %s\n%s; to continue anyway, add %s",
                 findings_blocker(&plan->findings)->summary,
                 plan->steps.items->status == STEP_PLANNED ? "nothing was written"
                                                           : "nothing of the change remains",
                 strings_join(plan->arena, &flags, " "));
    return EXIT_NO;
}

static enum exit_status emit(const struct plan *plan, const struct output *output)
{
    struct report *report = report_new(plan->arena);
    MAP(const struct step *) last = { 0 };

    /* A node that is cordoned for a while has several steps, and only one resulting manifest. */
    vec_each(step, &plan->steps)
        if (!step->type->is_action)
            *map_put(plan->arena, &last, target_key(plan->arena, step->target)) = step;
    page_findings(&report->page, &plan->findings);
    print_page(output, stderr, &report->page);
    report->manifests = arena_json(plan->arena, json_array());
    vec_each(step, &plan->steps) {
        if (step->type->is_action)
            print_message("the step \"%s %s\" has no manifest; --dry-run shows it",
                          step->type->action, target_text(plan->arena, step->target));
        else if (step->type->local)
            print_message(
                "%s is not a Kubernetes object, so it has no manifest; --dry-run shows its step",
                step->target.name);
        else if (step->type->deletes)
            print_message("%s is deleted, so it has no manifest: remove its file",
                          target_text(plan->arena, step->target));
        else if (*map_put(plan->arena, &last, target_key(plan->arena, step->target)) == step)
            report_manifest(report, step->after);
    }
    print_report(output, report);
    return EXIT_DONE;
}

static void announce(const struct plan *plan, const char *id, const struct output *output)
{
    struct arena *arena = plan->arena;

    if (plan->steps.count == 0 && id)
        print_message(
            "nothing to change: entry %s has nothing left to reverse, and now counts as undone",
            plan->undoes);
    else if (plan->steps.count == 0)
        print_remark(output, "nothing to change");
    else if (id && !steps_are_reversible(&plan->steps))
        print_message("done, and recorded as entry %s; it cannot be undone", id);
    else if (id)
        print_message("committed as entry %s; `%s` reverses it", id,
                      invocation(arena, arena_printf(arena, "undo %s", id)));
    else
        print_message("dry run: nothing was written");
}

static enum exit_status demand_name(const struct plan *plan, const struct step *step,
                                    const struct output *output)
{
    struct error err;

    error_set(&err, ERROR_USAGE, "--confirm", "deleting %s needs its name: add --confirm %s",
              step->run ? "the cluster" : target_text(plan->arena, step->target),
              word_quote(plan->arena, step_confirmation(plan->arena, step)));
    return batch_fail(output, &err);
}

static void print_new_impact(const struct commit *commit, const struct output *output)
{
    const struct plan *plan = commit->plan;
    struct page page = { plan->arena };

    print_message(
        "%s",
        commit->id
            ? "the dry run of a later step showed new errors, so the earlier steps were reversed"
            : "the cluster has changed since the impact was calculated");
    if (output_is_data(output) || output->format == FORMAT_NAME)
        return;
    page_impact(&page, plan);
    print_page(output, stdout, &page);
    fflush(stdout);
}

static enum exit_status carry_out(struct plan *plan, bool dry_run, const struct output *output)
{
    struct commit *commit = commit_start(plan, true);

    drive_commit(commit);
    if (!output_is_data(output))
        print_plan(plan, output);
    if (findings_blocker(&plan->findings)) {
        if (output_is_data(output))
            print_data(output, outcome_json(plan, NULL, NULL));
        return explain_stop(plan, output);
    }
    if (!dry_run && commit->phase == COMMIT_DONE)
        drive_commit(commit = commit_start(plan, false));
    if (output_is_data(output))
        print_data(output,
                   outcome_json(plan, commit->id,
                                commit->phase == COMMIT_FAILED || commit->blocked ? &commit->error
                                                                                  : NULL));
    if (commit->phase == COMMIT_BLOCKED) {
        print_new_impact(commit, output);
        return explain_stop(plan, output);
    }
    if (commit->phase == COMMIT_FAILED) {
        print_remark(output, "%s", commit->error.message);
        return exit_status_of(&commit->error);
    }
    announce(plan, commit->id, output);
    return EXIT_DONE;
}

enum exit_status batch_conclude(const struct call *call, struct plan *plan,
                                const struct output *output)
{
    bool dry_run = values_switch(&call->options, "dry-run", false),
         emits = values_switch(&call->options, "emit", false);

    if (!dry_run && !emits && plan_unconfirmed(plan))
        return demand_name(plan, plan_unconfirmed(plan), output);
    session_assess(plan);
    if (emits)
        return findings_blocker(&plan->findings) ? explain_stop(plan, output) : emit(plan, output);
    return carry_out(plan, dry_run, output);
}
