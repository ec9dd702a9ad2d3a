#include "core/model/gpu/vendor.h"

#include "core/base/quantity.h"

#include <ctype.h>

struct vendor {
    const char *prefix; /* of the resource's name; the first row that matches counts */
    const char *title;  /* followed by the rest of the name */
    const char *product_label;
    const char *memory_label; /* NULL if it is the resource's name and ".memory" */
};

static const struct vendor vendors[] = {
    { "nvidia.com/gpu.shared", "NVIDIA GPU (shared)", "nvidia.com/gpu.product",
      "nvidia.com/gpu.memory" },
    { "nvidia.com/gpu", "NVIDIA GPU", "nvidia.com/gpu.product" },
    { "nvidia.com/mig-", "NVIDIA MIG ", "nvidia.com/gpu.product" },
    { "amd.com/gpu", "AMD GPU", "amd.com/gpu.product-name", "amd.com/gpu.vram" },
    { "amd.com/", "AMD GPU partition ", "amd.com/gpu.product-name" },
    { "habana.ai/gaudi", "Intel Gaudi" },
    { "gpu.intel.com/", "Intel GPU " },
    { "ibm.com/spyre_", "IBM Spyre " },
};

#define DISCOVERED(feature) "feature.node.kubernetes.io/" feature

/* Labels that feature discovery or a cloud sets where there is such a card, driver or not. */
static const struct presence {
    const char *identifier, *label;
    const char *value; /* how it starts */
} presences[] = {
    { "nvidia.com/gpu", "nvidia.com/gpu.present", "true" },
    { "nvidia.com/gpu", "nvidia.com/gpu.product", "" },
    { "nvidia.com/gpu", DISCOVERED("pci-10de.present"), "true" },
    { "nvidia.com/gpu", DISCOVERED("pci-0300_10de.present"), "true" },
    { "nvidia.com/gpu", DISCOVERED("pci-0302_10de.present"), "true" },
    { "nvidia.com/gpu", "cloud.google.com/gke-accelerator", "nvidia" },
    { "amd.com/gpu", DISCOVERED("amd-gpu"), "true" },
    { "amd.com/gpu", "amd.com/gpu.product-name", "" },
    { "habana.ai/gaudi", DISCOVERED("pci-1da3.present"), "true" },
    { "habana.ai/gaudi", DISCOVERED("pci-1200_1da3.present"), "true" },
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
    "mlnx",
    "intel.com/qat",
    "rdma",
    "sriov",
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

/* "net" is not meant in "kubernetes", nor "roce" in "processor". */
static bool has_word_starting(const char *name, const char *start)
{
    for (const char *at = name; (at = strstr(at, start)); at++)
        if (at == name || !islower((unsigned char)at[-1]))
            return true;
    return false;
}

bool is_accelerator(const char *resource)
{
    if (!is_extended(resource))
        return false;
    if (vendor_of(resource))
        return true;
    for (size_t i = 0; i < COUNT_OF(other_devices); i++)
        if (strstr(resource, other_devices[i]))
            return false;
    return !has_word_starting(resource, "roce");
}

bool drives_accelerators(const char *driver)
{
    static const char *const others[] = { "net", "dranet", "sriov", "rdma", "compute-domain",
                                          "cpu", "memory" };

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (has_word_starting(driver, others[i]) && !strstr(driver, "gpu"))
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
               ? labels_value(&node->object.labels, vendor->product_label)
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

bool cluster_offers(const struct cluster *cluster, const char *identifier)
{
    cluster_each(object, cluster, KIND_NODE)
        if (node_offers(as_node(object), identifier))
            return true;
    return false;
}

const char *accelerator_meant(struct arena *arena, const struct cluster *cluster,
                              const char *identifier)
{
    string_list offered = cluster_accelerators(arena, cluster);

    vec_each(real, &offered)
        if (is_near_miss(identifier, *real))
            return *real;
    return NULL;
}

resource_list accelerators_among(struct arena *arena, const resource_list *resources)
{
    resource_list list = { 0 };

    vec_each(resource, resources)
        if (resource->amount > 0 && is_accelerator(resource->name))
            vec_push(arena, &list, *resource);
    return list;
}

static const char *label_of(const struct node *node, const char *key)
{
    return text_or(key ? labels_get(&node->object.labels, key) : NULL, "");
}

int64_t accelerator_memory(struct arena *arena, const struct node *node, const char *identifier)
{
    const struct vendor *vendor = vendor_of(identifier);
    const char *text = label_of(node, text_or(vendor ? vendor->memory_label : NULL,
                                              arena_printf(arena, "%s.memory", identifier)));
    int64_t bytes;

    /* NVIDIA writes a bare number of MiB, and AMD "192G" for GiB. */
    text = arena_printf(arena, "%s%s", text, ends_with(text, "G") ? "i" : "Mi");
    return quantity_parse(text, QUANTITY_WHOLE, &bytes) && bytes > 0 ? bytes : -1;
}

const char *accelerator_sharing(struct arena *arena, const struct node *node,
                                const char *identifier)
{
    const char *strategy = label_of(node, "nvidia.com/gpu.sharing-strategy");
    int64_t replicas;

    if (!starts_with(identifier, "nvidia.com/"))
        return "";
    if (parse_integer(label_of(node, "nvidia.com/gpu.replicas"), &replicas) && replicas > 1)
        return arena_printf(arena, "%s x%lld", streq(strategy, "mps") ? "MPS" : "time-slicing",
                            (long long)replicas);
    if (strstr(identifier, "/mig-") || strstr(accelerator_product(node, identifier), "-MIG-"))
        return "MIG";
    return ends_with(identifier, ".shared") ? "shared" : "";
}

/* "" stands for any vendor. */
static bool offers_from_vendor(const struct node *node, const char *identifier)
{
    vec_each(resource, &node->allocatable)
        if (resource->amount > 0 && is_accelerator(resource->name) &&
            strncmp(resource->name, identifier, strcspn(identifier, "/")) == 0)
            return true;
    return false;
}

static bool is_present(const struct node *node, const struct presence *presence)
{
    const char *value = label_of(node, presence->label);

    return *value && starts_with(value, presence->value);
}

const char *accelerator_withheld(const struct node *node)
{
    vec_each(resource, &node->capacity)
        if ((vendor_of(resource->name) ||
             (resource->amount > 0 && is_accelerator(resource->name))) &&
            !offers_from_vendor(node, resource->name))
            return resource->name;
    if (offers_from_vendor(node, ""))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(presences); i++)
        if (is_present(node, &presences[i]))
            return presences[i].identifier;
    return NULL;
}

bool node_withholds(const struct node *node, const struct resource *request)
{
    const struct resource *installed = resources_find(&node->capacity, request->name);

    if (resources_get(&node->allocatable, request->name) >= request->amount)
        return false;
    /* The kubelet keeps the name of a device whose plugin has gone, with a capacity of 0. */
    if (installed)
        return installed->amount >= request->amount ||
               (installed->amount == 0 && !offers_from_vendor(node, request->name));
    for (size_t i = 0; i < COUNT_OF(presences); i++)
        if (streq(presences[i].identifier, request->name) && is_present(node, &presences[i]))
            return !offers_from_vendor(node, "");
    return false;
}

const char *plugin_switched_off_by(const struct node *node)
{
    static const char *const switches[] = { "nvidia.com/gpu.deploy.operands",
                                            "nvidia.com/gpu.deploy.device-plugin" };

    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (streq(label_of(node, switches[i]), "false"))
            return switches[i];
    return NULL;
}
