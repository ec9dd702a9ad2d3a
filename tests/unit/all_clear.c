/*
 * Whenever a review has no error or warning, all that could start before can start after. The judge
 * is the whole simulation of `simulate fit`, which the impact's own comparison does not run.
 */
#include "tests/support/fixtures.h"
#include "tests/support/queues.h"
#include "tests/support/test.h"

#include "core/base/words.h"
#include "core/change/impact/impact.h"
#include "core/whatif/fit.h"
#include "tui/cli/command.h"

static const char *selector(void)
{
    return ONE_OF("", "", "zone: a", "zone: b");
}

static const char *tolerations(void)
{
    return ONE_OF("", "{key: k, operator: Exists}", "{key: j, operator: Exists}");
}

static const char *pod_spec(void)
{
    const char *limits = text_of(GPU ": %zu", 1 + random_below(4)), *labels = selector();

    return spec_yaml(limits,
                     text_of("nodeSelector: {%s}, tolerations: [%s]", labels, tolerations()));
}

/* Each of these makes the first state of an object, and any later one. */
static const char *flavor(void)
{
    const char *labels = selector();

    return text_of(FLAVOR("cards", "nodeLabels: {%s}, tolerations: [%s]"), labels, tolerations());
}

static const char *cluster_queue(void)
{
    const char *namespaces = ONE_OF("", "", "matchLabels: {team: x}");

    return text_of(
        KUEUE_OBJECT("ClusterQueue", "name: shared",
                     "spec: {namespaceSelector: {%s}, resourceGroups: [{coveredResources: [" GPU
                     "], flavors: [{name: cards, resources: [{name: " GPU
                     ", nominalQuota: %zu}]}]}]}"),
        namespaces, 1 + random_below(10));
}

static const char *namespace(void)
{
    const char *team = ONE_OF("x", "x", "z");

    return text_of("{apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {team: %s}, "
                   "annotations: {openshift.io/node-selector: '%s'}}}",
                   team, ONE_OF("", "", "zone=a", "zone=c"));
}

static const char *resource_quota(void)
{
    return object_yaml("v1", "ResourceQuota", "gpus",
                       text_of("spec: {hard: {requests." GPU ": %zu}}", 2 + random_below(12)));
}

static const char *limit_range(void)
{
    return object_yaml(
        "v1", "LimitRange", "limits",
        text_of("spec: {limits: [{type: Container, max: {" GPU ": %zu}}]}", 2 + random_below(4)));
}

static const char *runtime(void)
{
    return object_yaml("serving.kserve.io/v1alpha1", "ServingRuntime", "server",
                       text_of("spec: {supportedModelFormats: [{name: f}], %s}", pod_spec()));
}

static const char *profile(void)
{
    const char *labels = selector();

    return object_yaml(
        "infrastructure.opendatahub.io/v1", "HardwareProfile", "p",
        text_of("spec: {scheduling: {type: Node, node: {nodeSelector: {%s}, tolerations: [%s]}}}",
                labels, tolerations()));
}

static const char *(*const settings[])(void) = { flavor,         cluster_queue, namespace,
                                                 resource_quota, limit_range,   runtime,
                                                 profile };

static const char *random_cluster(void)
{
    string_list objects = { 0 };
    struct arena *arena = test_arena();

    for (const char *name = "abc"; *name; name++) {
        const char *taints = ONE_OF("", "", "taints: [{key: k, effect: NoSchedule}]");

        vec_push(arena, &objects,
                 node_yaml(text_of("%c", *name), random_below(2) ? 4 : 2, taints, ""));
    }
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        vec_push(arena, &objects, settings[i]());
    vec_push(arena, &objects, LOCAL_QUEUE("main", "clusterQueue: shared"));
    vec_push(arena, &objects, pod_yaml("done", NULL, spec_yaml("", ""), "phase: Succeeded"));
    vec_push(arena, &objects,
             object_yaml("apps/v1", "Deployment", "web",
                         text_of("spec: {replicas: 2, template: {spec: {%s}}}", pod_spec())));
    vec_push(arena, &objects,
             text_of("{apiVersion: batch/v1, kind: Job, metadata: {name: train, namespace: lab, "
                     "labels: {kueue.x-k8s.io/queue-name: main}}, spec: {template: {spec: {%s}}}}",
                     pod_spec()));
    vec_push(
        arena, &objects,
        text_of("{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: nb, namespace: "
                "lab, annotations: {opendatahub.io/hardware-profile-name: p}}, spec: "
                "{template: {spec: {%s}}}}",
                pod_spec()));
    vec_push(arena, &objects,
             object_yaml("serving.kserve.io/v1beta1", "InferenceService", "model",
                         "spec: {predictor: {model: {runtime: server}}}"));
    vec_push(arena, &objects, NULL);
    return yaml_file_of(objects.items);
}

static const char *random_change(void)
{
    const char *node = ONE_OF("a", "b", "c");

    if (random_below(3) > 0)
        return text_of("apply -f %s", yaml_file(settings[random_below(COUNT_OF(settings))]()));
    return random_below(4) ? text_of("node taint %s %s:NoSchedule", node, ONE_OF("k", "j"))
                           : text_of("node cordon %s", node);
}

