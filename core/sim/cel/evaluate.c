/* The value of an expression for one device. Errors are values, which most operators pass on. */
#include "core/sim/cel/expression.h"

struct variable {
    const char *name;
    struct value value;
    const struct variable *outer;
};

static struct value evaluate(struct evaluation *evaluation, const struct expression *expression,
                             const struct variable *scope);

static struct value operand(struct evaluation *evaluation, const struct expression *expression,
                            size_t index, const struct variable *scope)
{
    return evaluate(evaluation, expression->operands.items[index], scope);
}

static struct value failure(struct evaluation *evaluation, enum value_type type, const char *lead,
                            const char *name)
{
    evaluation->steps += strlen(name);
    return text_value(type, arena_printf(evaluation->arena, "%s%s", lead, name));
}

static struct value look_up(struct evaluation *evaluation, const char *name,
                            const struct variable *scope)
{
    for (; scope; scope = scope->outer)
        if (streq(scope->name, name))
            return scope->value;
    return failure(evaluation, VALUE_UNKNOWN, "the name ", name);
}

/* A name without a domain is in the driver's. NULL if there is no such field. */
static const json_t *field_of(struct evaluation *evaluation, struct value map, const char *name)
{
    const json_t *bare = streq(map.text, evaluation->driver) && !strchr(name, '/')
                             ? json_object_get(map.fields, name)
                             : NULL;

    if (bare)
        return bare;
    evaluation->steps += (strlen(map.text) + strlen(name)) / 16;
    return json_object_get(map.fields, arena_printf(evaluation->arena, "%s/%s", map.text, name));
}

static bool has_domain(struct evaluation *evaluation, struct value domains, const char *domain)
{
    const char *key;
    json_t *field;

    json_object_foreach(doc_for_walking(domains.fields), key, field) {
        const char *slash = strchr(key, '/');

        evaluation->steps++;
        if (slash ? starts_with(key, domain) && key + strlen(domain) == slash
                  : streq(domain, evaluation->driver))
            return true;
    }
    return false;
}

static struct value field_value(struct evaluation *evaluation, const json_t *field)
{
    const json_t *value;

    if (json_is_string(value = json_object_get(field, "string")))
        return text_value(VALUE_STRING, json_string_value(value));
    if (json_is_integer(value = json_object_get(field, "int")))
        return int_value(json_integer_value(value));
    if (json_is_boolean(value = json_object_get(field, "bool")))
        return bool_value(json_is_true(value));
    if (json_is_string(value = json_object_get(field, "version")))
        return semver_value(evaluation, json_string_value(value));
    if (json_is_string(value = json_object_get(field, "value")))
        return quantity_value(evaluation, json_string_value(value));
    if (json_is_number(value))
        return quantity_value(evaluation, doc_dump(evaluation->arena, value));
    return text_value(VALUE_UNKNOWN, "an attribute of another type");
}

static struct value select_field(struct evaluation *evaluation, struct value map, const char *name)
{
    const json_t *field;

    switch (map.type) {
    case VALUE_DEVICE:
        if (streq(name, "driver"))
            return text_value(VALUE_STRING, evaluation->driver);
        if (streq(name, "attributes") || streq(name, "capacity"))
            return (struct value){ VALUE_DOMAINS,
                                   .fields = json_object_get(evaluation->device, name) };
        return failure(evaluation, VALUE_UNKNOWN, "the field device.", name);
    case VALUE_DOMAINS:
        return (struct value){ VALUE_FIELDS, .text = name, .fields = map.fields };
    case VALUE_FIELDS:
        field = field_of(evaluation, map, name);
        return field ? field_value(evaluation, field)
                     : failure(evaluation, VALUE_ERROR, "no such key: ", name);
    case VALUE_OPTIONAL:
        return text_value(VALUE_UNKNOWN, "a field of an optional value");
    default:
        return is_failure(map) ? map : failure(evaluation, VALUE_ERROR, "no such key: ", name);
    }
}

/* has(map.name), and map.?name. */
static struct value test_field(struct evaluation *evaluation, const struct expression *expression,
                               struct value map)
{
    const json_t *field;
    struct value *item;

