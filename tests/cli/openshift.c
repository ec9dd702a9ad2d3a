/* OpenShift's own admission, on files. Its rules are from its source; no OpenShift has run them. */
#include "tests/support/diagnosis.h"
#include "tests/support/queues.h"

#include "core/sim/admission/scc.h"

#define SCHEDULER(spec)                                                                            \
    "{apiVersion: config.openshift.io/v1, kind: Scheduler, metadata: {name: cluster}, spec: "      \
    "{" spec "}}"
#define GENERAL SCHEDULER("defaultNodeSelector: pool=general")
#define PROJECT(name, metadata)                                                                    \
    "{apiVersion: v1, kind: Namespace, metadata: {name: " name ", " metadata "}}"
#define OWN_SELECTOR(text) "annotations: {openshift.io/node-selector: '" text "'}"
#define SHARED_QUOTA(selector, gpus, more)                                                         \
    "{apiVersion: quota.openshift.io/v1, kind: ClusterResourceQuota, metadata: {name: team}, "     \
    "spec: {selector: {" selector "}, quota: {hard: {requests." GPU ": " gpus "}}}, " more "}"
#define BY_TEAM "labels: {matchLabels: {team: a}}"
#define IN_TEAM "labels: {team: a}"

static const char *cluster_with(const char *const *objects)
{
    string_list list = strings_of(test_arena(), objects);

    return yaml_file(
        "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {pool: gpu}}, spec: {taints: "
        "[{key: cards, effect: NoSchedule}]}, status: {capacity: {cpu: 16, memory: 64Gi, pods: "
        "99, " GPU ": 8}}}",
        "{apiVersion: dashboard.opendatahub.io/v1, kind: AcceleratorProfile, metadata: {name: "
        "card, namespace: redhat-ods-applications}, spec: {displayName: Card, enabled: true, "
        "identifier: " GPU ", tolerations: [{key: cards, operator: Exists}]}}",
        "{apiVersion: v1, kind: Pod, metadata: {name: held, namespace: other}, spec: {nodeName: a, "
        "containers: [{name: c, resources: {limits: {" GPU ": 2}}}]}, status: {phase: Running}}",
        strings_join(test_arena(), &list, "\n---\n"));
}
#define CLUSTER(...) cluster_with((const char *[]){ __VA_ARGS__, NULL })

static const char *job(int pods, const char *spec)
{
    return object_yaml(
        "batch/v1", "Job", "train",
        text_of("spec: {parallelism: %d, " TEMPLATE("tolerations: [{operator: Exists}], %s") "}",
                pods, spec));
}

static json_t *ask(int status, const char *cluster, const char *line)
{
    return expect_json(status, gpuadm("--from %s %s -o json", cluster, line));
}

static int64_t room(const char *cluster)
{
    return doc_integer(
        parsed(gpuadm("--from %s simulate fit --profile card -n lab -o json", cluster).out),
        "capacity", -1);
}

static const char *not_modelled(const json_t *answer)
{
    return doc_dump(test_arena(), doc_at(answer, "notModelled"));
}

static void every_answer_follows_the_default_node_selector(void **state)
{
    const char *cluster = CLUSTER(GENERAL, PROJECT("lab", ""), job(1, ""));
    const char *snapshot =
        sandbox_file("snapshot.json", expect(0, gpuadm("--from %s snapshot", cluster)).out);
    const json_t *profile = doc_at(ask(0, cluster, "profile list"), "items[0]");

    assert_int_equal(room(cluster), 0);
    assert_int_equal(room(snapshot), 0);
    assert_json(doc_at(profile, "eligibleNodes"), "0");
    assert_json(doc_at(profile, "capacity"), "0");
    assert_contains(doc_text(ask(3, cluster, "audit"), "findings[0].summary"),
                    "default node selector pool=general");
    assert_contains(root_cause(cluster, "job/train", "selector-mismatch"),
                    "cluster's default node selector adds pool=general");
    assert_contains(doc_text(ask(3, CLUSTER(GENERAL, job(1, "nodeSelector: {pool: gpu},")),
                                 "simulate fit job/train -n lab"),
                             "findings[0].summary"),
                    "conflicts with pool=general of the cluster's default");
}

