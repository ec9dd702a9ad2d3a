#include "tests/support/test.h"

#include <unistd.h>

#define SPEC(profile, field)                                                                       \
    doc_at(expect_json(0, gpuadm("--demo profile export " profile " -o json")), "spec." field)
#define MANIFEST                                                                                   \
    "apiVersion: dashboard.opendatahub.io/v1alpha\nkind: AcceleratorProfile\nmetadata:\n  name: "  \
    "lab\nspec:\n"                                                                                 \
    "  displayName: Lab\n  enabled: true\n  identifier: amd.com/gpu\n"
#define TOLERATING "  tolerations:\n  - key: amd.com/gpu\n    operator: Exists\n"

static size_t entries(void)
{
    return json_array_size(doc_at(expect_json(0, gpuadm("history -o json")), "items"));
}

static void the_list_has_the_public_keys(void **state)
{
    const json_t *row =
        item_where(doc_at(expect_json(0, gpuadm("--demo --batch profile list -o json")), "items"),
                   "name", "mi300x");

    assert_json(
        arena_json(test_arena(),
                   json_pack("[OOOOOOOO]", doc_at(row, "namespace"), doc_at(row, "apiVersion"),
                             doc_at(row, "kind"), doc_at(row, "displayName"),
                             doc_at(row, "identifiers"), doc_at(row, "enabled"),
                             doc_at(row, "eligibleNodes"), doc_at(row, "capacity"))),
        "[redhat-ods-applications, dashboard.opendatahub.io/v1, AcceleratorProfile, AMD MI300X, "
        "[amd.com/gpu], false, 1, 8]");
}

static void bad_input_names_its_flag_and_writes_nothing(void **state)
{
    static const char *const cases[][2] = {
        { "profile create --identifier a.b/c", "--display-name: a value is required" },
        { "profile create --display-name ' ' --identifier a.b/c", "--display-name" },
        { "profile create --display-name x --identifier gpu", "--identifier" },
        { "profile create --display-name x --identifier a.b/c --name A.b", "--name" },
        { "profile create --display x", "no option --display" },
        { "profile edit a100 --toleration a:NoSchedule:5", "need the effect NoExecute" },
        { "profile edit a100 --toleration a:NoExecute:soon", "--toleration" },
        { "toleration add a100 --key a --operator Exists --value b", "--value" },
        { "toleration add a100 --key a --operator Maybe", "--operator" },
        { "toleration add a100 --key a --seconds 5", "--seconds" },
        { "toleration add a100 --key a --effect NoExecute --seconds -1", "--seconds" },
        { "toleration add a100 --operator Exists", "--key: a value is required" },
        { "profile delete '' --confirm ''", "is empty" },
        { "profile disable a100 --allow nothing", "no cause" },
        { "profile disable a100 --read-only", "--dry-run" },
        { "profile disable a100 -n A_B", "--namespace" },
        { "profile edit a100 --desc x", "did you mean \"--description\"" },
        { "profil list", "did you mean \"profile\"" },
        { "profile", "needs a verb" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run = expect(2, gpuadm("--demo --force %s -o json", cases[i][0]));

        assert_contains(run.err, cases[i][1]);
        assert_contains(doc_text(parsed(run.out), "error.message"), cases[i][1]);
    }
    assert_int_equal(entries(), 0);
}

static void tolerations_take_every_form(void **state)
{
    expect(0, gpuadm("--demo profile edit mi300x --toleration a --toleration b=c --toleration "
                     "d:None --toleration e=f:NoExecute:0 --toleration g:NoExecute:forever"));
    assert_json(SPEC("mi300x", "tolerations"),
                "[{key: a, operator: Exists}, {key: b, operator: Equal, value: c}, {key: d, "
                "operator: Exists},"
                " {key: e, operator: Equal, value: f, effect: NoExecute, tolerationSeconds: 0}, "
                "{key: g, operator: Exists, effect: NoExecute}]");
    expect(0, gpuadm("--demo toleration edit mi300x e:NoExecute --seconds forever --effect None "
                     "--operator Exists"));
    assert_json(SPEC("mi300x", "tolerations[3]"), "{key: e, operator: Exists}");
    expect(0, gpuadm("--demo toleration add mi300x --key a --effect PreferNoSchedule"));
    assert_json(SPEC("mi300x", "tolerations[5]"),
                "{key: a, operator: Equal, effect: PreferNoSchedule}");
    assert_contains(expect(2, gpuadm("--demo toleration remove mi300x a")).err,
                    "give the position");
    expect(1, gpuadm("--demo toleration remove mi300x 7"));
    expect(0, gpuadm("--demo profile edit mi300x --toleration ''"));
    assert_json(SPEC("mi300x", "tolerations"), "[]");
}

static void the_toleration_list_says_what_each_opens(void **state)
{
    const json_t *row =
        item_where(doc_at(expect_json(0, gpuadm("--demo toleration list h100 -o json")), "items"),
                   "key", "pool");

    assert_json(doc_at(row, "taints"), "['pool=h100:NoSchedule']");
    assert_json(doc_at(row, "nodes"), "[h100-1, h100-2]");
}

static void a_near_miss_stops_and_an_absent_identifier_warns(void **state)
{
    static const struct {
        const char *identifier, *severity;
    } cases[] = { { "nvidia.com/GPU", "error" },
                  { "nvidai.com/gpus", "error" },
                  { "nvidia.com/mig-1g.20gb", "warning" },
                  { "example.com/tpu", "warning" } };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *result = expect_json(
            *cases[i].severity == 'e' ? 3 : 0,
            gpuadm("--demo profile create --display-name x --identifier %s --dry-run -o json",
                   cases[i].identifier));

        assert_json(doc_at(item_where(doc_at(result, "findings"), "cause", "unknown-identifier"),
                           "severity"),
                    cases[i].severity);
    }
}

