/* Who would put an object back as it was, and where to make the change instead. */
#include "core/change/impact/rules.h"

struct manager {
    const char *name; /* starts a sentence; NULL if there is none */
    const char *when, *where;
    bool certain;
    bool keeps_additions; /* it restores only the fields that it has set */
};

/* The mark is APP:GROUP/KIND:NAMESPACE/NAME, and means nothing on a copy of the object. */
static struct manager argo_cd(struct arena *arena, const struct object *object)
{
    const char *id = doc_text(object->doc, ANNOTATION("argocd.argoproj.io/tracking-id"));
    const char *application = labels_get(&object->labels, "argocd.argoproj.io/instance");

    if (ends_with(id, arena_printf(arena, "/%s", object->id.name)) &&
        strstr(id, arena_printf(arena, "/%s:", object->id.kind->name)))
        application = arena_strndup(arena, id, strcspn(id, ":"));
    /* Before 3.0 it used a label that Helm charts set too. */
    if (!application && !labels_get(&object->labels, "app.kubernetes.io/managed-by") &&
        doc_at(object->doc, ANNOTATION("kubectl.kubernetes.io/last-applied-configuration")) &&
        strstr(doc_dump(arena, doc_at(object->doc, "metadata.annotations")), "argocd.argoproj.io/"))
        application = labels_get(&object->labels, "app.kubernetes.io/instance");
    if (!application)
        return (struct manager){ 0 };
    return (struct manager){ "Argo CD", "at once if self-heal is on, or else at its next sync",
                             arena_printf(arena, "the Git repository of the Application %s",
                                          application),
                             .keeps_additions = true };
}

static struct manager flux(struct arena *arena, const struct object *object)
{
    const char *kustomization = labels_get(&object->labels, "kustomize.toolkit.fluxcd.io/name");
    const char *release = labels_get(&object->labels, "helm.toolkit.fluxcd.io/name");

    if (kustomization &&
        !streq(doc_text(object->doc, ANNOTATION("kustomize.toolkit.fluxcd.io/reconcile")),
               "disabled"))
        return (struct manager){ "Flux", "at its next interval",
                                 arena_printf(arena, "the Git repository of the Kustomization %s",
                                              kustomization),
                                 .keeps_additions = true };
    if (release)
        return (struct manager){ "Flux", "if it detects drift, or else at the next upgrade",
                                 arena_printf(arena, "the values of the HelmRelease %s", release),
                                 .keeps_additions = true };
    return (struct manager){ 0 };
}

static struct manager operator(struct arena *arena, const struct object *object)
{
    /* Kueue and the controllers of pods leave the fields that gpuadm sets alone. */
    if (kind_among(object->id.kind, KIND_BIT(KIND_WORKLOAD) | KIND_BIT(KIND_POD)) ||
        (object_is(object, KIND_JOB) && streq(object->owner.kind, "CronJob")) ||
        streq(doc_text(object->doc, ANNOTATION("opendatahub.io/managed")), "false"))
        return (struct manager){ 0 };
    doc_each(owner, doc_at(object->doc, "metadata.ownerReferences")) {
        const char *title =
            arena_printf(arena, "%s %s", doc_text(owner, "kind"), doc_text(owner, "name"));

        if (doc_flag(owner, "controller", false))
            return (struct manager){ arena_printf(arena, "The controller of %s", title),
                                     "as soon as it notices", title, .keeps_additions = true };
    }
    if (labels_get(&object->labels, "platform.opendatahub.io/part-of"))
        return (struct manager){ "The OpenShift AI operator", "as soon as it notices",
                                 "a copy of the object", .keeps_additions = true };
    return (struct manager){ 0 };
}

/* A Machine adds back each of its taints and labels that its node lacks. */
static struct manager machine(struct impact *impact, const struct step *step)
{
    struct arena *arena = impact->arena;
    const char *path = doc_text(step->before, ANNOTATION("machine.openshift.io/machine")),
               *slash = strchr(path, '/');
    taint_list were = taints_decode(arena, doc_at(step->before, "spec.taints")),
               are = taints_decode(arena, doc_at(step->after, "spec.taints")), kept;
    label_map labels = labels_decode(arena, doc_at(step->after, "metadata.labels")),
              had = labels_decode(arena, doc_at(step->before, "metadata.labels")), own;
    const struct object *found =
        slash ? cluster_find(impact->after, KIND_MACHINE,
                             arena_strndup(arena, path, (size_t)(slash - path)), slash + 1)
              : NULL;
    bool restores = false;

    if (!slash)
        return (struct manager){ 0 };
    kept = found ? taints_decode(arena, doc_at(found->doc, "spec.taints")) : were;
    own = labels_decode(arena, doc_at(found ? found->doc : NULL, "spec.metadata.labels"));
    vec_each(taint, &kept)
        restores |=
            !taint_is_transient(taint) && taints_find(&were, taint) && !taints_find(&are, taint);
    vec_each(label, &own)
        restores |= streq(labels_value(&had, label->key), label->value) &&
                    !streq(labels_value(&labels, label->key), label->value);
    if (!restores)
        return (struct manager){ 0 };
    return (struct manager){ arena_printf(arena, "Machine %s", path),
                             found ? "at once" : "at once, if the taint is one of its own",
                             arena_printf(
                                 arena, "the Machine, and in %s for future nodes",
                                 found && *found->owner.name
                                     ? arena_printf(arena, "its MachineSet %s", found->owner.name)
                                     : "its MachineSet"),
                             found != NULL };
}

static bool only_adds(struct arena *arena, const struct step *step)
{
    string_list fields = changed_fields(arena, step->before, step->after);

    vec_each(field, &fields)
        if (doc_at(step->before, *field) && !streq(*field, MODIFIED_DATE) &&
            !strstr(*field, "[gpuadm.io/"))
            return false;
    return true;
}

static struct manager manager_of(struct impact *impact, const struct step *step)
{
    static struct manager (*const finders[])(struct arena *,
                                             const struct object *) = { argo_cd, flux, operator};
    const struct object *stored = cluster_get(impact->before, step->target);
    struct manager manager = machine(impact, step);
    struct object whole;

    if (!stored)
        return manager;
    whole = *stored;
    whole.doc = step->before;
    for (size_t i = 0; i < COUNT_OF(finders) && !manager.name; i++)
        manager = finders[i](impact->arena, &whole);
    return manager;
}

void assess_reverts(struct impact *impact)
{
    vec_each(step, &impact->plan->steps) {
        struct manager manager =
            step->before && !step->type->local ? manager_of(impact, step) : (struct manager){ 0 };

        if (!manager.name || (manager.keeps_additions && only_adds(impact->arena, step)))
            continue;
        finding_add(impact->findings, manager.certain ? SEVERITY_ERROR : SEVERITY_WARNING,
                    CAUSE_WOULD_REVERT, step->target, "%s would put %s back %s", manager.name,
                    target_text(impact->arena, step->target), manager.when);
        finding_remedy(impact->findings, "Make the change in %s", manager.where);
    }
}
