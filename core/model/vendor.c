#include "core/model/vendor.h"

struct vendor {
    const char *prefix; /* of the resource's name; the first row that matches counts */
    const char *title;  /* followed by the rest of the name */
    const char *product_label;
};

static const struct vendor vendors[] = {
    { "nvidia.com/gpu.shared", "NVIDIA GPU (shared)", "nvidia.com/gpu.product" },
    { "nvidia.com/gpu", "NVIDIA GPU", "nvidia.com/gpu.product" },
    { "nvidia.com/mig-", "NVIDIA MIG ", "nvidia.com/gpu.product" },
    { "amd.com/gpu", "AMD GPU", "amd.com/gpu.product-name" },
    { "amd.com/", "AMD GPU partition ", "amd.com/gpu.product-name" },
    { "habana.ai/gaudi", "Intel Gaudi" },
    { "gpu.intel.com/", "Intel GPU " },
    { "ibm.com/spyre_", "IBM Spyre " },
};

/* Words in the names of extended resources that do no computing. */
static const char *const other_devices[] = {
    "kubevirt.io/",
    "kubernetes.io/",
    "openshift.io/",
    "k8s.cni.cncf.io/",
    "vpc.amazonaws.com/",
    "networking.gke.io",
    "mellanox",
    "rdma",
    "sriov",
    "roce",
    "hostdev",
    "infiniband",
    "smarter-devices/",
    "sgx.intel.com/",
    "/fuse",
};

static const struct vendor *vendor_of(const char *resource)
{
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (starts_with(resource, vendors[i].prefix))
            return &vendors[i];
    return NULL;
}

bool is_accelerator(const char *resource)
{
    if (!strchr(resource, '/'))
        return false;
    if (vendor_of(resource))
        return true;
    for (size_t i = 0; i < COUNT_OF(other_devices); i++)
        if (strstr(resource, other_devices[i]))
            return false;
    return true;
}

const char *accelerator_title(struct arena *arena, const char *identifier)
{
    const struct vendor *vendor = vendor_of(identifier);

    return vendor ? arena_printf(arena, "%s%s", vendor->title, identifier + strlen(vendor->prefix))
                  : identifier;
}

const char *accelerator_product(const struct node *node, const char *identifier)
{
    const struct vendor *vendor = vendor_of(identifier);

    return vendor && vendor->product_label
               ? text_or(labels_get(&node->object.labels, vendor->product_label), "")
               : "";
}

string_list cluster_accelerators(struct arena *arena, const struct cluster *cluster)
{
    string_list identifiers = { 0 };

    cluster_each(object, cluster, KIND_NODE)
        vec_each(resource, &as_node(object)->allocatable)
            if (resource->amount > 0 && !strings_contain(&identifiers, resource->name) &&
                is_accelerator(resource->name))
                vec_push(arena, &identifiers, resource->name);
    strings_sort(&identifiers);
    return identifiers;
}
