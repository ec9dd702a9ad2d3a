#include "core/encoding/yaml_scalar.h"

#include "core/base/strings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* `words` has a space on each side of every word. */
static bool is_one_of(const char *text, size_t length, const char *words)
{
    if (length == 0 || length > 5 || strchr(text, ' '))
        return false;
    for (const char *at = words; (at = strstr(at + 1, text));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Steps past a 0x, 0b, 0o or 0 that has digits after it. */
static int read_base(const char **digits)
{
    static const struct {
        const char *prefix;
        int base;
    } bases[] = { { "0x", 16 }, { "0b", 2 }, { "0o", 8 }, { "0", 8 } };

    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        size_t length = strlen(bases[i].prefix);

        if (strncasecmp(*digits, bases[i].prefix, length) == 0 && (*digits)[length]) {
            *digits += length;
            return bases[i].base;
        }
    }
    return 10;
}

static json_t *resolve_integer(const char *text)
{
    const char *digits = text + (*text == '-' || *text == '+');
    int base = read_base(&digits);
    long long value;
    char *end;

    if (!*digits || digits[strspn(digits, DECIMAL_DIGITS "abcdefABCDEF")])
        return NULL;
    errno = 0;
    value = strtoll(digits, &end, base);
    return *end || errno ? NULL : json_integer(*text == '-' ? -value : value);
}

static json_t *resolve_real(const char *text)
{
    char *end;
    double value = strtod(text, &end);

    if (text[strspn(text, "+-.0123456789eE")] || end == text || *end || !isfinite(value))
        return NULL;
    if (fabs(value) < 9e18 && value == trunc(value))
        return json_integer((json_int_t)value);
    return json_real(value);
}

static json_t *resolve_number(const char *text, size_t length)
{
    char bare[64] = "", *out = bare;
    json_t *number;

    if (length >= sizeof(bare) || !strchr("+-.0123456789", *text))
        return NULL;
    for (const char *in = text; *in; in++)
        if (*in != '_' || *text == '.')
            *out++ = *in;
    number = resolve_integer(bare);
    return number ? number : resolve_real(bare);
}

json_t *yaml_resolve(const char *text, size_t length)
{
    json_t *number;

    if (length == 0 || is_one_of(text, length, " ~ null Null NULL "))
        return json_null();
    if (is_one_of(text, length, " y Y yes Yes YES on On ON true True TRUE "))
        return json_true();
    if (is_one_of(text, length, " n N no No NO off Off OFF false False FALSE "))
        return json_false();
    if (is_one_of(text, length,
                  " .inf .Inf .INF +.inf +.Inf +.INF -.inf -.Inf -.INF .nan .NaN .NAN "))
        return NULL;
    number = resolve_number(text, length);
    return number ? number : json_stringn_nocheck(text, length);
}
