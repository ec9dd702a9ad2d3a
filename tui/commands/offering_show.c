/* The `image` and `runtime` commands that only read. */
#include "tui/commands/offering.h"

#include "core/doctor/settings_health.h"

static const struct offering_display *display_of(const struct offering_type *type)
{
    return type == &image_type ? &image_display : &runtime_display;
}

struct standing {
    consumer_list users;
    bool users_known;
    struct findings findings;
};

static struct standing standing_of(const struct call *call, const struct offering *offering)
{
    struct standing standing = { offering->type->users(call->arena, call->cluster, offering),
                                 cluster_knows(call->cluster, KINDS_CONSUMER),
                                 { .arena = call->arena } };

    examine_offering(call->cluster, offering, &standing.findings);
    findings_sort(&standing.findings);
    return standing;
}

static json_t *offering_json(struct arena *arena, const struct offering *offering,
                             const struct standing *standing)
{
    struct target id = offering->object->id;
    json_t *json = json_pack(
        "{so so so so sb so ss so so}", "name", doc_string(offering->name), "namespace",
        doc_string(text_or(id.namespace, NULL)), "displayName", doc_string(offering->display_name),
        "enabled", offering->state_unknown ? json_null() : json_boolean(offering->enabled),
        "preinstalled", offering->preinstalled, "recommended",
        doc_string_array(&offering->recommended), "kind", id.kind->name, "usedBy",
        standing->users_known || standing->users.count ? users_json(&standing->users) : json_null(),
        "findings", findings_json(&standing->findings));

    display_of(offering->type)->add_json(arena, json, offering);
    return json;
}

static const char *state_text(const struct offering *offering)
{
    return offering->state_unknown ? "?" : offering->enabled ? "on" : "off";
}

static const char *origin_text(const struct offering *offering)
{
    return offering->preinstalled ? "pre-installed" : "custom";
}

static void add_row(const struct call *call, struct table *table, const struct offering *offering)
{
    struct arena *arena = call->arena;
    struct standing standing = standing_of(call, offering);
    struct row *row =
        table_row(table, offering->object->id, offering_json(arena, offering, &standing));

    row->operands = strings_of(arena, (const char *[]){ offering_path(arena, offering), NULL });
    table_text(table, ROLE_TEXT, "%s", offering->name);
    table_text(table, ROLE_TEXT, "%s", offering->display_name);
    table_text(table, ROLE_MUTED, "%s", offering->object->id.namespace);
    table_text(table, ROLE_MUTED, "%s", origin_text(offering));
    table_text(table, offering->enabled ? ROLE_GOOD : ROLE_MUTED, "%s", state_text(offering));
    table_text(table, ROLE_TEXT, "%s", strings_join(arena, &offering->recommended, ","));
    table_number(table, standing.users_known ? (int64_t)standing.users.count : -1);
    display_of(offering->type)->add_cells(table, offering);
    table_note(table, &standing.findings,
               arena_printf(arena, "%s \"%s\" ", offering->type->title, offering->display_name));
}

bool list_offerings(const struct call *call, struct report *report, struct error *err)
{
    const struct offering_type *type = offering_type_of(call);
    struct table *table = report_table(report, display_of(type)->columns, display_of(type)->empty);
    offering_list all = type->list(call->arena, call->cluster);

    if (!load_links(call, err))
        return false;
    vec_each(offering, &all)
        if (call_covers(call, offering->object->id.namespace))
            add_row(call, table, offering);
    report_unknown(report, call->cluster,
                   type->kinds(call->cluster) | KINDS_CONSUMER |
                       (type == &runtime_type ? KIND_BIT(KIND_DASHBOARD_CONFIG) : 0));
    return cluster_require_any(call->cluster, type->kinds(call->cluster), err);
}

bool show_offering(const struct call *call, struct report *report, struct error *err)
{
    const struct offering *offering = named_offering(call, err);
    struct page *page = &report->page;
    struct standing standing;

    if (!offering || !load_links(call, err))
        return false;
    standing = standing_of(call, offering);
    report->json = arena_json(call->arena, offering_json(call->arena, offering, &standing));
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
    const struct offering_type *type = offering_type_of(call);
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
