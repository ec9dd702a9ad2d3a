/* `apply`, `validate` and `diff`. */
#include "tui/cli/manifests.h"

#include "core/change/impact/impact.h"
#include "core/change/manifests/apply.h"
#include "core/change/manifests/drift.h"
#include "core/change/manifests/manifests.h"
#include "core/change/secrets.h"
#include "core/diagnose/audit/settings_health.h"
#include "core/encoding/diff.h"
#include "core/encoding/yaml_write.h"
#include "forms/general_forms.h"

static bool require_valid(const struct checked_manifests *checked, struct error *err)
{
    if (require_no_errors(&checked->errors, err))
        return true;
    snprintf(err->field, sizeof(err->field), "%s", checked->first_field);
    return false;
}

/* What a server would store, but the dashboard would misread. */
static void add_warnings(struct report *report, const manifest_list *manifests)
{
    struct findings findings = { .arena = report->arena };

    vec_each(manifest, manifests) {
        struct arena scratch = { 0 };
        struct cluster *alone = cluster_fork(&scratch, &(struct cluster){ 0 });
        struct findings own = { .arena = &scratch };

        cluster_put(alone, object_new(manifest->kind, manifest->doc, true));
        examine_settings(alone, &own);
        vec_each(finding, &own.list) {
            finding->fix = NULL;
            vec_push(report->arena, &findings.list, finding_copy(report->arena, finding));
            finding_evidence(&findings, "In %s:%zu", manifest->label, manifest->line);
        }
        arena_release(&scratch);
    }
    page_findings(&report->page, &findings);
}

static void add_rows(struct table *table, const manifest_list *manifests, bool valid)
{
    vec_each(manifest, manifests) {
        struct target target = target_of_doc(manifest->doc);

        table_row(table, target);
        table_text(table, ROLE_MUTED, "%s:%zu", manifest->label, manifest->line);
        table_text(table, ROLE_TEXT, "%s", doc_text(manifest->doc, "kind"));
        table_target(table, target);
        table_show(table, ROLE_TEXT, "%s", target_path(table->arena, target));
        table_text(table, valid ? ROLE_GOOD : ROLE_WARNING, "%s",
                   !valid                        ? "? needs its patch; check it with -k"
                   : manifest->patched.count > 0 ? "✓ valid without its patches"
                                                 : "✓ valid");
    }
}

static void note_passed(struct report *report, const struct reading *reading)
{
    string_list lines = reading_summary(report->arena, reading);

    vec_each(line, &lines)
        vec_push(report->arena, &report->remarks,
                 arena_printf(report->arena, "passed over %s", *line));
}

static void add_json(struct report *report, const struct reading *reading)
{
    string_list lines = reading_summary(report->arena, reading);

    report->json = report_json(report);
    doc_set(report->json, "passedOver", doc_string_array(&lines));
}

static bool validate(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "FILE" }, { "KIND" }, { "NAME", "" }, { "RESULT" }, { 0 },
    };
    struct table *table =
        report_table(report, columns, "None of the objects is for gpuadm to check.");
    struct checked_manifests checked;
    manifest_list manifests = { 0 };
    struct reading reading;

    if (!call_read_manifests(call, &reading, &manifests, err))
        return false;
    checked = manifests_check(&reading, &manifests, false);
    note_passed(report, &reading);
    report->errors = checked.errors;
    if (!require_valid(&checked, err))
        return false;
    add_rows(table, &checked.valid, true);
    add_rows(table, &checked.patched, false);
    add_warnings(report, &checked.valid);
    add_json(report, &reading);
    return true;
}

/* Ours among the files, each with its namespace. */
static bool load_settings(const struct call *call, bool strict, struct reading *reading,
                          manifest_list *settings, struct error *err)
{
    struct checked_manifests checked;
    manifest_list manifests = { 0 };

    if (!call_read_manifests(call, reading, &manifests, err))
        return false;
    checked = manifests_check(reading, &manifests, strict);
    if (!require_valid(&checked, err) || !require_unpatched(call->arena, &checked.patched, err) ||
        !require_unpatched(call->arena, &checked.valid, err))
        return false;
    if (checked.valid.count == 0)
        return fail(err, ERROR_INVALID, "%s holds no object of a kind that gpuadm edits",
                    call_manifest_path(call));
    *settings = checked.valid;
    vec_each(manifest, settings)
        if (!manifest_address(manifest->doc, call->cluster, call_home(call, err), err))
            return fail_at(err, "%s: ", manifest_place(call->arena, manifest, ""));
    return true;
}

static bool apply_one(const struct call *call, struct plan *plan, const struct manifest *manifest,
                      struct error *err)
{
    const char *own = doc_text(manifest->doc, "metadata.namespace");

    if (!call_covers(call, own))
        return fail(err, ERROR_USAGE, "the object is in project %s, but -n says %s", own,
                    call->namespace);
    return call_load(call, KIND_BIT(kind_id_of(manifest->kind)), err) &&
           plan_apply(plan, manifest->doc, err);
}

static void warn_of_repeats(struct plan *plan, const manifest_list *manifests)
{
    MAP(const struct manifest *) seen = { 0 };

    vec_each(manifest, manifests) {
        struct target target = target_of_doc(manifest->doc);
        const struct manifest **earlier =
            map_put(plan->arena, &seen, target_key(plan->arena, target));

        if (*earlier && !json_equal((*earlier)->doc, manifest->doc))
            finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_PASSED_OVER, target,
                        "%s is defined twice: %s:%zu replaces %s:%zu",
                        target_text(plan->arena, target), manifest->label, manifest->line,
                        (*earlier)->label, (*earlier)->line);
        *earlier = manifest;
    }
}

