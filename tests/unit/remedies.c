/* A plan to make room is carried out on a fresh copy of a random cluster, and must start the pod.
 */
#include "core/whatif/remedy.h"
#include "tests/support/test.h"

enum { CLUSTERS = 300, NODES = 4, GPUS = 8 };

static void release_cluster(void *cluster)
{
    cluster_release(cluster);
}

static void put_pod(struct cluster *cluster, const char *name, const char *owner, const char *node,
                    size_t gpus)
{
    json_t *doc = parsed(text_of(
        "{metadata: {name: %s, namespace: lab, ownerReferences: [{kind: %s, name: %s}]}, spec: "
        "{nodeName: '%s', containers: [{resources: {limits: {nvidia.com/gpu: %zu}}}]}}",
        name, owner, name, node, gpus));

    cluster_put(cluster, object_new(kind_get(KIND_POD), doc, true));
}

static struct cluster *random_cluster(void)
{
    struct cluster *cluster = arena_new(test_arena(), struct cluster);

    arena_defer(test_arena(), release_cluster, cluster);
    for (int i = 0; i < NODES; i++) {
        const char *node = text_of("n%d", i);
        size_t used = 0;

        cluster_put(
            cluster,
            object_new(
                kind_get(KIND_NODE),
                parsed(text_of(
                    "{metadata: {name: %s}, status: {capacity: {pods: 20, nvidia.com/gpu: %d}}}",
                    node, GPUS)),
                false));
        for (size_t gpus = 1 + random_below(4); used + gpus <= GPUS - random_below(3);
             gpus = 1 + random_below(4)) {
            put_pod(cluster, text_of("%s-%zu", node, used),
                    ONE_OF("ReplicaSet", "ReplicaSet", "Job"), node, gpus);
            used += gpus;
        }
    }
    put_pod(cluster, "waits", "Job", "", 3 + random_below(6));
    return cluster;
}

static void carry_out(struct cluster *cluster, const struct room_step *step)
{
    for (size_t i = 0; i < step->victims.count; i++) {
        const struct pod *victim = step->victims.items[i];

        cluster_remove(cluster, victim->object.id);
        if (step->destinations.count == 0)
            continue;
        assert_string_equal(victim->object.owner.kind, "ReplicaSet");
        assert_ptr_not_equal(step->destinations.items[i], step->node);
        put_pod(cluster, victim->object.id.name, "ReplicaSet",
                node_name(step->destinations.items[i]->node),
                (size_t)resources_get(&victim->requests, "nvidia.com/gpu"));
    }
}

static void a_plan_for_room_starts_the_pod_and_overfills_no_node(void **state)
{
    size_t moves = 0, stops = 0;

    for (int i = 0; i < CLUSTERS; i++) {
        const struct cluster *cluster = random_cluster();
        const struct pod *pod = as_pod(cluster_find(cluster, KIND_POD, "lab", "waits"));
        struct sim *sim = sim_new(test_arena(), cluster);
        int64_t room = sim_capacity(sim, pod);
        struct room_plan plan = whatif_make_room(test_arena(), sim, &(pod_list){ &pod, 1 });
        struct cluster *after = cluster_fork(test_arena(), cluster);

        assert_int_equal(sim_capacity(sim, pod), room);
        assert_int_equal(plan.started, 1);
        assert_int_equal(plan.steps.count, room == 0);
        vec_each(step, &plan.steps) {
            carry_out(after, step);
            moves += step->destinations.count > 0;
            stops += step->destinations.count == 0;
        }
        sim = sim_new(test_arena(), after);
        assert_true(sim_capacity(sim, pod) > 0);
        vec_each(node, &sim->nodes)
            assert_true(sim_used(node, "nvidia.com/gpu") <= GPUS);
    }
    assert_true(moves > CLUSTERS / 10 && stops > CLUSTERS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = { TEST(
        a_plan_for_room_starts_the_pod_and_overfills_no_node) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
