/* Decoding and judging single objects. */
#include "tests/support/fixtures.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod.h"
#include "core/model/kubernetes/rbac.h"
#include "core/model/owners.h"
#include "core/model/workloads/pod_set.h"
#include "core/source/files/cluster_builder.h"

#define RBAC "rbac.authorization.k8s.io/v1"

#define cluster_of(...) cluster_of_all((const char *[]){ __VA_ARGS__, NULL })
static const struct cluster *cluster_of_all(const char *const *documents)
{
    struct cluster *cluster = cluster_fork(test_arena(), &(struct cluster){ 0 });

    for (; *documents; documents++)
        cluster_put(cluster, object_new(kind_of_doc(parsed(*documents)), parsed(*documents), true));
    return cluster;
}

static const struct object *only(const char *document)
{
    return cluster_items(cluster_of(document), kind_id_of(kind_of_doc(parsed(document))))[0];
}

static struct profile legacy_profile(const char *spec)
{
    return profile_decode(test_arena(),
                          only(object_yaml("dashboard.opendatahub.io/v1alpha1", "HardwareProfile",
                                           "p", text_of("spec: {%s}", spec))));
}

static int64_t cpu_while_resizing(const char *conditions)
{
    const char *status = text_of("containerStatuses: [{name: main, resources: {requests: {cpu: "
                                 "2}}, allocatedResources: {cpu: 3}}], conditions: [%s]",
                                 conditions);

    return resources_get(
        &as_pod(only(pod_yaml("p", NULL, spec_yaml("cpu: 8", ""), status)))->requests, "cpu");
}

static void a_resize_holds_the_larger_amount_unless_it_is_infeasible(void **state)
{
    assert_int_equal(cpu_while_resizing(""), 8000);
    assert_int_equal(cpu_while_resizing("{type: PodResizePending, reason: Infeasible}"), 3000);
}

static void numbers_out_of_range_stay_at_their_limits(void **state)
{
    const char *server = object_yaml("serving.kserve.io/v1beta1", "InferenceService", "m",
                                     "spec: {predictor: {workerSpec: {pipelineParallelSize: X}}}");
    json_t *doc = parsed(server);

    assert_int_equal(as_pod(only(pod_yaml("p", NULL, "priority: 4294967296", "")))->priority,
                     INT32_MAX);
    doc_set(doc, "spec.predictor.workerSpec.pipelineParallelSize", json_integer(INT64_MIN));
    assert_int_equal(pod_sets_of(test_arena(), &(struct cluster){ 0 }, doc).items[1].count, 0);
}

static void an_autoscaling_ray_head_has_a_further_container(void **state)
{
    const char *ray = object_yaml(
        "ray.io/v1", "RayCluster", "r",
        text_of("spec: {enableInTreeAutoscaling: true, headGroupSpec: {template: {spec: {%s}}}}",
                spec_yaml("cpu: 2", "")));
    pod_set_list sets = pod_sets_of(test_arena(), &(struct cluster){ 0 }, parsed(ray));

    assert_string_equal(
        resources_text(test_arena(), &pod_from_doc(test_arena(), sets.items->pod)->requests),
        "2.5 cpu, 512Mi memory");
}

static void network_devices_are_told_by_whole_words(void **state)
{
    assert_true(is_accelerator("example.com/ai-processor") &&
                drives_accelerators("tpu.kubernetes.example"));
    assert_false(is_accelerator("example.com/roce_gdr") || is_accelerator("rdma/hca") ||
                 is_accelerator("cpu"));
    assert_false(drives_accelerators("dra.net") ||
                 drives_accelerators("compute-domain.nvidia.com"));
}

static void the_order_of_a_legacy_selector_is_no_change(void **state)
{
    struct profile listed = legacy_profile(
        "nodeSelectors: [{key: z, value: '1'}, {key: b, value: '2'}, {key: a, value: '3'}]");
    struct profile mapped = legacy_profile("nodeSelector: {a: '3', b: '2', z: '1'}");

    assert_false(profile_schedules_differently(&listed, &mapped));
}

static void a_workload_drifts_from_a_changed_profile(void **state)
{
    struct profile old =
        legacy_profile("identifiers: [{identifier: " GPU
                       "}], nodeSelector: {pool: a}, tolerations: [{key: a, operator: Exists}]");
    struct profile new = legacy_profile("identifiers: [{identifier: amd.com/gpu}], nodeSelector: "
                                        "{kind: b}, tolerations: [{key: b, operator: Exists}]");
    const char *spec = spec_yaml(
        GPU ": 3",
        "nodeSelector: {pool: a, own: x}, tolerations: [{key: a, operator: Exists}, {key: own}]");
    struct profile_user notebook = notebook_user(
        test_arena(), only(object_yaml("kubeflow.org/v1", "Notebook", "nb",
                                       text_of("spec: {template: {spec: {%s}}}", spec))));

    string_list drift = user_drift(test_arena(), &notebook, &new);

    assert_string_equal(
        strings_join(test_arena(), &drift, "; "),
        "does not request amd.com/gpu; lacks the toleration b; does not select kind=b");
    assert_int_equal(user_drift(test_arena(), &notebook, &old).count, 0);
}

