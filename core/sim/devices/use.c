#include "core/sim/devices/use.h"

#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"
#include "core/model/owners.h"

#include <math.h>

struct holder {
    const struct pod *pod;
    const char *identifier;
    int64_t amount;
    gpu_device_list devices;
};

struct node_use {
    gpu_device_list devices;
    size_t holders;
};

struct use_index {
    const struct cluster *cluster;
    const struct gpu_metrics *metrics; /* NULL if nothing was measured */
    struct holder *holders;            /* one for each pod of the cluster */
    MAP(struct node_use) nodes;
    MAP(const char *) hosts; /* a node's name, by what exporters may call it */
};

bool cluster_is_measured(const struct cluster *cluster)
{
    return cluster->metrics && cluster->metrics->origin;
}

/* NULL if there is no such pod. */
static struct holder *holder_named(const struct use_index *index, const char *namespace,
                                   const char *name)
{
    size_t at = cluster_position(index->cluster, KIND_POD, namespace, name);
    struct holder *holder =
        at < cluster_count(index->cluster, KIND_POD) ? &index->holders[at] : NULL;

    return holder && streq(holder->pod->object.id.name, name) &&
                   streq(holder->pod->object.id.namespace, namespace)
               ? holder
               : NULL;
}

static const struct holder *holder_of(const struct use_index *index, const struct pod *pod)
{
    return index->metrics ? holder_named(index, pod->object.id.namespace, pod->object.id.name)
                          : NULL;
}

static void index_nodes(struct arena *arena, struct use_index *index)
{
    cluster_each(node, index->cluster, KIND_NODE) {
        const char *name = node->id.name;

        (void)map_put(arena, &index->nodes, name);
        *map_put(arena, &index->hosts, arena_strndup(arena, name, strcspn(name, "."))) = name;
        *map_put(arena, &index->hosts, text_or(labels_get(&node->labels, LABEL_HOSTNAME), name)) =
            name;
    }
}

static void index_holders(struct arena *arena, struct use_index *index)
{
    struct object_span pods = cluster_span(index->cluster, KIND_POD);
    hold_list holds = inventory_holds(arena, index->cluster);

    index->holders = arena_alloc(arena, pods.count, sizeof(*index->holders));
    for (size_t i = 0; i < pods.count; i++)
        index->holders[i].pod = as_pod(pods.items[i]);
    vec_each(hold, &holds) {
        struct target id = hold->pod->object.id;
        struct holder *holder = holder_named(index, id.namespace, id.name);
        struct node_use *node = map_get(&index->nodes, hold->pod->node_name);

        if (node)
            node->holders += holder->amount == 0;
        holder->identifier = hold->identifier;
        holder->amount = quantity_add(holder->amount, hold->amount);
    }
}

/* Where the exporter gives no node's name, the pods that it names do: the holder, or itself. */
static void index_device(struct arena *arena, struct use_index *index,
                         const struct gpu_device *device)
{
    const char *const *known = map_get(&index->hosts, device->host);
    struct node_use *node = map_get(&index->nodes, device->host);

    node = node || !known ? node : map_get(&index->nodes, *known);
    vec_each(name, &device->pods) {
        struct holder *holder = holder_named(index, name->namespace, name->name);

        if (holder && holder->amount > 0)
            vec_push(arena, &holder->devices, device);
        if (holder && !node)
            node = map_get(&index->nodes, holder->pod->node_name);
    }
    if (node)
        vec_push(arena, &node->devices, device);
}

static int by_number(const void *left, const void *right)
{
    const struct gpu_device *a = *(const struct gpu_device *const *)left,
                            *b = *(const struct gpu_device *const *)right;
    int order = strverscmp(a->index, b->index);

    return order ? order : strverscmp(a->key, b->key);
}

struct use_index *use_index_new(struct arena *arena, const struct cluster *cluster)
{
    struct use_index *index = arena_new(arena, struct use_index);
    gpu_device_list devices = { 0 };

    index->cluster = cluster;
    if (!cluster_is_measured(cluster))
        return index;
    index->metrics = cluster->metrics;
    index_nodes(arena, index);
    index_holders(arena, index);
    vec_each(device, &index->metrics->devices)
        vec_push(arena, &devices, device);
    vec_sort(&devices, by_number);
    vec_each(device, &devices)
        index_device(arena, index, *device);
    return index;
}

