#include "core/sim/admission.h"

#define NAMESPACE_SETTING(name) ANNOTATION("scheduler.alpha.kubernetes.io/" name)

struct admission {
    struct arena *arena;
    const struct cluster *cluster;
    json_t *pod, *spec;
    const char *namespace;
    VEC(json_t *) containers;
};

static void add_missing(json_t *owner, const char *path, json_t *defaults)
{
    if (json_object_size(defaults) == 0)
        return;
    if (!json_is_object(doc_at(owner, path)))
        doc_set(owner, path, json_object());
    json_object_update_missing(doc_at(owner, path), defaults);
}

static void add_toleration(json_t *spec, const json_t *toleration)
{
    doc_each(present, doc_at(spec, "tolerations"))
        if (json_equal(present, toleration))
            return;
    if (!json_is_array(doc_at(spec, "tolerations")))
        doc_set(spec, "tolerations", json_array());
    json_array_append_new(doc_at(spec, "tolerations"), json_deep_copy(toleration));
}

static const char *default_requests(struct admission *admission)
{
    vec_each(container, &admission->containers) {
        add_missing(*container, "resources.requests", doc_at(*container, "resources.limits"));
        doc_each(port, doc_flag(admission->spec, "hostNetwork", false) ? doc_at(*container, "ports")
                                                                       : NULL)
            doc_set(port, "hostPort", json_deep_copy(doc_at(port, "containerPort")));
    }
    return NULL;
}

static const char *check_bound(struct admission *admission, const struct object *range,
                               const json_t *item, const json_t *resources)
{
    struct arena *arena = admission->arena;
    resource_list least = resources_decode(arena, doc_at(item, "min"));
    resource_list most = resources_decode(arena, doc_at(item, "max"));
    resource_list requests = resources_decode(arena, doc_at(resources, "requests"));
    resource_list limits = resources_decode(arena, doc_at(resources, "limits"));

    resources_raise(arena, &limits, &requests);
    for (int above = 0; above <= 1; above++) {
        vec_each(bound, above ? &most : &least) {
            int64_t amount = resources_get(above ? &limits : &requests, bound->name);

            if (above ? amount > bound->amount : amount < bound->amount)
                return arena_printf(arena, "LimitRange %s allows a %s at %s %s %s, not %s",
                                    range->id.name, lowered(arena, doc_text(item, "type")),
                                    above ? "most" : "least",
                                    amount_format(arena, bound->name, bound->amount), bound->name,
                                    amount_format(arena, bound->name, amount));
        }
    }
    return NULL;
}

static json_t *amounts_json(struct arena *arena, resource_list list)
{
    json_t *map = json_object();

    vec_each(resource, &list)
        json_object_set_new(map, resource->name,
                            json_string(amount_format(arena, resource->name, resource->amount)));
    return map;
}

static const char *apply_range_item(struct admission *admission, const struct object *range,
                                    const json_t *item)
{
    struct arena *arena = admission->arena;
    const char *refusal = NULL;

    if (streq(doc_text(item, "type"), "Pod"))
        return check_bound(
            admission, range, item,
            arena_json(arena,
                       json_pack("{so so}", "requests",
                                 amounts_json(arena, pod_from_doc(arena, admission->pod)->requests),
                                 "limits",
                                 amounts_json(arena, pod_spec_limits(arena, admission->spec)))));
    if (!streq(doc_text(item, "type"), "Container"))
        return NULL;
    /* In a stored LimitRange each default has already fallen back on the next of these. */
    vec_each(container, &admission->containers) {
        add_missing(*container, "resources.limits", doc_at(item, "default"));
        add_missing(*container, "resources.limits", doc_at(item, "max"));
        add_missing(*container, "resources.requests", doc_at(item, "defaultRequest"));
        add_missing(*container, "resources.requests", doc_at(*container, "resources.limits"));
        add_missing(*container, "resources.requests", doc_at(item, "min"));
        refusal = refusal ? refusal
                          : check_bound(admission, range, item, doc_at(*container, "resources"));
    }
    return refusal;
}

static const char *apply_limit_ranges(struct admission *admission)
{
    const char *refusal = NULL;

    cluster_each(range, admission->cluster, KIND_LIMIT_RANGE)
        if (streq(range->id.namespace, admission->namespace))
            doc_each(item, doc_at(range->doc, "spec.limits"))
                refusal = text_or(refusal, apply_range_item(admission, range, item));
    return refusal;
}

static const char *select_label(struct admission *admission, struct label label, const char *origin)
{
    const char *path = doc_path_join(admission->arena, "nodeSelector", label.key);
    const json_t *own = doc_at(admission->spec, path);

    if (json_is_string(own) && !streq(json_string_value(own), label.value))
        return arena_printf(admission->arena, "its node selector %s=%s conflicts with %s=%s of %s",
                            label.key, json_string_value(own), label.key, label.value, origin);
    doc_set(admission->spec, path, doc_string(label.value));
    return NULL;
}

static const char *apply_namespace(struct admission *admission)
{
    struct arena *arena = admission->arena;
    const struct object *namespace =
        cluster_find(admission->cluster, KIND_NAMESPACE, "", admission->namespace);
    const json_t *doc = namespace ? namespace->doc : NULL;
    const char *path = doc_at(doc, NAMESPACE_SETTING("node-selector"))
                           ? NAMESPACE_SETTING("node-selector")
                           : ANNOTATION("openshift.io/node-selector");
    string_list pairs = strings_split(arena, doc_text(doc, path), ',');
    const char *refusal = NULL;

    vec_each(pair, &pairs) {
        string_list parts = strings_split(arena, *pair, '=');

        if (parts.count == 2 && !refusal)
            refusal = select_label(
                admission,
                (struct label){ trimmed(arena, parts.items[0]), trimmed(arena, parts.items[1]) },
                arena_printf(arena, "namespace %s", admission->namespace));
    }
    doc_each(toleration, doc_parse(arena, doc_text(doc, NAMESPACE_SETTING("defaultTolerations"))))
        add_toleration(admission->spec, toleration);
    return refusal;
}

