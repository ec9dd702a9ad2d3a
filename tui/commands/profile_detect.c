/* `profile detect`: profiles for the accelerators that have none. */
#include "tui/commands/profile.h"

#include "core/base/words.h"
#include "core/model/names.h"
#include "core/model/vendor.h"
#include "tui/commands/describe.h"

struct proposal {
    const char *identifier, *display_name;
    json_t *tolerations;
    string_list nodes;
};

typedef VEC(struct proposal) proposal_list;

static bool has_profile(const profile_list *profiles, const char *identifier)
{
    vec_each(profile, profiles)
        if (strings_contain(&profile->accelerators, identifier))
            return true;
    return false;
}

static size_t lasting_taints(const struct node *node)
{
    size_t count = 0;

    vec_each(taint, &node->taints)
        count += taint_repels(taint) && !taint_is_transient(taint);
    return count;
}

/* Tolerates what the least tainted node needs: further taints usually reserve nodes for a team. */
static struct proposal propose(struct arena *arena, const struct cluster *cluster,
                               const char *identifier)
{
    struct proposal proposal = { identifier, accelerator_title(arena, identifier),
                                 arena_json(arena, json_array()) };
    const struct node *most_open = NULL;

    cluster_each(object, cluster, KIND_NODE) {
        const struct node *node = as_node(object);

        if (!node_offers(node, identifier))
            continue;
        vec_push(arena, &proposal.nodes, node_name(node));
        if (!most_open || lasting_taints(node) < lasting_taints(most_open))
            most_open = node;
    }
    for (size_t i = 0; most_open && i < most_open->taints.count; i++) {
        const struct taint *taint = &most_open->taints.items[i];
        struct toleration toleration = toleration_for(taint);

        if (taint_repels(taint) && !taint_is_transient(taint))
            json_array_append_new(proposal.tolerations, toleration_encode(&toleration));
    }
    return proposal;
}

static bool find_proposals(const struct call *call, proposal_list *proposals, struct error *err)
{
    string_list offered = cluster_accelerators(call->arena, call->cluster);
    string_list wanted = values_all(call->arena, &call->values, "identifier");
    profile_list profiles = cluster_profiles(call->arena, call->cluster);

    vec_each(identifier, &offered)
        if (!has_profile(&profiles, *identifier) &&
            (wanted.count == 0 || strings_contain(&wanted, *identifier)))
            vec_push(call->arena, proposals, propose(call->arena, call->cluster, *identifier));
    return cluster_require(call->cluster, KIND_BIT(KIND_NODE) | KINDS_PROFILE, err);
}

bool propose_profiles(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "IDENTIFIER", "identifiers" },
        { "DISPLAY NAME", "displayName" },
        { "NODES", NULL, COLUMN_NUMBER },
        { "TOLERATIONS", "tolerations" },
        { NULL, "name" },
        { NULL, "nodes" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "Every accelerator has a profile.");
    struct arena *arena = call->arena;
    proposal_list proposals = { 0 };

    if (!find_proposals(call, &proposals, err))
        return false;
    vec_each(proposal, &proposals) {
        const char *fix = arena_printf(arena, "profile detect %s --create",
                                       word_quote(arena, proposal->identifier));
        struct row *row = table_row(table, (struct target){ 0 });

        vec_push(arena, &row->operands, arena_strdup(arena, proposal->identifier));
        row->fix = row->open = fix;
        table_list(table, ROLE_TEXT, &row->operands, "");
        table_text(table, ROLE_TEXT, "%s", proposal->display_name);
        table_number(table, (int64_t)proposal->nodes.count);
        table_json(table, json_incref(proposal->tolerations));
        table_show(table, ROLE_TEXT, "%s", tolerations_text(arena, proposal->tolerations));
        table_text(table, ROLE_TEXT, "%s", name_from_display(arena, proposal->display_name));
        table_list(table, ROLE_TEXT, &proposal->nodes, ", ");
    }
    if (proposals.count > 0) {
        page_line(&report->page, ROLE_MUTED,
                  "Create them all with: gpuadm profile detect --create");
        report->fix = "profile detect --create";
    }
    return true;
}

bool create_proposed_profiles(const struct call *call, struct plan *plan, struct error *err)
{
    proposal_list proposals = { 0 };

    if (!find_proposals(call, &proposals, err))
        return false;
    vec_each(proposal, &proposals) {
        json_t *doc = blank_profile(call, proposal->display_name, NULL, err);
        const struct profile_codec *codec = doc ? profile_codec_of(kind_of_doc(doc)) : NULL;

        if (!codec)
            return false;
        codec->set_identifier(doc, proposal->identifier);
        if (!doc_is_empty(proposal->tolerations))
            doc_set(doc, codec->tolerations_path, json_incref(proposal->tolerations));
        profile_settle(doc);
        if (!plan_create(plan, doc, err))
            return false;
    }
    return true;
}
