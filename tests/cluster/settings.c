/* These run in order, each on the APIs that those before it installed. */
#include "tests/support/control_plane.h"

#include "core/base/file.h"
#include "core/model/dashboard/runtime.h"

#define HOME "redhat-ods-applications"
#define SAMPLE "tests/data/runtime.yaml"

static json_t *listed(const char *noun)
{
    return doc_at(expect_json(0, gpuadm("%s list -o json", noun)), "items");
}

static void a_missing_api_is_named_while_the_others_work(void **state)
{
    assert_contains(expect(1, gpuadm("runtime list")).err, "not installed");
    install_crds("tests/data/crds");
    kubectl("create namespace " HOME);
    assert_contains(expect(1, gpuadm("image list")).err, "not installed");
    assert_contains(expect(1, gpuadm("profile list --api hardware")).err, "not installed");
    assert_json(listed("profile"), "[]");
    assert_json(listed("runtime"), "[]");
}

static void without_templates_runtimes_are_plain(void **state)
{
    json_t *doc = parsed(contents_of(SAMPLE));

    doc_set(doc, "kind", json_string("ClusterServingRuntime"));
    expect(0, gpuadm_with_input(doc_dump(test_arena(), doc), "runtime add -f -"));
    expect(0, gpuadm("runtime disable mlserver"));
    assert_json(doc_at(kubectl_json("get clusterservingruntime mlserver"), "spec.disabled"),
                "true");
    doc_set(doc, "spec.containers[0].image", json_string("other"));
    expect(0, gpuadm_with_input(doc_dump(test_arena(), doc), "runtime edit mlserver -f -"));
    assert_json(doc_at(kubectl_json("get clusterservingruntime mlserver"), "spec"),
                doc_dump(test_arena(), doc_at(doc, "spec")));
    expect(0, gpuadm("runtime delete mlserver --confirm MLServer"));
    expect(0, gpuadm("runtime add -f " SAMPLE " -n default"));
    expect(0, gpuadm("runtime recommend mlserver nvidia.com/gpu"));
    assert_string_equal(doc_text(kubectl_json("get servingruntime mlserver"), RECOMMENDED),
                        "[\"nvidia.com/gpu\"]");
    expect(0, gpuadm("runtime delete mlserver --confirm mlserver"));
}

/* Makes every kind of write, and then takes each back. */
static void change_everything_and_undo(void)
{
    static const char *const lines[] = {
        "profile create --api accelerator --display-name A --identifier a.example/x",
        "toleration add a --toleration a:NoExecute:5",
        "profile migrate a",
        "profile create --api hardware-legacy --display-name L --identifier a.example/x",
        "profile edit l --node-selector a=b --toleration a",
        "profile migrate l",
        "profile create --api hardware --display-name H --cpu 500m:1:2 --queue q",
        "profile edit h --priority-class high",
        "profile edit h --queue '' --description D",
        "toleration add h --toleration b:NoSchedule",
        "profile disable h",
        "profile move h 1",
        "profile duplicate h",
        "profile delete h --confirm H",
        "image import a.example/b/c:1 --display-name I",
        "image edit i --recommend a.example/x --software Python=3.12",
        "image disable i",
        "image delete i --confirm I",
        "runtime add -f tests/data/runtime.yaml",
        "runtime duplicate mlserver",
        "runtime recommend mlserver a.example/x",
        "runtime disable mlserver",
        "runtime delete mlserver --confirm MLServer",
    };

    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_contains(expect(0, gpuadm("%s", lines[i])).err, "committed");
    assert_int_equal(json_array_size(listed("profile")), 6);
    assert_json(doc_at(listed("runtime"), "[0].name"), "mlserver-copy");
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        expect(0, gpuadm("undo"));
    assert_json(listed("profile"), "[]");
    assert_json(listed("image"), "[]");
    assert_json(listed("runtime"), "[]");
}

