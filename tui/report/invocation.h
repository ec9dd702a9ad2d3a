/* How a printed command starts, so that pasting it reaches the cluster that it was printed for. */
#pragma once

#include "core/diagnose/finding.h"

/* Call it whenever a source is opened, with the flags that choose that. It keeps the text. */
void invocation_set_flags(const char *flags);
/* The line for a shell, given the command without the program's name. */
const char *invocation(struct arena *arena, const char *command);

/* The public forms; each a new reference. */
json_t *finding_json(const struct finding *finding);
json_t *findings_json(const struct findings *findings);
