/* A fix for a Kueue quota is one with which the workload is then admitted. */
#include "tests/support/diagnosis.h"

#define KUEUE "kueue.x-k8s.io/v1beta2"

struct amounts {
    size_t gpus, cpus;
};

static const char *cluster_queue(const char *name, const char *gpus, const char *cpus,
                                 const char *more)
{
    return text_of("{apiVersion: " KUEUE ", kind: ClusterQueue, metadata: {name: %s}, spec: "
                   "{namespaceSelector: {}, resourceGroups: [{coveredResources: [" GPU
                   "%s], flavors: [{name: f, resources: [{name: " GPU
                   ", nominalQuota: %s}, %s]}]}], %s}}",
                   name, cpus ? ", cpu" : "", gpus,
                   cpus ? text_of("{name: cpu, nominalQuota: %s}", cpus) : "", more);
}

static const char *queues(const char *shared)
{
    return text_of("%s\n---\n{apiVersion: " KUEUE
                   ", kind: ResourceFlavor, metadata: {name: f}}\n---\n%s",
                   shared, object_yaml(KUEUE, "LocalQueue", "q", "spec: {clusterQueue: cq}"));
}

static const char *workload(const char *name, struct amounts asks, int priority, const char *status)
{
    return object_yaml(KUEUE, "Workload", name,
                       text_of("spec: {queueName: q, priority: %d, podSets: [{name: main, count: "
                               "1, template: {spec: {%s}}}]}, status: {%s}",
                               priority,
                               spec_yaml(text_of(GPU ": %zu, cpu: %zu", asks.gpus, asks.cpus), ""),
                               status));
}

static const char *holder(const char *name, const char *queue, size_t gpus)
{
    return workload(name, (struct amounts){ gpus }, 0,
                    text_of("conditions: [{type: Admitted, status: 'True'}], admission: "
                            "{clusterQueue: %s, podSetAssignments: [{name: main, flavors: {" GPU
                            ": f}, resourceUsage: {" GPU ": %zu}}]}",
                            queue, gpus));
}

/* The quotas of the fix for the Workload w, which is checked by making it. NULL if none is needed.
 */
static const char *checked_fix(const char *cluster)
{
    json_t *finding =
        doc_at(parsed(gpuadm("--from %s why workload/w -o json", cluster).out), "findings[0]");
    const char *quotas =
        text_after(test_arena(), doc_text(finding, "fix"), "clusterqueue/cq ", "-");
    const char *fixed;

    if (streq(doc_text(finding, "cause"), "operator-down"))
        return NULL;
    assert_non_null(quotas);
    fixed = expect(0, gpuadm("--from %s queue set-quota clusterqueue/cq %s --emit --force", cluster,
                             quotas))
                .out;
    expect(0, gpuadm("--from %s --from %s simulate admit workload/w", cluster, yaml_file(fixed)));
    return trimmed(test_arena(), quotas);
}

static void a_fix_covers_what_is_used_and_every_missing_resource(void **state)
{
    const char *held = holder("held", "cq", 12),
               *big = workload("w", (struct amounts){ 24, 100 }, 0, "");
    const char *both =
        checked_fix(yaml_file(queues(cluster_queue("cq", "16", "64", "")), held, big));

    assert_contains(both, "f:" GPU "=36");
    assert_contains(both, "f:cpu=100");
    assert_string_equal(
        checked_fix(yaml_file(queues(cluster_queue("cq", "4", "999", "")), held, big)),
        "f:" GPU "=36");
    both = checked_fix(yaml_file(queues(cluster_queue("cq", "16", NULL, "")), held, big));
    assert_contains(both, "f:" GPU "=36");
    assert_contains(both, "f:cpu=100");
}

static void a_fix_covers_those_that_would_take_the_quota_first(void **state)
{
    const char *held = holder("held", "cq", 8), *own = workload("w", (struct amounts){ 4 }, 0, "");
    const char *first = workload("first", (struct amounts){ 2 }, 9, "");

    assert_string_equal(
        checked_fix(yaml_file(queues(cluster_queue("cq", "8", "8", "")), held, first, own)),
        "f:" GPU "=14");
    assert_contains(
        root_cause(yaml_file(queues(cluster_queue("cq", "2", "8", "queueingStrategy: StrictFIFO")),
                             held, first, own),
                   "workload/w", "queue-quota"),
        "\"fix\":null");
}

static void a_fix_holds_in_any_cohort(void **state)
{
    enum { ROUNDS = 25 };
    int needed = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const char *own = text_of("%zu%s", 2 + random_below(6),
                                  ONE_OF("", ", lendingLimit: 2", ", borrowingLimit: 1"));

        needed +=
            checked_fix(yaml_file(
                queues(cluster_queue("cq", own, ONE_OF("1", "9", NULL), "cohortName: c")),
                cluster_queue("other", text_of("%zu", random_below(8)), "4", "cohortName: c"),
                holder("ours", "cq", random_below(6)), holder("theirs", "other", random_below(12)),
                workload("first", (struct amounts){ random_below(8), random_below(3) }, 9, ""),
                workload("w", (struct amounts){ 8 + random_below(8), random_below(9) }, 0, ""))) !=
            NULL;
    }
    assert_true(needed > ROUNDS / 2);
}

static void a_project_is_not_sent_to_another_teams_queue(void **state)
{
    const char *shared = queues(cluster_queue("cq", "8", NULL, ""));
    const char *job =
        "{apiVersion: batch/v1, kind: Job, metadata: {name: j, namespace: art, labels: "
        "{kueue.x-k8s.io/queue-name: mine}}, spec: {suspend: true, template: {spec: {}}}}";
    const char *second =
        "{apiVersion: " KUEUE
        ", kind: LocalQueue, metadata: {name: q, namespace: music}, spec: {clusterQueue: cq}}";

    assert_contains(root_cause(yaml_file(shared, job), "job/j", "queue-missing"), "\"fix\":null");
    assert_contains(root_cause(yaml_file(shared, second, job), "job/j", "queue-missing"),
                    "--cluster-queue cq");
}

static void a_message_that_is_not_understood_is_quoted(void **state)
{
    const char *waiting = workload(
        "w", (struct amounts){ 1 }, 0,
        "conditions: [{type: QuotaReserved, status: 'False', message: no flux in flavor f}]");

    assert_contains(root_cause(yaml_file(queues(cluster_queue("cq", "8", "8", "")), waiting),
                               "workload/w", "not-ready"),
                    "no flux in flavor f");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_fix_covers_what_is_used_and_every_missing_resource),
        TEST(a_fix_covers_those_that_would_take_the_quota_first),
        TEST(a_fix_holds_in_any_cohort),
        TEST(a_project_is_not_sent_to_another_teams_queue),
        TEST(a_message_that_is_not_understood_is_quoted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
