/* A failure is a sentence handed upwards; only the top decides how to show it. */
#pragma once

#include "core/base/alloc.h"

#include <stdbool.h>

enum error_code {
    ERROR_NONE,
    ERROR_USAGE,   /* the command line is wrong */
    ERROR_INVALID, /* a value or a file is wrong */
    ERROR_NOT_FOUND,
    ERROR_NOT_INSTALLED, /* the cluster does not serve the kind */
    ERROR_EXISTS,
    ERROR_CONFLICT,
    ERROR_FORBIDDEN,
    ERROR_UNAUTHORIZED,
    ERROR_CONNECTION, /* the request never reached the server */
    ERROR_NO_REPLY,   /* the request was sent, so it may have taken effect */
    ERROR_SERVER,
    ERROR_IO,
    ERROR_INTERRUPTED,
    ERROR_INCOMPLETE, /* a plan failed and some of it remains, or may */
};

/* Owns nothing: it can be copied, and dropped without ceremony. */
struct error {
    enum error_code code;
    char field[160]; /* a path such as spec.tolerations[0].key, a --flag, or empty */
    char message[1600];
};

void error_set(struct error *err, enum error_code code, const char *field, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Puts the place, such as "file:3: ", before the message. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_append(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
const char *error_code_name(enum error_code code);

static inline bool failed(void)
{
    return false;
}

/* Each sets `err` and yields false, for `return fail(...)`. */
#define fail(err, code, ...) (error_set(err, code, "", __VA_ARGS__), failed())
#define fail_field(err, field, ...) (error_set(err, ERROR_INVALID, field, __VA_ARGS__), failed())
#define fail_at(err, ...) (error_prefix(err, __VA_ARGS__), failed())
