/* From the text of a selector to its expression, by recursive descent. */
#include "core/base/utf8.h"
#include "core/sim/cel/expression.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define NAME_BYTES DECIMAL_DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* After the first failure it sees only the end of the text, so every rule comes to an end. */
struct parser {
    struct arena *arena;
    const char *text, *at;
    size_t nesting;
    struct cel_result failure;
};

static void stop(struct parser *parser, enum cel_outcome outcome, const char *why)
{
    if (!parser->failure.why)
        parser->failure = (struct cel_result){ outcome, why };
    parser->at = "";
}

static void unknown(struct parser *parser, const char *what)
{
    stop(parser, CEL_UNKNOWN, what);
}

static void expected(struct parser *parser, const char *what)
{
    if (!parser->failure.why)
        stop(parser, CEL_ERROR,
             arena_printf(parser->arena, "syntax error at character %zu: expected %s",
                          (size_t)(parser->at - parser->text) + 1, what));
}

static void too_deep(struct parser *parser)
{
    unknown(parser, arena_printf(parser->arena, "more than %d levels of nesting", CEL_MOST_DEPTH));
}

static char peek(struct parser *parser)
{
    for (;;) {
        parser->at += strspn(parser->at, " \t\n\r\f");
        if (!starts_with(parser->at, "//"))
            return *parser->at;
        parser->at += strcspn(parser->at, "\n");
    }
}

static bool take(struct parser *parser, const char *token)
{
    size_t length = strlen(token);

    peek(parser);
    if (!starts_with(parser->at, token) ||
        (isalpha((unsigned char)*token) && strspn(parser->at, NAME_BYTES) != length))
        return false;
    parser->at += length;
    return true;
}

static void require(struct parser *parser, const char *token)
{
    if (!take(parser, token))
        expected(parser, token);
}

static const char *take_name(struct parser *parser)
{
    char first = peek(parser);
    size_t length = isdigit((unsigned char)first) ? 0 : strspn(parser->at, NAME_BYTES);
    const char *name = arena_strndup(parser->arena, parser->at, length);

    parser->at += length;
    if (first == '`')
        unknown(parser, "a name in backticks");
    else if (length == 0)
        expected(parser, "a name or a value");
    return name;
}

static void add_operand(struct parser *parser, struct expression *parent,
                        struct expression *operand)
{
    vec_push(parser->arena, &parent->operands, operand);
    parent->depth = max_size(parent->depth, operand->depth + 1);
    if (parent->depth > CEL_MOST_DEPTH)
        too_deep(parser);
}

/* `first` may be NULL. */
static struct expression *node(struct parser *parser, enum expression_type type,
                               struct expression *first)
{
    struct expression *expression = arena_new(parser->arena, struct expression);

    expression->type = type;
    if (first)
        add_operand(parser, expression, first);
    return expression;
}

static struct expression *literal(struct parser *parser, struct value value)
{
    struct expression *expression = node(parser, EXPRESSION_LITERAL, NULL);

    expression->literal = value;
    return expression;
}

static struct expression *parse_number(struct parser *parser, bool negative)
{
    bool hex = starts_with(parser->at, "0x") && isxdigit((unsigned char)parser->at[2]);
    unsigned long long size;
    char *end;

    errno = 0;
    size = strtoull(parser->at, &end, hex ? 16 : 10);
    if (*end && (strchr("eEuU", *end) || (*end == '.' && isdigit((unsigned char)end[1]))))
        unknown(parser, "a number that is not an int");
    else if (errno || size > (unsigned long long)INT64_MAX + negative)
        expected(parser, "a number of 64 bits");
    else
        parser->at = end;
    return literal(parser, int_value((int64_t)(negative ? 0 - size : size)));
}

/* What follows a backslash. */
static void parse_escape(struct parser *parser, struct buf *out)
{
    static const char letters[] = "abfnrtv\\?\"'`", meanings[] = "\a\b\f\n\r\t\v\\?\"'`";
    char first = *parser->at;
    const char *letter = first ? strchr(letters, first) : NULL;
    bool octal = first >= '0' && first <= '3';
    size_t digits = octal ? 3 : first == 'u' ? 4 : first == 'U' ? 8 : 2;
    const char *start = parser->at + !octal;
    unsigned long code;

    if (letter) {
        buf_putc(out, meanings[letter - letters]);
        parser->at++;
        return;
    }
    if (!first || !(octal || strchr("xXuU", first)) ||
        strspn(start, octal ? "01234567" : DECIMAL_DIGITS "abcdefABCDEF") < digits) {
        expected(parser, "an escape such as \\n or \\\\");
        return;
    }
    code = strtoul(arena_strndup(parser->arena, start, digits), NULL, octal ? 8 : 16);
    parser->at = start + digits;
    if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        unknown(parser, "an escape that is no character");
    else
        utf8_put(out, (uint32_t)code);
}

