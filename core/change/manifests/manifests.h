/* Which of a repository's manifests are gpuadm's, and what is wrong with them. */
#pragma once

#include "core/model/problems.h"
#include "core/source/files/reading.h"

struct checked_manifests {
    manifest_list valid;
    string_list errors;      /* all of them, each as "file:line: field: cause" */
    const char *first_field; /* of those; "" if there is none */
    manifest_list patched;   /* those that are valid or not only once kustomize has run */
};

/*
 * Counts those of other kinds in `reading`, and those with placeholders. Another kind is an error
 * only in a file that was named and holds nothing else or, if `strict`, in any file that was named.
 */
struct checked_manifests manifests_check(struct reading *reading, const manifest_list *manifests,
                                         bool strict);
