/* From a field path back to its line, for error messages. */
#pragma once

#include <stddef.h>

/*
 * The line of the field `path` (see doc.h) in the object that starts on `first_line` of YAML or
 * JSON text. For a field that is not there, the line of its nearest parent that is.
 */
size_t yaml_locate(const char *text, size_t first_line, const char *path);
