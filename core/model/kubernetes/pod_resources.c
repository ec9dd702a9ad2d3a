/* What a pod asks of a node, added up over its containers. */
#include "core/model/kubernetes/pod_resources.h"

/* Adds up containers as Kubernetes does: one init container runs at a time, beside the sidecars. */
struct total {
    resource_list running, starting;
};

static void total_add(struct arena *arena, struct total *total, resource_list amounts, bool lasts)
{
    if (lasts && !total->running.items) {
        total->running = resources_copy(arena, &amounts);
    } else if (lasts) {
        resources_add(arena, &total->running, &amounts, 1);
    } else {
        amounts = resources_copy(arena, &amounts);
        resources_add(arena, &amounts, &total->running, 1);
        resources_raise(arena, &total->starting, &amounts);
    }
}

/* `own` is what the pod asks for as a whole, and may be NULL. */
static resource_list total_finish(struct arena *arena, struct total *total, const json_t *own,
                                  const resource_list *overhead)
{
    resource_list pod_level = resources_decode(arena, own);

    resources_raise(arena, &total->running, &total->starting);
    vec_each(resource, &pod_level)
        resources_set(arena, &total->running, resource->name, resource->amount);
    resources_add(arena, &total->running, overhead, 1);
    return total->running;
}

static bool is_lasting(enum container_role role, const json_t *item)
{
    return role == CONTAINERS_MAIN || streq(doc_text(item, "restartPolicy"), "Always");
}

resource_list pod_containers_total(struct arena *arena, const json_t *spec, const char *path)
{
    struct total total = { 0 };

    for (enum container_role role = 0; role < CONTAINER_ROLES; role++)
        doc_each(item, containers_in(spec, role))
            total_add(arena, &total, resources_decode(arena, doc_at(item, path)),
                      is_lasting(role, item));
    resources_raise(arena, &total.running, &total.starting);
    return total.running;
}

/* While a container is being resized, it holds the larger of what it has and what it wants. */
static void follow_resize(struct arena *arena, resource_list *requests, const json_t *status,
                          const json_t *state)
{
    const json_t *pending = doc_find(doc_at(status, "conditions"), "type", "PodResizePending");
    resource_list held = resources_decode(arena, doc_at(state, "resources.requests"));
    resource_list allocated = resources_decode(arena, doc_at(state, "allocatedResources"));

    if (streq(doc_text(pending, "reason"), "Infeasible"))
        *requests = (resource_list){ 0 };
    resources_raise(arena, requests, &held);
    resources_raise(arena, requests, &allocated);
}

static struct cpu_memory cpu_memory_of(resource_list list)
{
    return (struct cpu_memory){ resources_get(&list, "cpu"), resources_get(&list, "memory") };
}

typedef VEC(struct container_requests) container_requests_list;

static bool requests_devices(const resource_list *requests)
{
    vec_each(request, requests)
        if (is_extended(request->name))
            return true;
    return false;
}

static void keep_containers(struct pod *pod, const container_requests_list *containers)
{
    struct arena *arena = &pod->object.arena;
    size_t with_devices = 0;

    vec_each(container, containers)
        with_devices += requests_devices(&container->requests);
    if (*pod->node_name && with_devices < 2)
        return;
    vec_each(container, containers)
        *vec_add(arena, &pod->containers) =
            (struct container_requests){ arena_strdup(arena, container->name),
                                         resources_copy(arena, &container->requests),
                                         container->lasts };
}

int64_t pod_largest_request(const struct pod *pod, const char *resource)
{
    int64_t largest = pod->containers.count ? 0 : resources_get(&pod->requests, resource);

    vec_each(container, &pod->containers)
        largest = max_int64(largest, resources_get(&container->requests, resource));
    return largest;
}

void pod_decode_resources(struct pod *pod, const json_t *spec, const json_t *status)
{
    /* What the scheduler scores a container with that requests none. */
    struct resource assumed[] = { { "cpu", 100 }, { "memory", 200 << 20 } };
    struct total requests = { 0 }, scored = { 0 }, limits = { 0 }, own_totals;
    bool several = json_array_size(containers_in(spec, CONTAINERS_INIT)) +
                       json_array_size(containers_in(spec, CONTAINERS_MAIN)) >
                   1;
    container_requests_list containers = { 0 };
    struct arena scratch = { 0 };
    resource_list all, overhead = resources_decode(&scratch, json_object_get(spec, "overhead"));
    const json_t *pod_level = json_object_get(spec, "resources");

    for (enum container_role role = 0; role < CONTAINER_ROLES; role++) {
        doc_each(item, containers_in(spec, role)) {
            const char *name = doc_text(item, "name");
            const json_t *state = doc_find(statuses_in(status, role), "name", name);
            const json_t *resources = json_object_get(item, "resources");
            resource_list own = resources_decode(&scratch, json_object_get(resources, "requests"));
            resource_list most = resources_decode(&scratch, json_object_get(resources, "limits"));
            bool lasts = is_lasting(role, item);

            /* A limit stands in for a missing request, as it does in a stored pod. */
            resources_fill(&scratch, &own, &most);
            if (lasts && json_object_get(state, "resources"))
                follow_resize(&scratch, &own, status, state);
            if (several)
                *vec_add(&scratch, &containers) =
                    (struct container_requests){ name, resources_copy(&scratch, &own), lasts };
            total_add(&scratch, &requests, own, lasts);
            total_add(&scratch, &limits, most, lasts);
            resources_fill(&scratch, &own, &(resource_list){ assumed, COUNT_OF(assumed) });
            total_add(&scratch, &scored, own, lasts);
        }
    }
    keep_containers(pod, &containers);
    all = total_finish(&scratch, &requests, doc_at(pod_level, "requests"), &overhead);
    pod->requests = resources_copy(&pod->object.arena, &all);
    own_totals = (struct total){ resources_copy(&scratch, &scored.running), scored.starting };
    pod->scored_new = cpu_memory_of(total_finish(&scratch, &own_totals, NULL, &overhead));
    pod->scored =
        cpu_memory_of(total_finish(&scratch, &scored, doc_at(pod_level, "requests"), &overhead));
    all = total_finish(&scratch, &limits, doc_at(pod_level, "limits"), &overhead);
    pod->limits = cpu_memory_of(all);
    pod->storage_limit = resources_get(&all, "ephemeral-storage");
    arena_release(&scratch);
}
