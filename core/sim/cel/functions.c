/* The functions and operators of selectors. */
#include "core/base/pattern.h"
#include "core/base/quantity.h"
#include "core/base/utf8.h"
#include "core/sim/cel/expression.h"
#include "core/sim/cel/semver.h"

#include <ctype.h>

/* A quantity has at most nine decimals. */
#define NANO ((enum quantity_scale)9)

static int64_t scaled(const char *quantity, enum quantity_scale scale)
{
    int64_t amount = 0;

    quantity_parse(quantity, scale, &amount);
    return amount;
}

struct value quantity_value(struct evaluation *evaluation, const char *text)
{
    int64_t amount;

    evaluation->steps += strlen(text);
    if (!quantity_parse(text, QUANTITY_WHOLE, &amount))
        return text_value(VALUE_ERROR,
                          arena_printf(evaluation->arena, "\"%s\" is not a quantity", text));
    if (amount == INT64_MAX || amount == -INT64_MAX)
        return text_value(VALUE_UNKNOWN, "a quantity beyond 64 bits");
    return text_value(VALUE_QUANTITY, text);
}

struct value semver_value(struct evaluation *evaluation, const char *text)
{
    evaluation->steps += strlen(text);
    if (!semver_parse(evaluation->arena, text, &(struct semver){ 0 }))
        return text_value(VALUE_ERROR, arena_printf(evaluation->arena,
                                                    "\"%s\" is not a version such as 8.0.0", text));
    return text_value(VALUE_SEMVER, text);
}

static struct semver version_of(struct evaluation *evaluation, struct value value)
{
    struct semver version;

    semver_parse(evaluation->arena, value.text, &version);
    return version;
}

/* For two values of one type, up to VALUE_SEMVER. */
static int compare(struct evaluation *evaluation, struct value a, struct value b)
{
    static const enum quantity_scale scales[] = { QUANTITY_WHOLE, QUANTITY_MILLI, NANO };
    struct semver versions[2];
    int order = 0;

    if (a.type == VALUE_BOOL || a.type == VALUE_INT)
        return compare_int64(a.number, b.number);
    evaluation->steps += strlen(a.text);
    if (a.type == VALUE_STRING)
        return compare_int64(strcmp(a.text, b.text), 0);
    if (a.type == VALUE_SEMVER) {
        evaluation->steps += strlen(b.text);
        versions[0] = version_of(evaluation, a);
        versions[1] = version_of(evaluation, b);
        return semver_compare(&versions[0], &versions[1]);
    }
    /* The finer scales overflow sooner, so they only break ties. */
    for (size_t i = 0; !order && i < COUNT_OF(scales); i++)
        order = compare_int64(scaled(a.text, scales[i]), scaled(b.text, scales[i]));
    return order;
}

static bool has_compare_to(struct value value)
{
    return value.type == VALUE_QUANTITY || value.type == VALUE_SEMVER;
}

struct value values_equal(struct evaluation *evaluation, struct value a, struct value b)
{
    if (++evaluation->steps > CEL_MOST_STEPS)
        return text_value(VALUE_UNKNOWN, "too many steps");
    if (a.type != b.type)
        return has_compare_to(a) ? no_overload() : bool_value(false);
    if (a.type < VALUE_LIST)
        return bool_value(compare(evaluation, a, b) == 0);
    if (a.type != VALUE_LIST)
        return text_value(VALUE_UNKNOWN, "a comparison of maps or optional values");
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        struct value equal = a.items[i].type >= VALUE_QUANTITY
                                 ? text_value(VALUE_UNKNOWN, "a comparison of such lists")
                                 : values_equal(evaluation, a.items[i], b.items[i]);

        if (!is_bool(equal, true))
            return equal;
    }
    return bool_value(a.count == b.count);
}

static struct value call_equal(struct evaluation *evaluation, const struct function *function,
                               const struct value *operands)
{
    struct value equal = values_equal(evaluation, operands[0], operands[1]);

    if (streq(function->name, "==") || equal.type == VALUE_UNKNOWN)
        return equal;
    return bool_value(!is_bool(equal, true));
}

