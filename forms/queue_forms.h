/* The forms of the commands about Kueue. */
#pragma once

#include "forms/form.h"

#define KINDS_QUEUE (KIND_BIT(KIND_LOCAL_QUEUE) | KIND_BIT(KIND_CLUSTER_QUEUE))

/* FLAVOR:RESOURCE=, for an amount to follow. */
string_list suggest_quotas(struct arena *arena, const struct cluster *cluster);

extern const struct field queue_list_form[], queue_form[], queue_create_form[], queue_edit_form[],
    queue_delete_form[], queue_export_form[], queue_hold_form[], queue_quota_form[];
extern const struct field workload_list_form[], workload_form[], admit_form[];
