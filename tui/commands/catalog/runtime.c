/* The `runtime` commands. */
#include "forms/catalog_forms.h"
#include "tui/commands/catalog/catalog.h"
#include "tui/commands/catalog/runtime_draft.h"
#include "tui/commands/ordering.h"

#define RUNTIME_VERSION ANNOTATION("opendatahub.io/runtime-version")

static const char *words_text(struct arena *arena, const json_t *doc, const char *path)
{
    string_list words = annotation_words(arena, doc, path);

    return strings_join(arena, &words, ",");
}

static void add_cells(struct table *table, const struct catalog_item *runtime, timestamp_ms now)
{
    const json_t *doc = runtime->object->doc;
    string_list platforms = annotation_words(table->arena, doc, RUNTIME_PLATFORMS);

    (void)now;
    table_list(table, ROLE_TEXT, &platforms, ",");
    table_optional(table, ROLE_TEXT, doc_text(doc, RUNTIME_PROTOCOL));
    table_optional(table, ROLE_MUTED, runtime_annotation(doc, RUNTIME_VERSION));
}

static string_list fields_of(struct arena *arena, const json_t *doc, const char *list,
                             const char *field)
{
    string_list values = { 0 };

    doc_each(item, doc_at(runtime_inner(doc), list))
        strings_add_once(arena, &values, doc_text(item, field));
    return values;
}

static void add_json_cells(struct table *table, const struct catalog_item *runtime)
{
    const json_t *doc = runtime->object->doc;
    string_list types = annotation_words(table->arena, doc, RUNTIME_MODEL_TYPES);
    string_list formats = fields_of(table->arena, doc, "spec.supportedModelFormats", "name");

    table_optional(table, ROLE_TEXT, runtime_is_template(doc) ? runtime->object->id.name : NULL);
    table_list(table, ROLE_TEXT, &types, ",");
    table_list(table, ROLE_TEXT, &formats, ",");
}

static void describe(struct page *page, const struct catalog_item *runtime)
{
    struct arena *arena = page->arena;
    const json_t *doc = runtime->object->doc;
    string_list formats = fields_of(arena, doc, "spec.supportedModelFormats", "name");
    string_list images = fields_of(arena, doc, "spec.containers", "image");
    const struct label fields[] = {
        { "Platforms", words_text(arena, doc, RUNTIME_PLATFORMS) },
        { "Protocol", doc_text(doc, RUNTIME_PROTOCOL) },
        { "Model types", words_text(arena, doc, RUNTIME_MODEL_TYPES) },
        { "Formats", strings_join(arena, &formats, ", ") },
        { "Images", strings_join(arena, &images, ", ") },
        { "Version", runtime_annotation(doc, RUNTIME_VERSION) },
        { "Support",
          runtime_needs_consent(doc) ? "unsupported, so off until that is accepted" : "" },
    };

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (*fields[i].value)
            page_field(page, fields[i].key, "%s", fields[i].value);
}

static const struct column columns[] = {
    CATALOG_FIRST_COLUMNS,
    { "PLATFORMS", "platforms", COLUMN_WIDE, "Single-model or multi-model serving" },
    { "PROTOCOL", "protocol", COLUMN_WIDE, "REST or gRPC" },
    { "VERSION", "version", COLUMN_WIDE, "As its annotation gives it" },
    CATALOG_LAST_COLUMNS,
    { NULL, "template" },
    { NULL, "modelTypes" },
    { NULL, "formats" },
    { 0 },
};

const struct catalog_display runtime_display = {
    columns, "There are no serving runtimes. `runtime add` adds one.", add_cells, add_json_cells,
    describe
};

/* In the dashboard's order. */
static string_list runtime_names(const struct call *call)
{
    catalog_list runtimes = runtime_type.list(call->arena, call->cluster);
    string_list names = { 0 };

    vec_each(runtime, &runtimes)
        strings_add_once(call->arena, &names, runtime->name);
    return names;
}

/* Like the dashboard, drops the names of runtimes that are gone, if we can tell which those are. */
static bool list_as_disabled(const struct call *call, struct plan *plan, const char *name,
                             bool disabled, struct error *err)
{
    string_list stored = dashboard_list(call->arena, call->cluster, RUNTIMES_DISABLED);
    string_list existing = runtime_names(call), names = { 0 };

    if (strings_contain(&stored, name) == disabled)
        return true;
    vec_each(other, &stored)
        if (!streq(*other, name) &&
            (strings_contain(&existing, *other) || call->cluster->recorded ||
             !cluster_knows(call->cluster, KIND_BIT(KIND_TEMPLATE))))
            vec_push(call->arena, &names, *other);
    if (disabled)
        vec_push(call->arena, &names, name);
    return put_dashboard_list(plan, RUNTIMES_DISABLED, &names, err);
}

