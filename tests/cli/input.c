/* Files as people really save them, and files that nobody should. */
#include "tests/support/test.h"

#include "core/base/buf.h"

#include <unistd.h>

#define HEAD                                                                                       \
    "apiVersion: dashboard.opendatahub.io/v1\nkind: AcceleratorProfile\nmetadata:\n  name: lab\n"
#define CLEAN HEAD "spec:\n  displayName: Lab\n  enabled: true\n  identifier: amd.com/gpu\n"
#define NODE                                                                                       \
    "{apiVersion: v1, kind: Node, metadata: {name: gpu-1}, status: {capacity: {pods: 9, "          \
    "nvidia.com/gpu: 4}}}\n"
#define POD(project)                                                                               \
    "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: " project "}, "                    \
    "spec: {nodeName: gpu-1, containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}\n"

/* As PowerShell's > saves ASCII text: UTF-16 with a mark, and CRLF. */
static const char *saved_by_powershell(const char *name, const char *text)
{
    struct buf bytes = { 0 };
    size_t length;

    buf_puts(&bytes, "\xff\xfe");
    for (; *text; text++) {
        buf_add(&bytes, "\r", *text == '\n' ? 2 : 0);
        buf_add(&bytes, (const char[]){ *text, '\0' }, 2);
    }
    length = bytes.length;
    return sandbox_bytes(name, buf_finish(&bytes, test_arena()), length);
}

static const char *exported(const char *path)
{
    return expect(0, gpuadm("--from %s profile export", path)).out;
}

static void untidy_files_read_like_the_clean_one(void **state)
{
    const char *clean = exported(sandbox_file("clean.yaml", CLEAN)),
               *json = doc_dump(test_arena(), parsed(CLEAN));
    const char *const variants[] = {
        "\xef\xbb\xbf" CLEAN,
        "---\n---\n# nothing\n---\n" CLEAN "---\n...\n",
        HEAD "spec:\n  <<: [&a {enabled: yes, displayName: Other}, *a, {identifier: "
             "amd.com/gpu}]\n  displayName: Lab",
        json,
        text_of("\xef\xbb\xbf%s\r\n", json),
        text_of("[%s]", json),
        text_of("{\"items\": [%s], \"kind\": \"List\"}", json),
        "apiVersion: dashboard.opendatahub.io/v1\nitems:\n- metadata: {name: lab}\n  spec: "
        "{displayName: Lab, enabled: On, identifier: amd.com/gpu}\nkind: AcceleratorProfileList",
    };

    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        assert_string_equal(exported(sandbox_file("variant", variants[i])), clean);
        assert_string_equal(
            expect(0, gpuadm_with_input(variants[i], "--from - profile export")).out, clean);
    }
    assert_string_equal(exported(saved_by_powershell("wide.yaml", CLEAN)), clean);
    assert_string_equal(exported(saved_by_powershell("wide.json", json)), clean);
    expect(0, run_program(
                  NULL, "%s %s",
                  sandbox_file("redirect", "#!/bin/sh\nexec " GPUADM " --demo --batch <\"$1\"\n"),
                  saved_by_powershell("script", "profile edit a100 --description 'x y'\n")));
    assert_contains(expect(0, gpuadm("--demo profile export a100")).out, "description: x y\n");
    expect(0, gpuadm_with_input("# a note\rprofile edit a100 --description z\r", "--demo --batch"));
    assert_contains(expect(0, gpuadm("--demo profile export a100")).out, "description: z\n");
}