static void a_projects_own_selector_replaces_the_default(void **state)
{
    const char *exempt = CLUSTER(GENERAL, PROJECT("lab", OWN_SELECTOR("")));

    assert_int_equal(room(exempt), 6);
    assert_int_equal(
        room(CLUSTER(GENERAL,
                     PROJECT("lab", "annotations: {scheduler.alpha.kubernetes.io/node-selector: "
                                    "pool=gpu, openshift.io/node-selector: pool=none}"))),
        6);
    expect(0, gpuadm("--from %s audit", exempt));
    assert_contains(expect(0, gpuadm("--from %s profile show card", exempt)).out,
                    "can run only in lab");
    expect(3,
           gpuadm("--from %s audit", CLUSTER(GENERAL, PROJECT("openshift-dns", OWN_SELECTOR("")))));
    assert_contains(expect(3, gpuadm("--from %s toleration remove card 1 --dry-run", exempt)).out,
                    "does not tolerate");
    assert_contains(expect(0, gpuadm("--from %s node label a pool=other --dry-run",
                                     CLUSTER(GENERAL, PROJECT("lab", OWN_SELECTOR("pool=gpu")),
                                             PROJECT("free", OWN_SELECTOR("")))))
                        .out,
                    "In project lab");
    assert_contains(expect(3, gpuadm("--from %s apply -f %s --dry-run", exempt,
                                     yaml_file(PROJECT("lab", OWN_SELECTOR("pool=general")))))
                        .out,
                    "In project lab");
}

static void the_default_selector_counts_in_a_change_of_labels(void **state)
{
    const char *line = "node label a pool=other --dry-run";

    expect(0, gpuadm("--from %s %s", CLUSTER(PROJECT("lab", ""), job(1, "")), line));
    assert_contains(expect(3, gpuadm("--from %s %s",
                                     CLUSTER(SCHEDULER("defaultNodeSelector: pool=gpu"),
                                             PROJECT("lab", ""), job(1, "")),
                                     line))
                        .out,
                    "Job lab/train");
}

