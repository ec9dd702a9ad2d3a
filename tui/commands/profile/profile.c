/* The `profile` commands, and those of them that switch, move or delete a profile. */
#include "tui/commands/profile/profile.h"

#include "core/change/impact/impact.h"
#include "core/change/migrate.h"
#include "core/sim/scheduler/reach.h"
#include "forms/profile_forms.h"
#include "tui/commands/describe.h"
#include "tui/commands/ordering.h"

static bool switch_profile(const struct call *call, struct plan *plan,
                           const struct profile *profile, struct error *err)
{
    bool enabled = call_enables(call, profile->enabled);
    json_t *doc;

    if (enabled && profile->locked)
        return fail(err, ERROR_INVALID,
                    "the profile \"%s\" has invalid counts, so the dashboard keeps it off; "
                    "`profile show` names them",
                    profile->display_name);
    if (enabled == profile->enabled && !profile->locked)
        return true;
    if (!(doc = plan_edit(plan, profile->object->id, err)))
        return false;
    profile->codec->set_enabled(doc, enabled);
    if (profile->codec != &hardware_profile_codec)
        return plan_put(plan, doc, err);
    /* The dashboard's toggle leaves the date of these alone. */
    plan_add(plan, (struct step){ &step_update, profile->object->id,
                                  doc_copy(plan->arena, profile->object->doc), doc });
    return true;
}

static bool switch_profiles(const struct call *call, struct plan *plan, struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "profile");
    struct profile profile;

    vec_each(operand, &operands)
        if (!find_profile(call, *operand, &profile, err) ||
            !switch_profile(call, plan, &profile, err))
            return false;
    return true;
}

static bool delete_profiles(const struct call *call, struct plan *plan, struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "profile");
    struct profile profile;

    vec_each(operand, &operands) {
        if (!find_profile(call, *operand, &profile, err))
            return false;
        if (profile.codec == &hardware_profile_codec &&
            streq(profile.object->id.name, "default-profile"))
            return fail(err, ERROR_INVALID,
                        "default-profile belongs to the operator and cannot be deleted; disable it "
                        "instead");
        if (!plan_delete(plan, profile.object->id, err))
            return false;
    }
    return true;
}

static bool move_profile(const struct call *call, struct plan *plan, struct error *err)
{
    profile_list all = cluster_profiles(call->arena, call->cluster);
    string_list names = { 0 };
    struct profile profile;

    if (!find_profile(call, values_text(&call->values, "profile"), &profile, err))
        return false;
    if (profile.codec != &hardware_profile_codec)
        return fail(err, ERROR_INVALID, "only profiles of the hardware API have an order");
    vec_each(other, &all)
        if (other->codec == profile.codec)
            strings_add_once(call->arena, &names, other->object->id.name);
    return move_in_dashboard_list(call, plan, PROFILE_ORDER, &names, profile.object->id.name, err);
}

static bool migrate_profiles(const struct call *call, struct plan *plan, struct error *err)
{
    bool all = values_switch(&call->values, "all", false), named = call_given(call, "profile");
    struct migration_request request = {
        .sizes = values_switch(&call->values, "sizes", false),
        .link_notebooks = values_switch(&call->values, "notebooks", false),
    };
    profile_list profiles = { 0 };

    if (!named && !all && !request.sizes)
        return fail(err, ERROR_USAGE, "name the profiles to migrate, or give --all");
    if ((named || all) && !chosen_profiles(call, &profiles, err))
        return false;
    vec_each(profile, &profiles) {
        struct target id = profile->object->id;
        /* A name that has been migrated now finds the result. */
        bool migrated =
            cluster_find(call->cluster, KIND_LEGACY_HARDWARE_PROFILE, id.namespace, id.name);

        if (profile->codec != &hardware_profile_codec || (named && !migrated))
            vec_push(call->arena, &request.profiles, *profile);
    }
    request.custom_size = request.sizes && all;
    return plan_migration(plan, &request, err);
}

#define KINDS_PROFILE_STATUS                                                                       \
    (KINDS_PROFILE | KINDS_CAPACITY | KINDS_LINKS | KINDS_PROFILE_JOB | KINDS_REACH)

const struct command profile_commands[] = {
    { "profile list", "List profiles, with the nodes and room that each has", profile_list_form,
      KINDS_PROFILE_STATUS, list_profiles, .names_need = KINDS_PROFILE },
    { "profile show", "Show a profile, where it can run and what uses it", profile_form,
      KINDS_PROFILE_STATUS, show_profile },
    { "profile export", "Print profiles as clean manifests", profile_export_form, KINDS_PROFILE,
      export_profiles },
    { "profile create", "Create a profile", profile_create_form, KINDS_PROFILE_IMPACT,
      .change = create_profile, .prefill = prefill_new_profile },
    { "profile edit", "Change the given fields of a profile", profile_edit_form,
      KINDS_PROFILE_IMPACT, .change = edit_profile, .prefill = prefill_profile },
    { "profile duplicate", "Create a profile from another", profile_duplicate_form,
      KINDS_PROFILE_IMPACT, .change = duplicate_profile, .prefill = prefill_profile_copy },
    { "profile enable", "Offer profiles to data scientists", profiles_form, KINDS_PROFILE_IMPACT,
      .change = switch_profiles, .switching = SWITCH_ON },
    { "profile disable", "Stop offering profiles", profiles_form, KINDS_PROFILE_IMPACT,
      .change = switch_profiles, .switching = SWITCH_OFF },
    { "profile toggle", "Switch between enabled and disabled", profiles_form, KINDS_PROFILE_IMPACT,
      .change = switch_profiles, .switching = SWITCH_TOGGLE },
    { "profile delete", "Delete profiles; each needs its name as --confirm", profiles_form,
      KINDS_PROFILE_IMPACT, .change = delete_profiles },
    { "profile move", "Move a hardware profile in the dashboard's list", profile_move_form,
      KINDS_PROFILE_IMPACT, .change = move_profile },
    { "profile migrate", "Convert older profiles to hardware profiles, as the 3.x operator would",
      profile_migrate_form, KINDS_PROFILE_IMPACT, .change = migrate_profiles },
    { "profile detect", "Propose profiles for accelerators that have none", profile_detect_form,
      KINDS_PROFILE_IMPACT, propose_profiles, create_proposed_profiles },
    { 0 },
};