static void allow_waives_one_cause_and_force_all(void **state)
{
    const json_t *result =
        expect_json(3, gpuadm("--demo toleration remove a100 1 --allow unplaceable -o json"));

    assert_json(doc_at(result, "committed"), "false");
    expect(0, gpuadm("--demo toleration remove a100 1 --allow untolerated-taint --dry-run"));
    assert_json(doc_at(expect_json(0, gpuadm("--demo toleration remove a100 1 --force -o json")),
                       "changes[0].status"),
                "done");
}

static void a_broken_profile_can_be_changed_and_mended(void **state)
{
    expect(0, gpuadm("--demo profile edit gaudi --description 'still broken'"));
    expect(0, gpuadm("--demo profile disable gaudi"));
    expect(3, gpuadm("--demo profile enable gaudi"));
    expect(0, gpuadm("--from %s profile disable lab --dry-run",
                     sandbox_file("lab.yaml",
                                  MANIFEST "  tolerations: [{key: a, operator: Maybe}]\n")));
}

static void a_stopped_notebook_still_uses_its_profile(void **state)
{
    const char *file = sandbox_file(
        "all.yaml", MANIFEST
        "---\n{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: nb, namespace: x,\n"
        " annotations: {opendatahub.io/accelerator-name: lab, kubeflow-resource-stopped: odd}}}");

    assert_contains(expect(3, gpuadm("--from %s profile delete lab --dry-run", file)).err,
                    "Notebook x/nb (stopped)");
}

static void an_ambiguous_name_lists_the_candidates(void **state)
{
    expect(0, gpuadm("--demo profile create --display-name a100 --identifier a.b/c -n vision"));
    assert_contains(expect(2, gpuadm("--demo profile show a100")).err, "vision/a100");
    expect(0, gpuadm("--demo profile delete vision/a100 vision/a100 --confirm a100"));
    assert_contains(expect(1, gpuadm("--demo profile show 'NVIDIA A100'")).err,
                    "display name of \"a100\"");
}

static void detect_proposes_and_creates_only_when_asked(void **state)
{
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo profile detect -o json")), "items[0].identifiers"),
        "[nvidia.com/mig-3g.40gb]");
    assert_int_equal(entries(), 0);
    expect(0, gpuadm("--demo profile detect --create"));
    assert_json(doc_at(expect_json(0, gpuadm("--demo profile detect -o json")), "items"), "[]");
}

static void apply_creates_updates_and_then_changes_nothing(void **state)
{
    expect(0, gpuadm_with_input(MANIFEST TOLERATING, "--demo apply -f -"));
    assert_json(doc_at(expect_json(0, gpuadm("--demo profile export lab -o json")), "apiVersion"),
                "dashboard.opendatahub.io/v1");
    expect(0, gpuadm_with_input(MANIFEST TOLERATING, "--demo apply -f -"));
    expect(0,
           gpuadm_with_input(expect(0, gpuadm("--demo profile export")).out, "--demo apply -f -"));
    assert_int_equal(entries(), 1);
    expect(3, gpuadm_with_input(MANIFEST, "--demo apply -f -"));
    assert_contains(
        expect(2, gpuadm_with_input("{apiVersion: v1, kind: Secret, metadata: {name: s}}",
                                    "--demo apply -f -"))
            .err,
        "does not edit");
}

