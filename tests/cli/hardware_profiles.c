#include "tests/support/test.h"

#include "core/model/dashboard/profile_user.h"

#define CREATE                                                                                     \
    "--demo profile create --api hardware --display-name Big --identifier nvidia.com/gpu "         \
    "--toleration nvidia.com/gpu "
#define OBJECT(api, kind, name, rest)                                                              \
    "---\n{apiVersion: " api ", kind: " kind ", metadata: {name: " name                            \
    ", namespace: opendatahub}, " rest "}\n"
#define CONFIG(spec)                                                                               \
    OBJECT("opendatahub.io/v1alpha", "OdhDashboardConfig", "odh-dashboard-config", "spec: " spec)
#define HARDWARE(name, spec)                                                                       \
    OBJECT("infrastructure.opendatahub.io/v1", "HardwareProfile", name, "spec: " spec)

static json_t *stored(const char *name)
{
    return expect_json(0, gpuadm("--demo profile export %s -o json", name));
}

static void ranges_selector_and_visibility_are_stored(void **state)
{
    expect(0, gpuadm(CREATE "--count 1:2:8 --memory 64Gi --node-selector "
                            "topology.kubernetes.io/zone=east-a --visibility workbench"));
    assert_json(doc_at(stored("big"), "spec.identifiers[2]"),
                "{identifier: nvidia.com/gpu, displayName: nvidia.com/gpu, resourceType: "
                "Accelerator, minCount: 1, defaultCount: 2, maxCount: 8}");
    assert_json(doc_at(stored("big"), "spec.identifiers[1].maxCount"), "64Gi");
    assert_json(doc_at(expect_json(0, gpuadm("--demo profile show big -o json")), "eligibleNodes"),
                "1");
    assert_contains(expect(0, gpuadm("--demo profile edit big --count 1:2:8")).err,
                    "nothing to change");
    expect(0, gpuadm("--demo profile duplicate big"));
    assert_string_equal(doc_text(stored("copy-of-big"), PROFILE_VISIBILITY), "[\"workbench\"]");
}

static void invalid_and_impossible_values_are_stopped(void **state)
{
    assert_contains(expect(2, gpuadm(CREATE "--memory 4G")).err, "--memory");
    assert_contains(expect(2, gpuadm(CREATE "--cpu 0.5")).err, "--cpu");
    assert_contains(expect(2, gpuadm(CREATE "--count 4:2")).err, "--count");
    assert_contains(expect(2, gpuadm(CREATE "--node-selector 'a b=c'")).err, "--node-selector");
    assert_contains(expect(2, gpuadm("--demo profile edit a100 --cpu 2")).err, "cannot hold");
    expect(2, gpuadm("--demo profile create --api hardware-legacy --display-name Q --queue q"));
    assert_contains(expect(3, gpuadm(CREATE "--count 9")).err, "request-exceeds-node");
    assert_contains(expect(3, gpuadm(CREATE "--node-selector a=b")).err, "selector-mismatch");
}

static void a_queue_replaces_node_scheduling(void **state)
{
    expect(0, gpuadm(CREATE));
    expect(0, gpuadm("--demo profile edit big --queue training"));
    assert_contains(expect(0, gpuadm("--demo profile list")).out,
                    "placed by each project's queue training");
    assert_lacks(expect(0, gpuadm("--demo profile list")).out, "?");
    assert_json(doc_at(stored("big"), "spec.scheduling"),
                "{type: Queue, kueue: {localQueueName: training, priorityClass: None}}");
    assert_contains(expect(2, gpuadm("--demo toleration add big --key a")).err, "clear the queue");
    expect(0, gpuadm("--demo profile edit big --queue '' --toleration nvidia.com/gpu"));
    assert_json(doc_at(stored("big"), "spec.scheduling.type"), "Node");
    assert_null(doc_at(stored("big"), "spec.scheduling.kueue"));
}

static const char *default_api(const char *cluster)
{
    return doc_text(
        expect_json(0, gpuadm_with_input(cluster,
                                         "--from - -n opendatahub profile create --display-name X "
                                         "--identifier a.b/c --emit -o json")),
        "apiVersion");
}

static void the_default_api_is_the_one_that_the_dashboard_shows(void **state)
{
    assert_string_equal(default_api(CONFIG("{}")), "dashboard.opendatahub.io/v1");
    assert_string_equal(default_api(CONFIG("{dashboardConfig: {disableHardwareProfiles: true}}")
                                        HARDWARE("a", "{}")),
                        "dashboard.opendatahub.io/v1");
    assert_string_equal(default_api(CONFIG("{dashboardConfig: {disableHardwareProfiles: false}}")),
                        "infrastructure.opendatahub.io/v1");
    assert_string_equal(default_api(CONFIG("{dashboardConfig: {disableHardwareProfiles: true}}")
                                        HARDWARE("default-profile", "{}")),
                        "infrastructure.opendatahub.io/v1");
}