static struct value call_order(struct evaluation *evaluation, const struct function *function,
                               const struct value *operands)
{
    int order;

    if (operands[0].type != operands[1].type || operands[0].type > VALUE_STRING)
        return no_overload();
    order = compare(evaluation, operands[0], operands[1]);
    return bool_value(order == 0 ? function->name[1] == '='
                                 : (order < 0) == (function->name[0] == '<'));
}

static struct value call_compare_to(struct evaluation *evaluation, const struct function *function,
                                    const struct value *operands)
{
    int order;

    if (operands[0].type != operands[1].type || !has_compare_to(operands[0]))
        return no_overload();
    order = compare(evaluation, operands[0], operands[1]);
    if (streq(function->name, "compareTo"))
        return int_value(order);
    return bool_value(streq(function->name, "isLessThan") ? order < 0 : order > 0);
}

static struct value arithmetic(char sign, int64_t a, int64_t b)
{
    int64_t result = 0;
    bool overflows;

    if (sign == '+')
        overflows = __builtin_add_overflow(a, b, &result);
    else if (sign == '-')
        overflows = __builtin_sub_overflow(a, b, &result);
    else if (sign == '*')
        overflows = __builtin_mul_overflow(a, b, &result);
    else if (b == 0)
        return text_value(VALUE_ERROR, "division by zero");
    else if (!(overflows = a == INT64_MIN && b == -1))
        result = sign == '/' ? a / b : a % b;
    return overflows ? text_value(VALUE_ERROR, "integer overflow") : int_value(result);
}

static struct value call_arithmetic(struct evaluation *evaluation, const struct function *function,
                                    const struct value *operands)
{
    struct value a = function->operands == 1 ? int_value(0) : operands[0];
    struct value b = operands[function->operands - 1];
    char sign = function->name[0];

    if (a.type == VALUE_INT && b.type == VALUE_INT)
        return arithmetic(sign, a.number, b.number);
    if (sign == '+' && a.type == VALUE_STRING && b.type == VALUE_STRING)
        return text_value(VALUE_STRING, arena_printf(evaluation->arena, "%s%s", a.text, b.text));
    if (sign == '+' && a.type == VALUE_LIST)
        return text_value(VALUE_UNKNOWN, "a sum of lists");
    return no_overload();
}

static struct value call_not(struct evaluation *evaluation, const struct function *function,
                             const struct value *operands)
{
    (void)evaluation, (void)function;
    return operands->type == VALUE_BOOL ? bool_value(!operands->number) : no_overload();
}

static struct value call_has_value(struct evaluation *evaluation, const struct function *function,
                                   const struct value *operands)
{
    (void)evaluation, (void)function;
    return operands->type == VALUE_OPTIONAL ? bool_value(operands->count > 0) : no_overload();
}

static struct value call_size(struct evaluation *evaluation, const struct function *function,
                              const struct value *operands)
{
    int64_t characters = 0;

    (void)evaluation, (void)function;
    if (operands->type == VALUE_LIST)
        return int_value((int64_t)operands->count);
    if (operands->type == VALUE_DOMAINS || operands->type == VALUE_FIELDS)
        return text_value(VALUE_UNKNOWN, "the size of a map");
    if (operands->type != VALUE_STRING)
        return no_overload();
    for (const char *at = operands->text; *at; utf8_next(&at))
        characters++;
    return int_value(characters);
}

static bool all_strings(const struct function *function, const struct value *operands)
{
    return operands[0].type == VALUE_STRING &&
           operands[function->operands - 1].type == VALUE_STRING;
}

static struct value call_search(struct evaluation *evaluation, const struct function *function,
                                const struct value *operands)
{
    (void)evaluation;
    if (!all_strings(function, operands))
        return no_overload();
    if (streq(function->name, "contains"))
        return bool_value(strstr(operands[0].text, operands[1].text) != NULL);
    return bool_value((streq(function->name, "endsWith") ? ends_with : starts_with)(
        operands[0].text, operands[1].text));
}

