/* `node share`, `simulate share` and their audit, on files and on the demo. */
#include "tests/support/fixtures.h"

#include "core/base/file.h"

#define A100 "NVIDIA-A100-SXM4-80GB"
#define NV "nvidia.com/"
#define WHOLE(product, memory)                                                                     \
    NV "gpu.product: " product ", " NV "gpu.count: '2', " NV "gpu.memory: '" memory "'"
#define TWO_A100 WHOLE(A100, "81920") ", " NV "mig.capable: 'true'"
#define TWO_L4 WHOLE("NVIDIA-L4", "23034") ", " NV "mig.capable: 'false'"
#define CUSTOM "migManager: {config: {name: layouts}}"
#define KEYS "devicePlugin: {config: {name: keys}}"
#define FORCE " --force -o json"

static const char *gpu_node(const char *name, const char *labels, const char *devices)
{
    return text_of("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}}, status: "
                   "{capacity: {cpu: '16', memory: 64Gi, pods: '110', %s}}}",
                   name, labels, devices);
}

static const char *a100(const char *name)
{
    return gpu_node(name, TWO_A100, GPU ": '2'");
}

static const char *policy(const char *strategy, const char *more)
{
    return text_of("{apiVersion: nvidia.com/v1, kind: ClusterPolicy, metadata: {name: p}, spec: "
                   "{mig: {strategy: %s}, %s}, status: {namespace: lab}}",
                   strategy, more);
}

static const char *config(const char *name, const char *key, const char *text)
{
    return object_yaml("v1", "ConfigMap", name, text_of("data: {%s: \"%s\"}", key, text));
}

static const char *layouts(const char *by_name)
{
    return config("layouts", "config.yaml", text_of("{version: v1, mig-configs: {%s}}", by_name));
}

static const char *sliced(const char *key, int replicas)
{
    return config("keys", key,
                  text_of("{version: v1, flags: {failOnInitError: false}, sharing: {timeSlicing: "
                          "{resources: [{name: " GPU ", replicas: %d}]}}}",
                          replicas));
}

static json_t *preview(const char *cluster, const char *line)
{
    return expect_json(0, gpuadm("--from %s node share %s --dry-run" FORCE, cluster, line));
}

static const char *summaries(const json_t *result, const char *cause)
{
    string_list found = { 0 };

    doc_each(finding, doc_at(result, "findings"))
        if (streq(doc_text(finding, "cause"), cause))
            vec_push(test_arena(), &found, doc_text(finding, "summary"));
    return strings_join(test_arena(), &found, "\n");
}

static const char *actions(const json_t *result)
{
    string_list steps = { 0 };

    doc_each(step, doc_at(result, "changes"))
        vec_push(test_arena(), &steps,
                 text_of("%s %s", doc_text(step, "action"), doc_text(step, "target.kind")));
    return strings_join(test_arena(), &steps, ", ");
}

