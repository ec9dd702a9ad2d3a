#include "core/model/selector.h"
#include "core/model/names.h"

static const char *const match_names[] = {
    "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "?"
};

static void add_value(struct arena *arena, struct selector *selector, const char *key,
                      enum match match, const char *value)
{
    struct requirement *requirement = vec_add(arena, &selector->requirements);

    *requirement = (struct requirement){ key, .match = match };
    vec_push(arena, &requirement->values, value);
}

static void add_expressions(struct arena *arena, struct selector *selector, json_t *expressions,
                            bool on_name)
{
    doc_each(item, expressions) {
        enum match match = MATCH_IN;

        /* The topology terms of a StorageClass have no operator. */
        while (match < MATCH_NEVER &&
               !streq(text_or(doc_text(item, "operator"), "In"), match_names[match]))
            match++;
        *vec_add(arena, &selector->requirements) =
            (struct requirement){ doc_keep(arena, item, "key"), doc_strings(arena, item, "values"),
                                  match, on_name };
    }
}

struct selector selector_decode(struct arena *arena, const json_t *doc)
{
    struct selector selector = { .nothing = !json_is_object(doc) };
    label_map labels = labels_decode(arena, doc_at(doc, "matchLabels"));

    vec_each(label, &labels)
        add_value(arena, &selector, label->key, MATCH_IN, label->value);
    add_expressions(arena, &selector, doc_at(doc, "matchExpressions"), false);
    return selector;
}

static bool parse_requirement(struct arena *arena, const char *text,
                              struct requirement *requirement, struct error *err)
{
    static const struct {
        const char *word;
        enum match match;
    } operators[] = { { "!=", MATCH_NOT_IN },
                      { "==", MATCH_IN },
                      { "=", MATCH_IN },
                      { "notin", MATCH_NOT_IN },
                      { "in", MATCH_IN } };
    bool negated = *text == '!';
    size_t length = strcspn(text + negated, " !=(");
    const char *rest = trimmed(arena, text + negated + length), *complaint;

    *requirement = (struct requirement){ arena_strndup(arena, text + negated, length),
                                         .match = negated ? MATCH_ABSENT : MATCH_EXISTS };
    for (size_t i = 0; *rest && !negated && i < COUNT_OF(operators); i++) {
        const char *value = starts_with(rest, operators[i].word)
                                ? trimmed(arena, rest + strlen(operators[i].word))
                                : NULL;
        bool is_list = !strchr(operators[i].word, '=');

        if (!value || (is_list && (*value != '(' || !ends_with(value, ")"))))
            continue;
        requirement->match = operators[i].match;
        requirement->values = strings_split(
            arena, is_list ? arena_strndup(arena, value + 1, strlen(value) - 2) : value, ',');
        rest = "";
    }
    if (*rest)
        return fail(err, ERROR_INVALID,
                    "\"%s\" is not KEY=VALUE, KEY!=VALUE, KEY, !KEY or KEY in (A,B)", text);
    complaint = name_complaint(arena, NAME_LABEL_KEY, requirement->key);
    vec_each(value, &requirement->values) {
        *value = trimmed(arena, *value);
        complaint = text_or(complaint, name_complaint(arena, NAME_LABEL_VALUE, *value));
    }
    return !complaint || fail(err, ERROR_INVALID, "%s", complaint);
}

bool selector_parse(struct arena *arena, const char *text, struct selector *selector,
                    struct error *err)
{
    *selector = (struct selector){ 0 };
    do {
        size_t length = strcspn(text, ",(");

        if (text[length] == '(') {
            length += strcspn(text + length, ")");
            length += strcspn(text + length, ",");
        }
        if (!parse_requirement(arena, trimmed(arena, arena_strndup(arena, text, length)),
                               vec_add(arena, &selector->requirements), err))
            return false;
        text += length;
    } while (*text++);
    return true;
}

void selector_add_keys(struct arena *arena, struct selector *selector, json_t *keys,
                       const label_map *own, enum match match)
{
    doc_each(item, keys) {
        const char *key = text_or(json_string_value(item), ""), *value = labels_get(own, key);

        if (value)
            add_value(arena, selector, arena_strdup(arena, key), match, value);
    }
}

static bool holds(const struct requirement *requirement, const char *value)
{
    int64_t have, bound;

    switch (requirement->match) {
    case MATCH_IN:
        return value && strings_contain(&requirement->values, value);
    case MATCH_NOT_IN:
        return !value || !strings_contain(&requirement->values, value);
    case MATCH_EXISTS:
        return value != NULL;
    case MATCH_ABSENT:
        return !value;
    case MATCH_GT:
    case MATCH_LT:
        return value && requirement->values.count == 1 && parse_integer(value, &have) &&
               parse_integer(requirement->values.items[0], &bound) &&
               (requirement->match == MATCH_GT ? have > bound : have < bound);
    case MATCH_NEVER:
        break;
    }
    return false;
}

static bool matches(const struct selector *selector, const label_map *labels, const char *name)
{
    vec_each(requirement, &selector->requirements)
        if (!holds(requirement, requirement->on_name ? name : labels_get(labels, requirement->key)))
            return false;
    return !selector->nothing;
}

bool selector_matches_labels(const struct selector *selector, const label_map *labels)
{
    return matches(selector, labels, NULL);
}

bool selector_matches(const struct selector *selector, const struct object *object)
{
    return matches(selector, &object->labels, object->id.name);
}

static const char *requirement_text(struct arena *arena, const struct requirement *requirement)
{
    const char *values = strings_join(arena, &requirement->values, ", ");

    if (requirement->match == MATCH_IN && requirement->values.count == 1)
        return arena_printf(arena, "%s=%s", requirement->key, values);
    return arena_printf(arena, *values ? "%s %s (%s)" : "%s %s%s", requirement->key,
                        match_names[requirement->match], values);
}

const char *selector_text(struct arena *arena, const struct selector *selector)
{
    string_list parts = { 0 };

    vec_each(requirement, &selector->requirements)
        vec_push(arena, &parts, requirement_text(arena, requirement));
    return selector->nothing ? "nothing" : text_or(strings_join(arena, &parts, ", "), "anything");
}

struct selector term_decode(struct arena *arena, const json_t *doc)
{
    struct selector term = { 0 };

    add_expressions(arena, &term, doc_at(doc, "matchExpressions"), false);
    add_expressions(arena, &term, doc_at(doc, "matchLabelExpressions"), false);
    add_expressions(arena, &term, doc_at(doc, "matchFields"), true);
    term.nothing = term.requirements.count == 0;
    return term;
}

term_list terms_decode(struct arena *arena, const json_t *doc)
{
    term_list terms = { 0 };

    doc_each(item, doc_at(doc, "nodeSelectorTerms"))
        vec_push(arena, &terms, term_decode(arena, item));
    return terms;
}

bool terms_match(const term_list *terms, const struct object *node)
{
    vec_each(term, terms)
        if (selector_matches(term, node))
            return true;
    return terms->count == 0;
}

bool terms_exclude_by_name(const term_list *terms, const char *name)
{
    vec_each(term, terms) {
        bool excluded = false;

        vec_each(requirement, &term->requirements)
            excluded |=
                requirement->on_name && requirement->match == MATCH_IN && !holds(requirement, name);
        if (!excluded)
            return false;
    }
    return terms->count > 0;
}

const char *terms_text(struct arena *arena, const term_list *terms)
{
    string_list parts = { 0 };

    vec_each(term, terms)
        vec_push(arena, &parts, selector_text(arena, term));
    return strings_join(arena, &parts, " or ");
}
