#include "core/model/kubernetes/toleration.h"

#include "core/base/buf.h"
#include "core/model/names.h"

static enum toleration_operator operator_parse(const char *word)
{
    if (!*word || streq(word, "Equal"))
        return OPERATOR_EQUAL;
    return streq(word, "Exists") ? OPERATOR_EXISTS : OPERATOR_INVALID;
}

struct toleration toleration_decode(struct arena *arena, const json_t *doc)
{
    const json_t *seconds = json_object_get(doc, "tolerationSeconds");

    return (struct toleration){
        .key = doc_keep(arena, doc, "key"),
        .value = doc_keep(arena, doc, "value"),
        .match = operator_parse(doc_text(doc, "operator")),
        .effect = effect_parse(doc_text(doc, "effect")),
        .expires = json_is_integer(seconds),
        .seconds = json_integer_value(seconds),
    };
}

toleration_list tolerations_decode(struct arena *arena, const json_t *array)
{
    toleration_list list = { 0 };

    vec_reserve(arena, &list, json_array_size(array));
    for (size_t i = 0; i < json_array_size(array); i++)
        vec_push(arena, &list, toleration_decode(arena, json_array_get(array, i)));
    return list;
}

json_t *toleration_encode(const struct toleration *toleration)
{
    json_t *doc = json_pack("{so ss}", "key", doc_string(toleration->key), "operator",
                            toleration->match == OPERATOR_EXISTS ? "Exists" : "Equal");

    if (*toleration->value)
        doc_set(doc, "value", doc_string(toleration->value));
    toleration_set_effect(doc, effect_name(toleration->effect));
    if (toleration->expires)
        doc_set(doc, "tolerationSeconds", json_integer(toleration->seconds));
    return doc;
}

void toleration_set_effect(json_t *doc, const char *word)
{
    doc_set(doc, "effect", *word && strcasecmp(word, "None") != 0 ? doc_string(word) : NULL);
}

bool toleration_set_seconds(json_t *doc, const char *word, struct error *err)
{
    bool forever = !*word || strcasecmp(word, "forever") == 0;
    int64_t seconds = 0;

    if (!forever && (!parse_integer(word, &seconds) || seconds < 0))
        return fail(err, ERROR_INVALID,
                    "\"%s\" is not a number of seconds; use a whole number from 0, or forever",
                    word);
    doc_set(doc, "tolerationSeconds", forever ? NULL : json_integer(seconds));
    return true;
}

json_t *toleration_parse(struct arena *arena, const char *text, struct error *err)
{
    string_list parts = strings_split(arena, text, ':');
    const char *key = parts.items[0], *equals = strchr(key, '=');
    json_t *doc = arena_json(arena, toleration_encode(&(struct toleration){
                                        .key = arena_strndup(arena, key, strcspn(key, "=")),
                                        .value = equals ? equals + 1 : "",
                                        .match = equals ? OPERATOR_EQUAL : OPERATOR_EXISTS,
                                    }));

    if (parts.count > 3 || !*text) {
        error_set(err, ERROR_INVALID, "", "\"%s\" is not KEY[=VALUE][:EFFECT[:SECONDS]]", text);
        return NULL;
    }
    if (parts.count > 1)
        toleration_set_effect(doc, parts.items[1]);
    return parts.count < 3 || toleration_set_seconds(doc, parts.items[2], err) ? doc : NULL;
}

const char *toleration_text(struct arena *arena, const json_t *doc)
{
    struct toleration toleration = toleration_decode(arena, doc);
    struct buf text = { 0 };

    buf_puts(&text, toleration.key);
    if (toleration.match != OPERATOR_EXISTS || *toleration.value)
        buf_printf(&text, "=%s", toleration.value);
    if (toleration.effect != EFFECT_ANY || toleration.expires || text.length == 0)
        buf_printf(&text, ":%s", text_or(doc_text(doc, "effect"), "None"));
    if (toleration.expires)
        buf_printf(&text, ":%lld", (long long)toleration.seconds);
    return buf_finish(&text, arena);
}

const char *toleration_format(struct arena *arena, const struct toleration *toleration)
{
    return toleration_text(arena, arena_json(arena, toleration_encode(toleration)));
}

