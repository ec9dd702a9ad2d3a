#include "core/model/kubernetes/machine_set.h"

#define MACHINE(key) ANNOTATION("machine.openshift.io/" key)
#define AUTOSCALER(key) ANNOTATION("capacity.cluster-autoscaler.kubernetes.io/" key)

/* Where a MachineSet does not state its size, no request is taken to be too large. */
#define UNSTATED "1P"

static bool can_grow(const json_t *doc)
{
    int64_t replicas = doc_integer(doc, "spec.replicas", 1), most;

    if (parse_integer(doc_text(doc, MACHINE("cluster-api-autoscaler-node-group-max-size")), &most))
        return most > replicas;
    return replicas == 0;
}

static json_t *capacity_of(struct arena *arena, const json_t *doc)
{
    const char *mebibytes = doc_text(doc, MACHINE("memoryMb"));
    const char *gpus =
        text_or(doc_text(doc, AUTOSCALER("gpu-count")), doc_text(doc, MACHINE("GPU")));
    json_t *capacity = json_pack("{ss ss}", "pods", "250", "ephemeral-storage", UNSTATED);

    doc_set(capacity, "cpu",
            doc_string(text_or(doc_text(doc, AUTOSCALER("cpu")),
                               text_or(doc_text(doc, MACHINE("vCPU")), UNSTATED))));
    doc_set(capacity, "memory",
            doc_string(text_or(doc_text(doc, AUTOSCALER("memory")),
                               *mebibytes ? arena_printf(arena, "%sMi", mebibytes) : UNSTATED)));
    if (*gpus)
        json_object_set_new(capacity,
                            text_or(doc_text(doc, AUTOSCALER("gpu-type")), "nvidia.com/gpu"),
                            doc_string(gpus));
    return capacity;
}

static void release_node(void *node)
{
    object_release(node);
}

static struct object *template_node(struct arena *arena, const struct object *set)
{
    json_t *doc = arena_json(arena, json_object());
    string_list pairs = strings_split(arena, doc_text(set->doc, AUTOSCALER("labels")), ',');
    label_map labels = labels_decode(arena, doc_at(set->doc, "spec.template.spec.metadata.labels"));
    struct object *node;

    vec_each(pair, &pairs)
        if (strchr(*pair, '='))
            labels_set(arena, &labels,
                       (struct label){ arena_strndup(arena, *pair, strcspn(*pair, "=")),
                                       strchr(*pair, '=') + 1 });
    labels_set(arena, &labels, (struct label){ "kubernetes.io/os", "linux" });
    doc_set(doc, "metadata.name", doc_string(arena_printf(arena, "machineset/%s", set->id.name)));
    labels_store(arena, &labels, doc, "metadata.labels");
    doc_set(doc, "spec.taints", json_deep_copy(doc_at(set->doc, "spec.template.spec.taints")));
    doc_set(doc, "status.capacity", capacity_of(arena, set->doc));
    node = object_new(kind_get(KIND_NODE), doc, false);
    ((struct node *)node)->can_come = true;
    arena_defer(arena, release_node, node);
    return node;
}

new_object_list nodes_that_can_come(struct arena *arena, const struct cluster *cluster)
{
    new_object_list nodes = { 0 };

    cluster_each(set, cluster, KIND_MACHINE_SET)
        if (can_grow(set->doc) && !set->terminating)
            vec_push(arena, &nodes, template_node(arena, set));
    return nodes;
}

bool machine_sets_offer(const struct cluster *cluster, const char *resource)
{
    struct arena scratch = { 0 };
    new_object_list nodes = nodes_that_can_come(&scratch, cluster);
    bool offered = false;

    vec_each(node, &nodes)
        offered |= node_offers(as_node(*node), resource);
    arena_release(&scratch);
    return offered;
}
