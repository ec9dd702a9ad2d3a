/* The form of `simulate share`. */
#pragma once

#include "forms/form.h"

extern const struct field seats_form[];
