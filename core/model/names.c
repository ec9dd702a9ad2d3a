#include "core/model/names.h"

#include "core/base/strings.h"
#include "core/base/utf8.h"

#include <stdlib.h>
#include <sys/random.h>

#define LOWER_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"
#define ALPHANUMERIC LOWER_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LONGEST_LABEL = 63, LONGEST_NAME = 253 };

static bool is_word(const char *text, size_t longest, const char *ends, const char *inner)
{
    size_t length = strlen(text);

    return length > 0 && length <= longest && strspn(text, inner) == length &&
           strchr(ends, *text) && strchr(ends, text[length - 1]);
}

static bool is_dashed(const char *text, size_t longest)
{
    return is_word(text, longest, LOWER_AND_DIGITS, LOWER_AND_DIGITS "-");
}

static bool is_subdomain(const char *text)
{
    return is_word(text, LONGEST_NAME, LOWER_AND_DIGITS, LOWER_AND_DIGITS "-.") &&
           !strstr(text, "..") && !strstr(text, ".-") && !strstr(text, "-.");
}

static bool is_label_name(const char *text)
{
    return is_word(text, LONGEST_LABEL, ALPHANUMERIC, ALPHANUMERIC "-_.");
}

static bool is_label_key(struct arena *arena, const char *text)
{
    const char *slash = strchr(text, '/');

    if (!slash)
        return is_label_name(text);
    return is_subdomain(arena_strndup(arena, text, (size_t)(slash - text))) &&
           is_label_name(slash + 1);
}

#define LABEL_NAME                                                                                 \
    "at most 63 letters, digits, '-', '_' and '.', starting and ending with a letter or digit"
#define DASHED "lower-case letters, digits and inner dashes"

/* What the rule demands, if `name` breaks it. */
static const char *broken_demand(struct arena *arena, enum name_rule rule, const char *name)
{
    switch (rule) {
    case NAME_DNS_LABEL:
        return is_dashed(name, LONGEST_LABEL) ? NULL : "name: use at most 63 " DASHED;
    case NAME_SUBDOMAIN:
        return is_subdomain(name) ? NULL : "name: use at most 253 " DASHED " or dots";
    case NAME_DASHBOARD:
        return is_dashed(name, LONGEST_NAME) ? NULL : "name: use at most 253 " DASHED;
    case NAME_LABEL_KEY:
        return is_label_key(arena, name)
                   ? NULL
                   : "key: use an optional lower-case domain and '/', then " LABEL_NAME;
    case NAME_LABEL_VALUE:
        return !*name || is_label_name(name) ? NULL : "value: use " LABEL_NAME;
    case NAME_DEVICE:
        break;
    }
    if (strchr(name, '/') && is_label_key(arena, arena_printf(arena, "requests.%s", name)) &&
        !strstr(name, "kubernetes.io/") && !starts_with(name, "requests."))
        return NULL;
    return "identifier: a pod can request a device only as lower-case-domain/name, such as "
           "nvidia.com/gpu";
}

const char *name_complaint(struct arena *arena, enum name_rule rule, const char *name)
{
    const char *demand = broken_demand(arena, rule, name);
    size_t shown = utf8_fit(name, 80);

    if (!demand)
        return NULL;
    return arena_printf(arena, "\"%.*s%s\" is not a valid %s", (int)shown, name,
                        name[shown] ? "..." : "", demand);
}

/* What JavaScript's \s matches. */
static bool is_white_space(uint32_t character)
{
    return character == ' ' || (character >= '\t' && character <= '\r') || character == 0xa0 ||
           character == 0x1680 || (character >= 0x2000 && character <= 0x200a) ||
           character == 0x2028 || character == 0x2029 || character == 0x202f ||
           character == 0x205f || character == 0x3000 || character == 0xfeff;
}

const char *name_from_display(struct arena *arena, const char *display_name)
{
    struct buf name = { 0 };
    bool dash = false;

    for (const char *at = lowered(arena, display_name); *at;) {
        uint32_t character = utf8_next(&at);

        dash |= character == '-' || is_white_space(character);
        if (character >= 0x80 || !strchr(LOWER_AND_DIGITS, (int)character))
            continue;
        dash &= name.length > 0;
        if (name.length + dash >= LONGEST_NAME)
            break;
        buf_puts(&name, dash ? "-" : "");
        buf_putc(&name, (char)character);
        dash = false;
    }
    return name.length > 0 ? buf_finish(&name, arena) : name_random(arena, "gen-");
}

const char *name_random(struct arena *arena, const char *prefix)
{
    unsigned char bytes[6];
    char suffix[sizeof(bytes) + 1] = "";

    if (getrandom(bytes, sizeof(bytes), 0) != (ssize_t)sizeof(bytes))
        abort();
    for (size_t i = 0; i < sizeof(bytes); i++)
        suffix[i] = LOWER_AND_DIGITS[bytes[i] % strlen(LOWER_AND_DIGITS)];
    return arena_printf(arena, "%s%s", prefix, suffix);
}
