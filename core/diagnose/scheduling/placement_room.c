/* Rules for a pod that other pods leave no room for. */
#include "core/diagnose/scheduling/unschedulable.h"

#include "core/base/quantity.h"
#include "core/diagnose/scheduling/filter_text.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/gpu/vendor.h"
#include "core/model/owners.h"
#include "core/sim/scheduler/disruption.h"

/* On more nodes than this, only teams are named as holders, and not their workloads. */
enum { MOST_NODES_ITEMISED = 50 };

static const char *pod_names(struct arena *arena, const pod_list *pods)
{
    string_list names = { 0 };

    vec_each(pod, pods)
        vec_push(arena, &names, target_path(arena, (*pod)->object.id));
    return strings_phrase(arena, &names, 4);
}

static void advise_moves(struct unschedulable_context *context)
{
    struct preemption preemption, room;

    if (context->pending->brief)
        return;
    preemption = sim_preempt(context->arena, context->sim, context->pod);
    room = preemption.node ? preemption : sim_make_room(context->arena, context->sim, context->pod);
    if (preemption.node)
        finding_evidence(context->findings, "Its priority of %d lets it preempt %s on %s",
                         context->pod->priority, pod_names(context->arena, &room.victims),
                         node_name(room.node->node));
    else if (room.node)
        finding_remedy(context->findings, "Move or stop %s to make room on %s",
                       pod_names(context->arena, &room.victims), node_name(room.node->node));
}

static void advise_toleration_for_room(struct unschedulable_context *context)
{
    vec_each(check, &context->checks) {
        if (context->devices.count > 0 && check->selected && check->has_room && check->taint &&
            check->verdict->taint == check->taint) {
            finding_remedy(context->findings, "%s has room, if the pod may tolerate %s",
                           node_name(check->node), taint_text(context->arena, check->taint));
            return;
        }
    }
}

static bool is_constrained(const struct node_check *check)
{
    enum filter filter = check->verdict->filter;

    return is_eligible(check) && check->has_room &&
           (filter == FILTER_PORT || filter > FILTER_RESOURCES);
}

bool rule_constraints(struct unschedulable_context *context)
{
    const struct node_check *first = find_check(context, is_constrained);
    bool by_volume;

    if (!first)
        return false;
    by_volume = first->verdict->filter == FILTER_VOLUME;
    report_unschedulable(context, by_volume ? CAUSE_VOLUME_UNBOUND : CAUSE_PLACEMENT_RULE,
                         "has room on %s, but %s %s", checked_names(context, is_constrained),
                         node_name(first->node),
                         filter_text(context->arena, first->node, first->verdict));
    cite_checks(context, is_eligible);
    finding_remedy(context->findings, by_volume
                                          ? "Make room where the volume is, or move the data to a "
                                            "volume that these nodes can mount"
                                          : "Relax the rule or make it a preference, or add nodes");
    advise_moves(context);
    return true;
}

/* Pods that are only simulated have no node of their own. */
static void add_holders(const struct unschedulable_context *context, usage_by_owner *holders,
                        const struct sim_node *host, const char *resource, bool by_team)
{
    vec_each(entry, &host->pods) {
        const struct pod *pod = *entry;
        int64_t amount = streq(resource, "pods") ? 1 : resources_get(&pod->requests, resource);

        if (amount == 0)
            continue;
        if (!*pod->node_name)
            owner_usage_add(context->arena, holders, "its own replicas", amount);
        else if (by_team)
            owner_usage_add(context->arena, holders, pod->object.id.namespace, amount);
        else
            owner_usage_add(context->arena, holders,
                            pod_workload_label(context->arena, context->sim->cluster, pod), amount);
    }
}

static bool lacks_only_basics(const struct node_check *check)
{
    return is_eligible(check) && check->has_devices && check->verdict->filter == FILTER_RESOURCES &&
           !is_extended(check->verdict->shortfalls.items->resource);
}

static double share_free(const struct node_check *check)
{
    const struct shortfall *shortfall = check->verdict->shortfalls.items;

    return (double)shortfall->free / (double)shortfall->wanted;
}

static bool has_non_gpu_pods(const struct unschedulable_context *context,
                             const struct sim_node *host)
{
    vec_each(pod, &host->pods)
        if (!pod_is_daemon_or_static(*pod) &&
            accelerators_among(context->arena, &(*pod)->requests).count == 0)
            return true;
    return false;
}

