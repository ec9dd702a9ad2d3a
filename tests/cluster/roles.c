/*
 * The roles in docs/rbac. The server's audit log says what gpuadm asked for, and a role must grant
 * exactly that. The tests run in order, on the demo's objects, and every CRD is a stand-in.
 */
#include "tests/support/control_plane.h"
#include "tests/support/terminal.h"

#include "core/base/file.h"
#include "core/model/workloads/workload_kind.h"
#include "tui/cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define AS_USER "--context viewer "
#define HOME "redhat-ods-applications"
#define OPERATOR "nvidia-gpu-operator"

static char audit_folder[4096];

static const char *const reads[] = {
    "profile list",
    "profile show a100",
    "profile export",
    "profile detect",
    "toleration list",
    "toleration show a100 1",
    "image list",
    "image show pytorch",
    "image export",
    "runtime list",
    "runtime show triton",
    "runtime export",
    "compatibility",
    "why pod/speech-lab-0",
    "why namespace/vision",
    "audit",
    "trouble list",
    "trouble show job/distil",
    "pod list",
    "pod show viewer-0",
    "event list",
    "event show probe",
    "node list",
    "node show a100-1",
    "top",
    "overview",
    "usage list",
    "get jobs",
    "describe job/distil",
    "history --cluster",
    "queue list",
    "queue show imaging",
    "queue export",
    "export",
    "diff -f tests/data/runtime.yaml",
    "workload list",
    "workload show job-sweep-7a5e1",
    "simulate admit --profile a100 --queue genomics/batch",
    "simulate fit job/distil",
    "simulate room",
    "simulate packing",
    "simulate drain a100-2",
    "simulate add-nodes --like h100-1",
    "simulate share --count 30 --memory 10Gi",
    "simulate replay --once",
    "lsf check --envdir tests/data/examples/conf",
    "lsf hosts --envdir tests/data/examples/conf",
};

/* Each stands alone, and the impact is not what is tested here. */
static const char *const changes[] = {
    "profile create --display-name New --identifier nvidia.com/gpu",
    "profile edit a100 --description other",
    "profile duplicate a100",
    "profile enable mi300x",
    "profile disable a100",
    "profile toggle a100",
    "profile delete mi300x --confirm mi300x",
    "profile move second 1",
    "profile migrate a100",
    "profile detect --create",
    "toleration add a100 --toleration a",
    "toleration edit a100 1 --effect None",
    "toleration remove a100 1",
    "image import a.example/b:1 --display-name New",
    "image edit gaudi-lab --description other",
    "image recommend gaudi-lab ''",
    "image repair rocm",
    "image enable hidden",
    "image disable gaudi-lab",
    "image toggle gaudi-lab",
    "image delete gaudi-lab --confirm gaudi-lab",
    "runtime add -f tests/data/runtime.yaml",
    "runtime edit triton --display-name Other",
    "runtime duplicate triton",
    "runtime recommend triton amd.com/gpu",
    "runtime move triton 1",
    "runtime enable ovms",
    "runtime disable triton",
    "runtime toggle triton",
    "runtime delete triton --confirm triton",
    "node cordon cpu-1",
    "node uncordon a100-3",
    "node drain mi300-1",
    "node label cpu-1 a=b",
    "stop notebook/lab-one",
    "start notebook/old-detector",
    "restart notebook/lab-two",
    "requeue workload/job-sweep-7a5e1 --priority urgent",
    "reapply notebook/old-detector --profile h100",
    "pod evict scratch",
    "node taint cpu-1 a:NoSchedule",
    "node untaint h100-1 pool",
    "queue create resourceflavor/new",
    "queue set-default localqueue/batch",
    "queue edit imaging --strategy StrictFIFO",
    "queue hold imaging",
    "queue resume life-sciences",
    "queue delete resourceflavor/h100 --confirm h100",
    "queue set-quota imaging nvidia.com/gpu=3",
    "apply -f tests/data/runtime.yaml",
};

static const char *audit_path(const char *name)
{
    static char path[sizeof(audit_folder) + 32];

    snprintf(path, sizeof(path), "%s/%s", audit_folder, name);
    return path;
}

