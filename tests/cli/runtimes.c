#include "tests/support/test.h"

#include "core/model/dashboard/runtime.h"

#define SAMPLE "tests/data/runtime.yaml"

static json_t *stored(const char *name)
{
    return expect_json(0, gpuadm("--demo runtime export %s -o json", name));
}

static json_t *listed(void)
{
    return doc_at(expect_json(0, gpuadm("--demo runtime list -o json")), "items");
}

static void a_runtime_is_wrapped_in_a_template(void **state)
{
    expect(0, gpuadm("--demo runtime add -f " SAMPLE " --protocol grpc"));
    assert_json(doc_at(stored("mlserver"), "objects[0]"), contents_of(SAMPLE));
    assert_json(
        doc_at(stored("mlserver"), "metadata.annotations"),
        "{opendatahub.io/apiProtocol: gRPC, opendatahub.io/modelServingSupport: '[\"single\"]'}");
    assert_contains(expect(1, gpuadm("--demo runtime add -f " SAMPLE)).err, "already exists");
}

static void applying_over_a_preinstalled_runtime_draws_a_warning(void **state)
{
    json_t *doc = stored("ovms");

    doc_set(doc_at(doc, "objects[0].spec.containers[0]"), "image",
            json_string("example.com/other:1"));
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo apply -o json -f %s",
                                     sandbox_file("ovms.json", doc_dump(test_arena(), doc)))),
               "findings[0].cause"),
        "preinstalled");
}

static void errors_name_their_line(void **state)
{
    const char *sample = contents_of(SAMPLE);

    assert_contains(expect(2, gpuadm_with_input(text_of("%s  multiModel: maybe\n", sample),
                                                "--demo runtime add -f -"))
                        .err,
                    ":13: spec.multiModel");
    assert_contains(
        expect(2, gpuadm("--demo runtime add --yaml '%s  multiModel: 1\n'", sample)).err,
        "line 13: ");
    assert_contains(expect(2, gpuadm("--demo runtime add --yaml 'a: 1\nkind: Pod'")).err,
                    "line 2: kind");
    assert_contains(expect(2, gpuadm("--demo runtime edit triton -f " SAMPLE)).err,
                    ":4: metadata.name: must stay triton");
    expect(2, gpuadm("--demo runtime add --yaml '['"));
    expect(2, gpuadm("--demo runtime add --yaml ''"));
    expect(2, gpuadm("--demo runtime add"));
}

static void a_preinstalled_runtime_is_duplicated_to_be_changed(void **state)
{
    assert_contains(expect(2, gpuadm("--demo runtime recommend ovms nvidia.com/gpu")).err,
                    "runtime duplicate");
    expect(2, gpuadm("--demo runtime delete ovms --confirm ovms"));
    expect(0, gpuadm("--demo runtime duplicate ovms"));
    expect(0, gpuadm("--demo runtime recommend ovms-copy nvidia.com/gpu"));
    assert_json(doc_at(stored("ovms-copy"), "objects[0].metadata.annotations"),
                "{openshift.io/display-name: Copy of OpenVINO Model Server, "
                "opendatahub.io/recommended-accelerators: '[\"nvidia.com/gpu\"]'}");
    assert_null(doc_at(stored("ovms-copy"), RECOMMENDED));
    assert_json(doc_at(item_where(listed(), "name", "ovms-copy"), "preinstalled"), "false");
}

static void state_and_order_go_by_the_inner_name(void **state)
{
    assert_contains(expect(0, gpuadm("--demo runtime disable triton")).out, "templateDisablement");
    expect(0, gpuadm("--demo runtime move triton 3"));
    assert_json(doc_at(listed(), "[2].name"), "triton");
    assert_json(doc_at(listed(), "[2].enabled"), "false");
    expect(2, gpuadm("--demo runtime move triton 4"));
    expect(0, gpuadm("--demo runtime add -f " SAMPLE));
    assert_json(doc_at(listed(), "[0].name"), "mlserver");
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo runtime delete triton --confirm triton -o json")),
               "changes[0].target.kind"),
        "OdhDashboardConfig");
    expect(0, gpuadm("--demo undo"));
    assert_json(doc_at(item_where(listed(), "name", "triton"), "enabled"), "false");
}

