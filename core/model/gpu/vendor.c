#include "core/model/gpu/vendor.h"

#include "core/base/quantity.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/mig.h"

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
    { "amd.com/", "AMD GPU partition ", "amd.com/gpu.product-name", "amd.com/gpu.vram" },
    { "habana.ai/gaudi", "Intel Gaudi", "habana.ai/device.type" },
    { "gpu.intel.com/", "Intel GPU " },
    { "ibm.com/spyre_", "IBM Spyre " },
};

#define DISCOVERED(feature) "feature.node.kubernetes.io/" feature
#define INSTANCE_TYPE "node.kubernetes.io/instance-type"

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
    { "nvidia.com/gpu", "kubernetes.azure.com/accelerator", "nvidia" },
    { "nvidia.com/gpu", "k8s.amazonaws.com/accelerator", "nvidia" },
    { "nvidia.com/gpu", "karpenter.k8s.aws/instance-gpu-manufacturer", "nvidia" },
    { "nvidia.com/gpu", INSTANCE_TYPE, "g4dn." },
    { "nvidia.com/gpu", INSTANCE_TYPE, "g5." },
    { "nvidia.com/gpu", INSTANCE_TYPE, "g6." },
    { "nvidia.com/gpu", INSTANCE_TYPE, "g6e." },
    { "nvidia.com/gpu", INSTANCE_TYPE, "p4d" },
    { "nvidia.com/gpu", INSTANCE_TYPE, "p5." },
    { "nvidia.com/gpu", INSTANCE_TYPE, "Standard_NC" },
    { "amd.com/gpu", DISCOVERED("amd-gpu"), "true" },
    { "amd.com/gpu", DISCOVERED("amd-vgpu"), "true" },
    { "amd.com/gpu", DISCOVERED("pci-1200_1002.present"), "true" },
    { "amd.com/gpu", DISCOVERED("pci-0380_1002.present"), "true" },
    { "habana.ai/gaudi", "habana.ai/device.count", "" },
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
    NULL,
};
/* The same for words that other words contain. */
static const char *const network_words[] = { "roce", "nic", "vnic", "efa", NULL };

const char *scheduler_that_counts(const char *resource)
{
    static const struct {
        const char *prefix, *scheduler;
    } shares[] = {
        { "nvidia.com/gpumem", "HAMi" },         { "nvidia.com/gpucores", "HAMi" },
        { "nvidia.com/priority", "HAMi" },       { "hygon.com/dcumem", "HAMi" },
        { "hygon.com/dcucores", "HAMi" },        { "cambricon.com/mlu.smlu.", "HAMi" },
        { "volcano.sh/vgpu-memory", "Volcano" }, { "volcano.sh/vgpu-cores", "Volcano" },
    };

    for (size_t i = 0; i < COUNT_OF(shares); i++)
        if (starts_with(resource, shares[i].prefix))
            return shares[i].scheduler;
    return NULL;
}

static const struct vendor *vendor_of(const char *resource)
{
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (starts_with(resource, vendors[i].prefix))
            return mentions_any(resource + strlen(vendors[i].prefix), network_words) ? NULL
                                                                                     : &vendors[i];
    return NULL;
}

bool is_accelerator(const char *resource)
{
    if (!is_extended(resource))
        return false;
    /* Most calls are for this one. */
    if (streq(resource, "nvidia.com/gpu"))
        return true;
    if (scheduler_that_counts(resource))
        return false;
    if (vendor_of(resource))
        return true;
    return !contains_any(resource, other_devices) && !mentions_any(resource, network_words);
}