static int audited_plane_up(void **state)
{
    static const char policy[] =
        "{\"apiVersion\": \"audit.k8s.io/v1\", \"kind\": \"Policy\", \"rules\": [{\"level\": "
        "\"Metadata\", \"users\": [\"viewer\"], \"omitStages\": [\"ResponseStarted\", "
        "\"ResponseComplete\"]}]}";
    char flags[3 * sizeof(audit_folder)];

    snprintf(audit_folder, sizeof(audit_folder), "%s/gpuadm-audit-XXXXXX",
             text_or(getenv("TMPDIR"), "/tmp"));
    if (!mkdtemp(audit_folder) ||
        !file_replace(audit_path("policy"), policy, strlen(policy), 0600, &(struct error){ 0 }))
        return -1;
    snprintf(flags, sizeof(flags), "--audit-policy-file %s/policy --audit-log-path %s/log",
             audit_folder, audit_folder);
    setenv("APISERVER_FLAGS", flags, 1);
    return control_plane_up(state);
}

static int audited_plane_down(void **state)
{
    int status = control_plane_down(state);

    return status | unlink(audit_path("policy")) | unlink(audit_path("log")) | rmdir(audit_folder);
}

static void add_right(string_list *rights, const char *verb, const char *resource,
                      const char *group)
{
    strings_add_once(test_arena(), rights, text_of("%s %s.%s", verb, resource, group));
}

/* Trying a pod or a RayCluster takes the right to create one, which no role here hands out. */
static bool is_optional(const json_t *event)
{
    const char *resource = doc_text(event, "objectRef.resource");

    return streq(resource, "selfsubjectaccessreviews") ||
           (strstr(doc_text(event, "requestURI"), "dryRun=All") &&
            streq(doc_text(event, "verb"), "create") &&
            (streq(resource, "pods") || streq(resource, "rayclusters")));
}

/* What has been asked for since the log was this long. */
static string_list rights_used(size_t since)
{
    string_list lines = strings_split(test_arena(), contents_of(audit_path("log")) + since, '\n');
    string_list rights = { 0 };

    vec_each(line, &lines) {
        const json_t *event = doc_parse(test_arena(), *line), *object = doc_at(event, "objectRef");
        const char *part = doc_text(object, "subresource");

        if (object && !is_optional(event))
            add_right(&rights, doc_text(event, "verb"),
                      text_of("%s%s%s", doc_text(object, "resource"), *part ? "/" : "", part),
                      doc_text(object, "apiGroup"));
    }
    return rights;
}

static string_list rights_granted(const char *role)
{
    string_list rights = { 0 };

    doc_each(rule, doc_at(parsed(contents_of(text_of("docs/rbac/%s.yaml", role))), "rules"))
        doc_each(group, doc_at(rule, "apiGroups"))
            doc_each(resource, doc_at(rule, "resources"))
                doc_each(verb, doc_at(rule, "verbs"))
                    add_right(&rights, json_string_value(verb), json_string_value(resource),
                              json_string_value(group));
    return rights;
}

static string_list without(string_list rights, string_list others)
{
    string_list rest = { 0 };

    vec_each(right, &rights)
        if (!strings_contain(&others, *right))
            vec_push(test_arena(), &rest, *right);
    return rest;
}

/* The released role, and those that add to it. */
static string_list rights_of_all(const char *role)
{
    string_list rights = rights_granted(role), extra = rights_granted(text_of("%s-extra", role)),
                sharing = rights_granted(text_of("sharing-%s", role));

    vec_each(right, &extra)
        strings_add_once(test_arena(), &rights, *right);
    vec_each(right, &sharing)
        strings_add_once(test_arena(), &rights, *right);
    return rights;
}

static void assert_grants_exactly(const char *role, string_list needed)
{
    string_list granted = rights_of_all(role);
    string_list missing = without(needed, granted), needless = without(granted, needed);

    if (missing.count + needless.count > 0)
        fail_test("the %s roles lack [%s], and have no use for [%s]", role,
                  strings_join(test_arena(), &missing, ", "),
                  strings_join(test_arena(), &needless, ", "));
}

/* The server learns of a binding a moment after it is stored. */
static void bind_role(const char *role, const char *right)
{
    kubectl("apply -f docs/rbac/%s.yaml", role);
    kubectl("create %s gpuadm-%s --clusterrole gpuadm-%s --user viewer",
            starts_with(role, "sharing-") ? "rolebinding -n " OPERATOR : "clusterrolebinding", role,
            role);
    for (int i = 0; run_program(NULL, "kubectl " AS_USER "auth can-i %s", right).status != 0; i++)
        assert_true(i < 100);
}