static void check_words(struct problems *problems, const json_t *item, const char *path)
{
    struct toleration toleration = toleration_decode(problems->arena, item);
    const char *key =
        *toleration.key ? name_complaint(problems->arena, NAME_LABEL_KEY, toleration.key) : NULL;
    const char *value = name_complaint(problems->arena, NAME_LABEL_VALUE, toleration.value);

    if (key)
        problem_add(problems, problem_path(problems, path, "key"), "%s", key);
    if (toleration.match == OPERATOR_INVALID)
        problem_add(problems, problem_path(problems, path, "operator"),
                    "\"%s\" is not an operator; use Equal or Exists", doc_text(item, "operator"));
    if (!*toleration.key && toleration.match == OPERATOR_EQUAL)
        problem_add(
            problems, problem_path(problems, path, "key"),
            "a value is required, unless the operator is Exists, which then matches every taint");
    if (*toleration.value && toleration.match == OPERATOR_EXISTS)
        problem_add(problems, problem_path(problems, path, "value"),
                    "must be empty with the operator Exists; use Equal to match \"%s\"",
                    toleration.value);
    else if (value)
        problem_add(problems, problem_path(problems, path, "value"), "%s", value);
    if (toleration.effect == EFFECT_INVALID)
        problem_add(problems, problem_path(problems, path, "effect"),
                    "\"%s\" is not an effect; use NoSchedule, PreferNoSchedule or NoExecute, or "
                    "none to match all",
                    doc_text(item, "effect"));
    else if (toleration.expires && toleration.effect != EFFECT_NO_EXECUTE)
        problem_add(problems, problem_path(problems, path, "tolerationSeconds"),
                    "seconds need the effect NoExecute; with any other, the pod is refused");
}

void tolerations_check(struct problems *problems, const json_t *doc, const char *path)
{
    static const char *const fields[] = {
        "tolerationSeconds", "key", "operator", "value", "effect", NULL
    };

    check_optional(problems, doc, path, JSON_ARRAY);
    doc_each(item, doc_at(doc, path)) {
        const char *at = arena_printf(problems->arena, "%s[%zu]", path, item_index);
        size_t found = problems->list.count;

        if (!check_required(problems, doc, at, JSON_OBJECT))
            continue;
        check_keys(problems, doc, at, fields);
        for (size_t i = 0; fields[i]; i++)
            check_optional(problems, doc, problem_path(problems, at, fields[i]),
                           i == 0 ? JSON_INTEGER : JSON_STRING);
        if (problems->list.count == found)
            check_words(problems, item, at);
    }
}

bool toleration_equal(const struct toleration *a, const struct toleration *b)
{
    return streq(a->key, b->key) && streq(a->value, b->value) && a->match == b->match &&
           a->effect == b->effect && a->expires == b->expires && a->seconds == b->seconds;
}

bool tolerations_contain(const toleration_list *list, const struct toleration *toleration)
{
    vec_each(listed, list)
        if (toleration_equal(listed, toleration))
            return true;
    return false;
}

bool toleration_matches(const struct toleration *toleration, const struct taint *taint)
{
    if (toleration->effect != EFFECT_ANY && toleration->effect != taint->effect)
        return false;
    if (*toleration->key && !streq(toleration->key, taint->key))
        return false;
    return toleration->match == OPERATOR_EXISTS ||
           (toleration->match == OPERATOR_EQUAL && streq(toleration->value, taint->value));
}

bool toleration_covers(const struct toleration *wide, const struct toleration *narrow)
{
    bool outlasts = wide->effect != EFFECT_NO_EXECUTE || !wide->expires ||
                    (narrow->expires && narrow->seconds <= wide->seconds);

    return outlasts && (wide->match == OPERATOR_EXISTS || narrow->match == OPERATOR_EQUAL) &&
           toleration_matches(wide, &(struct taint){ narrow->key, narrow->value, narrow->effect });
}

const struct toleration *tolerations_find(const toleration_list *list, const struct taint *taint)
{
    vec_each(toleration, list)
        if (toleration_matches(toleration, taint))
            return toleration;
    return NULL;
}

const struct taint *taints_blocking(const taint_list *taints, const toleration_list *tolerations)
{
    vec_each(taint, taints)
        if (taint_repels(taint) && !tolerations_find(tolerations, taint))
            return taint;
    return NULL;
}

const struct toleration *tolerations_near(const toleration_list *list, const struct taint *taint)
{
    vec_each(toleration, list)
        if (streq(toleration->key, taint->key))
            return toleration;
    vec_each(toleration, list)
        if (*toleration->key && is_near_miss(toleration->key, taint->key))
            return toleration;
    return NULL;
}

struct toleration toleration_for(const struct taint *taint)
{
    return (struct toleration){
        .key = taint->key,
        .value = taint->value,
        .match = *taint->value ? OPERATOR_EQUAL : OPERATOR_EXISTS,
        .effect = taint->effect,
    };
}