static void every_write_can_be_undone(void **state)
{
    install_crds("tests/data/crds-openshift");
    install_crds("tests/data/crds-hardware");
    kubectl_apply("{apiVersion: opendatahub.io/v1alpha, kind: OdhDashboardConfig, spec: {}, "
                  "metadata: {name: odh-dashboard-config, namespace: " HOME "}}");
    change_everything_and_undo();
}

/* OpenShift counts a tag's generation up when it has imported the image. */
static void an_import_can_be_undone_after_the_server_has_made_it(void **state)
{
    static const char patch[] =
        "patch imagestream i -n " HOME " --type json -p '[{\"op\": \"add\", \"path\": "
        "\"/spec/tags/0/generation\", \"value\": %d}]'";
    json_t *stream;

    install_crds("tests/data/crds-openshift");
    stream = expect_json(0, gpuadm("image import a.example/b/c:1 --display-name I --emit"));
    doc_set(stream, "spec.tags[0].generation", json_integer(1));
    expect(0, gpuadm_with_input(doc_dump(test_arena(), stream), "apply -f -"));
    expect(0, gpuadm("image edit i --software Python=3.12"));
    kubectl(patch, 2);
    expect(0, gpuadm("undo"));
    expect(0, gpuadm("undo"));
    assert_json(listed("image"), "[]");
}

static void every_write_passes_the_real_schemas(void **state)
{
    install_crds(shared_path("upstream/crds"));
    install_crds(shared_path("upstream/crds/v3"));
    change_everything_and_undo();
}

static void kserve_judges_the_runtime_within_a_template(void **state)
{
    const char *sample = contents_of(SAMPLE);

    shared_path("upstream/crds");
    assert_contains(
        expect(2, gpuadm_with_input(text_of("%s    args: 5\n", sample), "runtime add -f -")).err,
        "spec.containers[0].args");
    assert_contains(expect(0, gpuadm_with_input(text_of("%s  novel: 5\n", sample),
                                                "runtime add -f - --dry-run"))
                        .err,
                    "spec.novel");
    assert_json(listed("runtime"), "[]");
}

static void assert_survives_toggling(const char *noun, const json_t *row)
{
    const char *name = text_of("%s/%s", doc_text(row, "namespace"), doc_text(row, "name"));
    json_t *before = expect_json(0, gpuadm("%s export %s -o json", noun, name)), *after;

    assert_contains(expect(0, gpuadm("%s toggle %s", noun, name)).err, "committed");
    expect(0, gpuadm("%s toggle %s", noun, name));
    if (!doc_flag(row, "preinstalled", false)) {
        assert_contains(expect(0, gpuadm("%s edit %s --display-name Other", noun, name)).err,
                        "committed");
        expect(0,
               gpuadm("%s edit %s --display-name '%s'", noun, name, doc_text(row, "displayName")));
    }
    after = expect_json(0, gpuadm("%s export %s -o json", noun, name));
    doc_set(before, MODIFIED_DATE, json_string(""));
    doc_set(after, MODIFIED_DATE, json_string(""));
    assert_json(after, doc_dump(test_arena(), before));
}

static void public_manifests_list_and_survive_an_edit(void **state)
{
    static const char *const nouns[] = { "profile", "image", "runtime" };
    const char *folder = shared_path("upstream/samples");
    string_list files = { 0 };
    size_t count = 0;

    kubectl("create namespace opendatahub");
    assert_true(folder_list(test_arena(), folder, &files, &(struct error){ 0 }));
    vec_each(file, &files)
        if (ends_with(*file, ".yaml"))
            expect(0, gpuadm("apply -f %s/%s", folder, *file));
    for (size_t i = 0; i < COUNT_OF(nouns); i++) {
        doc_each(row, listed(nouns[i])) {
            assert_json(doc_at(row, "enabled"), "true");
            assert_survives_toggling(nouns[i], row);
            count++;
        }
    }
    assert_int_equal(count, 14);
    assert_json(doc_at(item_where(listed("profile"), "name", "nvidia-gpu-serving"), "identifiers"),
                "[nvidia.com/gpu]");
    assert_json(doc_at(item_where(listed("runtime"), "name", "triton-23.05"), "preinstalled"),
                "false");
    assert_json(
        doc_at(item_where(listed("image"), "name", "jupyter-rocm-tensorflow"), "recommended"),
        "[]");
    expect(0, gpuadm("image repair ic-workbench"));
    assert_json(doc_at(listed("image"), "[0].tags[0].packages[2].name"), "Ultralytics");
}

