/* Devices through DRA in every answer. tests/unit/dra_cases.c has the scheduler's own verdicts. */
#include "tests/support/claims.h"
#include "tests/support/diagnosis.h"

#define SAME_NUMA "constraints: [{matchAttribute: gpu.io/numa}]"
#define SELECTOR(text) "selectors: [{cel: {expression: \"" text "\"}}]"
#define INDEX "device.attributes['gpu.io'].index"

static const char *waiting(const char *template)
{
    return pod_yaml("p", NULL, claiming_spec(template), "phase: Pending");
}

static json_t *fit(int status, const char *cluster, const char *template)
{
    return expect_json(status, gpuadm("--from %s simulate fit -f %s -o json", yaml_file(cluster),
                                      yaml_file(template, waiting("t"))));
}

static void a_template_beside_the_pod_is_used_and_the_devices_are_named(void **state)
{
    const char *cluster = text_of("%s\n---\n%s", dra_node_yaml("a", 4), holder_yaml("h", "a", 0));
    json_t *answer = fit(0, cluster, template_yaml("t", 2, "", SAME_NUMA));

    assert_json(doc_at(answer, "nodes[0].devices[1]"),
                "{claim: c, request: r, driver: gpu.io, pool: a, device: g3}");
    assert_string_equal(doc_text(answer, "nodes[0].why"), "fits, with g2 and g3");
    assert_json(doc_at(answer, "capacity"), "1");
    assert_json(doc_at(answer, "notModelled"), "[]");
}

static void a_faulty_template_is_named_with_its_place(void **state)
{
    static const char *const faults[][2] = {
        { SELECTOR("device.driver = 1"),
          "selectors[0].cel.expression: syntax error at character 15" },
        { "selector: []", "did you mean \"selectors\"" },
        { "allocationMode: all", "must be ExactCount or All" },
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *file = yaml_file(waiting("t"), template_yaml("t", 1, faults[i][0], ""));
        const char *err = expect(2, gpuadm("--demo simulate fit -f %s", file)).err;

        assert_contains(err, text_of("%s:3: ", file));
        assert_contains(err, faults[i][1]);
    }
}

static void expect_doubt(const json_t *answer, const char *note)
{
    assert_json(doc_at(answer, "fits"), "false");
    assert_json(doc_at(answer, "feasible"), "[]");
    assert_json(doc_at(answer, "capacity"), "null");
    assert_json(doc_at(answer, "findings[0].cause"), "not-simulated");
    assert_contains(doc_dump(test_arena(), doc_at(answer, "notModelled")), note);
}

static void what_is_not_modelled_is_neither_yes_nor_no(void **state)
{
    const char *node = dra_node_yaml("a", 4), *one = template_yaml("t", 1, "", "");
    string_list around = strings_split(test_arena(), node, '\n');

    expect_doubt(fit(3, node, template_yaml("t", 1, SELECTOR(INDEX " < 1.5"), "")),
                 "a number that is not an int");
    expect_doubt(
        fit(3, node, template_yaml("t", 2, "", "constraints: [{distinctAttribute: gpu.io/numa}]")),
        "other than matchAttribute");
    /* A server would refuse it, but files may hold it. */
    expect_doubt(fit(3,
                     text_of("%s\n---\n%s", node,
                             object_yaml("resource.k8s.io/v1", "ResourceClaimTemplate", "t",
                                         "spec: {spec: {devices: {requests: [{name: r, exactly: "
                                         "{deviceClassName: gpu.io, count: '2'}}]}}}")),
                     ""),
                 "not a whole number");
    /* As in a snapshot from before classes were read. */
    expect_doubt(fit(3, text_of("%s\n---\n%s", around.items[0], around.items[4]), one),
                 "the files hold no deviceclasses");
    expect_doubt(fit(3, around.items[0], one), "the files hold no resourceslices");
    /* Whatever the selector says, there are too few. */
    assert_json(doc_at(fit(3, node, template_yaml("t", 5, SELECTOR(INDEX " < 1.5"), "")),
                       "findings[0].cause"),
                "request-exceeds-node");
}

/* Each request for one device excludes another, so no two devices are alike. */
static const char *one_request_each(int count)
{
    const char *requests = "";

    for (int i = 0; i < count; i++)
        requests = text_of(
            "%s{name: r%d, exactly: {deviceClassName: gpu.io, " SELECTOR(INDEX " != %d") "}},",
            requests, i, i);
    return object_yaml("resource.k8s.io/v1", "ResourceClaimTemplate", "t",
                       text_of("spec: {spec: {devices: {requests: [%s]}}}", requests));
}

static void the_search_is_quick_among_like_devices_and_limited_among_others(void **state)
{
    assert_json(doc_at(fit(3, dra_node_yaml("a", 31), template_yaml("t", 32, "", "")), "reasons"),
                "{cannot allocate all claims: 1}");
    expect_doubt(fit(3, dra_node_yaml("a", 20), one_request_each(21)), "cut short");
}