static void the_dashboards_namespace_is_taken_from_the_best_evidence(void **state)
{
    const char *usual = object_yaml("v1", "Namespace", "opendatahub", ""),
               *other = object_yaml("v1", "Namespace", "redhat-ods-applications", "");
    const struct cluster *configured = cluster_of(
        usual,
        object_yaml("dscinitialization.opendatahub.io/v1", "DSCInitialization", "d",
                    "spec: {applicationsNamespace: apps}, status: {release: {version: 3.0.0}}"));

    assert_string_equal(dashboard_namespace(cluster_of(usual)), "opendatahub");
    assert_null(dashboard_namespace(cluster_of(usual, other)));
    assert_string_equal(dashboard_namespace(configured), "apps");
    assert_true(dashboard_is_third_generation(configured));
}

static enum access review(const char *role, const char *subject, const char *user)
{
    const char *binding =
        object_yaml(RBAC, "RoleBinding", "b",
                    text_of("roleRef: {kind: ClusterRole, name: r}, subjects: [{%s}]", subject));

    return rbac_review(cluster_of(object_yaml(RBAC, "ClusterRole", "r", role), binding), user,
                       (struct right){ "list", kind_get(KIND_POD), "lab" });
}

static void rights_follow_groups_and_are_unknown_for_an_unfilled_role(void **state)
{
    const char *all = "rules: [{verbs: ['*'], apiGroups: [''], resources: [pods]}]";
    const char *accounts = "kind: Group, name: 'system:serviceaccounts:lab'";

    assert_int_equal(review(all, accounts, "system:serviceaccount:lab:a"), ACCESS_ALLOWED);
    assert_int_equal(review(all, accounts, "system:serviceaccount:lab2:a"), ACCESS_DENIED);
    assert_int_equal(review("rules: []", "kind: User, name: u", "u"), ACCESS_DENIED);
    assert_int_equal(review("aggregationRule: {}, rules: []", "kind: User, name: u", "u"),
                     ACCESS_UNKNOWN);
}

static void a_span_holds_exactly_the_objects_of_its_namespace(void **state)
{
    static const char *const namespaces[] = { "", "a", "a-b", "ab", "b" };
    struct cluster *cluster = cluster_fork(test_arena(), &(struct cluster){ 0 });

    for (int i = 0; i < 200; i++) {
        const char *namespace = namespaces[random_below(COUNT_OF(namespaces))];
        json_t *doc = parsed(
            text_of("{apiVersion: v1, kind: Service, metadata: {namespace: '%s', name: s%zu}}",
                    namespace, random_below(4)));
        struct object_span span;
        size_t count = 0;

        if (random_below(2))
            cluster_put(cluster, object_new(kind_get(KIND_SERVICE), doc, true));
        else
            cluster_remove(cluster, target_of_doc(doc));
        span = cluster_within(cluster, KIND_SERVICE, namespace);
        cluster_each(object, cluster, KIND_SERVICE)
            if (streq(object->id.namespace, namespace))
                assert_true(count < span.count && span.items[count++] == object);
        assert_int_equal(span.count, count);
    }
}

static void a_hardware_profiles_accelerator_is_renamed_with_its_counts_or_removed(void **state)
{
    json_t *doc = parsed("spec: {identifiers: [{identifier: cpu}, {identifier: " GPU
                         ", displayName: " GPU ", maxCount: 8}]}");

    hardware_profile_codec.set_identifier(doc, "amd.com/gpu");
    assert_json(doc_at(doc, "spec.identifiers[1]"),
                "{identifier: amd.com/gpu, displayName: amd.com/gpu, maxCount: 8}");
    hardware_profile_codec.set_identifier(doc, "");
    assert_json(doc_at(doc, "spec.identifiers"), "[{identifier: cpu}]");
}