gpu_device_list devices_of_node(const struct use_index *index, const struct node *node)
{
    const struct node_use *use = map_get(&index->nodes, node_name(node));

    return use ? use->devices : (gpu_device_list){ 0 };
}

gpu_device_list devices_of_pod(const struct use_index *index, const struct pod *pod)
{
    const struct holder *holder = holder_of(index, pod);

    return holder ? holder->devices : (gpu_device_list){ 0 };
}

/* The devices that tell about one pod. */
struct evidence {
    gpu_device_list devices;
    int64_t wanted; /* how many there must be, for all of the pod's to be among them */
    bool is_own;    /* their figures are the pod's, and not those of cards that it shares */
};

/* Newer exporters measure each replica by itself, and then also give the card's total. */
static bool measures_replicas(const struct node_use *node, const struct gpu_device *device)
{
    vec_each(other, &node->devices)
        if (*device->replica && !*(*other)->replica && streq((*other)->card, device->card))
            return true;
    return false;
}

static struct evidence evidence_of(const struct use_index *index, const struct holder *holder)
{
    const struct node *node =
        as_node(cluster_find(index->cluster, KIND_NODE, "", holder->pod->node_name));
    const struct node_use *use = map_get(&index->nodes, holder->pod->node_name);
    const struct gpu_device *first = holder->devices.count ? holder->devices.items[0] : NULL;
    int64_t replicas = node ? accelerator_replicas(node, holder->identifier) : 1;

    if (!use ||
        (replicas == 1 && !ends_with(holder->identifier, ".shared") && !(first && *first->replica)))
        return (struct evidence){ holder->devices, holder->amount, true };
    if (first && measures_replicas(use, first))
        return (struct evidence){ holder->devices, 1, true };
    if (first && holder->amount == 1)
        return (struct evidence){ holder->devices, 1, use->holders == 1 };
    /* It is on one of the node's cards. */
    return (struct evidence){
        use->devices,
        max_int64(resources_get(&node->allocatable, holder->identifier) / replicas, 1),
        use->holders == 1 && use->devices.count == 1
    };
}

static void conclude(struct measured_use *use, enum idleness idle, const char *why_not)
{
    if (use->idle == IDLE_NO || (use->idle == IDLE_UNKNOWN && idle == IDLE_UNKNOWN))
        return;
    use->idle = idle;
    use->why_not = why_not;
}

/* The latest such moment counts. */
static void note_quiet_since(struct measured_use *use, timestamp_ms since, bool or_earlier)
{
    if (since > use->idle_since || (since == use->idle_since && !or_earlier))
        use->is_idle_longer = or_earlier;
    use->idle_since = max_int64(use->idle_since, since);
}

static void judge_pod(struct measured_use *use, const struct gpu_metrics *metrics,
                      const struct pod *pod, const struct evidence *evidence)
{
    timestamp_ms start = metrics->time - metrics->window_ms;
    bool is_active = false, is_quiet = true;
    int64_t measured = 0;

    vec_each(entry, &evidence->devices) {
        const struct gpu_device *device = *entry;

        is_active |= device_peak(device) >= ACTIVE_SHARE;
        measured += !isnan(device_peak(device));
        is_quiet &= device_is_quiet(device);
        note_quiet_since(use, device->history ? min_int64(device->quiet_since, start) : start,
                         device->history != HISTORY_SHOWS_ACTIVITY);
    }
    note_quiet_since(use, pod_started(pod), false);
    if (pod_started(pod) > start)
        conclude(use, IDLE_NO, "too new");
    else if (is_active && evidence->is_own)
        conclude(use, IDLE_NO, "active");
    else if (is_active)
        conclude(use, IDLE_UNKNOWN, "shared card");
    else if (measured < evidence->wanted)
        conclude(use, IDLE_UNKNOWN, "not measured");
    else if (!is_quiet)
        conclude(use, IDLE_UNKNOWN, metrics->window_ms ? "samples missing" : "no history");
}

static double add_known(double sum, double value)
{
    return isnan(sum) ? value : sum + (isnan(value) ? 0 : value);
}

