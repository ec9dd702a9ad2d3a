/* All that an administrator should look at: stuck or idle work, faulty nodes, useless profiles,
 * cordons. */
#pragma once

#include "core/diagnose/diagnoser.h"

/* The worst first, in the diagnoser's arena. `namespace` may be NULL, and narrows only the work. */
stuck_list needs_attention(struct diagnoser *diagnoser, const char *namespace);
