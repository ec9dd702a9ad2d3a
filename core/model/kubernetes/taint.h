/* The taints of nodes and flavors. Decoding and parsing copy into the arena. */
#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"

enum effect {
    EFFECT_ANY, /* a toleration without one; the dashboard calls it None */
    EFFECT_NO_SCHEDULE,
    EFFECT_PREFER_NO_SCHEDULE,
    EFFECT_NO_EXECUTE,
    EFFECT_INVALID, /* profiles can store any word */
};

struct taint {
    const char *key, *value;
    enum effect effect;
};

typedef VEC(struct taint) taint_list;

#define TAINT_UNSCHEDULABLE "node.kubernetes.io/unschedulable"

enum effect effect_parse(const char *word);
const char *effect_name(enum effect effect);

taint_list taints_decode(struct arena *arena, const json_t *array);
/* A new reference. */
json_t *taint_encode(const struct taint *taint);
/* Reads KEY[=VALUE][:EFFECT] by Kubernetes' rules. Without an effect it has EFFECT_ANY. */
bool taint_parse(struct arena *arena, const char *text, struct taint *taint, struct error *err);
/* The one with that key and effect, by which a node's taints are unique; or NULL. */
const struct taint *taints_find(const taint_list *taints, const struct taint *wanted);
/* KEY[=VALUE]:EFFECT */
const char *taint_text(struct arena *arena, const struct taint *taint);
string_list taint_texts(struct arena *arena, const taint_list *taints);
/* Whether it keeps new pods off the node, instead of only discouraging them. */
bool taint_repels(const struct taint *taint);

/* Why a controller keeps a node out of service with a taint. */
enum taint_purpose {
    TAINT_LASTING,   /* it does not: the taint is there to be tolerated */
    TAINT_CONDITION, /* Kubernetes set it for a condition or a cordon */
    TAINT_STARTUP,
    TAINT_MAINTENANCE,
    TAINT_REMOVAL,
    TAINT_REPAIR,
};

/* Whether it is a known controller's, which removes it again. It is not to be tolerated. */
bool taint_is_transient(const struct taint *taint);
/* A known controller's purpose; for any other taint, what its words suggest. */
enum taint_purpose taint_purpose(const struct taint *taint);
/* From a Node's document. An empty value and EFFECT_ANY match all. Returns how many there were. */
size_t node_remove_taints(json_t *doc, const struct taint *pattern);
