/* Rendering a kustomization, which is left to kustomize. */
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

/* Appends what kustomize, kubectl or oc makes of a folder. A failure quotes that program. */
bool kustomize_render(const char *folder, struct buf *out, struct error *err);
