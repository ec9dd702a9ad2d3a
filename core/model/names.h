/* Kubernetes' rules for names, and the dashboard's for deriving one. */
#pragma once

#include "core/base/arena.h"

enum name_rule {
    NAME_DNS_LABEL,   /* namespaces */
    NAME_SUBDOMAIN,   /* most objects */
    NAME_DASHBOARD,   /* what the dashboard lets one type: a subdomain without dots */
    NAME_LABEL_KEY,   /* also the keys of taints and tolerations */
    NAME_LABEL_VALUE, /* also their values */
    NAME_DEVICE,      /* an extended resource that a pod can request */
};

/* NULL if `name` follows the rule; else a sentence that quotes it and says what would be right. */
const char *name_complaint(struct arena *arena, enum name_rule rule, const char *name);

/* The resource name that the dashboard makes of a display name; random if nothing is left of it. */
const char *name_from_display(struct arena *arena, const char *display_name);
/* `prefix` and six random letters and digits. */
const char *name_random(struct arena *arena, const char *prefix);
