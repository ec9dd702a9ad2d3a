/* A workload that is in the cluster, as a candidate to start anew. */
#pragma once

#include "core/whatif/submit.h"

/* It replaces its own pods, and has no jobs if gpuadm cannot tell what pods it makes. */
struct candidate candidate_of_stored(struct simulation *simulation, const struct object *workload);
