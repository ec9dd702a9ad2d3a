#include "core/base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

/* The default limit lets ^(a+)+$ run for a fifth of a second on a single line. */
enum { BASE_STEPS = 20000, STEPS_PER_BYTE = 100 };

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

struct pattern *pattern_new(const char *source, struct error *err)
{
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                                     PCRE2_CASELESS | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &problem,
                                     &offset, NULL);
    struct pattern *pattern;

    if (!code) {
        PCRE2_UCHAR reason[160];

        pcre2_get_error_message(problem, reason, sizeof(reason));
        error_set(err, ERROR_INVALID, "", "bad pattern at character %zu: %s", offset,
                  (char *)reason);
        return NULL;
    }
    pattern = xcalloc(1, sizeof(*pattern));
    *pattern = (struct pattern){ code, pcre2_match_data_create(1, NULL),
                                 pcre2_match_context_create(NULL) };
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

enum pattern_result pattern_search(struct pattern *pattern, const char *text)
{
    size_t length = strlen(text);
    uint64_t steps = BASE_STEPS + STEPS_PER_BYTE * (uint64_t)length;
    int result;

    pcre2_set_match_limit(pattern->limits, steps < UINT32_MAX ? (uint32_t)steps : UINT32_MAX);
    result =
        pcre2_match(pattern->code, (PCRE2_SPTR)text, length, 0, 0, pattern->match, pattern->limits);
    if (result >= 0)
        return PATTERN_MATCH;
    return result == PCRE2_ERROR_NOMATCH ? PATTERN_NO_MATCH : PATTERN_GAVE_UP;
}

bool pattern_matches(struct pattern *pattern, const char *text)
{
    return pattern_search(pattern, text) == PATTERN_MATCH;
}
