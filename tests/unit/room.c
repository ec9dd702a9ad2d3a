/* On small random clusters, no plan that works is cheaper than the one that the search finds. */
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

#include "core/source/source.h"
#include "core/whatif/unblock/room_search.h"

enum { USUAL_CLUSTERS = 120, MOST_PODS = 9, MOST_NODES = 4, MOST_WORKLOADS = 6 };

struct trial {
    const char *yaml;
    struct sim *sim;
    struct room_request request;
    VEC(struct occupant) movable, stoppable;
};

static const char *pod_of(const char *name, const char *kind, const char *owner, size_t gpus,
                          const char *more, const char *phase)
{
    return text_of(
        "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: lab, creationTimestamp: "
        "'2026-03-10T08:30:00Z', ownerReferences: [%s]}, spec: {%s}, status: {phase: %s}}\n",
        name,
        owner ? text_of("{apiVersion: %s/v1, kind: %s, name: %s, controller: true}",
                        streq(kind, "Job") ? "batch" : "apps", kind, owner)
              : "",
        spec_yaml(text_of(GPU ": %zu", gpus), more), phase);
}

static const char *random_cluster(void)
{
    size_t nodes = 2 + random_below(MOST_NODES - 1), free[MOST_NODES], pods = 0,
           wanted = 1 + random_below(2), size = 2 + random_below(3);
    struct buf yaml = { 0 };

    for (size_t i = 0; i < nodes; i++) {
        free[i] = random_below(3) ? 4 : 6;
        buf_printf(&yaml, "---\n%s\n", node_yaml(text_of("n%zu", i), (int)free[i], "", ""));
    }
    for (size_t w = 0; w < MOST_WORKLOADS; w++) {
        size_t sort = random_below(8), gpus = 1 + random_below(2) * random_below(3),
               replicas = sort == 0 ? 1 : 1 + random_below(3);
        const char *more = sort == 1 ? "volumes: [{name: data, emptyDir: {}}]," : "";

        if (sort > 0)
            buf_printf(&yaml, "---\n%s\n",
                       object_yaml("apps/v1", "Deployment", text_of("w%zu", w), "spec: {}"));
        for (size_t i = 0; i < replicas && pods < MOST_PODS; i++) {
            size_t node = random_below(nodes);

            if (free[node] < gpus)
                continue;
            free[node] -= gpus;
            buf_puts(&yaml, pod_of(text_of("p%zu", pods++), "ReplicaSet",
                                   sort ? text_of("w%zu-x", w) : NULL, gpus,
                                   text_of("%s nodeName: n%zu", more, node), "Running"));
        }
    }
    buf_printf(&yaml, "---\n%s\n", object_yaml("batch/v1", "Job", "stuck", "spec: {}"));
    for (size_t i = 0; i < wanted; i++)
        buf_puts(&yaml, pod_of(text_of("stuck-%zu", i), "Job", "stuck", size, "", "Pending"));
    return buf_finish(&yaml, test_arena());
}

static void close_source(void *source)
{
    source_close(source);
}

static struct trial trial_of(struct arena *arena, const char *yaml)
{
    const char *path = yaml_file(yaml);
    struct error err;
    struct source *source = source_open(
        &(struct source_options){ .from = strings_of(arena, (const char *[]){ path, NULL }) },
        &err);
    const struct cluster *cluster = &source->cluster;
    struct owner_index *owners = owner_index_new(arena, cluster);
    struct trial trial = { yaml };

    arena_defer(arena, close_source, source);
    assert_true(source_load(source, KINDS_ALL, &err));
    trial.sim = sim_new(arena, cluster);
    trial.request.workload = cluster_find(cluster, KIND_JOB, "lab", "stuck");
    trial.request.pods = owned_pods(arena, owners, trial.request.workload);
    cluster_each(object, cluster, KIND_POD)
        if (streq(object->owner.kind, "ReplicaSet") && !as_pod(object)->empty_dir)
            vec_push(arena, &trial.movable,
                     ((struct occupant){ as_pod(object), .workload = top_owner(cluster, object) }));
    cluster_each(object, cluster, KIND_DEPLOYMENT) {
        pod_list pods = owned_pods(arena, owners, object);

        if (pods.count > 0)
            vec_push(arena, &trial.stoppable,
                     ((struct occupant){ pods.items[0], .workload = object, .siblings = pods }));
    }
    return trial;
}

