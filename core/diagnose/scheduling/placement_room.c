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

static void advise_moves(struct scene *scene)
{
    struct preemption preemption, room;

    if (scene->applicant->brief)
        return;
    preemption = sim_preempt(scene->arena, scene->sim, scene->pod);
    room = preemption.node ? preemption : sim_make_room(scene->arena, scene->sim, scene->pod);
    if (preemption.node)
        finding_evidence(scene->findings, "Its priority of %d lets it preempt %s on %s",
                         scene->pod->priority, pod_names(scene->arena, &room.victims),
                         node_name(room.node->node));
    else if (room.node)
        finding_remedy(scene->findings, "Move or stop %s to make room on %s",
                       pod_names(scene->arena, &room.victims), node_name(room.node->node));
}

static void advise_toleration_for_room(struct scene *scene)
{
    vec_each(prospect, &scene->prospects) {
        if (scene->devices.count > 0 && prospect->selected && prospect->has_room &&
            prospect->taint && prospect->verdict->taint == prospect->taint) {
            finding_remedy(scene->findings, "%s has room, if the pod may tolerate %s",
                           node_name(prospect->node), taint_text(scene->arena, prospect->taint));
            return;
        }
    }
}

static bool is_constrained(const struct prospect *prospect)
{
    enum filter filter = prospect->verdict->filter;

    return is_eligible(prospect) && prospect->has_room &&
           (filter == FILTER_PORT || filter > FILTER_RESOURCES);
}

bool rule_constraints(struct scene *scene)
{
    const struct prospect *first = scene_find(scene, is_constrained);
    bool by_volume;

    if (!first)
        return false;
    by_volume = first->verdict->filter == FILTER_VOLUME;
    scene_report(scene, by_volume ? CAUSE_VOLUME_UNBOUND : CAUSE_PLACEMENT_RULE,
                 "has room on %s, but %s %s", scene_names(scene, is_constrained),
                 node_name(first->node), verdict_why(scene->arena, first->node, first->verdict));
    scene_cite(scene, is_eligible);
    finding_remedy(scene->findings, by_volume
                                        ? "Make room where the volume is, or move the data to a "
                                          "volume that these nodes can mount"
                                        : "Relax the rule or make it a preference, or add nodes");
    advise_moves(scene);
    return true;
}

/* Pods that are only simulated have no node of their own. */
static void add_holders(const struct scene *scene, ledger *holders, const struct sim_node *host,
                        const char *resource, bool by_team)
{
    vec_each(entry, &host->pods) {
        const struct pod *pod = *entry;
        int64_t amount = streq(resource, "pods") ? 1 : resources_get(&pod->requests, resource);

        if (amount == 0)
            continue;
        if (!*pod->node_name)
            ledger_add(scene->arena, holders, "its own replicas", amount);
        else if (by_team)
            ledger_add(scene->arena, holders, pod->object.id.namespace, amount);
        else
            ledger_add(scene->arena, holders,
                       pod_workload_label(scene->arena, scene->sim->cluster, pod), amount);
    }
}

static bool lacks_only_basics(const struct prospect *prospect)
{
    return is_eligible(prospect) && prospect->has_devices &&
           prospect->verdict->filter == FILTER_RESOURCES &&
           !is_extended(prospect->verdict->shortfalls.items->resource);
}

static double share_free(const struct prospect *prospect)
{
    const struct shortfall *shortfall = prospect->verdict->shortfalls.items;

    return (double)shortfall->free / (double)shortfall->wanted;
}

static bool has_squatters(const struct scene *scene, const struct sim_node *host)
{
    vec_each(pod, &host->pods)
        if (!pod_is_fixture(*pod) && accelerators_among(scene->arena, &(*pod)->requests).count == 0)
            return true;
    return false;
}

