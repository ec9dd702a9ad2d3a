/* The forms of `why` and of the `trouble`, `pod` and `event` commands. */
#pragma once

#include "forms/form.h"

extern const struct field why_form[], pod_list_form[], pod_form[], logs_form[], event_list_form[],
    event_form[];