static void serve_every_kind(void)
{
    const char *served = kubectl("api-resources -o name");
    struct buf crds = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_get(id);

        if (*kind->group && !strstr(served, text_of("%s.%s\n", kind->plural, kind->group)))
            buf_printf(&crds,
                       "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
                       "metadata: {name: %s.%s}\nspec: {group: %s, scope: %s, names: {kind: %s, "
                       "plural: %s}, versions: [{name: %s, served: true, storage: true, schema: "
                       "{openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: "
                       "true}}}]}\n",
                       kind->plural, kind->group, kind->group,
                       kind->cluster_wide ? "Cluster" : "Namespaced", kind->name, kind->plural,
                       kind->versions[0]);
    }
    install_crds(sandbox_file("crds.yaml", buf_finish(&crds, test_arena())));
}

/* The demo leaves out what only a real server insists on. */
static void copy_the_demo(void)
{
    json_t *list = expect_json(0, gpuadm("--demo snapshot")), *items = json_array();

    doc_each(doc, doc_at(list, "items")) {
        json_t *spec = doc_at(doc, doc_at(doc, "spec.template") ? "spec.template.spec" : "spec");

        if (streq(doc_text(doc, "kind"), "Event") || doc_at(doc, "spec.selector"))
            continue;
        doc_set(doc, "metadata.resourceVersion", NULL);
        doc_set(doc, "metadata.uid", NULL);
        doc_set(doc, "metadata.ownerReferences", NULL);
        doc_each(container, doc_at(spec, "containers"))
            doc_set(container, "image", json_string(text_or(doc_text(container, "image"), "none")));
        if (streq(doc_text(doc, "kind"), "Job"))
            doc_set(spec, "restartPolicy", json_string("Never"));
        if (!streq(doc_text(doc, "metadata.name"), "default"))
            json_array_append(items, doc);
    }
    doc_set(list, "items", items);
    kubectl("create --validate=false -f %s",
            sandbox_file("demo.json", doc_dump(test_arena(), list)));
    kubectl_apply("{apiVersion: v1, kind: Event, metadata: {name: probe, namespace: default}, "
                  "involvedObject: {kind: Pod, name: p, namespace: default}}");
}

static void add_what_the_demo_lacks(void)
{
    json_t *runtime = parsed(contents_of("tests/data/runtime.yaml"));

    doc_set(runtime, "kind", json_string("ClusterServingRuntime"));
    kubectl_apply(doc_dump(test_arena(), runtime));
    kubectl_apply("{apiVersion: v1, kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: "
                  "Pod, max: {cpu: 99}}]}}\n---\n{apiVersion: v1, kind: ResourceQuota, metadata: "
                  "{name: q}, spec: {hard: {cpu: 99}}}");
    kubectl_apply("{apiVersion: quota.openshift.io/v1, kind: ClusterResourceQuota, metadata: "
                  "{name: q}, spec: {selector: {annotations: {a: b}}, quota: {hard: {cpu: 99}}}}");
    for (const enum kind_id *id = (enum kind_id[]){ KIND_COHORT, KIND_ADMISSION_CHECK, KIND_COUNT };
         *id != KIND_COUNT; id++)
        kubectl_apply(text_of("{apiVersion: kueue.x-k8s.io/%s, kind: %s, metadata: {name: "
                              "spare}, spec: {controllerName: c}}",
                              kind_get(*id)->versions[0], kind_get(*id)->name));
    expect(0, gpuadm_with_input("profile create --api hardware --display-name First\n"
                                "profile create --api hardware --display-name Second\n"
                                "profile create --api hardware-legacy --display-name Legacy\n"
                                "image import a.example/c:1 --display-name Hidden\n"
                                "image disable hidden\n"
                                "runtime disable ovms\n"
                                "runtime move ovms 1\n"
                                "queue hold life-sciences --allow queue-inactive\n",
                                "--batch"));
}

static bool is_among(const struct command *command, const char *const *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(text_of("%s ", lines[i]), text_of("%s ", command->name)))
            return true;
    return false;
}

static void no_command_is_left_out(void **state)
{
    static const char *const tried_apart[] = { "pod logs",     "snapshot", "lsf install", "undo",
                                               "usage report", "unblock",  "node share" };
    const struct command *command;

    for (size_t i = 0; (command = command_at(i)); i++)
        if (!(command->flags & (COMMAND_OFFLINE | COMMAND_LOCAL)) &&
            !is_among(command, tried_apart, COUNT_OF(tried_apart)) &&
            ((command->query && !is_among(command, reads, COUNT_OF(reads))) ||
             (command->change && !is_among(command, changes, COUNT_OF(changes)))))
            fail_test("%s is never tried under the roles", command->name);
}

