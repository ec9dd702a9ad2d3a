/*
 * Random changes to random small clusters: what the review foretells, against what the real
 * scheduler and controllers then do. Many clusters share one control plane, each with a namespace
 * and nodes of its own, since a Job waits ten seconds before it replaces a pod. CLUSTERS=300 asks
 * for a longer run.
 */
#include "tests/support/control_plane.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/buf.h"
#include "core/base/clock.h"
#include "core/base/numbers.h"

enum { USUAL_CLUSTERS = 16, MOST_AT_ONCE = 40, QUIET_MS = 4000, DEADLINE_MS = 90 * 1000 };

enum change { TAINT_EVICTING, TAINT, DRAIN, UNCORDON, CHANGE_COUNT };
enum harm { EVICTED, FAILED, STRANDED, DAEMON_LOST, HANGS, HARM_COUNT };

static const char *const harm_causes[] = { "would-evict", "would-fail", "unplaceable",
                                           "daemonset-excluded", "disruption-budget" };

/* What runs in a cluster. */
struct census {
    json_t *pods; /* those that have not ended */
    int64_t wanted, pending, undecided, failed_jobs;
};

struct trial {
    const char *name; /* of its namespace; its nodes are NAME-0 and so on */
    enum change change;
    const char *node, *objects;
    struct census before;
    json_t *review;
};

typedef VEC(struct trial) trial_list;

static const char *random_spec(const char *name, bool is_daemon)
{
    const char *pool = ONE_OF("", "", "pool: a", "pool: b");
    const char *toleration = ONE_OF("", "", "", "{key: k, operator: Exists}");
    const char *priority = ONE_OF("", "", "", "priorityClassName: high,");
    const char *volumes = ONE_OF("", "", "", "", "", "volumes: [{name: work, emptyDir: {}}],");
    const char *limits = ONE_OF(GPU ": 1", GPU ": 1", GPU ": 2");

    return spec_yaml(is_daemon ? "" : limits,
                     text_of("%s %s nodeSelector: {trial: %s, %s}, tolerations: [%s]",
                             is_daemon ? "" : priority, is_daemon ? "" : volumes, name, pool,
                             toleration));
}

static void add_object(struct buf *yaml, const char *api, const char *kind, const char *namespace,
                       const char *name, const char *spec)
{
    buf_printf(yaml,
               "---\n{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s}, spec: {%s}}\n",
               api, kind, name, namespace, spec);
}

static void add_workload(struct buf *yaml, const char *namespace, const char *name)
{
    size_t sort = random_below(10), count = 1 + random_below(3);
    const char *spec = random_spec(namespace, sort == 9);
    const char *selected = text_of("selector: {matchLabels: {app: %s}}", name);
    const char *template =
        text_of("%s, template: {metadata: {labels: {app: %s}}, spec: {%s}}", selected, name, spec);
    const char *limit = ONE_OF("0", "1", "6");
    const char *policy = ONE_OF("", "",
                                "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: "
                                "[{type: DisruptionTarget}]}]},",
                                "podFailurePolicy: {rules: [{action: FailJob, onExitCodes: "
                                "{operator: NotIn, values: [1]}}]},");

    if (sort < 5)
        add_object(yaml, "apps/v1", "Deployment", namespace, name,
                   text_of("replicas: %zu, %s", count, template));
    else if (sort < 8)
        add_object(yaml, "batch/v1", "Job", namespace, name,
                   text_of("parallelism: %zu, backoffLimit: %s, %s template: {spec: "
                           "{restartPolicy: Never, %s}}",
                           min_size(count, 2), limit, policy, spec));
    else if (sort == 8)
        add_object(yaml, "v1", "Pod", namespace, name, spec);
    else
        add_object(yaml, "apps/v1", "DaemonSet", namespace, name, template);
    if (sort < 2)
        add_object(yaml, "policy/v1", "PodDisruptionBudget", namespace, name,
                   text_of("maxUnavailable: %zu, %s", random_below(2), selected));
}

