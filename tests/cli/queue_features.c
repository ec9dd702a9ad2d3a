/* Kueue's configuration, weights and topologies, as an administrator meets them. */
#include "tests/support/queues.h"
#include "tests/support/test.h"

#define FAIR "fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}"
#define RED_HATS(policy)                                                                           \
    "---\n{apiVersion: kueue.openshift.io/v1, kind: Kueue, metadata: {name: cluster}, spec: "      \
    "{config: {preemption: {preemptionPolicy: " policy "}}}}\n"

/* A queue in the cohort `all`, with a LocalQueue of the same name. */
static const char *team(const char *name, int quota, const char *rest)
{
    return text_of(KUEUE_OBJECT("ClusterQueue", "name: %s",
                                "spec: {cohort: all, namespaceSelector: {}, preemption: "
                                "{reclaimWithinCohort: Any}, resourceGroups: "
                                "[{coveredResources: [nvidia.com/gpu], flavors: [{name: cards, "
                                "resources: [{name: nvidia.com/gpu, nominalQuota: %d}]}]}]}, %s")
                       LOCAL_QUEUE("%s", "clusterQueue: %s"),
                   name, quota, rest, name, name);
}

static const char *job(const char *name, const char *queue, int pods, bool admitted)
{
    return text_of(KUEUE_OBJECT("Workload", "namespace: lab, name: %s",
                                "spec: {queueName: %s, podSets: [{name: main, count: %d, " TEMPLATE(
                                    "") "}]}, status: {%s}"),
                   name, queue, pods,
                   admitted ? text_of("admission: {clusterQueue: %s, podSetAssignments: [{name: "
                                      "main, flavors: {nvidia.com/gpu: cards}, "
                                      "resourceUsage: {nvidia.com/gpu: %d}}]}, conditions: [{type: "
                                      "Admitted, status: 'True'}]",
                                      queue, pods)
                            : "");
}

/* a and b each borrow half of what `pool` has, and b wants more. */
static const char *two_borrowers(const char *config, const char *status)
{
    return sandbox_file("cluster.yaml",
                        text_of("%s" FLAVOR("cards", "") "%s%s%s%s%s%s%s", config,
                                team("pool", 8, ""), team("a", 0, status), team("b", 0, ""),
                                job("a1", "a", 2, true), job("a2", "a", 2, true),
                                job("b1", "b", 4, true), job("b2", "b", 2, false)));
}

