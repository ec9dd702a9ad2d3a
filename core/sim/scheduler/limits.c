/* What could bear on a placement, and is not simulated. */
#include "core/sim/scheduler/cycle_state.h"

static bool selects_namespaces(const pod_term_list *terms)
{
    vec_each(term, terms)
        if (term->namespace_selector.requirements.count > 0)
            return true;
    return false;
}

static void note_scheduler(struct arena *arena, const struct cluster *cluster, const char *name,
                           string_list *notes)
{
    struct arena scratch = { 0 };
    const struct scheduler_config *config = cluster_scheduler_config(&scratch, cluster);
    const struct scheduler_profile *profile = scheduler_profile_named(config, name);
    bool is_default = streq(name, DEFAULT_SCHEDULER);

    if (!profile && !is_default)
        strings_add_once(
            arena, notes,
            arena_printf(arena, "the scheduler %s: the default scheduler's rules were used", name));
    else if (!profile && config->origin)
        strings_add_once(arena, notes,
                         arena_printf(arena,
                                      "the configuration of %s, since %s has no profile for it",
                                      name, config->origin));
    if (is_default && cluster->stores[KIND_SCHEDULER].coverage == COVERAGE_UNREADABLE)
        strings_add_once(arena, notes,
                         "the cluster's default node selector and scheduler profile, since "
                         "schedulers.config.openshift.io could not be read");
    for (size_t i = 0; profile && i < profile->not_modelled.count; i++)
        if (!strings_contain(notes, profile->not_modelled.items[i]))
            vec_push(arena, notes, arena_strdup(arena, profile->not_modelled.items[i]));
    arena_release(&scratch);
}

static void note_backed_resources(struct arena *arena, const struct cluster *cluster,
                                  const struct pod *pod, string_list *notes)
{
    cluster_each(class, cluster, KIND_DEVICE_CLASS) {
        const char *resource = doc_text(class->doc, "spec.extendedResourceName");

        if (resources_get(&pod->requests, resource) > 0)
            strings_add_once(arena, notes,
                             arena_printf(arena, "that the device class %s can stand in for %s",
                                          class->id.name, resource));
    }
}

void sim_note_limits(struct arena *arena, const struct cluster *cluster, const struct pod *pod,
                     string_list *notes)
{
    const struct pod_rules *rules = pod->rules;

    note_scheduler(arena, cluster, pod->scheduler, notes);
    if (pod->lsf_gpus)
        strings_add_once(arena, notes, "the GPUs that pods ask LSF for");
    note_backed_resources(arena, cluster, pod, notes);
    if (rules->gates.count > 0)
        strings_add_once(arena, notes,
                         arena_printf(arena, "the scheduling gate %s, assumed to be removed",
                                      strings_phrase(arena, &rules->gates, 3)));
    if (rules->volume_claims.count > 0)
        strings_add_once(arena, notes,
                         volumes_are_known(cluster)
                             ? "storage capacity, attachment limits and exclusive access to volumes"
                             : "volume claims, which could not be looked up");
    if (!cluster_knows(cluster, KIND_BIT(KIND_NAMESPACE)) &&
        (selects_namespaces(&rules->affinity) || selects_namespaces(&rules->anti_affinity)))
        strings_add_once(arena, notes, "the labels of projects, which could not be read");
    if (cluster->stores[KIND_POD].coverage == COVERAGE_ABSENT)
        strings_add_once(arena, notes, NO_PODS_NOTE);
}
