#include "tests/support/fixtures.h"

#include "core/base/file.h"

#define CREATED "creationTimestamp: '2026-03-10T08:30:00Z'"

const char *node_yaml(const char *name, int gpus, const char *spec, const char *more_status)
{
    return text_of("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: "
                   "{kubernetes.io/hostname: %s, zone: %s}}, spec: {%s},"
                   " status: {capacity: {cpu: '16', memory: 64Gi, pods: '20', %s}, %s}}",
                   name, name, name, spec, gpus ? text_of(GPU ": '%d'", gpus) : "", more_status);
}

const char *spec_yaml(const char *limits, const char *more)
{
    return text_of(
        "containers: [{name: main, image: 'example.com/lab:1', resources: {limits: {%s}}}], %s",
        limits, more);
}

const char *pod_yaml(const char *name, const char *owner, const char *spec, const char *status)
{
    return text_of("{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: lab, " CREATED
                   ", labels: {app: %s}, %s}, spec: {%s}, status: {%s}}",
                   name, name,
                   owner ? text_of("ownerReferences: [{apiVersion: batch/v1, kind: Job, name: %s, "
                                   "uid: u, controller: true}]",
                                   owner)
                         : "",
                   spec, status);
}

const char *running_yaml(const char *name, const char *node, const char *limits, const char *more)
{
    return pod_yaml(name, name, spec_yaml(limits, text_of("nodeName: %s, %s", node, more)),
                    "phase: Running");
}

const char *object_yaml(const char *api_version, const char *kind, const char *name,
                        const char *more)
{
    return text_of("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: lab, " CREATED
                   "}, %s}",
                   api_version, kind, name, more);
}

const char *yaml_file_of(const char *const *documents)
{
    static unsigned serial;
    string_list list = strings_of(test_arena(), documents);

    return sandbox_file(text_of("fixture-%u.yaml", ++serial),
                        strings_join(test_arena(), &list, "\n---\n"));
}

const char *site(void)
{
    if (!is_regular_file(sandbox_path("site.json")))
        sandbox_file("site.json", expect(0, run_program(NULL, "tests/tools/site-cluster")).out);
    return text_of("--from %s", sandbox_path("site.json"));
}