static struct value call_change_case(struct evaluation *evaluation, const struct function *function,
                                     const struct value *operands)
{
    bool lowers = streq(function->name, "lowerAscii");
    char *text;

    if (!all_strings(function, operands))
        return no_overload();
    text = arena_strdup(evaluation->arena, operands->text);
    for (char *at = text; *at; at++)
        if (isascii(*at))
            *at = (char)(lowers ? tolower(*at) : toupper(*at));
    return text_value(VALUE_STRING, text);
}

static struct value call_split(struct evaluation *evaluation, const struct function *function,
                               const struct value *operands)
{
    const char *at = operands[0].text, *separator = operands[1].text;
    VEC(struct value) parts = { 0 };

    if (!all_strings(function, operands))
        return no_overload();
    while (at && (*at || *separator)) {
        const char *end = *separator ? strstr(at, separator) : at;

        if (!*separator)
            utf8_next(&end);
        vec_push(evaluation->arena, &parts,
                 text_value(VALUE_STRING,
                            end ? arena_strndup(evaluation->arena, at, (size_t)(end - at)) : at));
        at = end ? end + strlen(separator) : NULL;
    }
    return (struct value){ VALUE_LIST, .items = parts.items, .count = parts.count };
}

/* Whether RE2, which the scheduler uses, and PCRE2 read the pattern alike. */
static bool is_common_pattern(const char *at)
{
    for (; *at; at++) {
        size_t digits = strspn(at + 1, DECIMAL_DIGITS ", ");

        if (*at == '\\') {
            if (!*++at || !(ispunct((unsigned char)*at) || strchr(" dDwWsSbBAztn", *at)))
                return false;
            continue;
        }
        if (starts_with(at, "(*") || starts_with(at, "[[.") || starts_with(at, "[[=") ||
            (strchr("*+?}", *at) && at[1] == '+'))
            return false;
        if (starts_with(at, "(?") && !strchr(":)", at[2 + strspn(at + 2, "is")]))
            return false;
        /* RE2 repeats at most 1,000 times, and takes {,2} and {1, 2} as plain text. */
        if (*at == '{' && (at[1] == ',' || digits > 5 || memchr(at + 1, ' ', digits) ||
                           strspn(at + 1, DECIMAL_DIGITS) > 2))
            return false;
    }
    return true;
}

static void free_pattern(void *pattern)
{
    pattern_free(pattern);
}

/* NULL if it cannot be used. */
static struct pattern *pattern_for(struct evaluation *evaluation, const char *source)
{
    enum { STEPS_TO_COMPILE = 100, MOST_KEPT = 256 };
    struct cel_program *program = evaluation->program;
    struct pattern *const *known = map_get(&program->patterns, source), *pattern = NULL;
    bool keeps = program->patterns.count < MOST_KEPT;

    evaluation->steps += STEPS_TO_COMPILE;
    if (known)
        return *known;
    if (is_common_pattern(source))
        pattern =
            pattern_new(arena_printf(evaluation->arena, "(?-i)%s", source), &(struct error){ 0 });
    arena_defer(keeps ? program->arena : evaluation->arena, free_pattern, pattern);
    if (keeps)
        *map_put(program->arena, &program->patterns, arena_strdup(program->arena, source)) =
            pattern;
    return pattern;
}

static struct value call_matches(struct evaluation *evaluation, const struct function *function,
                                 const struct value *operands)
{
    enum pattern_result result = PATTERN_GAVE_UP;
    struct pattern *pattern;

    if (!all_strings(function, operands))
        return no_overload();
    /* The two differ on whether $ matches before a last line end. */
    if ((pattern = pattern_for(evaluation, operands[1].text)) && !ends_with(operands[0].text, "\n"))
        result = pattern_search(pattern, operands[0].text);
    if (result != PATTERN_GAVE_UP)
        return bool_value(result == PATTERN_MATCH);
    return text_value(VALUE_UNKNOWN,
                      arena_printf(evaluation->arena, "the pattern %s", operands[1].text));
}

