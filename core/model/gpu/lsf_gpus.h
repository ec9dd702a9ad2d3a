/* The GPUs that LSF hands out. A pod asks for them in an annotation, which Kubernetes does not
 * count. */
#pragma once

#include "core/encoding/doc.h"

/* The connector supports no other. */
#define LSF_GPU "nvidia.com/gpu"

struct lsf_gpus {
    int64_t count;       /* that LSF gave the pod, else that it asks for */
    string_list devices; /* the host's numbers for them, once it has them; jobs may share one */
    const char *options; /* those that bear on placement, besides the count; or "" */
};

bool is_lsf_scheduler(const char *name);
/* From a Pod's annotations, in `arena`; NULL if it asks for none. */
const struct lsf_gpus *lsf_gpus_decode(struct arena *arena, const json_t *pod);
