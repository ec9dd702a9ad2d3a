/* The table of the commands about Kueue, and how they find a queue. */
#include "tui/commands/queue/queue.h"

#include "core/change/impact/impact.h"
#include "core/diagnose/queue/quota_health.h"
#include "core/model/lookup.h"
#include "core/model/workloads/time_limit.h"
#include "forms/queue_forms.h"
#include "tui/cli/operand.h"

const struct kind *kind_of_operand(struct arena *arena, const char *operand)
{
    return strchr(operand, '/') ? kind_by_word(arena_strndup(arena, operand, strcspn(operand, "/")))
                                : NULL;
}

const struct object *lookup_queue(const struct call *call, const char *operand, kind_set kinds,
                                  struct error *err)
{
    if (kind_of_operand(call->arena, operand))
        return find_typed(call, operand, kinds, err);
    return lookup_object(call->cluster,
                         &(struct lookup){ kinds & KINDS_QUEUE, "queue", call->namespace }, operand,
                         err);
}

const struct object *find_queue(const struct call *call, kind_set kinds, struct error *err)
{
    return lookup_queue(call, values_text(&call->values, "queue"), kinds, err);
}

/* In the order in which they can be applied. */
static bool export_queues(const struct call *call, struct report *report, struct error *err)
{
    static const enum kind_id kinds[] = { KIND_RESOURCE_FLAVOR, KIND_CLUSTER_QUEUE,
                                          KIND_LOCAL_QUEUE };
    string_list operands = values_all(call->arena, &call->values, "queue");

    report->manifests = arena_json(call->arena, json_array());
    vec_each(operand, &operands) {
        const struct object *queue = lookup_queue(call, *operand, KINDS_QUEUE_SETTING, err);

        if (!queue)
            return false;
        report_manifest(report, queue->doc);
    }
    for (size_t i = 0; i < COUNT_OF(kinds) && operands.count == 0; i++)
        cluster_each(queue, call->cluster, kinds[i])
            if (call_covers(call, queue->id.namespace))
                report_manifest(report, queue->doc);
    /* Kueue's own, which it adds by itself. */
    doc_each(manifest, report->manifests)
        doc_set(manifest, "metadata.finalizers", NULL);
    report_unknown(report, call->cluster, KINDS_QUEUE_SETTING);
    return cluster_require_any(call->cluster, KINDS_QUEUE_SETTING, err);
}

const struct command queue_commands[] = {
    { "queue list", "List Kueue's queues, with their quota and pending workloads", queue_list_form,
      KINDS_KUEUE | KINDS_BYPASS, list_queues, .names_need = KINDS_KUEUE },
    { "queue show", "Show a queue's quota and its pending workloads", queue_form,
      KINDS_KUEUE | KINDS_BYPASS | KINDS_TIME_LIMIT, show_queue },
    { "queue create", "Create a LocalQueue, ClusterQueue, Cohort or ResourceFlavor",
      queue_create_form, KINDS_IMPACT, .change = create_queue },
    { "queue edit",
      "Change who may use a ClusterQueue, its cohort, weight or strategy, or a flavor's nodes",
      queue_edit_form, KINDS_IMPACT, .change = edit_queue, .prefill = prefill_queue },
    { "queue delete", "Delete queues or flavors", queue_delete_form, KINDS_IMPACT,
      .change = delete_queues },
    { "queue hold", "Stop a queue from admitting work", queue_hold_form, KINDS_IMPACT,
      .change = switch_queue, .switching = SWITCH_OFF },
    { "queue resume", "Let a queue admit work again", queue_form, KINDS_IMPACT,
      .change = switch_queue, .switching = SWITCH_ON },
    { "queue export", "Print queues and flavors as manifests", queue_export_form,
      KINDS_QUEUE_SETTING, export_queues },
    { "queue set-default", "Make a LocalQueue its project's default", queue_form, KINDS_IMPACT,
      .change = set_default_queue },
    { "queue set-quota", "Change what a ClusterQueue may use, borrow and lend, or a ResourceQuota",
      queue_quota_form, KINDS_IMPACT, .change = set_quota, .prefill = prefill_quota,
      .suggest = suggest_amounts },
    { "workload list", "List Kueue's Workloads, and why and how long they wait", workload_list_form,
      KINDS_KUEUE | KINDS_TIME_LIMIT, list_workloads },
    { "workload show", "Show a Workload with its pod sets and conditions", workload_form,
      KINDS_KUEUE | KINDS_TIME_LIMIT, show_workload },

    { 0 },
};
