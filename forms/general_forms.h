/* The options of every command, and the forms of the commands that have no noun. */
#pragma once

#include "forms/form.h"

/* -f and -k, which may be repeated. */
/* clang-format off */
#define FILES_FIELD(field_flags) \
    { "filename", "File", "PATH", "A manifest, a folder of them, or - for standard input", \
      FIELD_PATH, FIELD_REPEATED | (field_flags), 'f', .unless = "kustomize" }, \
    KUSTOMIZE_FIELD
#define KUSTOMIZE_FIELD \
    { "kustomize", NULL, "DIR", "Instead of -f, what this kustomization renders", FIELD_PATH, \
      FIELD_REPEATED | FIELD_BATCH_ONLY, 'k' }
/* clang-format on */

extern const struct field option_form[];
extern const struct field files_form[], entry_form[], history_form[], help_form[], snapshot_form[],
    export_form[], completion_form[], complete_form[];
