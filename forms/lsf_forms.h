#pragma once

#include "forms/form.h"

extern const struct field lsf_check_form[], lsf_install_form[];
