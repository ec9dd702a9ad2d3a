/* Asking a live cluster's admission what it does to a pod. These are all dry runs. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/source/source.h"

#define PROBE_NAME "gpuadm-dry-run"

/* The object as a live source would store it, owned by `arena`; NULL if it is refused. */
json_t *probe_create(struct source *source, struct arena *arena, json_t *doc, struct error *err);
/* Adds what keeps the source's user from creating work in the project: rights, and webhooks. */
void probe_project(struct source *source, const char *namespace, struct findings *findings);

/*
 * Gives `pod` the spec and the SCC that the server would store. False if the source is not live,
 * with ERROR_NONE, or if the server would not say; `pod` is then untouched.
 */
bool probe_pod(struct source *source, struct arena *arena, json_t *pod, struct error *err);
/* Learns the source's `device_admission`, if that is unknown and a profile hangs on it. */
void probe_device_admission(struct source *source, const struct cluster *cluster);
/* Learns it from a probe in that namespace, unless it is known. */
void probe_device_admission_in(struct source *source, const char *namespace);