static void why_names_the_selector_the_constraint_and_the_holders(void **state)
{
    const char *node = dra_node_yaml("a", 4), *first = holder_yaml("h", "a", 0),
               *third = holder_yaml("i", "a", 2), *text;

    text = root_cause(
        yaml_file(node, first, template_yaml("t", 2, SELECTOR(INDEX " < 2"), ""), waiting("t")),
        "pod/p", "gpus-exhausted");
    assert_contains(text, "1 of the 2 that suit is free; the rest are held by lab/h (1)");
    assert_contains(text,
                    "selector #0 of request r (" INDEX " < 2) excludes 2 devices: a/g2 and a/g3");
    text = root_cause(
        yaml_file(node, first, third, template_yaml("t", 2, "", SAME_NUMA), waiting("t")), "pod/p",
        "gpus-fragmented");
    assert_contains(text, "The gpu.io/numa of the free devices for r on a: 0 (g1) and 1 (g3)");
    assert_contains(text, "held by lab/h (1) and lab/i (1)");
    assert_contains(text, "To make room");
    root_cause(yaml_file(node, template_yaml("t", 3, "", SAME_NUMA), waiting("t")), "pod/p",
               "placement-rule");
    root_cause(yaml_file(node, template_yaml("t", 1, SELECTOR(INDEX " > 9"), ""), waiting("t")),
               "pod/p", "selector-mismatch");
    assert_contains(root_cause(yaml_file(node, first, waiting("onr")), "pod/p", "claim-missing"),
                    "did you mean");
    assert_contains(root_cause(yaml_file(node, template_yaml("t", 1, SELECTOR(INDEX "s > 9"), ""),
                                         waiting("t")),
                               "pod/p", "device-selector-error"),
                    "gpu.io/a/g0: no such key: indexs");
}

static void evicted_pods_give_their_devices_back_and_need_others(void **state)
{
    const char *a = dra_node_yaml("a", 2), *b = dra_node_yaml("b", 2),
               *h = holder_yaml("h", "a", 0), *i = holder_yaml("i", "b", 1);
    const char *two = template_yaml("t", 2, "", ""),
               *roomy = yaml_file(a, b, h, i, two, waiting("t"));
    const char *full = yaml_file(a, b, h, i, holder_yaml("j", "b", 0), node_yaml("c", 8, "", ""));
    json_t *answer = expect_json(0, gpuadm("--from %s simulate drain a -o json", roomy));

    assert_json(doc_at(answer, "pods[0].to"), "b");
    assert_contains(expect(3, gpuadm("--from %s simulate drain a", full)).out, "1 stranded");
    assert_contains(expect(3, gpuadm("--from %s node drain a --dry-run", full)).out, "unplaceable");
    answer = parsed(gpuadm("--from %s unblock pod/p --dry-run -o json", roomy).out);
    assert_json(doc_at(answer, "options[0].evicts"), "1");
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s simulate fit pod/h -o json", full)), "capacity"),
        "2");
}

static void a_later_alternative_for_all_devices_gets_what_the_scheduler_gives_it(void **state)
{
    const char *template = object_yaml(
        "resource.k8s.io/v1", "ResourceClaimTemplate", "t",
        "spec: {spec: {devices: {requests: [{name: r, firstAvailable: [{name: x, deviceClassName: "
        "gpu.io, " SELECTOR(
            INDEX " > 9") "}, "
                          "{name: z, deviceClassName: gpu.io, allocationMode: All}]}]}}}");
    json_t *answer = fit(0, dra_node_yaml("a", 4), template);

    assert_string_equal(doc_text(answer, "nodes[0].why"), "fits, with g0");
    assert_contains(doc_dump(test_arena(), doc_at(answer, "notModelled")), "later than 1.34");
}

static void pods_of_two_projects_each_miss_their_own_template(void **state)
{
    json_t *other = parsed(waiting("gone"));
    const char *out;

    doc_set(other, "metadata.namespace", json_string("other"));
    out = gpuadm("--from %s trouble list -o json",
                 yaml_file(dra_node_yaml("a", 1), waiting("gone"), doc_dump(test_arena(), other)))
              .out;
    assert_contains(out, "does not exist in project lab");
    assert_contains(out, "does not exist in project other");
}

static void preemption_frees_no_devices(void **state)
{
    const char *cluster = yaml_file(dra_node_yaml("a", 1), holder_yaml("h", "a", 0));
    const char *pod = pod_yaml("p", NULL, text_of("%s priority: 1000", claiming_spec("one")), "");

    assert_json(doc_at(expect_json(3, gpuadm("--from %s simulate fit -f %s -o json", cluster,
                                             yaml_file(pod))),
                       "preemptions"),
                "[]");
}

static void added_nodes_have_the_devices_of_their_model(void **state)
{
    const char *cluster =
        yaml_file(dra_node_yaml("a", 1), holder_yaml("h", "a", 0), waiting("one"));

    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s simulate add-nodes --like a -o json", cluster)),
               "pods[0].to"),
        "a-new-1");
}

