/* Label selectors, and the terms of node affinity. Decoding copies into the arena. */
#pragma once

#include "core/base/error.h"
#include "core/model/object.h"

enum match { MATCH_IN, MATCH_NOT_IN, MATCH_EXISTS, MATCH_ABSENT, MATCH_GT, MATCH_LT, MATCH_NEVER };

struct requirement {
    const char *key;
    string_list values;
    enum match match;
    bool on_name; /* about the object's name instead of a label */
};

/* All requirements must hold, so a zeroed selector matches everything. */
struct selector {
    VEC(struct requirement) requirements;
    bool nothing; /* an absent selector, or an empty node term */
};

/* Alternatives. An empty list sets no condition. */
typedef VEC(struct selector) term_list;

/* {matchLabels, matchExpressions} */
struct selector selector_decode(struct arena *arena, const json_t *doc);
/* As kubectl's -l takes it: a=b, a!=b, a, !a, a in (b,c) and a notin (b,c), joined by commas. */
bool selector_parse(struct arena *arena, const char *text, struct selector *selector,
                    struct error *err);
/* Adds that each of `keys` must, or must not, have the value that it has in `own`. */
void selector_add_keys(struct arena *arena, struct selector *selector, json_t *keys,
                       const label_map *own, enum match match);
bool selector_matches_labels(const struct selector *selector, const label_map *labels);
bool selector_matches(const struct selector *selector, const struct object *object);
const char *selector_text(struct arena *arena, const struct selector *selector);

/* {matchExpressions, matchFields} */
struct selector term_decode(struct arena *arena, const json_t *doc);
/* {nodeSelectorTerms} */
term_list terms_decode(struct arena *arena, const json_t *doc);
bool terms_match(const term_list *terms, const struct object *node);
/* Whether every term lists its nodes by name, and none lists this one. */
bool terms_exclude_by_name(const term_list *terms, const char *name);
const char *terms_text(struct arena *arena, const term_list *terms);
