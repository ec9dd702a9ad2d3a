#include "core/diagnose/node/measured.h"

#include "core/model/gpu/xid.h"

#include <math.h>

enum { FRESH_XID_MS = 60 * 60 * 1000, OLD_XID_MS = 6 * FRESH_XID_MS };

/* Each holds if its reading is at least `least`, or for a negative one, if it is 0. */
static const struct threshold {
    enum gpu_reading reading;
    double least;
    enum severity severity;
    const char *label, *before,
        *after; /* the value stands between the last two, unless `after` is NULL */
    const char *advice;
    bool needs_drain;
} thresholds[] = {
    { READING_REMAP_FAILURE, 1, SEVERITY_ERROR, "remap failed",
      "could not remap a faulty row of memory", NULL,
      "Confirm it with NVIDIA's field diagnostic, and replace the card", true },
    { READING_ECC_SINCE_RESET, 1, SEVERITY_ERROR, "ECC errors", "has had ",
      " uncorrectable ECC errors since its last reset", "Reset the GPU", true },
    { READING_HEALTHY, -1, SEVERITY_ERROR, "unhealthy", "is unhealthy, says its exporter", NULL,
      "Read the kernel log, and reset the GPU", true },
    { READING_PENDING_ROWS, 1, SEVERITY_WARNING, "rows pending",
      "has faulty rows of memory that wait to be replaced", NULL, "Reset the device", true },
    { READING_TEMPERATURE, 90, SEVERITY_WARNING, "hot", "is at ", " C",
      "Check the node's fans and airflow" },
    { READING_REMAPPED_ROWS, 1, SEVERITY_NOTE, "remapped rows", "has remapped ",
      " rows of memory after uncorrectable errors",
      "Nothing needs doing unless that number grows" },
    { READING_ECC_IN_ALL, 1, SEVERITY_NOTE, "past ECC errors", "has had ",
      " uncorrectable ECC errors in all", "Nothing needs doing unless that number grows" },
};

/* The parts of one card repeat its readings. */
struct card {
    const char *key, *title;
    double readings[READING_COUNT];
    double peak;
};

static void add_thresholds(struct arena *arena, const struct card *card, gpu_sign_list *signs)
{
    for (const struct threshold *rule = thresholds; rule < thresholds + COUNT_OF(thresholds);
         rule++) {
        double value = card->readings[rule->reading];

        if (rule->least < 0 ? value == 0 : value >= rule->least)
            vec_push(arena, signs,
                     ((struct gpu_sign){
                         rule->severity, card->key,
                         arena_printf(
                             arena, "%s %s%s", card->title, rule->before,
                             rule->after ? arena_printf(arena, "%.0f%s", value, rule->after) : ""),
                         rule->label, rule->advice, rule->needs_drain }));
    }
}

/*
 * The gauge keeps its value after a reset, so it proves nothing by itself. An Xid is a present
 * fault while it is fresh; for some hours more, if the GPU has not been seen at work since.
 */
static struct gpu_sign sign_of_xid(struct arena *arena, const struct gpu_metrics *metrics,
                                   const struct node *node, const struct card *card,
                                   const struct xid_event *event)
{
    int64_t age = metrics->time - event->when;
    struct gpu_sign sign = { SEVERITY_NOTE, card->key,
                             .label = arena_printf(arena, "Xid %d", event->code),
                             .advice = xid_advice(event->code), .needs_drain = true };

    sign.may_last = xid_action(event->code) >= XID_INSPECT && card->readings[READING_XID] > 0 &&
                    (!event->when || node->ready_changed < event->when);
    if (!sign.may_last && xid_action(event->code) >= XID_INSPECT)
        sign.advice = "Nothing needs doing: it is over, since the GPU or the node has been reset";
    if (sign.may_last && event->when && !event->is_older && age <= FRESH_XID_MS)
        sign.severity = SEVERITY_ERROR;
    else if (sign.may_last && event->when && age <= OLD_XID_MS && !(card->peak >= ACTIVE_SHARE))
        sign.severity = SEVERITY_WARNING;
    sign.text = arena_printf(
        arena, "%s reported %s%s", card->title, sign.label,
        event->when ? arena_printf(arena, ", %s%s ago", event->is_older ? "more than " : "",
                                   duration_format(arena, max_int64(age / 60000, 1) * 60))
                    : " at some time");
    return sign;
}

static void add_xids(struct arena *arena, const struct gpu_metrics *metrics,
                     const struct node *node, const struct card *card, gpu_sign_list *signs)
{
    size_t before = signs->count;
    double latest = card->readings[READING_XID];

    for (size_t i = metrics->xids.count; i-- > 0;) {
        const struct xid_event *event = &metrics->xids.items[i];

        if (streq(event->card, card->key)) {
            vec_push(arena, signs, sign_of_xid(arena, metrics, node, card, event));
            signs->items[signs->count - 1].xid = event;
        }
    }
    if (signs->count == before && latest >= 1 && latest < INT16_MAX)
        vec_push(
            arena, signs,
            sign_of_xid(arena, metrics, node, card, &(struct xid_event){ .code = (int)latest }));
}

gpu_sign_list measured_signs(struct arena *arena, const struct cluster *cluster,
                             const struct use_index *index, const struct node *node)
{
    gpu_device_list devices = devices_of_node(index, node);
    gpu_sign_list signs = { 0 }, sorted = { 0 };
    MAP(struct card) cards = { 0 };

    vec_each(entry, &devices) {
        const struct gpu_device *device = *entry;
        struct card *card = map_put(arena, &cards, device->card);

        for (size_t i = 0; i < READING_COUNT; i++)
            card->readings[i] = fmax(card->key ? card->readings[i] : NAN, device->readings[i]);
        card->peak = fmax(card->peak, device_peak(device));
        card->title = arena_printf(arena, "GPU %s", text_or(device->index, device->selector));
        card->key = device->card;
    }
    vec_each(card, &cards) {
        add_xids(arena, cluster->metrics, node, card, &signs);
        add_thresholds(arena, card, &signs);
    }
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
        vec_each(sign, &signs)
            if ((int)sign->severity == severity)
                vec_push(arena, &sorted, *sign);
    return sorted;
}
