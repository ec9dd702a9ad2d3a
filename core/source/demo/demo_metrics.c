/* Made-up measurements for the demo's pods, which are the same at the same moment. */
#include "core/source/demo/demo.h"

#include "core/model/gpu/cards.h"
#include "core/model/gpu/mig.h"
#include "core/model/gpu/vendor.h"
#include "core/sim/devices/holders.h"

#include <math.h>

#define ORIGIN "the demo"
#define FAULTY_NODE "a100-3"

enum { MINUTE_MS = 60 * 1000, HOUR_MS = 60 * MINUTE_MS, FAULTY_GPU = 5, FAULT_XID = 119 };

/* The first row whose name starts a pod's counts. */
static const struct habit {
    const char *pod;
    double level, swing; /* of its activity */
    double memory;       /* its share of the device's */
    int idle_hours;
} habits[] = {
    { "segmenter", 0.5, 0.4, 0.12, 75 }, { "pretrain", 0.93, 0.04, 0.9 },
    { "chat", 0.42, 0.3, 0.85 },         { "variant-calls", 0.22, 0.2, 0.09 },
    { "lab-", 0.15, 0.14, 0.4 },         { "", 0.7, 0.2, 0.6 },
};

static const struct habit *habit_of(const struct pod *pod)
{
    const struct habit *habit = habits;

    while (!starts_with(pod->object.id.name, habit->pod))
        habit++;
    return habit;
}

/* One device, and who has it. */
struct slot {
    const char *key, *identifier;
    const struct node *node;
    int64_t index;
    const struct pod *pod; /* or NULL */
};

typedef VEC(struct slot) slot_list;

static void add_slots(struct arena *arena, const hold_list *holds, const struct node *node,
                      const struct node_devices *devices, slot_list *slots)
{
    size_t next = slots->count;

    for (int64_t i = 0; i < min_int64(devices->allocatable, 64); i++)
        vec_push(arena, slots,
                 ((struct slot){ arena_printf(arena, "%s/%s/%lld", node_name(node),
                                              devices->identifier, (long long)i),
                                 devices->identifier, node, i }));
    vec_each(hold, holds)
        if (streq(hold->pod->node_name, node_name(node)) &&
            streq(hold->identifier, devices->identifier))
            for (int64_t left = hold->amount; left > 0 && next < slots->count; left--)
                slots->items[next++].pod = hold->pod;
}

static slot_list slots_of(struct arena *arena, const struct cluster *cluster)
{
    struct object_span nodes = cluster_span(cluster, KIND_NODE);
    const node_devices_list *by_node = inventory_by_node(arena, cluster, nodes);
    hold_list holds = inventory_holds(arena, cluster);
    slot_list slots = { 0 };

    for (size_t i = 0; i < nodes.count; i++)
        vec_each(devices, &by_node[i])
            add_slots(arena, &holds, as_node(nodes.items[i]), devices, &slots);
    return slots;
}

/* The demo's DRA driver is NVIDIA's, whose nodes have the usual labels. */
static const char *resource_of(const struct slot *slot)
{
    return is_extended(slot->identifier) ? slot->identifier : NVIDIA_GPU;
}

static double activity_at(const struct slot *slot, timestamp_ms moment, timestamp_ms now)
{
    const struct habit *habit = slot->pod ? habit_of(slot->pod) : NULL;
    double hours = (double)moment / HOUR_MS,
           phase = (double)(text_hash(TEXT_HASH_START, slot->key) % 7);

    if (!habit || moment < pod_started(slot->pod) ||
        (habit->idle_hours && now - moment < (int64_t)habit->idle_hours * HOUR_MS))
        return 0;
    return habit->level + habit->swing * (0.7 * sin(hours / 2) + 0.3 * sin(hours * 9 + phase));
}

static double memory_of(struct arena *arena, const struct slot *slot)
{
    int64_t bytes = mig_memory(slot->identifier);

    bytes = bytes ? bytes : accelerator_memory(arena, slot->node, resource_of(slot));
    return bytes > 0 ? (double)bytes : 96.0 * (1 << 30);
}

static double memory_used(struct arena *arena, const struct slot *slot)
{
    return slot->pod ? round(memory_of(arena, slot) * habit_of(slot->pod)->memory) : 0;
}

static const char *profile_of(const struct slot *slot)
{
    const char *mig = strstr(slot->identifier, "/mig-");

    return mig ? mig + strlen("/mig-") : "";
}