static void a_runtime_with_deployed_models_is_in_use(void **state)
{
    assert_contains(expect(3, gpuadm("--demo runtime delete vllm-cuda --confirm vllm-cuda")).out,
                    "InferenceService language/chat");
    expect(0, gpuadm("--demo runtime delete vllm-cuda --confirm 'vLLM for NVIDIA' --allow in-use"));
}

static const char *runtime_with(const char *token)
{
    json_t *doc = parsed(contents_of("tests/data/runtime.yaml"));

    doc_set(doc, "spec.containers[0].env",
            json_pack("[{ss ss} {ss ss}]", "name", "HF_TOKEN", "value", token, "name", "MAX_TOKENS",
                      "value", "4096"));
    doc_set(doc, "spec.containers[0].args",
            json_pack("[s s s s s s]", "--api-key=hush1", "--password", "hush2", "--tokenizer=fast",
                      "serve --hf-token hush3 -v", "--key=$(KEY)"));
    return doc_dump(test_arena(), doc);
}

static void a_diff_hides_secrets_and_still_shows_that_one_changes(void **state)
{
    const char *out =
        expect(0, gpuadm_with_input(runtime_with("hush4"), "--demo runtime add -f -")).out;

    assert_lacks(out, "hush");
    assert_contains(out, "--tokenizer=fast");
    assert_contains(out, "--key=$(KEY)");
    assert_contains(out, "4096");
    out = expect(0, gpuadm_with_input(runtime_with("hush5"), "--demo runtime edit mlserver -f -"))
              .out;
    assert_lacks(out, "hush");
    assert_contains(out, "******** (new)");
    assert_lacks(expect(0, gpuadm("history -o json")).out, "hush");
    assert_contains(expect(0, gpuadm("--demo runtime export mlserver")).out, "hush5");
}

static void yaml_spells_out_what_would_reorder_a_line(void **state)
{
    const char *name = text_of("a%sb", json_string_value(doc_parse(test_arena(), "\"\\u202e\"")));
    const char *out =
        expect(0, gpuadm("--demo runtime edit triton --display-name %s --emit", name)).out;

    assert_contains(out, "\"a\\u202Eb\"");
    assert_lacks(out, name);
    assert_contains(doc_dump(test_arena(), parsed(out)), name);
}

static void an_unsupported_runtime_needs_consent(void **state)
{
    json_t *doc = parsed(contents_of(SAMPLE));

    doc_set(doc, ANNOTATION("opendatahub.io/support-status"), json_string("unsupported"));
    expect(0, gpuadm_with_input(doc_dump(test_arena(), doc), "--demo runtime add -f -"));
    expect(2, gpuadm("--demo runtime enable mlserver"));
    expect(0, gpuadm("--demo runtime enable mlserver --accept-unsupported"));
    assert_json(doc_at(item_where(listed(), "name", "mlserver"), "enabled"), "true");
}

static void apply_refuses_a_second_template_of_one_runtime(void **state)
{
    json_t *doc = stored("triton");

    doc_set(doc, "metadata.name", json_string("twin"));
    expect(3, gpuadm_with_input(doc_dump(test_arena(), doc), "--demo apply -f -"));
    doc_set(doc, "objects[0].spec.containers", NULL);
    assert_contains(expect(2, gpuadm_with_input(doc_dump(test_arena(), doc), "validate -f -")).err,
                    "objects[0].spec.containers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_runtime_is_wrapped_in_a_template),
        TEST(applying_over_a_preinstalled_runtime_draws_a_warning),
        TEST(errors_name_their_line),
        TEST(a_preinstalled_runtime_is_duplicated_to_be_changed),
        TEST(state_and_order_go_by_the_inner_name),
        TEST(a_runtime_with_deployed_models_is_in_use),
        TEST(a_diff_hides_secrets_and_still_shows_that_one_changes),
        TEST(yaml_spells_out_what_would_reorder_a_line),
        TEST(an_unsupported_runtime_needs_consent),
        TEST(apply_refuses_a_second_template_of_one_runtime),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
