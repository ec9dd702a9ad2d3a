#include "core/sim/kueue/workload_info.h"

#include "core/model/kubernetes/limit_range.h"
#include "core/model/owners.h"

const char *workload_tie_breaker(const struct object *workload)
{
    return text_or(workload->uid, workload->id.name);
}

static int64_t least_count(const json_t *doc, const char *set)
{
    int64_t least;

    if (parse_integer(doc_text(doc, ANNOTATION("kueue.x-k8s.io/job-min-parallelism")), &least))
        return least;
    return doc_integer(doc_find(doc_at(doc, "spec.podSets"), "name", set), "minCount", 0);
}

/* Unlike the API server, Kueue puts a LimitRange's default request before the container's limit. */
static void apply_kueues_defaults(struct arena *arena, const limit_rule_list *rules, json_t *spec)
{
    limit_rules_default(arena, rules, spec);
    amounts_request_limits(arena, spec);
}

/* Of a whole pod, Kueue bounds only the requests. */
static const char *broken_bound(struct arena *arena, const limit_rule_list *rules,
                                const struct pod *pod)
{
    container_list containers = pod_containers(arena, doc_at(pod->object.doc, "spec"));
    const char *breach = NULL;

    vec_each(rule, rules) {
        if (rule->per_pod)
            breach =
                text_or(breach, limit_rule_bounds(arena, rule, (struct amounts){ pod->requests }));
        else
            vec_each(container, &containers)
                breach = text_or(breach,
                                 limit_rule_bounds(arena, rule, amounts_decode(arena, *container)));
    }
    return breach;
}

static const char *refusal_of(struct arena *arena, const limit_rule_list *rules,
                              const struct pod *pod)
{
    const char *fault = pod_spec_excess(arena, doc_at(pod->object.doc, "spec"));

    if (fault)
        return arena_printf(arena, "resources validation failed: %s", fault);
    fault = broken_bound(arena, rules, pod);
    return fault ? arena_printf(arena, "resources didn't satisfy LimitRange constraints: %s", fault)
                 : NULL;
}

/* A Workload has fields for what a job says in its pods' annotations. */
static const char *topology_setting(struct arena *arena, const json_t *stored, const char *field,
                                    const json_t *annotations, const char *annotation)
{
    const json_t *value =
        annotations ? json_object_get(annotations, annotation) : doc_at(stored, field);

    return !value ? "" : text_or(json_string_value(value), doc_dump(arena, value));
}

static struct topology_request read_topology_request(struct arena *arena, const json_t *doc,
                                                     const struct pod_set *set)
{
    const json_t *stored =
        doc_at(doc_find(doc_at(doc, "spec.podSets"), "name", set->name), "topologyRequest");
    const json_t *notes =
        streq(doc_text(doc, "kind"), "Workload") ? NULL : doc_at(set->pod, "metadata.annotations");
    struct topology_request request = { TOPOLOGY_NONE, "", "", 1 };
    const char *required, *size;

    if (!stored && !notes)
        return request;
    required = topology_setting(arena, stored, "required", notes, TOPOLOGY_ANNOTATION("required"));
    request.level = text_or(required, topology_setting(arena, stored, "preferred", notes,
                                                       TOPOLOGY_ANNOTATION("preferred")));
    size = topology_setting(arena, stored, "podSetSliceSize", notes,
                            "kueue.x-k8s.io/podset-slice-size");
    if (parse_integer(size, &request.slice_size) && request.slice_size > 0)
        request.slice_level = topology_setting(arena, stored, "podSetSliceRequiredTopology", notes,
                                               TOPOLOGY_ANNOTATION("slice-required"));
    if (!*request.slice_level)
        request.slice_size = 1;
    if (*topology_setting(arena, stored, "podSetGroupName", notes,
                          "kueue.x-k8s.io/podset-group-name"))
        request.not_modelled = "that a group of pod sets shares one topology domain";
    if (*topology_setting(arena, stored, "podsetSliceRequiredTopologyConstraints", notes,
                          TOPOLOGY_ANNOTATION("slice-required") "-constraints"))
        request.not_modelled = "several layers of topology slices";
    if (*request.level)
        request.mode = *required ? TOPOLOGY_REQUIRED : TOPOLOGY_PREFERRED;
    else if (*request.slice_level || *topology_setting(arena, stored, "unconstrained", notes,
                                                       TOPOLOGY_ANNOTATION("unconstrained")))
        request.mode = TOPOLOGY_UNCONSTRAINED;
    return request;
}

