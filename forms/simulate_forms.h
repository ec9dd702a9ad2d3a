/* The forms of the `simulate` and `node` commands. */
#pragma once

#include "forms/form.h"

extern const struct field fit_form[], add_nodes_form[];
extern const struct field node_form[], nodes_form[], taint_form[], untaint_form[];
