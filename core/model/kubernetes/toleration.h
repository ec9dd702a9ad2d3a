/* Tolerations: their stored and typed forms, their rules, and the taints that they match. */
#pragma once

#include "core/base/error.h"
#include "core/model/kubernetes/taint.h"
#include "core/model/problems.h"

enum toleration_operator { OPERATOR_EQUAL, OPERATOR_EXISTS, OPERATOR_INVALID };

struct toleration {
    const char *key, *value;
    int64_t seconds; /* only if `expires` */
    enum toleration_operator match;
    enum effect effect;
    bool expires;
};

typedef VEC(struct toleration) toleration_list;

struct toleration toleration_decode(struct arena *arena, const json_t *doc);
toleration_list tolerations_decode(struct arena *arena, const json_t *array);
/* A new reference, with empty fields left out as the dashboard leaves them out. */
json_t *toleration_encode(const struct toleration *toleration);

/*
 * Reads KEY[=VALUE][:EFFECT[:SECONDS]] into a document that `arena` owns. Only the shape is
 * checked here; NULL if that is wrong.
 */
json_t *toleration_parse(struct arena *arena, const char *text, struct error *err);
/* The form that toleration_parse reads. Words that are not valid are shown as they are. */
const char *toleration_text(struct arena *arena, const json_t *doc);
/* The same for a decoded one. */
const char *toleration_format(struct arena *arena, const struct toleration *toleration);
/* Sets the effect or the seconds from a user's word, where "None" and "forever" clear them. */
void toleration_set_effect(json_t *doc, const char *word);
bool toleration_set_seconds(json_t *doc, const char *word, struct error *err);

/* The rules that decide whether a pod with the list at `path` is accepted. */
void tolerations_check(struct problems *problems, const json_t *doc, const char *path);

bool toleration_equal(const struct toleration *a, const struct toleration *b);
bool tolerations_contain(const toleration_list *list, const struct toleration *toleration);
bool toleration_matches(const struct toleration *toleration, const struct taint *taint);
/* Whether `wide` matches every taint that `narrow` does, for at least as long. */
bool toleration_covers(const struct toleration *wide, const struct toleration *narrow);
/* The first toleration that matches, or NULL. */
const struct toleration *tolerations_find(const toleration_list *list, const struct taint *taint);
/* The first taint that keeps a pod with these tolerations off, or NULL. */
const struct taint *taints_blocking(const taint_list *taints, const toleration_list *tolerations);
/* One that was probably meant for `taint` but misses it by its key, value or effect, or NULL. */
const struct toleration *tolerations_near(const toleration_list *list, const struct taint *taint);
/* The narrowest toleration that matches `taint`; it borrows the taint's strings. */
struct toleration toleration_for(const struct taint *taint);
