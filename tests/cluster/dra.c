/*
 * Devices through DRA, beside the real scheduler and the controller that makes and frees claims.
 * The ResourceSlices are written by hand, since there is no driver. CLUSTERS=40 asks for more.
 */
#include "tests/support/control_plane.h"
#include "tests/support/fixtures.h"

#include "core/sim/scheduler/devices.h"
#include "core/source/live/request.h"
#include "core/source/source.h"

#include <unistd.h>

#define API "apiVersion: resource.k8s.io/v1"
#define OWN "device.attributes['d.io']"
#define MEMORY "device.capacity['d.io'].memory"

static struct source *source;
static size_t serial;

/* NULL if the server refuses it. */
static json_t *try_create(json_t *doc, struct error *err)
{
    struct write write = {
        WRITE_CREATE, target_of_doc(doc), doc_text(doc, "apiVersion"), doc, "", ""
    };

    return source_write(source, test_arena(), &write, err);
}

static json_t *create(const char *yaml)
{
    struct error err;
    json_t *stored = try_create(parsed(yaml), &err);

    if (!stored)
        fail_test("%s: %s", yaml, err.message);
    return stored;
}

static void close_source(void *opened)
{
    source_close(opened);
}

static void reload(void)
{
    struct error err;

    cluster_release(&source->cluster);
    if (!source_load(source, KINDS_SIM, &err))
        fail_test("%s", err.message);
}

static void begin(void)
{
    assert_non_null(source = source_open(&(struct source_options){ 0 }, &(struct error){ 0 }));
    arena_defer(test_arena(), close_source, source);
    kubectl_apply("{" API ", kind: DeviceClass, metadata: {name: gpu}, spec: {selectors: [{cel: "
                  "{expression: \"device.driver == 'd.io'\"}}]}}\n---\n"
                  "{" API ", kind: DeviceClass, metadata: {name: link}, spec: {selectors: [{cel: "
                  "{expression: \"device.driver == 'link.io'\"}}]}}");
}

/* Each trial has a project, and nodes with its name as a label. */
static const char *new_trial(void)
{
    const char *name = text_of("t%zu", ++serial);

    create(text_of("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", name));
    return name;
}

static void create_slice(const char *name, const char *driver, const char *reach,
                         const char *devices)
{
    create(text_of("{" API ", kind: ResourceSlice, metadata: {name: %s}, spec: {driver: %s, %s, "
                   "pool: {name: %s, generation: 1, resourceSliceCount: 1}, devices: [%s]}}",
                   name, driver, reach, name, devices));
}

static void create_node(const char *trial, size_t number, const char *devices)
{
    const char *name = text_of("%s-%zu", trial, number);

    create(text_of(
        "{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {trial: %s, rack: r%zu}}, "
        "status: {capacity: {cpu: '%s', memory: 8Gi, pods: '20'}, conditions: [{type: Ready, "
        "status: 'True'}]}}",
        name, trial, number % 2, ONE_OF("8", "16")));
    create_slice(name, "d.io", text_of("nodeName: %s", name), devices);
}

static const char *gpus(size_t count, bool vary)
{
    const char *text = "";

    for (size_t i = 0; i < count; i++)
        text = text_of(
            "%s{name: g%zu, capacity: {memory: {value: %s}}, attributes: {index: {int: %zu}, "
            "name: {string: %s}, version: {version: %s}, %s}},",
            text, i, vary ? ONE_OF("24Gi", "80Gi") : "80Gi", i,
            vary ? ONE_OF("L4", "H100") : "H100", vary ? ONE_OF("8.9.0", "9.0.0-rc.1") : "9.0.0",
            vary && random_below(8) ? text_of("numa: {int: %zu}", random_below(2)) : "");
    return text;
}

static const char *claim_yaml(const char *kind, const char *trial, const char *name,
                              const char *devices)
{
    return text_of("{" API ", kind: %s, metadata: {name: %s, namespace: %s}, spec: %s}", kind, name,
                   trial,
                   streq(kind, "ResourceClaim") ? text_of("{devices: {%s}}", devices)
                                                : text_of("{spec: {devices: {%s}}}", devices));
}

static void create_template(const char *trial, const char *name, size_t count)
{
    create(claim_yaml(
        "ResourceClaimTemplate", trial, name,
        text_of("requests: [{name: r, exactly: {deviceClassName: gpu, count: %zu}}]", count)));
}

static const char *pod_spec(const char *trial, const char *claims)
{
    return spec_yaml(
        "cpu: 100m",
        text_of(
            "terminationGracePeriodSeconds: 0, nodeSelector: {trial: %s}, resourceClaims: [%s],",
            trial, claims));
}

