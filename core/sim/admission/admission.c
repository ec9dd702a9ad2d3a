#include "core/sim/admission/admission.h"

#include "core/model/kubernetes/limit_range.h"

#define NAMESPACE_SETTING(name) ANNOTATION("scheduler.alpha.kubernetes.io/" name)

struct admission {
    struct arena *arena;
    const struct cluster *cluster;
    json_t *pod, *spec;
    const char *namespace;
    container_list containers;
};

static void add_toleration(json_t *spec, const json_t *toleration)
{
    doc_each(present, doc_at(spec, "tolerations"))
        if (json_equal(present, toleration))
            return;
    if (!json_is_array(doc_at(spec, "tolerations")))
        doc_set(spec, "tolerations", json_array());
    json_array_append_new(doc_at(spec, "tolerations"), json_deep_copy(toleration));
}

/* A limit of the whole pod stands in only for a request that no container makes. */
static void default_pod_requests(struct admission *admission)
{
    struct arena *arena = admission->arena;
    struct amounts own = amounts_decode(arena, admission->spec);
    resource_list summed;

    if (own.limits.count == 0)
        return;
    summed = pod_containers_total(arena, admission->spec, "resources.requests");
    vec_each(limit, &own.limits)
        if (resources_find(&summed, limit->name))
            limit->amount = resources_get(&summed, limit->name);
    amounts_default(arena, admission->spec, (struct amounts){ .requests = own.limits });
}

static const char *apply_defaults(struct admission *admission)
{
    bool on_host = doc_flag(admission->spec, "hostNetwork", false);

    vec_each(container, &admission->containers) {
        amounts_request_limits(admission->arena, *container);
        doc_each(port, on_host ? doc_at(*container, "ports") : NULL)
            doc_set(port, "hostPort", json_deep_copy(doc_at(port, "containerPort")));
    }
    default_pod_requests(admission);
    return NULL;
}

/* Without the overhead, which a LimitRange does not count. */
static struct amounts whole_pod(const struct admission *admission)
{
    struct arena *arena = admission->arena;
    struct amounts whole = amounts_decode(arena, admission->spec);
    resource_list requests = pod_containers_total(arena, admission->spec, "resources.requests");
    resource_list limits = pod_containers_total(arena, admission->spec, "resources.limits");

    resources_fill(arena, &whole.requests, &requests);
    resources_fill(arena, &whole.limits, &limits);
    return whole;
}

static const char *apply_limit_ranges(struct admission *admission)
{
    struct arena *arena = admission->arena;
    limit_rule_list rules = namespace_limit_rules(arena, admission->cluster, admission->namespace);
    const char *refusal = NULL;

    limit_rules_default(arena, &rules, admission->spec);
    vec_each(rule, &rules) {
        if (rule->per_pod)
            refusal = text_or(refusal, limit_rule_refusal(arena, rule, whole_pod(admission)));
        else
            vec_each(container, &admission->containers)
                refusal = text_or(
                    refusal, limit_rule_refusal(arena, rule, amounts_decode(arena, *container)));
    }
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

static const json_t *namespace_doc(const struct admission *admission)
{
    const struct object *namespace =
        cluster_find(admission->cluster, KIND_NAMESPACE, "", admission->namespace);

    return namespace ? namespace->doc : NULL;
}

static const char *apply_node_selector(struct admission *admission)
{
    struct arena *arena = admission->arena;
    struct project_selector selector =
        project_node_selector(admission->cluster, admission->namespace);
    label_map labels = project_selector_labels(arena, selector);
    const char *refusal = NULL;

    vec_each(label, &labels)
        refusal = text_or(
            refusal, select_label(admission, *label,
                                  selector.is_default
                                      ? "the cluster's default node selector"
                                      : arena_printf(arena, "namespace %s", admission->namespace)));
    return refusal;
}

static const char *apply_default_tolerations(struct admission *admission)
{
    struct arena *arena = admission->arena;
    const json_t *doc = namespace_doc(admission);

    doc_each(toleration, doc_parse(arena, doc_text(doc, NAMESPACE_SETTING("defaultTolerations"))))
        add_toleration(admission->spec, toleration);
    return NULL;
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
    if (doc_is_empty(doc_at(admission->spec, "overhead")))
        doc_set(admission->spec, "overhead",
                json_deep_copy(doc_at(class->doc, "overhead.podFixed")));
    vec_each(label, &labels)
        refusal = text_or(refusal, select_label(admission, *label, "its RuntimeClass"));
    doc_each(toleration, doc_at(class->doc, "scheduling.tolerations"))
        add_toleration(admission->spec, toleration);
    return refusal;
}

/* Of several defaults, the lowest counts. */
static const struct object *default_priority_class(const struct cluster *cluster)
{
    const struct object *found = NULL;

    cluster_each(class, cluster, KIND_PRIORITY_CLASS)
        if (doc_flag(class->doc, "globalDefault", false) &&
            (!found || doc_integer(class->doc, "value", 0) < doc_integer(found->doc, "value", 0)))
            found = class;
    return found;
}

static const char *apply_priority(struct admission *admission)
{
    const char *name = doc_text(admission->spec, "priorityClassName");
    const struct object *class =
        *name ? cluster_find(admission->cluster, KIND_PRIORITY_CLASS, "", name)
              : default_priority_class(admission->cluster);

    if (doc_at(admission->spec, "priority"))
        return NULL;
    if (!class)
        return *name ? missing_class(admission, KIND_PRIORITY_CLASS, name) : NULL;
    doc_set(admission->spec, "priorityClassName", doc_string(class->id.name));
    doc_set(admission->spec, "priority", json_integer(doc_integer(class->doc, "value", 0)));
    if (doc_at(class->doc, "preemptionPolicy"))
        doc_set(admission->spec, "preemptionPolicy",
                doc_string(doc_text(class->doc, "preemptionPolicy")));
    return NULL;
}

static const char *tolerate_conditions(struct admission *admission)
{
    enum { GRACE_SECONDS = 300 };
    static const char *const keys[] = { "node.kubernetes.io/not-ready",
                                        "node.kubernetes.io/unreachable" };
    toleration_list own =
        tolerations_decode(admission->arena, doc_at(admission->spec, "tolerations"));

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct taint taint = { keys[i], "", EFFECT_NO_EXECUTE };
        struct toleration grace = toleration_for(&taint);

        grace.expires = true;
        grace.seconds = GRACE_SECONDS;
        if (!tolerations_find(&own, &taint))
            add_toleration(admission->spec,
                           arena_json(admission->arena, toleration_encode(&grace)));
    }
    admission_tolerate_devices(admission->cluster, admission->pod);
    return NULL;
}

