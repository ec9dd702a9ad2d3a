#pragma once

#include "forms/form.h"

extern const struct field top_form[], node_list_form[], get_form[], describe_form[];

/* The plural of each kind that gpuadm knows. `cluster` is not read. */
string_list suggest_kinds(struct arena *arena, const struct cluster *cluster);
extern const struct field usage_list_form[], usage_report_form[];