static struct expression *parse_string(struct parser *parser, bool raw)
{
    const char *at = parser->at;
    size_t quotes = at[1] == at[0] && at[2] == at[0] ? 3 : 1;
    struct buf out = { 0 };

    parser->at += quotes;
    while (*parser->at && strncmp(parser->at, at, quotes) != 0 &&
           (quotes == 3 || !strchr("\r\n", *parser->at))) {
        char byte = *parser->at++;

        if (byte == '\\' && !raw)
            parse_escape(parser, &out);
        else
            buf_putc(&out, byte);
    }
    if (*parser->at == *at)
        parser->at += quotes;
    else
        expected(parser, "the closing quote");
    return literal(parser, text_value(VALUE_STRING, buf_finish(&out, parser->arena)));
}

static struct expression *parse_expression(struct parser *parser);

/* Up to the closing bracket. Only a list may end with a comma. */
static void parse_operands(struct parser *parser, struct expression *parent, const char *closing)
{
    if (take(parser, closing))
        return;
    do {
        if (parent->type == EXPRESSION_LIST && parent->operands.count > 0 && peek(parser) == ']')
            break;
        add_operand(parser, parent, parse_expression(parser));
    } while (take(parser, ","));
    require(parser, closing);
}

/* The second operand of such a macro names a variable. */
static bool bind_variable(struct expression *call, enum expression_type type, size_t operands)
{
    if (call->operands.count != operands || call->operands.items[1]->type != EXPRESSION_VARIABLE)
        return false;
    call->type = type;
    call->name = call->operands.items[1]->name;
    return true;
}

/* `receiver` is NULL for a function. */
static struct expression *parse_call(struct parser *parser, struct expression *receiver,
                                     const char *name)
{
    struct expression *call = node(parser, EXPRESSION_CALL, receiver);
    size_t count;

    parse_operands(parser, call, ")");
    count = call->operands.count;
    if (!receiver && streq(name, "has") && count == 1 &&
        call->operands.items[0]->type == EXPRESSION_SELECT) {
        call->operands.items[0]->type = EXPRESSION_HAS;
        return call->operands.items[0];
    }
    if (receiver && streq(name, "bind") && receiver->type == EXPRESSION_VARIABLE &&
        streq(receiver->name, "cel") && bind_variable(call, EXPRESSION_BIND, 4))
        return call;
    if (receiver && (streq(name, "exists") || streq(name, "all")) &&
        bind_variable(call, streq(name, "all") ? EXPRESSION_ALL : EXPRESSION_EXISTS, 3))
        return call;
    if (receiver && streq(name, "orValue") && count == 2)
        call->type = EXPRESSION_OR_VALUE;
    else if (!(call->function = function_find(name, receiver != NULL, count)))
        unknown(parser, arena_printf(parser->arena, "the function %s", name));
    return call;
}

static bool is_quote(char byte)
{
    return byte == '\'' || byte == '"';
}

static struct expression *parse_name(struct parser *parser)
{
    const char *name = take_name(parser);
    struct expression *variable = node(parser, EXPRESSION_VARIABLE, NULL);

    if (is_quote(*parser->at) && (streq(name, "r") || streq(name, "R")))
        return parse_string(parser, true);
    if (is_quote(*parser->at) && !name[strspn(name, "bBrR")])
        unknown(parser, "bytes");
    if (streq(name, "true") || streq(name, "false"))
        return literal(parser, bool_value(streq(name, "true")));
    variable->name = name;
    return take(parser, "(") ? parse_call(parser, NULL, name) : variable;
}

static struct expression *parse_primary(struct parser *parser)
{
    char first = peek(parser);
    struct expression *expression;

    if (isdigit((unsigned char)first))
        return parse_number(parser, false);
    if (take(parser, "-")) {
        peek(parser);
        return parse_number(parser, true);
    }
    if (is_quote(first))
        return parse_string(parser, false);
    if (take(parser, "(")) {
        expression = parse_expression(parser);
        require(parser, ")");
        return expression;
    }
    if (take(parser, "[")) {
        parse_operands(parser, expression = node(parser, EXPRESSION_LIST, NULL), "]");
        return expression;
    }
    if (first == '{' || first == '.' || first == '?')
        unknown(parser, arena_printf(parser->arena, "a value that starts with %c", first));
    return parse_name(parser);
}

