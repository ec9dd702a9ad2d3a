/* Where the scheduler's configuration comes from, and what it reaches. */
#include "tests/support/fixtures.h"

#define CONFIG "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
#define STRATEGY(text)                                                                             \
    "profiles:\n- pluginConfig:\n  - name: NodeResourcesFit\n    args:\n      "                    \
    "scoringStrategy: " text "\n"
#define PACKS CONFIG STRATEGY("{type: MostAllocated}")

/* Of a and b, the default scheduler prefers b, which is empty. */
static const char *cluster(const char *more)
{
    return yaml_file(node_yaml("a", 4, "", ""), node_yaml("b", 4, "", ""),
                     node_yaml("c", 4, "", ""),
                     running_yaml("big", "a", "cpu: 8, memory: 32Gi, " GPU ": 1", ""),
                     running_yaml("small", "c", "cpu: 1, memory: 4Gi, " GPU ": 1", ""), more);
}

static const char *with_config(const char *text)
{
    return text_of("--scheduler-config %s", sandbox_file("scheduler.yaml", text));
}

static const char *moves_to(const char *more, const char *flags)
{
    return doc_text(
        expect_json(0, gpuadm("--from %s simulate drain c -o json %s", cluster(more), flags)),
        "pods[0].to");
}

static const char *openshift(const char *profile)
{
    return text_of("{apiVersion: config.openshift.io/v1, kind: Scheduler, metadata: {name: "
                   "cluster}, spec: {profile: %s}}",
                   profile);
}

static void the_option_wins_over_the_setting_and_that_over_openshift(void **state)
{
    assert_string_equal(moves_to("", ""), "b");
    assert_string_equal(moves_to("", with_config(PACKS)), "a");
    assert_string_equal(moves_to(openshift("HighNodeUtilization"), ""), "a");
    assert_string_equal(moves_to(openshift("LowNodeUtilization"), ""), "b");
    sandbox_file("config/gpuadm/default.yaml", CONFIG);
    sandbox_file("config/gpuadm/settings.yaml", "scheduler-config: default.yaml\n");
    assert_string_equal(moves_to(openshift("HighNodeUtilization"), ""), "b");
    assert_string_equal(moves_to("", with_config(PACKS)), "a");
}

static void the_impact_of_a_change_follows_it(void **state)
{
    assert_contains(expect(0, gpuadm("--from %s node drain c --dry-run", cluster(""))).out,
                    "moves to b");
    assert_contains(
        expect(0, gpuadm("--from %s node drain c --dry-run %s", cluster(""), with_config(PACKS)))
            .out,
        "moves to a");
}

static void a_config_map_and_a_file_from_windows_are_read(void **state)
{
    string_list lines = strings_split(test_arena(), PACKS, '\n');

    assert_string_equal(
        moves_to("", with_config(text_of("\xef\xbb\xbf---\r\n%s",
                                         strings_join(test_arena(), &lines, "\r\n")))),
        "a");
    assert_string_equal(
        moves_to("", with_config(text_of("kind: ConfigMap\ndata:\n  config.yaml: |\n    %s",
                                         strings_join(test_arena(), &lines, "\n    ")))),
        "a");
}

static json_t *fit(const char *more, const char *scheduler, const char *flags)
{
    const char *pod =
        pod_yaml("p", NULL, spec_yaml("cpu: 1", text_of("schedulerName: %s", scheduler)), "");

    return expect_json(
        0, gpuadm("--from %s simulate fit -f %s -o json %s", cluster(more), yaml_file(pod), flags));
}

static void each_pod_gets_the_profile_of_its_scheduler(void **state)
{
    const char *flags =
        with_config(PACKS "  schedulerName: packer\n- schedulerName: default-scheduler\n");

    assert_json(doc_at(fit("", "packer", flags), "best"), "[a]");
    assert_json(doc_at(fit("", "packer", flags), "notModelled"), "[]");
    assert_json(doc_at(fit("", "default-scheduler", flags), "best"), "[b]");
    assert_json(doc_at(fit(openshift("NoScoring"), "default-scheduler", ""), "best"), "[a, b, c]");
}

static void what_it_sets_beyond_scores_is_named(void **state)
{
    static const char *const cases[][2] = {
        { "extenders: [{urlPrefix: x}]", "its extenders" },
        { "percentageOfNodesToScore: 10", "percentageOfNodesToScore" },
        { "profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}}}]",
          "the plugin Coscheduling" },
        { "profiles: [{plugins: {filter: {disabled: [{name: TaintToleration}]}}}]",
          "plugins.filter disables TaintToleration" },
        { "profiles: [{pluginConfig: [{name: InterPodAffinity, args: {hardPodAffinityWeight: "
          "9}}]}]",
          "hardPodAffinityWeight of InterPodAffinity" },
        { "profiles: [{schedulerName: other}]", "has no profile for it" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            doc_text(fit("", "default-scheduler", with_config(text_of(CONFIG "%s", cases[i][0]))),
                     "notModelled[0]"),
            cases[i][1]);
    assert_contains(doc_text(fit(openshift("Future"), "default-scheduler", ""), "notModelled[0]"),
                    "Future");
}

static void a_fault_is_named_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        { "# packs\n---\n" CONFIG STRATEGY("{type: mostAllocated}"),
          "scheduler.yaml:9: profiles[0].pluginConfig[0].args.scoringStrategy.type: must be" },
        { CONFIG STRATEGY("{type: RequestedToCapacityRatio}"), "at least one point" },
        { CONFIG STRATEGY("{type: MostAllocated, resources: [{name: cpu, weight: 101}]}"),
          "from 0 to 100" },
        { CONFIG "profile: []", "scheduler.yaml:3: profile: there is no field" },
        { "kind: Pod", "must be KubeSchedulerConfiguration" },
        { "", "must be KubeSchedulerConfiguration" },
        { CONFIG "profiles: [", "scheduler.yaml:" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(expect(2, gpuadm("--demo simulate room %s", with_config(cases[i][0]))).err,
                        cases[i][1]);
}

static void packing_counts_the_whole_nodes_that_it_would_free(void **state)
{
    const json_t *answer =
        expect_json(0, gpuadm("--from %s simulate packing -o json", cluster("")));
    const char *flags = with_config(doc_dump(test_arena(), doc_at(answer, "config")));

    assert_json(doc_at(answer, "freeNow"), "1");
    assert_json(doc_at(answer, "freeAsConfigured"), "1");
    assert_json(doc_at(answer, "freePacked"), "2");
    answer = expect_json(0, gpuadm("--from %s simulate packing -o json %s", cluster(""), flags));
    assert_json(doc_at(answer, "freeAsConfigured"), "2");
    /* Together they need more than one node has. */
    answer = expect_json(0, gpuadm("--from %s simulate packing -o json",
                                   cluster(running_yaml("more", "c", GPU ": 3", ""))));
    assert_json(doc_at(answer, "gain"), "0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_option_wins_over_the_setting_and_that_over_openshift),
        TEST(the_impact_of_a_change_follows_it),
        TEST(a_config_map_and_a_file_from_windows_are_read),
        TEST(each_pod_gets_the_profile_of_its_scheduler),
        TEST(what_it_sets_beyond_scores_is_named),
        TEST(packing_counts_the_whole_nodes_that_it_would_free),
        TEST(a_fault_is_named_with_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
