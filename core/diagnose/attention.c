#include "core/diagnose/attention.h"

#include "core/diagnose/audit/profile_health.h"
#include "core/diagnose/node/node.h"

/* Its other warnings leave it somewhere to run, and are for `audit`. */
static void add_profile(struct diagnoser *diagnoser, const struct profile *profile,
                        stuck_list *list)
{
    struct findings findings = { .arena = diagnoser->arena };

    examine_profile(diagnoser->cluster, profile, &findings);
    findings_sort(&findings);
    vec_each(finding, &findings.list) {
        if (finding->severity == SEVERITY_ERROR || finding->cause == CAUSE_UNKNOWN_IDENTIFIER) {
            stuck_add(diagnoser, list, profile->object, finding);
            return;
        }
    }
}

/* A node with a fault is in the list already. */
static void add_if_out_of_service(struct diagnoser *diagnoser, const struct node *node,
                                  stuck_list *list)
{
    struct findings findings = { .arena = diagnoser->arena };

    if (node_in_service(node))
        return;
    diagnose_node(diagnoser, node, &findings);
    findings_sort(&findings);
    if (findings.list.count > 0 && findings.list.items->severity == SEVERITY_NOTE)
        stuck_add(diagnoser, list, &node->object, findings.list.items);
}

stuck_list needs_attention(struct diagnoser *diagnoser, const char *namespace)
{
    profile_list profiles = cluster_profiles(diagnoser->arena, diagnoser->cluster);
    stuck_list list = list_stuck(diagnoser, namespace);

    vec_each(profile, &profiles)
        add_profile(diagnoser, profile, &list);
    cluster_each(node, diagnoser->cluster, KIND_NODE)
        add_if_out_of_service(diagnoser, as_node(node), &list);
    stuck_sort(&list);
    return list;
}
