/* Work that holds accelerators and does not use them. */
#pragma once

#include "core/diagnose/diagnoser.h"

/* Adds at most one finding, about the top of the object's owners. It is never an error. */
void diagnose_idle(struct diagnoser *diagnoser, const struct object *object,
                   struct findings *findings);
