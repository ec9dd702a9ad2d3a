/* `trouble list` simulates each shape of pod once, and must still say what `why` says. */
#include "tests/support/fixtures.h"

#include "tests/support/queues.h"
#include "tui/cli/command.h"

#define UNSCHEDULABLE                                                                              \
    "conditions: [{type: PodScheduled, status: 'False', message: 'Insufficient " GPU "'}]"

static void add(string_list *documents, const char *document)
{
    vec_push(test_arena(), documents, document);
}

static const char *file_of(string_list *documents)
{
    add(documents, NULL);
    return yaml_file_of(documents->items);
}

/* 300 nodes with half of their 8 GPUs free, and 250 pods that each wait for `gpus`. */
static void expect_all_stuck_by(int gpus, const char *status, const char *cause)
{
    string_list documents = { 0 };
    json_t *rows;

    for (int i = 0; i < 300; i++) {
        add(&documents, node_yaml(text_of("n%d", i), 8, "", ""));
        add(&documents, running_yaml(text_of("r%d", i), text_of("n%d", i), GPU ": 4", ""));
    }
    for (int i = 0; i < 250; i++)
        add(&documents,
            pod_yaml(text_of("p%d", i), NULL,
                     spec_yaml(text_of(GPU ": %d, cpu: %dm", gpus, 1 + i), ""), status));
    rows = doc_at(expect_json(0, gpuadm("--from %s trouble list -o json", file_of(&documents))),
                  "items");
    assert_int_equal(json_array_size(rows), 250);
    doc_each(row, rows)
        assert_string_equal(doc_text(row, "finding.cause"), cause);
}

static void no_stuck_pod_of_a_large_cluster_is_left_out(void **state)
{
    expect_all_stuck_by(1, "", "scheduler-missing");
}

static void no_stuck_pod_of_a_large_cluster_gets_a_guessed_cause(void **state)
{
    expect_all_stuck_by(8, UNSCHEDULABLE, "gpus-fragmented");
}

static const char *term_for(const char *kind, const char *app)
{
    return text_of("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
                   "zone, labelSelector: {matchLabels: {app: %s}}}]}},",
                   kind, app);
}

/* Most pods have none, so that many differ from another in just one thing. */
static const char *random_rule(void)
{
    const char *app = ONE_OF("a", "b");

    return ONE_OF(
        "", "", "", "", "tolerations: [{key: team, operator: Exists}],",
        "tolerations: [{key: teams, operator: Exists}],", "nodeSelector: {zone: n0},",
        "nodeSelector: {zone: nowhere},", "priority: 10,", "schedulerName: other,",
        "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}],",
        "volumes: [{name: v, persistentVolumeClaim: {claimName: gone}}],",
        term_for("podAffinity", app), term_for("podAntiAffinity", app),
        ("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
         "{nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [n1]}]}]}}},"),
        text_of("topologySpreadConstraints: [{maxSkew: 1, topologyKey: %s, whenUnsatisfiable: "
                "DoNotSchedule, labelSelector: {matchLabels: {app: %s}}}],",
                ONE_OF("zone", "rack"), app));
}

static const char *labelled_pod(const char *name, const char *spec, const char *status)
{
    return text_of("{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: %s, "
                   "creationTimestamp: '2026-03-10T08:30:00Z', "
                   "labels: {app: %s}}, spec: {%s}, status: {%s}}",
                   name, ONE_OF("lab", "lab", "other"), ONE_OF("a", "b"), spec, status);
}

static const char *random_cluster(void)
{
    string_list documents = { 0 };

    add(&documents, object_yaml("v1", "PersistentVolumeClaim", "data", "spec: {volumeName: v}"));
    add(&documents,
        "{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {nodeAffinity: "
        "{required: "
        "{nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [n2]}]}]}}}}");
    for (int i = 0; i < 3; i++) {
        add(&documents, node_yaml(text_of("n%d", i), 4,
                                  ONE_OF("", "", "unschedulable: true",
                                         "taints: [{key: team, effect: NoSchedule}]"),
                                  ""));
        add(&documents,
            labelled_pod(text_of("r%d", i),
                         spec_yaml(ONE_OF(GPU ": 1", GPU ": 3", "cpu: 15"),
                                   text_of("%s nodeName: n%d",
                                           ONE_OF("", term_for("podAntiAffinity", "a")), i)),
                         "phase: Running"));
    }
    for (int i = 0; i < 24; i++)
        add(&documents,
            labelled_pod(text_of("p%d", i),
                         spec_yaml(ONE_OF(GPU ": 1", GPU ": 1", GPU ": 4, cpu: 2"), random_rule()),
                         i == 0 ? "nominatedNodeName: n0" : ONE_OF("", UNSCHEDULABLE)));
    add(&documents, QUEUES("") RUNNING("first", "3") WORKLOAD("small", "2", "", "")
                        WORKLOAD("large", "9", "", ""));
    return file_of(&documents);
}

