/* Whether the nodes' sharing labels name something that works, and have taken effect. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/cluster.h"

/* Reads KINDS_SHARING and the nodes. Without a ClusterPolicy it finds nothing. */
void examine_sharing(const struct cluster *cluster, struct findings *findings);
