/* Support bundles: archives, and what a must-gather lacks. */
#include "tests/support/test.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>
#include <unistd.h>

#define NODE                                                                                       \
    "{apiVersion: v1, kind: Node, metadata: {name: gpu-1}, status: {capacity: {pods: 9, "          \
    "nvidia.com/gpu: 4}}}\n"
#define NODE_FILE "mg/ocp/cluster-scoped-resources/core/nodes/gpu-1.yaml"
#define PODS(project)                                                                              \
    "{apiVersion: v1, kind: PodList, items: [{metadata: {name: p, namespace: " project "}, spec: " \
    "{nodeName: gpu-1, containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}]}\n"
#define USED "items[0].accelerators[nvidia.com/gpu].used"

struct packed {
    const char *name, *text;
};

/* The name's ending chooses the format. */
static const char *pack(const char *name, const struct packed *files)
{
    struct archive *archive = archive_write_new();
    const char *path = sandbox_file(name, "");

    if (archive_write_set_format_filter_by_ext(archive, name) != ARCHIVE_OK) {
        archive_write_free(archive);
        archive = archive_write_new();
        archive_write_set_format_raw(archive);
        archive_write_add_filter_gzip(archive);
    }
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (; files->name; files++) {
        struct archive_entry *entry = archive_entry_new();

        archive_entry_set_pathname(entry, files->name);
        archive_entry_set_mode(entry, AE_IFREG | 0600);
        archive_entry_set_size(entry, (int64_t)strlen(files->text));
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        archive_write_data(archive, files->text, strlen(files->text));
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    return path;
}

static const json_t *used_in(const char *path)
{
    return doc_at(expect_json(0, gpuadm("--from %s node list -o json", path)), USED);
}

static void an_archive_reads_like_its_folder(void **state)
{
    static const char *const names[] = { "mg.tar", "mg.tar.gz", "mg.zip" };
    static const struct packed files[] = {
        { "./" NODE_FILE, NODE },
        { "./mg/ocp/namespaces/team/core/pods.yaml", PODS("team") },
        { "./mg/ocp/namespaces/team/pods/p/c/c/logs/current.log", "out of memory\n" },
        { "__MACOSX/mg/._pods.yaml", "\1apiVersion" },
        { "../outside.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: team}}" },
        { 0 },
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = pack(text_of("in/%s", names[i]), files);

        assert_json(used_in(path), "1");
        assert_string_equal(expect(0, gpuadm("--from %s pod logs p", path)).out, "out of memory\n");
        assert_string_equal(
            expect(0, run_program(NULL, "sh -c '" GPUADM " --from - node list -o name <%s'", path))
                .out,
            "gpu-1\n");
    }
    assert_int_not_equal(access(sandbox_path("outside.yaml"), F_OK), 0);
}

static void a_compressed_file_is_read_by_name_and_in_a_folder(void **state)
{
    const char *json = doc_dump(test_arena(), parsed(NODE));
    const char *path = pack("case/dump.json.gz", (struct packed[]){ { "dump", json }, { 0 } });

    assert_string_equal(expect(0, gpuadm("--from %s node list -o name", path)).out, "gpu-1\n");
    assert_string_equal(expect(0, gpuadm("--from %s node list -o name", sandbox_path("case"))).out,
                        "gpu-1\n");
}

static void a_damaged_or_oversized_archive_is_an_error(void **state)
{
    static const char *const names[] = { "cut.tar", "cut.tar.gz", "cut.zip", "in/cut.yaml.gz" };
    const char *text = NODE, *path;
    struct stat status;

    for (int i = 0; i < 300; i++)
        text = text_of("%s# %zu\n", text, random_below(1000000));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        path = pack(names[i], (struct packed[]){ { "node.yaml", text }, { 0 } });
        assert_int_equal(stat(path, &status), 0);
        assert_int_equal(truncate(path, status.st_size / 2), 0);
        assert_contains(expect(2, gpuadm("--from %s node list", path)).err, "cannot unpack");
    }
    assert_contains(expect(2, gpuadm("--from %s node list", sandbox_path("in"))).err,
                    "cannot unpack");
    path = pack("bad.zip", (struct packed[]){ { "a/b.yaml", "apiVersion: v1\n\tkind: x" }, { 0 } });
    assert_contains(expect(2, gpuadm("--from %s node list", path)).err, "bad.zip/a/b.yaml:2");
    path = sandbox_path("huge.tar");
    expect(0, run_program(NULL, "sh -c 'cd %s && truncate -s 17G log && tar -cSf huge.tar log'",
                          sandbox_path("in/..")));
    assert_contains(expect(2, gpuadm("--from %s node list", path)).err, "limit of 16 GiB");
}

static void a_tree_in_which_nothing_is_read_is_an_error(void **state)
{
    struct run run;

    sandbox_file("case/notes.txt", "hello");
    sandbox_file("case/values.yaml", "a: b");
    pack("case/mg.tar.gz", (struct packed[]){ { "notes.txt", "hello" }, { 0 } });
    run = expect(2, gpuadm("--from %s trouble list", sandbox_path("case")));
    assert_contains(run.err, "holds no Kubernetes object");
    assert_contains(run.err, "only if you name it: ");
    assert_lacks(run.err, "Nothing is stuck");
    expect(2, gpuadm("--from %s audit", sandbox_path("case/mg.tar.gz")));
}

static const char *why_pods_are_unknown(void)
{
    const json_t *answer =
        expect_json(0, gpuadm("--from %s node list -o json", sandbox_path("mg")));

    assert_json(doc_at(answer, USED), "null");
    return doc_text(item_where(doc_at(answer, "unknown"), "kind", "Pod"), "reason");
}

static void openshift_ais_must_gather_holds_only_some_projects(void **state)
{
    sandbox_file(NODE_FILE, NODE);
    sandbox_file("mg/ai/namespaces/redhat-ods-applications/core/pods.yaml",
                 "{apiVersion: v1, kind: PodList, items: null}");
    sandbox_file("mg/ai/namespaces/redhat-ods-applications/helm/r/manifest.yaml", "apiVersion: [");
    assert_contains(why_pods_are_unknown(), "leaves out the users' projects");
    sandbox_file("mg/ai/namespaces/team/core/pods.yaml", PODS("team"));
    assert_contains(why_pods_are_unknown(), "other than team");
    sandbox_file("mg/ai/namespaces/lab/infrastructure.opendatahub.io/hardwareprofiles.yaml", "");
    assert_contains(why_pods_are_unknown(), "leaves out lab, and any project");
    sandbox_file("mg/ocp/cluster-scoped-resources/core/namespaces/lab.yaml", "");
    sandbox_file("mg/ai/namespaces/lab/core/pods.yaml", PODS("lab"));
    assert_json(used_in(sandbox_path("mg")), "2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_archive_reads_like_its_folder),
        TEST(a_compressed_file_is_read_by_name_and_in_a_folder),
        TEST(a_damaged_or_oversized_archive_is_an_error),
        TEST(a_tree_in_which_nothing_is_read_is_an_error),
        TEST(openshift_ais_must_gather_holds_only_some_projects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
