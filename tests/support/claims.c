#include "tests/support/claims.h"

#define API "resource.k8s.io/v1"

const char *dra_node_yaml(const char *name, int devices)
{
    const char *list = "";

    for (int i = 0; i < devices; i++)
        list = text_of("%s{name: g%d, attributes: {productName: {string: NVIDIA H100}, index: "
                       "{int: %d}, numa: {int: %d}}},",
                       list, i, i, i / 2);
    return text_of(
        "%s\n---\n%s\n---\n%s", node_yaml(name, 0, "", ""),
        object_yaml(API, "DeviceClass", "gpu.io",
                    "spec: {selectors: [{cel: {expression: device.driver == 'gpu.io'}}]}"),
        object_yaml(API, "ResourceSlice", name,
                    text_of("spec: {driver: gpu.io, nodeName: %s, pool: {name: %s, "
                            "resourceSliceCount: 1}, devices: [%s]}",
                            name, name, list)));
}

static const char *claim_spec_yaml(int count, const char *more, const char *beside)
{
    return text_of("spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu.io, "
                   "count: %d, %s}}], %s}}",
                   count, more, beside);
}

const char *template_yaml(const char *name, int count, const char *more, const char *beside)
{
    return object_yaml(API, "ResourceClaimTemplate", name,
                       text_of("spec: {%s}", claim_spec_yaml(count, more, beside)));
}

const char *claiming_spec(const char *template)
{
    return spec_yaml(
        "cpu: 1", text_of("resourceClaims: [{name: c, resourceClaimTemplateName: %s}],", template));
}

const char *holder_yaml(const char *name, const char *node, int device)
{
    const char *status =
        text_of("status: {reservedFor: [{resource: pods, name: %s}], allocation: {devices: "
                "{results: [{request: r, driver: gpu.io, pool: %s, device: g%d}]}}}",
                name, node, device);

    return text_of(
        "%s\n---\n%s\n---\n%s", template_yaml("one", 1, "", ""),
        pod_yaml(
            name, name, text_of("%s nodeName: %s", claiming_spec("one"), node),
            text_of("phase: Running, resourceClaimStatuses: [{name: c, resourceClaimName: %s-c}]",
                    name)),
        object_yaml(API, "ResourceClaim", text_of("%s-c", name),
                    text_of("%s, %s", claim_spec_yaml(1, "", ""), status)));
}
