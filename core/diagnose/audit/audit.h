/* What can be wrong with a cluster at rest. `audit` and a plan's impact use the same rules. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/cluster.h"

struct cluster_rule {
    /* Makes do with whatever of its kinds could be read. */
    void (*check)(const struct cluster *cluster, struct findings *findings);
    kind_set reads;
};

/* Ends with a NULL `check`. */
extern const struct cluster_rule cluster_rules[];

/* Runs the rules that read any of `kinds`: KINDS_ALL, or those that a plan changes. */
void audit_cluster(const struct cluster *cluster, kind_set kinds, struct findings *findings);