/* The console watches what its commands need, and fetches any bulky object to show its YAML. */
static void add_what_the_console_needs(string_list *rights)
{
    const struct command *command;

    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_get(id);

        for (size_t i = 0; (command = command_at(i)); i++)
            if (id != KIND_OTHER && (command->needs & KIND_BIT(id)))
                add_right(rights, "watch", kind->plural, kind->group);
        if (kind_is_bulky(kind))
            add_right(rights, "get", kind->plural, kind->group);
    }
}

static void expect_commit(const char *line)
{
    assert_json(doc_at(expect_json(0, gpuadm(AS_USER "%s --force -o json", line)), "committed"),
                "true");
}

static void the_released_roles_still_serve(void **state)
{
    serve_every_kind();
    copy_the_demo();
    add_what_the_demo_lacks();
    bind_role("reader", "list nodes");
    for (size_t i = 0; i < COUNT_OF(reads); i += stride(3)) {
        struct run run = gpuadm(AS_USER "%s -o json", reads[i]);

        if (starts_with(reads[i], "simulate share"))
            assert_contains(run.err, "ClusterPolicy could not be read");
        else if (run.status != 0 && run.status != 3)
            fail_test("%s: %s", reads[i], run.err);
        doc_each(unknown, doc_at(parsed(run.out), "unknown"))
            assert_true(streq(doc_text(unknown, "kind"), "ConfigMap") ||
                        kind_by_word(doc_text(unknown, "kind"))->extra_role);
    }
    bind_role("admin", "patch nodes");
    expect(0, gpuadm(AS_USER "node taint cpu-1 a:PreferNoSchedule"));
    expect(0, gpuadm(AS_USER "undo"));
    assert_lacks(expect(3, gpuadm(AS_USER "node taint a100-1 a:NoExecute --dry-run")).out,
                 "deviceclasses");
    expect(0, gpuadm(AS_USER "toleration add a100 --toleration a"));
    expect(0, gpuadm(AS_USER "undo"));
    kubectl("delete clusterrolebinding gpuadm-admin");
}

static void the_reader_reads_everything_and_has_no_right_to_spare(void **state)
{
    struct terminal *terminal;
    size_t since = strlen(contents_of(audit_path("log")));
    string_list used;

    bind_role("reader-extra", "list machines.machine.openshift.io");
    assert_contains(expect(3, gpuadm(AS_USER "audit")).err, "ConfigMap is unknown");
    bind_role("sharing-reader", "list configmaps -n " OPERATOR);
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        struct run run = gpuadm(AS_USER "%s -o json", reads[i]);

        if (run.status != 0 && run.status != 3)
            fail_test("%s: %s", reads[i], run.err);
        assert_string_equal(run.err, "");
        assert_true(doc_is_empty(doc_at(parsed(run.out), "unknown")));
    }
    assert_json(doc_at(expect_json(0, gpuadm(AS_USER "snapshot")), "gpuadm.gaps"), "[]");
    assert_string_equal(gpuadm("__complete -- " AS_USER "--request-timeout 5m node show gau").out,
                        "gaudi-1\n:4\n");
    assert_contains(expect(1, gpuadm(AS_USER "usage report --since 1d")).err, "needs Prometheus");
    /* No kubelet serves the log, but the request gets past authorisation. */
    assert_contains(expect(1, gpuadm(AS_USER "pod logs viewer-0")).err, "no preferred addresses");

    terminal = on_profiles(terminal_start(200, 50, GPUADM " " AS_USER));
    await_text(terminal, "a100");
    kubectl("patch acceleratorprofile a100 -n " HOME " --type merge -p %s",
            "'{\"spec\": {\"displayName\": \"Renamed\"}}'");
    await_text(terminal, "Renamed");

    used = rights_used(since);
    add_what_the_console_needs(&used);
    assert_grants_exactly("reader", used);
}

/* With the demo's nodes, libcurl 7.88 left to itself misses the end of about one list in six. */
static void lists_that_share_a_connection_all_end(void **state)
{
    for (size_t i = 0; i < 30; i += stride(2))
        assert_string_equal(expect(0, gpuadm("simulate replay")).err, "");
}

