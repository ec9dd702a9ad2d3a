#include "core/whatif/fit.h"

#include "core/model/kueue/queue.h"

/* Replicas of several pod sets are placed one by one, so they are counted only this far. */
enum { MOST_REPLICAS_COUNTED = 1000 };

/* The capacity for the pods as they were admitted. It places them. */
static struct capacity count_replicas(struct simulation *simulation, struct submission *submission)
{
    int64_t most = max_int64(submission->candidate->replicas, MOST_REPLICAS_COUNTED);
    int64_t allowed = submission->pending ? 0 : submission_most_replicas(submission);
    struct capacity capacity = { 0 };

    vec_each(result, &submission->results)
        capacity.preempts |= result->victims.count > 0;
    if (allowed > 0 && submission->sets.count == 1) {
        capacity.replicas =
            min_int64(allowed, sim_capacity(simulation->sim, submission->sets.items->pod));
        return capacity;
    }
    while (capacity.replicas < min_int64(allowed, most) &&
           submission_place_replica(simulation, submission))
        capacity.replicas++;
    capacity.at_least = capacity.replicas == most && allowed > most;
    return capacity;
}

/*
 * Kueue's choice of flavors and victims depends on the size, so each size is submitted afresh:
 * doubling from the one that was asked for while it starts, and then halving the gap.
 */
static struct capacity whatif_capacity(struct simulation *simulation,
                                       const struct candidate *candidate)
{
    struct simulation_mark mark = simulation_mark(simulation);
    struct submission *submission = submit(simulation, candidate, 0);
    struct capacity best = { 0 };
    int64_t too_many = 0;

    for (;;) {
        struct capacity room = count_replicas(simulation, submission);
        int64_t tried = submission->replicas;

        simulation_rollback(simulation, mark);
        if (!submission->kueue)
            return room;
        if (room.replicas >= tried) {
            best = (struct capacity){ tried, .preempts = room.preempts };
        } else {
            too_many = tried;
            best.at_least = room.at_least;
        }
        if (too_many == best.replicas + 1 || best.replicas >= SIM_MOST_COPIES)
            return best;
        submission =
            submit(simulation, candidate, too_many ? (best.replicas + too_many) / 2 : 2 * tried);
    }
}

const struct submission *whatif_admit(struct simulation *simulation,
                                      const struct candidate *candidate)
{
    struct submission *submission = submit(simulation, candidate, 0);

    if (simulation->sim)
        submission_place(simulation, submission);
    return submission;
}

static preemption_list preempt_for_rest(struct simulation *simulation,
                                        const struct submission *submission)
{
    struct simulation_mark mark = simulation_mark(simulation);
    preemption_list preemptions = { 0 };
    bool whole = true;

    vec_each(set, &submission->sets)
        whole = whole && sim_preempt_copies(simulation->arena, simulation->sim, set->pod,
                                            set->count - (int64_t)set->nodes.count, &preemptions);
    simulation_rollback(simulation, mark);
    return whole ? preemptions : (preemption_list){ 0 };
}

struct fit_result whatif_fit(struct simulation *simulation, const struct candidate *candidate)
{
    struct fit_result result = { .capacity = whatif_capacity(simulation, candidate) };
    struct submission *submission = submit(simulation, candidate, 0);

    result.submission = submission;
    result.nodes = sim_fit(simulation->arena, simulation->sim, submission->sets.items->pod);
    submission_place(simulation, submission);
    result.capacity.in_doubt = result.capacity.replicas > 0 && sim_has_assumed(simulation->sim);
    /* Pods that are never created preempt nothing. */
    if (!submission->placed && submission_is_admitted(submission))
        result.preemptions = preempt_for_rest(simulation, submission);
    if (result.capacity.at_least)
        vec_push(simulation->arena, &submission->not_modelled,
                 arena_printf(simulation->arena, "room beyond %lld copies",
                              (long long)result.capacity.replicas));
    return result;
}

int64_t whatif_room(struct simulation *simulation, const struct profile *profile,
                    const char *namespace, int64_t count)
{
    const struct cluster *cluster = simulation->cluster;
    struct candidate candidate = candidate_of_profile(simulation->arena, profile, namespace, count);
    struct error ignored;

    if (!simulation->sim ||
        !candidate_address(simulation->arena, cluster, &candidate, NULL, namespace, &ignored) ||
        (candidate_is_queued(cluster, &candidate) && !cluster_knows(cluster, KINDS_QUOTA)))
        return -1;
    return whatif_capacity(simulation, &candidate).replicas;
}
