#pragma once

#include "forms/form.h"

extern const struct field replay_form[];
