/* Properties of Kueue's cycles, on random cohorts. */
#include "core/sim/kueue/cycle.h"
#include "tests/support/test.h"

enum { QUEUES = 5, WORKLOADS = 25 };

static void put(struct cluster *cluster, const char *kind, const char *metadata, const char *rest)
{
    json_t *doc = parsed(text_of("{apiVersion: %s, kind: %s, metadata: {%s}, %s}",
                                 streq(kind, "ConfigMap") ? "v1" : "kueue.x-k8s.io/v1beta2", kind,
                                 metadata, rest));

    cluster_put(cluster, object_new(kind_of_doc(doc), doc, true));
}

static const char *random_flavor(const char *name)
{
    return text_of("{name: %s, resources: [{name: cpu, nominalQuota: %zu}, {name: a.example/gpu, "
                   "nominalQuota: %zu%s}]}",
                   name, random_below(9), 2 + random_below(4),
                   ONE_OF("", "", ", borrowingLimit: 2", ", lendingLimit: 1"));
}

static struct cluster *random_cluster(void)
{
    struct cluster *cluster = cluster_fork(test_arena(), &(struct cluster){ 0 });

    put(cluster, "ConfigMap", "name: kueue-manager-config, namespace: k",
        text_of("data: {controller_manager_config.yaml: '%s'}", ONE_OF("a: b", "fairSharing: {}")));
    put(cluster, "Cohort", "name: inner", "spec: {parentName: root}");
    for (size_t i = 0; i < QUEUES; i++) {
        put(cluster, "ClusterQueue", text_of("name: q%zu", i),
            text_of("spec: {cohortName: %s, namespaceSelector: {}, queueingStrategy: %s, "
                    "fairSharing: {weight: %zu}, resourceGroups: "
                    "[{coveredResources: [cpu, a.example/gpu], flavors: [%s, %s]}]}",
                    ONE_OF("root", "inner"),
                    ONE_OF("StrictFIFO", "BestEffortFIFO", "BestEffortFIFO"), random_below(3),
                    random_flavor("x"), random_flavor("z")));
        put(cluster, "LocalQueue", text_of("name: q%zu, namespace: lab", i),
            text_of("spec: {clusterQueue: q%zu}", i));
    }
    for (size_t i = 0; i < WORKLOADS; i++)
        put(cluster, "Workload", text_of("name: w%zu, namespace: lab", i),
            text_of("spec: {queueName: q%zu, priority: %zu, podSets: [{name: main, count: %s, "
                    "template: {spec: {containers: "
                    "[{resources: {limits: {cpu: %zu, a.example/gpu: %zu}}}]}}}]}",
                    random_below(QUEUES), random_below(2), ONE_OF("1", "2", "3", "4, minCount: 2"),
                    random_below(4), 1 + random_below(3)));
    return cluster;
}

static void assert_is_settled(struct kueue *kueue)
{
    vec_each(waiting, &kueue->line)
        if (!waiting->served &&
            kueue_try(kueue, workload_info_for(test_arena(), kueue->cluster, waiting->workload->doc,
                                               waiting->workload))
                    .inadmissible == ADMISSIBLE)
            fail_test("%s fits, and was left waiting", waiting->workload->id.name);
    vec_each(queue, &kueue->tree->queues)
        for (size_t pair = 0; pair < kueue->tree->pairs.count; pair++)
            assert_true(quota_balance(*queue, pair) >= 0);
}

/* A run tries only those that the freed quota could help, and must miss none. */
static void after_each_end_all_that_fit_are_admitted_and_no_more(void **state)
{
    size_t admitted_later = 0;

    for (size_t round = 0; round < clusters_to_try(25); round++) {
        struct kueue *kueue = kueue_new(test_arena(), random_cluster());

        kueue_run(kueue, NULL);
        for (size_t i = 0; i < kueue->tree->admitted.count; i++) {
            assert_is_settled(kueue);
            quota_release(kueue->tree->admitted.items[i]);
            kueue_requeue_after(kueue, kueue->tree->admitted.items[i]);
            admitted_later += kueue_run(kueue, NULL).count;
        }
    }
    assert_true(admitted_later > clusters_to_try(25));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(after_each_end_all_that_fit_are_admitted_and_no_more),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
