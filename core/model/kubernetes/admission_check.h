/* The hooks of struct kind, for the kinds that decide what admission does to a pod. */
#pragma once

#include "core/model/problems.h"

void namespace_check(const json_t *doc, struct problems *problems);
void resource_quota_check(const json_t *doc, struct problems *problems);
void cluster_quota_check(const json_t *doc, struct problems *problems);
void limit_range_check(const json_t *doc, struct problems *problems);
