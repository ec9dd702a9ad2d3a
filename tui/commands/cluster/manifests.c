/* `apply` and `validate`. */
#include "core/change/apply.h"
#include "core/change/impact/impact.h"
#include "core/diagnose/audit/settings_health.h"
#include "core/source/files/manifest.h"
#include "forms/general_forms.h"
#include "tui/cli/command.h"

enum { MOST_PROBLEMS_SHOWN = 8 };

/* Fails with every problem of every file, each at its line. */
static bool load_valid(const struct call *call, manifest_list *manifests, struct error *err)
{
    string_list paths = values_all(call->arena, &call->values, "filename"), lines = { 0 };
    const char *first_field = "";

    vec_each(path, &paths)
        if (!manifests_load(call->arena, *path, manifests, err))
            return false;
    vec_each(manifest, manifests) {
        struct problems problems = { .arena = call->arena };

        manifest_check(manifest->doc, &problems);
        vec_each(problem, &problems.list) {
            first_field = text_or(first_field, problem->path);
            vec_push(call->arena, &lines,
                     lines.count >= MOST_PROBLEMS_SHOWN
                         ? ""
                         : arena_printf(call->arena, "%s: %s: %s",
                                        manifest_place(call->arena, manifest, problem->path),
                                        problem->path, problem->message));
        }
    }
    if (lines.count > MOST_PROBLEMS_SHOWN) {
        lines.items[MOST_PROBLEMS_SHOWN] =
            arena_printf(call->arena, "and %zu more", lines.count - MOST_PROBLEMS_SHOWN);
        lines.count = MOST_PROBLEMS_SHOWN + 1;
    }
    return lines.count == 0 ||
           fail_field(err, first_field, "%s", strings_join(call->arena, &lines, "\n"));
}

/* What a server would store, but the dashboard would misread. */
static void add_warnings(struct report *report, const manifest_list *manifests)
{
    struct cluster *cluster = cluster_fork(report->arena, &(struct cluster){ 0 });
    struct findings findings = { .arena = report->arena };

    vec_each(manifest, manifests)
        cluster_put(cluster, object_new(manifest->kind, manifest->doc, true));
    examine_settings(cluster, &findings);
    vec_each(finding, &findings.list)
        finding->fix = NULL;
    page_findings(&report->page, &findings);
}

static bool validate(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "FILE" }, { "KIND" }, { "NAME", "" }, { "RESULT" }, { 0 },
    };
    struct table *table = report_table(report, columns, "");
    manifest_list manifests = { 0 };

    if (!load_valid(call, &manifests, err))
        return false;
    vec_each(manifest, &manifests) {
        struct target target = target_of_doc(manifest->doc);

        table_row(table, target);
        table_text(table, ROLE_MUTED, "%s:%zu", manifest->label, manifest->line);
        table_text(table, ROLE_TEXT, "%s", target.kind->name);
        table_target(table, target);
        table_show(table, ROLE_TEXT, "%s", target_path(call->arena, target));
        table_text(table, ROLE_GOOD, "✓ valid");
    }
    add_warnings(report, &manifests);
    return true;
}

static bool apply_one(const struct call *call, struct plan *plan, const struct manifest *manifest,
                      struct error *err)
{
    const char *own = doc_text(manifest->doc, "metadata.namespace");

    if (!call_covers(call, own))
        return fail(err, ERROR_USAGE, "the object is in project %s, but -n says %s", own,
                    call->namespace);
    return plan_apply(plan, manifest->doc, call_home(call, err), err);
}

static bool apply(const struct call *call, struct plan *plan, struct error *err)
{
    manifest_list manifests = { 0 };

    if (!load_valid(call, &manifests, err))
        return false;
    vec_each(manifest, &manifests)
        if (!apply_one(call, plan, manifest, err))
            return fail_at(err, "%s: ", manifest_place(call->arena, manifest, err->field));
    return true;
}

const struct command manifest_commands[] = {
    { "apply", "Create or update the objects in files; never deletes", files_form, KINDS_IMPACT,
      .change = apply },
    { "validate", "Check files against the rules, without a cluster", files_form, 0, validate,
      .flags = COMMAND_OFFLINE },
    { 0 },
};
