/* Shortening the names of a column by what they have in common, so that they stay distinct. */
#pragma once

#include "core/base/map.h"

/* The words that nearly all of some names hold, and how many of the names hold each. */
typedef MAP(size_t) shared_words;

/* A few hundred of the names are enough. The result lives in `arena`. */
shared_words shared_words_of(struct arena *arena, const string_list *names);
/* With "…" in place of shared words, the most common first, until it fits or none is left. */
const char *name_without_shared(struct arena *arena, const char *name, const shared_words *shared,
                                size_t width);
/*
 * The same for one of `names`. If that is not enough, it also loses words that do not tell it from
 * its neighbours. It may still be too wide.
 */
const char *name_shortened(struct arena *arena, const string_list *names, size_t index,
                           const shared_words *shared, size_t width);
