/* The simulator beside a real kube-scheduler, on random clusters and on staged ones. */
#include "tests/support/control_plane.h"

#include "core/sim/scheduler/disruption.h"
#include "core/source/live/request.h"
#include "core/source/source.h"

#include <unistd.h>

#define PICK(...)                                                                                  \
    ((const char *[]){ __VA_ARGS__ })[random_below(COUNT_OF(((const char *[]){ __VA_ARGS__ })))]
#define ZONE "topology.kubernetes.io/zone"

enum { PRIORITIES = 40 };

static struct source *source;
static size_t serial;

static json_t *send_write(struct write write)
{
    struct error err;
    json_t *stored = source_write(source, test_arena(), &write, &err);

    if (!stored)
        fail_test("%s", err.message);
    return stored;
}

static json_t *create(const char *yaml)
{
    json_t *doc = parsed(yaml);

    return send_write((struct write){ WRITE_CREATE, target_of_doc(doc), doc_text(doc, "apiVersion"),
                                      doc, "", "" });
}

static void destroy(struct target target)
{
    send_write(
        (struct write){ WRITE_DELETE, target_copy(test_arena(), target), "v1", NULL, "", "" });
}

/* Each pod is named afresh, so that no news of an earlier one is taken for it. */
static json_t *create_pod(const char *metadata, const char *container, const char *spec)
{
    return create(text_of(
        "{apiVersion: v1, kind: Pod, metadata: {%s name: p%zu, namespace: default},"
        " spec: {terminationGracePeriodSeconds: 0, %s containers: [{image: none, %s name: main}]}}",
        metadata, ++serial, spec, container));
}

static bool is_bound(const json_t *pod)
{
    return *doc_text(pod, "spec.nodeName") != '\0';
}

static bool is_decided(const json_t *pod)
{
    return is_bound(pod) || streq(doc_text(pod, "status.conditions[0].reason"), "Unschedulable");
}

static bool is_nominated(const json_t *pod)
{
    return *doc_text(pod, "status.nominatedNodeName") != '\0';
}

static json_t *await_pod(const json_t *created, bool (*done)(const json_t *))
{
    struct error err;

    for (int attempt = 0; attempt < 6000; attempt++, usleep(10 * 1000)) {
        json_t *pod = source_fetch(source, test_arena(), target_of_doc(created), &err);

        if (pod && done(pod)) {
            cluster_put(&source->cluster, object_new(kind_get(KIND_POD), pod, false));
            return pod;
        }
    }
    fail_test("the scheduler did not get to %s", doc_dump(test_arena(), created));
}

static void create_node(const char *name, const char *labels, const char *spec, const char *status)
{
    create(text_of("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s "
                   "kubernetes.io/hostname: %s}},"
                   " spec: {%s}, status: {%s}}",
                   name, labels, name, spec, status));
}

/* Once a pod binds to the newest node, the scheduler has heard of all changes to nodes. */
static void await_nodes(void)
{
    const char *name = text_of("z%zu", ++serial);
    json_t *pod;

    create_node(name, "", "", "capacity: {pods: '1'}");
    pod = create_pod("", "", text_of("nodeSelector: {kubernetes.io/hostname: %s},", name));
    await_pod(pod, is_bound);
}

static void clear_cluster(void)
{
    static const enum kind_id kinds[] = { KIND_POD, KIND_NODE };

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        while (cluster_count(&source->cluster, kinds[i]) > 0)
            destroy(cluster_items(&source->cluster, kinds[i])[0]->id);
}

static void close_source(void *opened)
{
    source_close(opened);
}

