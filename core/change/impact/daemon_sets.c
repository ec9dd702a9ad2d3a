/* The DaemonSets that could run on a node before a plan, and cannot after it. */
#include "core/change/impact/rules.h"
#include "core/diagnose/scheduling/filter_text.h"
#include "core/sim/admission/admission.h"

/* Without these a node offers no accelerator. */
static bool serves_devices(const char *name, const json_t *doc)
{
    static const char *const words[] = { "device-plugin", "nvidia", "gpu",
                                         "habana",        "gaudi",  "dra-driver" };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(name, words[i]))
            return true;
    doc_each(volume, doc_at(doc, "spec.template.spec.volumes"))
        if (strstr(doc_text(volume, "hostPath.path"), "/device-plugins"))
            return true;
    return false;
}

struct daemon {
    struct target target;
    const char *name; /* "namespace/name" */
    const struct pod *before, *after;
    bool serves_devices;
};

static bool runs_on(const struct pod *pod, const struct object *node)
{
    return pod_selects_node(pod, as_node(node)) && !lasting_obstacle(as_node(node), pod);
}

static void compare_on(struct impact *impact, const struct daemon *daemon, struct object_span nodes)
{
    const struct node *first = NULL;
    string_list names = { 0 };
    struct filter_result why;
    bool removed;

    vec_each(node, &nodes) {
        const struct object *was = cluster_get(impact->before, (*node)->id);

        if (!was || runs_on(daemon->after, *node) || !runs_on(daemon->before, was))
            continue;
        first = first ? first : as_node(*node);
        vec_push(impact->arena, &names, (*node)->id.name);
    }
    if (!first)
        return;
    why = sim_filter_idle(impact->arena, first, daemon->after);
    removed =
        !pod_selects_node(daemon->before, first) || eviction_delay(first, daemon->before) >= 0;
    finding_add(impact->findings,
                daemon->serves_devices || removed ? SEVERITY_ERROR : SEVERITY_WARNING,
                CAUSE_DAEMONSET_EXCLUDED, daemon->target,
                "DaemonSet %s could no longer run on %s: its pod %s", daemon->name,
                strings_phrase(impact->arena, &names, 3),
                removed ? "is removed" : "would not come back after a restart or an upgrade");
    finding_evidence(impact->findings, "%s %s", node_name(first),
                     filter_text(impact->arena, first, &why));
    if (daemon->serves_devices)
        finding_evidence(impact->findings, "Without it the node may offer no accelerators");
    if (why.taint)
        finding_remedy(
            impact->findings, "Let it tolerate %s first%s", taint_text(impact->arena, why.taint),
            strstr(daemon->name, "nvidia")
                ? "; for NVIDIA's operator, in spec.daemonsets.tolerations of the ClusterPolicy"
                : "");
}

static const struct pod *daemon_pod(struct arena *arena, const struct cluster *cluster,
                                    const struct object *set)
{
    json_t *pod = arena_json(arena, json_pack("{s{so} s{}}", "metadata", "namespace",
                                              doc_string(set->id.namespace), "spec"));

    json_object_update(doc_at(pod, "spec"), doc_at(set->doc, "spec.template.spec"));
    return admitted_pod(arena, cluster, pod);
}

/* Dumps often hold a DaemonSet's pods, but not the DaemonSet. */
static void compare_orphans(struct impact *impact)
{
    cluster_each(object, impact->after, KIND_POD) {
        const struct pod *pod = as_pod(object);
        struct target target = { kind_get(KIND_DAEMON_SET), object->id.namespace,
                                 object->owner.name };
        const struct object *node;

        if (!streq(object->owner.kind, "DaemonSet") || cluster_get(impact->after, target) ||
            !(node = cluster_find(impact->after, KIND_NODE, "", pod->node_name)) ||
            !impact_step(impact, node->id))
            continue;
        compare_on(impact,
                   &(struct daemon){ target, target_path(impact->arena, target), pod, pod,
                                     serves_devices(target.name, NULL) },
                   (struct object_span){ &node, 1 });
    }
}

void compare_daemon_sets(struct impact *impact)
{
    struct arena scratch = { 0 };
    object_list changed = { 0 };

    if (!(impact->changed & (KIND_BIT(KIND_NODE) | KINDS_ADMISSION)))
        return;
    impact_requires(impact, KIND_BIT(KIND_DAEMON_SET) | KIND_BIT(KIND_NODE));
    vec_each(step, &impact->plan->steps)
        if (step->target.kind == kind_get(KIND_NODE) && step->after)
            vec_push(&scratch, &changed, cluster_get(impact->after, step->target));
    cluster_each(set, impact->after, KIND_DAEMON_SET) {
        struct daemon daemon = { set->id, target_path(&scratch, set->id),
                                 daemon_pod(&scratch, impact->before, set),
                                 daemon_pod(&scratch, impact->after, set),
                                 serves_devices(set->id.name, set->doc) };
        bool same = json_equal(daemon.before->object.doc, daemon.after->object.doc);

        compare_on(impact, &daemon,
                   same ? (struct object_span){ changed.items, changed.count }
                        : cluster_span(impact->after, KIND_NODE));
    }
    if (changed.count > 0)
        compare_orphans(impact);
    arena_release(&scratch);
}
