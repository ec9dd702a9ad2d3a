/*
 * What a cluster remembers of gpuadm's changes, for everybody: an Event for each commit, and the
 * annotations that say who cordoned a node or stopped a workload, when and why.
 */
#pragma once

#include "core/change/journal/entry.h"
#include "core/change/plan.h"
#include "core/model/workloads/workload_kind.h"
#include "core/source/live/request.h"

/* Sends the Event. NULL if the entry changed no object. A refusal is no fault. */
struct source_request *record_start(struct plan *plan, const struct entry *entry);

struct cluster_change {
    struct target target; /* the first that it changed */
    timestamp_ms time;
    const char *user, *command, *reason; /* "" if they are not known */
    const char *origin;                  /* "event" or "annotation" */
    bool incomplete;
};

typedef VEC(struct cluster_change) cluster_change_list;

/* What it needs to have loaded, as far as that is allowed. */
#define KINDS_RECORD                                                                               \
    (KIND_BIT(KIND_EVENT) | KIND_BIT(KIND_NODE) | (KINDS_WITH_PODS & ~KIND_BIT(KIND_POD)))

/* Newest first, in `arena`. */
bool cluster_changes(struct arena *arena, struct source *source, cluster_change_list *changes,
                     struct error *err);