static const char *claiming_pod(const char *trial, const char *claims)
{
    return text_of("{apiVersion: v1, kind: Pod, metadata: {name: p%zu, namespace: %s}, spec: {%s}}",
                   ++serial, trial, pod_spec(trial, claims));
}

/* Once the scheduler has bound it or, unless it `must_bind`, refused it. */
static json_t *decided(const json_t *created, bool must_bind)
{
    for (int attempt = 0; attempt < 6000; attempt++, usleep(10 * 1000)) {
        json_t *pod =
            source_fetch(source, test_arena(), target_of_doc(created), &(struct error){ 0 });

        if (*doc_text(pod, "spec.nodeName") || (!must_bind && condition_named(pod, "PodScheduled")))
            return pod;
    }
    fail_test("the scheduler did not get to %s", doc_dump(test_arena(), created));
}

/* Once a pod gets the device of the newest slice, the scheduler has heard of all before it. */
static void await_scheduler(void)
{
    const char *trial = new_trial();

    create_node(trial, 0, gpus(1, false));
    create_template(trial, "one", 1);
    decided(create(claiming_pod(trial, "{name: c, resourceClaimTemplateName: one}")), true);
}

static const char *grants_text(const grant_list *grants)
{
    string_list texts = { 0 };

    vec_each(grant, grants)
        vec_push(test_arena(), &texts,
                 text_of("%s=%s/%s", grant->request, grant->pool, grant->device));
    strings_sort(&texts);
    return strings_join(test_arena(), &texts, " ");
}

static const char *real_grants(const json_t *pod)
{
    const struct pod *stored;
    const struct claim_binding *binding;
    grant_list grants = { 0 };
    struct sim *sim;

    reload();
    sim = sim_new(test_arena(), cluster_fork(test_arena(), &source->cluster));
    stored = as_pod(cluster_get(sim->cluster, target_of_doc(pod)));
    binding = sim_claims_of(sim, sim_find_node(sim, stored->node_name), stored);
    vec_each(claim, &binding->claims)
        vec_each(grant, &(*claim)->allocation->grants)
            vec_push(test_arena(), &grants, *grant);
    return grants_text(&grants);
}

enum fate { BOUND, REFUSED, STOPPED_BY_ERROR, NOT_MODELLED, FATES };

/* Submits the pod, and checks what the scheduler does with it. */
static enum fate check_pod(const char *yaml, const char *about)
{
    const struct filter_result *verdict = NULL;
    const struct sim_node *host;
    bool has_error = false;
    const char *message;
    struct sim *sim;
    struct fit fit;
    json_t *pod;

    reload();
    sim = sim_new(test_arena(), cluster_fork(test_arena(), &source->cluster));
    fit = sim_fit(test_arena(), sim, pod_from_doc(test_arena(), parsed(yaml)));
    if (sim_has_assumed(sim))
        return NOT_MODELLED;
    pod = decided(create(yaml), false);
    message = doc_text(condition_named(pod, "PodScheduled"), "message");
    if ((host = sim_find_node(sim, doc_text(pod, "spec.nodeName"))))
        verdict = &fit.results.items[sim_position(sim, host)];
    vec_each(result, &fit.results)
        has_error |= result->filter == FILTER_DEVICE_ERROR;
    if ((verdict ? verdict->filter != FILTER_PASSED || verdict->score != fit.top_score
                 : fit.feasible > 0) ||
        has_error != starts_with(message, "running \"DynamicResources\"") ||
        (verdict && !streq(grants_text(&verdict->devices->grants), real_grants(pod))))
        fail_test("with %zu feasible nodes and %s error, the simulator disagrees about %s: %s%s",
                  fit.feasible, has_error ? "an" : "no", about, doc_text(pod, "spec.nodeName"),
                  message);
    if (!host)
        assert_non_null(
            source_write(source, test_arena(),
                         &(struct write){ WRITE_DELETE, target_of_doc(pod), "v1", NULL, "", "" },
                         &(struct error){ 0 }));
    return host ? BOUND : has_error ? STOPPED_BY_ERROR : REFUSED;
}

static const char *random_request(void)
{
    const char *selector = ONE_OF(OWN ".name == 'H100'", OWN ".index % 2 == 0",
                                  MEMORY ".isGreaterThan(quantity('40Gi'))",
                                  "has(" OWN ".numa) && " OWN ".numa == 1", OWN ".numa == 0");

    if (random_below(6) == 0)
        return "deviceClassName: link";
    return text_of(
        "deviceClassName: gpu, %s, %s",
        random_below(5) ? text_of("count: %s", ONE_OF("1", "1", "2", "3")) : "allocationMode: All",
        random_below(2) ? "" : text_of("selectors: [{cel: {expression: \"%s\"}}]", selector));
}

