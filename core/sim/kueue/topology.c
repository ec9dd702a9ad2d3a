#include "core/sim/kueue/topology.h"

#include "core/base/quantity.h"
#include "core/model/kubernetes/pod.h"
#include "core/model/kueue/queue.h"

#define KINDS_ON_NODES (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_POD))

kind_set kinds_for_topologies(const struct cluster *cluster)
{
    cluster_each(flavor, cluster, KIND_RESOURCE_FLAVOR)
        if (*doc_text(flavor->doc, "spec.topologyName"))
            return KINDS_ON_NODES;
    return 0;
}

bool topologies_can_place(const struct cluster *cluster)
{
    return cluster_knows(cluster, KIND_BIT(KIND_NODE)) &&
           (cluster_knows(cluster, KIND_BIT(KIND_POD)) ||
            cluster->stores[KIND_POD].coverage == COVERAGE_ABSENT);
}

static void add_pods(struct arena *arena, resource_list *sum, const resource_list *each,
                     int64_t count)
{
    vec_each(resource, each)
        if (!resources_find(sum, resource->name))
            resources_set(arena, sum, arena_strdup(arena, resource->name), 0);
    resources_add(arena, sum, each, count);
    resources_set(arena, sum, "pods", quantity_add(resources_get(sum, "pods"), count));
}

static uint64_t claim_hash(const struct leaf_claim *claim, int sign)
{
    uint64_t each = 1;

    vec_each(resource, &claim->each)
        each += text_hash(TEXT_HASH_START, resource->name) * (uint64_t)resource->amount;
    return address_hash(claim->usage) * each * (uint64_t)(sign * claim->count);
}

void leaf_claims_apply(const leaf_claim_list *claims, int sign)
{
    vec_each(claim, claims) {
        add_pods(claim->usage->all->arena, &claim->usage->used, &claim->each, sign * claim->count);
        claim->usage->all->used_state += claim_hash(claim, sign);
    }
}

void leaf_claims_assume(const leaf_claim_list *claims, int sign)
{
    vec_each(claim, claims) {
        add_pods(claim->usage->all->arena, &claim->usage->assumed, &claim->each,
                 sign * claim->count);
        claim->usage->all->assumed_state += claim_hash(claim, sign);
    }
}

static struct leaf_usage *usage_of(struct topologies *topologies, const char *flavor, bool by_node,
                                   const string_list *values)
{
    struct arena *arena = topologies->arena;
    const char *key = by_node
                          ? values->items[values->count - 1]
                          : arena_printf(arena, "%s,%s", flavor, strings_join(arena, values, ","));
    struct leaf_usage **usage = map_put(arena, &topologies->usage, key);

    if (!*usage) {
        *usage = arena_new(arena, struct leaf_usage);
        (*usage)->all = topologies;
    }
    return *usage;
}

/* Domain `index` of a slice, in the packed form of v1beta2. */
static string_list values_in_slice(struct arena *arena, const json_t *slice, size_t index)
{
    string_list values = { 0 };

    doc_each(level, doc_at(slice, "valuesPerLevel")) {
        const json_t *root = json_array_get(doc_at(level, "individual.roots"), index);

        vec_push(arena, &values,
                 root ? arena_printf(arena, "%s%s%s", doc_text(level, "individual.prefix"),
                                     text_or(json_string_value(root), ""),
                                     doc_text(level, "individual.suffix"))
                      : doc_text(level, "universal"));
    }
    return values;
}

/* Its domainCount alone could be made to claim any number. */
static size_t domains_in_slice(const json_t *slice)
{
    size_t count = 1;

    doc_each(level, doc_at(slice, "valuesPerLevel"))
        count = max_size(count, json_array_size(doc_at(level, "individual.roots")));
    return count;
}

void topologies_read_claims(struct topologies *topologies, const char *flavor,
                            const json_t *assignment, const resource_list *each,
                            leaf_claim_list *claims)
{
    struct arena *arena = topologies->arena;
    string_list levels = doc_strings(arena, assignment, "levels");
    bool by_node = levels.count > 0 && streq(levels.items[levels.count - 1], LABEL_HOSTNAME);
    VEC(struct stored_domain {
        string_list values;
        int64_t count;
    }) domains = { 0 };

    doc_each(domain, doc_at(assignment, "domains"))
        *vec_add(arena, &domains) = (struct stored_domain){ doc_strings(arena, domain, "values"),
                                                            doc_integer(domain, "count", 0) };
    doc_each(slice, doc_at(assignment, "slices"))
        for (size_t i = 0; i < domains_in_slice(slice); i++)
            *vec_add(arena, &domains) = (struct stored_domain){
                values_in_slice(arena, slice, i),
                doc_integer(
                    slice, "podCounts.universal",
                    json_integer_value(json_array_get(doc_at(slice, "podCounts.individual"), i)))
            };
    vec_each(domain, &domains)
        if (domain->values.count > 0)
            *vec_add(arena, claims) =
                (struct leaf_claim){ usage_of(topologies, flavor, by_node, &domain->values), *each,
                                     clamp_int64(domain->count, 0, INT32_MAX) };
}