bool rule_cpu_memory(struct scene *scene)
{
    struct arena *arena = scene->arena;
    const struct resource *device = scene->devices.items;
    const struct prospect *best = NULL;
    const struct shortfall *shortfall;
    ledger holders = { 0 };

    vec_each(prospect, &scene->prospects)
        if (lacks_only_basics(prospect) && (!best || share_free(prospect) > share_free(best)))
            best = prospect;
    if (!best)
        return false;
    shortfall = best->verdict->shortfalls.items;
    add_holders(scene, &holders, best->host, shortfall->resource, false);
    scene_report(scene, CAUSE_CPU_MEMORY_EXHAUSTED, "is short of %s: %s %s%s; it is taken by %s",
                 streq(shortfall->resource, "pods") ? "a pod slot" : shortfall->resource,
                 node_name(best->node),
                 device ? arena_printf(arena, "has %lld %s free, yet ",
                                       (long long)sim_free(best->host, device->name), device->name)
                        : "",
                 verdict_why(arena, best->node, best->verdict),
                 ledger_text(arena, &holders, shortfall->resource));
    scene_cite(scene, is_eligible);
    if (shortfall->free > 0)
        finding_remedy(scene->findings, "Ask for at most %s %s",
                       amount_round(arena, shortfall->resource, shortfall->free),
                       shortfall->resource);
    advise_moves(scene);
    if (device && best->node->taints.count == 0 && has_squatters(scene, best->host))
        finding_remedy(scene->findings,
                       "Taint %s with %s:NoSchedule, to keep pods without accelerators off it",
                       node_name(best->node), device->name);
    return true;
}

/* Nodes too small for the pod still count toward the free total that misleads people. */
static bool is_in_pool(const struct prospect *prospect)
{
    return prospect->offers && prospect->selected && prospect->open;
}

static const char *holders_in_pool(const struct scene *scene, const char *device, bool by_team)
{
    ledger holders = { 0 };

    vec_each(prospect, &scene->prospects)
        if (is_in_pool(prospect))
            add_holders(scene, &holders, prospect->host, device, by_team);
    return ledger_text(scene->arena, &holders, device);
}

static void report_devices(struct scene *scene, const struct resource *device, int64_t largest)
{

    int64_t all = 0, free = 0;
    size_t nodes = 0, itemised = scene->applicant->brief ? 0 : MOST_NODES_ITEMISED;

    vec_each(prospect, &scene->prospects) {
        if (!is_in_pool(prospect))
            continue;
        all = quantity_add(all, resources_get(&prospect->node->allocatable, device->name));
        free = quantity_add(free, sim_free(prospect->host, device->name));
        nodes++;
    }
    if (free >= device->amount)
        scene_report(
            scene, CAUSE_GPUS_FRAGMENTED,
            "needs %lld %s on one node: %lld are free in total, but the largest free block is %lld",
            (long long)device->amount, device->name, (long long)free, (long long)largest);
    else
        scene_report(
            scene, CAUSE_GPUS_EXHAUSTED,
            "needs %lld %s, but %lld of the %lld that it may use %s free; the rest are held by %s",
            (long long)device->amount, device->name, (long long)free, (long long)all,
            free == 1 ? "is" : "are", holders_in_pool(scene, device->name, true));
    scene_cite(scene, is_in_pool);
    if (nodes <= itemised)
        finding_evidence(scene->findings, "Held by %s",
                         holders_in_pool(scene, device->name, false));
}

bool rule_devices(struct scene *scene)
{
    vec_each(device, &scene->devices) {
        int64_t largest = -1;

        vec_each(prospect, &scene->prospects)
            if (is_in_pool(prospect) && sim_free(prospect->host, device->name) > largest)
                largest = sim_free(prospect->host, device->name);
        if (largest < 0 || largest >= device->amount || !scene_find(scene, is_eligible))
            continue;
        report_devices(scene, device, largest);
        if (largest > 0)
            finding_remedy(scene->findings, "Ask for %lld fewer: %lld %s free on one node now",
                           (long long)(device->amount - largest), (long long)largest,
                           largest == 1 ? "is" : "are");
        advise_moves(scene);
        advise_toleration_for_room(scene);
        finding_remedy(scene->findings, "Or wait for work to finish, or add nodes");
        return true;
    }
    return false;
}
