#include "core/sim/ticket.h"

const char *workload_tie_breaker(const struct object *workload)
{
    return text_or(workload->uid, workload->id.name);
}

moment workload_since(const struct object *workload)
{
    const json_t *evicted = condition_holding(workload->doc, "Evicted");
    const char *reason = doc_text(evicted, "reason");

    return streq(reason, "PodsReadyTimeout") || streq(reason, "AdmissionCheck")
               ? moment_parse(doc_text(evicted, "lastTransitionTime"))
               : workload->created;
}

static void default_requests(json_t *containers, json_t *defaults)
{
    doc_each(container, containers) {
        if (!json_is_object(doc_at(container, "resources.requests")))
            doc_set(container, "resources.requests", json_object());
        json_object_update_missing(doc_at(container, "resources.requests"), defaults);
    }
}

/* Unlike the API server, Kueue puts a LimitRange's default request before the container's limit. */
static void apply_default_requests(const struct cluster *cluster, json_t *pod)
{
    cluster_each(range, cluster, KIND_LIMIT_RANGE) {
        doc_each(item, doc_at(range->doc, "spec.limits")) {
            if (!streq(range->id.namespace, doc_text(pod, "metadata.namespace")) ||
                !streq(doc_text(item, "type"), "Container"))
                continue;
            default_requests(doc_at(pod, "spec.initContainers"), doc_at(item, "defaultRequest"));
            default_requests(doc_at(pod, "spec.containers"), doc_at(item, "defaultRequest"));
        }
    }
}

static const char *excess_request(struct arena *arena, const json_t *pod, const char *path)
{
    doc_each(container, doc_at(pod, path)) {
        resource_list requests = resources_decode(arena, doc_at(container, "resources.requests"));
        resource_list limits = resources_decode(arena, doc_at(container, "resources.limits"));

        vec_each(limit, &limits)
            if (resources_get(&requests, limit->name) > limit->amount)
                return arena_printf(
                    arena,
                    "resources validation failed: container %s requests more %s than its limit",
                    doc_text(container, "name"), limit->name);
    }
    return NULL;
}

/* Returns the pod as it is charged. */
static json_t *add_demand(struct arena *arena, const struct cluster *cluster, struct ticket *ticket,
                          const struct pod_set *set, int64_t least)
{
    json_t *charged = doc_copy(arena, set->pod);
    const char *refusal;

    apply_default_requests(cluster, charged);
    refusal = admission_apply(arena, cluster, charged);
    refusal =
        refusal && strstr(refusal, "LimitRange")
            ? arena_printf(arena, "resources didn't satisfy LimitRange constraints: %s", refusal)
            : NULL;
    refusal = text_or(excess_request(arena, charged, "spec.containers"),
                      text_or(excess_request(arena, charged, "spec.initContainers"), refusal));
    ticket->refusal = text_or(ticket->refusal, refusal);
    vec_push(arena, &ticket->demands,
             ((struct demand){ *set, pod_from_doc(arena, set->pod),
                               pod_from_doc(arena, charged)->requests,
                               least > 0 && least < set->count ? least : set->count }));
    return charged;
}

static int64_t least_count(const json_t *doc, const char *set)
{
    int64_t least;

    if (parse_integer(doc_text(doc, ANNOTATION("kueue.x-k8s.io/job-min-parallelism")), &least))
        return least;
    return doc_integer(entry_named(doc_at(doc, "spec.podSets"), set), "minCount", 0);
}

static void read_priority(struct arena *arena, const struct cluster *cluster, const json_t *doc,
                          struct ticket *ticket)
{
    const char *name =
        text_or(doc_text(doc, PRIORITY_LABEL), text_or(doc_text(doc, "spec.priorityClassRef.name"),
                                                       doc_text(doc, "spec.priorityClassName")));
    const struct object *class = cluster_find(cluster, KIND_WORKLOAD_PRIORITY, "", name);

    if (json_is_integer(doc_at(doc, "spec.priority")) && streq(doc_text(doc, "kind"), "Workload"))
        ticket->priority = doc_integer(doc, "spec.priority", 0);
    else if (class)
        ticket->priority = doc_integer(class->doc, "value", 0);
    else if (*doc_text(doc, PRIORITY_LABEL) && !ticket->workload &&
             cluster_knows(cluster, KIND_BIT(KIND_WORKLOAD_PRIORITY)))
        ticket->refusal = arena_printf(arena, "WorkloadPriorityClass %s doesn't exist", name);
}

struct ticket *ticket_new(struct arena *arena, const struct cluster *cluster, const json_t *doc)
{
    struct ticket *ticket = arena_new(arena, struct ticket);
    pod_set_list sets = pod_sets_of(arena, cluster, doc);
    bool is_workload = streq(doc_text(doc, "kind"), "Workload");
    moment created = moment_parse(doc_text(doc, "metadata.creationTimestamp"));

    ticket->workload =
        is_workload ? cluster_get(cluster, target_of_doc(doc)) : workload_of_job(cluster, doc);
    ticket->namespace = doc_text(doc, "metadata.namespace");
    ticket->queue = doc_text(doc, is_workload ? "spec.queueName" : QUEUE_LABEL);
    if (!*ticket->queue && !is_workload &&
        cluster_find(cluster, KIND_LOCAL_QUEUE, ticket->namespace, "default"))
        ticket->queue = "default";
    ticket->uid = ticket->workload ? ticket->workload->uid : doc_text(doc, "metadata.uid");
    ticket->since = ticket->workload         ? workload_since(ticket->workload)
                    : is_workload && created ? created
                                             : INT64_MAX;
    vec_each(set, &sets) {
        const json_t *charged =
            add_demand(arena, cluster, ticket, set, least_count(doc, set->name));

        if (!is_workload &&
            (set == sets.items || (doc_at(set->pod, "spec.priorityClassName") &&
                                   !doc_at(sets.items->pod, "spec.priorityClassName"))))
            ticket->priority = doc_integer(charged, "spec.priority", 0);
    }
    read_priority(arena, cluster, doc, ticket);
    return ticket;
}

resource_list ticket_total(struct arena *arena, const struct ticket *ticket)
{
    resource_list total = { 0 };

    vec_each(demand, &ticket->demands)
        resources_add(arena, &total, &demand->each, demand->set.count);
    return total;
}
