/* Data files that the Makefile compiles into the program. */
#pragma once

#include <stddef.h>

/* Tables of these end with a NULL name. */
struct embedded_file {
    const char *name; /* without folder or extension */
    const char *text;
};
