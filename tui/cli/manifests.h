/* The objects that a command's -f and -k name. */
#pragma once

#include "core/source/files/reading.h"
#include "tui/cli/command.h"

/* The first path of either; NULL if neither is given. */
const char *call_manifest_path(const struct call *call);
/* Appends them. What is broken in a folder is no failure, and is left in `reading`. */
bool call_read_manifests(const struct call *call, struct reading *reading, manifest_list *manifests,
                         struct error *err);
/* For a command that uses them as they are: it fails on what is broken, or lacks its patches. */
bool call_manifests(const struct call *call, manifest_list *manifests, struct error *err);
/* Fails, and names -k, if kustomize would change one of them. */
bool require_unpatched(struct arena *arena, const manifest_list *manifests, struct error *err);