/* In this process, since there are thousands. */
static json_t *answer(struct source *source, const char *line)
{
    string_list words = strings_split(test_arena(), line, ' ');
    struct report *report = report_new(test_arena());
    struct call call;
    struct error err;

    if (!call_parse(test_arena(), &words, &call, &err) ||
        !source_load(source, call.command->needs, &err) || !call_bind(&call, source, NULL, &err) ||
        !call_query(&call, report, &err))
        fail_test("%s: %s", line, err.message);
    return report_json(report);
}

static void trouble_list_and_why_agree(void **state)
{
    string_list causes = { 0 };

    for (int round = 0; round < 60; round++) {
        struct source_options options = { 0 };
        struct source *source;
        json_t *rows;

        add(&options.from, random_cluster());
        source = source_open(&options, &(struct error){ 0 });
        rows = doc_at(answer(source, "trouble list"), "items");
        assert_int_equal(json_array_size(rows), 24 + 2);
        doc_each(row, rows) {
            const char *why =
                text_of("why %s/%s/%s", doc_text(row, "workload.kind"),
                        doc_text(row, "workload.namespace"), doc_text(row, "workload.name"));
            const json_t *first = doc_at(answer(source, why), "findings[0]");

            assert_string_equal(doc_text(row, "finding.cause"), doc_text(first, "cause"));
            assert_string_equal(doc_text(row, "finding.summary"), doc_text(first, "summary"));
            strings_add_once(test_arena(), &causes, doc_text(first, "cause"));
        }
        source_close(source);
    }
    assert_true(causes.count >= 10);
}

#define A_MONTH_AGO(time) "'2026-02-08T" time ":00Z'"
#define OLD_METADATA "name: old, namespace: lab, creationTimestamp: " A_MONTH_AGO("08:00")

static void every_list_tells_ages_by_the_time_of_the_dump(void **state)
{
    static const char *const lines[] = { "trouble list",       "workload list",
                                         "pod list",           "event list",
                                         "image list -o wide", "profile list -o wide" };
    const char *dump = yaml_file(
        node_yaml("a", 1, "",
                  "conditions: [{type: Ready, status: 'True', lastHeartbeatTime: " A_MONTH_AGO(
                      "08:55") "}]"),
        "{apiVersion: batch/v1, kind: Job, metadata: {name: newest, "
        "creationTimestamp: " A_MONTH_AGO("09:00") "}}",
        "{apiVersion: v1, kind: Pod, metadata: {" OLD_METADATA "}, status: {phase: Succeeded}}",
        "{apiVersion: v1, kind: Event, metadata: {" OLD_METADATA "}}",
        "{apiVersion: kueue.x-k8s.io/v1beta1, kind: Workload, metadata: {" OLD_METADATA "}}",
        "{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {" OLD_METADATA
        ", labels: {opendatahub.io/notebook-image: 'true'}}}",
        "{apiVersion: dashboard.opendatahub.io/v1, kind: AcceleratorProfile, metadata: {name: old, "
        "annotations: {opendatahub.io/modified-date: " A_MONTH_AGO("08:00") "}}}");

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *words =
            squeezed(test_arena(), expect(0, gpuadm("--from %s %s", dump, lines[i])).out);

        assert_contains(text_of("%s ", words), " 1h ");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(no_stuck_pod_of_a_large_cluster_is_left_out),
        TEST(no_stuck_pod_of_a_large_cluster_gets_a_guessed_cause),
        TEST(trouble_list_and_why_agree),
        TEST(every_list_tells_ages_by_the_time_of_the_dump),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