static void fair_sharing_is_read_from_each_kind_of_configuration(void **state)
{
    static const char *const cases[][2] = {
        { KUEUE_CONFIG("kueue-system", "v1beta2", FAIR), "500" },
        { KUEUE_CONFIG("kueue-system", "v1beta2", "a: b"), "null" },
        { KUEUE_CONFIG("kueue-system", "v1beta1", FAIR), "null" },
        { KUEUE_CONFIG("redhat-ods-applications", "v1beta1", "fairSharing: {enable: true}"),
          "500" },
        { KUEUE_CONFIG("redhat-ods-applications", "v1beta2", FAIR)
              KUEUE_CONFIG("z-kueue", "v1beta2", "a: b"),
          "null" },
        { RED_HATS("FairSharing") KUEUE_CONFIG("redhat-ods-applications", "v1beta2", "a: b"),
          "500" },
        { RED_HATS("Classical"), "null" },
        { "", "null" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_json(doc_at(expect_json(0, gpuadm("--from %s queue show clusterqueue/a -o json",
                                                 two_borrowers(cases[i][0], ""))),
                           "weightedShare"),
                    cases[i][1]);
}

static const char *limits_of_admission(const char *config, const char *status)
{
    return doc_dump(test_arena(),
                    doc_at(expect_json(3, gpuadm("--from %s simulate admit workload/lab/b2 -o json",
                                                 two_borrowers(config, status))),
                           "notModelled"));
}

static void what_was_assumed_is_said(void **state)
{
    assert_contains(limits_of_admission("", ""),
                    "there is no ConfigMap kueue-manager-config; assumed are no fair sharing");
    assert_contains(limits_of_admission("", "status: {fairSharing: {weightedShare: 500}}"),
                    "assumed are fair sharing with both strategies");
    assert_contains(limits_of_admission(KUEUE_CONFIG("kueue-system", "v1beta2", "a: [b"), ""),
                    "kueue-system/kueue-manager-config has a mistake in line 1");
    assert_contains(
        limits_of_admission(
            KUEUE_CONFIG("kueue-system", "v1beta2", "featureGates: {PartialAdmission: false}"), ""),
        "feature gate PartialAdmission");
    assert_lacks(
        limits_of_admission(
            KUEUE_CONFIG("kueue-system", "v1beta2", "featureGates: {PartialAdmission: true}"), ""),
        "Kueue");
}

static void a_weight_previews_who_is_admitted_and_preempted(void **state)
{
    const char *cluster = two_borrowers(KUEUE_CONFIG("kueue-system", "v1beta2", FAIR), "");
    const char *review =
        expect(3, gpuadm("--from %s queue edit clusterqueue/b --weight 3 --dry-run", cluster)).out;

    assert_contains(review, "The share of ClusterQueue b goes from 500 to 167");
    assert_contains(review, "Workload lab/b2 would be admitted");
    assert_contains(review, "Workload lab/a1 would be preempted to admit lab/b2");
    assert_lacks(
        expect(0, gpuadm("--from %s queue edit clusterqueue/b --weight 2 --dry-run", cluster)).out,
        "would be");
    assert_contains(
        expect(2, gpuadm("--from %s queue edit clusterqueue/b --weight heavy --dry-run", cluster))
            .err,
        "must be a number");
    assert_contains(expect(0, gpuadm("--from %s queue edit clusterqueue/b --weight 3 --dry-run",
                                     two_borrowers("", "")))
                        .out,
                    "has no effect");
}

static void the_tree_has_rows_for_cohorts_only_on_request(void **state)
{
    expect(0, gpuadm("--demo queue create cohort/research --cohort company --weight 0.5"));
    assert_string_equal(expect(0, gpuadm("--demo queue list --tree -o name -n vision")).out,
                        "cohort/company\ncohort/research\nclusterqueue/imaging\nlocalqueue/vision/"
                        "training\nclusterqueue/life-sciences\nclusterqueue/llm\n");
    assert_lacks(expect(0, gpuadm("--demo queue list -o name")).out, "cohort/");
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo queue show cohort/research -o json")), "weight"),
        "0.5");
    assert_json(
        item_where(
            doc_at(expect_json(0, gpuadm("--demo queue show cohort/company -o json")), "quotas"),
            "resource", "nvidia.com/gpu"),
        "{flavor: a100, resource: nvidia.com/gpu, nominal: '8', used: '6', borrowed: '0', "
        "borrowingLimit: null, lendingLimit: null}");
}

#define NODE(name, rack, gpus)                                                                     \
    "---\n{apiVersion: v1, kind: Node, metadata: {name: " name ", labels: {block: b1, rack: " rack \
    ", kubernetes.io/hostname: " name "}}, status: {allocatable: {pods: 9, nvidia.com/gpu: " gpus  \
    "}}}\n"
#define RACKS                                                                                      \
    FLAVOR("cards", "topologyName: racks")                                                         \
    CLUSTER_QUEUE("")                                                                              \
    LOCAL_QUEUE("main", "clusterQueue: shared")                                                    \
    KUEUE_OBJECT("Topology", "name: racks",                                                        \
                 "spec: {levels: [{nodeLabel: block}, {nodeLabel: rack}, {nodeLabel: "             \
                 "kubernetes.io/hostname}]}")
#define NODES NODE("n1", "r1", "1") NODE("n2", "r2", "2") NODE("n3", "r2", "1")
/* One pod on n2, as v1beta1 stores that. */
#define ON_N2                                                                                      \
    WORKLOAD("old", "1", "",                                                                       \
             "admission: {clusterQueue: shared, podSetAssignments: [{name: main, flavors: "        \
             "{nvidia.com/gpu: cards}, resourceUsage: "                                            \
             "{nvidia.com/gpu: 1}, topologyAssignment: {levels: [kubernetes.io/hostname], "        \
             "domains: [{values: [n2], count: 1}]}}]}")

static json_t *submitted(int status, const char *cluster, int pods, const char *annotation)
{
    const char *manifest =
        text_of("{apiVersion: batch/v1, kind: Job, metadata: {name: j, namespace: lab, labels: "
                "{kueue.x-k8s.io/queue-name: main}}, spec: "
                "{parallelism: %d, template: {metadata: {annotations: {%s}}, spec: {containers: "
                "[{name: c, image: i, resources: "
                "{limits: {nvidia.com/gpu: 1}}}]}}}}",
                pods, annotation);

    return expect_json(status, gpuadm_with_input(manifest, "--from %s simulate admit -f - -o json",
                                                 sandbox_file("cluster.yaml", cluster)));
}

#define IN_ONE(level) "kueue.x-k8s.io/podset-required-topology: " level

static void a_failed_placement_names_the_level_and_advice_that_works(void **state)
{
    const json_t *finding =
        doc_at(submitted(3, RACKS NODES ON_N2, 3, IN_ONE("rack")), "findings[0]");

    assert_json(doc_at(finding, "cause"), "queue-topology");
    assert_string_equal(doc_text(finding, "summary"),
                        "Job lab/j needs room for 3 pods in one rack, and the one with the most, "
                        "b1/r2, has room for 2");
    assert_contains(doc_text(finding, "remedy[0]"), "podset-required-topology=block");
    assert_json(doc_at(submitted(0, RACKS NODES ON_N2, 3, IN_ONE("block")), "fits"), "true");
    assert_contains(doc_text(submitted(3, RACKS NODES, 4, IN_ONE("rack")), "findings[0].summary"),
                    "room for 3, even without other Workloads");
    assert_contains(doc_text(submitted(3, RACKS NODES, 1, IN_ONE("zone")), "findings[0].summary"),
                    "does not contain the requested level");
}

static void pods_go_to_the_leaves_that_kueue_chose(void **state)
{
    const char *manifest = "{apiVersion: batch/v1, kind: Job, metadata: {name: j, namespace: lab, "
                           "labels: {kueue.x-k8s.io/queue-name: main}}, spec: {" TEMPLATE("") "}}";

    assert_contains(
        expect(0, gpuadm_with_input(manifest, "--from %s simulate admit -f -",
                                    sandbox_file("cluster.yaml", RACKS NODE("n1", "r1", "8")
                                                                     NODE("n2", "r1", "1"))))
            .out,
        "Its pods fit, on n2");
}

static void without_nodes_the_placement_is_not_guessed(void **state)
{
    const json_t *answer = submitted(0, RACKS, 4, IN_ONE("rack"));

    assert_json(doc_at(answer, "topology"), "{}");
    assert_contains(doc_dump(test_arena(), doc_at(answer, "notModelled")),
                    "topology-aware scheduling, since");
    assert_contains(doc_text(submitted(3, QUEUES("") FLAVOR("cards", "topologyName: gone"), 1, ""),
                             "findings[0].summary"),
                    "whose Topology gone does not exist");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(fair_sharing_is_read_from_each_kind_of_configuration),
        TEST(what_was_assumed_is_said),
        TEST(a_weight_previews_who_is_admitted_and_preempted),
        TEST(the_tree_has_rows_for_cohorts_only_on_request),
        TEST(a_failed_placement_names_the_level_and_advice_that_works),
        TEST(pods_go_to_the_leaves_that_kueue_chose),
        TEST(without_nodes_the_placement_is_not_guessed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
