/*
 * The cards that MIG can split, their profiles, and the mixes of profiles that fit on one card.
 * Profiles are spelt as in resource names, so "1g.10gb+me" is "1g.10gb.me".
 */
#pragma once

#include "core/base/error.h"
#include "core/model/resources.h"

struct mig_profile {
    const char *name; /* "1g.10gb"; NULL ends a card's list */
    int slices;       /* of compute */
    int slots;        /* of memory */
    bool has_media;   /* it also comes with the media engines, as NAME.me */
};

struct mig_card {
    const char *name;
    const char *words[3];    /* that its product name holds; all but the first may be NULL */
    const char *pci_id;      /* as a layout's device-filter gives it */
    int64_t memory;          /* in MiB */
    int64_t small_slices[2]; /* the MiB that the driver leaves to a slice of one slot, and of two */
    int slices, slots;
    struct mig_profile profiles[7]; /* the smallest first */
};

/* How many instances of each profile there are on one card. */
typedef resource_list mig_mix;
typedef VEC(mig_mix) mig_mix_list;

/* NULL for a card that is not known to have MIG. Words may be joined by spaces or dashes. */
const struct mig_card *mig_card_of(const char *product);
/* NULL if the card has no such profile. */
const struct mig_profile *mig_profile_of(const struct mig_card *card, const char *name);
/* How many of that profile fit on the card. */
int64_t mig_most(const struct mig_card *card, const char *name);
/* A profile's share of its card's compute; 1 if the text names no profile. */
double mig_share(const char *profile, const char *product);
/* The memory that a profile's name promises, in bytes; 0 if the text names no profile. */
int64_t mig_memory(const char *profile);
/* About what the driver leaves of it, in MiB. The card may be NULL. */
int64_t mig_usable_memory(const struct mig_card *card, const char *profile);

/* Fails, with the reason, if the mix cannot be placed on the card. */
bool mig_mix_check(struct arena *arena, const struct mig_card *card, const mig_mix *mix,
                   struct error *err);
/* Every mix that can, without media engines; if `only_full`, those to which nothing can be added.
 */
mig_mix_list mig_mixes(struct arena *arena, const struct mig_card *card, bool only_full);
/* Whether the text is meant as a mix, and not as a layout's name. */
bool mig_is_mix(const char *text);
/* Reads "2x1g.10gb+3g.40gb" or "1g.10gb=2,3g.40gb". The card may be NULL. */
bool mig_mix_parse(struct arena *arena, const struct mig_card *card, const char *text, mig_mix *mix,
                   struct error *err);
/* The first of those forms, with the smallest profile first. */
const char *mig_mix_text(struct arena *arena, const mig_mix *mix);
/* To our spelling of a profile from that of a layout, and back. */
const char *mig_profile_read(struct arena *arena, const char *name);
const char *mig_profile_written(struct arena *arena, const char *name);
