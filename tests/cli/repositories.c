/* Repositories as they are: kustomizations, patches, charts, and -k. */
#include "tests/support/test.h"

#define PROFILE(name)                                                                              \
    "apiVersion: dashboard.opendatahub.io/v1\nkind: AcceleratorProfile\nmetadata:\n  name: " name  \
    "\n"
#define SPEC(identifier)                                                                           \
    "spec:\n  displayName: Lab\n  enabled: true\n  identifier: " identifier "\n"
#define GOOD(name) PROFILE(name) SPEC("amd.com/gpu")
#define QUOTA(key)                                                                                 \
    "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: cap}\nspec: {hard: {" key ": 2}}\n"
#define CONFIG_MAP "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"

static const char *repository(void)
{
    sandbox_file("repo/base/kustomization.yaml",
                 "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
                 "namespace: base\nresources: [lab.yaml, c.yaml]\n");
    sandbox_file("repo/base/lab.yaml", GOOD("lab"));
    sandbox_file("repo/base/c.yaml", CONFIG_MAP);
    sandbox_file("repo/dev/kustomization.yaml", "namespace: dev\nresources: [../base]\n");
    sandbox_file("repo/prod/kustomization.yaml",
                 "namespace: prod\nresources: [../base/]\npatches: [{path: ./off.yaml}]\n");
    sandbox_file("repo/prod/off.yaml", PROFILE("lab") "spec: {enabled: false}\n");
    sandbox_file("repo/prod/patch-unused.yaml", PROFILE("lab") "spec: {description: x}\n");
    sandbox_file("repo/chart/Chart.yaml", "apiVersion: v2\nname: chart\n");
    sandbox_file("repo/chart/values.yaml", "gpu: 1\n");
    sandbox_file("repo/chart/templates/p.yaml", PROFILE("chart") SPEC("'{{ .Values.gpu }}'"));
    sandbox_file("repo/oc/template.yaml",
                 "apiVersion: template.openshift.io/v1\nkind: Template\nobjects: []\n---\n"
                 "apiVersion: template.openshift.io/v1\nkind: Template\nmetadata: {name: db}\n");
    sandbox_file("repo/envsubst/p.yaml", GOOD("${NAME}"));
    sandbox_file("repo/examples/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
                                           "spec: {containers: [{name: c, image: i}]}\n");
    return sandbox_path("repo");
}

static void what_is_not_ours_is_passed_over_and_counted(void **state)
{
    struct run run = expect(0, gpuadm("validate -f %s -o name", repository()));

    assert_string_equal(run.out, "dev/lab\nprod/lab\n");
    assert_contains(run.err, "3 kustomizations");
    assert_contains(run.err, "2 patches");
    assert_contains(run.err, "3 Helm templates and values files");
    assert_contains(run.err, "1 Template without a name");
    assert_contains(run.err, "1 object with a placeholder");
    assert_contains(run.err, "ConfigMap, Pod and Template");
    run = expect(0, gpuadm("--from %s profile export prod/lab", sandbox_path("repo")));
    assert_contains(run.out, "identifier: amd.com/gpu");
    assert_contains(run.err, "prod/off.yaml");
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s audit -o json", sandbox_path("repo"))), "findings"),
        "[]");
    assert_lacks(expect(0, gpuadm("--from %s trouble list", sandbox_path("repo"))).err,
                 "Nothing is stuck");
    expect(2, gpuadm("validate -f %s", sandbox_path("repo/base/c.yaml")));
}

static void every_mistake_is_reported_with_its_line(void **state)
{
    struct run run;

    repository();
    for (int i = 0; i < 30; i++)
        sandbox_file(text_of("repo/bad/%d.yaml", i), PROFILE("bad") SPEC("4"));
    sandbox_file("repo/bad/tab.yaml", PROFILE("tab") "\tspec: 1\nargs: ['{{.Name}}']\n");
    sandbox_file("repo/bad/typo.yaml", "apiVersion: kueue.x-k8s.io/v1beta1\nkind: LocalQeue\n");
    sandbox_file("repo/bad/unversioned.yaml", "kind: LocalQueue\nmetadata: {name: a}\nspec: {}\n");
    sandbox_file("repo/worse/kustomization.yaml", "resources: [a\n");
    run = expect(2, gpuadm("validate -f %s -o json", sandbox_path("repo")));
    for (int i = 0; i < 30; i++)
        assert_contains(run.err, text_of("bad/%d.yaml:8: spec.identifier", i));
    assert_contains(run.err, "tab.yaml:5: this line is indented with a tab");
    assert_contains(run.err, "typo.yaml:2: kind: there is no kind LocalQeue");
    assert_contains(run.err, "unversioned.yaml:1: this is not a Kubernetes object");
    assert_contains(run.err, "worse/kustomization.yaml:2");
    assert_contains(doc_text(parsed(run.out), "error.message"), "bad/29.yaml:8");
    run = expect(2, gpuadm("--from %s audit", sandbox_path("repo")));
    assert_contains(run.err, "tab.yaml:5");
    assert_contains(run.err, "unversioned.yaml:1");
}

