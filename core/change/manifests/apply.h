/* Valid manifests that users wrote, as steps of a plan. */
#pragma once

#include "core/change/plan.h"

/*
 * What applying the manifest makes of the stored object: the manifest decides the content, while
 * labels and annotations that it does not mention stay. So do the defaults of a server; one that
 * gpuadm does not know is learnt from a dry run, if the source is live and allows it. If it
 * differs only in what a snapshot leaves out, it stays as it is, and the source gets a warning.
 */
json_t *manifest_applied(struct arena *arena, struct source *source, const json_t *manifest,
                         const json_t *stored);
/* Gives it `namespace`, unless it needs none or names an object as it is. Fails if that is NULL. */
bool manifest_address(json_t *manifest, const struct cluster *cluster, const char *namespace,
                      struct error *err);
/* Creates the object, or updates it. */
bool plan_apply(struct plan *plan, const json_t *manifest, struct error *err);