static struct value call_quantity(struct evaluation *evaluation, const struct function *function,
                                  const struct value *operands)
{
    return all_strings(function, operands) ? quantity_value(evaluation, operands->text)
                                           : no_overload();
}

static struct value call_as_integer(struct evaluation *evaluation, const struct function *function,
                                    const struct value *operands)
{
    /* Kubernetes keeps larger ones, and those written with a fraction, in a form that may fail. */
    static const int64_t most = INT64_C(100000000000000);
    int64_t whole;

    (void)evaluation, (void)function;
    if (operands->type != VALUE_QUANTITY)
        return no_overload();
    whole = scaled(operands->text, QUANTITY_WHOLE);
    if (whole <= most && whole >= -most && whole * 1000 != scaled(operands->text, QUANTITY_MILLI))
        return text_value(VALUE_ERROR, "cannot convert value to integer");
    if (whole > most || whole < -most || strpbrk(operands->text + 1, ".-mun"))
        return text_value(VALUE_UNKNOWN, "asInteger of a quantity that is written so");
    return int_value(whole);
}

static struct value call_semver(struct evaluation *evaluation, const struct function *function,
                                const struct value *operands)
{
    struct value normalize = function->operands == 2 ? operands[1] : bool_value(false);

    if (operands->type != VALUE_STRING || normalize.type != VALUE_BOOL)
        return no_overload();
    return semver_value(evaluation, normalize.number
                                        ? semver_normalized(evaluation->arena, operands->text)
                                        : operands->text);
}

static struct value call_version_part(struct evaluation *evaluation,
                                      const struct function *function, const struct value *operands)
{
    size_t part = streq(function->name, "major") ? 0 : streq(function->name, "minor") ? 1 : 2;

    if (operands->type != VALUE_SEMVER)
        return no_overload();
    return int_value(version_of(evaluation, *operands).numbers[part]);
}

static const struct function functions[] = {
    { "==", false, 2, call_equal },
    { "!=", false, 2, call_equal },
    { "<", false, 2, call_order },
    { "<=", false, 2, call_order },
    { ">", false, 2, call_order },
    { ">=", false, 2, call_order },
    { "+", false, 2, call_arithmetic },
    { "-", false, 2, call_arithmetic },
    { "*", false, 2, call_arithmetic },
    { "/", false, 2, call_arithmetic },
    { "%", false, 2, call_arithmetic },
    { "-", false, 1, call_arithmetic },
    { "!", false, 1, call_not },
    { "hasValue", true, 1, call_has_value },
    { "size", false, 1, call_size },
    { "size", true, 1, call_size },
    { "contains", true, 2, call_search },
    { "startsWith", true, 2, call_search },
    { "endsWith", true, 2, call_search },
    { "lowerAscii", true, 1, call_change_case },
    { "upperAscii", true, 1, call_change_case },
    { "split", true, 2, call_split },
    { "matches", false, 2, call_matches },
    { "matches", true, 2, call_matches },
    { "quantity", false, 1, call_quantity },
    { "asInteger", true, 1, call_as_integer },
    { "semver", false, 1, call_semver },
    { "semver", false, 2, call_semver },
    { "major", true, 1, call_version_part },
    { "minor", true, 1, call_version_part },
    { "patch", true, 1, call_version_part },
    { "compareTo", true, 2, call_compare_to },
    { "isGreaterThan", true, 2, call_compare_to },
    { "isLessThan", true, 2, call_compare_to },
};

const struct function *function_find(const char *name, bool is_method, size_t operands)
{
    for (const struct function *function = functions; function < functions + COUNT_OF(functions);
         function++)
        if (streq(function->name, name) && function->is_method == is_method &&
            function->operands == operands)
            return function;
    return NULL;
}