static struct trial random_trial(size_t number, struct buf *nodes)
{
    struct trial trial = { text_of("t%zu", number), (enum change)random_below(CHANGE_COUNT) };
    struct buf yaml = { 0 };

    trial.node = text_of("%s-0", trial.name);
    buf_printf(nodes, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n", trial.name);
    for (size_t i = 0, count = 2 + random_below(3); i < count; i++) {
        const char *pool = ONE_OF("a", "b");

        buf_printf(nodes,
                   "---\n{apiVersion: v1, kind: Node, metadata: {name: %s-%zu, labels: {trial: %s, "
                   "pool: %s}}, status: {capacity: {cpu: 8, memory: 8Gi, pods: 20, " GPU
                   ": %s}, conditions: [{type: Ready, status: 'True'}]}}\n",
                   trial.name, i, trial.name, pool, ONE_OF("2", "4"));
    }
    for (size_t i = 0, count = 2 + random_below(3); i < count; i++)
        add_workload(&yaml, trial.name, text_of("w%zu", i));
    trial.objects = buf_finish(&yaml, test_arena());
    return trial;
}

static bool is_scheduled_false(const json_t *pod)
{
    return streq(
        doc_text(doc_find(doc_at(pod, "status.conditions"), "type", "PodScheduled"), "status"),
        "False");
}

static struct census census_of(const json_t *world, const char *namespace)
{
    struct census census = { arena_json(test_arena(), json_array()) };

