#include "tui/commands/offering.h"

#include "core/doctor/settings_health.h"
#include "core/model/lookup.h"
#include "core/model/names.h"

static const struct offering_type *type_of(const struct call *call)
{
    return starts_with(call->command->name, image_type.noun) ? &image_type : &runtime_type;
}

static const struct offering_display *display_of(const struct offering_type *type)
{
    return type == &image_type ? &image_display : &runtime_display;
}

const struct offering *find_offering(const struct call *call, const struct offering_type *type,
                                     const char *operand, struct error *err)
{
    struct lookup lookup = { type->kinds(call->cluster), type->noun, call->namespace,
                             type->name_of };
    offering_list all = type->list(call->arena, call->cluster);
    const struct object *object = lookup_object(call->cluster, &lookup, operand, err);

    return object ? offerings_find(&all, object->id) : NULL;
}

const struct offering *named_offering(const struct call *call, struct error *err)
{
    return find_offering(call, type_of(call), values_text(&call->values, type_of(call)->noun), err);
}

bool require_custom(const struct call *call, const struct offering *offering, const char *deed,
                    struct error *err)
{
    const char *instead =
        offering->type == &runtime_type && streq(deed, "edited") ? "duplicate" : "disable";

    return !offering->preinstalled ||
           fail(err, ERROR_INVALID,
                "the %s \"%s\" is pre-installed and cannot be %s; you can %s it: gpuadm %s %s %s",
                offering->type->noun, offering->display_name, deed, instead, offering->type->noun,
                instead, offering_path(call->arena, offering));
}

bool treat_offerings(const struct call *call, struct plan *plan,
                     bool (*treat)(const struct call *, struct plan *, const struct offering *,
                                   bool enabled, struct error *),
                     struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, type_of(call)->noun);
    const char *verb = strchr(call->command->name, ' ') + 1;

    vec_each(operand, &operands) {
        const struct offering *offering = find_offering(call, type_of(call), *operand, err);

        if (!offering ||
            !treat(call, plan, offering,
                   streq(verb, "toggle") ? !offering->enabled : streq(verb, "enable"), err))
            return false;
    }
    return true;
}

bool fill_recommendation(const struct call *call, json_t *doc, const char *path, struct error *err)
{
    string_list given = values_all(call->arena, &call->values, "recommend"), identifiers = { 0 };
    string_list stored = annotation_words(call->arena, doc, path);

    vec_each(identifier, &given) {
        const char *complaint = name_complaint(call->arena, NAME_DEVICE, *identifier);

        if (!**identifier)
            continue;
        if (complaint && !streq(*identifier, "cpu") && !strings_contain(&stored, *identifier))
            return fail_field(err, "--recommend", "%s", complaint);
        strings_add_once(call->arena, &identifiers, *identifier);
    }
    if (given.count > 0)
        annotation_set_words(call->arena, doc, path, &identifiers);
    return true;
}

/* A pre-installed one is not ours to edit, but it may be mended. */
static const struct offering *recommendable(const struct call *call, struct error *err)
{
    const struct offering *offering = named_offering(call, err);

    return offering && (annotation_is_broken(call->arena, offering->object->doc,
                                             offering->recommended_path) ||
                        require_custom(call, offering, "edited", err))
               ? offering
               : NULL;
}

bool recommend(const struct call *call, struct plan *plan, struct error *err)
{
    const struct offering *offering = recommendable(call, err);
    json_t *doc = offering ? plan_edit(plan, offering->object->id, err) : NULL;

    if (doc && !values_text(&call->values, "recommend"))
        return fail_field(err, "--recommend",
                          "name the accelerators to recommend, or \"\" for none");
    return doc && fill_recommendation(call, doc, offering->recommended_path, err) &&
           plan_put(plan, doc, err);
}

bool prefill_recommendation(struct call *call, struct error *err)
{
    const struct offering *offering = recommendable(call, err);

    if (offering)
        vec_each(identifier, &offering->recommended)
            call_offer(call, "recommend", *identifier);
    return offering != NULL;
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
        standing->users_known || standing->users.count ? json_array() : json_null(), "findings",
        findings_json(&standing->findings));

    vec_each(user, &standing->users)
        json_array_append_new(doc_at(json, "usedBy"), target_json(user->object->id));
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
    const struct offering_type *type = type_of(call);
    struct table *table = report_table(report, display_of(type)->columns, display_of(type)->empty);
    offering_list all = type->list(call->arena, call->cluster);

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

    if (!offering)
        return false;
    standing = standing_of(call, offering);
    report->json = arena_json(call->arena, offering_json(call->arena, offering, &standing));
    report->fix = standing.findings.list.count ? standing.findings.list.items->fix : NULL;
    page_findings(page, &standing.findings);
    page_field(page, "Name", "%s", offering->display_name);
    page_put(page, ROLE_MUTED, "  %s, %s", origin_text(offering), state_text(offering));
    page_field(page, "Recommended", "%s",
               text_or(strings_join(call->arena, &offering->recommended, ", "), "nothing"));
    if (standing.users.count == 0)
        page_field(page, "Used by", "%s", standing.users_known ? "nothing" : "unknown");
    vec_each(user, &standing.users)
        page_field(page, user == standing.users.items ? "Used by" : "", "%s",
                   consumer_text(call->arena, user));
    display_of(offering->type)->describe(page, offering);
    page_field(page, "Object", "%s", target_text(call->arena, offering->object->id));
    report_unknown(report, call->cluster, KINDS_CONSUMER);
    return true;
}

bool export_offerings(const struct call *call, struct report *report, struct error *err)
{
    const struct offering_type *type = type_of(call);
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