/* What a card did before the pod came was another's work. */
static void add_peaks(struct measured_use *use, const struct gpu_metrics *metrics,
                      const struct pod *pod, const struct gpu_device *device)
{
    for (int64_t i = 0; i < WINDOW_PARTS; i++)
        if (pod_started(pod) <
            metrics->time - (WINDOW_PARTS - 1 - i) * metrics->window_ms / WINDOW_PARTS)
            use->peaks[i] = fmax(use->peaks[i], device->peaks[i]);
}

static void add_figures(struct measured_use *use)
{
    double measured = 0;

    vec_each(device, &use->devices) {
        measured += !isnan(device_activity(*device));
        use->utilization = add_known(use->utilization, device_activity(*device));
        use->memory_used = add_known(use->memory_used, (*device)->readings[READING_MEMORY_USED]);
        use->memory_total = add_known(use->memory_total, device_memory(*device));
    }
    use->utilization /= fmax(measured, 1);
}

struct measured_use use_of_pods(struct arena *arena, const struct use_index *index,
                                const pod_list *pods)
{
    struct measured_use use = { IDLE_YES, .utilization = NAN, NAN, NAN };
    bool holds_any = false;

    for (size_t i = 0; i < WINDOW_PARTS; i++)
        use.peaks[i] = NAN;
    vec_each(pod, pods) {
        const struct holder *holder = holder_of(index, *pod);
        struct evidence evidence;

        if (!holder || holder->amount == 0)
            continue;
        holds_any = true;
        evidence = evidence_of(index, holder);
        judge_pod(&use, index->metrics, *pod, &evidence);
        for (size_t i = 0; evidence.is_own && i < evidence.devices.count; i++) {
            vec_push(arena, &use.devices, evidence.devices.items[i]);
            add_peaks(&use, index->metrics, *pod, evidence.devices.items[i]);
        }
    }
    if (!holds_any)
        conclude(&use, IDLE_UNKNOWN, "not measured");
    add_figures(&use);
    return use;
}

struct busy_count count_busy(const struct use_index *index, const struct hold *hold)
{
    const struct holder *holder = holder_of(index, hold->pod);
    struct evidence evidence = holder ? evidence_of(index, holder) : (struct evidence){ 0 };
    struct busy_count count = { 0 };

    vec_each(device, &evidence.devices) {
        double recent = fmax(device_activity(*device), (*device)->peaks[WINDOW_PARTS - 1]);

        count.busy += recent >= ACTIVE_SHARE;
        count.quiet += recent < ACTIVE_SHARE;
    }
    if (!evidence.is_own)
        return (struct busy_count){ 0, count.busy == 0 && count.quiet >= evidence.wanted
                                           ? hold->amount
                                           : 0 };
    count.busy = min_int64(count.busy, hold->amount);
    count.quiet = min_int64(count.quiet, hold->amount - count.busy);
    return count;
}

void total_busy(struct arena *arena, const struct cluster *cluster, device_totals_list *totals)
{
    const struct use_index *index = use_index_new(arena, cluster);
    hold_list holds = index->metrics ? inventory_holds(arena, cluster) : (hold_list){ 0 };

    vec_each(total, totals) {
        struct string_set nodes = { 0 };

        total->busy = index->metrics && total->used == 0 ? 0 : -1;
        for (size_t i = 0; holds.count > 0 && i < total->node_list.count; i++)
            set_add(arena, &nodes, node_name(total->node_list.items[i]));
        vec_each(hold, &holds) {
            struct busy_count count;

            if (!streq(hold->identifier, total->identifier) ||
                !set_has(&nodes, hold->pod->node_name))
                continue;
            count = count_busy(index, hold);
            if (count.busy + count.quiet > 0)
                total->busy = max_int64(total->busy, 0) + count.busy;
        }
    }
}

timestamp_ms last_activity_hint(const struct object *workload, const pod_list *pods)
{
    timestamp_ms last = timestamp_parse(
        doc_text(workload->doc, ANNOTATION("notebooks.kubeflow.org/last-activity")));

    vec_each(pod, pods)
        last = last ? max_int64(last, (*pod)->started) : 0;
    return last;
}
