/*
 * On random fragmented clusters, every option that `unblock` offers starts the job under the real
 * scheduler and controllers. Each cluster is built once for each option. CLUSTERS=50 asks for more.
 */
#include "core/base/buf.h"
#include "tests/support/control_plane.h"
#include "tests/support/fixtures.h"

enum { USUAL_CLUSTERS = 2, MOST_OPTIONS = 3, MOST_NODES = 5 };

/* With @ for the name of the namespace, which its nodes start with too. */
struct layout {
    const char *nodes, *workloads, *job;
};

static const char *named(const char *text, const char *name)
{
    string_list parts = strings_split(test_arena(), text, '@');

    return strings_join(test_arena(), &parts, name);
}

static const char *pod_spec(size_t gpus, const char *more)
{
    return spec_yaml(text_of(GPU ": %zu, cpu: %zu", gpus, 1 + random_below(2)),
                     text_of("%s nodeSelector: {trial: @}", more));
}

static struct layout random_layout(void)
{
    struct buf nodes = { 0 }, workloads = { 0 };
    size_t count = 3 + random_below(MOST_NODES - 2), left = 0, size = 4 + random_below(2) * 2,
           pods = size == 4 ? 1 + random_below(2) : 1;

    buf_puts(&nodes, "{apiVersion: v1, kind: Namespace, metadata: {name: @}}\n");
    for (size_t i = 0; i < count; i++, left += 4)
        buf_printf(&nodes,
                   "---\n{apiVersion: v1, kind: Node, metadata: {name: @-%zu, labels: {trial: @}}, "
                   "status: {capacity: {cpu: 16, memory: 8Gi, pods: 20, " GPU
                   ": 6}, conditions: [{type: Ready, status: 'True'}]}}\n",
                   i);
    /* The scheduler spreads them, which leaves two or three GPUs on each node. */
    for (size_t i = 0; left > 2; i++) {
        size_t sort = random_below(6), gpus = 1 + random_below(2),
               replicas = min_size(1 + random_below(3), left / gpus);
        const char *selected = text_of("selector: {matchLabels: {app: w%zu}}", i);

        left -= gpus * replicas;
        if (sort == 0)
            buf_printf(&workloads,
                       "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: w%zu, namespace: "
                       "@}, spec: {parallelism: %zu, backoffLimit: 0, template: {spec: {%s}}}}\n",
                       i, replicas, pod_spec(gpus, "restartPolicy: Never,"));
        else
            buf_printf(
                &workloads,
                "---\n{apiVersion: apps/v1, kind: %s, metadata: {name: w%zu, namespace: @}, spec: "
                "{replicas: %zu, %s, template: {metadata: {labels: {app: w%zu}}, spec: {%s}}}}\n",
                sort == 1 ? "StatefulSet" : "Deployment", i, replicas, selected, i,
                pod_spec(gpus, ""));
        if (sort == 2)
            buf_printf(&workloads,
                       "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: "
                       "w%zu, namespace: @}, spec: {maxUnavailable: %zu, %s}}\n",
                       i, random_below(2), selected);
    }
    return (
        struct layout){ buf_finish(&nodes, test_arena()), buf_finish(&workloads, test_arena()),
                        text_of("{apiVersion: batch/v1, kind: Job, metadata: {name: stuck, "
                                "namespace: @}, spec: {parallelism: %zu, template: {spec: {%s}}}}",
                                pods, pod_spec(size, "restartPolicy: Never,")) };
}

static void create(const char *yaml, const char *name)
{
    kubectl("create --validate=false -f %s", sandbox_file("objects.yaml", named(yaml, name)));
}

/* Until every workload has its pods, and each of those runs or has been refused. */
static json_t *settled(const char *name)
{
    for (int tries = 0; tries < 300; tries++) {
        json_t *world = kubectl_json("get -n %s pods,jobs,deployments,statefulsets,pdb", name);
        int64_t missing = 0;
        bool stale = false;

        doc_each(item, doc_at(world, "items")) {
            const json_t *scheduled =
                doc_find(doc_at(item, "status.conditions"), "type", "PodScheduled");

            if (streq(doc_text(item, "kind"), "Pod"))
                missing -= streq(doc_text(item, "status.phase"), "Running") ||
                           streq(doc_text(scheduled, "status"), "False");
            else if (streq(doc_text(item, "kind"), "PodDisruptionBudget"))
                stale |= doc_integer(item, "status.expectedPods", 0) == 0;
            else
                missing +=
                    doc_integer(item, "spec.parallelism", doc_integer(item, "spec.replicas", 0));
        }
        if (missing == 0 && !stale)
            return world;
    }
    fail_test("%s did not settle:\n%s", name, kubectl("get -n %s pods -o wide", name));
}

static void assert_started(const char *name)
{
    const char *phases =
        kubectl("get pods -n %s -l job-name=stuck -o jsonpath={.items[*].status.phase}", name);

    assert_contains(phases, "Running");
    assert_lacks(phases, "Pending");
    assert_lacks(kubectl("get nodes -l trial=%s", name), "SchedulingDisabled");
    assert_lacks(kubectl("get jobs -n %s -o jsonpath={.items[*].status.conditions[*].type}", name),
                 "Fail");
}

/* Returns how many options there were. */
static size_t try_option(const struct layout *layout, const char *name, size_t option,
                         size_t *plans)
{
    const json_t *answer;
    struct run run;
    size_t options;

    create(layout->nodes, name);
    create(layout->workloads, name);
    settled(name);
    create(layout->job, name);
    settled(name);
    answer = parsed(gpuadm("unblock job/stuck -n %s --dry-run -o json", name).out);
    options = json_array_size(doc_at(answer, "options"));
    if (option <= options) {
        run = gpuadm("unblock job/stuck -n %s --option %zu --allow would-evict --timeout 60s", name,
                     option);
        if (run.status != 0)
            fail_test("%s%s%s", run.out, run.err, kubectl("get -n %s pods -o wide", name));
        assert_started(name);
        ++*plans;
    }
    kubectl("delete -n %s jobs,deployments,statefulsets,pdb --all --wait=false", name);
    kubectl("delete nodes -l trial=%s --wait=false", name);
    return options;
}

static void every_offered_plan_starts_the_job(void **state)
{
    size_t wanted = clusters_to_try(USUAL_CLUSTERS);
    size_t clusters = 0, plans = 0;

    for (size_t n = 0; clusters < wanted; n++) {
        struct layout layout = random_layout();
        size_t before = plans;

        assert_true(n < 3 * wanted);
        for (size_t option = 1; option <= MOST_OPTIONS; option++)
            if (try_option(&layout, text_of("t%zu-%zu", n, option), option, &plans) <= option)
                break;
        clusters += plans > before;
    }
    printf("%zu clusters: all %zu plans started the job\n", clusters, plans);
}

int main(void)
{
    const struct CMUnitTest tests[] = { CLUSTER_TEST(every_offered_plan_starts_the_job) };

    return cmocka_run_group_tests(tests, controllers_up, control_plane_down);
}
