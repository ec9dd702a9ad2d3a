#pragma once

#include "forms/form.h"

extern const struct field toleration_list_form[], toleration_form[], toleration_add_form[],
    toleration_edit_form[];
