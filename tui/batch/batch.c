#include "tui/batch/batch.h"

#include "tui/batch/progress.h"
#include "tui/batch/script.h"
#include "tui/cli/operand.h"
#include "tui/cli/session.h"

#include <poll.h>
#include <unistd.h>

enum exit_status exit_status_of(const struct error *err)
{
    if (err->code == ERROR_USAGE || err->code == ERROR_INVALID)
        return EXIT_INVALID;
    return err->code == ERROR_INCOMPLETE ? EXIT_PARTLY : EXIT_CANNOT;
}

enum exit_status batch_fail(const struct output *output, const struct error *err)
{
    json_t *json = json_pack("{so}", "error", error_json(err));

    if (output_is_data(output))
        print_data(output, json);
    json_decref(json);
    print_remark(output, "%s", err->message);
    return exit_status_of(err);
}

static enum exit_status fail_with_all(const struct output *output, const struct report *report,
                                      const struct error *err)
{
    json_t *json = arena_json(report->arena, json_pack("{so}", "error", error_json(err)));

    doc_set(json, "error.message", doc_string(strings_join(report->arena, &report->errors, "\n")));
    if (output_is_data(output))
        print_data(output, json);
    vec_each(line, &report->errors)
        print_remark(output, "%s", *line);
    vec_each(remark, &report->remarks)
        print_remark(output, "%s", *remark);
    return exit_status_of(err);
}

static void close_source(void *source)
{
    source_close(source);
}

static void end_progress(const struct call *call)
{
    if (call->source && call->source->options.progress) {
        progress_erase(call->source->options.context_of_hooks);
        call->source->options.progress = NULL;
    }
}

/* Opens the source for as long as the call lives, and loads the kinds. Progress shows until
 * end_progress. */
static bool connect_call(struct call *call, kind_set kinds, bool optional, struct error *err)
{
    struct source_options options;
    struct source *source;

    if (!call_bind(call, NULL, NULL, err) || !session_source_options(call, &options, err))
        return false;
    if (call->command && (call->command->flags & COMMAND_OFFLINE) &&
        !values_switch(&call->values, text_or(call->command->online_with, ""), false))
        return true;
    invocation_set_flags(session_source_flags(call->arena, &options));
    options.only_namespace = only_namespace(call);
    options.progress = progress_of_reading;
    options.context_of_hooks = arena_new(call->arena, struct progress);
    if (call->command && (call->command->flags & COMMAND_LOCAL))
        source = source_absent(
            &(struct error){ ERROR_CONNECTION, .message = "this command reads no cluster" });
    else if (!(source = source_open(&options, err)) && optional && err->code == ERROR_CONNECTION)
        source = source_absent(err);
    if (!source)
        return false;
    arena_defer(call->arena, close_source, source);
    if (!call_bind(call, source, NULL, err))
        return false;
    if (source_load(source, kinds, err))
        return true;
    if (!optional || source->type != SOURCE_LIVE)
        return false;
    source_give_up(source, kinds, err);
    return true;
}

static bool may_change(const struct call *call, struct error *err)
{
    const char *ban = session_write_ban(call);

    return !ban || values_switch(&call->options, "dry-run", false) ||
           values_switch(&call->options, "emit", false) ||
           fail(err, ERROR_USAGE,
                "nothing can be committed under %s; add --dry-run to see the plan, or --emit for "
                "its manifests",
                ban);
}

static bool run_query(struct call *call, const struct output *output, enum exit_status *status,
                      struct error *err)
{
    const struct command *command = call->command;
    struct report *report = report_new(call->arena);

    if (output->format == FORMAT_NAME && command->names_need)
        report->left_unread = command->needs & ~command->names_need;
    if (!connect_call(call, command->needs & ~report->left_unread,
                      command->flags & COMMAND_CLUSTER_OPTIONAL, err))
        return false;
    if (!call_query(call, report, err)) {
        if (report->errors.count > 0)
            *status = fail_with_all(output, report, err);
        return report->errors.count > 0;
    }
    end_progress(call);
    print_report(output, report);
    for (bool open = report->more != NULL; open && fflush(stdout) == 0;) {
        report->page.lines.count = 0;
        open = report->more(report, 1000);
        print_page(output, stdout, &report->page);
    }
    if (report->failure.code) {
        *err = report->failure;
        return false;
    }
    *status = report->negative ? EXIT_NO : EXIT_DONE;
    return true;
}

static bool run_change(struct call *call, const struct output *output, enum exit_status *status,
                       struct error *err)
{
    struct script script = { 0 };
    struct waivers waivers;
    struct plan *plan;

    if (!may_change(call, err) || !call_waivers(call, &waivers, err) ||
        (!call->command && !script_read(call->arena, &script, err)) ||
        !connect_call(call, call->command ? call->command->needs : script.needs,
                      call->command ? call->command->flags & COMMAND_CLUSTER_OPTIONAL
                                    : !script.needs_cluster,
                      err))
        return false;
    plan = plan_new(call->arena, call->source);
    if (!session_start_plan(call, plan, err) ||
        !(call->command ? call_change(call, plan, err) : script_plan(&script, call, plan, err)))
        return false;
    end_progress(call);
    *status = batch_conclude(call, plan, output);
    return true;
}

/* As `head` does, which needs no remark. */
static bool reader_has_left(void)
{
    struct pollfd out = { .fd = STDOUT_FILENO };

    return poll(&out, 1, 0) > 0 && (out.revents & POLLERR);
}

enum exit_status batch_run(struct call *call, const struct output *output)
{
    const char *unfinished = session_unfinished(call->arena);
    bool changes = !call->command || call_changes(call);
    enum exit_status status = EXIT_DONE;
    struct error err;

    if (unfinished)
        print_message("warning: %s", unfinished);
    if (!values_complete(call->arena, &call->values, call->command ? call->command->form : NULL,
                         &err) ||
        !(changes ? run_change : run_query)(call, output, &status, &err)) {
        end_progress(call);
        call_explain(call, &err);
        status = batch_fail(output, &err);
    }
    for (size_t i = 0; call->source && i < call->source->warnings.count; i++)
        print_remark(output, "warning: %s", call->source->warnings.items[i]);
    /* Once a change is committed, a lost report must not make it look undone. */
    if ((fflush(stdout) != 0 || ferror(stdout)) &&
        (!changes || values_switch(&call->options, "emit", false))) {
        if (!reader_has_left())
            print_message("cannot write the output");
        return status ? status : EXIT_CANNOT;
    }
    return status;
}
