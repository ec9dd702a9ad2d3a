#include "core/diagnose/idle.h"

#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"
#include "core/sim/controllers/stop.h"
#include "core/sim/devices/use.h"

enum { HOUR_MS = 60 * 60 * 1000, LONG_IDLE_MS = 4 * HOUR_MS, LONG_HINT_MS = 24 * HOUR_MS };

static const demand_list *demands_of(struct diagnoser *diagnoser)
{
    if (!diagnoser->demands) {
        demand_list all = inventory_demand(diagnoser->arena, diagnoser->cluster);

        diagnoser->demands = arena_new(diagnoser->arena, demand_list);
        if (diagnoser_sim(diagnoser))
            *diagnoser->demands = demands_by_shape(diagnoser->arena, diagnoser->sim, &all);
    }
    return diagnoser->demands;
}

static bool could_use_any(const struct cluster *cluster, const struct demand *demand,
                          const pod_list *pods)
{
    vec_each(pod, pods) {
        const struct node *node = as_node(cluster_find(cluster, KIND_NODE, "", (*pod)->node_name));

        if (node && resources_get(&(*pod)->requests, demand->identifier) > 0 &&
            demand_could_use(cluster, demand, node))
            return true;
    }
    return false;
}

/* "" if nothing waits for such accelerators. */
static const char *who_waits(struct diagnoser *diagnoser, struct arena *arena,
                             const struct object *workload, const pod_list *pods)
{
    string_list names = { 0 };
    int64_t wanted = 0;

    vec_each(demand, demands_of(diagnoser)) {
        const struct object *top = top_owner(diagnoser->cluster, demand->waiter);

        if (top == workload || !could_use_any(diagnoser->cluster, demand, pods))
            continue;
        wanted = quantity_add(wanted, demand->amount);
        if (names.count <= MOST_EVIDENCE)
            strings_add_once(arena, &names, target_path(arena, top->id));
    }
    if (names.count == 0)
        return "";
    return arena_printf(arena, "Waiting for %lld such accelerator%s: %s", (long long)wanted,
                        plural((size_t)wanted), strings_phrase(arena, &names, MOST_EVIDENCE));
}

struct holding {
    int64_t devices;
    double cards; /* that those amount to */
};

static struct holding held_by(struct arena *arena, const struct cluster *cluster,
                              const pod_list *pods, const struct measured_use *use)
{
    struct holding held = { 0 };

    vec_each(pod, pods) {
        const struct node *node = as_node(cluster_find(cluster, KIND_NODE, "", (*pod)->node_name));
        resource_list accelerators = accelerators_among(arena, &(*pod)->requests);

        vec_each(accelerator, &accelerators) {
            held.devices = quantity_add(held.devices, accelerator->amount);
            held.cards +=
                (double)accelerator->amount * accelerator_card_share(node, accelerator->name);
        }
    }
    /* Claims are no requests. */
    return held.devices
               ? held
               : (struct holding){ (int64_t)use->devices.count, (double)use->devices.count };
}

static void advise(struct diagnoser *diagnoser, const struct object *workload, const char *waiting,
                   struct findings *findings)
{
    const char *user = doc_text(workload->doc, ANNOTATION("opendatahub.io/username"));

    if (*waiting)
        finding_evidence(findings, "%s", waiting);
    finding_remedy(findings, "Ask %s whether it is still needed", text_or(user, "its owner"));
    if (!working_switch(diagnoser->cluster, diagnoser->owners, workload))
        return;
    finding_remedy(findings, "Stop it; the review shows what would then start");
    finding_fix(findings, FIX_STOP, lowered(findings->arena, workload->id.kind->name),
                target_path(findings->arena, workload->id));
}

static void report_measured(struct diagnoser *diagnoser, const struct object *workload,
                            const pod_list *pods, const struct measured_use *use,
                            struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct gpu_metrics *metrics = diagnoser->cluster->metrics;
    int64_t idle_ms = metrics->time - use->idle_since;
    struct holding held = held_by(arena, diagnoser->cluster, pods, use);
    const char *waiting = who_waits(diagnoser, arena, workload, pods);
    double hours = held.cards * (double)idle_ms / HOUR_MS;

    finding_add(
        findings, idle_ms >= LONG_IDLE_MS || *waiting ? SEVERITY_WARNING : SEVERITY_NOTE,
        CAUSE_IDLE, workload->id, "%s has left %lld accelerator%s idle for %s%s (%.*f GPU-hours)%s",
        target_text(arena, workload->id), (long long)held.devices, plural((size_t)held.devices),
        use->is_idle_longer ? "at least " : "", duration_format(arena, idle_ms / 60000 * 60),
        hours < 10, hours, *waiting ? ", and other work waits" : "");
    finding_evidence(findings, "No sample shows any activity, by %s", metrics->origin);
    advise(diagnoser, workload, waiting, findings);
}

static void report_hint(struct diagnoser *diagnoser, const struct object *workload,
                        const pod_list *pods, int64_t held, struct findings *findings)
{
    struct arena *arena = findings->arena;
    timestamp_ms last = last_activity_hint(workload, pods);

    if (!last || held == 0 || diagnoser->now - last < LONG_HINT_MS)
        return;
    finding_add(
        findings, SEVERITY_NOTE, CAUSE_IDLE, workload->id,
        "%s may be idle: it holds %lld accelerator%s, and Jupyter's last activity was %s ago",
        target_text(arena, workload->id), (long long)held, plural((size_t)held),
        duration_format(arena, (diagnoser->now - last) / HOUR_MS * 3600));
    finding_evidence(findings, "This is only a hint: its accelerators are not measured, and a "
                               "program can run without Jupyter");
    advise(diagnoser, workload, who_waits(diagnoser, arena, workload, pods), findings);
}

void diagnose_idle(struct diagnoser *diagnoser, const struct object *object,
                   struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct object *workload = controlling_workload(diagnoser->cluster, object);
    pod_list all = pods_of_workload(arena, diagnoser->owners, workload), pods = { 0 };
    struct measured_use use;

    vec_each(pod, &all)
        if (pod_holds_resources(*pod) && !(*pod)->object.terminating)
            vec_push(arena, &pods, *pod);
    use = use_of_pods(arena, diagnoser_use(diagnoser), &pods);
    if (use.idle == IDLE_YES)
        report_measured(diagnoser, workload, &pods, &use, findings);
    else if (use.idle == IDLE_UNKNOWN)
        report_hint(diagnoser, workload, &pods,
                    held_by(arena, diagnoser->cluster, &pods, &use).devices, findings);
}
