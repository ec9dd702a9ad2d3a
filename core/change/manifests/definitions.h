/* The audit of a repository, where an object has a file, patches, and maybe several definitions. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/source/source.h"

/*
 * Takes the findings of audit_cluster, and gives each its file and line. Adds those about the
 * definitions that `cluster` does not show. An error that a patch may mend becomes a warning.
 */
void audit_definitions(const struct source *source, const struct cluster *cluster,
                       struct findings *findings);