static const char *random_devices(void)
{
    const char *first = random_below(3) ? text_of("exactly: {%s}", random_request())
                                        : text_of("firstAvailable: [{name: x, %s}, {name: z, %s}]",
                                                  random_request(), random_request());

    return text_of("requests: [{name: a, %s}, %s], constraints: [%s]", first,
                   random_below(2) ? "" : text_of("{name: b, exactly: {%s}}", random_request()),
                   ONE_OF("", "", "{matchAttribute: d.io/numa}",
                          "{matchAttribute: d.io/name, requests: [a]}"));
}

static void random_claims_get_the_devices_that_the_simulator_names(void **state)
{
    size_t fates[FATES] = { 0 };

    begin();
    for (size_t round = 0; round < clusters_to_try(3); round++) {
        const char *trial = new_trial(), *shared = random_devices();

        for (size_t i = 0, nodes = 2 + random_below(3); i < nodes; i++)
            create_node(trial, i, gpus(3 + random_below(6), true));
        create_slice(
            trial, "link.io",
            text_of(
                "nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: trial, operator: In, "
                "values: [%s]}, {key: rack, operator: In, values: [r0]}]}]}",
                trial),
            "{name: l0}, {name: l1}, {name: l2}");
        create(claim_yaml("ResourceClaim", trial, "shared", shared));
        await_scheduler();
        for (int i = 0; i < 12; i++) {
            const char *devices = random_devices(), *name = text_of("c%d", i);
            bool shares = random_below(4) == 0;

            create(claim_yaml("ResourceClaimTemplate", trial, name, devices));
            fates[check_pod(
                claiming_pod(trial, text_of("{name: own, resourceClaimTemplateName: %s}, %s", name,
                                            shares ? "{name: s, resourceClaimName: shared}" : "")),
                text_of("%s with %s", devices, shares ? shared : "nothing"))]++;
        }
    }
    printf("%zu bound, %zu refused, %zu errors\n", fates[BOUND], fates[REFUSED],
           fates[STOPPED_BY_ERROR]);
    assert_true(fates[BOUND] > 0 && fates[REFUSED] > 0 && fates[NOT_MODELLED] == 0);
}

static const char *random_value(void)
{
    return ONE_OF(OWN ".index", OWN ".name", OWN ".version", OWN ".none", OWN ".?none.orValue(1)",
                  OWN ".?name.orValue('')", OWN ".name.lowerAscii()", OWN ".name.split('1')[1]",
                  OWN ".name.size()", OWN ".version.major()", "1 / " OWN ".index", "-" OWN ".index",
                  OWN ".name + 'x'", MEMORY, MEMORY ".asInteger()", "0", "'H100'", "true",
                  "semver('9.0.0')", "semver('v09', true)", "quantity('80Gi')");
}

static const char *random_test(int depth)
{
    switch (random_below(depth > 0 ? 8 : 5)) {
    case 0:
    case 1:
        return text_of("%s %s %s", random_value(), ONE_OF("==", "!=", "<", ">="), random_value());
    case 2:
        return text_of("%s in %s", random_value(),
                       ONE_OF("['H100']", "[0, 1]", "[]", text_of("[%s]", OWN ".version"), OWN));
    case 3:
        return text_of("(%s).%s(%s)", random_value(),
                       ONE_OF("isLessThan", "contains", "matches", "endsWith"), random_value());
    case 4:
        return ONE_OF(OWN ".name", "has(" OWN ".none)", "'d.io' in device.capacity",
                      OWN ".name.matches('(?i)^h\\\\d+$')");
    case 5:
        return text_of("(%s) %s !(%s)", random_test(depth - 1), ONE_OF("&&", "||"),
                       random_test(depth - 1));
    case 6:
        return text_of("(%s) ? (%s) : (%s)", random_test(depth - 1), random_test(depth - 1),
                       random_test(depth - 1));
    default:
        return text_of("[%s, %s].%s(v, v == %s)", random_value(), random_value(),
                       ONE_OF("all", "exists"), random_value());
    }
}

