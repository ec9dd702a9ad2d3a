#pragma once

#include "forms/form.h"

extern const struct field node_form[], nodes_form[], taint_form[], untaint_form[];
