#include "core/model/problems.h"

enum { MOST_ANNOTATION_BYTES = 256 * 1024 };

void problem_add(struct problems *problems, const char *path, const char *format, ...)
{
    struct problem *problem = vec_add(problems->arena, &problems->list);
    va_list arguments;

    va_start(arguments, format);
    *problem = (struct problem){ path, arena_vprintf(problems->arena, format, arguments) };
    va_end(arguments);
}

const char *problem_path(struct problems *problems, const char *parent, const char *field)
{
    return doc_path_join(problems->arena, parent, field);
}

bool check_optional(struct problems *problems, const json_t *doc, const char *path, json_type type)
{
    const json_t *value = doc_at(doc, path);
    bool scalar = json_is_number(value) || json_is_boolean(value);

    if (!value || json_is_null(value))
        return false;
    if (json_typeof(value) == type || (type == JSON_TRUE && json_is_false(value)))
        return true;
    problem_add(problems, path, "must be %s, not %s%s", doc_type_name(&(json_t){ .type = type }),
                doc_type_name(value), type == JSON_STRING && scalar ? "; put it in quotes" : "");
    return false;
}

bool check_required(struct problems *problems, const json_t *doc, const char *path, json_type type)
{
    const json_t *value = doc_at(doc, path);
    bool blank = json_is_string(value) && !*trimmed(problems->arena, json_string_value(value));

    if (value && !json_is_null(value) && !blank)
        return check_optional(problems, doc, path, type);
    problem_add(problems, path, "a value is required");
    return false;
}

void check_keys(struct problems *problems, const json_t *doc, const char *path,
                const char *const *known)
{
    string_list keys = doc_keys(problems->arena, *path ? doc_at(doc, path) : doc);
    string_list allowed = strings_of(problems->arena, known);

    vec_each(key, &keys) {
        const char *hint = did_you_mean(problems->arena, &allowed, *key);

        if (!strings_contain(&allowed, *key))
            problem_add(problems, problem_path(problems, path, *key),
                        "there is no field \"%s\" here%s", *key,
                        *hint ? hint
                              : arena_printf(problems->arena, ", only %s; check the indentation",
                                             strings_phrase(problems->arena, &allowed, 12)));
    }
}

void check_top_level(struct problems *problems, const json_t *doc)
{
    static const char *const keys[] = { "apiVersion", "kind", "metadata", "spec", "status", NULL };

    check_keys(problems, doc, "", keys);
}

static void check_rule(struct problems *problems, const char *path, const char *name,
                       enum name_rule rule)
{
    const char *complaint = name_complaint(problems->arena, rule, name);

    if (complaint)
        problem_add(problems, path, "%s", complaint);
}

void check_name(struct problems *problems, const json_t *doc, const char *path, enum name_rule rule)
{
    if (check_required(problems, doc, path, JSON_STRING))
        check_rule(problems, path, doc_text(doc, path), rule);
}

/* Returns the bytes that the map holds. */
static size_t check_string_map(struct problems *problems, const json_t *doc, const char *path,
                               bool are_labels)
{
    string_list keys = doc_keys(problems->arena, doc_at(doc, path));
    size_t bytes = 0;

    check_optional(problems, doc, path, JSON_OBJECT);
    vec_each(key, &keys) {
        const char *field = problem_path(problems, path, *key);

        check_rule(problems, field, are_labels ? *key : lowered(problems->arena, *key),
                   NAME_LABEL_KEY);
        if (check_optional(problems, doc, field, JSON_STRING) && are_labels)
            check_rule(problems, field, doc_text(doc, field), NAME_LABEL_VALUE);
        bytes += strlen(*key) + strlen(doc_text(doc, field));
    }
    return bytes;
}

void check_metadata(struct problems *problems, const json_t *doc)
{
    check_name(problems, doc, "metadata.name", NAME_SUBDOMAIN);
    if (check_optional(problems, doc, "metadata.namespace", JSON_STRING) &&
        *doc_text(doc, "metadata.namespace"))
        check_rule(problems, "metadata.namespace", doc_text(doc, "metadata.namespace"),
                   NAME_DNS_LABEL);
    check_string_map(problems, doc, "metadata.labels", true);
    if (check_string_map(problems, doc, "metadata.annotations", false) > MOST_ANNOTATION_BYTES)
        problem_add(problems, "metadata.annotations",
                    "hold more than the 256 KiB that Kubernetes allows");
}

void check_selector(struct problems *problems, const json_t *doc, const char *path)
{
    check_string_map(problems, doc, path, true);
}
