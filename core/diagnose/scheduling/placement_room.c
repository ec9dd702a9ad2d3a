/* Rules for a pod that other pods leave no room for. */
#include "core/diagnose/scheduling/unschedulable.h"

#include "core/base/quantity.h"
#include "core/diagnose/scheduling/filter_text.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/owners.h"
#include "core/sim/scheduler/disruption.h"

/* On more nodes than this, only teams are named as holders, and not their workloads. */
enum { MOST_NODES_ITEMISED = 50 };

static void advise_toleration_for_room(struct unschedulable_context *context)
{
    enum { MOST_TRIES = 3 };
    size_t tries = 0;

    vec_each(check, &context->checks) {
        struct pod_change change;
        string_list taints = { 0 };
        const char *rest;

        if (!check->selected || !check->has_room || check->obstacle || !check->taint ||
            check->verdict->filter != FILTER_TAINT)
            continue;
        if (tries++ == MOST_TRIES)
            return;
        change = tolerating_change(context, check->node);
        if (!try_change(context, &change, &(host_list){ 0 }, &rest))
            continue;
        vec_each(taint, &change.tolerated)
            vec_push(context->arena, &taints, taint_text(context->arena, taint));
        finding_remedy(context->findings, "%s has room, if the pod may tolerate %s",
                       node_name(check->node), strings_phrase(context->arena, &taints, 3));
        return;
    }
}

/* Everything that the node is short of, at once. */
static void advise_smaller(struct unschedulable_context *context, const struct node_check *check)
{
    struct pod_change change = { 0 };
    string_list amounts = { 0 };

    vec_each(shortfall, &check->verdict->shortfalls) {
        int64_t most = round_amount_down(shortfall->resource, shortfall->free);

        if (most == 0)
            return;
        resources_set(context->arena, &change.at_most, shortfall->resource, most);
        vec_push(context->arena, &amounts,
                 arena_printf(context->arena, "%s %s",
                              amount_format(context->arena, shortfall->resource, most),
                              shortfall->resource));
    }
    advise_change(context, &change,
                  arena_printf(context->arena, "Ask for at most %s",
                               strings_phrase(context->arena, &amounts, amounts.count)));
}

static bool is_constrained(const struct node_check *check)
{
    enum filter filter = check->verdict->filter;

    return is_eligible(check) && check->has_room &&
           (filter == FILTER_PORT || (filter > FILTER_RESOURCES && filter < FILTER_DEVICES));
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
    advise_room(context);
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
        if (!pod_is_daemon_or_static(*pod) && !pod_wants_accelerators(context->arena, *pod))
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
    cite_container_sum(context, shortfall->resource);
    advise_smaller(context, best);
    advise_room(context);
    if (device && best->node->taints.count == 0 && has_non_gpu_pods(context, best->host))
        finding_remedy(
            context->findings,
            "For the future, taint %s with %s:NoSchedule, to keep pods without accelerators off it",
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
        cite_container_sum(context, device->name);
        advise_room(context);
        if (largest > 0 && !context->pending->brief)
            advise_change(context,
                          &(struct pod_change){
                              .at_most = { &(struct resource){ device->name, largest }, 1 } },
                          arena_printf(context->arena,
                                       "Ask for %lld fewer: %lld %s free on one node now",
                                       (long long)(device->amount - largest), (long long)largest,
                                       largest == 1 ? "is" : "are"));
        if (!context->pending->brief)
            advise_toleration_for_room(context);
        finding_remedy(context->findings, "Wait for other work to finish, or add nodes");
        return true;
    }
    return false;
}