bool drives_accelerators(const char *driver)
{
    static const char *const others[] = { "net", "dranet", "sriov", "rdma", "compute-domain",
                                          "cpu", "memory", NULL };

    return strstr(driver, "gpu") || !mentions_any(driver, others);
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

const char *accelerator_model(struct arena *arena, const char *identifier, const char *product)
{
    static const char *const brands[] = { "NVIDIA", "Tesla", "AMD", "Instinct" };
    static const char *const unsaid[] = { "-SXM", "-HBM" };
    static const char *const parts[] = { "mig-", "shared", "cpx", "dpx", "qpx" };

    for (size_t i = 0; i < COUNT_OF(brands); i++) {
        size_t length = strlen(brands[i]);

        if (starts_with(product, brands[i]) && product[length] && strchr("-_ ", product[length]))
            product += length + 1;
    }
    if (!*product)
        return accelerator_title(arena, identifier);
    /* The usual socket and memory go without saying; PCIe and NVL stay. */
    for (size_t i = 0; i < COUNT_OF(unsaid); i++) {
        const char *word = strstr(product, unsaid[i]);

        if (word)
            product = arena_printf(arena, "%.*s%s", (int)(word - product), product,
                                   word + 1 + strcspn(word + 1, "-"));
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(identifier, parts[i]))
            return arena_printf(arena, "%s %s", product, strstr(identifier, parts[i]));
    return product;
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

/* NVIDIA's labels are per resource, under the name that it has before ".shared" is added. */
static const char *sharing_label(struct arena *arena, const struct node *node,
                                 const char *identifier, const char *suffix)
{
    size_t length = strlen(identifier) - (ends_with(identifier, ".shared") ? strlen(".shared") : 0);

    if (node_offers(node, arena_printf(arena, "%s.shared", identifier)))
        return "";
    return label_of(node, arena_printf(arena, "%.*s.%s", (int)length, identifier, suffix));
}

int64_t accelerator_replicas(const struct node *node, const char *identifier)
{
    struct arena scratch = { 0 };
    int64_t replicas;

    if (!starts_with(identifier, "nvidia.com/") ||
        !parse_integer(sharing_label(&scratch, node, identifier, "replicas"), &replicas))
        replicas = 1;
    arena_release(&scratch);
    return max_int64(replicas, 1);
}

double accelerator_card_share(const struct node *node, const char *identifier)
{
    const char *product = node ? accelerator_product(node, identifier) : "";
    const char *slice = text_or(strstr(identifier, "mig-"), text_or(strstr(product, "-MIG-"), ""));

    return mig_share(slice, product) / (double)(node ? accelerator_replicas(node, identifier) : 1);
}

const char *accelerator_sharing(struct arena *arena, const struct node *node,
                                const char *identifier)
{
    const char *partition = label_of(node, "amd.com/gpu.compute-memory-partition");
    bool is_mig =
        strstr(identifier, "/mig-") || strstr(accelerator_product(node, identifier), "-MIG-");
    int64_t replicas = accelerator_replicas(node, identifier);

    if (starts_with(identifier, "amd.com/") && *partition && !starts_with(partition, "spx"))
        return arena_printf(arena, "partition %s", partition);
    if (!starts_with(identifier, "nvidia.com/"))
        return "";
    if (replicas > 1)
        return arena_printf(arena, "%s%s x%lld", is_mig ? "MIG, " : "",
                            strings_contain(&node->single_replica, identifier) ? "MPS"
                                                                               : "time-slicing",
                            (long long)replicas);
    if (is_mig)
        return "MIG";
    return ends_with(identifier, ".shared") ? "shared" : "";
}

string_list single_replica_devices(struct arena *arena, const struct node *node)
{
    struct arena scratch = { 0 };
    string_list devices = { 0 };

    vec_each(resource, &node->allocatable)
        if (starts_with(resource->name, "nvidia.com/") &&
            streq(sharing_label(&scratch, node, resource->name, "sharing-strategy"), "mps"))
            vec_push(arena, &devices, resource->name);
    arena_release(&scratch);
    return devices;
}

bool offers_from_vendor(const struct node *node, const char *identifier)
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

/* The node is being given that MIG profile, or a layout whose name does not tell its profiles. */
static bool awaits_mig_profile(const struct node *node, const char *identifier)
{
    static const char prefix[] = "nvidia.com/mig-";
    const char *layout = label_of(node, "nvidia.com/mig.config");

    if (!starts_with(identifier, prefix) || !*layout ||
        streq(label_of(node, "nvidia.com/mig.strategy"), "single"))
        return false;
    if (streq(label_of(node, "nvidia.com/mig.config.state"), "success") &&
        offers_from_vendor(node, identifier))
        return false;
    if (starts_with(layout, "all-") && !streq(layout, "all-balanced"))
        return streq(layout + strlen("all-"), identifier + strlen(prefix));
    return true;
}

bool node_withholds(const struct node *node, const struct resource *request)
{
    const struct resource *installed = resources_find(&node->capacity, request->name);
    struct device_loss loss;

    if (resources_get(&node->allocatable, request->name) >= request->amount)
        return false;
    if (!node_offers(node, request->name) && awaits_mig_profile(node, request->name))
        return true;
    loss = node_offers(node, request->name) ? node_device_loss(node) : (struct device_loss){ 0 };
    if (loss.label && streq(loss.identifier, request->name))
        return loss.installed >= request->amount;
    /* The kubelet keeps the name of a device whose plugin has gone, with a capacity of 0. */
    if (installed)
        return installed->amount >= request->amount ||
               (installed->amount == 0 &&
                !(is_accelerator(request->name) && offers_from_vendor(node, request->name)));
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

const char *node_driver_version(struct arena *arena, const struct node *node)
{
    static const char *const keys[] = { "nvidia.com/cuda.driver-version.full",
                                        "amd.com/gpu.driver-version",
                                        "beta.amd.com/gpu.driver-version" };
    const label_map *labels = &node->object.labels;
    const char *revision = labels_value(labels, "nvidia.com/cuda.driver.rev");

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (*labels_value(labels, keys[i]))
            return labels_value(labels, keys[i]);
    if (!labels_get(labels, "nvidia.com/cuda.driver.major"))
        return "";
    return arena_printf(arena, "%s.%s%s%s", labels_value(labels, "nvidia.com/cuda.driver.major"),
                        labels_value(labels, "nvidia.com/cuda.driver.minor"), *revision ? "." : "",
                        revision);
}