    if (map.type != VALUE_FIELDS)
        return is_failure(map) ? map
                               : text_value(VALUE_UNKNOWN, "a test for a field outside a domain");
    field = field_of(evaluation, map, expression->name);
    if (expression->type == EXPRESSION_HAS)
        return bool_value(field != NULL);
    if (!field)
        return (struct value){ VALUE_OPTIONAL };
    *(item = arena_new(evaluation->arena, struct value)) = field_value(evaluation, field);
    return is_failure(*item) ? *item : (struct value){ VALUE_OPTIONAL, .items = item, .count = 1 };
}

static struct value index_into(struct evaluation *evaluation, struct value whole, struct value key)
{
    if (is_failure(whole) || is_failure(key))
        return is_failure(whole) ? whole : key;
    if (whole.type == VALUE_LIST && key.type == VALUE_INT)
        return key.number >= 0 && (size_t)key.number < whole.count
                   ? whole.items[key.number]
                   : text_value(VALUE_ERROR, "index out of bounds");
    if (key.type == VALUE_STRING && whole.type != VALUE_DEVICE)
        return select_field(evaluation, whole, key.text);
    return text_value(VALUE_UNKNOWN, "an index of that type");
}

static bool is_list_of_literals(const struct expression *list)
{
    vec_each(item, &list->operands)
        if ((*item)->type != EXPRESSION_LITERAL)
            return false;
    return list->type == EXPRESSION_LIST;
}

static struct value evaluate_in(struct evaluation *evaluation, const struct expression *expression,
                                const struct variable *scope)
{
    struct value item = operand(evaluation, expression, 0, scope);
    struct value whole = operand(evaluation, expression, 1, scope);

    /* The scheduler makes a hash set of such a list, and a version has no hash. */
    if (is_list_of_literals(expression->operands.items[1]) && whole.type == VALUE_LIST) {
        if (whole.count == 0)
            return bool_value(false);
        evaluation->panicked |= item.type == VALUE_SEMVER;
    }
    if (is_failure(item) || is_failure(whole))
        return is_failure(item) ? item : whole;
    if (whole.type == VALUE_DOMAINS)
        return bool_value(item.type == VALUE_STRING && has_domain(evaluation, whole, item.text));
    if (whole.type == VALUE_FIELDS)
        return bool_value(item.type == VALUE_STRING && field_of(evaluation, whole, item.text));
    if (whole.type != VALUE_LIST)
        return no_overload();
    for (size_t i = 0; i < whole.count; i++) {
        struct value equal = values_equal(evaluation, item, whole.items[i]);

        if (is_bool(equal, true) || equal.type == VALUE_UNKNOWN)
            return equal;
    }
    return bool_value(false);
}

/* One more operand of || (`decisive` is true) or &&. True once that settles it, errors or not. */
static bool combine(struct value *sum, struct value next, bool decisive)
{
    if (next.type != VALUE_BOOL && !is_failure(next))
        next = no_overload();
    if (is_bool(next, decisive) || next.type == VALUE_UNKNOWN || !is_failure(*sum))
        *sum = next;
    return is_bool(next, decisive);
}

static struct value evaluate_logic(struct evaluation *evaluation,
                                   const struct expression *expression,
                                   const struct variable *scope)
{
    bool decisive = expression->type == EXPRESSION_OR;
    struct value sum = bool_value(!decisive);

    vec_each(next, &expression->operands)
        if (combine(&sum, evaluate(evaluation, *next, scope), decisive))
            break;
    return sum;
}

static struct value evaluate_quantifier(struct evaluation *evaluation,
                                        const struct expression *expression,
                                        const struct variable *scope)
{
    struct value list = operand(evaluation, expression, 0, scope);
    bool decisive = expression->type == EXPRESSION_EXISTS;
    struct value sum = bool_value(!decisive);

    if (list.type == VALUE_DOMAINS || list.type == VALUE_FIELDS)
        return text_value(VALUE_UNKNOWN, "a macro over a map");
    if (list.type != VALUE_LIST)
        return is_failure(list) ? list : no_overload();
    for (size_t i = 0; i < list.count; i++) {
        struct variable item = { expression->name, list.items[i], scope };

        if (combine(&sum, operand(evaluation, expression, 2, &item), decisive))
            break;
    }
    return sum;
}

static struct value evaluate_bind(struct evaluation *evaluation,
                                  const struct expression *expression, const struct variable *scope)
{
    bool panicked = evaluation->panicked;
    struct variable bound = { expression->name, operand(evaluation, expression, 2, scope), scope };

    /* The scheduler works the value out only if it is used. */
    if (evaluation->panicked != panicked)
        bound.value = text_value(VALUE_UNKNOWN, "a version that is sought in a list of literals");
    evaluation->panicked = panicked;
    return operand(evaluation, expression, 3, &bound);
}

