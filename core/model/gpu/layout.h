/* A layout of NVIDIA's MIG manager: a list of entries that say how to split which cards. */
#pragma once

#include "core/encoding/doc.h"
#include "core/model/gpu/mig.h"

#define LAYOUT_OFF "all-disabled"

struct card_split {
    bool matched; /* some entry is for this card; the manager leaves the others alone */
    bool sliced;  /* MIG is on, maybe without any slice */
    mig_mix mix;
};

typedef VEC(struct card_split) split_list;

/* The devices of all of a node's cards together. */
struct geometry {
    int64_t whole;        /* cards without MIG */
    resource_list slices; /* by profile */
};

/*
 * What the entries make of `cards` cards with that PCI id; for a NULL id every filter matches.
 * Fails if they are malformed.
 */
bool layout_resolve(struct arena *arena, const json_t *entries, const char *pci_id, int64_t cards,
                    split_list *splits, struct error *err);
/* Whether any entry has a device-filter. */
bool layout_has_filters(const json_t *entries);
/* The entries that give the first `sliced` of `cards` cards the mix, and turn MIG off on the rest.
 * An empty mix turns it off on all. */
json_t *layout_of_mix(struct arena *arena, const mig_mix *mix, int64_t sliced, int64_t cards);
/* The operator's standard layouts for the card, which may be NULL, by name. */
json_t *standard_layouts(struct arena *arena, const struct mig_card *card);
/* The text of a layout file with more layouts, given by name. It keeps comments where it can. */
const char *layout_file_with(struct arena *arena, const char *text, const json_t *added);

struct geometry geometry_of(struct arena *arena, const split_list *splits);
bool geometry_equal(const struct geometry *a, const struct geometry *b);
bool splits_equal(const struct card_split *a, const struct card_split *b);
