/* Versions by SemVer 2. */
#pragma once

#include "core/base/strings.h"

struct semver {
    int64_t numbers[3];
    string_list pre_release;
};

/* False if it is no version. */
bool semver_parse(struct arena *arena, const char *text, struct semver *version);
/* Without a leading v and leading zeros, and with three numbers, as semver(text, true) reads it. */
const char *semver_normalized(struct arena *arena, const char *text);
/* -1, 0 or 1, by precedence. */
int semver_compare(const struct semver *a, const struct semver *b);
