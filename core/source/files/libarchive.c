#include "core/source/files/libarchive.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define SONAME "libarchive.so.13"

/* Written once. */
static struct libarchive functions;
static struct error failure;

static void find(void *library, const char *name, void *function)
{
    void *address = library ? dlsym(library, name) : NULL;

    if (!address && !failure.code)
        error_set(&failure, ERROR_IO, "", "libarchive is needed to read files: %s", dlerror());
    memcpy(function, &address, sizeof(address));
}

static void load(void)
{
    void *library = dlopen(SONAME, RTLD_NOW);

#define FIND(name) find(library, "archive_" #name, &functions.name);
    LIBARCHIVE_FUNCTIONS(FIND)
}

bool libarchive_load(struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    if (failure.code)
        *err = failure;
    return !failure.code;
}

const struct libarchive *libarchive(void)
{
    return &functions;
}