static void a_cluster_quota_counts_the_projects_that_it_selects(void **state)
{
    static const struct {
        const char *quota, *lab, *other;
        int64_t room;
    } cases[] = {
        { SHARED_QUOTA(BY_TEAM, "3", ""), PROJECT("lab", IN_TEAM), PROJECT("other", IN_TEAM), 1 },
        { SHARED_QUOTA(BY_TEAM, "3", ""), PROJECT("lab", IN_TEAM), PROJECT("other", ""), 3 },
        { SHARED_QUOTA(BY_TEAM, "3", ""), PROJECT("lab", ""), PROJECT("other", IN_TEAM), 6 },
        { SHARED_QUOTA("labels: null, annotations: {openshift.io/requester: ann}", "4", ""),
          PROJECT("lab", "annotations: {openshift.io/requester: ann}"), PROJECT("other", ""), 4 },
        { SHARED_QUOTA(BY_TEAM ", annotations: {openshift.io/requester: ann}", "4", ""),
          PROJECT("lab", IN_TEAM), PROJECT("other", ""), 6 },
        { SHARED_QUOTA(BY_TEAM, "5",
                       "status: {total: {used: {requests." GPU
                       ": '3'}}, namespaces: [{namespace: lab}]}"),
          "", PROJECT("other", ""), 2 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(room(CLUSTER(cases[i].quota, cases[i].lab, cases[i].other)),
                         cases[i].room);
}

static void a_cluster_quota_is_explained_and_can_be_raised(void **state)
{
    const char *cluster = CLUSTER(SHARED_QUOTA(BY_TEAM, "3", ""), PROJECT("lab", IN_TEAM),
                                  PROJECT("other", IN_TEAM), job(2, ""));
    const char *why = root_cause(cluster, "job/train", "resource-quota");

    assert_contains(why, "ClusterResourceQuota team allows 3 and 2 are in use");
    assert_contains(why, "held");
    assert_contains(
        doc_text(ask(0, cluster, "unblock job/train -n lab --dry-run"), "options[0].summary"),
        "raise ClusterResourceQuota team to requests." GPU "=4");
    assert_contains(
        expect(3,
               gpuadm("--from %s queue set-quota clusterquota/team " GPU "=1 --dry-run", cluster))
            .out,
        "and 2 are in use");
    assert_json(doc_at(ask(0, cluster, "top"), "projects[0].quotaFrom"),
                "ClusterResourceQuota team");
    assert_contains(not_modelled(ask(0, cluster, "simulate fit --profile card")),
                    "no project is named");
    assert_int_equal(
        room(sandbox_file("snapshot.json", expect(0, gpuadm("--from %s snapshot", cluster)).out)),
        1);
    assert_contains(expect(2, gpuadm("--from %s apply -f %s --dry-run", cluster,
                                     yaml_file(SHARED_QUOTA("", "3", ""))))
                        .err,
                    "spec.selector");
}

static void another_scheduler_profile_is_named(void **state)
{
    const char *other = CLUSTER(SCHEDULER("profile: Future"), node_yaml("b", 4, "", ""),
                                running_yaml("p", "b", "cpu: 1", ""));

    assert_contains(not_modelled(ask(0, other, "simulate fit --profile card")),
                    "scheduler profile Future");
    assert_contains(not_modelled(ask(3, other, "simulate drain b")), "Future");
    assert_string_equal(not_modelled(ask(0, CLUSTER(SCHEDULER("profile: LowNodeUtilization")),
                                         "simulate fit --profile card")),
                        "[]");
}

static void an_scc_is_named_only_where_the_default_one_refuses(void **state)
{
    static const char *const cases[][2] = {
        { "securityContext: {runAsUser: 0},",
          "service account default may use an SCC that allows runAsUser 0" },
        { "serviceAccountName: tool, hostNetwork: true, volumes: [{name: v, hostPath: {path: /}}],",
          "tool may use an SCC that allows hostNetwork and a volume of type hostPath" },
        { "securityContext: {runAsUser: 1000650009, fsGroup: 1000650000},", "[]" },
        { "", "[]" },
    };
    const char *project =
        PROJECT("lab", "annotations: {openshift.io/sa.scc.uid-range: 1000650000/10000}");

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(not_modelled(ask(0, CLUSTER(project, job(1, cases[i][0])),
                                         "simulate fit job/train -n lab")),
                        cases[i][1]);
    assert_string_equal(
        not_modelled(ask(0, CLUSTER(job(1, cases[0][0])), "simulate fit job/train -n lab")), "[]");
    assert_contains(
        root_cause(
            CLUSTER(job(1, ""),
                    event_yaml("Job", "train", "FailedCreate",
                               "unable to validate against any security context constraint")),
            "job/train", "pod-refused"),
        "add-scc-to-user");
}

static void a_dry_run_counts_only_if_the_service_account_had_the_scc(void **state)
{
    const json_t *written = parsed("{spec: {hostPID: true}}");
    json_t *stored = parsed("{metadata: {annotations: {openshift.io/scc: privileged}}}");
    const struct cluster nothing = { 0 };

    doc_set(stored, SCC_SUBJECT, json_string("user"));
    assert_contains(scc_note(test_arena(), &nothing, written, stored), "proves nothing");
    doc_set(stored, SCC_SUBJECT, json_string("serviceaccount"));
    assert_null(scc_note(test_arena(), &nothing, written, stored));
}

static void an_image_stream_has_one_separator_at_a_time(void **state)
{
    assert_contains(
        expect(2, gpuadm("--demo image import a.example/b:1 --display-name B --name a--b")).err,
        "two dashes");
}

static void all_that_a_queue_does_not_cover_is_named(void **state)
{
    const char *wanting = yaml_file(object_yaml(
        "batch/v1", "Job", "j",
        text_of("spec: {template: {spec: {%s}}}", spec_yaml("cpu: 1, memory: 1Gi", ""))));

    assert_contains(expect(3, gpuadm("--from %s simulate admit -f %s --queue main -n lab",
                                     CLUSTER(QUEUES("")), wanting))
                        .out,
                    "asks for memory and cpu, for which");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_answer_follows_the_default_node_selector),
        TEST(a_projects_own_selector_replaces_the_default),
        TEST(the_default_selector_counts_in_a_change_of_labels),
        TEST(a_cluster_quota_counts_the_projects_that_it_selects),
        TEST(a_cluster_quota_is_explained_and_can_be_raised),
        TEST(another_scheduler_profile_is_named),
        TEST(an_scc_is_named_only_where_the_default_one_refuses),
        TEST(a_dry_run_counts_only_if_the_service_account_had_the_scc),
        TEST(an_image_stream_has_one_separator_at_a_time),
        TEST(all_that_a_queue_does_not_cover_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