static void a_broken_rule_names_its_field(void **state)
{
    static const char *const cases[][2] = {
        { "identifiers: [{identifier: gpu}]", "spec.identifiers[0].identifier" },
        { "identifiers: [{identifier: cpu, resourceType: Disk}]",
          "spec.identifiers[0].resourceType" },
        { "identifiers: [{identifier: cpu, displayName: a, minCount: 1, defaultCount: 1}, "
          "{identifier: cpu}]",
          "spec.identifiers[1].identifier" },
        { "scheduling: {type: Any}", "spec.scheduling.type" },
        { "scheduling: {type: Node, node: {}, kueue: {}}", "spec.scheduling.kueue" },
        { "scheduling: {type: Queue, kueue: {localQueueName: Not_One}}",
          "spec.scheduling.kueue.localQueueName" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct problems problems = { test_arena() };

        profile_check(parsed(object_yaml("infrastructure.opendatahub.io/v1", "HardwareProfile", "p",
                                         text_of("spec: {%s}", cases[i][0]))),
                      &problems);
        assert_string_equal(problems.list.count ? problems.list.items->path : "", cases[i][1]);
    }
}

static const char *owned_yaml(const char *api_version, const char *kind, const char *name,
                              const char *owner_kind, const char *owner)
{
    return text_of("{apiVersion: %s, kind: %s, metadata: {namespace: lab, name: %s, "
                   "ownerReferences: [{kind: %s, name: %s}]}}",
                   api_version, kind, name, owner_kind, owner);
}

static const char *names_of(pod_list pods)
{
    string_list names = { 0 };

    vec_each(pod, &pods)
        vec_push(test_arena(), &names, (*pod)->object.id.name);
    return strings_join(test_arena(), &names, " ");
}

static void owners_are_linked_across_missing_and_unknown_kinds(void **state)
{
    const struct cluster *cluster = cluster_of(
        object_yaml("apps/v1", "Deployment", "web", "spec: {}"),
        object_yaml("batch/v1", "Job", "web", "spec: {}"),
        owned_yaml("v1", "Pod", "web-1-b", "ReplicaSet", "web-1"),
        owned_yaml("v1", "Pod", "web-2-a", "ReplicaSet", "web-2"),
        owned_yaml("apps/v1", "ReplicaSet", "web-2", "Deployment", "web"),
        owned_yaml("v1", "Pod", "batch", "Job", "web"),
        owned_yaml("v1", "Pod", "driver", "SparkApplication", "web"),
        owned_yaml("kueue.x-k8s.io/v1beta1", "Workload", "of-spark", "SparkApplication", "web"),
        owned_yaml("kueue.x-k8s.io/v1beta1", "Workload", "of-job", "Job", "web"));
    struct owner_index *index = owner_index_new(test_arena(), cluster);
    const struct object *deployment = cluster_find(cluster, KIND_DEPLOYMENT, "lab", "web");
    const struct object *job = cluster_find(cluster, KIND_JOB, "lab", "web");

    assert_string_equal(names_of(owned_pods(test_arena(), index, deployment)), "web-1-b web-2-a");
    assert_string_equal(names_of(owned_pods(test_arena(), index, job)), "batch");
    assert_string_equal(
        names_of(workload_pods(test_arena(), index,
                               cluster_find(cluster, KIND_WORKLOAD, "lab", "of-spark"))),
        "driver");
    assert_string_equal(workload_of_job(index, job->doc)->id.name, "of-job");
    assert_string_equal(workload_below(index, job)->id.name, "of-job");
    assert_null(workload_below(index, deployment));
}

static void a_loop_of_owners_lists_each_once(void **state)
{
    const struct cluster *cluster = cluster_of(owned_yaml("batch/v1", "Job", "a", "Job", "b"),
                                               owned_yaml("batch/v1", "Job", "b", "Job", "a"),
                                               owned_yaml("v1", "Pod", "p", "Job", "b"));
    struct owner_index *index = owner_index_new(test_arena(), cluster);

    assert_int_equal(owner_tree_of(test_arena(), index, cluster_items(cluster, KIND_POD)[0]).count,
                     3);
}

static void only_settings_and_cluster_wide_kinds_imply_no_namespace(void **state)
{
    const struct kind moved = { "Moved", "", "moved", { "v1" }, .setting = true };

    assert_string_equal(implied_namespace(&moved), "");
    assert_string_equal(implied_namespace(kind_get(KIND_SERVING_RUNTIME)), "");
    assert_string_equal(implied_namespace(kind_get(KIND_NODE)), "");
    assert_string_equal(implied_namespace(kind_get(KIND_NOTEBOOK)), "default");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_resize_holds_the_larger_amount_unless_it_is_infeasible),
        TEST(numbers_out_of_range_stay_at_their_limits),
        TEST(an_autoscaling_ray_head_has_a_further_container),
        TEST(network_devices_are_told_by_whole_words),
        TEST(owners_are_linked_across_missing_and_unknown_kinds),
        TEST(a_loop_of_owners_lists_each_once),
        TEST(the_order_of_a_legacy_selector_is_no_change),
        TEST(a_workload_drifts_from_a_changed_profile),
        TEST(the_dashboards_namespace_is_taken_from_the_best_evidence),
        TEST(rights_follow_groups_and_are_unknown_for_an_unfilled_role),
        TEST(a_span_holds_exactly_the_objects_of_its_namespace),
        TEST(a_hardware_profiles_accelerator_is_renamed_with_its_counts_or_removed),
        TEST(a_broken_rule_names_its_field),
        TEST(only_settings_and_cluster_wide_kinds_imply_no_namespace),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