static void what_cannot_work_is_refused_with_its_reason(void **state)
{
    const char *custom = layouts(
        "crowded: [{devices: all, mig-enabled: true, mig-devices: {3g.40gb: 2, 1g.10gb: 1}}], "
        "elsewhere: [{device-filter: 0x233010DE, devices: all, mig-enabled: false}], "
        "half: [{devices: [0], mig-enabled: true, mig-devices: {1g.10gb: 7}}], "
        "broken: [{devices: some, mig-enabled: true}]");
    const struct {
        const char *policy, *line, *reason;
    } cases[] = {
        { policy("mixed", CUSTOM), "a --mig crowded", "needs 9 memory slots" },
        { policy("mixed", CUSTOM), "a --mig elsewhere", "report success and change nothing" },
        { policy("mixed", CUSTOM), "a --mig broken", "layout broken: entry 1: devices must be" },
        { policy("mixed", CUSTOM), "a --mig all-1g.10gb", "it replaces the standard layouts" },
        { policy("mixed", CUSTOM), "a --mig hlaf", "did you mean \"half\"" },
        { policy("single", CUSTOM), "a --mig half", "the MIG strategy is single" },
        { policy("single", ""), "a --mig all-balanced", "the MIG strategy is single" },
        { policy("none", ""), "a --mig all-1g.10gb", "the MIG strategy is none" },
        { policy("mixed", ""), "a --mig 2x4g.40gb", "needs 8 compute slices" },
        { policy("mixed", ""), "a --mig 2x1g.10gb+me", "media engines" },
        { policy("mixed", ""), "a --mig all-1g.5gb", "which is for the A100 40GB" },
        { policy("mixed", ""), "a --mig all-enabled", "makes no slice" },
        { policy("mixed", ""), "a --mig 1g.10gb=many", "is not [COUNTx]PROFILE" },
        { policy("mixed", ""), "a --mig 1g.10gb --cards 3", "count 2 cards" },
        { policy("mixed", ""), "a l4 --mig all-1g.10gb",
          "node l4: its card NVIDIA-L4 cannot do MIG" },
        { policy("mixed", ""), "l4 --mps 2", "refuses MPS under the MIG strategy mixed" },
        { policy("single", ""), "l4 --mps 49", "at most 48" },
        { policy("single", ""), "split --mps 2", "MPS does not work on MIG slices" },
        { policy("single", ""), "l4 --time-slicing 1", "from 2" },
        { policy("single", ""), "cpu --off", "no NVIDIA GPU" },
        { policy("single", "migManager: {enabled: false}"), "a --mig 1g.10gb", "MIG manager off" },
        { policy("single", ""), "a --off --mps 2", "give one of" },
        { policy("single", ""), "a --off --rename", "--rename goes with" },
        { custom, "a --time-slicing 2", "there is no ClusterPolicy" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run = gpuadm(
            "--from %s node share %s --dry-run --force",
            yaml_file(a100("a"), gpu_node("l4", TWO_L4, GPU ": '2'"), node_yaml("cpu", 0, "", ""),
                      gpu_node("split", NV "gpu.product: " A100 "-MIG-3g.40gb", GPU ": '4'"),
                      custom, cases[i].policy),
            cases[i].line);

        assert_in_range(run.status, 1, 2);
        assert_contains(run.err, cases[i].reason);
    }
}

static void resources_and_labels_are_predicted(void **state)
{
    static const struct {
        const char *strategy, *line, *resources, *product, *count, *replicas;
    } cases[] = {
        { "single", "--mig all-1g.10gb", GPU ": 14", A100 "-MIG-1g.10gb", "14", "1" },
        { "mixed", "--mig all-1g.10gb.me", NV "mig-1g.10gb.me: 2", A100, "2", "0" },
        { "mixed", "--mig 3g.40gb --cards 1", GPU ": 1, " NV "mig-3g.40gb: 2", A100, "2", "1" },
        { "single", "--time-slicing 3", GPU ": 6", A100 "-SHARED", "2", "3" },
        { "single", "--mps 3 --rename", GPU ".shared: 6", A100, "2", "3" },
        { "single", "--off", GPU ": 2", A100, "2", "1" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *node = doc_at(preview(yaml_file(a100("a"), policy(cases[i].strategy, "")),
                                            text_of("a %s", cases[i].line)),
                                    "nodes[0]");

        assert_json(doc_at(node, "resources"), text_of("{%s}", cases[i].resources));
        assert_string_equal(doc_text(node, "labels[" GPU ".product]"), cases[i].product);
        assert_string_equal(doc_text(node, "labels[" GPU ".count]"), cases[i].count);
        assert_string_equal(doc_text(node, "labels[" GPU ".replicas]"), cases[i].replicas);
    }
}

static void an_unknown_card_gets_no_made_up_count(void **state)
{
    const char *node =
        gpu_node("x", WHOLE("NVIDIA-X900", "98304") ", " NV "mig.capable: 'true'", GPU ": '2'");
    const char *generated =
        config("x-mig-config", "config.yaml",
               "{mig-configs: {all-1g.24gb: [{device-filter: ['0x1'], devices: all, mig-enabled: "
               "true, mig-devices: {1g.24gb: 4}}]}}");
    json_t *result = preview(yaml_file(node, policy("mixed", "")), "x --mig all-1g.24gb");

    assert_json(doc_at(result, "nodes[0].resources"), "{" NV "mig-1g.24gb: null}");
    assert_contains(doc_text(result, "notModelled[0]"), "how many slices it makes on x");
    result = preview(yaml_file(node, policy("mixed", ""), generated), "x --mig all-1g.24gb");
    assert_json(doc_at(result, "nodes[0].resources"), "{" NV "mig-1g.24gb: 8}");
    assert_contains(doc_text(result, "notModelled[0]"), "whether the layout fits");
}

static void pods_leave_only_where_that_is_needed(void **state)
{
    const char *cluster = yaml_file(
        gpu_node("a", TWO_L4 ", " GPU ".replicas: '4', " NV "device-plugin.config: four",
                 GPU ": '8'"),
        policy("single", KEYS), sliced("four", 4), running_yaml("train", "a", GPU ": 1", ""),
        running_yaml("cache", "a", "cpu: 1", ""));
    json_t *result = preview(cluster, "a --time-slicing 8");

    assert_string_equal(actions(result), "update ConfigMap, update Node, wait Node");
    assert_contains(doc_text(result, "changes[0].diff"), "+      failOnInitError: false");
    result = preview(cluster, "a --time-slicing 2");
    assert_string_equal(actions(result), "update Node, evict Pod, wait Node, update ConfigMap, "
                                         "update Node, wait Node, update Node");
    assert_contains(doc_dump(test_arena(), result), "lab/train comes back to a");
    assert_string_equal(summaries(result, "unplaceable"), "");
    assert_contains(summaries(preview(cluster, "a --time-slicing 4 --rename"), "unplaceable"),
                    "lab/train");
    assert_string_equal(actions(preview(cluster, "a --time-slicing 4")), "");
    assert_lacks(expect(0, gpuadm("--from %s node share a --off --emit --force", cluster)).out,
                 "unschedulable");
}

static const char *flavor(const char *name, const char *labels)
{
    return text_of("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: "
                   "%s}, spec: {nodeLabels: {%s}}}",
                   name, labels);
}

static void the_review_names_what_breaks_and_what_starts(void **state)
{
    const char *quota =
        object_yaml("v1", "ResourceQuota", "gpus", "spec: {hard: {requests." GPU ": 2}}");
    const char *waiting = pod_yaml("small", NULL, spec_yaml(NV "mig-1g.10gb: 1", ""), "");
    const char *picky =
        object_yaml("apps/v1", "Deployment", "picky",
                    text_of("spec: {template: {spec: {%s}}}",
                            spec_yaml(GPU ": 1", "nodeSelector: {" GPU ".product: " A100 "}")));
    json_t *result = preview(yaml_file(a100("a"), policy("single", ""), quota, picky,
                                       flavor("unused", GPU ".memory: '81920'"),
                                       flavor("unharmed", NV "mig.capable: 'true'")),
                             "a --mig all-1g.10gb");

    assert_string_equal(summaries(result, "selector-mismatch"),
                        "ResourceFlavor unused would stop matching a");
    assert_contains(summaries(result, "counts-slices"),
                    "lab/gpus would count each slice on a as one");
    assert_contains(summaries(result, "unplaceable"), "Deployment lab/picky");

    result =
        preview(yaml_file(a100("a"), policy("mixed", ""), quota, waiting), "a --mig all-1g.10gb");
    assert_contains(summaries(result, "capacity-change"), "would start: lab/small on a");
    assert_contains(summaries(result, "resource-quota"), "would not limit " NV "mig-1g.10gb");
    assert_string_equal(summaries(result, "counts-slices"), "");
    result = preview(yaml_file(a100("a"), policy("mixed", ""), quota),
                     "a --mig all-1g.10gb --with-quota resourcequota/lab/gpus=5");
    assert_contains(doc_dump(test_arena(), result), "requests." NV "mig-1g.10gb: \\\"5\\\"");
    assert_string_equal(summaries(result, "resource-quota"), "");
}

static const json_t *demo_devices(const char *node)
{
    return doc_at(expect_json(0, gpuadm("--demo node show %s -o json", node)), "accelerators");
}

static void the_demo_follows_with_a_profile_and_a_quota_and_back(void **state)
{
    const char *before = expect(0, gpuadm("--demo export")).out;
    json_t *result = expect_json(3, gpuadm("--demo node share h100-1 --mig all-2g.20gb -o json"));

    assert_json(doc_at(result, "nodes[0].resources"), "{" NV "mig-2g.20gb: 24}");
    assert_contains(doc_dump(test_arena(), result), "Add --with-profile");
    assert_contains(doc_dump(test_arena(), result), "Add --with-quota llm");
    expect(0, gpuadm("--demo node share h100-1 --mig all-2g.20gb --with-profile --with-quota llm "
                     "--allow would-evict"));
    assert_json(demo_devices("h100-1"),
                "{" NV "mig-2g.20gb: {allocatable: 24, used: 0, free: 24}}");
    expect(0,
           gpuadm("--demo simulate admit --profile nvidia-mig-2g20gb --queue language/training"));
    expect(0, gpuadm("--demo undo"));
    assert_int_equal(doc_integer(demo_devices("h100-1"), "[" GPU "].allocatable", 0), 8);
    assert_string_equal(expect(0, gpuadm("--demo export")).out, before);
    expect(0, gpuadm("--demo undo 2" FORCE));
    assert_int_equal(doc_integer(demo_devices("h100-1"), "[" NV "mig-2g.20gb].allocatable", 0), 24);
    expect(0, gpuadm("--demo node label h100-1 " NV "mig.config=all-3g.40gb" FORCE));
    assert_contains(expect(1, gpuadm("--demo undo 3")).err, "changed by someone else");
}

static json_t *offered(const char *name)
{
    json_t *amounts = arena_json(test_arena(), json_object()),
           *all = doc_for_walking(demo_devices(name)), *devices;
    const char *resource;

    json_object_foreach(all, resource, devices)
        json_object_set(amounts, resource, doc_at(devices, "allocatable"));
    return amounts;
}

static void any_changes_come_true_and_undo_walks_them_back(void **state)
{
    for (size_t round = 0; round < clusters_to_try(2); round++) {
        const char *node = round % 2 ? "mig-1" : "a100-3";
        VEC(json_t *) history = { 0 };

        for (int i = 0; i < 4; i++) {
            json_t *before = offered(node);
            json_t *result =
                expect_json(0, gpuadm("--demo node share %s %s" FORCE, node,
                                      ONE_OF("--off", "--mig all-balanced",
                                             "--mig 1g.20gb --cards 1", "--mig 3x1g.10gb+4g.40gb",
                                             "--time-slicing 2", "--time-slicing 3 --rename")));

            assert_true(json_equal(offered(node), doc_at(result, "nodes[0].resources")));
            if (doc_flag(result, "committed", false))
                vec_push(test_arena(), &history, before);
        }
        assert_lacks(gpuadm("--demo audit").out, "sharing-");
        while (history.count > 0) {
            expect(0, gpuadm("--demo undo" FORCE));
            assert_true(json_equal(offered(node), history.items[--history.count]));
        }
        assert_int_equal(doc_flag(expect_json(0, gpuadm("--demo node show %s -o json", node)),
                                  "cordoned", false),
                         streq(node, "a100-3"));
    }
    assert_lacks(expect(0, gpuadm("--demo snapshot")).out, "gpuadm-");
}

static json_t *proposal(const char *cluster, const char *request, const char *method)
{
    return item_where(
        doc_at(expect_json(0, gpuadm("--from %s simulate share %s -o json", cluster, request)),
               "options"),
        "method", method);
}

static void proposals_spare_busy_nodes_and_then_whole_cards(void **state)
{
    const char *big = gpu_node("big", NV "gpu.product: " A100 ", " GPU ".count: '8'", GPU ": '8'");
    const char *cluster = yaml_file(a100("a"), a100("b"), a100("c"), big, policy("single", ""),
                                    running_yaml("train", "a", GPU ": 1", ""));
    json_t *option = proposal(cluster, "--count 20 --memory 9Gi", "mig");

    assert_json(doc_at(option, "nodes"), "[b, c]");
    assert_json(doc_at(option, "isolatesMemory"), "true");
    assert_contains(doc_text(option, "command"), "node share b c --mig all-1g.10gb");
    assert_json(doc_at(proposal(cluster, "--count 30 --memory 9Gi", "mig"), "nodes"), "[big]");
    assert_contains(doc_text(proposal(cluster, "--count 8 --memory 10Gi", "mig"), "command"),
                    "all-1g.20gb");
    option = proposal(cluster, "--count 9 --memory 10Gi", "time-slicing");
    assert_contains(doc_text(option, "command"), "--time-slicing 5 --rename");
    assert_json(doc_at(option, "isolatesMemory"), "false");
    assert_json(doc_at(proposal(cluster, "--count 97 --memory 9Gi", "mig"), "evicts"), "1");
    assert_contains(doc_text(proposal(cluster, "--count 98 --memory 9Gi", "mig"), "reason"),
                    "only 97");
    assert_contains(
        expect(3, gpuadm("--from %s simulate share --count 2 --memory 50Gi", cluster)).out,
        "two users of 50Gi");
    assert_contains(expect(2, gpuadm("--demo simulate share --count 2 --memory 10")).err,
                    "--memory");
}

static void a_proposed_line_serves_that_many_users(void **state)
{
    const json_t *options =
        doc_at(expect_json(0, gpuadm("--demo simulate share --count 30 --memory 10Gi -o json")),
               "options");

    assert_contains(doc_text(item_where(options, "method", "mps"), "reason"), "mixed");
    doc_each(option, doc_for_walking(options)) {
        const char *profile = NULL;

        if (!doc_flag(option, "possible", false))
            continue;
        expect(0,
               gpuadm("%s --allow would-evict", doc_text(option, "command") + strlen("gpuadm ")));
        doc_each(row, doc_at(expect_json(0, gpuadm("--demo profile list -o json")), "items"))
            if (json_equal(doc_at(row, "identifiers"), doc_at(option, "resources")) &&
                doc_integer(row, "capacity", 0) >= 30)
                profile = doc_text(row, "name");
        assert_non_null(profile);
        expect(0, gpuadm("--demo demo reset"));
    }
}

static json_t *audit_of(const char *labels, const char *devices, const char *settings)
{
    return parsed(gpuadm("--from %s audit -o json",
                         yaml_file(gpu_node("a", text_of(TWO_A100 ", %s", labels), devices),
                                   policy("mixed", CUSTOM ", " KEYS), settings))
                      .out);
}

static void audit_finds_labels_that_name_nothing_or_took_no_effect(void **state)
{
    const char *both =
        text_of("%s\n---\n%s", sliced("four", 4),
                layouts("small: [{devices: all, mig-enabled: true, mig-devices: {1g.10gb: 7}}]"));
    const char *two = GPU ": '2'";

    assert_contains(summaries(audit_of(NV "mig.config: smal", two, both), "sharing-config"),
                    "no layout smal in ConfigMap lab/layouts");
    assert_contains(
        summaries(audit_of(NV "device-plugin.config: five", two, both), "sharing-config"),
        "has no key five");
    assert_contains(summaries(audit_of(NV "device-plugin.config: one", two, sliced("one", 1)),
                              "sharing-config"),
                    "at least 2 replicas");
    assert_contains(
        summaries(audit_of(NV "mig.config: small, " NV "mig.config.state: success", two, both),
                  "sharing-not-applied"),
        "gives 14 " NV "mig-1g.10gb");
    assert_contains(
        summaries(audit_of(NV "mig.config: small, " NV "mig.config.state: pending", two, both),
                  "device-plugin-missing"),
        "MIG change is stuck");
    assert_lacks(
        doc_dump(test_arena(), audit_of(NV "mig.config: small", NV "mig-1g.10gb: '14'", both)),
        "sharing-");
    /* Files that hold none of the ConfigMaps do not say that they are missing. */
    assert_string_equal(
        summaries(audit_of(NV "mig.config: small", two, a100("b")), "sharing-config"), "");
    assert_contains(summaries(audit_of(NV "mig.config: small", two, a100("b")), "not-simulated"),
                    "not checked");
    expect(0, gpuadm("--demo node share mig-1 --off" FORCE));
    assert_contains(gpuadm("--demo audit").out, "node share NODE --mig 1g.10gb");
}

static void totals_tell_cards_from_slices_and_replicas(void **state)
{
    const char *cluster = yaml_file(
        a100("a"),
        gpu_node("b", GPU ".product: " A100 "-MIG-1g.20gb, " GPU ".count: '8'", GPU ": '8'"),
        gpu_node("c", GPU ".product: NVIDIA-L4-SHARED, " GPU ".replicas: '4'", GPU ": '4'"));
    const json_t *map =
        doc_at(expect_json(0, gpuadm("--from %s overview -o json", cluster)), "map");

    assert_contains(expect(0, gpuadm("--from %s top", cluster)).out,
                    "2 cards + 8 slices + 4 replicas of 3 cards");
    assert_int_equal(doc_integer(expect_json(0, gpuadm("--from %s top -o json", cluster)),
                                 "items[0].units.slices", 0),
                     8);
    assert_contains(expect(0, gpuadm("--from %s node list", cluster)).out, "8 slices of 2 cards");
    assert_json(doc_at(item_where(map, "node", "a"), "unit"), "card");
    assert_json(doc_at(item_where(map, "node", "b"), "unit"), "slice");
    assert_json(doc_at(item_where(map, "node", "c"), "unit"), "replica");
}

static void a_demo_from_before_the_operator_says_how_to_get_one(void **state)
{
    const char *text = "{\"format\": 1, \"items\": [{\"apiVersion\": \"v1\", \"kind\": \"Node\", "
                       "\"metadata\": {\"name\": \"a\"}}]}";

    expect(0, gpuadm("--demo node list"));
    assert_true(file_replace(text_of("%s/demo.json", state_folder(test_arena())), text,
                             strlen(text), 0600, &(struct error){ 0 }));
    assert_contains(expect(1, gpuadm("--demo node share a --off")).err, "demo reset");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(what_cannot_work_is_refused_with_its_reason),
        TEST(resources_and_labels_are_predicted),
        TEST(an_unknown_card_gets_no_made_up_count),
        TEST(pods_leave_only_where_that_is_needed),
        TEST(the_review_names_what_breaks_and_what_starts),
        TEST(the_demo_follows_with_a_profile_and_a_quota_and_back),
        TEST(any_changes_come_true_and_undo_walks_them_back),
        TEST(proposals_spare_busy_nodes_and_then_whole_cards),
        TEST(a_proposed_line_serves_that_many_users),
        TEST(audit_finds_labels_that_name_nothing_or_took_no_effect),
        TEST(totals_tell_cards_from_slices_and_replicas),
        TEST(a_demo_from_before_the_operator_says_how_to_get_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
