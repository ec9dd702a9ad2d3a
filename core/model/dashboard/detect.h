/* Profiles for the accelerators that have none. */
#pragma once

#include "core/model/cluster.h"

struct proposal {
    const char *identifier, *display_name;
    json_t *tolerations;
    string_list nodes; /* that offer it */
};

typedef VEC(struct proposal) proposal_list;

/* They live in `arena`, and borrow from the cluster. Reads the nodes and KINDS_PROFILE. */
proposal_list detect_profiles(struct arena *arena, const struct cluster *cluster);
/* One for those of the nodes that offer the identifier, whatever profiles there are. */
struct proposal propose_profile(struct arena *arena, struct object_span nodes,
                                const char *identifier);