    doc_each(item, doc_at(world, "items")) {
        const char *kind = doc_text(item, "kind"), *phase = doc_text(item, "status.phase");

        if (!streq(doc_text(item, "metadata.namespace"), namespace))
            continue;
        if (streq(kind, "Job") &&
            doc_find(doc_at(item, "status.conditions"), "type", "FailureTarget"))
            census.failed_jobs++;
        else if (streq(kind, "DaemonSet"))
            census.wanted += doc_integer(item, "status.desiredNumberScheduled", 0) +
                             doc_integer(item, "status.numberMisscheduled", 0);
        else if (!streq(kind, "Pod"))
            census.wanted +=
                doc_integer(item, streq(kind, "Job") ? "spec.parallelism" : "spec.replicas", 0);
        else if (doc_at(item, "metadata.deletionTimestamp"))
            census.undecided++;
        else if (!streq(phase, "Failed"))
            json_array_append(census.pods, item);
    }
    doc_each(pod, census.pods) {
        census.wanted += !doc_at(pod, "metadata.ownerReferences");
        census.pending += !doc_at(pod, "spec.nodeName");
        census.undecided += streq(doc_text(pod, "status.phase"), "Pending") &&
                            (doc_at(pod, "spec.nodeName") || !is_scheduled_false(pod) ||
                             doc_at(pod, "status.nominatedNodeName"));
    }
    return census;
}

static bool is_of(const json_t *pod, const char *kind)
{
    return streq(doc_text(pod, "metadata.ownerReferences[0].kind"), kind);
}

static bool is_on(const json_t *pod, const char *node)
{
    return streq(doc_text(pod, "spec.nodeName"), node);
}

/* Whether a pod that ran when the change was made is still there. */
static bool remains(const struct census *now, const json_t *pod)
{
    return doc_find(now->pods, "metadata.uid", doc_text(pod, "metadata.uid")) != NULL;
}

/* Asks for each eviction that a drain still waits for. Returns how many those are. */
static size_t evict(const struct trial *trial, const struct census *now, bool asks)
{
    size_t left = 0;

    doc_each(pod, trial->change == DRAIN ? trial->before.pods : NULL) {
        const char *name = doc_text(pod, "metadata.name");

        if (!is_on(pod, trial->node) || is_of(pod, "DaemonSet") || !remains(now, pod))
            continue;
        left++;
        if (asks)
            run_program(text_of("{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", "
                                "\"metadata\": {\"name\": \"%s\"}}",
                                name),
                        "kubectl create --raw /api/v1/namespaces/%s/pods/%s/eviction -f -",
                        trial->name, name);
    }
    return left;
}

/* Waits until every controller has its pods, each is placed or refused, and nothing has changed for
 * a while. */
static json_t *settle(const trial_list *trials, bool drains)
{
    int64_t start = clock_ticks(), changed = start;
    const char *last = "";

    for (;;) {
        json_t *world = kubectl_json("get -A pods,jobs,deployments,daemonsets");
        struct buf state = { 0 };
        bool complete = true;

        vec_each(trial, trials) {
            struct census census = census_of(world, trial->name);

            complete &=
                census.undecided == 0 && census.wanted == (int64_t)json_array_size(census.pods);
            doc_each(pod, census.pods)
                buf_printf(&state, "%s%s", doc_text(pod, "metadata.uid"),
                           doc_text(pod, "spec.nodeName"));
            if (drains)
                evict(trial, &census, true);
        }
        if (!complete || !streq(last, buf_text(&state)))
            changed = clock_ticks();
        last = buf_finish(&state, test_arena());
        if (clock_ticks() - changed > QUIET_MS)
            return world;
        if (clock_ticks() - start > DEADLINE_MS)
            fail_test("the controllers did not settle:\n%s", kubectl("get -A pods,jobs -o wide"));
        sleep(1);
    }
}

static void predict_and_commit(struct trial *trial)
{
    static const char *const lines[] = { "node taint %s k:NoExecute --force",
                                         "node taint %s k:NoSchedule --force", "simulate drain %s",
                                         "node uncordon %s --force" };
    const char *line = lines[trial->change], *slot = strstr(line, "%s");
    struct run run = gpuadm("%.*s%s%s -o json", (int)(slot - line), line, trial->node, slot + 2);

    if (run.status != 0 && (run.status != 3 || trial->change != DRAIN))
        fail_test("%s: %s", trial->name, run.err);
    trial->review = parsed(run.out);
    if (trial->change == DRAIN)
        kubectl("cordon %s", trial->node);
    /* What a taint that evicts nothing does shows when the pods are next restarted. */
    doc_each(pod, trial->change == TAINT ? trial->before.pods : NULL)
        if (is_on(pod, trial->node) && (is_of(pod, "ReplicaSet") || is_of(pod, "DaemonSet")))
            kubectl("delete pod -n %s %s --wait=false", trial->name,
                    doc_text(pod, "metadata.name"));
}

static size_t count_daemons(const struct census *census)
{
    size_t count = 0;

    doc_each(pod, census->pods)
        count += is_of(pod, "DaemonSet");
    return count;
}

static void observe(const struct trial *trial, const struct census *now, bool harms[HARM_COUNT])
{
    doc_each(pod, trial->before.pods) {
        bool on_purpose =
            is_on(pod, trial->node) && (trial->change == TAINT || trial->change == DRAIN);
        bool goes_with_job = is_of(pod, "Job") && now->failed_jobs > trial->before.failed_jobs;

        if (remains(now, pod) || !doc_at(pod, "spec.nodeName"))
            continue;
        harms[EVICTED] |= !on_purpose && (!goes_with_job || is_on(pod, trial->node) ||
                                          doc_find(doc_at(trial->review, "findings"), "target.name",
                                                   doc_text(pod, "metadata.name")));
        harms[FAILED] |= is_of(pod, "") ||
                         (doc_at(pod, "spec.volumes") && !(on_purpose && trial->change == TAINT));
    }
    doc_each(pod, now->pods)
        harms[STRANDED] |= !doc_at(pod, "spec.nodeName") && !remains(&trial->before, pod);
    harms[FAILED] |= now->failed_jobs > trial->before.failed_jobs;
    harms[DAEMON_LOST] = count_daemons(now) < count_daemons(&trial->before);
    harms[HANGS] = evict(trial, now, false) > 0;
}

struct score {
    size_t clusters, harmed, missed, errors, false_errors;
};

/* An error about what "may" happen, or about a start that this test does not bring about, claims
 * nothing that can be seen here. */
static bool claims(const struct trial *trial, const json_t *finding)
{
    const char *summary = doc_text(finding, "summary");

    return streq(doc_text(finding, "severity"), "error") && !strstr(summary, " may ") &&
           !strstr(doc_text(finding, "evidence[0]"), "That depends") &&
           !strstr(summary, "would find no") &&
           (trial->change == DRAIN || !streq(doc_text(finding, "cause"), harm_causes[HANGS]));
}

static void judge(const struct trial *trial, const json_t *world, struct score *score)
{
    struct census now = census_of(world, trial->name);
    bool harms[HARM_COUNT] = { 0 }, harmed = false;

    observe(trial, &now, harms);
    for (enum harm harm = 0; harm < HARM_COUNT; harm++) {
        bool announced = false, claimed = false;

        doc_each(finding, doc_at(trial->review, "findings")) {
            if (!streq(doc_text(finding, "cause"), harm_causes[harm]))
                continue;
            announced = true;
            claimed |= claims(trial, finding);
        }
        /* A restart was the test's own doing, and so is whatever its replacement preempts. */
        if (trial->change == TAINT && harm <= FAILED)
            harms[harm] = false;
        /* A drain that hangs never gets to the rest. */
        claimed &= !harms[HANGS] || harm == HANGS;
        harmed |= harms[harm];
        score->errors += claimed;
        score->missed += harms[harm] && !announced;
        score->false_errors += claimed && !harms[harm];
        if (harms[harm] ? !announced : claimed)
            fprintf(stderr, "%s: %s %s\n%s\n%s%s\n", trial->name, harm_causes[harm],
                    claimed ? "did not come true" : "was not announced",
                    doc_dump(test_arena(), doc_at(trial->review, "findings")), trial->objects,
                    kubectl("get pods,jobs -o wide -n %s", trial->name));
    }
    score->clusters++;
    score->harmed += harmed;
}

static void run_trials(size_t count, struct score *score)
{
    struct buf nodes = { 0 }, objects = { 0 };
    trial_list trials = { 0 };
    const json_t *world;

    for (size_t i = 0; i < count; i++)
        vec_push(test_arena(), &trials, random_trial(score->clusters + i, &nodes));
    kubectl("create --validate=false -f %s",
            sandbox_file("nodes.yaml", buf_finish(&nodes, test_arena())));
    vec_each(trial, &trials)
        buf_puts(&objects, trial->objects);
    kubectl("create --validate=false -f %s",
            sandbox_file("objects.yaml", buf_finish(&objects, test_arena())));
    settle(&trials, false);
    /* An important pod that waits for a cordoned node, which others have filled. */
    vec_each(trial, &trials) {
        if (trial->change != UNCORDON)
            continue;
        kubectl("cordon %s", trial->node);
        add_object(&objects, "v1", "Pod", trial->name, "late", random_spec(trial->name, false));
    }
    if (objects.length > 0)
        kubectl("create --validate=false -f %s",
                sandbox_file("late.yaml", buf_finish(&objects, test_arena())));
    world = settle(&trials, false);
    vec_each(trial, &trials) {
        trial->before = census_of(world, trial->name);
        predict_and_commit(trial);
    }
    world = settle(&trials, true);
    vec_each(trial, &trials)
        judge(trial, world, score);
    kubectl("delete -A --all deployments,jobs,daemonsets,pdb --wait=false");
    kubectl("delete -A --all pods --force --wait=false");
    kubectl("delete --all nodes --wait=false");
}

static void the_review_foretells_what_the_controllers_do(void **state)
{
    size_t wanted = clusters_to_try(USUAL_CLUSTERS);
    struct score score = { 0 };

    kubectl("create priorityclass high --value 100");
    while (score.clusters < wanted)
        run_trials(min_size(MOST_AT_ONCE, wanted - score.clusters), &score);
    printf("%zu clusters: %zu harmed, %zu harms not announced; %zu errors, %zu of them untrue\n",
           score.clusters, score.harmed, score.missed, score.errors, score.false_errors);
    assert_int_equal(score.missed + score.false_errors, 0);
    assert_true(score.harmed >= score.clusters / 5 && score.harmed < score.clusters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(the_review_foretells_what_the_controllers_do),
    };

    return cmocka_run_group_tests(tests, controllers_up, control_plane_down);
}
