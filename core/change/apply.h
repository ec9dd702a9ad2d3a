/* Manifests that users wrote, as steps of a plan. */
#pragma once

#include "core/change/plan.h"
#include "core/model/problems.h"

/* All that is wrong with a manifest, starting with a kind or version that gpuadm does not edit. */
void manifest_check(const json_t *doc, struct problems *problems);

/*
 * Creates the object, or updates it: the manifest decides the content, while labels and
 * annotations that it does not mention stay. `namespace` serves a manifest that names none.
 */
bool plan_apply(struct plan *plan, const json_t *manifest, const char *namespace,
                struct error *err);
