/* The review shows what a webhook adds, and the impact is that of what would really be stored. */
#include "tests/support/faulty_proxy.h"
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include "core/encoding/base64.h"

#define MIGRATE "profile migrate a100 --notebooks"
#define SIDECAR "spec.template.spec.containers[1].resources.limits[" GPU "]"

/* The webhook gives the workbench's sidecar a GPU too, which gpuadm's own model does not foresee.
 */
static void start_afresh(int gpus)
{
    const char *authority = contents_of(text_of("%s/tls.crt", control_plane_folder()));
    struct buf bundle = { 0 };
    int port = free_ports();

    install_crds("tests/data/crds");
    install_crds("tests/data/crds-hardware");
    kubectl("delete "
            "mutatingwebhookconfigurations,nodes,notebooks,hardwareprofiles.infrastructure."
            "opendatahub.io --all -A");
    kubectl_apply(text_of(
        "{apiVersion: v1, kind: Namespace, metadata: {name: team}}\n---\n"
        "{apiVersion: v1, kind: Namespace, metadata: {name: redhat-ods-applications}}\n---\n%s",
        node_yaml("a", gpus, "", "")));
    kubectl("apply -f tests/data/upstream/accelerator-notebook.yaml");
    start_in_background("tests/tools/stand-in-webhook %s %d", control_plane_folder(), port);
    await_port(port);
    base64_encode(&bundle, authority, strlen(authority));
    kubectl_apply(text_of(
        "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, "
        "metadata: {name: profiles}, webhooks: [{name: profiles.example.com, sideEffects: None, "
        "admissionReviewVersions: [v1], clientConfig: {url: 'https://127.0.0.1:%d', caBundle: %s}, "
        "rules: [{apiGroups: [kubeflow.org], apiVersions: ['*'], resources: [notebooks], "
        "operations: [UPDATE]}]}]}",
        port, buf_finish(&bundle, test_arena())));
    /* The server learns of a webhook a moment after it is stored. */
    for (int i = 0; run_program(NULL, "kubectl annotate -n team notebook lab --dry-run=server "
                                      "opendatahub.io/hardware-profile-name=none "
                                      "opendatahub.io/hardware-profile-namespace=team")
                        .status == 0;
         i++)
        assert_true(i < 100);
}

static const json_t *workbench(void)
{
    return kubectl_json("get notebook lab -n team");
}

static void a_step_that_needs_an_earlier_one_is_checked_after_it(void **state)
{
    start_afresh(2);
    assert_contains(expect(0, gpuadm(MIGRATE " --allow would-restart --dry-run")).out,
                    "Not modelled: the server's answer to Notebook team/lab");
    expect(0, gpuadm(MIGRATE " --allow would-restart"));
    assert_json(doc_at(workbench(), SIDECAR), "'1'");
}

static void harm_that_only_the_later_dry_run_shows_reverses_the_earlier_steps(void **state)
{
    const json_t *answer;

    start_afresh(1);
    answer = expect_json(3, gpuadm(MIGRATE " --allow would-restart -o json"));
    assert_json(
        doc_at(item_where(doc_at(answer, "findings"), "cause", "unplaceable"), "target.name"),
        "lab");
    assert_json(doc_at(answer, "committed"), "false");
    assert_json(doc_at(answer, "changes[0].status"), "reverted");
    assert_null(doc_at(workbench(), SIDECAR));
    assert_string_equal(kubectl("get hardwareprofiles.infrastructure.opendatahub.io -A -o name"),
                        "");
}

static void the_review_shows_what_the_webhook_adds(void **state)
{
    struct terminal *terminal;
    const char *out;

    start_afresh(1);
    expect(0, gpuadm("profile migrate a100"));
    out = expect(3, gpuadm(MIGRATE " --allow would-restart")).out;
    assert_contains(out, "The server or a webhook sets spec.template.spec.containers");
    assert_contains(out, "+             nvidia.com/gpu: \"1\"");
    assert_contains(out, "[error: unplaceable]");

    terminal = terminal_start(120, 70, GPUADM);
    await_text(terminal, "· live");
    press(terminal, ":" MIGRATE " --allow would-restart<Enter>");
    await_text(terminal, "The server or a webhook sets");
    await_text(terminal, "Stopped by 1 error");
    assert_null(doc_at(workbench(), SIDECAR));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_step_that_needs_an_earlier_one_is_checked_after_it),
        CLUSTER_TEST(harm_that_only_the_later_dry_run_shows_reverses_the_earlier_steps),
        CLUSTER_TEST(the_review_shows_what_the_webhook_adds),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
