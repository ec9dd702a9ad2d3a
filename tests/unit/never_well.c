/* A healthy workload of any kind raises no alarm, and a broken one is never called well. */
#include "core/diagnose/diagnoser.h"
#include "core/source/files/cluster_builder.h"
#include "tests/support/test.h"

#define LONG_AGO "2026-03-10T06:00:00Z"
#define JUST_NOW "2026-03-10T09:28:00Z"

enum { ROUNDS = 40 };

struct workload {
    json_t *owners, *pods; /* the owners from the top down */
    json_t *others;
};

static json_t *new_array(void)
{
    return arena_json(test_arena(), json_array());
}

static json_t *last_of(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

static void set_yaml(json_t *doc, const char *path, const char *yaml)
{
    doc_set(doc, path, json_incref(parsed(yaml)));
}

static void set_owner(json_t *doc, const json_t *owner)
{
    set_yaml(doc, "metadata.ownerReferences",
             text_of("[{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]",
                     doc_text(owner, "apiVersion"), doc_text(owner, "kind"),
                     doc_text(owner, "metadata.name"), doc_text(owner, "metadata.uid")));
}

static json_t *named(const json_t *model, const char *name, const json_t *owner)
{
    json_t *doc = doc_copy(test_arena(), model);

    set_yaml(doc, "metadata",
             text_of("{name: %s, namespace: lab, uid: %s-%s, creationTimestamp: '" LONG_AGO "'}",
                     name, doc_text(doc, "kind"), name));
    if (owner)
        set_owner(doc, owner);
    return doc;
}

static struct workload healthy(const json_t *kinds, const json_t *entry)
{
    const json_t *pod = parsed("{apiVersion: v1, kind: Pod, spec: {nodeName: a, containers: "
                               "[{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}, status: "
                               "{phase: Running, conditions: [{type: Ready, status: 'True'}]}}");
    struct workload workload = { new_array(), new_array(),
                                 doc_copy(test_arena(), doc_at(kinds, "settings")) };

    doc_each(link, doc_at(entry, "chain"))
        json_array_append(workload.owners, named(link, "w", last_of(workload.owners)));
    for (int i = 0; i < doc_integer(entry, "pods", 0); i++)
        json_array_append(workload.pods, named(pod, text_of("w-%d", i), last_of(workload.owners)));
    return workload;
}

static void add_all(struct cluster_builder *builder, json_t *docs)
{
    struct error err;

    doc_each(doc, docs)
        assert_true(cluster_builder_take(
            builder, kind_of_doc(doc) ? kind_of_doc(doc) : kind_get(KIND_OTHER), doc, 0, &err));
}

struct verdict {
    struct findings findings; /* of `why` for the top owner */
    stuck_list stuck;
};

static struct verdict judge(const struct workload *workload)
{
    struct cluster *cluster = cluster_fork(test_arena(), &(struct cluster){ 0 });
    struct verdict verdict = { { test_arena() } };
    struct cluster_builder builder = { 0 };
    const json_t *top = json_array_get(workload->owners, 0);
    struct target target = target_of_doc(top);
    struct diagnoser *diagnoser;

    add_all(&builder, workload->owners);
    add_all(&builder, workload->pods);
    add_all(&builder, workload->others);
    cluster_builder_finish(&builder, cluster, KINDS_ALL);
    if (!target.kind)
        target.kind =
            kind_new_other(test_arena(), doc_text(top, "apiVersion"), doc_text(top, "kind"));
    diagnoser = diagnoser_new(test_arena(), cluster);
    diagnose_workload(diagnoser, cluster_get(cluster, target), &verdict.findings);
    verdict.stuck = list_stuck(diagnoser, NULL);
    return verdict;
}

static _Noreturn void fail_with(const struct workload *workload, const struct verdict *verdict)
{
    fail_test("%s\n%s\nwas judged: %s", doc_dump(test_arena(), workload->owners),
              doc_dump(test_arena(), workload->pods),
              verdict->findings.list.count ? verdict->findings.list.items->summary : "well");
}

static const char *nonsense(void)
{
    return text_of("%s%s%s", ONE_OF("Zorp", "Quux", "Blim"), ONE_OF("Flux", "Warp", "Gate"),
                   ONE_OF("Lost", "Hold", "Drift", "Off"));
}

static json_t *some_pod(const struct workload *workload)
{
    return json_array_get(workload->pods, random_below(json_array_size(workload->pods)));
}

static void warn_about(struct workload *workload, const json_t *doc)
{
    json_array_append(workload->others,
                      named(parsed(text_of("{apiVersion: v1, kind: Event, type: Warning, reason: "
                                           "%s, message: %s, involvedObject: {kind: %s, name: %s}}",
                                           nonsense(), nonsense(), doc_text(doc, "kind"),
                                           doc_text(doc, "metadata.name"))),
                            "event", NULL));
}

static void break_container(struct workload *workload)
{
    json_t *pod = some_pod(workload);
    const char *status = ONE_OF(
        "phase: Running, containerStatuses: [{name: main, ready: false, state: {running: {}}}]",
        "phase: Running, containerStatuses: [{name: main, ready: true, state: {running: {}}}]",
        "phase: Pending, initContainerStatuses: [{name: setup, state: {running: {}}}]",
        "phase: Pending", "phase: Unknown",
        text_of("phase: %s, containerStatuses: [{name: main, state: {waiting: {reason: %s}}}]",
                ONE_OF("Pending", "Running"), nonsense()),
        text_of("phase: Running, containerStatuses: [{name: main, state: {terminated: {reason: %s, "
                "exitCode: %zu}}}]",
                nonsense(), random_below(3)));

    set_yaml(pod, "status",
             text_of("{%s, conditions: [{type: Ready, status: '%s', reason: %s}]}", status,
                     ONE_OF("False", "Unknown"), nonsense()));
    if (random_below(2))
        warn_about(workload, pod);
}

static void unschedule(struct workload *workload)
{
    json_t *pod = some_pod(workload);

    doc_set(pod, "spec.nodeName", NULL);
    doc_set(pod, "spec.schedulerName", json_string(ONE_OF("default-scheduler", "zorp")));
    set_yaml(pod, "status",
             text_of("{phase: Pending, %s}",
                     ONE_OF("", "nominatedNodeName: a",
                            text_of("conditions: [{type: PodScheduled, status: 'False', message: "
                                    "'0/1 nodes are available: 1 %s.'}]",
                                    nonsense()))));
}

static void fail_pod(struct workload *workload)
{
    set_yaml(some_pod(workload), "status", text_of("{phase: Failed, reason: %s}", nonsense()));
}

/* The statuses above it stay as they were. */
static void lose_pod(struct workload *workload)
{
    json_array_remove(workload->pods, random_below(json_array_size(workload->pods)));
}

static void report_fault(struct workload *workload)
{
    set_yaml(json_array_get(workload->owners, 0), "status",
             ONE_OF(text_of("{conditions: [{type: %s, status: '%s', reason: %s}]}",
                            ONE_OF("Ready", "Available", "ZorpReady"), ONE_OF("False", "Unknown"),
                            nonsense()),
                    text_of("{conditions: [{type: %s, status: 'True', message: %s}]}",
                            ONE_OF("Degraded", "Stalled", "ZorpFailed", "Failed"), nonsense()),
                    text_of("{zorp: {state: %s, message: %s}}", ONE_OF("ERROR", "DeployFailed"),
                            nonsense())));
}

static void lose_children(struct workload *workload)
{
    json_t *top = json_array_get(workload->owners, 0);
    bool is_daemon = streq(doc_text(top, "kind"), "DaemonSet");

    json_array_clear(workload->pods);
    /* A CronJob is meant to have no Job between its runs. */
    while (json_array_size(workload->owners) > (streq(doc_text(top, "kind"), "CronJob") ? 2 : 1))
        json_array_remove(workload->owners, json_array_size(workload->owners) - 1);
    if (!is_daemon)
        set_yaml(top, "status", text_of("{phase: %s}", nonsense()));
    warn_about(workload, top);
}

static void adopt(struct workload *workload)
{
    json_t *owner =
        named(parsed(text_of("{apiVersion: example.org/v9, kind: %s}", nonsense())), "top", NULL);

    set_owner(json_array_get(workload->owners, 0), owner);
    json_array_insert(workload->owners, 0, owner);
}

static void a_healthy_workload_of_each_kind_is_well(void **state)
{
    const json_t *kinds = parsed(contents_of("tests/data/kinds.yaml"));
    kind_set tried = KIND_BIT(KIND_POD) | KIND_BIT(KIND_WORKLOAD) | KIND_BIT(KIND_OTHER);

    doc_each(entry, doc_at(kinds, "workloads")) {
        struct workload workload = healthy(kinds, entry);

        doc_each(owner, workload.owners)
            tried |= kind_of_doc(owner) ? KIND_BIT(kind_id_of(kind_of_doc(owner))) : 0;
        for (int adopted = 0; adopted < 2; adopted++, adopt(&workload)) {
            struct verdict verdict = judge(&workload);

            if (verdict.findings.list.count + verdict.stuck.count > 0)
                fail_with(&workload, &verdict);
        }
    }
    assert_true(tried == KINDS_WORKLOAD);
}

/* The new pod fails its probe while it loads, and its owner is not available meanwhile. */
static void a_new_pod_of_each_kind_is_starting(void **state)
{
    const json_t *kinds = parsed(contents_of("tests/data/kinds.yaml"));

    doc_each(entry, doc_at(kinds, "workloads")) {
        struct workload workload = healthy(kinds, entry);
        json_t *pod = some_pod(&workload);
        struct verdict verdict;

        doc_set(pod, "metadata.creationTimestamp", json_string(JUST_NOW));
        set_yaml(pod, "status.conditions", "[{type: Ready, status: 'False'}]");
        set_yaml(json_array_get(workload.owners, 0), "status.conditions",
                 "[{type: Ready, status: 'False', lastTransitionTime: '" JUST_NOW "'}]");
        warn_about(&workload, pod);
        verdict = judge(&workload);
        if (verdict.stuck.count > 0 || verdict.findings.list.count != 1 ||
            verdict.findings.list.items->cause != CAUSE_STARTING)
            fail_with(&workload, &verdict);
    }
}

static void a_broken_workload_is_never_well(void **state)
{
    static void (*const faults[])(
        struct workload *) = { break_container, break_container, unschedule,   fail_pod,
                               lose_pod,        report_fault,    lose_children };
    const json_t *kinds = parsed(contents_of("tests/data/kinds.yaml"));

    doc_each(entry, doc_at(kinds, "workloads")) {
        for (int round = 0; round < ROUNDS; round++) {
            struct workload workload = healthy(kinds, entry);
            struct verdict verdict;

            faults[random_below(COUNT_OF(faults))](&workload);
            if (random_below(3) == 0)
                adopt(&workload);
            verdict = judge(&workload);
            if (!findings_blocker(&verdict.findings) || verdict.stuck.count != 1 ||
                verdict.stuck.items->finding.severity != SEVERITY_ERROR)
                fail_with(&workload, &verdict);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_healthy_workload_of_each_kind_is_well),
        TEST(a_new_pod_of_each_kind_is_starting),
        TEST(a_broken_workload_is_never_well),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
