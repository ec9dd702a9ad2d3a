/* What a ResourceClaim asks for, and which devices suit that. */
#pragma once

#include "core/model/problems.h"
#include "core/sim/cel/cel.h"
#include "core/sim/dra/slices.h"

/* A claim's allocation holds no more. */
enum { CLAIM_MOST_DEVICES = 32 };

struct device_selector {
    const char *expression;
    struct cel_program *program;
    bool of_class;
    size_t number; /* in the class or the request, from 0 as the scheduler counts */
};

/* A request, or one of its alternatives. */
struct alternative {
    const char *name, *request; /* the name is REQUEST/ALTERNATIVE for one of several */
    const char *class;
    VEC(struct device_selector) selectors; /* the class's first */
    int64_t count;
    bool wants_all, admin_access;
    struct alternative *listed_as; /* whose selectors say what all devices are; mostly itself */
    const char *doubt;             /* why no device is known to suit it, or NULL */
    struct suitability *known;     /* by device */
    const char *driver;            /* of the devices that it is after; NULL until that is needed */
};

struct device_request {
    VEC(struct alternative) alternatives; /* at least one */
};

struct device_constraint {
    const char *attribute;
    string_list requests; /* empty for all */
};

struct claim_spec {
    size_t id; /* equal for claims that ask for the same */
    const json_t *doc;
    VEC(struct device_request) requests;
    VEC(struct device_constraint) constraints;
    bool falls_back_on_all;              /* an alternative after the first asks for all devices */
    const struct alternative *classless; /* the first whose class does not exist, or NULL */
    const char *doubt;                   /* what it has that is not modelled, or NULL */
};

/* Set the first four fields, and zero the rest. It borrows from the cluster. */
struct spec_reader {
    struct arena *arena;
    const struct cluster *cluster;
    const struct slice_index *slices;
    const char *classes_unknown; /* why a class that is not there may yet exist; or NULL */
    MAP(struct claim_spec *) specs;
    MAP(struct cel_program *) programs;
};

/* Of a claim or a template. */
const struct claim_spec *claim_spec_of(struct spec_reader *reader, const struct object *object);

struct suitability {
    uint32_t selector; /* that decided, unless the outcome is CEL_TRUE; or past the last */
    uint8_t outcome;   /* an enum cel_outcome */
    bool known;
};

struct suitability device_suits(struct spec_reader *reader, struct alternative *alternative,
                                const struct device *device);
/* For CEL_ERROR and CEL_UNKNOWN: which selector gave what. */
const char *suitability_why(struct spec_reader *reader, struct alternative *alternative,
                            const struct device *device);
/* "selector #0 of class a", or "selector #1 of request b". */
const char *selector_title(struct arena *arena, const struct alternative *alternative,
                           const struct device_selector *selector);
bool constraint_binds(const struct device_constraint *constraint,
                      const struct alternative *alternative);

/* The faults for which an API server would refuse what we read of a claim, a template or a class.
 */
void device_object_check(const json_t *doc, struct problems *problems);
