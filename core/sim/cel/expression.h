/* What the parser, the evaluator and the functions share. */
#pragma once

#include "core/base/map.h"
#include "core/sim/cel/cel.h"

enum value_type {
    VALUE_ERROR, /* this and the next have their reason in `text` */
    VALUE_UNKNOWN,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_STRING,
    VALUE_QUANTITY, /* this and the next are a valid `text` */
    VALUE_SEMVER,
    VALUE_LIST,
    VALUE_OPTIONAL, /* a list of none or one */
    VALUE_DEVICE,
    VALUE_DOMAINS, /* device.attributes or device.capacity */
    VALUE_FIELDS,  /* those of the domain `text` */
};

struct value {
    enum value_type type;
    int64_t number;
    const char *text;
    const struct value *items;
    size_t count;
    const json_t *fields; /* of all domains */
};

enum expression_type {
    EXPRESSION_LITERAL,
    EXPRESSION_VARIABLE,
    EXPRESSION_LIST,
    EXPRESSION_SELECT,
    EXPRESSION_SELECT_OPTIONAL,
    EXPRESSION_HAS,
    EXPRESSION_INDEX,
    EXPRESSION_IN,
    EXPRESSION_AND,
    EXPRESSION_OR,
    EXPRESSION_CONDITION,
    EXPRESSION_BIND,
    EXPRESSION_EXISTS,
    EXPRESSION_ALL,
    EXPRESSION_OR_VALUE,
    EXPRESSION_CALL, /* of a function, a method or an operator that needs all of its operands */
};

struct expression {
    enum expression_type type;
    const char *name; /* of a field or a variable */
    struct value literal;
    const struct function *function;
    VEC(struct expression *) operands; /* a method's receiver first */
    size_t depth;
};

struct cel_program {
    struct arena *arena;
    const struct expression *root; /* NULL if it has a `failure` */
    struct cel_result failure;
    MAP(struct pattern *) patterns; /* NULL for one that cannot be used */
};

struct evaluation {
    struct arena *arena;
    struct cel_program *program;
    const char *driver;
    const json_t *device;
    size_t steps;
    bool panicked; /* the scheduler would give up the whole selector */
};

enum { MOST_OPERANDS = 2 };

struct function {
    const char *name;
    bool is_method;
    size_t operands;
    /* No operand is an error. */
    struct value (*call)(struct evaluation *evaluation, const struct function *function,
                         const struct value *operands);
};

/* functions.c. NULL if there is none. */
const struct function *function_find(const char *name, bool is_method, size_t operands);
/* True, false, or an error where a quantity or a version meets another type. */
struct value values_equal(struct evaluation *evaluation, struct value a, struct value b);
/* Each gives an error for a text that is none. */
struct value quantity_value(struct evaluation *evaluation, const char *text);
struct value semver_value(struct evaluation *evaluation, const char *text);

static inline struct value bool_value(bool truth)
{
    return (struct value){ VALUE_BOOL, truth };
}

static inline struct value int_value(int64_t number)
{
    return (struct value){ VALUE_INT, number };
}

static inline struct value text_value(enum value_type type, const char *text)
{
    return (struct value){ type, .text = text };
}

static inline struct value no_overload(void)
{
    return text_value(VALUE_ERROR, "no such overload");
}

static inline bool is_failure(struct value value)
{
    return value.type == VALUE_ERROR || value.type == VALUE_UNKNOWN;
}

static inline bool is_bool(struct value value, bool truth)
{
    return value.type == VALUE_BOOL && value.number == truth;
}
