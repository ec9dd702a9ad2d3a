/* `compatibility`: profiles against images and runtimes. */
#include "core/doctor/profile_health.h"
#include "core/doctor/settings_health.h"
#include "core/sim/reach.h"
#include "forms/offering_forms.h"
#include "forms/suggest.h"
#include "tui/commands/describe.h"
#include "tui/commands/offering.h"

enum outlook { OUTLOOK_STARTS, OUTLOOK_BLOCKED, OUTLOOK_NOT_OFFERED, OUTLOOK_UNKNOWN };

static const struct {
    const char *mark;
    enum role role;
} looks[] = { { "✓", ROLE_GOOD }, { "✗", ROLE_ERROR }, { "-", ROLE_MUTED }, { "?", ROLE_WARNING } };

struct pairing {
    const struct profile *profile;
    enum outlook outlook;
    const char *why;
};

typedef VEC(struct pairing) pairing_list;

/* What the profile alone decides. */
static struct pairing judge_profile(const struct call *call, const struct sim *sim,
                                    const struct profile *profile)
{
    struct findings findings = { .arena = call->arena };
    int64_t room;

    if (!profile->enabled)
        return (struct pairing){ profile, OUTLOOK_NOT_OFFERED, "the profile is disabled" };
    if (!sim)
        return (struct pairing){ profile, OUTLOOK_UNKNOWN, "nodes or pods could not be read" };
    if (*profile->queue)
        return (struct pairing){ profile, OUTLOOK_UNKNOWN,
                                 "each project's queue decides: see `simulate admit --profile`" };
    if ((room = sim_capacity(sim, profile_reach(call->arena, call->cluster, profile).pod)) > 0)
        return (
            struct pairing){ profile, OUTLOOK_STARTS,
                             arena_printf(call->arena, "there is room for %lld", (long long)room) };
    examine_profile(call->cluster, profile, &findings);
    return (struct pairing){ profile, OUTLOOK_BLOCKED,
                             findings.list.count ? findings.list.items->summary
                                                 : "no node has room now" };
}

static struct pairing judge_pair(const struct call *call, struct pairing pairing,
                                 const struct offering *offering)
{
    const struct profile *profile = pairing.profile;
    const char *home = offering->object->id.namespace, *other = profile->object->id.namespace;
    const char *noun = offering->type->noun;

    if (!offering->enabled)
        return (struct pairing){ profile, OUTLOOK_NOT_OFFERED,
                                 arena_printf(call->arena, "the %s is disabled", noun) };
    if (!profile_is_visible(profile, offering->type->feature))
        return (struct pairing){ profile, OUTLOOK_NOT_OFFERED,
                                 arena_printf(call->arena, "the profile is not visible for %s",
                                              offering->type->feature) };
    if (!dashboard_offers_in(call->cluster, home, other) &&
        !dashboard_offers_in(call->cluster, other, home))
        return (struct pairing){ profile, OUTLOOK_NOT_OFFERED,
                                 "they belong to different projects" };
    if (offering->obstacle && profile->enabled)
        return (struct pairing){ profile, OUTLOOK_BLOCKED,
                                 arena_printf(call->arena, "the %s cannot be picked: %s", noun,
                                              offering->obstacle) };
    return pairing;
}

static bool is_tagged(const struct profile *profile, const struct offering *offering)
{
    vec_each(identifier, &offering->recommended)
        if (resources_find(&profile->requests, *identifier))
            return true;
    return false;
}

static const struct column pair_columns[] = {
    { "PROFILE", "name" }, { "TAG", "tagged" }, { "CAN START NOW", "canStart" },
    { NULL, "namespace" }, { NULL, "why" },     { 0 },
};

static void add_pair_row(struct table *table, const struct pairing *pairing,
                         const struct offering *offering)
{
    struct target id = pairing->profile->object->id;
    bool tagged = is_tagged(pairing->profile, offering);

    table_row(table, id);
    table_optional(table, ROLE_TEXT, id.name);
    table_show(table, ROLE_TEXT, "%s", pairing->profile->display_name);
    table_flag(table, tagged);
    table_show(table, ROLE_ACCENT, "%s", tagged ? "compatible" : "");
    table_json(table, pairing->outlook == OUTLOOK_UNKNOWN
                          ? json_null()
                          : json_boolean(pairing->outlook == OUTLOOK_STARTS));
    table_show(table, looks[pairing->outlook].role, "%s %s", looks[pairing->outlook].mark,
               pairing->why);
    table_optional(table, ROLE_TEXT, id.namespace);
    table_text(table, ROLE_TEXT, "%s", pairing->why);
}

