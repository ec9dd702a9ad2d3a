/* Partly placed jobs that wait for each other's devices. */
#include "core/diagnose/scheduling/pending.h"

#include "core/model/kubernetes/pod_claims.h"
#include "core/sim/controllers/reaction.h"
#include "core/sim/scheduler/shape.h"

struct partial_gang {
    pod_list placed, waiting;
    bool ends;
    bool holds_devices;
    bool stuck;      /* it cannot be completed, even after all work that can end has ended */
    bool fits_alone; /* without the other stuck gangs */
};

/* The gangs that have waiting pods, by their titles. */
struct gang_index {
    MAP(struct partial_gang) gangs;
};

static bool runs_forever(const struct pod *pod)
{
    static const char *const kinds[] = { "ReplicaSet", "StatefulSet", "DaemonSet", "RayCluster",
                                         NULL };

    return contains_any(pod->object.owner.kind, kinds);
}

/* Returns the pods that are in none of the gangs, and will end by themselves. */
static pod_list collect_gangs(struct arena *arena, const struct cluster *cluster,
                              struct gang_index *index)
{
    pod_list ending = { 0 };

    cluster_each(object, cluster, KIND_POD) {
        struct gang gang = pod_awaits_node(as_pod(object))
                               ? pod_gang(arena, cluster, as_pod(object))
                               : (struct gang){ 0 };
        struct partial_gang *partial =
            gang.title ? map_put(arena, &index->gangs, gang.title) : NULL;

        if (partial) {
            vec_push(arena, &partial->waiting, as_pod(object));
            partial->ends = gang.ends;
        }
    }
    if (index->gangs.count < 2)
        return ending;
    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        const char *title = pod_holds_resources(pod) ? pod_gang(arena, cluster, pod).title : NULL;
        struct partial_gang *partial = title ? map_get(&index->gangs, title) : NULL;

        if (partial) {
            vec_push(arena, &partial->placed, pod);
            partial->holds_devices |= pod_accelerators(arena, cluster, pod).count > 0;
        } else if (pod_holds_resources(pod) && (object->terminating || !runs_forever(pod))) {
            vec_push(arena, &ending, pod);
        }
    }
    return ending;
}

static void evict_all(struct sim *sim, const pod_list *pods)
{
    vec_each(pod, pods)
        sim_evict(sim, *pod);
}

static bool all_would_start(struct sim *sim, const pod_list *pods, const pod_list *more)
{
    struct sim_mark mark = sim_mark(sim);
    bool placed = true;

    vec_each(pod, pods)
        placed = placed && sim_place(sim, *pod);
    vec_each(pod, more)
        placed = placed && sim_place(sim, *pod);
    sim_rollback(sim, mark);
    return placed;
}

/* Gangs of the same shapes get the same answer while the simulation is unchanged. */
typedef MAP(bool) known_answers;

static void add_shapes(struct arena *arena, const struct sim *sim, const pod_list *pods,
                       struct buf *key)
{
    vec_each(pod, pods) {
        const struct pod_rules *rules = (*pod)->rules;
        bool plain = rules->affinity.count + rules->anti_affinity.count + rules->spreads.count +
                         rules->volume_claims.count ==
                     0;

        key_add_text(key, plain ? pod_room_shape(arena, sim, *pod) : pod_shape(arena, sim, *pod));
    }
}

static bool gang_would_start(struct arena *arena, struct sim *sim, known_answers *known,
                             const pod_list *pods, const pod_list *more)
{
    struct buf text = { 0 };
    const char *key;

    add_shapes(arena, sim, pods, &text);
    add_shapes(arena, sim, more, &text);
    key = buf_finish(&text, arena);
    if (!map_get(known, key))
        *map_put(arena, known, key) = all_would_start(sim, pods, more);
    return *map_put(arena, known, key);
}

