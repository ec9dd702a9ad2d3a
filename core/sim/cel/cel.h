/* The part of CEL that device selectors are written in. docs/dra.md lists it. */
#pragma once

#include "core/encoding/doc.h"

/* Beyond any of these the outcome is CEL_UNKNOWN. The API server has the same limit on size. */
enum { CEL_MOST_BYTES = 10 * 1024, CEL_MOST_DEPTH = 200, CEL_MOST_STEPS = 100 * 1000 };

enum cel_outcome {
    CEL_FALSE,
    CEL_TRUE,
    CEL_ERROR,   /* the scheduler would get an error too */
    CEL_UNKNOWN, /* it may be valid CEL, but gpuadm cannot evaluate it */
};

struct cel_result {
    enum cel_outcome outcome;
    const char *why; /* the error, or what is not known; else NULL */
};

/* Never fails: a text that cannot be compiled gives that outcome for every device. */
struct cel_program *cel_compile(struct arena *arena, const char *text)
    __attribute__((returns_nonnull));
/* Why it is not CEL at all; or NULL. */
const char *cel_syntax_error(const struct cel_program *program);
/* `device` has the attributes and the capacity, as in a ResourceSlice. `why` lives in `arena`. */
struct cel_result cel_evaluate(struct arena *arena, struct cel_program *program, const char *driver,
                               const json_t *device);