static void begin(void)
{
    struct error err;

    source = source_open(&(struct source_options){ 0 }, &err);
    assert_non_null(source);
    arena_defer(test_arena(), close_source, source);
    assert_true(source_load(source, KINDS_SIM, &err));
    clear_cluster();
    if (cluster_count(&source->cluster, KIND_STORAGE_CLASS) > 0)
        return;
    for (int i = 1; i <= PRIORITIES; i++)
        create(text_of("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "
                       "rank-%d}, value: %d}",
                       i, i));
    create("{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web, namespace: default}, "
           "spec: {selector: {matchLabels: {set: web}},"
           " template: {metadata: {labels: {set: web}}, spec: {containers: [{name: main, image: "
           "none}]}}}}");
    create("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local},"
           " provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}");
    for (int i = 0; i < 2; i++)
        create(text_of("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, "
                       "namespace: default}, spec: {storageClassName: %s,"
                       " accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
                       i ? "waiting" : "unbound", i ? "local" : "absent"));
}

static const char *random_term(void)
{
    return text_of("{labelSelector: {matchLabels: {app: %s}}, %s topologyKey: %s}", PICK("a", "b"),
                   PICK("", "", "matchLabelKeys: [run],", "mismatchLabelKeys: [run],"),
                   PICK(ZONE, "kubernetes.io/hostname"));
}