/* Returns the pod as it is charged. */
static const struct pod *add_request(struct arena *arena, const struct cluster *cluster,
                                     struct workload_info *info, const json_t *doc,
                                     const struct pod_set *set)
{
    limit_rule_list rules = namespace_limit_rules(arena, cluster, info->namespace);
    json_t *adjusted = doc_copy(arena, set->pod);
    int64_t least = least_count(doc, set->name);
    json_t *inits = doc_at(adjusted, "spec.initContainers");
    struct kueue_config config = kueue_config_of(cluster);
    const struct pod *charged;

    if (set->has_added_init)
        json_array_remove(inits, json_array_size(inits) - 1);
    /* The Workloads of these kinds are made from pods that the API server has stored. */
    if (!kind_among(kind_of_doc(doc), KIND_BIT(KIND_POD) | KIND_BIT(KIND_DEPLOYMENT)))
        apply_kueues_defaults(arena, &rules, doc_at(adjusted, "spec"));
    admission_apply(arena, cluster, adjusted);
    charged = pod_from_doc(arena, adjusted);
    info->refusal = text_or(info->refusal, refusal_of(arena, &rules, charged));
    vec_push(
        arena, &info->requests,
        ((struct pod_set_request){ *set, pod_from_doc(arena, set->pod),
                                   kueue_charge(arena, &config, &charged->requests),
                                   least > 0 && least < set->count ? least : set->count,
                                   charged->requests, read_topology_request(arena, doc, set) }));
    return charged;
}

static void read_priority(struct arena *arena, const struct cluster *cluster, const json_t *doc,
                          struct workload_info *info)
{
    const char *name =
        text_or(doc_text(doc, PRIORITY_LABEL), text_or(doc_text(doc, "spec.priorityClassRef.name"),
                                                       doc_text(doc, "spec.priorityClassName")));
    const struct object *class = cluster_find(cluster, KIND_WORKLOAD_PRIORITY, "", name);

    if (json_is_integer(doc_at(doc, "spec.priority")) && streq(doc_text(doc, "kind"), "Workload"))
        info->priority = doc_integer(doc, "spec.priority", 0);
    else if (class)
        info->priority = doc_integer(class->doc, "value", 0);
    else if (*doc_text(doc, PRIORITY_LABEL) && !info->workload &&
             cluster_knows(cluster, KIND_BIT(KIND_WORKLOAD_PRIORITY)))
        info->refusal = arena_printf(arena, "WorkloadPriorityClass %s doesn't exist", name);
}

struct workload_info *workload_info_for(struct arena *arena, const struct cluster *cluster,
                                        const json_t *doc, const struct object *workload)
{
    return workload_info_with_sets(arena, cluster, doc, workload, pod_sets_of(arena, cluster, doc));
}

struct workload_info *workload_info_with_sets(struct arena *arena, const struct cluster *cluster,
                                              const json_t *doc, const struct object *workload,
                                              pod_set_list sets)
{
    struct workload_info *info = arena_new(arena, struct workload_info);
    bool is_workload = streq(doc_text(doc, "kind"), "Workload");
    bool has_class = false;
    timestamp_ms created = timestamp_parse(doc_text(doc, "metadata.creationTimestamp"));

    info->arena = arena;
    info->workload = workload;
    info->namespace = doc_text(doc, "metadata.namespace");
    info->queue = doc_text(doc, is_workload ? "spec.queueName" : QUEUE_LABEL);
    if (!*info->queue && !is_workload &&
        cluster_find(cluster, KIND_LOCAL_QUEUE, info->namespace, "default"))
        info->queue = "default";
    info->uid = info->workload ? info->workload->uid : doc_text(doc, "metadata.uid");
    if (info->workload)
        info->since = as_workload(info->workload)->since;
    else
        info->since = is_workload && created ? created : INT64_MAX;
    vec_each(set, &sets) {
        bool names_class = doc_at(set->pod, "spec.priorityClassName") != NULL;
        struct pod_set as_charged = *set;
        const struct pod *charged;

        as_charged.count = set->charged;
        charged = add_request(arena, cluster, info, doc, &as_charged);
        /* A job has the priority of its first pod set that names a class. */
        if (!is_workload && !has_class && (names_class || set == sets.items))
            info->priority = charged->priority;
        has_class |= names_class;
    }
    read_priority(arena, cluster, doc, info);
    return info;
}

struct workload_info *workload_info_new(struct arena *arena, const struct cluster *cluster,
                                        const json_t *doc)
{
    if (streq(doc_text(doc, "kind"), "Workload"))
        return workload_info_for(arena, cluster, doc, cluster_get(cluster, target_of_doc(doc)));
    return workload_info_for(arena, cluster, doc,
                             workload_of_job(owner_index_new(arena, cluster), doc));
}

bool workload_info_has_parts(const struct workload_info *info)
{
    vec_each(request, &info->requests)
        if (request->set.together > 0 && request->set.together < request->set.count)
            return true;
    return false;
}

struct workload_info *workload_info_copy(const struct workload_info *info)
{
    struct workload_info *copy = arena_new(info->arena, struct workload_info);

    *copy = *info;
    copy->requests.items = NULL;
    copy->requests.count = copy->requests.capacity = 0;
    vec_each(request, &info->requests)
        vec_push(info->arena, &copy->requests, *request);
    return copy;
}

struct workload_info *workload_info_in_parts(const struct workload_info *info)
{
    struct workload_info *copy = workload_info_copy(info);

    vec_each(part, &copy->requests)
        if (part->set.together > 0)
            part->least = min_int64(part->set.together, part->set.count);
    return copy;
}

resource_list workload_info_total(struct arena *arena, const struct workload_info *info)
{
    resource_list total = { 0 };

    vec_each(request, &info->requests)
        resources_add(arena, &total, &request->each, request->set.count);
    return total;
}