static void add_device(struct gpu_metrics *metrics, struct arena *scratch, const struct slot *slot)
{
    struct arena *arena = &metrics->arena;
    struct gpu_device *device = metrics_device(metrics, slot->key);
    timestamp_ms now = metrics->time;

    device->index = arena_printf(arena, "%lld", (long long)slot->index);
    device->host = arena_strdup(arena, node_name(slot->node));
    device->model = arena_strdup(arena, accelerator_product(slot->node, resource_of(slot)));
    device->vendor = arena_strndup(arena, resource_of(slot), strcspn(resource_of(slot), "/") + 1);
    device->profile = arena_strdup(arena, profile_of(slot));
    device->readings[READING_ACTIVITY] = activity_at(slot, now, now);
    device->readings[READING_MEMORY_USED] = memory_used(scratch, slot);
    device->readings[READING_MEMORY_TOTAL] = memory_of(scratch, slot);
    device->readings[READING_TEMPERATURE] = round(32 + 42 * activity_at(slot, now, now));
    device->observed = 1;
    for (int64_t i = 0; i < WINDOW_PARTS; i++)
        device->peaks[i] =
            activity_at(slot, now - (WINDOW_PARTS - i) * metrics->window_ms / WINDOW_PARTS, now);
    if (slot->pod) {
        vec_push(arena, &device->pods,
                 ((struct pod_name){ arena_strdup(arena, slot->pod->object.id.namespace),
                                     arena_strdup(arena, slot->pod->object.id.name) }));
        device->quiet_since = now - (int64_t)habit_of(slot->pod)->idle_hours * HOUR_MS;
        device->history = HISTORY_SHOWS_ACTIVITY;
    }
    if (streq(device->host, FAULTY_NODE) && slot->index == FAULTY_GPU) {
        device->readings[READING_XID] = FAULT_XID;
        vec_push(arena, &metrics->xids,
                 ((struct xid_event){
                     device->card, FAULT_XID, now - (int64_t)25 * MINUTE_MS, false, { "", "" } }));
    }
}

void demo_metrics(const struct cluster *cluster, struct gpu_metrics *metrics)
{
    struct arena scratch = { 0 };
    slot_list slots = slots_of(&scratch, cluster);

    metrics->origin = ORIGIN;
    vec_each(slot, &slots)
        add_device(metrics, &scratch, slot);
    arena_release(&scratch);
}

void demo_chart(const struct cluster *cluster, struct gpu_chart *chart)
{
    struct arena scratch = { 0 };
    slot_list slots = slots_of(&scratch, cluster);

    vec_each(slot, &slots) {
        struct device_chart *points = map_get(&chart->devices, slot->key);

        for (int64_t i = 0; points && i < CHART_POINTS; i++) {
            points->activity[i] =
                activity_at(slot, chart->end - (CHART_POINTS - 1 - i) * chart->step_ms, chart->end);
            points->memory[i] = memory_used(&scratch, slot);
        }
    }
    arena_release(&scratch);
}

void demo_hours(struct arena *arena, const struct cluster *cluster, struct gpu_hours *hours)
{
    enum { STEPS = 200 };
    slot_list slots = slots_of(arena, cluster);

    hours->origin = ORIGIN;
    hours->first = hours->since;
    hours->covered = 1;
    vec_each(slot, &slots) {
        timestamp_ms start =
            slot->pod ? max_int64(hours->since, pod_started(slot->pod)) : hours->until;
        struct pod_hours *pod;

        if (start >= hours->until)
            continue;
        pod = vec_add(arena, &hours->pods);
        *pod = (struct pod_hours){ { arena_strdup(arena, slot->pod->object.id.namespace),
                                     arena_strdup(arena, slot->pod->object.id.name) },
                                   arena_strdup(arena, profile_of(slot)),
                                   arena_strdup(arena,
                                                accelerator_product(slot->node, resource_of(slot))),
                                   arena_strdup(arena, node_name(slot->node)),
                                   "",
                                   "",
                                   (double)(hours->until - start) / HOUR_MS };
        for (int64_t i = 0; i < STEPS; i++)
            pod->busy += pod->observed / STEPS *
                         activity_at(slot, start + (hours->until - start) * i / STEPS, clock_now());
        vec_push(arena, &hours->pods,
                 ((struct pod_hours){ pod->pod, "", "", "", arena_strdup(arena, slot->identifier),
                                      pod->host, .allocated = pod->observed }));
    }
}
