/* The options of every command, and the forms of the commands that have no noun. */
#pragma once

#include "forms/form.h"

/* -f, which may be repeated. */
/* clang-format off */
#define FILES_FIELD(field_flags) \
    { "filename", "File", "PATH", "A manifest, a folder of them, or - for standard input", \
      FIELD_PATH, FIELD_REPEATED | (field_flags), 'f' }
/* clang-format on */

extern const struct field option_form[];
extern const struct field files_form[], entry_form[], history_form[], help_form[], snapshot_form[],
    completion_form[], complete_form[];
