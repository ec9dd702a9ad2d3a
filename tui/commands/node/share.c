/* `node share`. */
#include "tui/commands/node/node.h"

#include "core/change/sharing/share.h"
#include "core/change/sharing/share_quota.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/quota.h"
#include "tui/cli/operand.h"
#include "tui/commands/profile/profile.h"

object_list nodes_named(const struct call *call, const string_list *names)
{
    object_list nodes = { 0 };

    vec_each(name, names)
        vec_push(call->arena, &nodes, cluster_find(call->cluster, KIND_NODE, "", *name));
    return nodes;
}

static bool read_request(const struct call *call, struct share_request *request, struct error *err)
{
    const value_list *values = &call->values;
    const bool given[] = { [SHARE_MIG] = text_or(values_text(values, "mig"), NULL),
                           [SHARE_TIME_SLICING] = call_given(call, "time-slicing"),
                           [SHARE_MPS] = call_given(call, "mps"),
                           [SHARE_OFF] = values_switch(values, "off", false) };
    size_t count = 0;

    *request = (struct share_request){
        .layout = values_text(values, "mig"),
        .cards = values_number(values, "cards", 0),
        .replicas = values_number(values, "mps", values_number(values, "time-slicing", 0)),
        .rename = values_switch(values, "rename", false),
    };
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        count += given[i];
        request->method = given[i] ? (enum share_method)i : request->method;
    }
    if (count != 1)
        return fail(err, ERROR_USAGE, "give one of --mig, --time-slicing, --mps and --off");
    if (request->rename && !request->replicas)
        return fail(err, ERROR_USAGE, "--rename goes with --time-slicing or --mps");
    return !request->cards || given[SHARE_MIG] || fail(err, ERROR_USAGE, "--cards goes with --mig");
}

/* The nodes are as the plan leaves them. */
static bool add_profiles(const struct call *call, struct plan *plan, const string_list *names,
                         struct error *err)
{
    struct arena *arena = call->arena;
    resource_list offered = planned_devices(plan, names);
    object_list nodes = nodes_named(call, names);

    if (!cluster_require(call->cluster, KINDS_PROFILE, err))
        return false;
    vec_each(resource, &offered) {
        struct proposal proposal = propose_profile(
            arena, (struct object_span){ nodes.items, nodes.count }, resource->name);
        profile_list profiles = cluster_profiles(arena, call->cluster);

        if (any_profile_serves(arena, call->cluster, resource->name, &nodes))
            continue;
        /* One that cannot reach these nodes may have the plain name. */
        vec_each(profile, &profiles)
            if (strings_contain(&profile->accelerators, resource->name))
                proposal.display_name = arena_printf(
                    arena, "%s on %.*s", accelerator_title(arena, resource->name),
                    (int)strcspn(proposal.nodes.items[0], "."), proposal.nodes.items[0]);
        if (!create_proposed_profile(call, plan, &proposal, err))
            return false;
    }
    return true;
}

/* [KIND/][PROJECT/]NAME[=N] */
static bool read_grant(const struct call *call, const char *text, struct quota_grant *grant,
                       struct error *err)
{
    const char *name = arena_strndup(call->arena, text, strcspn(text, "=")),
               *equals = strchr(text, '=');

    grant->amount = -1;
    if (equals && (!parse_integer(equals + 1, &grant->amount) || grant->amount < 0))
        return fail_field(err, "--with-quota", "\"%s\" is not a whole number", equals + 1);
    grant->quota =
        strchr(name, '/')
            ? find_typed(call, name, KIND_BIT(KIND_CLUSTER_QUEUE) | KINDS_RESOURCE_QUOTA, err)
            : find_named(call, KIND_CLUSTER_QUEUE, name, err);
    return grant->quota || fail_field(err, "--with-quota", "%s", err->message);
}

bool share_nodes(const struct call *call, struct plan *plan, struct error *err)
{
    string_list quotas = values_split(call->arena, &call->values, "with-quota"), names;
    struct share_request request;
    quota_grant_list grants = { 0 };

    if (!read_request(call, &request, err) || !find_nodes(call, &names, err))
        return false;
    vec_each(quota, &quotas)
        if (**quota && !read_grant(call, *quota, vec_add(call->arena, &grants), err))
            return false;
    if (!plan_share(plan, &names, &request, err))
        return false;
    if (values_switch(&call->values, "with-profile", false) &&
        !add_profiles(call, plan, &names, err))
        return false;
    return plan_quota_grants(plan, &names, &grants, err);
}

string_list suggest_layouts(const struct call *call)
{
    struct error ignored;
    struct gpu_operator *op = gpu_operator_new(call->arena, call->cluster, &ignored);
    string_list names = { 0 };
    object_list nodes;

    if (!op || !find_nodes(call, &names, &ignored))
        return (string_list){ 0 };
    nodes = nodes_named(call, &names);
    return legal_layouts(op, &nodes);
}
