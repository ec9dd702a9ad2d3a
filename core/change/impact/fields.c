/* Which fields of which kinds an impact understands. Whatever is not listed here gets no all-clear.
 */
#include "core/change/impact/rules.h"

enum field_effect { FIELD_NOT_MODELLED, FIELD_DESCRIBES, FIELD_MODELLED };

#define LABELS "metadata.labels"
#define NOTES "metadata.annotations"
#define ODH NOTES "[opendatahub.io/"
#define KINDS_SETTING (KINDS_PROFILE | KINDS_IMAGE | KINDS_RUNTIME)
#define KINDS_QUEUEING (KINDS_QUOTA & ~KIND_BIT(KIND_WORKLOAD))

/* The first row that has the kind, and a path that the field's starts with, counts. */
static const struct field_rule {
    kind_set kinds;
    enum field_effect effect;
    const char *paths[12];
} field_rules[] = {
    { KINDS_ALL,
      FIELD_DESCRIBES,
      { "apiVersion", "kind", "metadata.name", "metadata.finalizers", ODH "modified-date",
        NOTES "[openshift.io/description", NOTES "[openshift.io/display-name",
        NOTES "[kubectl.kubernetes.io/", NOTES "[gpuadm.io/" } },
    { KINDS_PROFILE,
      FIELD_DESCRIBES,
      { "spec.displayName", "spec.description", ODH "display-name", ODH "description" } },
    { KINDS_IMAGE, FIELD_DESCRIBES, { ODH "notebook-image-name", ODH "notebook-image-desc" } },
    { KINDS_PROFILE, FIELD_MODELLED, { "spec" } },
    { KINDS_IMAGE | KINDS_RUNTIME, FIELD_MODELLED, { "spec", "objects", "parameters" } },
    { KINDS_SETTING | KINDS_QUEUEING | KINDS_RESOURCE_QUOTA | KIND_BIT(KIND_LIMIT_RANGE),
      FIELD_MODELLED,
      { LABELS, NOTES } },
    { KIND_BIT(KIND_DASHBOARD_CONFIG),
      FIELD_MODELLED,
      { RUNTIMES_DISABLED, RUNTIME_ORDER, PROFILE_ORDER } },

    { KINDS_WITH_PODS & ~KIND_BIT(KIND_POD),
      FIELD_MODELLED,
      { "spec.suspend", "spec.runPolicy.suspend", "spec.rayClusterConfig.suspend", "spec.replicas",
        "spec.active", "spec.queueName", "spec.priority", NOTES ".kubeflow-resource-stopped",
        NOTES "[serving.kserve.io/stop", NOTES "[notebooks.opendatahub.io/notebook-restart",
        LABELS "[kueue.x-k8s.io/" } },
    { KINDS_WITH_PODS & ~KIND_BIT(KIND_POD),
      FIELD_MODELLED,
      { "spec.template", "spec.predictor", ODH } },
    { KIND_BIT(KIND_POD), FIELD_MODELLED, { "spec.tolerations" } },
    /* The GPU operator acts on these. */
    { KIND_BIT(KIND_NODE),
      FIELD_NOT_MODELLED,
      { LABELS "[nvidia.com/mig.config", LABELS "[nvidia.com/device-plugin.config",
        LABELS "[nvidia.com/gpu.workload.config", LABELS "[nvidia.com/gpu.deploy.operands" } },
    { KIND_BIT(KIND_GPU_CONFIG), FIELD_MODELLED, { "data" } },
    { KIND_BIT(KIND_CLUSTER_POLICY),
      FIELD_MODELLED,
      { "spec.migManager.config", "spec.devicePlugin.config" } },
    { KIND_BIT(KIND_NODE), FIELD_MODELLED, { LABELS, "spec.taints", "spec.unschedulable" } },
    { KIND_BIT(KIND_NAMESPACE),
      FIELD_NOT_MODELLED,
      { LABELS "[pod-security.kubernetes.io/", LABELS "[istio" } },
    { KIND_BIT(KIND_NAMESPACE),
      FIELD_MODELLED,
      { LABELS, "spec.finalizers", NOTES "[scheduler.alpha.kubernetes.io/",
        NOTES "[openshift.io/node-selector" } },
    { KIND_BIT(KIND_RESOURCE_QUOTA),
      FIELD_MODELLED,
      { "spec.scope", "spec.hard.cpu", "spec.hard.memory", "spec.hard.pods", "spec.hard[count/pods",
        "spec.hard[limits." } },
    { KIND_BIT(KIND_RESOURCE_QUOTA), FIELD_NOT_MODELLED, { "spec.hard[requests.storage" } },
    { KIND_BIT(KIND_RESOURCE_QUOTA), FIELD_MODELLED, { "spec.hard[requests." } },
    { KIND_BIT(KIND_CLUSTER_QUOTA),
      FIELD_MODELLED,
      { "spec.selector", "spec.quota.scope", "spec.quota.hard.cpu", "spec.quota.hard.memory",
        "spec.quota.hard.pods", "spec.quota.hard[count/pods", "spec.quota.hard[limits." } },
    { KIND_BIT(KIND_CLUSTER_QUOTA), FIELD_NOT_MODELLED, { "spec.quota.hard[requests.storage" } },
    { KIND_BIT(KIND_CLUSTER_QUOTA), FIELD_MODELLED, { "spec.quota.hard[requests." } },
    { KIND_BIT(KIND_LIMIT_RANGE), FIELD_MODELLED, { "spec.limits" } },
    { KINDS_QUEUEING,
      FIELD_MODELLED,
      { "spec.resourceGroups", "spec.cohort", "spec.parent", "spec.namespaceSelector",
        "spec.queueingStrategy", "spec.stopPolicy", "spec.preemption", "spec.flavorFungibility",
        "spec.clusterQueue", "spec.nodeLabels", "spec.nodeTaints", "spec.tolerations" } },
    { KINDS_QUEUEING, FIELD_MODELLED, { "spec.fairSharing" } },
};