static struct expression *parse_member(struct parser *parser)
{
    struct expression *expression = parse_primary(parser);

    for (;;) {
        if (take(parser, ".")) {
            bool optional = take(parser, "?");
            const char *name = take_name(parser);

            if (!optional && take(parser, "(")) {
                expression = parse_call(parser, expression, name);
                continue;
            }
            expression =
                node(parser, optional ? EXPRESSION_SELECT_OPTIONAL : EXPRESSION_SELECT, expression);
            expression->name = name;
        } else if (take(parser, "[")) {
            expression = node(parser, EXPRESSION_INDEX, expression);
            add_operand(parser, expression, parse_expression(parser));
            require(parser, "]");
        } else if (take(parser, "{")) {
            unknown(parser, "a message");
        } else {
            return expression;
        }
    }
}

static bool at_negative_number(const struct parser *parser)
{
    struct parser ahead = *parser;

    return take(&ahead, "-") && isdigit((unsigned char)peek(&ahead));
}

/* CEL drops each pair of these signs, whatever the operand is. */
static struct expression *parse_unary(struct parser *parser)
{
    const char *sign = peek(parser) == '!' ? "!" : "-";
    struct expression *expression;
    bool odd = false;

    while (!at_negative_number(parser) && take(parser, sign))
        odd = !odd;
    if (peek(parser) == '-' && !at_negative_number(parser))
        expected(parser, "a name or a value");
    expression = parse_member(parser);
    if (odd) {
        expression = node(parser, EXPRESSION_CALL, expression);
        expression->function = function_find(sign, false, 1);
    }
    return expression;
}

/* The loosest first, and of two that start alike the longer. */
static const struct binary_operator {
    const char *token;
    int level;
    enum expression_type type;
} operators[] = {
    { "||", 0, EXPRESSION_OR },   { "&&", 1, EXPRESSION_AND },  { "==", 2, EXPRESSION_CALL },
    { "!=", 2, EXPRESSION_CALL }, { "<=", 2, EXPRESSION_CALL }, { ">=", 2, EXPRESSION_CALL },
    { "<", 2, EXPRESSION_CALL },  { ">", 2, EXPRESSION_CALL },  { "in", 2, EXPRESSION_IN },
    { "+", 3, EXPRESSION_CALL },  { "-", 3, EXPRESSION_CALL },  { "*", 4, EXPRESSION_CALL },
    { "/", 4, EXPRESSION_CALL },  { "%", 4, EXPRESSION_CALL },
};

static const struct binary_operator *take_operator(struct parser *parser, int least_level)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].level >= least_level && take(parser, operators[i].token))
            return &operators[i];
    return NULL;
}

static struct expression *parse_binary(struct parser *parser, int least_level)
{
    struct expression *left = parse_unary(parser);
    const struct binary_operator *next;

    while ((next = take_operator(parser, least_level))) {
        /* A long row of alternatives is one level. */
        if (left->type != next->type || next->level > 1)
            left = node(parser, next->type, left);
        left->function = function_find(next->token, false, 2);
        add_operand(parser, left, parse_binary(parser, next->level + 1));
    }
    return left;
}

static struct expression *parse_expression(struct parser *parser)
{
    struct expression *expression;

    if (++parser->nesting > CEL_MOST_DEPTH)
        too_deep(parser);
    expression = parse_binary(parser, 0);
    if (take(parser, "?")) {
        expression = node(parser, EXPRESSION_CONDITION, expression);
        add_operand(parser, expression, parse_binary(parser, 0));
        require(parser, ":");
        add_operand(parser, expression, parse_expression(parser));
    }
    parser->nesting--;
    return expression;
}

struct cel_program *cel_compile(struct arena *arena, const char *text)
{
    struct cel_program *program = arena_new(arena, struct cel_program);
    struct parser parser = { arena, text, text };
    const struct expression *root;

    if (strlen(text) > CEL_MOST_BYTES)
        unknown(&parser, arena_printf(arena, "more than %d bytes", CEL_MOST_BYTES));
    root = parse_expression(&parser);
    if (peek(&parser))
        expected(&parser, "an operator");
    *program = (struct cel_program){ arena, parser.failure.why ? NULL : root, parser.failure };
    return program;
}

const char *cel_syntax_error(const struct cel_program *program)
{
    return program->failure.outcome == CEL_ERROR ? program->failure.why : NULL;
}