static const char *random_affinity(size_t nodes)
{
    const char *side = PICK("podAffinity", "podAntiAffinity");

    switch (random_below(7)) {
    case 0:
        return text_of("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [%s]}},",
                       side, random_term());
    case 1:
    case 2:
        return text_of("affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: "
                       "%zu, podAffinityTerm: %s}]}},",
                       side, 1 + random_below(100), random_term());
    case 3:
        return text_of("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                       "{nodeSelectorTerms: ["
                       "{matchFields: [{key: metadata.name, operator: In, values: [n%zu]}]},"
                       "{matchFields: [{key: metadata.name, operator: In, values: [n%zu]}]}]}}},",
                       random_below(nodes), random_below(nodes));
    default:
        return "";
    }
}

static const char *random_metadata(void)
{
    if (random_below(4) == 0)
        return "labels: {set: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, "
               "name: web, uid: x, controller: true}],";
    return text_of("labels: {app: %s, run: %s},", PICK("a", "b"), PICK("one", "two"));
}

static const char *random_container(void)
{
    return text_of("image: %s, resources: {requests: {%s %s}, limits: {%s}}, %s",
                   PICK("none", "big", "small:1"), PICK("", "cpu: 500m,", "cpu: '2',"),
                   PICK("", "memory: 1Gi", "memory: 6Gi"),
                   PICK("", "nvidia.com/gpu: '1'", "nvidia.com/gpu: '2'"),
                   PICK("", "", "", "", "ports: [{containerPort: 80, hostPort: 80}],"));
}

static const char *random_spec(size_t nodes)
{
    const char *spread = text_of(
        "topologySpreadConstraints: [{maxSkew: %s, topologyKey: %s, whenUnsatisfiable: %s, %s"
        " labelSelector: {matchLabels: {app: a}}}],",
        PICK("1", "2"), PICK(ZONE, "kubernetes.io/hostname"),
        PICK("DoNotSchedule", "ScheduleAnyway"),
        PICK("", "matchLabelKeys: [run],", "nodeTaintsPolicy: Honor,"));
    const char *claim = text_of("volumes: [{name: v, persistentVolumeClaim: {claimName: %s}}],",
                                PICK("waiting", "unbound", "missing"));

    return text_of(
        "%s %s %s %s %s", random_affinity(nodes), PICK("", "", spread),
        random_below(12) ? "" : claim, PICK("", "tolerations: [{key: pool, operator: Exists}],"),
        PICK("", "", "", "resources: {requests: {cpu: '3', memory: 7Gi}},",
             "initContainers: [{name: i, image: big, resources: {requests: {cpu: '3'}}}],"));
}

static size_t create_random_nodes(void)
{
    size_t nodes = 3 + random_below(5);

    for (size_t i = 0; i < nodes; i++)
        create_node(
            text_of("n%zu", i),
            PICK("", ZONE ": a,", ZONE ": a,", ZONE ": b,", ZONE ": b,", ZONE ": c,"),
            PICK("", "", "", "", "", "taints: [{key: pool, effect: NoSchedule}]",
                 "taints: [{key: pool, effect: PreferNoSchedule}]", "unschedulable: true"),
            text_of(
                "capacity: {cpu: '%s', memory: %s, pods: '%s', nvidia.com/gpu: '%s'}, images: [%s]",
                PICK("8", "16"), PICK("16Gi", "64Gi"), PICK("4", "6"), PICK("0", "4", "8"),
                PICK("", "{names: ['big:latest'], sizeBytes: 2000000000}",
                     "{names: ['small:1'], sizeBytes: 400000000}")));
    await_nodes();
    return nodes;
}

static struct sim *simulate(void)
{
    return sim_new(test_arena(), cluster_fork(test_arena(), &source->cluster));
}

static void check_message(const struct fit *fit, const json_t *pod)
{
    const char *message = doc_text(pod, "status.conditions[0].message");
    resource_list counts = { 0 };

    vec_each(verdict, &fit->results) {
        string_list reasons = filter_reasons(test_arena(), verdict);

        vec_each(reason, &reasons)
            resources_set(test_arena(), &counts, *reason, resources_get(&counts, *reason) + 1);
    }
    message = arena_strndup(
        test_arena(), message,
        (size_t)(text_or(strstr(message, "preemption:"), strchr(message, '\0')) - message));
    vec_each(count, &counts)
        assert_contains(message, fit->results.items->filter == FILTER_CLAIM
                                     ? count->name
                                     : text_of(" %lld %s", (long long)count->amount, count->name));
}

/* Submits a pod, and checks what the scheduler does with it. True if it was bound. */
static bool check_pod(json_t *created, bool is_sampled)
{
    struct sim *sim = simulate();
    struct fit fit = sim_fit(test_arena(), sim, pod_from_doc(test_arena(), created));
    json_t *pod = await_pod(created, is_decided);
    const struct sim_node *host = sim_find_node(sim, doc_text(pod, "spec.nodeName"));
    const struct filter_result *verdict = host ? &fit.results.items[host - sim->nodes.items] : NULL;

    if (verdict
            ? verdict->filter != FILTER_PASSED || (!is_sampled && verdict->score != fit.top_score)
            : fit.feasible > 0)
        fail_test("with %zu feasible nodes, the simulator disagrees about %s", fit.feasible,
                  doc_dump(test_arena(), pod));
    if (!host) {
        check_message(&fit, pod);
        destroy(target_of_doc(pod));
    }
    return host != NULL;
}

static void check_capacity(const char *metadata, const char *container, const char *spec,
                           bool is_sampled)
{
    json_t *first = create_pod(metadata, container, spec);
    int64_t capacity = sim_capacity(simulate(), pod_from_doc(test_arena(), first)), bound = 0;

    for (json_t *pod = first; check_pod(pod, is_sampled);
         pod = create_pod(metadata, container, spec))
        bound++;
    assert_int_equal(bound, capacity);
}

static void random_pods_go_where_the_simulator_says(void **state)
{
    begin();
    for (size_t round = 0; round < clusters_to_try(8); round++) {
        size_t nodes = create_random_nodes();

        for (int i = 0; i < 20; i++)
            check_pod(create_pod(random_metadata(), random_container(), random_spec(nodes)), false);
        check_capacity("", random_container(), "", false);
        clear_cluster();
    }
}

static void check_preemption(void)
{
    json_t *created =
        create_pod("",
                   text_of("resources: {limits: {cpu: '%s', nvidia.com/gpu: '%s'}},",
                           PICK("1", "6"), PICK("3", "4")),
                   text_of("priorityClassName: rank-%d,", PRIORITIES - (int)random_below(15)));
    const struct pod *pod = pod_from_doc(test_arena(), created);
    struct sim *sim = simulate();
    struct preemption preemption = sim_preempt(test_arena(), sim, pod);
    const char *left;

    if (!preemption.node || sim_fit(test_arena(), sim, pod).feasible > 0) {
        check_pod(created, false);
        return;
    }
    assert_string_equal(doc_text(await_pod(created, is_bound), "spec.nodeName"),
                        node_name(preemption.node->node));
    left = kubectl("get pods -o name");
    vec_each(resident, &preemption.node->pods) {
        bool is_victim = false;

        vec_each(victim, &preemption.victims)
            is_victim |= *victim == *resident;
        assert_int_equal(is_victim,
                         !strstr(left, text_of("pod/%s\n", (*resident)->object.id.name)));
        if (is_victim)
            cluster_remove(&source->cluster, (*resident)->object.id);
    }
}

static void preemption_takes_the_victims_that_were_named(void **state)
{
    begin();
    for (size_t round = 0; round < clusters_to_try(4); round++) {
        size_t first = random_below(PRIORITIES - 1);

        for (size_t i = 0; i < 4; i++)
            create_node(text_of("n%zu", i), "", "",
                        "capacity: {cpu: '8', memory: 8Gi, pods: '9', nvidia.com/gpu: '6'}");
        await_nodes();
        /* No two share a priority, so that no choice is left to chance. */
        for (size_t i = 0; i < 12; i++)
            create_pod("",
                       text_of("resources: {limits: {cpu: '%s', nvidia.com/gpu: '%s'}},",
                               PICK("1", "2"), PICK("1", "2", "2")),
                       text_of("nodeName: n%zu, priorityClassName: rank-%zu,", i % 4,
                               1 + (first + i * 7) % (PRIORITIES - 1)));
        check_preemption();
        clear_cluster();
    }
}

static void room_is_kept_for_a_nominated_pod(void **state)
{
    begin();
    create_node("n0", "", "", "capacity: {cpu: '8', pods: '9'}");
    await_nodes();
    /* Without a kubelet, a victim with a grace period never finishes leaving. */
    create_pod("", "resources: {limits: {cpu: '4'}},",
               "nodeName: n0, terminationGracePeriodSeconds: 600,");
    await_pod(create_pod("", "resources: {limits: {cpu: '6'}},", "priorityClassName: rank-5,"),
              is_nominated);
    assert_false(check_pod(create_pod("", "resources: {limits: {cpu: '1'}},", ""), false));
    assert_true(check_pod(
        create_pod("", "resources: {limits: {cpu: '1'}},", "priorityClassName: rank-9,"), false));
    kubectl("delete pods --all --force --grace-period 0");
}

static void capacity_holds_for_copies_that_bear_on_each_other(void **state)
{
    begin();
    for (size_t i = 0; i < 5; i++)
        create_node(text_of("n%zu", i), i ? ZONE ": a," : ZONE ": b,", "",
                    "capacity: {cpu: '3', pods: '9'}");
    await_nodes();
    check_capacity(
        "labels: {app: apart},", "",
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
        " [{labelSelector: {matchLabels: {app: apart}}, topologyKey: kubernetes.io/hostname}]}},",
        false);
    check_capacity(
        "labels: {app: even},", "resources: {limits: {cpu: '1'}},",
        "topologySpreadConstraints: [{maxSkew: 2, topologyKey: " ZONE
        ", whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: even}}}],",
        false);
}

static void on_many_nodes_the_scheduler_picks_a_feasible_one(void **state)
{
    begin();
    for (size_t i = 0; i < 130; i++)
        create_node(text_of("n%zu", i), "", i % 10 ? "" : "unschedulable: true",
                    text_of("capacity: {cpu: '%s', memory: 8Gi, pods: '9'}", PICK("4", "5", "6")));
    await_nodes();
    check_capacity("", "resources: {limits: {cpu: '4'}},", "", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(random_pods_go_where_the_simulator_says),
        CLUSTER_TEST(preemption_takes_the_victims_that_were_named),
        CLUSTER_TEST(room_is_kept_for_a_nominated_pod),
        CLUSTER_TEST(capacity_holds_for_copies_that_bear_on_each_other),
        CLUSTER_TEST(on_many_nodes_the_scheduler_picks_a_feasible_one),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