static void a_broken_file_gets_its_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        { HEAD "spec:\n\tenabled: true\n", "f:6: this line is indented with a tab" },
        { "apiVersion: dashboard.opendatahub.io/v1\nkind: AcceleratorProfile\nmetadata:\nname: "
          "lab\nspec:\nenabled: true\n",
          "the indentation has been lost" },
        { HEAD "spec:\n  displayName: {{ .Values.name }}\n", "f:6: this is template text" },
        { HEAD "{{- if .Values.gpu }}\n", "f:5: this is template text" },
        { HEAD "spec:\n  displayName: Lab\n  enabled: true\n  identifier: ${GPU}\n",
          "f:8: spec.identifier: \"${GPU}\"" },
        { HEAD "spec:\n  displayName: 4090\n  enabled: true\n  identifier: a.b/c\n",
          "f:6: spec.displayName: must be text, not a whole number; put it in quotes" },
        { HEAD "spec:\n  displayName: Gr\xf6\xdf"
               "e\n",
          "save the file as UTF-8" },
        { HEAD "spec: &a [*a]\n", "f:5: *a has no finished anchor" },
        { "{\"kind\": \"List\",\n \"items\": [{\"a\": 1]]}", "f:2: not valid JSON" },
        { "{\"kind\": \"List\", \"items\": [", "JSON is incomplete" },
        { "NAME    STATUS\ngpu-1   Ready\n", "with -o yaml" },
        { "", "holds no Kubernetes object" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(expect(2, gpuadm("validate -f %s", sandbox_file("f", cases[i][0]))).err,
                        cases[i][1]);
}

static void assert_refused(const char *start, const char *piece, size_t times, const char *end,
                           const char *message)
{
    struct buf text = { 0 };

    buf_puts(&text, start);
    buf_repeat(&text, piece, times);
    buf_puts(&text, end);
    assert_contains(expect(2, gpuadm("--from %s profile list",
                                     sandbox_file("big", buf_finish(&text, test_arena()))))
                        .err,
                    message);
}

static void input_past_a_limit_is_refused(void **state)
{
    const char *bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";

    for (int i = 1; i < 10; i++)
        bomb = text_of("%sa%d: &a%d [*a%d, *a%d, *a%d, *a%d, *a%d, *a%d]\n", bomb, i, i, i - 1,
                       i - 1, i - 1, i - 1, i - 1, i - 1);
    assert_refused(bomb, "", 0, "", "aliases expand past the limit");
    assert_refused("a: ", "[", 100000, "", "deeper than the limit");
    assert_refused("{\"a\": ", "[", 100000, "", "deeper than the limit");
    assert_refused("{\"items\": [{\"a\": [", "1,", 600000, "1]}]}", "more than the limit");
    /* Each is refused before the fault that follows it is reached. */
    assert_refused("a: '", "0:23456789abcdef", 1100000, "\1",
                   "big:1: an object is larger than the limit");
    assert_contains(expect(2, gpuadm("--from /dev/zero node list")).err,
                    "zero:1: an object is larger");
    assert_int_equal(truncate(sandbox_file("sparse", "a: b"), 3LL << 30), 0);
    assert_contains(expect(2, gpuadm("validate -f %s", sandbox_path("sparse"))).err,
                    "limit of 2 GiB");
    assert_refused("{\"a\": \"", "0123456789abcdef", 1100000, "\"}", "larger than the limit");
}

static void a_nul_byte_in_a_key_is_no_known_key(void **state)
{
    static const char text[] = "{\"items\": [{\"kind\": \"Node\", \"spec\0 and more\": 1}]}";

    assert_contains(
        expect(2, gpuadm("--from %s node list", sandbox_bytes("f", text, sizeof(text) - 1))).err,
        "no apiVersion");
}

static void what_a_server_can_send_is_accepted(void **state)
{
    assert_contains(
        exported(sandbox_file(
            "odd.json",
            "{\"apiVersion\": \"dashboard.opendatahub.io/v1\", \"kind\": \"AcceleratorProfile\","
            " \"metadata\": {\"name\": \"odd\", \"annotations\": {\"a\": "
            "\"x\\u0000y\\ud83d\\ude00\"}}, \"spec\": {\"big\": 123456789012345678901234567890}}")),
        "x\\0y");
}

static void a_gitops_folder_may_hold_other_files(void **state)
{
    struct run run;

    sandbox_file("repo/base/profile.yml", CLEAN);
    sandbox_file("repo/base/kustomization.yaml", "resources: [profile.yml]\n");
    sandbox_file("repo/chart/templates/t.yaml", "apiVersion: v1\n{{- if .x }}\n");
    sandbox_file("repo/.github/x.yaml", "apiVersion: [");
    sandbox_file("repo/settings.json", "// not JSON\n{");
    sandbox_file("repo/README.md", "apiVersion: [");
    run = expect(0, gpuadm("--from %s profile list -o name", sandbox_path("repo")));
    assert_string_equal(run.out, "lab\n");
    assert_contains(run.err, "t.yaml:2: this is template text");
    sandbox_file("repo/base/broken.yaml", HEAD "\tspec: 1\n");
    assert_contains(expect(2, gpuadm("--from %s profile list", sandbox_path("repo"))).err,
                    "broken.yaml:5");
}

