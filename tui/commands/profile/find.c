/* Which profiles a command means. */
#include "tui/commands/profile/profile.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/lookup.h"

static const struct profile_codec *chosen_api(const struct call *call)
{
    return profile_codec_named(text_or(values_text(&call->values, "api"), ""));
}

bool find_profile(const struct call *call, const char *operand, struct profile *profile,
                  struct error *err)
{
    size_t length = strcspn(operand, ":");
    const struct profile_codec *prefix =
        operand[length] ? profile_codec_named(arena_strndup(call->arena, operand, length)) : NULL;
    const struct profile_codec *api = prefix ? prefix : chosen_api(call);
    struct lookup lookup = { api ? KIND_BIT(api->kind) : KINDS_PROFILE, "profile",
                             call->namespace };
    const struct object *object =
        lookup_object(call->cluster, &lookup, prefix ? operand + length + 1 : operand, err);

    if (!object && !api && err->code == ERROR_USAGE &&
        call_load(call, KINDS_DASHBOARD_SETTINGS, err)) {
        lookup.kinds = KIND_BIT(profile_codec_shown(call->cluster)->kind);
        object = lookup_object(call->cluster, &lookup, operand, &(struct error){ 0 });
    }
    if (object)
        *profile = profile_decode(call->arena, object);
    return object != NULL;
}

bool find_profile_for_project(const struct call *call, const char *operand, struct profile *profile,
                              struct error *err)
{
    struct call anywhere = *call;

    anywhere.namespace = NULL;
    return find_profile(call, operand, profile, err) ||
           find_profile(&anywhere, operand, profile, err);
}

bool chosen_profiles(const struct call *call, profile_list *profiles, struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "profile");
    profile_list all = cluster_profiles(call->arena, call->cluster);
    const struct profile_codec *api = chosen_api(call);

    vec_each(operand, &operands)
        if (!find_profile(call, *operand, vec_add(call->arena, profiles), err))
            return false;
    vec_each(profile, &all)
        if (operands.count == 0 && call_covers(call, profile->object->id.namespace) &&
            (!api || profile->codec == api))
            vec_push(call->arena, profiles, *profile);
    return cluster_require_any(call->cluster, api ? KIND_BIT(api->kind) : KINDS_PROFILE, err);
}

const char *profile_operand(const struct call *call, const struct profile *profile)
{
    struct target id = profile->object->id;
    const char *path = target_path(call->arena, id);

    for (enum kind_id other = 0; other < KIND_COUNT; other++)
        if ((KINDS_PROFILE & KIND_BIT(other)) && other != profile->codec->kind &&
            cluster_find(call->cluster, other, id.namespace, id.name))
            return arena_printf(call->arena, "%s:%s", profile->codec->api, path);
    return path;
}
