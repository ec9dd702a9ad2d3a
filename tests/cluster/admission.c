/* The model of admission against a real API server, on random LimitRanges and pods. */
#include "tests/support/control_plane.h"
#include "tests/support/fixtures.h"

#include "core/sim/admission/admission.h"

#include <stdlib.h>

enum { NAMESPACES = 12, PODS_FOR_EACH = 5 };

static int start(void **state)
{
    return setenv("APISERVER_FLAGS", "--enable-admission-plugins PodTolerationRestriction", 1) ||
           control_plane_up(state);
}

/* `key: {cpu: N},` half of the time, with N from `least` to `least` + 2. */
static const char *maybe_cpu(const char *key, size_t least)
{
    return random_below(2) ? text_of("%s: {cpu: '%zu'},", key, least + random_below(3)) : "";
}

static const char *random_range(const char *namespace)
{
    const char *ratio = random_below(4) ? "" : "maxLimitRequestRatio: {cpu: '2'},";
    const char *pod = text_of("{type: Pod, %s", maybe_cpu("min", 1));
    const char *container = text_of("{type: Container, %s", ratio);

    pod = text_of("%s %s}", pod, maybe_cpu("max", 8));
    container = text_of("%s %s", container, random_below(2) ? "min: {cpu: '2'}," : "");
    container = text_of("%s %s", container, maybe_cpu("defaultRequest", 2));
    container = text_of("%s %s", container, *ratio ? "" : maybe_cpu("default", 4));
    container = text_of("%s %s}", container, maybe_cpu("max", 6));
    return text_of("{apiVersion: v1, kind: LimitRange, metadata: {name: r, namespace: %s}, spec: "
                   "{limits: [%s, %s]}}",
                   namespace, pod, container);
}

static const char *random_container(const char *name, const char *more)
{
    const char *requests = maybe_cpu("requests", 1 + random_below(3));

    return text_of("{name: %s, image: i, %s resources: {%s %s}}", name, more, requests,
                   maybe_cpu("limits", 3 + random_below(3)));
}

static const char *random_spec(void)
{
    const char *first = "";

    if (random_below(2))
        first = random_container("first", random_below(2) ? "restartPolicy: Always," : "");
    return text_of("initContainers: [%s], containers: [%s]", first, random_container("main", ""));
}

/* Returns whether the server takes the pod. */
static bool compare(const struct cluster *cluster, const char *namespace, const char *spec)
{
    const char *text =
        text_of("---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %s}, spec: {%s}}",
                namespace, spec);
    struct run real =
        run_program(text, "kubectl create --dry-run=server --validate=false -o json -f -");
    json_t *pod = parsed(text);
    const char *refusal = admission_apply(test_arena(), cluster, pod);

    if ((real.status == 0) != !refusal)
        fail_test("%s\nserver: %s\nmodel: %s", text, real.err, text_or(refusal, "accepted"));
    if (!refusal)
        assert_int_equal(
            resources_get(&pod_from_doc(test_arena(), pod)->requests, "cpu"),
            resources_get(&pod_from_doc(test_arena(), parsed(real.out))->requests, "cpu"));
    return !refusal;
}

static void limit_ranges_default_and_refuse_as_the_server_does(void **state)
{
    size_t accepted = 0;

    for (int i = 0; i < NAMESPACES; i++) {
        const char *namespace = text_of("limited-%d", i), *range = random_range(namespace);
        struct cluster *cluster = cluster_fork(test_arena(), &(struct cluster){ 0 });

        kubectl_apply(text_of("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n---\n%s",
                              namespace, range));
        cluster_put(cluster, object_new(kind_get(KIND_LIMIT_RANGE), parsed(range), true));
        for (int pod = 0; pod < PODS_FOR_EACH; pod++)
            accepted += compare(cluster, namespace, random_spec());
    }
    assert_in_range(accepted, 10, NAMESPACES * PODS_FOR_EACH - 10);
}

static void pod_level_amounts_and_devices_are_judged_as_the_server_does(void **state)
{
    const struct cluster empty = { 0 };

    assert_true(compare(&empty, "default", spec_yaml("", "resources: {limits: {cpu: '6'}}")));
    assert_true(
        compare(&empty, "default", spec_yaml("cpu: '2'", "resources: {limits: {cpu: '6'}}")));
    assert_false(compare(&empty, "default",
                         spec_yaml("", "resources: {requests: {cpu: '7'}, limits: {cpu: '6'}}")));
    assert_false(compare(&empty, "default",
                         "containers: [{name: c, image: i, resources: {requests: {" GPU
                         ": 1}, limits: {" GPU ": 2}}}]"));
}

static const char *random_toleration(void)
{
    static const char *const matches[] = { "key: a, operator: Exists",
                                           "key: a, operator: Equal, value: x",
                                           "key: b, operator: Exists" };
    static const char *const effects[] = { "", "effect: NoSchedule", "effect: NoExecute",
                                           "effect: NoExecute, tolerationSeconds: 5",
                                           "effect: NoExecute, tolerationSeconds: 9" };
    const char *match = matches[random_below(COUNT_OF(matches))];

    return text_of("{%s, %s}", match, effects[random_below(COUNT_OF(effects))]);
}

static void a_whitelist_refuses_the_tolerations_that_the_server_does(void **state)
{
    size_t accepted = 0;

    for (int i = 0; i < NAMESPACES; i++) {
        const char *name = text_of("listed-%d", i);
        struct cluster *cluster = cluster_fork(test_arena(), &(struct cluster){ 0 });
        json_t *list = parsed("[{key: node.kubernetes.io/not-ready, operator: Exists}, {key: "
                              "node.kubernetes.io/unreachable, operator: Exists}]");
        const char *namespace;

        for (int more = 0; more < 3; more++)
            json_array_append(list, parsed(random_toleration()));
        if (i % 2)
            json_array_append(
                list, parsed("{key: node.kubernetes.io/memory-pressure, operator: Exists}"));
        namespace = text_of("{apiVersion: v1, kind: Namespace, metadata: {name: %s, annotations: "
                            "{scheduler.alpha.kubernetes.io/tolerationsWhitelist: '%s'}}}",
                            name, doc_dump(test_arena(), list));
        kubectl_apply(namespace);
        cluster_put(cluster, object_new(kind_get(KIND_NAMESPACE), parsed(namespace), true));
        for (int pod = 0; pod < PODS_FOR_EACH; pod++)
            accepted += compare(cluster, name,
                                spec_yaml(pod ? "" : "cpu: '1'",
                                          text_of("tolerations: [%s]", random_toleration())));
    }
    assert_in_range(accepted, 10, NAMESPACES * PODS_FOR_EACH - 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(limit_ranges_default_and_refuse_as_the_server_does),
        CLUSTER_TEST(pod_level_amounts_and_devices_are_judged_as_the_server_does),
        CLUSTER_TEST(a_whitelist_refuses_the_tolerations_that_the_server_does),
    };

    return cmocka_run_group_tests(tests, start, control_plane_down);
}