static const char *lsf_install(void)
{
    expect(0, run_program(NULL, "cp -r tests/data/examples %s", sandbox_path("lsf")));
    return text_of("lsf install --hosts gpu1 --envdir %s", sandbox_path("lsf/conf"));
}

static void expect_refusal(const char *line)
{
    struct run run = expect(1, gpuadm(AS_USER "%s --force -o json", line));

    assert_json(doc_at(parsed(run.out), "error.code"), "forbidden");
}

static void the_reader_changes_nothing(void **state)
{
    for (size_t i = 0; i < COUNT_OF(changes); i += stride(5))
        expect_refusal(changes[i]);
    expect_refusal(lsf_install());
    expect(0, gpuadm("node cordon cpu-1 --force"));
    expect_refusal("undo");
    expect(0, gpuadm("undo --force"));
}

static void create_patch_and_delete(const struct kind *kind)
{
    json_t *doc = manifest_clean(
        test_arena(), doc_at(kubectl_json("get -A %s.%s", kind->plural, kind->group), "items[0]"));

    doc_set(doc, "metadata.name", json_string("applied"));
    doc_set(doc, LABEL("kubernetes.io/metadata.name"), NULL);
    for (int i = 0; i < 2; i++) {
        doc_set(doc, LABEL("round"), json_sprintf("%d", i));
        expect_commit(
            text_of("apply -f %s", sandbox_file("one.json", doc_dump(test_arena(), doc))));
    }
    expect_commit("undo");
    expect_commit("undo");
}

/* After a conflict or a lost reply, a commit reads its object again: see faults.c. */
static void add_what_recovery_needs(string_list *rights)
{
    for (size_t i = 0; i < rights->count; i++)
        if (starts_with(rights->items[i], "patch ") ||
            (starts_with(rights->items[i], "create ") && !strstr(rights->items[i], "/") &&
             !strstr(rights->items[i], " events.")))
            strings_add_once(test_arena(), rights, text_of("get%s", strchr(rights->items[i], ' ')));
}

static void add_what_the_switches_need(string_list *rights)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (workload_kind_get(kind_get(id))->stop.type != STOP_NONE)
            add_right(rights, "patch", kind_get(id)->plural, kind_get(id)->group);
}

/* No operator acts, so the change times out, and its undo finds the node as it was. */
static void share_and_undo(void)
{
    for (int i = 0; i < 2; i++) {
        expect(4, gpuadm(AS_USER "node share a100-1 --time-slicing 2 --force --timeout 1ms"));
        expect_commit("undo --timeout 60s");
        /* The second time it needs a new ConfigMap, and the policy must name that. */
        kubectl("patch clusterpolicy gpu-cluster-policy --type merge -p %s",
                "'{\"spec\": {\"devicePlugin\": null}}'");
    }
}

static void the_administrator_changes_and_undoes_everything_and_no_more(void **state)
{
    size_t since = strlen(contents_of(audit_path("log")));
    string_list used;

    bind_role("admin", "patch nodes");
    bind_role("admin-extra", "patch namespaces");
    bind_role("sharing-admin", "patch configmaps -n " OPERATOR);
    share_and_undo();
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        expect_commit(changes[i]);
        expect_commit("undo");
    }
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (kind_get(id)->check)
            create_patch_and_delete(kind_get(id));
    expect_commit(lsf_install());
    kubectl("wait --for condition=Established crd/paralleljobs.ibm.com");
    expect_commit("undo");
    /* No kubelet would ever run the pod. */
    expect(0, gpuadm(AS_USER "unblock pod/speech-lab-0 --dry-run"));
    used = rights_used(since);
    add_what_the_switches_need(&used);
    add_what_recovery_needs(&used);
    used = without(used, rights_of_all("reader"));
    /* The reader may get only two ConfigMaps, by name. */
    add_right(&used, "get", "configmaps", "");
    assert_grants_exactly("admin", used);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(no_command_is_left_out),
        CLUSTER_TEST(the_released_roles_still_serve),
        CLUSTER_TEST(the_reader_reads_everything_and_has_no_right_to_spare),
        CLUSTER_TEST(lists_that_share_a_connection_all_end),
        CLUSTER_TEST(the_reader_changes_nothing),
        CLUSTER_TEST(the_administrator_changes_and_undoes_everything_and_no_more),
    };

    return cmocka_run_group_tests(tests, audited_plane_up, audited_plane_down);
}
