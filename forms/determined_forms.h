#pragma once

#include "forms/form.h"

extern const struct field determined_check_form[], determined_up_form[], determined_show_form[],
    determined_down_form[], determined_simulate_form[];
extern const struct field pool_list_form[], pool_form[], pool_edit_form[];
