/* The types of plain YAML scalars, which libyaml leaves to its caller. */
#pragma once

#include <jansson.h>

/*
 * What kubectl makes of an unquoted scalar: YAML 1.1's booleans, octal and underscores, with
 * dates left as text. A new reference; NULL for .inf and .nan, which JSON cannot hold.
 */
json_t *yaml_resolve(const char *text, size_t length);