static void a_must_gather_without_users_namespaces_leaves_usage_unknown(void **state)
{
    const char *usage = "items[0].accelerators[nvidia.com/gpu].used";

    sandbox_file("mg/image/cluster-scoped-resources/core/nodes/gpu-1.yaml", NODE);
    sandbox_file("mg/image/namespaces/openshift-dns/core/secrets.yaml", "apiVersion: [");
    sandbox_file("mg/image/timestamp", "2026");
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s node list -o json", sandbox_path("mg"))), usage),
        "null");
    sandbox_file("mg/image/namespaces/team/core/pods.yaml",
                 "apiVersion: v1\nkind: PodList\nitems:\n- " POD("team"));
    sandbox_file("mg/image/namespaces/team/pods/p/p.yaml", POD("team"));
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s node list -o json", sandbox_path("mg"))), usage),
        "1");
}

static const char *logged(const char *container, const char *log)
{
    const char *title = text_of("logs for container %s of pod team/p ====\n", container);

    return text_of("==== START %s%s==== END %s", title, log, title);
}

static void a_dumps_logs_are_never_taken_for_its_objects(void **state)
{
    const char *pod = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: team},"
                      " spec: {nodeName: gpu-1, containers: [{name: a}, {name: b}]}}\n";
    const char *mimic =
        text_of("%s---\n{apiVersion: v1, kind: Node, metadata: {name: logged}}\n\xff no line end",
                logged("other", ""));
    const char *path = sandbox_file(
        "dump", text_of(NODE "---\n%s%s%s", pod, logged("a", mimic), logged("b", "second\n")));

    assert_string_equal(expect(0, gpuadm("--from %s node list -o name", path)).out, "gpu-1\n");
    assert_string_equal(expect(0, gpuadm("--from %s pod logs p -c b", path)).out, "second\n");
    assert_contains(expect(0, gpuadm("--from %s pod logs p -c a", path)).out, "no line end\n");
    expect(1, gpuadm("--from %s pod logs p -c a --previous", path));
    path = sandbox_file("dump", text_of("#\n%s---\n\ta\n", logged("a", "one line\n")));
    assert_contains(expect(2, gpuadm("--from %s node list", path)).err, "dump:6:");
    path = sandbox_file("dump",
                        NODE "==== START logs for container a of pod team/p ====\n}{ cut short");
    assert_string_equal(expect(0, gpuadm("--from %s node list -o name", path)).out, "gpu-1\n");
}

static void a_dump_is_aged_by_its_own_clock(void **state)
{
    const char *path = sandbox_file("dump", "{apiVersion: v1, kind: Node, metadata: {name: a}, "
                                            "status: {conditions: [{type: Ready, status: 'True',"
                                            " lastHeartbeatTime: '2020-01-01T05:00:00Z'}]}}\n---\n"
                                            "{apiVersion: v1, kind: Pod, metadata: {name: p, "
                                            "creationTimestamp: '2020-01-01T00:00:00Z'}}");

    assert_contains(expect(0, gpuadm("--from %s pod list", path)).out, " 5h\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(untidy_files_read_like_the_clean_one),
        TEST(a_broken_file_gets_its_line_and_cause),
        TEST(input_past_a_limit_is_refused),
        TEST(a_nul_byte_in_a_key_is_no_known_key),
        TEST(what_a_server_can_send_is_accepted),
        TEST(a_gitops_folder_may_hold_other_files),
        TEST(a_dumps_logs_are_never_taken_for_its_objects),
        TEST(a_dump_is_aged_by_its_own_clock),
        TEST(a_must_gather_without_users_namespaces_leaves_usage_unknown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
