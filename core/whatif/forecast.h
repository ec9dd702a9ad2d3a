/* When each waiting Workload is admitted at the latest, if all run until their time limits. */
#pragma once

#include "core/model/workloads/time_limit.h"
#include "core/sim/kueue/kueue.h"

enum outlook {
    OUTLOOK_NONE,       /* waiting does not help it, or the queues are not all known */
    OUTLOOK_NOW,        /* nothing holds it back */
    OUTLOOK_BY,         /* see `starts_by` */
    OUTLOOK_NO_LIMIT,   /* see `holders` */
    OUTLOOK_CHECKS,     /* it gets quota, and admission checks take their own time */
    OUTLOOK_UNFINISHED, /* the search reached its limit first */
};

struct forecast {
    size_t position, of; /* in its ClusterQueue, from 1; 0 if it is in none */
    enum outlook outlook;
    timestamp_ms starts_by; /* 0 unless OUTLOOK_BY */
    const struct object
        *after;            /* the Workload whose end then lets it in; NULL if it preempts now */
    const char *resource;  /* that it lacks for good, */
    resource_list holders; /* and the jobs that hold that, the most first */
};

/*
 * Reads KINDS_KUEUE, KINDS_TIME_LIMIT, kinds_for_topologies and kinds_for_time_limits. The result
 * lives in `arena`, and has one for each of the cluster's Workloads, in their order.
 */
struct forecast *forecast_queues(struct arena *arena, const struct cluster *cluster,
                                 timestamp_ms now);
