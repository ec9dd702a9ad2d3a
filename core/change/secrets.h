/* Keeping the secrets in configuration files and manifests out of diffs. */
#pragma once

#include "core/base/arena.h"
#include "core/encoding/doc.h"

/*
 * `text` with stars for the value of each KEY=value or key: value whose key names a secret,
 * wherever on its line that stands, and for the further lines that the value takes.
 */
const char *secrets_masked(struct arena *arena, const char *text);
/*
 * Puts stars for the values of environment variables and of flags whose names say that they are
 * secret. If there is an `earlier` state, one that it did not hold is marked as new.
 */
void mask_manifest_secrets(struct arena *arena, json_t *manifest, const json_t *earlier);
