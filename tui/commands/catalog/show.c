/* The `image` and `runtime` commands that only read. */
#include "tui/commands/catalog/catalog.h"

#include "core/diagnose/audit/settings_health.h"

static const struct catalog_display *display_of(const struct catalog_type *type)
{
    return type == &image_type ? &image_display : &runtime_display;
}

struct item_status {
    profile_user_list users;
    bool users_known;
    struct findings findings;
};

/* What all rows look things up in. */
struct links {
    const struct user_index *users;
    profile_list profiles;
};

static struct links links_of(const struct call *call)
{
    return (struct links){ user_index_new(call->arena, call->cluster),
                           cluster_profiles(call->arena, call->cluster) };
}

static struct item_status status_of(const struct call *call, const struct links *links,
                                    const struct catalog_item *item)
{
    struct item_status status = { item->type->users(call->arena, links->users, item),
                                  cluster_knows(call->cluster, KINDS_PROFILE_USER),
                                  { .arena = call->arena } };

    examine_item(call->cluster, &links->profiles, item, &status.findings);
    findings_sort(&status.findings);
    return status;
}

static const char *state_text(const struct catalog_item *item)
{
    return item->state_unknown ? "?" : item->enabled ? "on" : "off";
}

static const char *origin_text(const struct catalog_item *item)
{
    return item->preinstalled ? "pre-installed" : "custom";
}

static struct item_status add_row(const struct call *call, const struct links *links,
                                  struct table *table, const struct catalog_item *item,
                                  timestamp_ms now)
{
    struct arena *arena = call->arena;
    struct item_status status = status_of(call, links, item);

    table_row(table, item->object->id)->operands.items[0] = catalog_path(arena, item);
    table_text(table, ROLE_TEXT, "%s", item->name);
    table_text(table, ROLE_TEXT, "%s", item->display_name);
    table_optional(table, ROLE_MUTED, item->object->id.namespace);
    table_flag(table, item->preinstalled);
    table_show(table, ROLE_MUTED, "%s", origin_text(item));
    table_json(table, item->state_unknown ? json_null() : json_boolean(item->enabled));
    table_show(table, item->enabled ? ROLE_GOOD : ROLE_MUTED, "%s", state_text(item));
    table_list(table, ROLE_TEXT, &item->recommended, ",");
    table_number(table, status.users_known ? (int64_t)status.users.count : -1);
    display_of(item->type)->add_cells(table, item, now);
    table_note(table, &status.findings,
               arena_printf(arena, "%s \"%s\" ", item->type->title, item->display_name));
    table_text(table, ROLE_TEXT, "%s", item->object->id.kind->name);
    table_json(table,
               status.users_known || status.users.count ? users_json(&status.users) : json_null());
    display_of(item->type)->add_json_cells(table, item);
    return status;
}

bool list_catalog(const struct call *call, struct report *report, struct error *err)
{
    const struct catalog_type *type = call->command->catalog;
    struct table *table = report_table(report, display_of(type)->columns, display_of(type)->empty);
    timestamp_ms now = call_now(call);
    catalog_list all = type->list(call->arena, call->cluster);
    struct links links;

    if (!load_links(call, err))
        return false;
    links = links_of(call);
    vec_each(item, &all)
        if (call_covers(call, item->object->id.namespace))
            add_row(call, &links, table, item, now);
    report_unknown(report, call->cluster,
                   type->kinds(call->cluster) | KINDS_PROFILE_USER |
                       (type == &runtime_type ? KIND_BIT(KIND_DASHBOARD_CONFIG) : 0));
    return cluster_require_any(call->cluster, type->kinds(call->cluster), err);
}

bool show_item(const struct call *call, struct report *report, struct error *err)
{
    const struct catalog_item *item = named_item(call, err);
    struct page *page = &report->page;
    struct table row = { call->arena, display_of(call->command->catalog)->columns };
    struct item_status status;
    struct links links;

    if (!item || !load_links(call, err))
        return false;
    links = links_of(call);
    status = add_row(call, &links, &row, item, 0);
    report_row(report, &row);
    page_field(page, "Name", "%s", item->display_name);
    page_put(page, ROLE_MUTED, "  %s, %s", origin_text(item), state_text(item));
    page_field(page, "Recommended", "%s",
               text_or(strings_join(call->arena, &item->recommended, ", "), "nothing"));
    describe_findings(report, &status.findings);
    if (status.findings.list.count > 0)
        page_gap(page);
    describe_users(page, &status.users, status.users_known);
    display_of(item->type)->describe(page, item);
    page_field(page, "Object", "%s", target_text(call->arena, item->object->id));
    report_unknown(report, call->cluster, KINDS_PROFILE_USER);
    return true;
}

bool export_catalog(const struct call *call, struct report *report, struct error *err)
{
    const struct catalog_type *type = call->command->catalog;
    string_list operands = values_all(call->arena, &call->values, type->noun);
    catalog_list all = type->list(call->arena, call->cluster);

    report->manifests = arena_json(call->arena, json_array());
    vec_each(operand, &operands) {
        const struct catalog_item *item = find_item(call, type, *operand, err);

        if (!item)
            return false;
        report_manifest(report, item->object->doc);
    }
    vec_each(item, &all)
        if (operands.count == 0 && call_covers(call, item->object->id.namespace))
            report_manifest(report, item->object->doc);
    report_unknown(report, call->cluster, type->kinds(call->cluster));
    return cluster_require_any(call->cluster, type->kinds(call->cluster), err);
}
