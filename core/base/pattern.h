/* PCRE2 patterns typed by users: case-blind, safe on any bytes, and quick to give up. */
#pragma once

#include "core/base/error.h"

struct pattern;

/* NULL on a bad pattern. The caller frees it with pattern_free, which accepts NULL. */
struct pattern *pattern_new(const char *source, struct error *err);
void pattern_free(struct pattern *pattern);

enum pattern_result { PATTERN_NO_MATCH, PATTERN_MATCH, PATTERN_GAVE_UP };

/* Gives up after a number of steps in proportion to the text's length. */
enum pattern_result pattern_search(struct pattern *pattern, const char *text);
/* False if it gave up. */
bool pattern_matches(struct pattern *pattern, const char *text);
