/* Owners of kinds that gpuadm has never heard of, on a real API server. */
#include "tests/support/control_plane.h"
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include "core/base/clock.h"

#include <stdlib.h>

#define VIEWER "--as viewer "
#define SOURED "status: {conditions: [{type: Ready, status: 'False', message: the vat has soured}]}"

static const char *crd(const char *group, const char *version, const char *kind, const char *plural,
                       const char *more_names)
{
    return text_of(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "
        "%s.%s}, spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s, %s}, versions: "
        "[{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, "
        "x-kubernetes-preserve-unknown-fields: true}}}]}}",
        plural, group, group, kind, plural, more_names, version);
}

/* Returns the object as it is stored. */
static json_t *create(const char *api_version, const char *kind, const char *name,
                      const json_t *owner, const char *more)
{
    const char *reference =
        owner ? text_of("{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}",
                        doc_text(owner, "apiVersion"), doc_text(owner, "kind"),
                        doc_text(owner, "metadata.name"), doc_text(owner, "metadata.uid"))
              : "";

    return kubectl_json("create --validate=false -f %s",
                        yaml_file(text_of("{apiVersion: %s, kind: %s, metadata: {name: %s, "
                                          "namespace: lab, ownerReferences: [%s]}, %s}",
                                          api_version, kind, name, reference, more)));
}

static void create_ready_pod(const char *name, const json_t *owner)
{
    create("v1", "Pod", name, owner, text_of("spec: {%s}", spec_yaml("", "nodeName: a")));
    kubectl("patch pod %s -n lab --subresource status --type merge -p '{\"status\": {\"phase\": "
            "\"Running\"}}'",
            name);
}

/* The server stamps objects with the real time, and the grace time must be over. */
static void set_clock_ahead(void)
{
    unsetenv("GPUADM_NOW");
    setenv("GPUADM_NOW", timestamp_format(test_arena(), clock_now() + INT64_C(3600000)), 1);
}

static void owners_are_followed_through_discovery(void **state)
{
    const json_t *dairy;

    install_crds(yaml_file(crd("example.com", "v1", "Dairy", "dairies", "shortNames: [moo]"),
                           crd("example.com", "v1", "Cheese", "cheesewheels", ""),
                           crd("jobset.x-k8s.io", "v1alpha2", "JobSet", "jobsets", "")));
    kubectl("create namespace lab");
    kubectl("create -f %s", yaml_file(node_yaml("a", 4, "", "")));
    dairy = create("example.com/v1", "Dairy", "farm", NULL, "");
    create_ready_pod("brie-0", create("example.com/v1", "Cheese", "brie", dairy, SOURED));
    create_ready_pod("edam-0", create("example.com/v1", "Cheese", "edam", NULL, ""));
    create("example.com/v1", "Dairy", "empty", NULL, "");
    set_clock_ahead();

    assert_contains(expect(3, gpuadm("why moo/farm -n lab")).out,
                    "Cheese brie: Ready is False: the vat has soured");
    expect(3, gpuadm("why dairies.example.com/lab/empty"));
    assert_contains(expect(0, gpuadm("why cheesewheels/edam")).out, "Nothing is wrong");
    assert_contains(expect(1, gpuadm("why dairy/lab/fram")).err, "did you mean \"farm\"");
    expect(2, gpuadm("why yoghurt/farm"));
    assert_string_equal(expect(0, gpuadm("trouble list -o name")).out, "dairy/lab/farm\n");
    assert_contains(expect(0, gpuadm("trouble show pod/brie-0")).out, "Dairy farm");
    assert_contains(expect(0, gpuadm("pod show dairy/lab/farm")).out, "brie-0");
    expect(0, gpuadm("event list moo/farm -n lab"));
    expect(0, gpuadm("snapshot %s", sandbox_path("all.json")));
    expect(3, gpuadm("--from %s why dairy/farm", sandbox_path("all.json")));
}

static void the_console_follows_them_too(void **state)
{
    struct terminal *terminal;

    set_clock_ahead();
    terminal = terminal_start(160, 40, GPUADM);
    await_text(terminal, "Troubleshoot");
    press(terminal, "5");
    await_text(terminal, "dairy/farm");
    await_text(terminal, "the vat has soured");
}

static void an_owner_that_may_not_be_read_is_named(void **state)
{
    const json_t *set = create("jobset.x-k8s.io/v1alpha2", "JobSet", "tune", NULL, "");
    const char *answer;

    create("batch/v1", "Job", "tune-0", set,
           text_of("spec: {template: {spec: {%s}}}", spec_yaml(GPU ": 8", "restartPolicy: Never")));
    kubectl("apply -f docs/rbac/reader.yaml");
    kubectl("create clusterrolebinding reader --clusterrole gpuadm-reader --user viewer");
    for (int i = 0; run_program(NULL, "kubectl " VIEWER "auth can-i list nodes").status != 0; i++)
        assert_true(i < 100);
    set_clock_ahead();

    answer = expect(0, gpuadm(VIEWER "why pod/brie-0")).out;
    assert_contains(answer, "Cheese lab/brie could not be read");
    assert_contains(answer, "cannot list resource \"cheesewheels\"");
    assert_lacks(answer, "Nothing is wrong");
    assert_contains(expect(1, gpuadm(VIEWER "why moo/lab/farm")).err, "forbidden");
    answer = expect(3, gpuadm(VIEWER "why jobset/tune -n lab")).out;
    assert_contains(answer, "request-exceeds-node");
    assert_contains(answer, "JobSet lab/tune could not be read");
    assert_contains(expect(0, gpuadm(VIEWER "trouble list")).out, "jobset/tune");
    create_ready_pod("plain", NULL);
    assert_contains(expect(0, gpuadm(VIEWER "why pod/plain")).out, "Nothing is wrong");
}

static void a_new_job_with_a_mistyped_queue_is_not_called_stopped(void **state)
{
    install_crds("tests/data/crds-kueue");
    kubectl_apply("{apiVersion: kueue.x-k8s.io/v1beta1, kind: LocalQueue, metadata: {name: batch, "
                  "namespace: lab}, spec: {clusterQueue: all}}");
    kubectl_apply(text_of(
        "{apiVersion: batch/v1, kind: Job, metadata: {name: typo, namespace: lab, labels: "
        "{kueue.x-k8s.io/queue-name: bacth}}, spec: {suspend: true, template: {spec: {%s}}}}",
        spec_yaml("", "restartPolicy: Never")));
    unsetenv("GPUADM_NOW");
    assert_contains(expect(3, gpuadm("why job/typo")).out, "it probably means batch");
    kubectl("label job typo -n lab --overwrite kueue.x-k8s.io/queue-name=batch");
    assert_contains(expect(0, gpuadm("why job/typo")).out, "kept suspended by Kueue");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(owners_are_followed_through_discovery),
        CLUSTER_TEST(the_console_follows_them_too),
        CLUSTER_TEST(an_owner_that_may_not_be_read_is_named),
        CLUSTER_TEST(a_new_job_with_a_mistyped_queue_is_not_called_stopped),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
