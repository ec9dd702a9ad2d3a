/* `export`, `diff` and -o markdown. */
#include "tests/support/test.h"

#include <unistd.h>

#define QUEUE(version, spec)                                                                       \
    "{apiVersion: kueue.x-k8s.io/" version                                                         \
    ", kind: ClusterQueue, metadata: {name: q}, spec: {" spec "}}"
#define GPUS(amount)                                                                               \
    "resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, "      \
    "nominalQuota: " amount "}]}]}]"
#define STREAM(tags)                                                                               \
    "{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: i, namespace: "       \
    "apps}, "                                                                                      \
    "spec: {tags: [" tags "]}}"

static void an_export_is_clean_and_complete(void **state)
{
    const char *stream = expect(0, gpuadm("--demo export")).out;
    const char *file = sandbox_file("all.yaml", stream);
    const json_t *items = doc_at(expect_json(0, gpuadm("--demo export -o json")), "items");
    static const char *const kinds[] = { "Namespace",  "ResourceFlavor",     "ClusterQueue",
                                         "LocalQueue", "AcceleratorProfile", "ImageStream",
                                         "Template",   "OdhDashboardConfig" };
    static const char *const noise[] = { "uid:", "resourceVersion", "\nstatus:", "modified-date" };

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        item_where(items, "kind", kinds[i]);
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        assert_lacks(stream, noise[i]);
    assert_contains(expect(0, gpuadm("--demo apply -f %s", file)).err, "nothing to change");
    assert_string_equal(expect(0, gpuadm("--from %s export", file)).out, stream);
}

static void drift_is_shown_in_both_directions(void **state)
{
    const char *folder = sandbox_path("git"),
               *prefix = "30-acceleratorprofile_redhat-ods-applications";
    const json_t *items;

    expect(0, gpuadm("--demo export %s", folder));
    assert_contains(expect(0, gpuadm("--demo diff -f %s", folder)).out, "No drift");
    expect(0, gpuadm_with_input("profile edit a100 --description other\n"
                                "profile delete mi300x --confirm mi300x\n"
                                "image recommend rocm amd.com/gpu\n",
                                "--demo --batch --force"));
    assert_int_equal(unlink(text_of("%s/%s_h100.yaml", folder, prefix)), 0);
    items = doc_at(expect_json(3, gpuadm("--demo diff -f %s -o json", folder)), "items");
    assert_int_equal(json_array_size(items), 4);
    assert_json(doc_at(item_where(items, "name", "a100"), "fields"), "[spec.description]");
    assert_json(doc_at(item_where(items, "name", "rocm"), "state"), "changed");
    assert_json(doc_at(item_where(items, "name", "mi300x"), "state"), "only-in-files");
    assert_json(doc_at(item_where(items, "name", "h100"), "state"), "only-in-cluster");
    assert_contains(expect(0, gpuadm("--demo export %s", folder)).out, "_mi300x.yaml");
    expect(2, gpuadm("--from %s export %s", folder, folder));
}

static void defaults_and_spellings_are_no_drift(void **state)
{
    static const struct {
        const char *stored, *file;
        bool drifts;
    } cases[] = {
        { QUEUE("v1beta2",
                "cohortName: c, stopPolicy: None, preemption: {withinClusterQueue: Never, "
                "borrowWithinCohort: {policy: Never}}, " GPUS("'2'")),
          QUEUE("v1beta1", "cohort: c, " GPUS("2000m")) },
        { QUEUE("v1beta2", GPUS("2")), QUEUE("v1beta2", GPUS("3")), true },
        { QUEUE("v1beta2", "stopPolicy: Hold"), QUEUE("v1beta2", ""), true },
        { QUEUE("v1beta2", "namespaceSelector: {}"), QUEUE("v1beta2", ""), true },
        { STREAM("{name: a, generation: 2, annotations: null, importPolicy: {importMode: Legacy}, "
                 "referencePolicy: {type: Source}}, {name: b}"),
          STREAM("{name: b}, {name: a}") },
        { STREAM("{name: a, importPolicy: {scheduled: true}}"), STREAM("{name: a}"), true },
        { "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f, labels: "
          "{by: hand}}}",
          "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}", true },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *stored = sandbox_file("stored.yaml", cases[i].stored);

        expect(cases[i].drifts ? 3 : 0,
               gpuadm_with_input(cases[i].file, "--from %s diff -f -", stored));
        if (!cases[i].drifts)
            assert_contains(expect(0, gpuadm_with_input(cases[i].file,
                                                        "--from %s apply -f - --dry-run", stored))
                                .err,
                            "nothing to change");
    }
}

static void markdown_keeps_users_text_as_text(void **state)
{
    const char *name = "'<img src=x> @all #1 [a](http://b) a|b ``` *c*'";
    const char *plan =
        expect(3, gpuadm("--demo profile create --name odd --display-name %s --identifier "
                         "nvidia.com/gpu --dry-run -o markdown",
                         name))
            .out;

    assert_contains(plan,
                    "### create AcceleratorProfile redhat-ods-applications/odd\n\n````diff\n+ ");
    assert_contains(plan, "\n````\n\n### Impact\n\n- **✗ error: untolerated-taint** ");
    assert_contains(plan,
                    "`\"<img` `src=x>` `@all` `#1` `[a](http://b)` `a|b` ```` ``` ```` `*c*\"`");
    assert_contains(plan, "stopped: ");
    expect(0, gpuadm("--demo profile edit a100 --display-name %s", name));
    assert_contains(expect(0, gpuadm("--demo profile list -o markdown")).out, " `a\\|b` ");
    assert_contains(expect(3, gpuadm("--demo audit -o markdown")).out,
                    "\n  - `gpuadm --demo profile detect --create`\n");
    assert_contains(
        expect(0, gpuadm("--from %s audit -o markdown",
                         sandbox_file("q.yaml", QUEUE("v1beta2", "namespaceSelector: {}"))))
            .out,
        "Node is unknown");
}

static void secrets_and_reordering_marks_are_not_shown(void **state)
{
    json_t *runtime = parsed(contents_of("tests/data/runtime.yaml"));
    const char *path, *folder = sandbox_path("git");
    struct run run;

    doc_set(runtime, "spec.containers[0].env",
            json_incref(parsed("[{name: HF_TOKEN, value: hf_abc}]")));
    doc_set(runtime, "spec.containers[0].args",
            json_incref(parsed("['--api-key=sk-1', \"a\\u202eb\"]")));
    path = sandbox_file("runtime.json", doc_dump(test_arena(), runtime));
    expect(0, gpuadm("--demo export %s", folder));
    run = expect(0, gpuadm("--demo runtime add -f %s", path));
    run.out = text_of("%s%s", run.out, expect(3, gpuadm("--demo diff -f %s -o json", folder)).out);
    assert_lacks(run.out, "hf_abc");
    assert_lacks(run.out, "sk-1");
    run = expect(0, gpuadm("--demo export"));
    assert_contains(run.out, "\"a\\u202Eb\"");
    assert_contains(run.err, "keep it out of Git");
    expect(0, gpuadm("--demo snapshot %s", sandbox_path("cluster.json")));
    run =
        expect(0, gpuadm_with_input(run.out, "--from %s diff -f -", sandbox_path("cluster.json")));
    assert_contains(run.err, "were not compared");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_export_is_clean_and_complete),
        TEST(drift_is_shown_in_both_directions),
        TEST(defaults_and_spellings_are_no_drift),
        TEST(markdown_keeps_users_text_as_text),
        TEST(secrets_and_reordering_marks_are_not_shown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
