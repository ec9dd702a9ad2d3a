#include "core/whatif/idle.h"

#include "core/base/buf.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/kubernetes/machine_set.h"
#include "core/sim/scheduler/shape.h"

static void empty_kind(struct cluster *cluster, enum kind_id id)
{
    cluster_fill(cluster, id, &(struct object_set){ 0 });
    cluster_cover(cluster, id, COVERAGE_COMPLETE, NULL);
}

struct idle_cluster *idle_cluster_new(struct arena *arena, const struct cluster *cluster)
{
    struct idle_cluster *idle = arena_new(arena, struct idle_cluster);
    struct cluster *fork = cluster_fork(arena, cluster);
    new_object_list to_come = nodes_that_can_come(arena, cluster);

    empty_kind(fork, KIND_POD);
    empty_kind(fork, KIND_WORKLOAD);
    vec_each(node, &to_come)
        cluster_put(fork, object_retain(*node));
    idle->simulation = simulation_new(arena, fork);
    return idle;
}

static struct idle_room room_for(struct idle_cluster *idle, const struct pod *pod, int64_t wanted)
{
    struct arena *arena = idle->simulation->arena, scratch = { 0 };
    const struct sim *sim = idle->simulation->sim;
    const struct pod_rules *rules = pod->rules;
    bool plain =
        rules->volume_claims.count + rules->anti_affinity.count + rules->spreads.count == 0;
    const char *key = arena_printf(&scratch, "%lld %d %s", (long long)wanted, plain,
                                   (plain ? pod_room_shape : pod_shape)(&scratch, sim, pod));
    struct idle_room *room = map_get(&idle->rooms, key);

    if (!room) {
        room = map_put(arena, &idle->rooms, arena_strdup(arena, key));
        *room = sim_idle_room(sim, pod, wanted, &idle->hint);
    }
    arena_release(&scratch);
    return *room;
}

static void check_pods(struct idle_cluster *idle, struct start_check *check, const struct pod *pod,
                       int64_t wanted)
{
    struct idle_room room;
    enum start_level level;

    if (!idle->simulation->sim || wanted == 0)
        return;
    room = room_for(idle, pod, wanted);
    if (room.in_all < wanted)
        level = room.in_all > 0 ? START_IN_PART : START_NEVER;
    else
        level = room.in_service < wanted ? START_AFTER_UNCORDON : START_POSSIBLE;
    if (!check->pod || level > check->level)
        *check = (struct start_check){ level, check->submission, pod, wanted, room };
}

static const struct start_check *check_candidate(struct idle_cluster *idle,
                                                 const struct candidate *candidate)
{
    struct simulation *simulation = idle->simulation;
    struct simulation_mark mark = simulation_mark(simulation);
    struct start_check *check = arena_new(simulation->arena, struct start_check);
    struct submission *submission = submit(simulation, candidate, 0);

    simulation_rollback(simulation, mark);
    check->submission = submission;
    vec_each(line, &submission->quota)
        line->used = 0;
    if (submission->pending || submission_most_replicas(submission) == 0) {
        check->level = START_NEVER;
        return check;
    }
    vec_each(set, &submission->sets)
        check_pods(idle, check, set->pod, set->count);
    if (!submission_is_admitted(submission) && check->level < START_IN_PART)
        check->level = START_IN_PART;
    return check;
}

static void add_topology_request(struct buf *key, json_t *annotations)
{
    const char *name;
    json_t *value;

    json_object_foreach(annotations, name, value) {
        if (starts_with(name, "kueue.x-k8s.io/podset-")) {
            key_add_text(key, name);
            key_add_text(key, text_or(json_string_value(value), ""));
        }
    }
}

/* Leaves out what differs from one copy of a workload to the next, and does not bear on its start.
 */
static void add_to_key(struct buf *key, const json_t *value)
{
    static const char *const ignored[] = { "metadata", "selector", "command",
                                           "args",     "env",      "maximumExecutionTimeSeconds" };
    const char *name;
    json_t *field;

    if (json_is_string(value))
        buf_printf(key, "%zu:%s", json_string_length(value), json_string_value(value));
    else if (json_is_number(value) || json_is_boolean(value))
        buf_printf(key, "%.17g,", json_is_true(value) ? 1 : json_number_value(value));
    buf_putc(key, '(');
    json_object_foreach(doc_for_walking(value), name, field) {
        bool wanted = true;

        for (size_t i = 0; i < COUNT_OF(ignored); i++)
            wanted &= !streq(name, ignored[i]);
        if (wanted) {
            buf_puts(key, name);
            add_to_key(key, field);
        } else if (streq(name, "metadata")) {
            add_topology_request(key, json_object_get(field, "annotations"));
        }
    }
    doc_each(item, doc_for_walking(value))
        add_to_key(key, item);
    buf_putc(key, ')');
}

const struct start_check *idle_check_workload(struct idle_cluster *idle, const json_t *doc,
                                              bool queued)
{
    static const char *const fields[] = { "apiVersion",
                                          "kind",
                                          "metadata.namespace",
                                          QUEUE_LABEL,
                                          PRIORITY_LABEL,
                                          HARDWARE_LINK,
                                          HARDWARE_LINK_NAMESPACE,
                                          ANNOTATION("kueue.x-k8s.io/job-min-parallelism"),
                                          "spec" };
    struct simulation *simulation = idle->simulation;
    struct arena *arena = simulation->arena;
    const struct start_check *const *known, *check;
    struct candidate *candidate;
    struct buf key = { 0 };
    json_t *copy;

    buf_putc(&key, queued ? 'q' : '-');
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_to_key(&key, doc_at(doc, fields[i]));
    if ((known = map_get(&idle->checks, buf_text(&key)))) {
        buf_release(&key);
        return *known;
    }
    copy = arena_json(arena, json_object());
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (doc_at(doc, fields[i]))
            doc_set(copy, fields[i], json_deep_copy(doc_at(doc, fields[i])));
    doc_set(copy, "metadata.name", doc_string(doc_text(doc, "metadata.name")));
    candidate = arena_new(arena, struct candidate);
    candidate->queueing = queued ? QUEUEING_AS_WRITTEN : QUEUEING_NEVER;
    if (candidate_add_job(arena, simulation->cluster, candidate, copy))
        check = check_candidate(idle, candidate);
    else
        check = arena_new(arena, struct start_check);
    return *map_put(arena, &idle->checks, buf_finish(&key, arena)) = check;
}

const struct start_check *idle_check_profile(struct idle_cluster *idle,
                                             const struct profile *profile, const char *namespace)
{
    struct arena *arena = idle->simulation->arena;
    struct candidate *candidate = arena_new(arena, struct candidate);

    *candidate = candidate_of_profile(arena, profile, namespace, 0);
    if (!*profile->queue)
        candidate->queueing = QUEUEING_NEVER;
    return check_candidate(idle, candidate);
}

const struct start_check *idle_check_pod(struct idle_cluster *idle, const struct pod *pod)
{
    struct start_check *check = arena_new(idle->simulation->arena, struct start_check);

    check_pods(idle, check, pod, 1);
    return check;
}
