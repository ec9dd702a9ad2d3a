#include "core/model/dashboard/detect.h"

#include "core/model/dashboard/profile.h"
#include "core/model/gpu/vendor.h"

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
        count += taint_repels(taint) && taint_purpose(taint) == TAINT_LASTING;
    return count;
}

/* Tolerates what the least tainted node needs: further taints usually reserve nodes for a team. */
struct proposal propose_profile(struct arena *arena, struct object_span nodes,
                                const char *identifier)
{
    struct proposal proposal = { identifier, accelerator_title(arena, identifier),
                                 arena_json(arena, json_array()) };
    const struct node *most_open = NULL;

    vec_each(object, &nodes) {
        const struct node *node = as_node(*object);

        if (!node_offers(node, identifier))
            continue;
        vec_push(arena, &proposal.nodes, node_name(node));
        if (!most_open || lasting_taints(node) < lasting_taints(most_open))
            most_open = node;
    }
    for (size_t i = 0; most_open && i < most_open->taints.count; i++) {
        const struct taint *taint = &most_open->taints.items[i];
        struct toleration toleration = toleration_for(taint);

        if (taint_repels(taint) && taint_purpose(taint) == TAINT_LASTING)
            json_array_append_new(proposal.tolerations, toleration_encode(&toleration));
    }
    return proposal;
}

proposal_list detect_profiles(struct arena *arena, const struct cluster *cluster)
{
    string_list offered = cluster_accelerators(arena, cluster);
    profile_list profiles = cluster_profiles(arena, cluster);
    proposal_list proposals = { 0 };

    vec_each(identifier, &offered)
        if (!has_profile(&profiles, *identifier))
            vec_push(arena, &proposals,
                     propose_profile(arena, cluster_span(cluster, KIND_NODE), *identifier));
    return proposals;
}
