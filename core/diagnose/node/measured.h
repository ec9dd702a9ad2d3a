/* What the exporter's readings say about the health of a node's GPUs. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/sim/devices/use.h"

struct gpu_sign {
    enum severity severity; /* a note is history, or the application's own error */
    const char *card;
    const char *text;   /* "GPU 3 reported Xid 79, 12m ago" */
    const char *label;  /* "Xid 79" */
    const char *advice; /* a sentence without its full stop */
    bool needs_drain;
    bool may_last;               /* a note that counts as a fault if something else shows one */
    const struct xid_event *xid; /* or NULL */
};

typedef VEC(struct gpu_sign) gpu_sign_list;

/* The worst first, in `arena`. None if the node is not measured. */
gpu_sign_list measured_signs(struct arena *arena, const struct cluster *cluster,
                             const struct use_index *index, const struct node *node);