/* A list, or the result of a call. */
static struct value evaluate_strict(struct evaluation *evaluation,
                                    const struct expression *expression,
                                    const struct variable *scope)
{
    size_t count = expression->operands.count;
    bool is_list = expression->type == EXPRESSION_LIST;
    struct value few[MOST_OPERANDS];
    struct value *values = is_list ? arena_alloc(evaluation->arena, count, sizeof(*values)) : few;

    evaluation->steps += count;
    for (size_t i = 0; i < count; i++)
        values[i] = operand(evaluation, expression, i, scope);
    for (size_t i = 0; i < count; i++) {
        if (is_failure(values[i]))
            return values[i];
        if (!is_list && values[i].text)
            evaluation->steps += strlen(values[i].text);
    }
    return is_list ? (struct value){ VALUE_LIST, .items = values, .count = count }
                   : expression->function->call(evaluation, expression->function, values);
}

static struct value evaluate(struct evaluation *evaluation, const struct expression *expression,
                             const struct variable *scope)
{
    struct value first;

    if (++evaluation->steps > CEL_MOST_STEPS)
        return text_value(VALUE_UNKNOWN, "too many steps");
    switch (expression->type) {
    case EXPRESSION_LITERAL:
        return expression->literal;
    case EXPRESSION_VARIABLE:
        return look_up(evaluation, expression->name, scope);
    case EXPRESSION_SELECT:
        return select_field(evaluation, operand(evaluation, expression, 0, scope),
                            expression->name);
    case EXPRESSION_SELECT_OPTIONAL:
    case EXPRESSION_HAS:
        return test_field(evaluation, expression, operand(evaluation, expression, 0, scope));
    case EXPRESSION_INDEX:
        first = operand(evaluation, expression, 0, scope);
        return index_into(evaluation, first, operand(evaluation, expression, 1, scope));
    case EXPRESSION_IN:
        return evaluate_in(evaluation, expression, scope);
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        return evaluate_logic(evaluation, expression, scope);
    case EXPRESSION_CONDITION:
        first = operand(evaluation, expression, 0, scope);
        if (first.type != VALUE_BOOL)
            return is_failure(first) ? first : no_overload();
        return operand(evaluation, expression, first.number ? 1 : 2, scope);
    case EXPRESSION_BIND:
        return evaluate_bind(evaluation, expression, scope);
    case EXPRESSION_EXISTS:
    case EXPRESSION_ALL:
        return evaluate_quantifier(evaluation, expression, scope);
    case EXPRESSION_OR_VALUE:
        first = operand(evaluation, expression, 0, scope);
        if (first.type != VALUE_OPTIONAL)
            return is_failure(first) ? first
                                     : text_value(VALUE_UNKNOWN, "orValue of a plain value");
        return first.count ? first.items[0] : operand(evaluation, expression, 1, scope);
    case EXPRESSION_LIST:
    case EXPRESSION_CALL:
        break;
    }
    return evaluate_strict(evaluation, expression, scope);
}

struct cel_result cel_evaluate(struct arena *arena, struct cel_program *program, const char *driver,
                               const json_t *device)
{
    struct arena scratch = { 0 };
    struct evaluation evaluation = { &scratch, program, driver, device };
    struct cel_result result = { CEL_ERROR, "the result is not true or false" };
    struct value value;

    if (!program->root)
        return program->failure;
    value = evaluate(&evaluation, program->root, &(struct variable){ "device", { VALUE_DEVICE } });
    if (evaluation.steps > CEL_MOST_STEPS)
        result = (struct cel_result){ CEL_UNKNOWN,
                                      arena_printf(arena, "more than %d steps", CEL_MOST_STEPS) };
    else if (evaluation.panicked)
        result.why = "a version cannot be sought in a list of literals";
    else if (is_failure(value))
        result = (struct cel_result){ value.type == VALUE_ERROR ? CEL_ERROR : CEL_UNKNOWN,
                                      arena_strdup(arena, value.text) };
    else if (value.type == VALUE_BOOL)
        result = (struct cel_result){ value.number ? CEL_TRUE : CEL_FALSE };
    arena_release(&scratch);
    return result;
}
