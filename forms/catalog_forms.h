/* The forms of the `image`, `runtime` and `compatibility` commands. */
#pragma once

#include "forms/form.h"

extern const struct field image_form[], images_form[], image_export_form[], image_import_form[],
    image_edit_form[], image_recommend_form[];
extern const struct field runtime_form[], runtimes_form[], runtime_enable_form[],
    runtime_export_form[], runtime_add_form[], runtime_edit_form[], runtime_duplicate_form[],
    runtime_move_form[], runtime_recommend_form[];
extern const struct field compatibility_form[];
