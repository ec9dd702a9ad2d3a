#include "core/sim/cel/semver.h"

#define IDENTIFIER DECIMAL_DIGITS "-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_made_of(const char *text, const char *bytes)
{
    return *text && !text[strspn(text, bytes)];
}

static bool has_leading_zero(const char *text)
{
    return is_made_of(text, DECIMAL_DIGITS) && text[0] == '0' && text[1];
}

/* Cuts the text at `mark`, and returns the identifiers after it. */
static string_list cut_identifiers(struct arena *arena, char *text, char mark, bool *valid)
{
    char *at = strchr(text, mark);
    string_list parts = { 0 };

    if (at) {
        *at = '\0';
        parts = strings_split(arena, at + 1, '.');
    }
    vec_each(part, &parts)
        *valid &= is_made_of(*part, IDENTIFIER) && !(mark == '-' && has_leading_zero(*part));
    return parts;
}

bool semver_parse(struct arena *arena, const char *text, struct semver *version)
{
    char *core = arena_strdup(arena, text);
    string_list numbers;
    bool valid = true;

    *version = (struct semver){ 0 };
    cut_identifiers(arena, core, '+', &valid);
    version->pre_release = cut_identifiers(arena, core, '-', &valid);
    numbers = strings_split(arena, core, '.');
    valid &= numbers.count == COUNT_OF(version->numbers);
    for (size_t i = 0; valid && i < numbers.count; i++)
        valid = is_made_of(numbers.items[i], DECIMAL_DIGITS) &&
                !has_leading_zero(numbers.items[i]) &&
                parse_integer(numbers.items[i], &version->numbers[i]);
    return valid;
}

const char *semver_normalized(struct arena *arena, const char *text)
{
    string_list parts = strings_split(arena, text + (*text == 'v'), '.');

    for (size_t i = 0; i < min_size(parts.count, 3); i++)
        while (parts.items[i][0] == '0' && parts.items[i][1] >= '0' && parts.items[i][1] <= '9')
            parts.items[i]++;
    /* A short version has no pre-release. */
    if (parts.count < 3 && strpbrk(text, "+-"))
        return text;
    while (parts.count < 3)
        vec_push(arena, &parts, "0");
    return strings_join(arena, &parts, ".");
}

/* Numbers come before words. */
static int compare_identifiers(const char *a, const char *b)
{
    bool a_counts = is_made_of(a, DECIMAL_DIGITS), b_counts = is_made_of(b, DECIMAL_DIGITS);

    if (a_counts != b_counts)
        return a_counts ? -1 : 1;
    if (a_counts && strlen(a) != strlen(b))
        return strlen(a) < strlen(b) ? -1 : 1;
    return compare_int64(strcmp(a, b), 0);
}

int semver_compare(const struct semver *a, const struct semver *b)
{
    size_t a_parts = a->pre_release.count, b_parts = b->pre_release.count;
    int order = 0;

    for (size_t i = 0; !order && i < COUNT_OF(a->numbers); i++)
        order = compare_int64(a->numbers[i], b->numbers[i]);
    if (!order && (a_parts == 0 || b_parts == 0))
        return (a_parts == 0) - (b_parts == 0);
    for (size_t i = 0; !order && i < min_size(a_parts, b_parts); i++)
        order = compare_identifiers(a->pre_release.items[i], b->pre_release.items[i]);
    return order ? order : compare_int64((int64_t)a_parts, (int64_t)b_parts);
}
