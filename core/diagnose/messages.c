#include "core/diagnose/messages.h"

#define NO_MATCH "no node that it tolerates matches its selector"

static const struct message_pattern patterns[] = {
    /* For one reason of a message, in the words of any release. */
    { REPORTER_SCHEDULER, "ersistentvolumeclaim", CAUSE_VOLUME_UNBOUND,
      "one of its volume claims is missing" },
    { REPORTER_SCHEDULER, "PersistentVolume", CAUSE_VOLUME_UNBOUND,
      "one of its volumes is unbound or elsewhere" },
    { REPORTER_SCHEDULER, "max volume count", CAUSE_VOLUME_UNBOUND,
      "the nodes can attach no more volumes" },
    { REPORTER_SCHEDULER, "volume", CAUSE_VOLUME_UNBOUND,
      "one of its volumes is unbound or elsewhere" },
    { REPORTER_SCHEDULER, "allocate all claims", CAUSE_GPUS_EXHAUSTED,
      "its resource claims cannot be allocated" },
    { REPORTER_SCHEDULER, "affinity rules", CAUSE_PLACEMENT_RULE,
      "pod affinity rules keep it off the nodes" },
    { REPORTER_SCHEDULER, "topology spread", CAUSE_PLACEMENT_RULE,
      "its spread constraints cannot be met" },
    { REPORTER_SCHEDULER, "free ports", CAUSE_PLACEMENT_RULE, "its host port is taken" },
    { REPORTER_SCHEDULER, "Insufficient ", CAUSE_CPU_MEMORY_EXHAUSTED, "the nodes are full" },
    { REPORTER_SCHEDULER, "Too many pods", CAUSE_CPU_MEMORY_EXHAUSTED,
      "the nodes run all the pods that they may" },
    { REPORTER_SCHEDULER, "were unschedulable", CAUSE_NODE_CORDONED, "nodes are cordoned" },
    { REPORTER_SCHEDULER, "affinity/selector", CAUSE_SELECTOR_MISMATCH, NO_MATCH },
    { REPORTER_SCHEDULER, "match node selector", CAUSE_SELECTOR_MISMATCH, NO_MATCH },
    { REPORTER_SCHEDULER, "Pod's node affinity", CAUSE_SELECTOR_MISMATCH, NO_MATCH },
    { REPORTER_SCHEDULER, "[NodeAffinity]", CAUSE_SELECTOR_MISMATCH, NO_MATCH },
    { REPORTER_SCHEDULER, "untolerated taint", CAUSE_UNTOLERATED_TAINT },
    { REPORTER_SCHEDULER, "had taint", CAUSE_UNTOLERATED_TAINT },
    { REPORTER_SCHEDULER, "", CAUSE_NOT_READY },

    { REPORTER_KUEUE, "opology", CAUSE_QUEUE_TOPOLOGY },
    { REPORTER_KUEUE, "unavailable in ClusterQueue", CAUSE_QUEUE_RESOURCE_UNCOVERED },
    { REPORTER_KUEUE, "insufficient", CAUSE_QUEUE_QUOTA },
    { REPORTER_KUEUE, "borrowing limit", CAUSE_QUEUE_QUOTA },
    { REPORTER_KUEUE, "untolerated taint", CAUSE_QUEUE_FLAVOR_MISMATCH },
    { REPORTER_KUEUE, "node affinity", CAUSE_QUEUE_FLAVOR_MISMATCH },
    { REPORTER_KUEUE, "doesn't exist", CAUSE_QUEUE_MISSING },
    { REPORTER_KUEUE, "or missing", CAUSE_QUEUE_MISSING },
    { REPORTER_KUEUE, "is inactive", CAUSE_QUEUE_INACTIVE },
    { REPORTER_KUEUE, "is stopped", CAUSE_QUEUE_INACTIVE },
    { REPORTER_KUEUE, "ClusterQueue selector", CAUSE_QUEUE_INACTIVE },
    { REPORTER_KUEUE, "validation failed", CAUSE_INVALID_OBJECT },
    { REPORTER_KUEUE, "LimitRange", CAUSE_INVALID_OBJECT },
    { REPORTER_KUEUE, "Pending the preemption", CAUSE_QUEUE_QUOTA },
    { REPORTER_KUEUE, "", CAUSE_NOT_READY },

    { REPORTER_EVICTION, "resource: ephemeral-storage", CAUSE_WORKLOAD_FAILED,
      "Put large files, such as a downloaded model, on a volume, or request the ephemeral-storage "
      "that it uses" },
    { REPORTER_EVICTION, "resource: memory", CAUSE_WORKLOAD_FAILED,
      "Request as much memory as it uses" },
    { REPORTER_EVICTION, "exceed", CAUSE_WORKLOAD_FAILED,
      "Raise the limit named above, or put large files on a volume" },
    { REPORTER_EVICTION, "", CAUSE_WORKLOAD_FAILED,
      "Free what the node is short of, or request enough of it" },

    { REPORTER_INIT_WAIT, "wait-gcs-ready", CAUSE_NOT_READY,
      "It waits for the Ray head: check the head's service, DNS and network policies" },
    { REPORTER_INIT_WAIT, "init-pytorch", CAUSE_NOT_READY,
      "It waits for the master's name to resolve: check the master's pod and service, and DNS" },
    { REPORTER_INIT_WAIT, "storage-initializer", CAUSE_NOT_READY,
      "It downloads the model: check that the download advances, or serve the model from a "
      "volume" },
    { REPORTER_INIT_WAIT, "", CAUSE_NOT_READY,
      "Check what it waits for: the other containers start only when it ends" },

    { REPORTER_INIT_MEMORY, "storage-initializer", CAUSE_OOM_KILLED,
      "Raise its limit in the ClusterStorageContainer, or under storageInitializer in KServe's "
      "ConfigMap inferenceservice-config; the model's own size does not set it" },
    { REPORTER_INIT_MEMORY, "", CAUSE_OOM_KILLED,
      "Raise the memory limit of that init container; the main container's does not apply to it" },

    { REPORTER_ANY, "Topology locality", CAUSE_WORKLOAD_FAILED,
      "The kubelet's topology policy wants its devices and CPUs on the same NUMA node, which the "
      "scheduler does not check: ask for less, keep smaller pods off that node, or relax the "
      "policy" },
    { REPORTER_ANY, "unsatisfied condition: cuda", CAUSE_CONTAINER_ERROR,
      "The node's driver is too old for the image: use an image with an older CUDA, or upgrade the "
      "driver" },
    { REPORTER_ANY, "prepare dynamic resources", CAUSE_NOT_READY,
      "Check that the kubelet plugin of its DRA driver runs on that node, and read that plugin's "
      "log" },
    { REPORTER_ANY, "Initial scale was never achieved", CAUSE_NOT_READY,
      "Knative gave up on its first pod: if that needs longer to get a node or to load, raise the "
      "annotation serving.knative.dev/progress-deadline, which makes a new revision" },
    { REPORTER_ANY, "Resources required for each replica", CAUSE_NOT_READY,
      "Ray has not placed a replica: check that its ray_actor_options fit in one worker, and that "
      "enough workers are free" },
    { REPORTER_ANY, "", CAUSE_NOT_READY },

    /* In lower case. */
    { REPORTER_REGISTRY, "unauthorized", CAUSE_IMAGE_PULL,
      "Give the pod's service account a pull secret for that registry" },
    { REPORTER_REGISTRY, "denied", CAUSE_IMAGE_PULL,
      "Check the image's name, and the pull secret for that registry" },
    { REPORTER_REGISTRY, "authentication", CAUSE_IMAGE_PULL,
      "Give the pod's service account a pull secret for that registry" },
    { REPORTER_REGISTRY, "manifest unknown", CAUSE_IMAGE_PULL,
      "That tag is not in the registry: choose one that exists, or push it again" },
    { REPORTER_REGISTRY, "not found", CAUSE_IMAGE_PULL, "Correct the image's name or tag" },
    { REPORTER_REGISTRY, "forbidden", CAUSE_IMAGE_PULL,
      "Give the pod's service account a pull secret for that registry" },
    { REPORTER_REGISTRY, "signature", CAUSE_IMAGE_PULL,
      "Sign the image, or change the nodes' signature policy" },
    { REPORTER_REGISTRY, "no space left", CAUSE_IMAGE_PULL,
      "Free disk space on the node, or use a smaller image" },
    { REPORTER_REGISTRY, "x509", CAUSE_IMAGE_PULL,
      "Make the nodes trust the registry's certificate" },
    { REPORTER_REGISTRY, "toomanyrequests", CAUSE_IMAGE_PULL,
      "The registry is limiting requests: log in to it, or use a mirror" },
    { REPORTER_REGISTRY, "", CAUSE_IMAGE_PULL,
      "Check the image's name, and that the node can reach the registry" },
};

const struct message_pattern *message_match(enum reporter reporter, const char *message)
{
    const struct message_pattern *pattern = patterns;

    while (pattern->reporter != reporter || !strstr(message, pattern->words))
        pattern++;
    return pattern;
}

const char *message_remedy(const char *message, const char *otherwise)
{
    return text_or(message_match(REPORTER_ANY, text_or(message, ""))->meaning, otherwise);
}
