/* OpenShift's kinds and older servers, played by stand-ins on the real API server. In order. */
#include "tests/support/faulty_proxy.h"
#include "tests/support/fixtures.h"
#include "tests/support/queues.h"

#define AS_USER "--context viewer "

static json_t *fit(int status, const char *options, const char *spec)
{
    return expect_json(
        status, gpuadm("%s simulate fit -f %s -o json", options,
                       yaml_file(object_yaml(
                           "batch/v1", "Job", "train",
                           text_of("spec: {" TEMPLATE("tolerations: [{operator: Exists}], %s") "}",
                                   spec)))));
}

static const char *not_modelled(const json_t *answer)
{
    return doc_dump(test_arena(), doc_at(answer, "notModelled"));
}

/* The server learns of a binding a moment after it is stored. */
static void await_right(const char *right)
{
    for (int i = 0; run_program(NULL, "kubectl " AS_USER "auth can-i %s", right).status != 0; i++)
        assert_true(i < 100);
}

static void plain_kubernetes_lacks_nothing(void **state)
{
    kubectl_apply(
        text_of("{apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {team: a}}}\n---\n"
                "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: "
                "lab}}\n---\n%s",
                node_yaml("a", 4, "", "")));
    assert_string_equal(not_modelled(fit(0, "", "hostNetwork: true,")), "[]");
}

static void its_kinds_are_read_and_kept_in_a_snapshot(void **state)
{
    install_crds("tests/data/crds-sites");
    kubectl_apply(
        "{apiVersion: quota.openshift.io/v1, kind: ClusterResourceQuota, metadata: {name: team}, "
        "spec: {selector: {labels: {matchLabels: {team: a}}}, quota: {hard: {requests." GPU
        ": '3'}}}}");
    assert_json(doc_at(fit(0, "", ""), "capacity"), "3");
    assert_contains(not_modelled(fit(0, "", "hostNetwork: true,")), "The dry run proves nothing");
    expect(0, gpuadm("queue set-quota clusterquota/team " GPU "=2"));
    expect(0, gpuadm("snapshot %s", sandbox_path("snapshot.json")));
    assert_json(doc_at(fit(0, text_of("--from %s", sandbox_path("snapshot.json")), ""), "capacity"),
                "2");
    kubectl_apply("{apiVersion: config.openshift.io/v1, kind: Scheduler, metadata: {name: "
                  "cluster}, spec: {defaultNodeSelector: pool=general}}");
    assert_json(doc_at(fit(3, "", ""), "findings[0].cause"), "selector-mismatch");
}

static void a_user_sees_all_of_their_projects(void **state)
{
    static const char *const projects[] = { "one", "two" };
    const json_t *snapshot;

    kubectl("create clusterrole projects --verb list --resource projects.project.openshift.io");
    kubectl("create clusterrole pods --verb list --resource pods");
    kubectl("create clusterrolebinding projects --clusterrole projects --user viewer");
    for (size_t i = 0; i < COUNT_OF(projects); i++)
        kubectl_apply(text_of(
            "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n---\n"
            "{apiVersion: project.openshift.io/v1, kind: Project, metadata: {name: %s}}\n---\n"
            "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: "
            "%s}}\n---\n"
            "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %s}, spec: {containers: "
            "[{name: c, image: i}]}}\n---\n"
            "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: pods, "
            "namespace: %s}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, "
            "name: pods}, subjects: [{kind: User, name: viewer}]}",
            projects[i], projects[i], projects[i], projects[i], projects[i]));
    await_right("list pods -n two");
    assert_int_equal(
        json_array_size(doc_at(expect_json(0, gpuadm(AS_USER "pod list -o json")), "items")), 2);
    snapshot = expect_json(0, gpuadm(AS_USER "snapshot"));
    assert_json(doc_at(item_where(doc_at(snapshot, "items"), "metadata.name", "two"), "kind"),
                "Namespace");
    assert_json(
        doc_at(item_where(doc_at(snapshot, "gpuadm.gaps"), "kind", "Namespace"), "coverage"),
        "partial");
}

static void the_released_role_is_told_what_it_cannot_read(void **state)
{
    const char *notes;

    kubectl("apply -f docs/rbac/reader.yaml");
    kubectl("create clusterrolebinding reader --clusterrole gpuadm-reader --user viewer");
    await_right("list nodes");
    notes = not_modelled(fit(0, AS_USER, ""));
    assert_contains(notes, "default node selector and scheduler profile");
    assert_contains(notes, "ClusterResourceQuotas, which could not be read");
}

static void without_aggregated_discovery_each_kind_finds_its_version(void **state)
{
    const char *program = FAULTS(
        { "GET /apis HTTP", MISHAP_REPLY,
          "200 OK\r\n\r\n{\"groups\": [{\"name\": \"kueue.x-k8s.io\", \"versions\": ["
          "{\"groupVersion\": \"kueue.x-k8s.io/v1beta1\", \"version\": \"v1beta1\"}, "
          "{\"groupVersion\": \"kueue.x-k8s.io/v1alpha1\", \"version\": \"v1alpha1\"}]}]}" });
    const json_t *snapshot;

    kubectl_apply("{apiVersion: kueue.x-k8s.io/v1alpha1, kind: Cohort, metadata: {name: all}}");
    snapshot = expect_json(0, run_program(NULL, "%s snapshot", program));
    assert_true(fault_matches(0) > 0);
    assert_json(doc_at(item_where(doc_at(snapshot, "items"), "kind", "Cohort"), "metadata.name"),
                "all");
    assert_json(
        doc_at(item_where(doc_at(snapshot, "gpuadm.gaps"), "kind", "ClusterQueue"), "coverage"),
        "not-installed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(plain_kubernetes_lacks_nothing),
        CLUSTER_TEST(its_kinds_are_read_and_kept_in_a_snapshot),
        CLUSTER_TEST(a_user_sees_all_of_their_projects),
        CLUSTER_TEST(the_released_role_is_told_what_it_cannot_read),
        CLUSTER_TEST(without_aggregated_discovery_each_kind_finds_its_version),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
