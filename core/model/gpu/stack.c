#include "core/model/gpu/stack.h"

#include "core/model/gpu/vendor.h"

/* clang-format off */
#define DEPLOY(component) "nvidia.com/gpu.deploy." component
#define DISCOVERY \
    { "feature discovery", COMPONENT_DISCOVERY, { "nfd-worker", "node-feature-discovery-worker" } }

static const struct device_stack stacks[] = {
    { "nvidia.com/", "spec.daemonsets.tolerations of the ClusterPolicy", {
        DISCOVERY,
        { "driver", COMPONENT_NEEDED, { "nvidia-driver", "nvidia-gpu-driver" }, DEPLOY("driver") },
        { "container toolkit", COMPONENT_NEEDED, { "nvidia-container-toolkit" },
          DEPLOY("container-toolkit") },
        { "MPS daemon", COMPONENT_NEEDED, { "mps-control-daemon" } },
        { "device plugin", COMPONENT_PLUGIN,
          { "nvidia-device-plugin", "nvidia-gpu-device-plugin", "hami-device-plugin" } },
        { "validator", COMPONENT_NEEDED, { "nvidia-cuda-validator", "nvidia-operator-validator" } },
        { "GPU feature discovery", COMPONENT_OPTIONAL, { "gpu-feature-discovery" } },
        { "MIG manager", COMPONENT_OPTIONAL, { "mig-manager" } },
    } },
    { "amd.com/", "spec.devicePlugin.devicePluginTolerations of the DeviceConfig", {
        DISCOVERY,
        { "driver", COMPONENT_NEEDED, { "kmm-worker" }, .vendor = "amd" },
        { "device plugin", COMPONENT_PLUGIN, { "amdgpu-device-plugin", "amd-gpu-device-plugin" } },
        { "node labeller", COMPONENT_OPTIONAL, { "labeller" }, .vendor = "amd" },
        { "device config manager", COMPONENT_OPTIONAL, { "config-manager" }, .vendor = "amd" },
    } },
    { "habana.ai/", NULL, {
        DISCOVERY,
        { "Gaudi feature discovery", COMPONENT_NEEDED, { "feature-discovery" }, .vendor = "habana" },
        { "driver", COMPONENT_NEEDED, { "driver" }, .vendor = "habana" },
        { "container runtime", COMPONENT_NEEDED, { "runtime" }, .vendor = "habana" },
        { "device plugin", COMPONENT_PLUGIN, { "device-plugin" }, .vendor = "habana" },
    } },
};

static const struct device_stack any_stack = { "", NULL, {
    DISCOVERY,
    { "device plugin", COMPONENT_PLUGIN },
} };
/* clang-format on */

const struct device_stack *device_stack_of(const char *resource)
{
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        if (starts_with(resource, stacks[i].prefix) && is_accelerator(resource))
            return &stacks[i];
    return &any_stack;
}

/* Helm puts its release's name first, as in nvidia-device-plugin-gpu-feature-discovery, so the last
 * match counts. */
const struct stack_component *stack_component_of(const struct device_stack *stack, const char *path)
{
    const char *name = strchr(path, '/'), *furthest = name;
    const struct stack_component *found = NULL;

    for (const struct stack_component *component = stack->components; component->title;
         component++) {
        if (component->vendor && !strstr(path, component->vendor))
            continue;
        for (const char *const *part = component->names; *part; part++) {
            const char *match = strstr(name, *part);

            if (match && match + strlen(*part) > furthest) {
                furthest = match + strlen(*part);
                found = component;
            }
        }
    }
    return found;
}

/* The words of the resource's name that its plugin's name may have too. */
static string_list telling_words(struct arena *arena, const char *resource)
{
    static const char *const common[] = { "com",    "org", "dev",       "device",     "devices",
                                          "shared", "gpu", "openshift", "kubernetes", NULL };
    string_list ignored = strings_of(arena, common), words = { 0 };

    for (const char *at = resource; *at; at += strspn(at, "./_-")) {
        const char *word = lowered(arena, arena_strndup(arena, at, strcspn(at, "./_-")));

        at += strlen(word);
        if (strlen(word) >= 3 && !strings_contain(&ignored, word))
            vec_push(arena, &words, word);
    }
    return words;
}

int plugin_likeness(struct arena *arena, const char *path, const char *resource)
{
    static const char *const plugins[] = { "device-plugin", "deviceplugin", "gpu-plugin", "-dp-",
                                           NULL };
    static const char *const others[] = { "sandbox", "mps-control", "validator", NULL };
    static const char *const network[] = { "sriov", "rdma", "network", "efa", NULL };
    static const char *const vendors[] = { "nvidia", "amd", "habana", "intel", NULL };
    bool for_network = mentions_any(path, network), computes = is_accelerator(resource);
    const char *name = strchr(path, '/');
    string_list words;
    int shared = 0;

    if (!contains_any(name, plugins) || contains_any(name, others) || (computes && for_network))
        return 0;
    /* A vendor's network card has another plugin than its GPUs. */
    if (!computes && !for_network && mentions_any(resource, vendors) && mentions_any(path, vendors))
        return 0;
    words = telling_words(arena, resource);
    vec_each(word, &words)
        shared += strstr(path, *word) != NULL;
    if (shared > 0)
        return 2 * shared + (strstr(resource, "gpu") && strstr(path, "gpu"));
    /* SR-IOV's resources are named by the administrator. */
    return computes ? starts_with(name, "/device-plugin") : strstr(path, "sriov") != NULL;
}

const char *stack_advice(const char *failure)
{
    static const struct {
        const char *signs[4];
        const char *advice;
    } rows[] = {
        { { "no runtime for", "runtime handler", "RuntimeHandler" },
          "The node's container runtime lacks that handler: make the container toolkit configure "
          "the runtime that the node really uses (its config file and socket), then restart the "
          "runtime" },
        { { "ImagePull", "ErrImage" },
          "Check that the image exists and can be pulled; a driver image must match the node's "
          "operating system" },
        { { "OOMKilled" }, "Raise that container's memory limit in the operator's settings" },
        { { "version mismatch" },
          "The loaded driver and its libraries differ: drain and reboot the node" },
        { { "k8s-driver-manager" },
          "The old driver cannot be unloaded while the GPUs are in use: stop the pods that use "
          "them, or drain and reboot the node" },
        { { "driver-validation" },
          "It waits for a working driver: check the driver pod, or the driver that is installed on "
          "the host" },
        { { "toolkit-validation" },
          "It waits until a container can use the GPUs: check the container toolkit's pod, and the "
          "runtime's configuration" },
        { { "config-manager-init" },
          "Check that the node's label nvidia.com/device-plugin.config names an entry of the "
          "plugin's ConfigMap" },
        { { "label kmm.node.kubernetes.io/" },
          "That label comes once the driver is loaded: check the build and worker pods of Kernel "
          "Module Management" },
        { { "label feature.node.kubernetes.io/" },
          "Node feature discovery sets that label: check that it runs on the node, and that its "
          "rules match the card" },
        { { "label nvidia.com/gpu.deploy." },
          "The GPU operator sets that label once feature discovery has found a GPU: check both, "
          "and that nobody has changed the label" },
        { { "cuda-validation" },
          "A CUDA test fails: check the driver and, on a node with NVSwitches, the fabric "
          "manager" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (contains_any(failure, rows[i].signs))
            return rows[i].advice;
    return NULL;
}