static bool has_slots(const struct trial *trial, const room_action_list *actions)
{
    struct sim_mark mark = sim_mark(trial->sim);
    int64_t slots = 0;

    vec_each(action, actions)
        room_action_apply(trial->sim, action);
    vec_each(node, &trial->sim->nodes)
        slots += sim_free(node, GPU) / resources_get(&trial->request.pods.items[0]->requests, GPU);
    sim_rollback(trial->sim, mark);
    return slots >= (int64_t)trial->request.pods.count;
}

/* With any choice of further nodes cordoned meanwhile. */
static bool works(struct arena *arena, const struct trial *trial, room_action_list actions,
                  bool moves)
{
    struct room_problem problem = { arena, trial->sim, &trial->request,
                                    arena_alloc(arena, MOST_NODES, sizeof(bool)) };
    size_t count = actions.count;

    for (unsigned cordons = 0; cordons < (moves ? 1U << trial->sim->nodes.count : 1); cordons++) {
        actions.count = count;
        for (size_t i = 0; i < trial->sim->nodes.count; i++)
            if (cordons >> i & 1)
                vec_push(arena, &actions,
                         ((struct room_action){ ROOM_PLACE, &trial->sim->nodes.items[i] }));
        if (room_check(&problem, &actions, &(struct room_plan){ 0 }).works)
            return true;
    }
    return false;
}

static bool is_cheaper_and_works(const struct trial *trial, unsigned stops, unsigned moves,
                                 const struct room_cost *found)
{
    struct room_cost cost = { stops   ? DISTURBS_WORK
                              : moves ? DISTURBS_REPLICAS
                                      : DISTURBS_NOTHING };
    struct arena scratch = { 0 };
    room_action_list actions = { 0 };
    bool is_sound = true, result;

    for (size_t i = 0; i < trial->stoppable.count + trial->movable.count; i++) {
        bool is_stop = i < trial->stoppable.count;
        size_t at = is_stop ? i : i - trial->stoppable.count;
        const struct occupant *occupant =
            is_stop ? &trial->stoppable.items[at] : &trial->movable.items[at];

        if (!((is_stop ? stops : moves) >> at & 1))
            continue;
        vec_each(action, &actions)
            is_sound &=
                action->type != ROOM_STOP || action->occupant->workload != occupant->workload;
        cost.pods += is_stop ? occupant->siblings.count : 1;
        vec_push(&scratch, &actions,
                 ((struct room_action){ is_stop ? ROOM_STOP : ROOM_MOVE,
                                        sim_find_node(trial->sim, occupant->pod->node_name),
                                        .occupant = occupant }));
    }
    result = is_sound &&
             (!found || cost.disturbance < found->disturbance ||
              (cost.disturbance == found->disturbance && cost.pods < found->pods)) &&
             has_slots(trial, &actions) && works(&scratch, trial, actions, moves != 0);
    arena_release(&scratch);
    return result;
}

static void no_plan_is_cheaper_than_the_one_that_is_found(void **state)
{
    size_t clusters = clusters_to_try(USUAL_CLUSTERS);
    size_t seen[DISTURBS_WORK + 2] = { 0 }, beaten = 0;

    for (size_t n = 0; n < clusters; n++) {
        struct arena scratch = { 0 };
        struct trial trial = trial_of(&scratch, random_cluster());
        struct room_answer answer = whatif_room_for(&scratch, trial.sim, &trial.request);
        const struct room_cost *found = answer.plans.count ? &answer.plans.items->cost : NULL;
        bool is_beaten = false;

        assert_false(answer.cut_short);
        seen[found ? found->disturbance : DISTURBS_WORK + 1]++;
        for (unsigned stops = 0; stops < 1U << trial.stoppable.count && !is_beaten; stops++)
            for (unsigned moves = 0; moves < 1U << trial.movable.count && !is_beaten; moves++)
                if ((is_beaten = is_cheaper_and_works(&trial, stops, moves, found)))
                    fprintf(stderr, "stops %#x and moves %#x beat %zu pods on:\n%s", stops, moves,
                            found ? found->pods : 0, trial.yaml);
        beaten += is_beaten;
        arena_release(&scratch);
    }
    printf("%zu clusters: %zu needed nothing, %zu moves, %zu stops, %zu had no plan; %zu were "
           "beaten\n",
           clusters, seen[0], seen[1], seen[2], seen[3], beaten);
    assert_int_equal(beaten, 0);
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        assert_true(seen[i] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { TEST(no_plan_is_cheaper_than_the_one_that_is_found) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
