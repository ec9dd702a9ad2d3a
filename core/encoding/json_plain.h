/* Parsing the simplest JSON quickly. */
#pragma once

#include <jansson.h>

/*
 * A short cut past jansson's lexer, which reads a byte at a time and would be half the cost of
 * loading a cluster. It knows only what masked items nearly always are: ASCII without escapes,
 * and small whole numbers. For anything else, errors included, it returns NULL, and jansson
 * decides. A new reference; the text must be followed by a NUL byte.
 */
json_t *json_parse_plain(const char *text, size_t length);
