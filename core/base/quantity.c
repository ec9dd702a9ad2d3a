#include "core/base/quantity.h"

#include "core/base/strings.h"

#include <inttypes.h>
#include <stdio.h>

__extension__ typedef unsigned __int128 wide;

/* digits * 10^exponent; `inexact` if further digits, not all zero, were dropped. */
struct decimal {
    wide digits;
    int64_t exponent;
    bool inexact;
};

static const char *const binary_suffixes[] = { "", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei" };
static const char *const decimal_suffixes[] = { "n", "u", "m", "", "k", "M", "G", "T", "P", "E" };
enum { NO_DECIMAL_SUFFIX = 3 };

static const char *read_number(const char *text, struct decimal *number)
{
    bool fraction = false;

    for (;; text++) {
        if (*text == '.' && !fraction) {
            fraction = true;
        } else if (*text < '0' || *text > '9') {
            return text;
        } else if (number->digits < UINT64_MAX) {
            number->digits = number->digits * 10 + (unsigned char)(*text - '0');
            number->exponent -= fraction;
        } else {
            number->exponent += !fraction;
            number->inexact |= *text != '0';
        }
    }
}

static bool apply_suffix(const char *suffix, struct decimal *number)
{
    int64_t exponent;

    for (size_t i = 0; i < COUNT_OF(binary_suffixes); i++) {
        if (streq(suffix, binary_suffixes[i])) {
            number->digits <<= 10 * i;
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(decimal_suffixes); i++) {
        if (streq(suffix, decimal_suffixes[i])) {
            number->exponent += 3 * ((int64_t)i - NO_DECIMAL_SUFFIX);
            return true;
        }
    }
    if ((*suffix != 'e' && *suffix != 'E') || !parse_integer(suffix + 1, &exponent))
        return false;
    number->exponent = quantity_add(number->exponent, exponent);
    return true;
}

static int64_t round_up(struct decimal number)
{
    for (; number.exponent < 0 && number.digits > 0; number.exponent++) {
        number.inexact |= number.digits % 10 != 0;
        number.digits /= 10;
    }
    for (; number.exponent > 0 && number.digits > 0 && number.digits < INT64_MAX; number.exponent--)
        number.digits *= 10;
    number.digits += number.inexact;
    return number.digits > INT64_MAX ? INT64_MAX : (int64_t)number.digits;
}

bool quantity_parse(const char *text, enum quantity_scale scale, int64_t *value)
{
    struct decimal number = { .exponent = scale };
    bool negative = *text == '-';

    if (!*text || !apply_suffix(read_number(text + (negative || *text == '+'), &number), &number))
        return false;
    *value = negative ? -round_up(number) : round_up(number);
    return true;
}

bool quantity_from_json(const json_t *json, enum quantity_scale scale, int64_t *value)
{
    char text[40];

    if (json_is_string(json))
        return quantity_parse(json_string_value(json), scale, value);
    if (json_is_integer(json))
        snprintf(text, sizeof(text), "%lld", json_integer_value(json));
    else
        snprintf(text, sizeof(text), "%.15g", json_real_value(json));
    return json_is_number(json) && quantity_parse(text, scale, value);
}

const char *quantity_format_milli(struct arena *arena, int64_t milli)
{
    if (milli % 1000)
        return arena_printf(arena, "%" PRId64 "m", milli);
    return arena_printf(arena, "%" PRId64, milli / 1000);
}

const char *quantity_format_bytes(struct arena *arena, int64_t bytes)
{
    bool binary = bytes % 1024 == 0;
    int64_t step = binary ? 1024 : 1000;
    size_t steps = 0;

    for (; bytes != 0 && bytes % step == 0; steps++)
        bytes /= step;
    return arena_printf(arena, "%" PRId64 "%s", bytes,
                        binary ? binary_suffixes[steps]
                               : decimal_suffixes[NO_DECIMAL_SUFFIX + steps]);
}

const char *quantity_round_bytes(struct arena *arena, int64_t bytes)
{
    double size = (double)bytes;
    size_t steps = 0;

    for (; size >= 1024 || size <= -1024; steps++)
        size /= 1024;
    return arena_printf(arena, size < 999 && size > -999 ? "%.3g%s" : "%.0f%s", size,
                        binary_suffixes[steps]);
}

int64_t quantity_add(int64_t a, int64_t b)
{
    int64_t sum;

    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? -INT64_MAX : INT64_MAX;
    return sum;
}

int64_t quantity_times(int64_t a, int64_t b)
{
    int64_t product;

    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? -INT64_MAX : INT64_MAX;
    return product;
}
