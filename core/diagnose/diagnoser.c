/* What diagnoses share: each fact about the whole cluster is worked out once. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/node/node.h"
#include "core/model/owners.h"
#include "core/sim/devices/use.h"
#include "core/sim/kueue/kueue.h"
#include "core/sim/scheduler/shape.h"

struct diagnoser *diagnoser_new(struct arena *arena, const struct cluster *cluster)
{
    struct diagnoser *diagnoser = arena_new(arena, struct diagnoser);

    *diagnoser =
        (struct diagnoser){ arena, cluster, cluster_now(cluster), owner_index_new(arena, cluster) };
    return diagnoser;
}

const struct sim *diagnoser_sim(struct diagnoser *diagnoser)
{
    if (!diagnoser->sim && cluster_knows_capacity(diagnoser->cluster))
        diagnoser->sim = sim_new(diagnoser->arena, diagnoser->cluster);
    return diagnoser->sim;
}

struct kueue *diagnoser_kueue(struct diagnoser *diagnoser)
{
    if (!diagnoser->kueue)
        diagnoser->kueue = kueue_new(diagnoser->arena, diagnoser->cluster);
    return diagnoser->kueue;
}

const struct use_index *diagnoser_use(struct diagnoser *diagnoser)
{
    if (!diagnoser->use)
        diagnoser->use = use_index_new(diagnoser->arena, diagnoser->cluster);
    return diagnoser->use;
}

const char *diagnoser_controller_fault(struct diagnoser *diagnoser, const char *name)
{
    const char **fault = map_get(&diagnoser->controller_faults, name);

    if (!fault) {
        fault = map_put(diagnoser->arena, &diagnoser->controller_faults,
                        arena_strdup(diagnoser->arena, name));
        *fault = controller_fault(diagnoser->arena, diagnoser->cluster, name);
    }
    return *fault;
}

const struct string_set *diagnoser_schedulers(struct diagnoser *diagnoser)
{
    if (diagnoser->schedulers)
        return diagnoser->schedulers;
    diagnoser->schedulers = arena_new(diagnoser->arena, struct string_set);
    cluster_each(object, diagnoser->cluster, KIND_POD)
        if (*as_pod(object)->node_name)
            set_add(diagnoser->arena, diagnoser->schedulers, as_pod(object)->scheduler);
    return diagnoser->schedulers;
}

bool diagnoser_is_offered(struct diagnoser *diagnoser, const char *resource)
{
    if (!diagnoser->offered) {
        diagnoser->offered = arena_new(diagnoser->arena, struct string_set);
        cluster_each(node, diagnoser->cluster, KIND_NODE)
            vec_each(offer, &as_node(node)->allocatable)
                if (offer->amount > 0 && is_extended(offer->name))
                    set_add(diagnoser->arena, diagnoser->offered, offer->name);
    }
    return set_has(diagnoser->offered, resource);
}

bool diagnoser_is_typo(struct diagnoser *diagnoser, const char *resource)
{
    if (!is_extended(resource) || diagnoser_is_offered(diagnoser, resource))
        return false;
    vec_each(real, &diagnoser->offered->keys)
        if (is_near_miss(resource, *real))
            return true;
    return false;
}

static void index_profiles(struct diagnoser *diagnoser)
{
    profile_list profiles = cluster_profiles(diagnoser->arena, diagnoser->cluster);

    vec_each(profile, &profiles) {
        const struct profile **first =
            map_put(diagnoser->arena, &diagnoser->profiles, profile->object->id.name);

        *first = *first ? *first : profile;
        *map_put(diagnoser->arena, &diagnoser->profiles,
                 arena_printf(diagnoser->arena, "%s/%s", profile->object->id.namespace,
                              profile->object->id.name)) = profile;
    }
}

const struct profile *diagnoser_profile(struct diagnoser *diagnoser, const char *namespace,
                                        const char *name)
{
    const struct profile **found;

    if (diagnoser->profiles.count == 0)
        index_profiles(diagnoser);
    found = map_get(&diagnoser->profiles, arena_printf(diagnoser->arena, "%s/%s", namespace, name));
    found = found ? found : map_get(&diagnoser->profiles, name);
    return found ? *found : NULL;
}

/* Equal for the applicants that get the same brief explanation. */
static const char *explanation_key(struct arena *arena, struct diagnoser *diagnoser,
                                   const struct pending_pod *pending)
{
    const struct pod *pod = pending->pod;
    const char *shape = pod_room_shape(arena, diagnoser->sim, pod),
               *namespace = pod->object.id.namespace;
    bool *lacks_room = map_get(&diagnoser->lacks_room, shape);

    if (!lacks_room) {
        lacks_room = map_put(diagnoser->arena, &diagnoser->lacks_room,
                             arena_strdup(diagnoser->arena, shape));
        *lacks_room = sim_lacks_room(diagnoser->sim, pod);
    }
    return arena_printf(arena, "%p %d %d %s %s", (const void *)pending->profile,
                        pending->may_get_node, is_recent(diagnoser, pod->object.created),
                        project_node_selector(diagnoser->cluster, namespace).is_default ? ""
                                                                                        : namespace,
                        *lacks_room ? shape : pod_shape(arena, diagnoser->sim, pod));
}

/* The findings about the pod's shape, which have no subject. Empty if it fits. */
static const struct findings *explain_shape(struct diagnoser *diagnoser, struct pending_pod pending)
{
    struct arena scratch = { 0 };
    const char *key = explanation_key(&scratch, diagnoser, &pending);
    struct findings *findings = map_get(&diagnoser->explanations, key);

    if (!findings) {
        findings = map_put(diagnoser->arena, &diagnoser->explanations,
                           arena_strdup(diagnoser->arena, key));
        findings->arena = diagnoser->arena;
        pending.subject = "";
        pending.others.count = 0;
        explain_unplaced(diagnoser, &pending, findings);
    }
    arena_release(&scratch);
    return findings;
}

bool diagnoser_explain_unplaced(struct diagnoser *diagnoser, const struct pending_pod *pending,
                                struct findings *findings)
{
    const struct findings *shared;

    if (!diagnoser_sim(diagnoser))
        return false;
    if (!pending->brief)
        return explain_unplaced(diagnoser, pending, findings);
    shared = explain_shape(diagnoser, *pending);
    vec_each(finding, &shared->list) {
        struct finding own = *finding;

        own.target = pending->target;
        own.summary = arena_printf(findings->arena, "%s%s", pending->subject, finding->summary);
        vec_push(findings->arena, &findings->list, finding_copy(findings->arena, &own));
    }
    return shared->list.count > 0;
}

void note_unseen(const struct cluster *cluster, kind_set kinds, struct target target,
                 struct findings *findings)
{
    string_list unseen = { 0 }, partial = { 0 };

    kinds &= ~KINDS_DEVICE_REQUEST;
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (!cluster_knows(cluster, kinds & KIND_BIT(id)) &&
            cluster->stores[id].coverage != COVERAGE_ABSENT)
            strings_add_once(findings->arena,
                             cluster->stores[id].coverage == COVERAGE_PARTIAL ? &partial : &unseen,
                             kind_get(id)->plural);
    if (unseen.count + partial.count == 0)
        return;
    finding_add(findings, SEVERITY_NOTE, CAUSE_NOT_SIMULATED, target,
                "This answer may be incomplete: %s could not be seen",
                unseen.count ? strings_phrase(findings->arena, &unseen, 6) : "other projects");
    if (partial.count > 0)
        finding_evidence(findings, "Seen only in some projects: %s",
                         strings_phrase(findings->arena, &partial, 6));
}
