#pragma once

#include "core/model/cluster.h"

/* What the last of the words, which may be "", could become: a command, a flag or a value. */
string_list complete_words(struct arena *arena, const string_list *words,
                           const struct cluster *cluster);
