/* `compatibility`: profiles against images and runtimes. */
#include "core/whatif/compatibility.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/diagnose/audit/settings_health.h"
#include "forms/catalog_forms.h"
#include "forms/suggest.h"
#include "tui/commands/catalog/catalog.h"
#include "tui/commands/describe.h"
#include "tui/commands/simulate/simulate.h"

static const struct look {
    const char *mark;
    enum role role;
} looks[] = {
    [PAIRING_ITEM_DISABLED] = { "-", ROLE_MUTED },
    [PAIRING_PROFILE_HIDDEN] = { "-", ROLE_MUTED },
    [PAIRING_OTHER_NAMESPACES] = { "-", ROLE_MUTED },
    [PAIRING_PROFILE_DISABLED] = { "-", ROLE_MUTED },
    [PAIRING_ITEM_BLOCKED] = { "✗", ROLE_ERROR },
    [PAIRING_NODES_UNKNOWN] = { "?", ROLE_WARNING },
    [PAIRING_QUEUE_UNKNOWN] = { "?", ROLE_WARNING },
    [PAIRING_NO_ROOM] = { "✗", ROLE_ERROR },
    [PAIRING_STARTS] = { "✓", ROLE_GOOD },
};

/* A profile as one column of the matrix. */
struct profile_column {
    struct pairing alone;
    const char *lack; /* why there is no room for it, if there is none */
};

typedef VEC(struct profile_column) profile_columns;

static struct profile_column column_of(const struct call *call, struct simulation *simulation,
                                       const struct profile *profile)
{
    struct profile_column column = { pairing_of_profile(simulation, profile, call->namespace),
                                     "there is no room now" };
    struct findings findings = { .arena = call->arena };

    if (column.alone.state == PAIRING_NO_ROOM)
        examine_profile(call->cluster, profile, &findings);
    if (findings.list.count > 0)
        column.lack = findings.list.items->summary;
    return column;
}

static const char *pairing_why(struct arena *arena, const struct pairing *pairing,
                               const struct profile_column *column, const struct catalog_item *item)
{
    switch (pairing->state) {
    case PAIRING_ITEM_DISABLED:
        return arena_printf(arena, "the %s is disabled", item->type->noun);
    case PAIRING_PROFILE_HIDDEN:
        return arena_printf(arena, "the profile is not visible for %s", item->type->feature);
    case PAIRING_OTHER_NAMESPACES:
        return "they belong to different projects";
    case PAIRING_PROFILE_DISABLED:
        return "the profile is disabled";
    case PAIRING_ITEM_BLOCKED:
        return arena_printf(arena, "the %s cannot be picked: %s", item->type->noun, item->obstacle);
    case PAIRING_NODES_UNKNOWN:
        return "nodes or pods could not be read";
    case PAIRING_QUEUE_UNKNOWN:
        return "each project's queue decides: see `simulate admit --profile`";
    case PAIRING_NO_ROOM:
        return column->lack;
    case PAIRING_STARTS:
        break;
    }
    return arena_printf(arena, "there is room for %lld", (long long)pairing->room);
}

static const struct column pair_columns[] = {
    { "PROFILE", "name", .help = "A profile that the dashboard offers" },
    { "SHOWN AS", "tagged", .help = "Whether the dashboard shows the pair as compatible",
      .csv_title = "TAG" },
    { "CAN START NOW", "canStart", COLUMN_SENTENCE,
      "Whether a workload of the pair would start, or why not" },
    { NULL, "namespace" },
    { NULL, "why" },
    { 0 },
};

static struct pairing add_pair_row(const struct call *call, struct table *table,
                                   const struct profile_column *column,
                                   const struct catalog_item *item)
{
    struct pairing pairing = pairing_with(call->cluster, column->alone, item);
    const char *why = pairing_why(call->arena, &pairing, column, item);
    bool unknown = pairing.state == PAIRING_NODES_UNKNOWN || pairing.state == PAIRING_QUEUE_UNKNOWN;
    struct target id = pairing.profile->object->id;

    table_row(table, id);
    table_optional(table, ROLE_TEXT, id.name);
    table_show(table, ROLE_TEXT, "%s", pairing.profile->display_name);
    table_flag(table, pairing.recommended);
    table_show(table, ROLE_ACCENT, "%s", pairing.recommended ? "compatible" : "");
    table_json(table, unknown ? json_null() : json_boolean(pairing.state == PAIRING_STARTS));
    table_show(table, looks[pairing.state].role, "%s %s", looks[pairing.state].mark, why);
    table_optional(table, ROLE_TEXT, id.namespace);
    table_text(table, ROLE_TEXT, "%s", why);
    return pairing;
}

static json_t *pairs_json(const struct cell *cell)
{
    return rows_json(cell->value);
}

