#include "core/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *granted(void *memory)
{
    if (!memory) {
        fputs("gpuadm: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return granted(calloc(max_size(count, 1), max_size(size, 1)));
}

void *xrealloc(void *memory, size_t size)
{
    return granted(realloc(memory, max_size(size, 1)));
}

char *xstrdup(const char *text)
{
    return granted(strdup(text));
}

void xreplace(char **slot, const char *text)
{
    char *copy = text ? xstrdup(text) : NULL;

    free(*slot);
    *slot = copy;
}
