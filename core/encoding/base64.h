/* Base64 with the standard alphabet, as kubeconfigs and YAML use it. */
#pragma once

#include "core/base/buf.h"

#include <stdbool.h>

/* Appends the decoded bytes; white space is skipped. False if `text` is not base64. */
bool base64_decode(struct buf *out, const char *text);
void base64_encode(struct buf *out, const char *bytes, size_t length);