static void a_patch_excuses_only_the_field_that_it_sets(void **state)
{
    static const char *const patches[] = {
        "patchesStrategicMerge: [p.yaml]",
        "patches: [{target: {name: lab}, patch: '[{op: add, path: /spec/identifier}]'}]",
        "replacements: [{targets: [{select: {name: lab}, fieldPaths: [spec.identifier]}]}]",
        "components: [../part]",
    };
    const char *repo = sandbox_path("repo");

    sandbox_file("repo/base/kustomization.yaml", "resources: [lab.yaml]");
    sandbox_file("repo/part/kustomization.yaml",
                 "kind: Component\npatches: [{path: ../prod/p.yaml}]");
    sandbox_file("repo/prod/p.yaml", PROFILE("lab") "spec: {identifier: amd.com/gpu}\n");
    for (size_t i = 0; i < COUNT_OF(patches); i++) {
        sandbox_file("repo/base/lab.yaml",
                     PROFILE("lab") "spec: {displayName: L, enabled: true}\n");
        sandbox_file("repo/prod/kustomization.yaml",
                     text_of("resources: [../base]\n%s", patches[i]));
        assert_contains(expect(0, gpuadm("validate -f %s", repo)).out, "needs its patch");
        expect(0, gpuadm("--from %s audit", repo));
    }
    assert_contains(expect(2, gpuadm("--demo apply -f %s", repo)).err, "use -k");
    sandbox_file("repo/base/lab.yaml", PROFILE("lab") "spec: {displayName: 4, enabled: true}\n");
    assert_contains(expect(2, gpuadm("validate -f %s", repo)).err, "lab.yaml:5: spec.displayName");
}

static void each_overlays_definition_is_audited(void **state)
{
    const json_t *findings;

    sandbox_file("repo/a/kustomization.yaml", "namespace: optics\nresources: [q.yaml, .]\n");
    sandbox_file("repo/a/q.yaml", QUOTA("limits.nvidia.com/gpu"));
    sandbox_file("repo/b/kustomization.yaml", "namespace: optics\nresources: [q.yaml]\n");
    sandbox_file("repo/b/q.yaml", QUOTA("requests.nvidia.com/gpu"));
    findings =
        doc_at(expect_json(3, gpuadm("--from %s audit -o json", sandbox_path("repo"))), "findings");
    assert_int_equal(json_array_size(findings), 1);
    assert_json(doc_at(findings, "[0].target.namespace"), "optics");
    assert_contains(doc_dump(test_arena(), findings), "repo/a/q.yaml:1");
    assert_contains(gpuadm("--demo apply -f %s --dry-run", sandbox_path("repo")).out,
                    "is defined twice");
}

static void a_manifest_without_a_status_is_unknown(void **state)
{
    const char *path = sandbox_file(
        "queue.yaml",
        "{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: grow}}\n---\n"
        "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: q}, spec: "
        "{namespaceSelector: {}, admissionChecksStrategy: {admissionChecks: [{name: grow}]}}}\n");

    assert_lacks(expect(0, gpuadm("--from %s audit", path)).out, "queue-inactive");
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s queue list -o json", path)), "items[0].running"),
        "null");
}

static void rendered_helm_output_is_read_from_standard_input(void **state)
{
    const char *rendered = "---\n# Source: a\n" CONFIG_MAP "---\n# Source: b\n---\n" GOOD("lab");
    const json_t *plan =
        expect_json(0, gpuadm_with_input(rendered, "--demo apply -f - --dry-run --force -o json"));

    assert_string_equal(expect(0, gpuadm_with_input(rendered, "validate -f - -o name")).out,
                        "lab\n");
    assert_int_equal(json_array_size(doc_at(plan, "changes")), 1);
    assert_contains(
        doc_text(item_where(doc_at(plan, "findings"), "cause", "passed-over"), "summary"),
        "ConfigMap");
    expect(2, gpuadm("--demo apply -f %s --force", sandbox_file("mixed.yaml", rendered)));
}

/* With only the sandbox's own programs on PATH. */
#define gpuadm_alone(format, ...)                                                                  \
    run_program(NULL, "env PATH=%s " GPUADM " " format, sandbox_path("bin"), __VA_ARGS__)

static void install_renderer(const char *program, const char *verb, const char *name)
{
    sandbox_file(text_of("bin/%s", program),
                 text_of("#!/bin/sh\n[ \"$1\" = %s ] && [ -f \"$2/kustomization.yaml\" ] ||\n"
                         "{ echo 'Error: none there' >&2; exit 1; }\n"
                         "echo '" CONFIG_MAP "---\n" GOOD("%s") "'\n",
                         verb, name));
}

static void k_runs_whichever_program_is_there(void **state)
{
    static const char *const programs[][2] = { { "oc", "kustomize" },
                                               { "kubectl", "kustomize" },
                                               { "kustomize", "build" } };
    const char *folder = text_of("'%s'", sandbox_path("my $(overlay)"));

    sandbox_file("my $(overlay)/kustomization.yaml", "");
    assert_contains(expect(1, gpuadm_alone("validate -k %s", folder)).err,
                    "kustomize, kubectl or oc");
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        install_renderer(programs[i][0], programs[i][1], programs[i][0]);
        assert_string_equal(expect(0, gpuadm_alone("validate -k %s -o name", folder)).out,
                            text_of("%s\n", programs[i][0]));
    }
    assert_string_equal(expect(0, gpuadm_alone("profile list -k %s -o name", folder)).out,
                        "kustomize\n");
    assert_contains(expect(3, gpuadm_alone("--demo -k %s diff", folder)).out, "only-in-files");
    expect(0, gpuadm_alone("--demo apply -k %s --force", folder));
    assert_contains(expect(2, gpuadm_alone("-k %s profile disable kustomize", folder)).err,
                    "nothing can be committed under -k");
    assert_contains(expect(2, gpuadm_alone("audit -k %s", sandbox_path("bin"))).err,
                    "Error: none there");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(what_is_not_ours_is_passed_over_and_counted),
        TEST(every_mistake_is_reported_with_its_line),
        TEST(a_patch_excuses_only_the_field_that_it_sets),
        TEST(each_overlays_definition_is_audited),
        TEST(a_manifest_without_a_status_is_unknown),
        TEST(rendered_helm_output_is_read_from_standard_input),
        TEST(k_runs_whichever_program_is_there),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
