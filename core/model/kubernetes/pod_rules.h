/* The scheduling constraints that most pods do without. */
#pragma once

#include "core/model/selector.h"

struct node_preference {
    struct selector term;
    int64_t weight;
};

/* A term of pod affinity or anti-affinity. */
struct pod_term {
    struct selector pods, namespace_selector;
    string_list namespaces;
    const char *topology_key;
    int64_t weight; /* of a preferred term; negative for anti-affinity */
};

typedef VEC(struct pod_term) pod_term_list;

struct spread {
    struct selector pods;
    const char *topology_key;
    int64_t max_skew, min_domains;
    bool required, honours_affinity, honours_taints;
    bool implied; /* one of the scheduler's defaults, which counts the pods of the same owner */
};

struct host_port {
    const char *address; /* "" for all */
    const char *protocol;
    int64_t number;
};

/* An item of spec.resourceClaims. Absent texts are "". */
struct pod_claim {
    const char *name;
    const char *template;
    const char *claim; /* that it names, or that its status says was made from the template */
};

struct pod_rules {
    term_list node_affinity;
    VEC(struct node_preference) node_preferences;
    pod_term_list affinity, anti_affinity, preferences;
    VEC(struct spread) spreads;
    VEC(struct host_port) ports;
    string_list volume_claims, gates;
    VEC(struct pod_claim) device_claims;
};

/* Lives in the arena of `pod`, whose metadata must be decoded already. */
const struct pod_rules *pod_rules_decode(struct object *pod, const json_t *spec,
                                         const json_t *status) __attribute__((returns_nonnull));
bool host_ports_clash(const struct host_port *a, const struct host_port *b);
