#include "tests/support/test.h"

#include "core/model/dashboard/image.h"

static json_t *stored(const char *name)
{
    return expect_json(0, gpuadm("--demo image export %s -o json", name));
}

static json_t *shown(const char *name)
{
    return expect_json(0, gpuadm("--demo image show %s -o json", name));
}

static void an_import_writes_what_the_dashboard_writes(void **state)
{
    expect(0, gpuadm("--demo image import host.example:5000/ml/jax:0.7 --display-name 'JAX (GPU)' "
                     "--recommend nvidia.com/gpu --package JAX=0.7"));
    assert_json(doc_at(stored("jax-gpu"), "metadata.labels"),
                "{app.kubernetes.io/created-by: byon, opendatahub.io/dashboard: 'true', "
                "opendatahub.io/notebook-image: 'true'}");
    assert_json(doc_at(stored("jax-gpu"), "spec.tags[0].name"), "'0.7'");
    assert_string_equal(doc_text(stored("jax-gpu"), RECOMMENDED), "[\"nvidia.com/gpu\"]");
    assert_json(doc_at(shown("jax-gpu"), "tags[0].packages"), "[{name: JAX, version: '0.7'}]");
    expect(1, gpuadm("--demo image import a/b --display-name 'JAX (GPU)' --name other"));
    expect(0, gpuadm("--demo image import host.example:5000/b --display-name B --name my_b"));
    assert_json(doc_at(stored("my_b"), "spec.tags[0].name"), "latest");
}

static void bad_input_is_refused_with_its_field(void **state)
{
    static const char *const references[] = { "https://host.example/a", "host.example/Upper",
                                              "a/b:", "'a b'", "a/b@sha256:12" };

    for (size_t i = 0; i < COUNT_OF(references); i++)
        assert_contains(
            expect(2, gpuadm("--demo image import %s --display-name X", references[i])).err,
            "REFERENCE");
    assert_contains(expect(2, gpuadm("--demo image recommend rocm gpu")).err, "domain/name");
    expect(2, gpuadm("--demo image recommend rocm"));
    expect(2, gpuadm("--demo image edit rocm --display-name ' '"));
}

static void a_preinstalled_image_can_only_be_hidden(void **state)
{
    assert_contains(expect(2, gpuadm("--demo image edit pytorch --description x")).err,
                    "pre-installed");
    expect(2, gpuadm("--demo image delete pytorch --confirm PyTorch --force"));
    assert_contains(expect(0, gpuadm("--demo image disable pytorch")).out, "vision/segmenter");
    assert_json(doc_at(stored("pytorch"), "metadata.labels"),
                "{opendatahub.io/notebook-image: 'true'}");
    assert_json(doc_at(shown("pytorch"), "enabled"), "false");
    expect(0, gpuadm("--demo image disable rocm"));
    assert_json(doc_at(stored("rocm"), LABEL("opendatahub.io/notebook-image")), "'false'");
    assert_json(doc_at(shown("rocm"), "enabled"), "false");
}

static void a_broken_annotation_is_reported_and_repaired(void **state)
{
    assert_json(doc_at(shown("rocm"), "recommended"), "[]");
    assert_json(doc_at(shown("rocm"), "findings[0].cause"), "broken-annotation");
    assert_contains(
        expect(0, gpuadm_with_input(gpuadm("--demo image export rocm").out, "validate -f -")).out,
        "broken annotation");
    expect(0, gpuadm("--demo image repair rocm"));
    assert_json(doc_at(shown("rocm"), "recommended"), "[amd.com/gpu]");
    assert_json(doc_at(shown("rocm"), "findings[0].cause"), "unmatched-recommendation");
    assert_json(doc_at(shown("geo-tools"), "importError"), "manifest unknown");
}

static void a_profile_is_made_from_an_images_identifier(void **state)
{
    assert_contains(expect(2, gpuadm("--demo profile create --for-image geo-tools")).err,
                    "no accelerator identifier");
    expect(0, gpuadm("--demo image recommend geo-tools nvidia.com/mig-3g.40gb amd.com/gpu"));
    assert_contains(expect(2, gpuadm("--demo profile create --for-image geo-tools")).err,
                    "choose one");
    expect(0, gpuadm("--demo image recommend geo-tools nvidia.com/mig-3g.40gb"));
    expect(
        0,
        gpuadm(
            "--demo profile create --for-image geo-tools --name big --toleration nvidia.com/gpu"));
    assert_json(doc_at(expect_json(0, gpuadm("--demo profile show big -o json")), "identifiers"),
                "[nvidia.com/mig-3g.40gb]");
}

static void deleting_an_image_in_use_is_stopped(void **state)
{
    const char *images = sandbox_file("images.yaml", expect(0, gpuadm("--demo image export")).out);
    const char *notebook =
        sandbox_file("notebook.yaml", "{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: "
                                      "{name: idle, namespace: vision, annotations: "
                                      "{notebooks.opendatahub.io/last-image-selection: 'rocm:6.4', "
                                      "kubeflow-resource-stopped: x}}}");

    assert_contains(
        expect(3, gpuadm("--from %s --from %s image delete rocm --dry-run", images, notebook)).out,
        "vision/idle (stopped)");
    expect(2, gpuadm("--demo image delete rocm"));
    expect(0, gpuadm("--demo image delete rocm --confirm 'ROCm TensorFlow'"));
    expect(0, gpuadm("--demo undo"));
    assert_contains(expect(0, gpuadm("--demo apply -f %s", images)).err, "nothing to change");
}

static void undo_of_an_import_keeps_a_later_edit(void **state)
{
    expect(0, gpuadm("--demo image import a/b --display-name B"));
    expect(0, gpuadm("--demo image edit b --description precious"));
    assert_contains(expect(1, gpuadm("--demo undo 1")).err, "metadata.annotations");
}

static void the_matrix_shows_tags_and_what_can_start(void **state)
{
    json_t *rows = doc_at(expect_json(0, gpuadm("--demo compatibility -o json")), "items");
    json_t *pytorch = doc_at(item_where(rows, "name", "pytorch"), "profiles");
    json_t *gaudi =
        item_where(doc_at(item_where(rows, "name", "gaudi-lab"), "profiles"), "name", "gaudi");

    assert_json(doc_at(item_where(pytorch, "name", "a100"), "tagged"), "true");
    assert_json(doc_at(item_where(pytorch, "name", "a100"), "canStart"), "true");
    assert_json(doc_at(item_where(pytorch, "name", "mig-small"), "tagged"), "false");
    assert_json(doc_at(gaudi, "tagged"), "true");
    assert_json(doc_at(gaudi, "canStart"), "false");
    assert_contains(doc_text(gaudi, "why"), "does not tolerate");
    assert_contains(expect(0, gpuadm("--demo profile disable gaudi")).out,
                    "which has no enabled profile");
    assert_contains(expect(0, gpuadm("--demo image recommend rocm nvidia.com/gpus")).out,
                    "probably means nvidia.com/gpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_import_writes_what_the_dashboard_writes),
        TEST(bad_input_is_refused_with_its_field),
        TEST(a_preinstalled_image_can_only_be_hidden),
        TEST(a_broken_annotation_is_reported_and_repaired),
        TEST(a_profile_is_made_from_an_images_identifier),
        TEST(deleting_an_image_in_use_is_stopped),
        TEST(undo_of_an_import_keeps_a_later_edit),
        TEST(the_matrix_shows_tags_and_what_can_start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