bool rule_cpu_memory(struct unschedulable_context *context)
{
    struct arena *arena = context->arena;
    const struct resource *device = context->devices.items;
    const struct node_check *best = NULL;
    const struct shortfall *shortfall;
    usage_by_owner holders = { 0 };

    vec_each(check, &context->checks)
        if (lacks_only_basics(check) && (!best || share_free(check) > share_free(best)))
            best = check;
    if (!best)
        return false;
    shortfall = best->verdict->shortfalls.items;
    add_holders(context, &holders, best->host, shortfall->resource, false);
    report_unschedulable(
        context, CAUSE_CPU_MEMORY_EXHAUSTED, "is short of %s: %s %s%s; it is taken by %s",
        streq(shortfall->resource, "pods") ? "a pod slot" : shortfall->resource,
        node_name(best->node),
        device ? arena_printf(arena, "has %lld %s free, yet ",
                              (long long)sim_free(best->host, device->name), device->name)
               : "",
        filter_text(arena, best->node, best->verdict),
        owner_usage_text(arena, &holders, shortfall->resource));
    cite_checks(context, is_eligible);
    if (shortfall->free > 0)
        finding_remedy(context->findings, "Ask for at most %s %s",
                       amount_round(arena, shortfall->resource, shortfall->free),
                       shortfall->resource);
    advise_moves(context);
    if (device && best->node->taints.count == 0 && has_non_gpu_pods(context, best->host))
        finding_remedy(context->findings,
                       "Taint %s with %s:NoSchedule, to keep pods without accelerators off it",
                       node_name(best->node), device->name);
    return true;
}

/* Nodes too small for the pod still count toward the free total that misleads people. */
static bool is_in_pool(const struct node_check *check)
{
    return check->offers && check->selected && check->open;
}

static const char *holders_in_pool(const struct unschedulable_context *context, const char *device,
                                   bool by_team)
{
    usage_by_owner holders = { 0 };

    vec_each(check, &context->checks)
        if (is_in_pool(check))
            add_holders(context, &holders, check->host, device, by_team);
    return owner_usage_text(context->arena, &holders, device);
}

static void report_devices(struct unschedulable_context *context, const struct resource *device,
                           int64_t largest)
{

    int64_t all = 0, free = 0;
    size_t nodes = 0, itemised = context->pending->brief ? 0 : MOST_NODES_ITEMISED;

    vec_each(check, &context->checks) {
        if (!is_in_pool(check))
            continue;
        all = quantity_add(all, resources_get(&check->node->allocatable, device->name));
        free = quantity_add(free, sim_free(check->host, device->name));
        nodes++;
    }
    if (free >= device->amount)
        report_unschedulable(
            context, CAUSE_GPUS_FRAGMENTED,
            "needs %lld %s on one node: %lld are free in total, but the largest free block is %lld",
            (long long)device->amount, device->name, (long long)free, (long long)largest);
    else
        report_unschedulable(
            context, CAUSE_GPUS_EXHAUSTED,
            "needs %lld %s, but %lld of the %lld that it may use %s free; the rest are held by %s",
            (long long)device->amount, device->name, (long long)free, (long long)all,
            free == 1 ? "is" : "are", holders_in_pool(context, device->name, true));
    cite_checks(context, is_in_pool);
    if (nodes <= itemised)
        finding_evidence(context->findings, "Held by %s",
                         holders_in_pool(context, device->name, false));
}

bool rule_devices(struct unschedulable_context *context)
{
    vec_each(device, &context->devices) {
        int64_t largest = -1;

        vec_each(check, &context->checks)
            if (is_in_pool(check) && sim_free(check->host, device->name) > largest)
                largest = sim_free(check->host, device->name);
        if (largest < 0 || largest >= device->amount || !find_check(context, is_eligible))
            continue;
        report_devices(context, device, largest);
        if (largest > 0)
            finding_remedy(context->findings, "Ask for %lld fewer: %lld %s free on one node now",
                           (long long)(device->amount - largest), (long long)largest,
                           largest == 1 ? "is" : "are");
        advise_moves(context);
        advise_toleration_for_room(context);
        finding_remedy(context->findings, "Or wait for work to finish, or add nodes");
        return true;
    }
    return false;
}