static void random_selectors_give_what_the_scheduler_gets(void **state)
{
    size_t fates[FATES] = { 0 };
    const char *trial;

    begin();
    create_node(trial = new_trial(), 0, gpus(1, false));
    /* With admin access the one device serves every pod. */
    kubectl("label namespace %s resource.kubernetes.io/admin-access=true", trial);
    kubectl("patch node %s-0 --subresource status -p '{\"status\": {\"allocatable\": {\"pods\": "
            "\"9999\", \"cpu\": \"999\"}}}'",
            trial);
    await_scheduler();
    for (size_t i = 0; i < 20 * clusters_to_try(3); i++) {
        const char *expression = random_test(2), *name = text_of("c%zu", i);
        json_t *doc = parsed(claim_yaml("ResourceClaimTemplate", trial, name,
                                        "requests: [{name: r, exactly: {deviceClassName: gpu, "
                                        "adminAccess: true, selectors: [{}]}}]"));

        doc_set(doc, "spec.spec.devices.requests[0].exactly.selectors[0].cel.expression",
                doc_string(expression));
        /* The server checks types as far as it can. */
        if (try_create(doc, &(struct error){ 0 }))
            fates[check_pod(
                claiming_pod(trial, text_of("{name: c, resourceClaimTemplateName: %s}", name)),
                expression)]++;
    }
    printf("%zu true, %zu false, %zu errors, %zu unknown\n", fates[BOUND], fates[REFUSED],
           fates[STOPPED_BY_ERROR], fates[NOT_MODELLED]);
    assert_true(fates[BOUND] > 0 && fates[REFUSED] > 0 && fates[STOPPED_BY_ERROR] > 0);
}

static void create_deployment(const char *trial, const char *name, size_t replicas,
                              const char *template)
{
    create(text_of("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: %s}, "
                   "spec: {replicas: %zu, "
                   "selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %s}}, "
                   "spec: {%s}}}}",
                   name, trial, replicas, name, name,
                   pod_spec(trial, text_of("{name: c, resourceClaimTemplateName: %s}", template))));
}

/* Two nodes with four devices each, and a replica with two of them on each. */
static const char *half_full_nodes(void)
{
    const char *trial = new_trial();

    create_template(trial, "two", 2);
    create_template(trial, "four", 4);
    for (size_t i = 0; i < 2; i++) {
        create_node(trial, i, gpus(4, false));
        await_scheduler();
        create_deployment(trial, text_of("w%zu", i), 1, "two");
        kubectl("rollout status -n %s deployment/w%zu --timeout 60s", trial, i);
        kubectl("cordon %s-%zu", trial, i);
    }
    kubectl("uncordon -l trial=%s", trial);
    return trial;
}

static void a_drain_moves_pods_to_free_devices(void **state)
{
    const char *trial;
    const json_t *answer;

    begin();
    trial = half_full_nodes();
    answer = expect_json(0, gpuadm("simulate drain %s-0 -o json", trial));
    assert_string_equal(doc_text(answer, "pods[0].to"), text_of("%s-1", trial));
    expect(3, gpuadm("simulate drain %s-0 %s-1", trial, trial));
    expect(0, gpuadm("node drain %s-0 --timeout 60s", trial));
    kubectl("rollout status -n %s deployment/w0 --timeout 60s", trial);
    assert_lacks(kubectl("get pods -n %s -o wide", trial), text_of("%s-0", trial));
}

static void unblock_frees_a_block_of_devices(void **state)
{
    const char *trial;
    const json_t *pod;

    begin();
    trial = half_full_nodes();
    pod = decided(create(claiming_pod(trial, "{name: c, resourceClaimTemplateName: four}")), false);
    assert_contains(expect(3, gpuadm("why pod/%s/%s", trial, doc_text(pod, "metadata.name"))).out,
                    "4 are free in total");
    expect(0, gpuadm("unblock pod/%s/%s --allow would-evict --timeout 60s", trial,
                     doc_text(pod, "metadata.name")));
    assert_string_equal(kubectl("get pods -n %s -o jsonpath={.items[*].status.phase}", trial),
                        "Running Running Running");
}

static void without_the_extra_role_nothing_is_called_missing(void **state)
{
    const char *trial;
    struct run run;

    begin();
    trial = half_full_nodes();
    kubectl("apply -f docs/rbac/reader.yaml");
    kubectl("create clusterrolebinding viewer --clusterrole gpuadm-reader --user viewer");
    run = expect(3, gpuadm("--context viewer simulate fit deployment/%s/w0 -o json", trial));
    assert_json(doc_at(parsed(run.out), "findings[0].cause"), "not-simulated");
    assert_contains(run.out, "resourceclaimtemplates could not be read");
    run = expect(3, gpuadm("--context viewer simulate drain %s-0", trial));
    assert_contains(run.out, "may not be safe");
    assert_contains(run.out, "deviceclasses could not be read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(random_claims_get_the_devices_that_the_simulator_names),
        CLUSTER_TEST(random_selectors_give_what_the_scheduler_gets),
        CLUSTER_TEST(a_drain_moves_pods_to_free_devices),
        CLUSTER_TEST(unblock_frees_a_block_of_devices),
        CLUSTER_TEST(without_the_extra_role_nothing_is_called_missing),
    };

    return cmocka_run_group_tests(tests, controllers_up, control_plane_down);
}