/* Files seldom hold the classes, so only a live cluster can be said to lack one. */
static const char *missing_class(struct admission *admission, enum kind_id id, const char *name)
{
    if (admission->cluster->recorded || !cluster_knows(admission->cluster, KIND_BIT(id)))
        return NULL;
    return arena_printf(admission->arena, "there is no %s \"%s\"", kind_get(id)->name, name);
}

static const char *apply_runtime_class(struct admission *admission)
{
    const char *name = doc_text(admission->spec, "runtimeClassName"), *refusal = NULL;
    const struct object *class = cluster_find(admission->cluster, KIND_RUNTIME_CLASS, "", name);
    label_map labels;

    if (!class)
        return *name ? missing_class(admission, KIND_RUNTIME_CLASS, name) : NULL;
    labels = labels_decode(admission->arena, doc_at(class->doc, "scheduling.nodeSelector"));
    add_missing(admission->spec, "overhead", doc_at(class->doc, "overhead.podFixed"));
    vec_each(label, &labels)
        refusal = text_or(refusal, select_label(admission, *label, "its RuntimeClass"));
    doc_each(toleration, doc_at(class->doc, "scheduling.tolerations"))
        add_toleration(admission->spec, toleration);
    return refusal;
}

static const char *apply_priority(struct admission *admission)
{
    const char *name = doc_text(admission->spec, "priorityClassName");

    if (doc_at(admission->spec, "priority"))
        return NULL;
    cluster_each(class, admission->cluster, KIND_PRIORITY_CLASS) {
        if (*name ? !streq(class->id.name, name) : !doc_flag(class->doc, "globalDefault", false))
            continue;
        doc_set(admission->spec, "priorityClassName", doc_string(class->id.name));
        doc_set(admission->spec, "priority", json_integer(doc_integer(class->doc, "value", 0)));
        if (doc_at(class->doc, "preemptionPolicy"))
            doc_set(admission->spec, "preemptionPolicy",
                    doc_string(doc_text(class->doc, "preemptionPolicy")));
        return NULL;
    }
    return *name ? missing_class(admission, KIND_PRIORITY_CLASS, name) : NULL;
}

static const char *tolerate_conditions(struct admission *admission)
{
    static const char *const keys[] = { "node.kubernetes.io/not-ready",
                                        "node.kubernetes.io/unreachable" };
    toleration_list own =
        tolerations_decode(admission->arena, doc_at(admission->spec, "tolerations"));

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct toleration grace = { keys[i], "", 300, OPERATOR_EXISTS, EFFECT_NO_EXECUTE, true };

        if (!tolerations_find(&own, &(struct taint){ keys[i], "", EFFECT_NO_EXECUTE }))
            add_toleration(admission->spec,
                           arena_json(admission->arena, toleration_encode(&grace)));
    }
    admission_tolerate_devices(admission->cluster, admission->pod);
    return NULL;
}

static const char *check_amounts(struct admission *admission)
{
    struct arena *arena = admission->arena;

    vec_each(container, &admission->containers) {
        resource_list requests = resources_decode(arena, doc_at(*container, "resources.requests"));
        resource_list limits = resources_decode(arena, doc_at(*container, "resources.limits"));

        vec_each(limit, &limits)
            if (resources_get(&requests, limit->name) > limit->amount)
                return arena_printf(arena, "container %s requests more %s than its limit of %s",
                                    doc_text(*container, "name"), limit->name,
                                    amount_format(arena, limit->name, limit->amount));
    }
    return NULL;
}

const char *admission_apply(struct arena *arena, const struct cluster *cluster, json_t *pod)
{
    static const char *(*const steps[])(struct admission *) = {
        default_requests, apply_limit_ranges,  apply_namespace, apply_runtime_class,
        apply_priority,   tolerate_conditions, check_amounts,
    };
    struct admission admission = { arena, cluster, pod, doc_at(pod, "spec"),
                                   doc_keep(arena, pod, "metadata.namespace") };
    const char *refusal = NULL;

    doc_each(container, doc_at(pod, "spec.initContainers"))
        vec_push(arena, &admission.containers, container);
    doc_each(container, doc_at(pod, "spec.containers"))
        vec_push(arena, &admission.containers, container);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        refusal = text_or(refusal, steps[i](&admission));
    return refusal;
}

const struct pod *admitted_pod(struct arena *arena, const struct cluster *cluster,
                               const json_t *doc)
{
    json_t *pod = doc_copy(arena, doc);

    admission_apply(arena, cluster, pod);
    return pod_from_doc(arena, pod);
}

void admission_tolerate_devices(const struct cluster *cluster, json_t *pod)
{
    struct arena scratch = { 0 };
    const struct pod *decoded;

    if (cluster->device_admission != DEVICES_TOLERATED)
        return;
    decoded = pod_from_doc(&scratch, pod);
    vec_each(request, &decoded->requests) {
        struct toleration toleration =
            toleration_for(&(struct taint){ request->name, "", EFFECT_NO_SCHEDULE });

        if (is_extended(request->name))
            add_toleration(doc_at(pod, "spec"),
                           arena_json(&scratch, toleration_encode(&toleration)));
    }
    arena_release(&scratch);
}