static enum field_effect effect_of(const struct kind *kind, const char *path)
{
    for (const struct field_rule *rule = field_rules; rule < field_rules + COUNT_OF(field_rules);
         rule++)
        for (size_t i = 0; i < COUNT_OF(rule->paths) && rule->paths[i]; i++)
            if (kind_among(kind, rule->kinds) && starts_with(path, rule->paths[i]))
                return rule->effect;
    return FIELD_NOT_MODELLED;
}

static bool has_rules(const struct kind *kind)
{
    for (size_t i = 1; i < COUNT_OF(field_rules); i++)
        if (kind_among(kind, field_rules[i].kinds))
            return true;
    return false;
}

static bool is_predicted(const struct impact *impact, const struct step *step, const char *field)
{
    return step->target.kind == kind_get(KIND_NODE) &&
           set_has(&impact->reshared, step->target.name) &&
           (starts_with(field, LABELS "[" MIG_CONFIG) || streq(field, LABEL(PLUGIN_CONFIG)));
}

static void classify_step(struct impact *impact, const struct step *step)
{
    struct arena scratch = { 0 };
    const struct kind *kind = step->target.kind;
    string_list fields = changed_fields(&scratch, step->before, step->after), unknown = { 0 };
    bool matters = step->type->creates || step->type->deletes;

    vec_each(field, &fields) {
        enum field_effect effect =
            is_predicted(impact, step, *field) ? FIELD_MODELLED : effect_of(kind, *field);

        matters |= effect != FIELD_DESCRIBES;
        if (effect == FIELD_NOT_MODELLED && step->after)
            vec_push(&scratch, &unknown, *field);
    }
    /* It may be there already, with users that only its list would show. */
    if (step->type->creates && kind->check && !cluster_has_read(impact->before, kind_id_of(kind)))
        impact_requires(impact, KIND_BIT(kind_id_of(kind)));
    /* Nothing can be in a namespace that is new, though files may leave one out. */
    if (step->type->creates && kind == kind_get(KIND_NAMESPACE) &&
        !cluster_has_namespace(impact->before, step->target.name))
        matters = false;
    if (matters)
        impact->changed |= KIND_BIT(kind_id_of(kind));
    if (unknown.count > 0)
        vec_push(impact->arena, impact->not_modelled,
                 arena_printf(impact->arena, "the effect of %s in %s",
                              strings_phrase(&scratch, &unknown, 4),
                              target_text(&scratch, step->target)));
    if (step->type->deletes && kind == kind_get(KIND_NAMESPACE))
        vec_push(
            impact->arena, impact->not_modelled,
            arena_printf(impact->arena, "the loss of everything in project %s", step->target.name));
    arena_release(&scratch);
}

void classify_steps(struct impact *impact)
{
    string_list others = { 0 };

    vec_each(step, &impact->plan->steps) {
        if (step->deferred)
            vec_push(impact->arena, impact->not_modelled,
                     arena_printf(impact->arena,
                                  "the server's answer to %s, which the commit checks once the "
                                  "earlier steps are written",
                                  target_text(impact->arena, step->target)));
        if (has_rules(step->target.kind)) {
            classify_step(impact, step);
            continue;
        }
        vec_push(impact->arena, &others, target_text(impact->arena, step->target));
        if (step->target.kind)
            impact->changed |= KIND_BIT(kind_id_of(step->target.kind));
    }
    if (others.count > 0)
        vec_push(impact->arena, impact->not_modelled,
                 arena_printf(impact->arena, "the effect of %s",
                              strings_phrase(impact->arena, &others, 4)));
}
