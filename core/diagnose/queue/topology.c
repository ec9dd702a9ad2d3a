/* Why Kueue's topology-aware scheduling cannot place a workload. */
#include "core/diagnose/queue/queue_health.h"

static const char *room_text(struct arena *arena, const struct placement *placement)
{
    const struct topology_request *request = &placement->request->topology;
    const char *level = placement->topology->levels.items[placement->level];
    long long wanted = placement->count / request->slice_size;
    const char *unit = request->slice_size > 1
                           ? arena_printf(arena, "slice%s of %lld pods", plural((size_t)wanted),
                                          (long long)request->slice_size)
                           : arena_printf(arena, "pod%s", plural((size_t)wanted));
    const char *largest =
        placement->largest ? strings_join(arena, &placement->largest->path, "/") : NULL;

    if (!largest)
        return arena_printf(
            arena, "finds no ready node of flavor %s that has a label for each of %s",
            placement->topology->flavor,
            strings_phrase(arena, &placement->topology->levels, placement->topology->levels.count));
    if (request->mode == TOPOLOGY_REQUIRED)
        return arena_printf(
            arena,
            "needs room for %lld %s in one %s, and the one with the most, %s, has room for %lld",
            wanted, unit, level, largest, (long long)placement->largest_room);
    return arena_printf(arena,
                        "needs room for %lld %s, and the nodes of flavor %s have room for %lld; "
                        "the %s with the most, %s, for %lld",
                        wanted, unit, placement->topology->flavor, (long long)placement->total_room,
                        level, largest, (long long)placement->largest_room);
}

static bool is_admitted_with(struct kueue *kueue, const struct workload_info *info, size_t set,
                             enum topology_mode mode, const char *level)
{
    struct workload_info *changed = workload_info_copy(info);

    changed->requests.items[set].topology.mode = mode;
    changed->requests.items[set].topology.level = level;
    return kueue_try(kueue, changed).inadmissible == ADMISSIBLE;
}

/* The least that the request must give up: a wider level, or else only to prefer its own. */
static const char *weaker_request(struct kueue *kueue, const struct workload_info *info,
                                  const struct placement *placement)
{
    const char *const *levels = placement->topology->levels.items;
    size_t set = (size_t)(placement->request - info->requests.items);

    if (placement->request->topology.mode != TOPOLOGY_REQUIRED)
        return NULL;
    for (size_t level = placement->level; level-- > 0;)
        if (is_admitted_with(kueue, info, set, TOPOLOGY_REQUIRED, levels[level]))
            return arena_printf(info->arena, TOPOLOGY_ANNOTATION("required") "=%s", levels[level]);
    if (is_admitted_with(kueue, info, set, TOPOLOGY_PREFERRED, levels[placement->level]))
        return arena_printf(info->arena, TOPOLOGY_ANNOTATION("preferred") "=%s",
                            levels[placement->level]);
    return NULL;
}

void explain_placement(struct kueue *kueue, const struct workload_info *info,
                       const struct placement *placement, bool can_wait, struct target target,
                       const char *subject, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *weaker = weaker_request(kueue, info, placement);
    string_list reasons = { 0 };

    finding_add(findings, SEVERITY_ERROR, CAUSE_QUEUE_TOPOLOGY, target, "%s %s%s", subject,
                room_text(arena, placement),
                can_wait || !placement->largest ? "" : ", even without other Workloads");
    vec_each(reason, &placement->excluded)
        vec_push(arena, &reasons,
                 arena_printf(arena, "%lld for %s", (long long)reason->amount, reason->name));
    finding_evidence(findings, "That is pod set %s, in Topology %s%s%s",
                     placement->request->set.name, placement->topology->name,
                     reasons.count ? "; without any room: " : "",
                     strings_join(arena, &reasons, ", "));
    if (weaker)
        finding_remedy(findings,
                       "Submit it again with the pod annotation %s in place of its own: it is then "
                       "admitted now",
                       weaker);
    if (!placement->largest)
        finding_remedy(findings, "Give the flavor's nodes those labels, with `node label`");
    else if (can_wait)
        finding_remedy(findings, "Wait for others to finish, or see what `unblock` would stop");
    else if (!weaker)
        finding_remedy(findings, "Ask for fewer or smaller pods, or give the flavor more nodes");
}
