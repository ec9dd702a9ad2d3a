/* The search for the devices that satisfy some claims together on one node. */
#pragma once

#include "core/sim/dra/claim_spec.h"

/* How many devices one search may look at. Beyond that, its outcome is in doubt. */
enum { ALLOCATOR_MOST_STEPS = 200 * 1000 };

enum dra_outcome {
    DRA_FITS,
    /* These two rule out every node before any is examined. */
    DRA_CLAIM_MISSING,
    DRA_CLASS_MISSING,
    DRA_NO_DEVICES,
    DRA_CLAIM_FULL, /* it is reserved for as many pods as a claim can be */
    DRA_ELSEWHERE,  /* a claim is allocated, with devices that the node does not reach */
    /* These two, on any one node, leave the pod without a node. */
    DRA_SELECTOR_ERROR,
    DRA_ALLOCATION_ERROR,
};

struct dra_verdict {
    enum dra_outcome outcome;
    const char *why;   /* the error, or the name of what is missing or elsewhere; else NULL */
    const char *doubt; /* what was not modelled; with DRA_FITS it then may or may not fit */
};

struct open_claim {
    const char *name; /* the pod's own for it */
    const struct claim_spec *spec;
};

typedef VEC(struct open_claim) open_claim_list;

struct pick {
    size_t claim;
    const struct alternative *alternative;
    const struct device *device;
};

typedef VEC(struct pick) pick_list;

struct allocation_problem {
    struct spec_reader *reader;
    const struct node_slices *node;
    open_claim_list claims;
    bool idle;                               /* as if no claim had any device */
    const struct device_constraint *ignored; /* or NULL */
};

/*
 * Finds what the scheduler would find first. A device that may suit is taken to suit, so that
 * DRA_NO_DEVICES is certain. `picks` live in `arena`, and the verdict's texts in the reader's.
 */
struct dra_verdict allocate_claims(struct arena *arena, const struct allocation_problem *problem,
                                   pick_list *picks);
/* Whether a request without admin access could have it. */
bool device_is_free(const struct device *device, bool idle);
