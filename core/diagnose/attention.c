#include "core/diagnose/attention.h"

#include "core/diagnose/audit/profile_health.h"
#include "core/diagnose/idle.h"
#include "core/diagnose/node/node.h"
#include "core/sim/controllers/stop.h"
#include "core/sim/devices/holders.h"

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

/* Work that is stuck is in the list already, and that is why it does nothing. */
static void add_idle(struct diagnoser *diagnoser, const char *namespace, stuck_list *list)
{
    struct arena scratch = { 0 };
    hold_list holds = inventory_holds(&scratch, diagnoser->cluster);
    struct string_set seen = { 0 };

    vec_each(entry, list)
        set_add(&scratch, &seen, target_key(&scratch, entry->workload->id));
    vec_each(hold, &holds) {
        const struct object *workload =
            controlling_workload(diagnoser->cluster, &hold->pod->object);
        struct findings findings = { .arena = &scratch };

        if ((!namespace || streq(workload->id.namespace, namespace)) &&
            set_add(&scratch, &seen, target_key(&scratch, workload->id)))
            diagnose_idle(diagnoser, workload, &findings);
        vec_each(finding, &findings.list)
            stuck_add(diagnoser, list, workload, finding);
    }
    arena_release(&scratch);
}

stuck_list needs_attention(struct diagnoser *diagnoser, const char *namespace)
{
    profile_list profiles = cluster_profiles(diagnoser->arena, diagnoser->cluster);
    stuck_list list = list_stuck(diagnoser, namespace);

    add_idle(diagnoser, namespace, &list);
    vec_each(profile, &profiles)
        add_profile(diagnoser, profile, &list);
    cluster_each(node, diagnoser->cluster, KIND_NODE)
        add_if_out_of_service(diagnoser, as_node(node), &list);
    stuck_sort(&list);
    return list;
}
