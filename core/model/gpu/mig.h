/* The cards that MIG can split, and their profiles. */
#pragma once

#include <stdint.h>

struct mig_profile {
    const char *name; /* "1g.10gb"; NULL ends a card's list */
    int slices;       /* of compute */
    int slots;        /* of memory */
};

struct mig_card {
    const char *name;
    const char *words[2]; /* that its product name holds; the second may be NULL */
    int slices, slots;
    struct mig_profile profiles[7]; /* the smallest first */
};

/* NULL for a card that is not known to have MIG. Words may be joined by spaces or dashes. */
const struct mig_card *mig_card_of(const char *product);
/* A profile's share of its card's compute; 1 if the text names no profile. */
double mig_share(const char *profile, const char *product);
/* The memory that a profile's name promises, in bytes; 0 if the text names no profile. */
int64_t mig_memory(const char *profile);
