#include "tests/support/diagnosis.h"

const char *root_cause(const char *cluster, const char *target, const char *cause)
{
    json_t *finding =
        doc_at(expect_json(3, gpuadm("--from %s why %s -o json", cluster, target)), "findings[0]");

    assert_string_equal(doc_text(finding, "cause"), cause);
    assert_true(json_array_size(doc_at(finding, "remedy")) > 0);
    return doc_dump(test_arena(), finding);
}

const char *event_yaml(const char *kind, const char *name, const char *reason, const char *message)
{
    return object_yaml(
        "v1", "Event", lowered(test_arena(), reason),
        text_of("involvedObject: {kind: %s, name: %s}, type: Warning, reason: %s, message: '%s'",
                kind, name, reason, message));
}

const char *gpu_node(const char *labels, const char *capacity, const char *allocatable)
{
    return text_of("{apiVersion: v1, kind: Node, metadata: {name: a, labels: {%s}}, status: "
                   "{capacity: {pods: 9, %s}, allocatable: {pods: 9, %s}}}",
                   labels, capacity, allocatable);
}

void expect_no_findings(const char *cluster, const char *target)
{
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s why %s -o json", cluster, target)), "findings"),
        "[]");
}

const char *quota_yaml(const char *hard)
{
    return object_yaml("v1", "ResourceQuota", "q", text_of("spec: {hard: {%s}}", hard));
}
