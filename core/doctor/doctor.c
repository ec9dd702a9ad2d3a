/* What diagnoses share: the simulation, and the indexes of events and families. */
#include "core/doctor/patient.h"

#include "core/model/owners.h"
#include "core/sim/kueue.h"

/* A survey is repeated as the cluster changes; past both it goes by the scheduler's words. */
enum { SURVEY_SIMULATIONS = 100, SURVEY_NODE_VISITS = 20000 };

static bool has_simulated_enough(struct doctor *doctor)
{
    return ++doctor->simulations > SURVEY_SIMULATIONS &&
           doctor->simulations * cluster_count(doctor->cluster, KIND_NODE) > SURVEY_NODE_VISITS;
}

struct doctor *doctor_new(struct arena *arena, const struct cluster *cluster)
{
    struct doctor *doctor = arena_new(arena, struct doctor);

    *doctor =
        (struct doctor){ arena, cluster, cluster_now(cluster), owner_index_new(arena, cluster) };
    return doctor;
}

const struct sim *doctor_sim(struct doctor *doctor)
{
    if (!cluster_knows(doctor->cluster, KIND_BIT(KIND_NODE)) ||
        (doctor->surveying && has_simulated_enough(doctor)))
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

static int compare_subject(const struct event *event, const char *namespace, const char *name)
{
    int order = strcmp(event->object.id.namespace, namespace);

    return order ? order : strcmp(event->about.name, name);
}

static int by_subject(const void *left, const void *right)
{
    const struct event *const *a = left, *const *b = right;

    return compare_subject(*a, (*b)->object.id.namespace, (*b)->about.name);
}

event_list doctor_events(struct doctor *doctor, const struct object *object)
{
    event_list *all = &doctor->events, found = { 0 };
    size_t low = 0, high = cluster_count(doctor->cluster, KIND_EVENT);

    if (all->count < high) {
        cluster_each(event, doctor->cluster, KIND_EVENT)
            vec_push(doctor->arena, all, as_event(event));
        vec_sort(all, by_subject);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_subject(all->items[middle], object->id.namespace, object->id.name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < all->count &&
           compare_subject(all->items[low], object->id.namespace, object->id.name) == 0;
         low++) {
        const struct owner *about = &all->items[low]->about;

        /* A StatefulSet's pod has the name of the one before it, whose events linger. */
        if (streq(about->kind, object->id.kind->name) &&
            (!*about->uid || !*object->uid || streq(about->uid, object->uid)))
            vec_push(doctor->arena, &found, all->items[low]);
    }
    events_sort(&found);
    return found;
}

const struct event *latest_event(struct doctor *doctor, const struct object *object,
                                 const char *reason, const char *text)
{
    event_list events = doctor_events(doctor, object);

    for (size_t i = events.count; i-- > 0;)
        if ((!*reason || streq(events.items[i]->reason, reason)) &&
            strstr(events.items[i]->message, text))
            return events.items[i];
    return NULL;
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