static bool starts(struct arena *arena, const struct cluster *cluster,
                   const struct object *workload)
{
    struct candidate *candidate = arena_new(arena, struct candidate);

    assert_non_null(candidate_add_job(arena, cluster, candidate, doc_copy(arena, workload->doc)));
    return submission_starts(whatif_admit(simulation_new(arena, cluster), candidate));
}

/* The first that could start before the plan and cannot after it, or NULL. */
static const struct object *harmed(const struct plan *plan)
{
    static const enum kind_id kinds[] = { KIND_DEPLOYMENT, KIND_JOB, KIND_NOTEBOOK,
                                          KIND_INFERENCE_SERVICE };

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        cluster_each(workload, plan->before, kinds[i])
            if (starts(plan->arena, plan->before, workload) &&
                !starts(plan->arena, plan->after, workload))
                return workload;
    return NULL;
}

static bool warns_about(const struct plan *plan, const struct object *workload)
{
    vec_each(finding, &plan->findings.list)
        if (finding->severity > SEVERITY_NOTE && target_equal(finding->target, workload->id))
            return true;
    return false;
}

/* The assessed plan of a command line. It lives in `arena`. */
static struct plan *plan_of(struct arena *arena, struct source *source, const char *change,
                            enum kind_id unread)
{
    struct error err = { ERROR_SERVER, .message = "unavailable" };
    const char *line = change;
    string_list words = { 0 };
    struct plan *plan;
    struct call call;

    if (!words_next(arena, &line, &words, &err) || !call_parse(arena, &words, &call, &err))
        fail_test("%s: %s", change, err.message);
    assert_true(source_load(source, call.command->needs, &err) &&
                call_bind(&call, source, NULL, &err));
    if (unread != KIND_COUNT) {
        cluster_fill(&source->cluster, unread, &(struct object_set){ 0 });
        cluster_cover(&source->cluster, unread, COVERAGE_UNREADABLE, &err);
    }
    plan = plan_new(arena, source);
    if (!call_change(&call, plan, &err) && unread == KIND_COUNT)
        fail_test("%s: %s", change, err.message);
    plan_assess(plan);
    return plan;
}

static void whatever_can_no_longer_start_is_named(void **state)
{
    size_t harmful = 0, clear = 0;

    for (int round = 0; round < 400; round++) {
        const char *path = random_cluster(), *change = random_change();
        struct source_options options = { .from = strings_of(test_arena(),
                                                             (const char *[]){ path, NULL }) };
        struct arena arena = { 0 };
        struct error err = { 0 };
        struct source *source = source_open(&options, &err);
        const struct plan *plan = plan_of(&arena, source, change, KIND_COUNT);
        const struct object *victim = harmed(plan);
        if (victim && !warns_about(plan, victim))
            fail_test("no word of %s after %s on\n%s", victim->id.name,
                      step_diff(&arena, plan->steps.items), contents_of(path));
        harmful += victim != NULL;
        clear += plan->steps.count > 0 && plan_is_all_clear(plan);
        arena_release(&arena);
        source_close(source);
    }
    assert_true(harmful >= 40 && clear >= 40);
}

static void no_failed_list_lets_a_harmful_change_pass(void **state)
{
    json_t *image = expect_json(0, gpuadm("--demo image export pytorch -o json"));
    const char *changes[] = {
        "profile delete a100",
        "toleration remove a100 1",
        NULL, /* see below */
        "node taint a100-1 k:NoExecute",

        text_of(
            "apply -f %s",
            yaml_file(
                "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: training, "
                "namespace: language}, spec: {clusterQueue: llm, stopPolicy: HoldAndDrain}}")),
        text_of("apply -f %s",
                yaml_file("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: "
                          "{name: a100}, spec: {nodeLabels: {pool: gone}}}")),
        text_of(
            "apply -f %s",
            yaml_file(
                "{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, metadata: {name: "
                "chat, namespace: language}, spec: {nodeSelector: {pool: gone}, containers: "
                "[{name: kserve-container, image: i}], supportedModelFormats: [{name: vLLM}]}}")),
        text_of("apply -f %s",
                yaml_file("{apiVersion: v1, kind: Namespace, metadata: {name: language, "
                          "annotations: {openshift.io/node-selector: pool=gone}}}")),
        text_of("apply -f %s",
                yaml_file("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: "
                          "language}, spec: {hard: {requests.nvidia.com/gpu: 1}}}")),
    };

    doc_set(doc_find(doc_at(image, "spec.tags"), "name", "2026.1"), "name", json_string("later"));
    changes[2] = text_of("apply -f %s", yaml_file(doc_dump(test_arena(), image)));
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        for (enum kind_id unread = 0; unread <= KIND_COUNT; unread++) {
            struct arena arena = { 0 };
            struct error err;
            struct source *source = source_open(&(struct source_options){ .demo = true }, &err);
            const struct plan *plan = plan_of(&arena, source, changes[i], unread);

            if ((plan->steps.count > 0 || unread == KIND_COUNT) &&
                !findings_blocker(&plan->findings))
                fail_test("%s passes without %s", changes[i],
                          unread == KIND_COUNT ? "any fault" : kind_get(unread)->plural);
            arena_release(&arena);
            source_close(source);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(whatever_can_no_longer_start_is_named),
        TEST(no_failed_list_lets_a_harmful_change_pass),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