static void validate_names_the_line_of_each_problem(void **state)
{
    const char *file = sandbox_file("p.yaml", "# one\n---\n" MANIFEST TOLERATING
                                              "    value: v\n  descripton: x\n");
    struct run run = expect(2, gpuadm("validate -f %s", file));

    assert_contains(run.err, "p.yaml:14: spec.tolerations[0].value");
    assert_contains(run.err, "p.yaml:15: spec.descripton: there is no field \"descripton\" here; "
                             "did you mean \"description\"?");
}

static void emit_keeps_the_version_and_never_touches_the_file(void **state)
{
    const char *file = sandbox_file("lab.yaml", MANIFEST "  future: {field: 1}\n");
    const json_t *emitted =
        expect_json(0, gpuadm("--from %s profile edit lab --description yes --emit", file));

    assert_json(doc_at(emitted, "apiVersion"), "dashboard.opendatahub.io/v1alpha");
    assert_json(doc_at(emitted, "spec"), "{displayName: Lab, enabled: true, identifier: "
                                         "amd.com/gpu, future: {field: 1}, description: 'yes'}");
    expect(2, gpuadm("--from %s profile disable lab", file));
    assert_lacks(contents_of(file), "description");
    assert_int_not_equal(access(sandbox_path("state"), F_OK), 0);
}

static void a_script_is_one_plan(void **state)
{
    const json_t *result = expect_json(
        0, gpuadm_with_input("# The first line alone would be stopped.\r\n"
                             "profile create --display-name \"It's \\\"$HOME\\\"\" --identifier "
                             "habana.ai/gaudi \\\r\n  --name new\r\n"
                             "\r\ntoleration add new --toleration habana.ai/gaudi  # mends it\r\n"
                             "profile disable h100\nprofile enable h100\nprofile delete mi300x "
                             "--confirm 'AMD MI300X'",
                             "--demo --batch -o json"));

    assert_int_equal(json_array_size(doc_at(result, "changes")), 2);
    assert_json(SPEC("new", "displayName"), "It's \"$HOME\"");
    expect(0, gpuadm("--demo undo"));
    expect(1, gpuadm("--demo profile show new"));
    expect(0, gpuadm("--demo profile show mi300x"));
}

static void a_bad_script_line_is_named(void **state)
{
    static const char *const bad[] = { "profile list", "profile edit a100 --description 'open",
                                       "undo", "profile disable h100 --force", "nonsense" };

    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_contains(
            expect(2, gpuadm_with_input(text_of("profile disable a100\n#\n%s\n", bad[i]),
                                        "--demo --batch"))
                .err,
            "line 3: ");
    expect(3, gpuadm_with_input(
                  "profile enable mi300x --allow in-use\nprofile delete a100 --confirm a100\n",
                  "--demo --batch"));
    assert_int_equal(entries(), 0);
}

static void users_text_stays_text(void **state)
{
    expect(0, gpuadm("--demo profile edit a100 --display-name '=cmd(\"x\"),\033[2J'"));
    assert_contains(expect(0, gpuadm("--demo profile list -o csv")).out,
                    ",\"'=cmd(\"\"x\"\"),?[2J\",");
    for (size_t i = 0; i < 3; i++)
        assert_lacks(expect(0, gpuadm("--demo %s", (const char *[]){ "profile list", "history 1",
                                                                     "profile export a100" }[i]))
                         .out,
                     "\033");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_list_has_the_public_keys),
        TEST(bad_input_names_its_flag_and_writes_nothing),
        TEST(tolerations_take_every_form),
        TEST(the_toleration_list_says_what_each_opens),
        TEST(a_near_miss_stops_and_an_absent_identifier_warns),
        TEST(allow_waives_one_cause_and_force_all),
        TEST(a_broken_profile_can_be_changed_and_mended),
        TEST(a_stopped_notebook_still_uses_its_profile),
        TEST(an_ambiguous_name_lists_the_candidates),
        TEST(detect_proposes_and_creates_only_when_asked),
        TEST(apply_creates_updates_and_then_changes_nothing),
        TEST(validate_names_the_line_of_each_problem),
        TEST(emit_keeps_the_version_and_never_touches_the_file),
        TEST(a_script_is_one_plan),
        TEST(a_bad_script_line_is_named),
        TEST(users_text_stays_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
