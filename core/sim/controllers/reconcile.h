/* Plays the controllers, Kueue, the scheduler and the kubelets on a list of documents. */
#pragma once

#include "core/base/clock.h"
#include "core/encoding/doc.h"
#include "core/model/kueue/queue.h"
#include "core/model/workloads/workload_kind.h"

/* A write to any other kind changes nothing else. */
#define KINDS_RECONCILED (KINDS_WITH_PODS | KINDS_QUOTA | KIND_BIT(KIND_NODE))

/*
 * Changes `items` as a cluster would after one write: `before` became `after`, and either may be
 * NULL. A pod that is to be evicted is still among them, and has no `after`. Whatever is changed or
 * new loses its resourceVersion.
 */
void reconcile(json_t *items, const json_t *before, const json_t *after, timestamp_ms now);