static void add_row(const struct call *call, struct table *table, const profile_list *all,
                    const profile_columns *profiles, const struct catalog_item *item)
{
    struct findings findings = { .arena = call->arena };
    struct table *pairs = arena_new(call->arena, struct table);
    struct row *row;

    *pairs = (struct table){ call->arena, pair_columns };
    examine_item(call->cluster, all, item, &findings);
    row = table_row(table, item->object->id);
    row->operands = strings_of(
        call->arena, (const char *[]){ item->type->noun, catalog_path(call->arena, item), NULL });
    row->fault = findings.list.count > 0;
    table_text(table, ROLE_TEXT, "%s/%s%s", item->type->noun, item->name, row->fault ? " !" : "");
    vec_each(profile, profiles) {
        struct pairing pairing = add_pair_row(call, pairs, profile, item);

        table_text(table, looks[pairing.state].role, "%s%s", looks[pairing.state].mark,
                   pairing.recommended ? " tag" : "");
    }
    table_text(table, ROLE_TEXT, "%s", item->type->noun);
    table_text(table, ROLE_TEXT, "%s", item->name);
    table_optional(table, ROLE_TEXT, item->object->id.namespace);
    table_deferred(table, pairs_json, pairs);
    table_findings(table, &findings);
}

static bool show_matrix(const struct call *call, const profile_list *all,
                        const profile_columns *profiles, struct report *report, struct error *err)
{
    static const struct catalog_type *const types[] = { &image_type, &runtime_type };
    static const char *const keys[] = { "type", "name", "namespace", "profiles", "findings" };
    struct column *columns =
        arena_alloc(call->arena, profiles->count + COUNT_OF(keys) + 2, sizeof(*columns));
    const char *only = values_text(&call->values, "of");
    kind_set kinds = 0;

    columns[0] =
        (struct column){ "NAME", .help = "An image or a runtime; ! if something is wrong" };
    for (size_t i = 0; i < profiles->count; i++)
        columns[i + 1] = (struct column){
            arena_strdup(call->arena, profiles->items[i].alone.profile->object->id.name), NULL,
            COLUMN_KEPT,
            "With this profile: ✓ starts now, ✗ cannot, - not offered; tag: shown as compatible"
        };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        columns[profiles->count + 1 + i].key = keys[i];
    report_table(report, columns, "There are no images or runtimes.");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        catalog_list items = types[i]->list(call->arena, call->cluster);

        if (only && !streq(only, types[i]->noun))
            continue;
        kinds |= types[i]->kinds(call->cluster);
        vec_each(item, &items)
            if (!call->namespace ||
                dashboard_offers_in(call->cluster, item->object->id.namespace, call->namespace))
                add_row(call, &report->table, all, profiles, item);
    }
    page_line(&report->page, ROLE_MUTED,
              "✓ starts now  ✗ cannot  - not offered  tag: shown as compatible  ! see detail");
    report_unknown(report, call->cluster, kinds | KINDS_PROFILE | KINDS_CAPACITY);
    return cluster_require_any(call->cluster, kinds, err);
}

static bool show_one(const struct call *call, const profile_list *all,
                     const profile_columns *profiles, struct report *report, struct error *err)
{

    const struct catalog_item *item = find_item(
        call, streq(values_text(&call->values, "of"), "image") ? &image_type : &runtime_type,
        values_text(&call->values, "name"), err);
    struct table *table = report_table(report, pair_columns, "There are no profiles.");
    struct findings findings = { .arena = call->arena };

    if (!item)
        return false;
    vec_each(profile, profiles)
        add_pair_row(call, table, profile, item);
    examine_item(call->cluster, all, item, &findings);
    describe_findings(report, &findings);
    return true;
}

static bool show_compatibility(const struct call *call, struct report *report, struct error *err)
{
    struct simulation *simulation = call_simulation(call);
    profile_list all = cluster_profiles(call->arena, call->cluster);
    const struct profile_codec *shown = profile_codec_shown(call->cluster);
    profile_columns profiles = { 0 };

    vec_each(profile, &all)
        if (profile->codec == shown &&
            (!call->namespace ||
             dashboard_offers_in(call->cluster, profile->object->id.namespace, call->namespace)))
            vec_push(call->arena, &profiles, column_of(call, simulation, profile));
    return values_text(&call->values, "name") ? show_one(call, &all, &profiles, report, err)
                                              : show_matrix(call, &all, &profiles, report, err);
}

static string_list suggest_catalog(const struct call *call)
{
    return (streq(values_text(&call->values, "of"), "image") ? suggest_images : suggest_runtimes)(
        call->arena, call->cluster);
}

const struct command compatibility_commands[] = {
    { "compatibility", "Show which profiles match which images and runtimes, and can start now",
      compatibility_form, KINDS_PROFILE_IMPACT | KINDS_SUBMISSION, show_compatibility,
      .suggest = suggest_catalog },
    { 0 },
};