static bool apply(const struct call *call, struct plan *plan, struct error *err)
{
    manifest_list manifests;
    struct reading reading;
    string_list passed;

    if (!load_settings(call, true, &reading, &manifests, err))
        return false;
    /* A folder's names say nothing about what must exist first. */
    for (size_t rank = 0; rank <= apply_rank(NULL); rank++)
        vec_each(manifest, &manifests)
            if ((manifest->in_tree || manifest->rendered ? apply_rank(manifest->kind) : 0) ==
                    rank &&
                !apply_one(call, plan, manifest, err))
                return fail_at(err, "%s: ", manifest_place(call->arena, manifest, err->field));
    warn_of_repeats(plan, &manifests);
    passed = reading_summary(call->arena, &reading);
    vec_each(line, &passed)
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_PASSED_OVER,
                    file_target(arena_strdup(plan->arena, call_manifest_path(call))),
                    "Passed over %s", *line);
    return true;
}

static const char *shown_text(struct arena *arena, const json_t *state, const json_t *earlier)
{
    json_t *shown = doc_copy(arena, state);

    mask_manifest_secrets(arena, shown, earlier);
    return yaml_text(arena, shown);
}

static void add_drift(struct report *report, struct table *table, const struct drift *drift)
{
    static const char *const states[] = {
        [DRIFT_CHANGED] = "changed",
        [DRIFT_ONLY_IN_FILES] = "only-in-files",
        [DRIFT_ONLY_IN_CLUSTER] = "only-in-cluster",
    };
    struct arena *arena = report->arena;
    string_list fields = drift->state == DRIFT_CHANGED
                             ? changed_fields(arena, drift->stored, drift->wanted)
                             : (string_list){ 0 };
    const char *diff = diff_lines(arena, shown_text(arena, drift->stored, NULL),
                                  shown_text(arena, drift->wanted, drift->stored));

    table_row(table, drift->target)->fault = true;
    table_text(table, ROLE_WARNING, "%s", states[drift->state]);
    table_text(table, ROLE_TEXT, "%s", drift->target.kind->name);
    table_target(table, drift->target);
    table_show(table, ROLE_TEXT, "%s", target_path(arena, drift->target));
    table_optional(table, ROLE_MUTED,
                   drift->manifest ? arena_printf(arena, "%s:%zu", drift->manifest->label,
                                                  drift->manifest->line)
                                   : NULL);
    table_list(table, ROLE_TEXT, &fields, ", ");
    table_text(table, ROLE_TEXT, "%s", diff);
    if (drift->state != DRIFT_CHANGED)
        return;
    page_heading(&report->page,
                 arena_printf(arena, "%s (- cluster, + files)", target_text(arena, drift->target)));
    page_diff(&report->page, diff);
}

static bool diff(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "DRIFT", "state" },   { "KIND" },       { "NAME", "" }, { "FILE", "file" },
        { "FIELDS", "fields" }, { NULL, "diff" }, { 0 },
    };
    struct table *table = report_table(report, columns, "");
    struct comparison comparison;
    kind_set kinds = KINDS_EXPORT & ~KIND_BIT(KIND_DSC_INITIALIZATION);
    manifest_list manifests;
    struct reading reading;
    bool complete;

    if (!load_settings(call, false, &reading, &manifests, err))
        return false;
    vec_each(manifest, &manifests)
        kinds |= KIND_BIT(kind_id_of(manifest->kind));
    if (!call_load(call, kinds, err))
        return false;
    comparison =
        compare_settings(report->arena, call->source, call->cluster, &manifests, call->namespace);
    vec_each(drift, &comparison.drifts)
        add_drift(report, table, drift);
    report_unknown(report, call->cluster, kinds);
    note_passed(report, &reading);
    add_json(report, &reading);
    if (comparison.preinstalled.count > 0) {
        page_gap(&report->page);
        page_line(&report->page, ROLE_MUTED, "· Installed by operators, and so not missed: %s",
                  strings_phrase(report->arena, &comparison.preinstalled, 3));
    }
    report->negative = comparison.drifts.count > 0;
    complete = doc_is_empty(report->unknown);
    if (!report->negative && comparison.unknown.count == 0)
        page_line(&report->page, complete ? ROLE_GOOD : ROLE_WARNING,
                  "%s No drift in %zu object%s%s", complete ? "✓" : "?", comparison.equal,
                  plural(comparison.equal), complete ? "" : ", but not all settings could be read");
    return comparison.unknown.count == 0 ||
           fail(err, ERROR_FORBIDDEN, "cannot compare %s: %s",
                strings_phrase(call->arena, &comparison.unknown, 3),
                doc_text(report->unknown, "[0].reason"));
}

const struct command manifest_commands[] = {
    { "apply", "Create or update the objects in files; never deletes", files_form, KINDS_IMPACT,
      .change = apply },
    { "validate", "Check files against the rules, without a cluster", files_form, 0, validate,
      .flags = COMMAND_OFFLINE },
    { "diff", "Show how the cluster's settings differ from files", files_form, KINDS_EXPORT, diff },
    { 0 },
};