static void the_dashboards_order_and_locks_are_kept(void **state)
{
    const char *cluster = CONFIG("{hardwareProfileOrder: [z]}") HARDWARE("a10", "{}")
        HARDWARE("a9", "{}") HARDWARE("default-profile", "{}") HARDWARE(
            "z",
            "{identifiers: [{identifier: cpu, displayName: CPU, minCount: 4, defaultCount: 2}]}");
    json_t *list = expect_json(0, gpuadm_with_input(cluster, "--from - profile list -o json"));

    assert_json(doc_at(list, "items[0].name"), "z");
    assert_json(doc_at(list, "items[0].enabled"), "false");
    assert_json(doc_at(list, "items[1].name"), "a9");
    expect(2, gpuadm_with_input(cluster, "--from - profile enable z --dry-run"));
    expect(2, gpuadm_with_input(cluster, "--from - profile delete default-profile --dry-run"));
    assert_json(doc_at(expect_json(0, gpuadm_with_input(
                                          cluster, "--from - profile move a10 1 --emit -o json")),
                       PROFILE_ORDER),
                "[a10, z, a9, default-profile]");
    assert_json(doc_at(expect_json(0, gpuadm_with_input(
                                          cluster, "--from - profile disable a9 --emit -o json")),
                       "metadata.annotations"),
                "{opendatahub.io/disabled: 'true'}");
}

static void migration_keeps_the_source_and_names_its_losses(void **state)
{
    const char *out;

    expect(0, gpuadm("--demo toleration add h100 --toleration slow:NoExecute:60"));
    out = expect(0, gpuadm("--demo profile migrate h100")).out;
    assert_contains(out, "loses the tolerationSeconds (60)");
    assert_contains(out, "h100-serving is eligible for the same 4 nodes");
    assert_contains(out, "InferenceService language/chat");
    assert_json(doc_at(stored("h100-notebooks"), "spec.identifiers[2].maxCount"), "120Gi");
    assert_null(doc_at(stored("h100-serving"), "spec.identifiers[2].maxCount"));
    assert_json(doc_at(stored("h100-serving"), "spec.scheduling.node.tolerations[2]"),
                "{key: slow, operator: Exists, effect: NoExecute}");
    assert_json(doc_at(stored("h100"), "kind"), "AcceleratorProfile");
    assert_contains(expect(0, gpuadm("--demo profile migrate h100")).err, "nothing to change");
}

static void a_legacy_profile_keeps_its_name(void **state)
{
    expect(0, gpuadm("--demo profile create --api hardware-legacy --display-name Old --cpu 2:4"));
    expect(0, gpuadm("--demo profile migrate old"));
    expect(2, gpuadm("--demo profile show old"));
    assert_json(
        doc_at(stored("hardware:old"), "spec.identifiers"),
        doc_dump(test_arena(), doc_at(stored("old --api hardware-legacy"), "spec.identifiers")));
}

static void sizes_become_profiles(void **state)
{
    json_t *doc = expect_json(
        0, gpuadm_with_input(CONFIG("{notebookSizes: [{name: X Large, resources: {requests: {cpu: "
                                    "'15', memory: 120Gi}, limits: {cpu: '30', memory: 120Gi}}}]}"),
                             "--from - profile migrate --sizes --emit -o json"));

    assert_json(doc_at(doc, "metadata.name"), "containersize-x-large-notebooks");
    assert_json(doc_at(doc, "spec.identifiers[0].maxCount"), "'30'");
}

static void a_size_that_the_dashboard_would_not_take_still_migrates(void **state)
{
    json_t *doc = expect_json(
        0, gpuadm_with_input(
               CONFIG("{notebookSizes: [{name: Odd, resources: {limits: {memory: 4G}}}]}"),
               "--from - profile migrate --sizes --emit -o json"));

    assert_json(doc_at(doc, "spec.identifiers[0].minCount"), "'1'");
    assert_json(doc_at(doc, "spec.identifiers[1].minCount"), "3815Mi");
    assert_json(doc_at(doc, "spec.identifiers[1].maxCount"), "3815Mi");
}

static const char *notebook(const char *namespace, const char *name, const char *annotations)
{
    return text_of("---\n{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: %s, "
                   "namespace: %s, annotations: {%s}}}\n",
                   name, namespace, annotations);
}

/* Each written object's name, and after a = the hardware profile that it names. */
static const char *migrated(const char *cluster, const char *words)
{
    json_t *list = expect_json(
        0, gpuadm_with_input(
               cluster, "--from - profile migrate %s --emit --allow would-restart -o json", words));
    string_list names = { 0 };

    doc_each(doc, doc_at(list, "items"))
        vec_push(test_arena(), &names,
                 *doc_text(doc, HARDWARE_LINK)
                     ? text_of("%s=%s/%s", doc_text(doc, "metadata.name"),
                               doc_text(doc, HARDWARE_LINK_NAMESPACE), doc_text(doc, HARDWARE_LINK))
                     : doc_text(doc, "metadata.name"));
    return strings_join(test_arena(), &names, " ");
}

