#include "core/diagnose/scheduling/default_selector.h"

#include "core/base/map.h"
#include "core/sim/admission/node_selector.h"

static string_list projects_that_reach(struct arena *arena, const struct cluster *cluster,
                                       const struct profile *profile)
{
    string_list projects = projects_with_own_selector(arena, cluster), reaching = { 0 };
    MAP(bool) by_selector = { 0 };

    vec_each(project, &projects) {
        const char *selector = project_node_selector(cluster, *project).text;

        if (!map_get(&by_selector, selector))
            *map_put(arena, &by_selector, selector) =
                profile_reach_in(arena, cluster, profile, *project).possible > 0;
        if (*map_get(&by_selector, selector))
            vec_push(arena, &reaching, *project);
    }
    return reaching;
}

static bool reaches_without_default(struct arena *arena, const struct cluster *cluster,
                                    const struct profile *profile)
{
    struct cluster *without = cluster_fork(arena, cluster);

    cluster_fill(without, KIND_SCHEDULER, &(struct object_set){ 0 });
    return profile_reach(arena, without, profile).possible > 0;
}

bool explain_default_selector(const struct cluster *cluster, const struct profile *profile,
                              const struct reach *reach, struct findings *findings)
{
    const char *selector = project_node_selector(cluster, "").text;
    struct arena scratch = { 0 };
    bool to_blame =
        *selector && (reach->refusal || reaches_without_default(&scratch, cluster, profile));
    string_list projects =
        to_blame ? projects_that_reach(&scratch, cluster, profile) : (string_list){ 0 };

    if (projects.count > 0)
        finding_add(findings, SEVERITY_NOTE, CAUSE_SELECTOR_MISMATCH, profile->object->id,
                    "Profile \"%s\" can run only in %s: elsewhere the cluster's default node "
                    "selector %s keeps it off its nodes",
                    profile->display_name, strings_phrase(&scratch, &projects, 3), selector);
    else if (to_blame)
        finding_add(findings, SEVERITY_ERROR, CAUSE_SELECTOR_MISMATCH, profile->object->id,
                    "Profile \"%s\" can run on no node: the cluster's default node selector %s "
                    "keeps it off its nodes",
                    profile->display_name, selector);
    if (to_blame)
        finding_remedy(
            findings,
            "Give each project that needs it an empty annotation openshift.io/node-selector, "
            "or change spec.defaultNodeSelector of the Scheduler \"cluster\"");
    arena_release(&scratch);
    return to_blame;
}