static void add_row(const struct call *call, struct table *table, const pairing_list *profiles,
                    const struct offering *offering)
{
    struct findings findings = { .arena = call->arena };
    struct table pairs = { call->arena, pair_columns };
    struct row *row;

    examine_offering(call->cluster, offering, &findings);
    row = table_row(table, offering->object->id);
    row->operands =
        strings_of(call->arena, (const char *[]){ offering->type->noun,
                                                  offering_path(call->arena, offering), NULL });
    row->fault = findings.list.count > 0;
    row->fix = row->fault ? findings.list.items->fix : NULL;
    table_text(table, ROLE_TEXT, "%s/%s%s", offering->type->noun, offering->name,
               row->fault ? " !" : "");
    vec_each(profile, profiles) {
        struct pairing pairing = judge_pair(call, *profile, offering);

        add_pair_row(&pairs, &pairing, offering);
        table_text(table, looks[pairing.outlook].role, "%s%s", looks[pairing.outlook].mark,
                   is_tagged(pairing.profile, offering) ? " tag" : "");
    }
    table_text(table, ROLE_TEXT, "%s", offering->type->noun);
    table_text(table, ROLE_TEXT, "%s", offering->name);
    table_optional(table, ROLE_TEXT, offering->object->id.namespace);
    table_json(table, rows_json(&pairs));
    table_findings(table, &findings);
}

static bool show_matrix(const struct call *call, const pairing_list *profiles,
                        struct report *report, struct error *err)
{
    static const struct offering_type *const types[] = { &image_type, &runtime_type };
    static const char *const keys[] = { "type", "name", "namespace", "profiles", "findings" };
    struct column *columns =
        arena_alloc(call->arena, profiles->count + COUNT_OF(keys) + 2, sizeof(*columns));
    const char *only = values_text(&call->values, "of");
    kind_set kinds = 0;

    columns[0].title = "NAME";
    for (size_t i = 0; i < profiles->count; i++)
        columns[i + 1].title =
            arena_strdup(call->arena, profiles->items[i].profile->object->id.name);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        columns[profiles->count + 1 + i].key = keys[i];
    report_table(report, columns, "There are no images or runtimes.");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        offering_list offerings = types[i]->list(call->arena, call->cluster);

        if (only && !streq(only, types[i]->noun))
            continue;
        kinds |= types[i]->kinds(call->cluster);
        vec_each(offering, &offerings)
            if (!call->namespace ||
                dashboard_offers_in(call->cluster, offering->object->id.namespace, call->namespace))
                add_row(call, &report->table, profiles, offering);
    }
    page_line(&report->page, ROLE_MUTED,
              "✓ starts now  ✗ cannot  - not offered  tag: shown as compatible  ! see detail");
    report_unknown(report, call->cluster, kinds | KINDS_PROFILE | KINDS_CAPACITY);
    return cluster_require_any(call->cluster, kinds, err);
}

static bool show_one(const struct call *call, const pairing_list *profiles, struct report *report,
                     struct error *err)
{

    const struct offering *offering = find_offering(
        call, streq(values_text(&call->values, "of"), "image") ? &image_type : &runtime_type,
        values_text(&call->values, "name"), err);
    struct table *table = report_table(report, pair_columns, "There are no profiles.");
    struct findings findings = { .arena = call->arena };

    if (!offering)
        return false;
    vec_each(profile, profiles) {
        struct pairing pairing = judge_pair(call, *profile, offering);

        add_pair_row(table, &pairing, offering);
    }
    examine_offering(call->cluster, offering, &findings);
    describe_findings(report, &findings);
    return true;
}

static bool show_compatibility(const struct call *call, struct report *report, struct error *err)
{
    const struct sim *sim = sim_if_known(call);
    profile_list all = cluster_profiles(call->arena, call->cluster);
    const struct profile_codec *shown = profile_codec_shown(call->cluster);
    pairing_list profiles = { 0 };

    vec_each(profile, &all)
        if (profile->codec == shown &&
            (!call->namespace ||
             dashboard_offers_in(call->cluster, profile->object->id.namespace, call->namespace)))
            vec_push(call->arena, &profiles, judge_profile(call, sim, profile));
    return values_text(&call->values, "name") ? show_one(call, &profiles, report, err)
                                              : show_matrix(call, &profiles, report, err);
}

static string_list suggest_offerings(const struct call *call)
{
    return (streq(values_text(&call->values, "of"), "image") ? suggest_images : suggest_runtimes)(
        call->arena, call->cluster);
}

const struct command compatibility_commands[] = {
    { "compatibility", "Show which profiles suit which images and runtimes, and can start now",
      compatibility_form, KINDS_SETTINGS_IMPACT, show_compatibility, .suggest = suggest_offerings },
    { 0 },
};
