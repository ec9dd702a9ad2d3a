#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *err, enum error_code code, const char *field, const char *format, ...)
{
    struct error fresh = { .code = code }; /* the arguments may point into `err` */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof(fresh.message), format, arguments);
    va_end(arguments);
    snprintf(fresh.field, sizeof(fresh.field), "%s", field);
    *err = fresh;
}

void error_prefix(struct error *err, const char *format, ...)
{
    char place[sizeof(err->message) / 2];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(place, sizeof(place), format, arguments);
    va_end(arguments);
    error_set(err, err->code, err->field, "%s%s", place, err->message);
}

void error_append(struct error *err, const char *format, ...)
{
    size_t length = strlen(err->message);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(err->message + length, sizeof(err->message) - length, format, arguments);
    va_end(arguments);
}

const char *error_code_name(enum error_code code)
{
    static const char *const names[] = {
        [ERROR_NONE] = "none",
        [ERROR_USAGE] = "usage",
        [ERROR_INVALID] = "invalid",
        [ERROR_NOT_FOUND] = "not-found",
        [ERROR_NOT_INSTALLED] = "not-installed",
        [ERROR_EXISTS] = "already-exists",
        [ERROR_CONFLICT] = "conflict",
        [ERROR_FORBIDDEN] = "forbidden",
        [ERROR_UNAUTHORIZED] = "unauthorized",
        [ERROR_CONNECTION] = "connection",
        [ERROR_NO_REPLY] = "no-reply",
        [ERROR_SERVER] = "server",
        [ERROR_IO] = "io",
        [ERROR_INTERRUPTED] = "interrupted",
        [ERROR_INCOMPLETE] = "incomplete",
    };

    return names[code];
}