/* The banker's algorithm: a gang that can be completed runs to its end, and frees its pods. */
static void find_stuck(struct sim *sim, struct gang_index *index, const pod_list *ending)
{
    struct sim_mark mark = sim_mark(sim);
    struct arena scratch = { 0 };
    known_answers known;

    evict_all(sim, ending);
    vec_each(gang, &index->gangs)
        gang->stuck = gang->holds_devices;
    /* Freeing pods cannot turn a yes into a no, and a no is asked again in the next round. */
    for (bool freed = true; freed;) {
        freed = false;
        known = (known_answers){ 0 };
        vec_each(gang, &index->gangs) {
            if (!gang->stuck ||
                !gang_would_start(&scratch, sim, &known, &gang->waiting, &(pod_list){ 0 }))
                continue;
            gang->stuck = false;
            freed |= gang->ends;
            if (gang->ends)
                evict_all(sim, &gang->placed);
        }
    }
    vec_each(gang, &index->gangs)
        if (gang->stuck)
            evict_all(sim, &gang->placed);
    known = (known_answers){ 0 };
    vec_each(gang, &index->gangs)
        gang->fits_alone =
            gang->stuck && gang_would_start(&scratch, sim, &known, &gang->placed, &gang->waiting);
    sim_rollback(sim, mark);
    arena_release(&scratch);
}

static const struct gang_index *gang_index_of(struct diagnoser *diagnoser)
{
    pod_list ending;

    if (diagnoser->gangs)
        return diagnoser->gangs;
    diagnoser->gangs = arena_new(diagnoser->arena, struct gang_index);
    ending = collect_gangs(diagnoser->arena, diagnoser->cluster, diagnoser->gangs);
    if (diagnoser->gangs->gangs.count >= 2)
        find_stuck(diagnoser->sim, diagnoser->gangs, &ending);
    return diagnoser->gangs;
}

static bool is_in_the_way(const struct sim *sim, const struct partial_gang *other,
                          const struct pod *pod)
{
    vec_each(placed, &other->placed) {
        const struct sim_node *host = sim_find_node(sim, (*placed)->node_name);

        if (host && pod_selects_node(pod, host->node) && node_admits_pod(host->node, pod))
            return true;
    }
    return false;
}

/* The fewest of the first few whose stop starts the gang now. */
static void advise_stop(const struct waiting_pod *waiting, const struct gang_index *index,
                        const struct partial_gang *own, const string_list *others)
{
    struct sim *sim = waiting->diagnosis->diagnoser->sim;
    struct sim_mark mark = sim_mark(sim);
    string_list stopped = *others;
    bool starts = false;

    for (stopped.count = 0; !starts && stopped.count < others->count; stopped.count++) {
        evict_all(sim,
                  &index->gangs.items[set_position(&index->gangs.set, others->items[stopped.count])]
                       .placed);
        starts = all_would_start(sim, &own->waiting, &(pod_list){ 0 });
    }
    sim_rollback(sim, mark);
    finding_remedy(waiting->diagnosis->findings, "Stop %s%s",
                   strings_phrase(waiting->diagnosis->arena, &stopped, 4),
                   starts ? ", and this one starts"
                          : ". That is not enough: other work must end too");
}

bool explain_gang_deadlock(const struct waiting_pod *waiting)
{
    enum { MOST_OTHERS = 8 };
    struct diagnosis *diagnosis = waiting->diagnosis;
    const char *title = pod_gang(diagnosis->arena, diagnosis->cluster, waiting->pod).title;
    const struct gang_index *index;
    const struct partial_gang *own;
    string_list others = { 0 };

    if (!title || !diagnosis->diagnoser->sim ||
        diagnosis->diagnoser->now - waiting->pod->object.created < GRACE_MS)
        return false;
    index = gang_index_of(diagnosis->diagnoser);
    own = map_get(&index->gangs, title);
    if (!own || !own->fits_alone)
        return false;
    for (const struct partial_gang *other = index->gangs.items;
         other < index->gangs.items + index->gangs.count && others.count < MOST_OTHERS; other++)
        if (other != own && other->stuck &&
            is_in_the_way(diagnosis->diagnoser->sim, other, waiting->pod))
            vec_push(diagnosis->arena, &others, map_key(&index->gangs, other));
    if (others.count == 0)
        return false;

    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_DEADLOCK, waiting->pod->object.id,
                "%s waits for GPUs of %s, which %s also only partly placed: none of them can run, "
                "so waiting does not help",
                waiting->subject, strings_phrase(diagnosis->arena, &others, 3),
                others.count == 1 ? "is" : "are");
    finding_evidence(diagnosis->findings, "%zu of the %zu pods of %s have a node",
                     own->placed.count, own->placed.count + own->waiting.count, title);
    if (!diagnosis->diagnoser->brief)
        advise_stop(waiting, index, own, &others);
    finding_remedy(diagnosis->findings, "To prevent this, admit each job as a whole: use Kueue "
                                        "with waitForPodsReady, or a gang scheduler");
    return true;
}
