/* `why namespace/NAME`: what would refuse new work there. */
#include "tests/support/diagnosis.h"

static void a_project_refuses_new_work(void **state)
{
    const char *webhook =
        object_yaml("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "codeflare",
                    "webhooks: [{name: mraycluster.ray.openshift.ai, clientConfig: {service: "
                    "{name: codeflare-operator-webhook-service, namespace: lab}},"
                    " rules: [{operations: [CREATE], resources: [rayclusters]}]}]");
    const char *role =
        object_yaml("rbac.authorization.k8s.io/v1", "Role", "ray",
                    "rules: [{apiGroups: [ray.io], resources: ['*'], verbs: [list, create]}]");
    const char *binding =
        object_yaml("rbac.authorization.k8s.io/v1", "RoleBinding", "ray",
                    "roleRef: {kind: Role, name: ray}, subjects: [{kind: User, name: owner}]");

    assert_contains(
        root_cause(yaml_file(webhook, object_yaml("v1", "Endpoints",
                                                  "codeflare-operator-webhook-service", "")),
                   "namespace/lab", "webhook-down"),
        "mraycluster.ray.openshift.ai");
    expect(0, gpuadm("--from %s why namespace/lab",
                     yaml_file(webhook,
                               object_yaml("v1", "Endpoints", "codeflare-operator-webhook-service",
                                           "subsets: [{addresses: [{}]}]"))));
    assert_contains(root_cause(yaml_file(role, binding),
                               "namespace/lab --as system:serviceaccount:lab:bench", "forbidden"),
                    "rayclusters.ray.io");
    expect(0, gpuadm("--from %s why namespace/lab --as owner", yaml_file(role, binding)));
}

static const char *project_findings(int status, const char *objects)
{
    return expect(status, gpuadm("--from %s why namespace/lab -o json",
                                 yaml_file(object_yaml("v1", "Namespace", "lab", ""), objects)))
        .out;
}

static const char *hooked(const char *more, const char *objects)
{
    return text_of(
        "%s\n---\n%s",
        object_yaml(
            "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "kueue",
            text_of(
                "webhooks: [{name: mjob.kb.io, clientConfig: {service: {namespace: lab, name: "
                "kueue-webhook-service}}, rules: [{operations: [CREATE], resources: [jobs]}], %s}]",
                more)),
        objects);
}

static const char *slice_yaml(const char *ready)
{
    return text_of("{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: s, "
                   "namespace: lab, labels: {kubernetes.io/service-name: kueue-webhook-service}}, "
                   "endpoints: [{conditions: {ready: %s}}]}",
                   ready);
}

static void a_webhook_is_down_by_its_endpoints_or_else_its_pods(void **state)
{
    const char *service =
        object_yaml("v1", "Service", "kueue-webhook-service", "spec: {selector: {app: backend}}");
    const char *crashing =
        pod_yaml("backend", NULL, spec_yaml("", "nodeName: a"),
                 "phase: Running, containerStatuses: [{name: main, state: {waiting: {reason: "
                 "CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 1}}}]");

    assert_contains(project_findings(3, hooked("", slice_yaml("false"))), "New jobs are refused");
    project_findings(0, hooked("", slice_yaml("true")));
    project_findings(0, hooked("failurePolicy: Ignore", slice_yaml("false")));
    project_findings(0, hooked("namespaceSelector: {matchExpressions: [{key: "
                               "kubernetes.io/metadata.name, operator: NotIn, values: [lab]}]}",
                               slice_yaml("false")));
    assert_contains(project_findings(3, hooked("", text_of("%s\n---\n%s", service, crashing))),
                    "pod lab/backend is in CrashLoopBackOff after Error");
    project_findings(
        0, hooked("", text_of("%s\n---\n%s", service, running_yaml("backend", "a", "", ""))));
}

static void a_project_is_told_of_refusals_full_quotas_and_stopped_operators(void **state)
{
    assert_contains(
        project_findings(3, event_yaml("Job", "j", "FailedCreate",
                                       "failed calling webhook \"mjob.kb.io\": no endpoints "
                                       "available for service \"kueue-webhook-service\"")),
        "Restart the kueue pod");
    assert_contains(
        project_findings(
            0, object_yaml("v1", "ResourceQuota", "q",
                           "spec: {hard: {pods: 2, cpu: 9}}, status: {used: {pods: 2, cpu: 1}}")),
        "used up: all 2 of pods");
    assert_contains(project_findings(0, object_yaml("apps/v1", "Deployment", "kuberay-operator",
                                                    "spec: {replicas: 0}")),
                    "lab/kuberay-operator is scaled to 0");
}

static void an_old_refusal_by_a_webhook_that_is_back_raises_nothing(void **state)
{
    expect_no_findings(
        yaml_file(
            node_yaml("a", 4, "", ""),
            event_yaml("Job", "j", "FailedCreate",
                       "failed calling webhook \"m\": no endpoints available for service \"hook\""),
            object_yaml("v1", "Service", "hook", ""),
            object_yaml("v1", "Endpoints", "hook", "subsets: [{addresses: [{}]}]")),
        "namespace/lab");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_project_refuses_new_work),
        TEST(a_webhook_is_down_by_its_endpoints_or_else_its_pods),
        TEST(a_project_is_told_of_refusals_full_quotas_and_stopped_operators),
        TEST(an_old_refusal_by_a_webhook_that_is_back_raises_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
