/* The forms of `why` and of the `trouble`, `pod` and `event` commands. */
#pragma once

#include "core/model/pod_set.h"
#include "core/model/profile.h"
#include "forms/form.h"

#define KINDS_WHY (KINDS_WITH_PODS | KINDS_PROFILE | KIND_BIT(KIND_NAMESPACE))

extern const struct field why_form[], trouble_form[], pod_list_form[], pod_form[], logs_form[],
    event_list_form[], event_form[];
