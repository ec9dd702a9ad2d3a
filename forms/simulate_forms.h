#pragma once

#include "forms/form.h"

extern const struct field fit_form[], add_nodes_form[], seats_form[];