/* It counts the tolerations that admission adds, among them one that comes with the check itself.
 */
static const char *check_whitelist(struct admission *admission)
{
    static const struct taint pressure = { "node.kubernetes.io/memory-pressure", "",
                                           EFFECT_NO_SCHEDULE };
    struct arena *arena = admission->arena;
    const char *text =
        doc_text(namespace_doc(admission), NAMESPACE_SETTING("tolerationsWhitelist"));
    toleration_list allowed = tolerations_decode(arena, doc_parse(arena, text)), own;
    const struct pod *pod;

    if (allowed.count == 0)
        return NULL;
    pod = pod_from_doc(arena, admission->pod);
    own = tolerations_decode(arena, doc_at(admission->spec, "tolerations"));
    if (!pod_is_best_effort(pod))
        vec_push(arena, &own, toleration_for(&pressure));
    vec_each(toleration, &own) {
        bool covered = false;

        vec_each(wide, &allowed)
            covered |= toleration_covers(wide, toleration);
        if (!covered)
            return arena_printf(arena, "the tolerationsWhitelist of project %s does not allow %s",
                                admission->namespace, toleration_format(arena, toleration));
    }
    return NULL;
}

static const char *check_limits(struct admission *admission)
{
    return pod_spec_excess(admission->arena, admission->spec);
}

/* A device cannot be overcommitted. */
static const char *check_devices(struct admission *admission)
{
    vec_each(container, &admission->containers) {
        struct amounts amounts = amounts_decode(admission->arena, *container);

        vec_each(request, &amounts.requests)
            if (is_extended(request->name) && !resources_find(&amounts.limits, request->name))
                return arena_printf(
                    admission->arena,
                    "container %s requests %s without a limit; the two must be equal",
                    doc_text(*container, "name"), request->name);
        vec_each(limit, &amounts.limits)
            if (is_extended(limit->name) &&
                resources_get(&amounts.requests, limit->name) < limit->amount)
                return arena_printf(
                    admission->arena,
                    "container %s requests less %s than its limit of %lld; the two must be equal",
                    doc_text(*container, "name"), limit->name, (long long)limit->amount);
    }
    return NULL;
}

const char *admission_apply(struct arena *arena, const struct cluster *cluster, json_t *pod)
{
    static const char *(*const steps[])(struct admission *) = {
        apply_defaults,      apply_limit_ranges, apply_node_selector, apply_default_tolerations,
        apply_runtime_class, apply_priority,     tolerate_conditions, check_whitelist,
        check_limits,        check_devices,
    };
    struct admission admission = { arena, cluster, pod, doc_at(pod, "spec"),
                                   doc_keep(arena, pod, "metadata.namespace") };
    const char *refusal = NULL;

    admission.containers = pod_containers(arena, admission.spec);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        refusal = text_or(refusal, steps[i](&admission));
    return refusal;
}

const char *admission_select_nodes(struct arena *arena, const struct cluster *cluster, json_t *pod)
{
    struct admission admission = { arena, cluster, pod, doc_at(pod, "spec"),
                                   doc_keep(arena, pod, "metadata.namespace") };

    return apply_node_selector(&admission);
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
