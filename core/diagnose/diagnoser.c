/* What diagnoses share: each fact about the whole cluster is worked out once. */
#include "core/diagnose/diagnosis.h"

#include "core/model/owners.h"
#include "core/sim/kueue/kueue.h"
#include "core/sim/scheduler/shape.h"

struct doctor *doctor_new(struct arena *arena, const struct cluster *cluster)
{
    struct doctor *doctor = arena_new(arena, struct doctor);

    *doctor =
        (struct doctor){ arena, cluster, cluster_now(cluster), owner_index_new(arena, cluster) };
    return doctor;
}

const struct sim *doctor_sim(struct doctor *doctor)
{
    if (!cluster_knows(doctor->cluster, KIND_BIT(KIND_NODE)))
        return NULL;
    if (!doctor->sim)
        doctor->sim = sim_new(doctor->arena, doctor->cluster);
    return doctor->sim;
}

struct kueue *doctor_kueue(struct doctor *doctor)
{
    if (!doctor->kueue)
        doctor->kueue = kueue_new(doctor->arena, doctor->cluster);
    return doctor->kueue;
}

const char *doctor_controller_fault(struct doctor *doctor, const char *name)
{
    const char **fault = map_get(&doctor->controller_faults, name);

    if (!fault) {
        fault =
            map_put(doctor->arena, &doctor->controller_faults, arena_strdup(doctor->arena, name));
        *fault = controller_fault(doctor->arena, doctor->cluster, name);
    }
    return *fault;
}

const struct string_set *doctor_schedulers(struct doctor *doctor)
{
    if (doctor->schedulers)
        return doctor->schedulers;
    doctor->schedulers = arena_new(doctor->arena, struct string_set);
    cluster_each(object, doctor->cluster, KIND_POD)
        if (*as_pod(object)->node_name)
            set_add(doctor->arena, doctor->schedulers, as_pod(object)->scheduler);
    return doctor->schedulers;
}

static void index_profiles(struct doctor *doctor)
{
    profile_list profiles = cluster_profiles(doctor->arena, doctor->cluster);

    vec_each(profile, &profiles) {
        const struct profile **first =
            map_put(doctor->arena, &doctor->profiles, profile->object->id.name);

        *first = *first ? *first : profile;
        *map_put(doctor->arena, &doctor->profiles,
                 arena_printf(doctor->arena, "%s/%s", profile->object->id.namespace,
                              profile->object->id.name)) = profile;
    }
}

const struct profile *doctor_profile(struct doctor *doctor, const char *namespace, const char *name)
{
    const struct profile **found;

    if (doctor->profiles.count == 0)
        index_profiles(doctor);
    found = map_get(&doctor->profiles, arena_printf(doctor->arena, "%s/%s", namespace, name));
    found = found ? found : map_get(&doctor->profiles, name);
    return found ? *found : NULL;
}

/* Equal for the applicants that get the same brief explanation. */
static const char *explanation_key(struct arena *arena, struct doctor *doctor,
                                   const struct applicant *applicant)
{
    const struct pod *pod = applicant->pod;
    const char *shape = pod_room_shape(arena, doctor->sim, pod),
               *namespace = pod->object.id.namespace;
    bool *lacks_room = map_get(&doctor->lacks_room, shape);

    if (!lacks_room) {
        lacks_room =
            map_put(doctor->arena, &doctor->lacks_room, arena_strdup(doctor->arena, shape));
        *lacks_room = sim_lacks_room(doctor->sim, pod);
    }
    return arena_printf(arena, "%p %s %s", (const void *)applicant->profile,
                        *namespace_node_selector(doctor->cluster, namespace, "") ? namespace : "",
                        *lacks_room ? shape : pod_shape(arena, doctor->sim, pod));
}

/* The findings about the applicant's shape, which have no subject. Empty if it fits. */
static const struct findings *explain_shape(struct doctor *doctor, struct applicant applicant)
{
    struct arena scratch = { 0 };
    const char *key = explanation_key(&scratch, doctor, &applicant);
    struct findings *findings = map_get(&doctor->explanations, key);

    if (!findings) {
        findings = map_put(doctor->arena, &doctor->explanations, arena_strdup(doctor->arena, key));
        findings->arena = doctor->arena;
        applicant.subject = "";
        explain_unplaced(doctor->sim, &applicant, findings);
    }
    arena_release(&scratch);
    return findings;
}

bool doctor_explain_unplaced(struct doctor *doctor, const struct applicant *applicant,
                             struct findings *findings)
{
    const struct findings *shared;

    if (!doctor_sim(doctor))
        return false;
    if (!applicant->brief)
        return explain_unplaced(doctor->sim, applicant, findings);
    shared = explain_shape(doctor, *applicant);
    vec_each(finding, &shared->list) {
        struct finding own = *finding;

        own.target = applicant->target;
        own.summary = arena_printf(findings->arena, "%s%s", applicant->subject, finding->summary);
        vec_push(findings->arena, &findings->list, finding_copy(findings->arena, &own));
    }
    return shared->list.count > 0;
}

void note_unseen(const struct cluster *cluster, kind_set kinds, struct target target,
                 struct findings *findings)
{
    string_list unseen = { 0 }, partial = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (!cluster_knows(cluster, kinds & KIND_BIT(id)))
            strings_add_once(findings->arena,
                             cluster->shelves[id].coverage == COVERAGE_PARTIAL ? &partial : &unseen,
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