static void notebooks_are_pointed_at_the_new_profiles_on_request(void **state)
{
    static const char settings[] =
        CONFIG("{notebookSizes: [{name: X L, resources: {requests: {cpu: '1', memory: "
               "1Gi}}}]}") OBJECT("dashboard.opendatahub.io/v1", "AcceleratorProfile", "t4",
                                  "spec: {displayName: T4, enabled: true, identifier: "
                                  "nvidia.com/gpu}") "---\n{apiVersion: v1, kind: Namespace, "
                                                     "metadata: {name: queued, labels: "
                                                     "{kueue.openshift.io/managed: "
                                                     "'true'}}}\n";
    static const char link[] = "opendatahub.io/accelerator-name: t4";
    const char *cluster = text_of(
        "%s%s%s%s%s", settings, notebook("a", "gpu", link), notebook("queued", "held", link),
        notebook("a", "plain", "notebooks.opendatahub.io/last-size-selection: X L"),
        notebook("a", "done", text_of("%s, opendatahub.io/hardware-profile-name: other", link)));

    assert_string_equal(migrated(cluster, "t4"), "t4-notebooks t4-serving");
    assert_string_equal(migrated(cluster, "t4 --notebooks"),
                        "t4-notebooks t4-serving gpu=opendatahub/t4-notebooks");
    assert_string_equal(
        migrated(cluster, "--all --sizes --notebooks"),
        "t4-notebooks t4-serving containersize-x-l-notebooks custom-serving "
        "gpu=opendatahub/t4-notebooks plain=opendatahub/containersize-x-l-notebooks");
}

static void linking_notebooks_is_done_once_and_can_be_undone(void **state)
{
    expect(0, gpuadm("--demo profile migrate a100"));
    assert_lacks(expect(0, gpuadm("--demo profile show a100-notebooks")).out, "vision/segmenter");
    expect(0, gpuadm("--demo profile migrate a100 --notebooks"));
    assert_contains(expect(0, gpuadm("--demo profile show a100-notebooks")).out,
                    "vision/segmenter");
    assert_contains(expect(0, gpuadm("--demo profile migrate a100 --notebooks")).err,
                    "nothing to change");
    expect(0, gpuadm("--demo undo"));
    assert_lacks(expect(0, gpuadm("--demo profile show a100-notebooks")).out, "vision/segmenter");
}

static void a_virtual_profile_counts_as_its_accelerator_profile(void **state)
{
    static const struct {
        const char *link;
        int status;
    } cases[] = { { "t4-a1b2c-notebooks", 3 },
                  { "t4-a1b2c-serving", 3 },
                  { "t4-large-a1b2c-notebooks", 0 },
                  { "t4", 0 } };
    static const char profile[] =
        OBJECT("dashboard.opendatahub.io/v1", "AcceleratorProfile", "t4",
               "spec: {displayName: T4, enabled: true, identifier: nvidia.com/gpu}");

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *link =
            text_of("opendatahub.io/legacy-hardware-profile-name: %s", cases[i].link);

        expect(cases[i].status,
               gpuadm_with_input(text_of("%s%s", profile, notebook("a", "lab", link)),
                                 "--from - profile delete t4 --dry-run"));
    }
}

static void drifted_workloads_are_flagged(void **state)
{
    const char *cluster = HARDWARE(
        "p", "{identifiers: [{identifier: cpu, displayName: CPU, minCount: 1, defaultCount: 2, "
             "maxCount: 4}]}") "---\n{apiVersion: serving.kserve.io/v1beta1, kind: "
                               "InferenceService, metadata: {name: m, namespace: a, annotations: "
                               "{opendatahub.io/hardware-profile-name: p}}, spec: {predictor: "
                               "{model: {resources: {requests: {cpu: 6}}}}}}";

    assert_contains(expect(0, gpuadm_with_input(cluster, "--from - profile show p")).out,
                    "a/m requests 6 cpu, outside 1:2:4");
    expect(3, gpuadm_with_input(cluster, "--from - profile delete p --dry-run"));
    assert_lacks(expect(0, gpuadm("--demo profile show a100")).out, "drifted");
    expect(0, gpuadm("--demo toleration add a100 --toleration new"));
    assert_contains(expect(0, gpuadm("--demo profile show a100")).out,
                    "vision/segmenter lacks the toleration new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ranges_selector_and_visibility_are_stored),
        TEST(invalid_and_impossible_values_are_stopped),
        TEST(a_queue_replaces_node_scheduling),
        TEST(the_default_api_is_the_one_that_the_dashboard_shows),
        TEST(the_dashboards_order_and_locks_are_kept),
        TEST(migration_keeps_the_source_and_names_its_losses),
        TEST(a_legacy_profile_keeps_its_name),
        TEST(sizes_become_profiles),
        TEST(a_virtual_profile_counts_as_its_accelerator_profile),
        TEST(a_size_that_the_dashboard_would_not_take_still_migrates),
        TEST(notebooks_are_pointed_at_the_new_profiles_on_request),
        TEST(linking_notebooks_is_done_once_and_can_be_undone),
        TEST(drifted_workloads_are_flagged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
