/* The `image` and `runtime` commands that only read. */
#include "tui/commands/catalog/catalog.h"

#include "core/diagnose/audit/settings_health.h"

static const struct offering_display *display_of(const struct offering_type *type)
{
    return type == &image_type ? &image_display : &runtime_display;
}

struct standing {
    consumer_list users;
    bool users_known;
    struct findings findings;
};

/* What all rows look things up in. */
struct links {
    const struct consumer_index *consumers;
    profile_list profiles;
};

static struct links links_of(const struct call *call)
{
    return (struct links){ consumer_index_new(call->arena, call->cluster),
                           cluster_profiles(call->arena, call->cluster) };
}

static struct standing standing_of(const struct call *call, const struct links *links,
                                   const struct offering *offering)
{
    struct standing standing = { offering->type->users(call->arena, links->consumers, offering),
                                 cluster_knows(call->cluster, KINDS_CONSUMER),
                                 { .arena = call->arena } };

    examine_offering(call->cluster, &links->profiles, offering, &standing.findings);
    findings_sort(&standing.findings);
    return standing;
}

static const char *state_text(const struct offering *offering)
{
    return offering->state_unknown ? "?" : offering->enabled ? "on" : "off";
}

static const char *origin_text(const struct offering *offering)
{
    return offering->preinstalled ? "pre-installed" : "custom";
}

static struct standing add_row(const struct call *call, const struct links *links,
                               struct table *table, const struct offering *offering, moment now)
{
    struct arena *arena = call->arena;
    struct standing standing = standing_of(call, links, offering);

    table_row(table, offering->object->id)->operands.items[0] = offering_path(arena, offering);
    table_text(table, ROLE_TEXT, "%s", offering->name);
    table_text(table, ROLE_TEXT, "%s", offering->display_name);
    table_optional(table, ROLE_MUTED, offering->object->id.namespace);
    table_flag(table, offering->preinstalled);
    table_show(table, ROLE_MUTED, "%s", origin_text(offering));
    table_json(table, offering->state_unknown ? json_null() : json_boolean(offering->enabled));
    table_show(table, offering->enabled ? ROLE_GOOD : ROLE_MUTED, "%s", state_text(offering));
    table_list(table, ROLE_TEXT, &offering->recommended, ",");
    table_number(table, standing.users_known ? (int64_t)standing.users.count : -1);
    display_of(offering->type)->add_cells(table, offering, now);
    table_note(table, &standing.findings,
               arena_printf(arena, "%s \"%s\" ", offering->type->title, offering->display_name));
    table_text(table, ROLE_TEXT, "%s", offering->object->id.kind->name);
    table_json(table, standing.users_known || standing.users.count ? users_json(&standing.users)
                                                                   : json_null());
    display_of(offering->type)->add_json_cells(table, offering);
    return standing;
}

bool list_offerings(const struct call *call, struct report *report, struct error *err)
{
    const struct offering_type *type = call->command->catalog;
    struct table *table = report_table(report, display_of(type)->columns, display_of(type)->empty);
    moment now = call_now(call);
    offering_list all = type->list(call->arena, call->cluster);
    struct links links;

    if (!load_links(call, err))
        return false;
    links = links_of(call);
    vec_each(offering, &all)
        if (call_covers(call, offering->object->id.namespace))
            add_row(call, &links, table, offering, now);
    report_unknown(report, call->cluster,
                   type->kinds(call->cluster) | KINDS_CONSUMER |
                       (type == &runtime_type ? KIND_BIT(KIND_DASHBOARD_CONFIG) : 0));
    return cluster_require_any(call->cluster, type->kinds(call->cluster), err);
}

bool show_offering(const struct call *call, struct report *report, struct error *err)
{
    const struct offering *offering = named_offering(call, err);
    struct page *page = &report->page;
    struct table row = { call->arena, display_of(call->command->catalog)->columns };
    struct standing standing;
    struct links links;

    if (!offering || !load_links(call, err))
        return false;
    links = links_of(call);
    standing = add_row(call, &links, &row, offering, 0);
    report_row(report, &row);
    describe_findings(report, &standing.findings);
    page_field(page, "Name", "%s", offering->display_name);
    page_put(page, ROLE_MUTED, "  %s, %s", origin_text(offering), state_text(offering));
    page_field(page, "Recommended", "%s",
               text_or(strings_join(call->arena, &offering->recommended, ", "), "nothing"));
    describe_users(page, &standing.users, standing.users_known);
    display_of(offering->type)->describe(page, offering);
    page_field(page, "Object", "%s", target_text(call->arena, offering->object->id));
    report_unknown(report, call->cluster, KINDS_CONSUMER);
    return true;
}

bool export_offerings(const struct call *call, struct report *report, struct error *err)
{
    const struct offering_type *type = call->command->catalog;
    string_list operands = values_all(call->arena, &call->values, type->noun);
    offering_list all = type->list(call->arena, call->cluster);

    report->manifests = arena_json(call->arena, json_array());
    vec_each(operand, &operands) {
        const struct offering *offering = find_offering(call, type, *operand, err);

        if (!offering)
            return false;
        report_manifest(report, offering->object->doc);
    }
    vec_each(offering, &all)
        if (operands.count == 0 && call_covers(call, offering->object->id.namespace))
            report_manifest(report, offering->object->doc);
    report_unknown(report, call->cluster, type->kinds(call->cluster));
    return cluster_require_any(call->cluster, type->kinds(call->cluster), err);
}
