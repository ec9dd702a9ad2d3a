#pragma once

#include "forms/form.h"

extern const struct field node_form[], nodes_form[], cordon_form[], uncordon_form[], label_form[],
    taint_form[], untaint_form[], share_form[];