static void a_claim_is_shared_by_at_most_256_pods(void **state)
{
    const char *node = "{apiVersion: v1, kind: Node, metadata: {name: a}, status: {capacity: {cpu: "
                       "999, pods: 999}}}";
    const char *pod = pod_yaml(
        "p", NULL, spec_yaml("", "resourceClaims: [{name: c, resourceClaimName: h-c}]"), "");
    const char *cluster = yaml_file(dra_node_yaml("a", 1), node, holder_yaml("h", "a", 0));

    assert_json(doc_at(expect_json(0, gpuadm("--from %s simulate fit -f %s -o json", cluster,
                                             yaml_file(pod))),
                       "capacity"),
                "255");
}

static void totals_count_what_is_held_and_what_is_awaited(void **state)
{
    const char *cluster = yaml_file(dra_node_yaml("a", 2), holder_yaml("h", "a", 0),
                                    template_yaml("t", 2, "", ""), waiting("t"));
    const json_t *model =
        doc_at(expect_json(0, gpuadm("--from %s overview -o json", cluster)), "models[0]");

    assert_json(doc_at(model, "name"), "H100");
    assert_json(doc_at(model, "free"), "1");
    assert_json(doc_at(model, "waiting"), "2");
    assert_json(doc_at(expect_json(0, gpuadm("--from %s usage list -o json", cluster)),
                       "items[0].accelerators"),
                "{gpu.io: 1}");
}

static void a_node_with_slices_does_not_lack_a_device_plugin(void **state)
{
    const char *labelled =
        "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {nvidia.com/gpu.present: "
        "'true'}}, status: {capacity: {cpu: 64, pods: 99}}}";
    const char *pod = pod_yaml("p", NULL, spec_yaml(GPU ": 8", ""), "phase: Pending");

    root_cause(yaml_file(dra_node_yaml("a", 2), labelled, node_yaml("b", 4, "", ""), pod), "pod/p",
               "request-exceeds-node");
}

static void a_change_that_depends_on_what_is_not_modelled_is_stopped(void **state)
{
    const char *cluster =
        yaml_file(dra_node_yaml("a", 2), dra_node_yaml("b", 2), holder_yaml("h", "a", 0),
                  template_yaml("one", 1, SELECTOR(INDEX " < 1.5"), ""));

    assert_contains(expect(3, gpuadm("--from %s node drain a --dry-run", cluster)).err,
                    "--allow not-simulated");
}

static int64_t free_in_the_demo(void)
{
    return doc_integer(doc_find(doc_at(expect_json(0, gpuadm("--demo overview -o json")), "models"),
                                "name", "L40S"),
                       "free", -1);
}

static void the_demo_gives_devices_back_and_allocates_them_again(void **state)
{
    assert_int_equal(free_in_the_demo(), 2);
    assert_contains(expect(0, gpuadm("--demo stop statefulset/render")).out,
                    "frees 2 gpu.nvidia.com on rtx-1");
    assert_int_equal(free_in_the_demo(), 4);
    expect(0, gpuadm("--demo undo"));
    expect(0, gpuadm("--demo pod evict render-0"));
    assert_int_equal(free_in_the_demo(), 2);
    assert_contains(expect(0, gpuadm("--demo pod list --accelerated --node rtx-1")).out,
                    "2 gpu.nvidia.com");
    assert_contains(expect(0, gpuadm("--demo node show rtx-1")).out, "vision/render-0");
}

static void stopping_a_holder_starts_the_pod_that_waits_for_its_devices(void **state)
{
    const char *demo = doc_dump(test_arena(), expect_json(0, gpuadm("--demo snapshot")));
    const char *pod = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: vision}, spec: "
                      "{containers: [{name: m, image: i}], tolerations: [{operator: Exists}], "
                      "resourceClaims: [{name: a, resourceClaimTemplateName: gpu-pair}, {name: b, "
                      "resourceClaimTemplateName: gpu-pair}]}}";

    assert_contains(expect(0, gpuadm("--from %s --from %s stop statefulset/render --dry-run",
                                     sandbox_file("demo.json", demo), yaml_file(pod)))
                        .out,
                    "would start: vision/p on rtx-1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_template_beside_the_pod_is_used_and_the_devices_are_named),
        TEST(a_faulty_template_is_named_with_its_place),
        TEST(what_is_not_modelled_is_neither_yes_nor_no),
        TEST(the_search_is_quick_among_like_devices_and_limited_among_others),
        TEST(why_names_the_selector_the_constraint_and_the_holders),
        TEST(evicted_pods_give_their_devices_back_and_need_others),
        TEST(a_later_alternative_for_all_devices_gets_what_the_scheduler_gives_it),
        TEST(pods_of_two_projects_each_miss_their_own_template),
        TEST(preemption_frees_no_devices),
        TEST(added_nodes_have_the_devices_of_their_model),
        TEST(a_claim_is_shared_by_at_most_256_pods),
        TEST(a_node_with_slices_does_not_lack_a_device_plugin),
        TEST(a_change_that_depends_on_what_is_not_modelled_is_stopped),
        TEST(the_demo_gives_devices_back_and_allocates_them_again),
        TEST(stopping_a_holder_starts_the_pod_that_waits_for_its_devices),
        TEST(totals_count_what_is_held_and_what_is_awaited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