static bool switch_runtime(const struct call *call, struct plan *plan,
                           const struct catalog_item *runtime, struct error *err)
{
    bool enabled = call_enables(call, runtime->enabled);
    const char *name = arena_strdup(call->arena, runtime->name);
    json_t *doc = plan_edit(plan, runtime->object->id, err);

    if (!doc || (runtime->state_unknown &&
                 !cluster_require(call->cluster, KIND_BIT(KIND_DASHBOARD_CONFIG), err)))
        return false;
    if (enabled == runtime->enabled)
        return true;
    if (!runtime_is_template(doc)) {
        doc_set(doc, "spec.disabled", json_boolean(!enabled));
        return plan_put(plan, doc, err);
    }
    if (runtime_needs_consent(doc)) {
        if (!values_switch(&call->values, "accept-unsupported", false))
            return fail(err, ERROR_USAGE,
                        "the runtime %s is marked as unsupported; to offer it anyway: gpuadm "
                        "runtime enable %s --accept-unsupported",
                        name, name);
        doc_set(doc, RUNTIME_ACCEPTED, json_string("true"));
    }
    return plan_put(plan, doc, err) && list_as_disabled(call, plan, name, !enabled, err);
}

static bool switch_runtimes(const struct call *call, struct plan *plan, struct error *err)
{
    return each_item(call, plan, switch_runtime, err);
}

static bool delete_runtime(const struct call *call, struct plan *plan,
                           const struct catalog_item *runtime, struct error *err)
{
    const char *name = arena_strdup(call->arena, runtime->name);
    string_list left;

    if (!require_deletable(call, runtime, err) || !plan_delete(plan, runtime->object->id, err))
        return false;
    /* The list goes by name, so it may still mean a runtime of another namespace. */
    left = runtime_names(call);
    return strings_contain(&left, name) || list_as_disabled(call, plan, name, false, err);
}

static bool delete_runtimes(const struct call *call, struct plan *plan, struct error *err)
{
    return each_item(call, plan, delete_runtime, err);
}

static bool move_runtime(const struct call *call, struct plan *plan, struct error *err)
{
    const struct catalog_item *runtime = named_item(call, err);
    string_list names = runtime_names(call);

    if (runtime && !runtime_is_template(runtime->object->doc))
        return fail(err, ERROR_INVALID,
                    "plain KServe runtimes have no order; set the priority of their "
                    "supportedModelFormats instead");
    return runtime && move_in_dashboard_list(call, plan, RUNTIME_ORDER, &names, runtime->name, err);
}

#define NEEDS (KINDS_CATALOG_IMPACT | KINDS_RUNTIME)

const struct command runtime_commands[] = {
    { "runtime list", "List serving runtimes, with their recommendations and users", NULL,
      KINDS_CATALOG_STATUS | KINDS_RUNTIME, list_catalog,
      .names_need = KINDS_RUNTIME | KINDS_DASHBOARD_SETTINGS, .catalog = &runtime_type },
    { "runtime show", "Show a runtime and what uses it", runtime_form,
      KINDS_CATALOG_STATUS | KINDS_RUNTIME, show_item, .catalog = &runtime_type },
    { "runtime export", "Print runtimes as clean manifests", runtime_export_form,
      KINDS_RUNTIME | KINDS_DASHBOARD_SETTINGS, export_catalog, .catalog = &runtime_type },
    { "runtime add", "Offer a ServingRuntime for model serving", runtime_add_form, NEEDS,
      .change = add_runtime, .prefill = prefill_new_runtime, .catalog = &runtime_type },
    { "runtime edit", "Change a custom runtime", runtime_edit_form, NEEDS, .change = edit_runtime,
      .prefill = prefill_runtime, .catalog = &runtime_type },
    { "runtime duplicate", "Create a custom runtime from another", runtime_duplicate_form, NEEDS,
      .change = duplicate_runtime, .prefill = prefill_runtime_copy, .catalog = &runtime_type },
    { "runtime recommend", "Set the accelerators that are tagged as compatible",
      runtime_recommend_form, NEEDS, .change = set_recommendation,
      .prefill = prefill_recommendation, .catalog = &runtime_type },
    { "runtime move", "Move a runtime in the dashboard's list", runtime_move_form, NEEDS,
      .change = move_runtime, .catalog = &runtime_type },
    { "runtime enable", "Offer runtimes to data scientists", runtime_enable_form, NEEDS,
      .change = switch_runtimes, .catalog = &runtime_type, .switching = SWITCH_ON },
    { "runtime disable", "Stop offering runtimes", runtimes_form, NEEDS, .change = switch_runtimes,
      .catalog = &runtime_type, .switching = SWITCH_OFF },
    { "runtime toggle", "Switch between enabled and disabled", runtimes_form, NEEDS,
      .change = switch_runtimes, .catalog = &runtime_type, .switching = SWITCH_TOGGLE },
    { "runtime delete", "Delete custom runtimes; each needs its name as --confirm", runtimes_form,
      NEEDS, .change = delete_runtimes, .catalog = &runtime_type },
    { 0 },
};
