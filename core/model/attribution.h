/* Who cordoned a node or stopped a workload, when and why: annotations that any colleague can read.
 */
#pragma once

#include "core/base/clock.h"
#include "core/encoding/doc.h"

#define ATTRIBUTION_USER "gpuadm.io/changed-by"
#define ATTRIBUTION_TIME "gpuadm.io/changed-at"
#define ATTRIBUTION_REASON "gpuadm.io/reason"

struct attribution {
    const char *user, *reason; /* "" if there is none */
    timestamp_ms when;         /* 0 if the object has no attribution */
};

/* Copies into `arena`. */
struct attribution attribution_decode(struct arena *arena, const json_t *doc);
/* NULL removes it. */
void attribution_store(struct arena *arena, json_t *doc, const struct attribution *attribution);
/* "by dana on 2026-03-10 09:30 UTC: driver upgrade"; "" if there is none. */
const char *attribution_text(struct arena *arena, const struct attribution *attribution);