/* Those that Kueue placed count through their Workloads. */
static void count_other_pods(struct topologies *topologies)
{
    cluster_each(object, topologies->cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);

        if (pod_holds_resources(pod) && !pod->placed_by_kueue)
            add_pods(topologies->arena,
                     map_put(topologies->arena, &topologies->other_pods, pod->node_name),
                     &pod->requests, 1);
    }
    topologies->has_counted_pods = true;
}

/* How many levels two paths of one length have in common. */
static size_t common_levels(const string_list *a, const string_list *b)
{
    size_t count = 0;

    while (count < a->count && streq(a->items[count], b->items[count]))
        count++;
    return count;
}

static int compare_paths(const void *left, const void *right)
{
    const string_list *a = &((const struct topology_domain *)left)->path;
    const string_list *b = &((const struct topology_domain *)right)->path;
    size_t at = common_levels(a, b);

    return at == a->count ? 0 : strcmp(a->items[at], b->items[at]);
}

/* The nodes that count, each as a leaf of its own, in the order of their paths. */
static domain_list member_nodes(const struct topologies *topologies,
                                const struct topology *topology, const json_t *spec)
{
    struct arena *arena = topologies->arena;
    label_map wanted = labels_decode(arena, doc_at(spec, "nodeLabels"));
    domain_list members = { 0 };

    cluster_each(object, topologies->cluster, KIND_NODE) {
        struct topology_domain member = { .node = as_node(object) };

        if (member.node->not_ready || member.node->cordoned ||
            labels_mismatch(&object->labels, &wanted))
            continue;
        vec_each(level, &topology->levels)
            if (labels_get(&object->labels, *level))
                vec_push(arena, &member.path, labels_get(&object->labels, *level));
        if (member.path.count == topology->levels.count)
            vec_push(arena, &members, member);
    }
    vec_sort(&members, compare_paths);
    return members;
}

/* Its path differs from that of the node before it from level `first_new` on. */
static void add_member(struct topologies *topologies, struct topology *topology,
                       const struct topology_domain *member, size_t first_new)
{
    struct arena *arena = topologies->arena;
    const resource_list *taken = map_get(&topologies->other_pods, node_name(member->node));
    domain_list *domains = topology->domains, *leaves = &domains[topology->levels.count - 1];
    struct topology_domain *leaf;

    for (size_t level = first_new; level < topology->levels.count; level++) {
        *vec_add(arena, &domains[level]) = (struct topology_domain){
            { member->path.items, level + 1 },
            .first_child = &domains[level] == leaves ? 0 : domains[level + 1].count,
        };
        if (level > 0)
            domains[level - 1].items[domains[level - 1].count - 1].children++;
    }
    leaf = &leaves->items[leaves->count - 1];
    leaf->node = topology->by_node ? member->node : NULL;
    leaf->usage = usage_of(topologies, topology->flavor, topology->by_node, &member->path);
    resources_add(arena, &leaf->free, &member->node->allocatable, 1);
    if (taken)
        resources_add(arena, &leaf->free, taken, -1);
}

static struct topology *topology_new(struct topologies *topologies, const struct object *flavor)
{
    struct arena *arena = topologies->arena;
    const json_t *spec = doc_at(flavor->doc, "spec");
    const struct object *object =
        cluster_find(topologies->cluster, KIND_TOPOLOGY, "", doc_text(spec, "topologyName"));
    struct topology *topology;
    domain_list members;

    if (!object || json_array_size(doc_at(object->doc, "spec.levels")) == 0)
        return NULL;
    topology = arena_new(arena, struct topology);
    *topology =
        (struct topology){ topologies, object->id.name, flavor->id.name,
                           .tolerations = tolerations_decode(arena, doc_at(spec, "tolerations")) };
    doc_each(level, doc_at(object->doc, "spec.levels")) {
        vec_push(arena, &topology->levels, doc_text(level, "nodeLabel"));
        topology->by_node = streq(doc_text(level, "nodeLabel"), LABEL_HOSTNAME);
    }
    topology->domains = arena_alloc(arena, topology->levels.count, sizeof(domain_list));
    if (!topologies->has_counted_pods)
        count_other_pods(topologies);
    members = member_nodes(topologies, topology, spec);
    vec_each(member, &members)
        add_member(topologies, topology, member,
                   member == members.items ? 0 : common_levels(&member[-1].path, &member->path));
    return topology;
}

const struct topology *topology_of_flavor(struct topologies *topologies, const char *flavor)
{
    const struct object *object =
        cluster_find(topologies->cluster, KIND_RESOURCE_FLAVOR, "", flavor);

    if (!object)
        return NULL;
    if (!map_get(&topologies->by_flavor, flavor))
        *map_put(topologies->arena, &topologies->by_flavor, object->id.name) =
            topology_new(topologies, object);
    return *map_get(&topologies->by_flavor, flavor);
}

string_list leaf_values(const struct topology *topology, const struct topology_domain *leaf)
{
    size_t skipped = topology->by_node ? leaf->path.count - 1 : 0;

    return (string_list){ leaf->path.items + skipped, leaf->path.count - skipped };
}