/* A policy stands in for the operator's webhook. */
static void a_refusal_of_the_old_kinds_is_explained(void **state)
{
    struct run run = { 0 };

    kubectl_apply("apiVersion: admissionregistration.k8s.io/v1\nkind: "
                  "ValidatingAdmissionPolicy\nmetadata: {name: old}\n"
                  "spec: {validations: [{expression: 'false'}], matchConstraints: {resourceRules: "
                  "[{apiGroups: [dashboard.opendatahub.io], apiVersions: ['*'], operations: "
                  "[CREATE], resources: ['*']}]}}\n"
                  "---\napiVersion: admissionregistration.k8s.io/v1\nkind: "
                  "ValidatingAdmissionPolicyBinding\nmetadata: {name: old}\n"
                  "spec: {policyName: old, validationActions: [Deny]}\n");
    for (int64_t end = clock_ticks() + 20000; run.status == 0 && clock_ticks() < end;)
        run = gpuadm(
            "profile create --api accelerator --display-name Z --identifier a.b/c --dry-run");
    assert_contains(run.err, "profile migrate");
}

/* The CRD gets a default that gpuadm does not know. */
static void what_a_server_adds_is_no_change(void **state)
{
    const char *stream =
        sandbox_file("git/i.yaml",
                     "{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: jax, "
                     "namespace: spare, labels: {opendatahub.io/notebook-image: 'true'}}, spec: "
                     "{tags: [{name: '1'}]}}");
    const char *exported;

    kubectl(
        "patch crd imagestreams.image.openshift.io --type json -p '%s'",
        doc_dump(
            test_arena(),
            parsed("[{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties, "
                   "value: {spec: {type: object, x-kubernetes-preserve-unknown-fields: "
                   "true, properties: {dockerImageRepository: {type: string, default: red}}}}}]")));
    sandbox_file("git/z.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: spare}}");
    sandbox_file("git/kustomization.yaml", "resources: [i.yaml, z.yaml]");
    expect(0, gpuadm("apply -k %s", sandbox_path("git")));
    for (int i = 0;
         !doc_at(kubectl_json("get imagestream jax -n spare"), "spec.dockerImageRepository"); i++)
        assert_true(i < 100);
    assert_contains(expect(0, gpuadm("apply -f %s", stream)).err, "nothing to change");
    assert_lacks(gpuadm("diff -n spare -k %s", sandbox_path("git")).out, "spare/jax");
    kubectl("patch imagestream jax -n spare --type merge -p '{\"spec\": "
            "{\"dockerImageRepository\": \"blue\"}}'");
    assert_contains(expect(3, gpuadm("diff -n spare -f %s", stream)).out,
                    "spec.dockerImageRepository");
    exported = sandbox_file("all.yaml", expect(0, gpuadm("export")).out);
    assert_contains(expect(0, gpuadm("apply -f %s", exported)).err, "nothing to change");
    kubectl("delete imagestream jax -n spare");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_missing_api_is_named_while_the_others_work),
        CLUSTER_TEST(without_templates_runtimes_are_plain),
        CLUSTER_TEST(every_write_can_be_undone),
        CLUSTER_TEST(an_import_can_be_undone_after_the_server_has_made_it),
        CLUSTER_TEST(every_write_passes_the_real_schemas),
        CLUSTER_TEST(kserve_judges_the_runtime_within_a_template),
        CLUSTER_TEST(public_manifests_list_and_survive_an_edit),
        CLUSTER_TEST(what_a_server_adds_is_no_change),
        CLUSTER_TEST(a_refusal_of_the_old_kinds_is_explained),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
