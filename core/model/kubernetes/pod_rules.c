#include "core/model/kubernetes/pod_rules.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

static struct selector pod_selector(struct object *pod, const json_t *doc)
{
    struct selector selector = selector_decode(&pod->arena, doc_at(doc, "labelSelector"));

    selector_add_keys(&pod->arena, &selector, doc_at(doc, "matchLabelKeys"), &pod->labels,
                      MATCH_IN);
    selector_add_keys(&pod->arena, &selector, doc_at(doc, "mismatchLabelKeys"), &pod->labels,
                      MATCH_NOT_IN);
    return selector;
}

static struct pod_term decode_term(struct object *pod, const json_t *doc, int64_t weight)
{
    struct arena *arena = &pod->arena;
    struct pod_term term = {
        pod_selector(pod, doc),
        selector_decode(arena, doc_at(doc, "namespaceSelector")),
        doc_strings(arena, doc, "namespaces"),
        doc_keep(arena, doc, "topologyKey"),
        weight,
    };

    if (term.namespaces.count == 0 && term.namespace_selector.nothing)
        vec_push(arena, &term.namespaces, pod->id.namespace);
    return term;
}

/* The API server refuses other weights, but a file can hold any. */
static int64_t weight_of(const json_t *preference)
{
    enum { MOST_WEIGHT = 100 };

    return clamp_int64(doc_integer(preference, "weight", 0), 0, MOST_WEIGHT);
}

static pod_term_list decode_terms(struct object *pod, struct pod_rules *rules, const json_t *doc,
                                  int64_t sign)
{
    pod_term_list required = { 0 };

    doc_each(item, doc_at(doc, REQUIRED))
        vec_push(&pod->arena, &required, decode_term(pod, item, 0));
    doc_each(item, doc_at(doc, PREFERRED))
        vec_push(&pod->arena, &rules->preferences,
                 decode_term(pod, doc_at(item, "podAffinityTerm"), sign * weight_of(item)));
    return required;
}

static void decode_affinity(struct object *pod, struct pod_rules *rules, const json_t *affinity)
{
    struct arena *arena = &pod->arena;

    rules->node_affinity = terms_decode(arena, doc_at(affinity, "nodeAffinity." REQUIRED));
    doc_each(item, doc_at(affinity, "nodeAffinity." PREFERRED))
        *vec_add(arena, &rules->node_preferences) =
            (struct node_preference){ term_decode(arena, doc_at(item, "preference")),
                                      weight_of(item) };
    rules->affinity = decode_terms(pod, rules, doc_at(affinity, "podAffinity"), 1);
    rules->anti_affinity = decode_terms(pod, rules, doc_at(affinity, "podAntiAffinity"), -1);
}

static struct spread decode_spread(struct object *pod, const json_t *doc)
{
    return (struct spread){
        .pods = pod_selector(pod, doc),
        .topology_key = doc_keep(&pod->arena, doc, "topologyKey"),
        .max_skew = clamp_int64(doc_integer(doc, "maxSkew", 1), 1, INT32_MAX),
        .min_domains = doc_integer(doc, "minDomains", 1),
        .required = !streq(doc_text(doc, "whenUnsatisfiable"), "ScheduleAnyway"),
        .honours_affinity = !streq(doc_text(doc, "nodeAffinityPolicy"), "Ignore"),
        .honours_taints = streq(doc_text(doc, "nodeTaintsPolicy"), "Honor"),
    };
}

static void decode_ports(struct arena *arena, struct pod_rules *rules, const json_t *container)
{
    doc_each(port, doc_at(container, "ports"))
        if (doc_integer(port, "hostPort", 0) > 0)
            *vec_add(arena, &rules->ports) = (struct host_port){
                streq(doc_text(port, "hostIP"), "0.0.0.0") ? "" : doc_keep(arena, port, "hostIP"),
                text_or(doc_keep(arena, port, "protocol"), "TCP"),
                doc_integer(port, "hostPort", 0),
            };
}

static void add_names(struct arena *arena, string_list *names, json_t *items, const char *path)
{
    doc_each(item, items)
        if (*doc_text(item, path))
            vec_push(arena, names, doc_keep(arena, item, path));
}

static struct pod_claim decode_claim(struct arena *arena, const json_t *item, const json_t *status)
{
    const char *name = doc_keep(arena, item, "name");
    const json_t *made = doc_find(doc_at(status, "resourceClaimStatuses"), "name", name);

    return (struct pod_claim){ name, doc_keep(arena, item, "resourceClaimTemplateName"),
                               doc_keep(arena, made ? made : item, "resourceClaimName") };
}

const struct pod_rules *pod_rules_decode(struct object *pod, const json_t *spec,
                                         const json_t *status)
{
    static const struct pod_rules none;
    struct arena *arena = &pod->arena;
    struct pod_rules rules = none;

    if (json_object_get(spec, "affinity"))
        decode_affinity(pod, &rules, json_object_get(spec, "affinity"));
    doc_each(item, json_object_get(spec, "topologySpreadConstraints"))
        vec_push(arena, &rules.spreads, decode_spread(pod, item));
    doc_each(container, json_object_get(spec, "containers"))
        decode_ports(arena, &rules, container);
    doc_each(container, json_object_get(spec, "initContainers"))
        if (streq(doc_text(container, "restartPolicy"), "Always"))
            decode_ports(arena, &rules, container);
    add_names(arena, &rules.volume_claims, json_object_get(spec, "volumes"),
              "persistentVolumeClaim.claimName");
    doc_each(item, json_object_get(spec, "resourceClaims"))
        vec_push(arena, &rules.device_claims, decode_claim(arena, item, status));
    add_names(arena, &rules.gates, json_object_get(spec, "schedulingGates"), "name");
    if (memcmp(&rules, &none, sizeof(rules)) == 0)
        return &none;
    return memcpy(arena_new(arena, struct pod_rules), &rules, sizeof(rules));
}

bool host_ports_clash(const struct host_port *a, const struct host_port *b)
{
    return a->number == b->number && streq(a->protocol, b->protocol) &&
           (!*a->address || !*b->address || streq(a->address, b->address));
}
