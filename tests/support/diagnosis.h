/* What the tests of `why` and `audit` share. */
#pragma once

#include "tests/support/fixtures.h"

#define NOT_READY "conditions: [{type: Ready, status: Unknown, message: Kubelet stopped posting}]"
#define UNREACHABLE "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]"

/* Checks the first finding, and returns all of its text. */
const char *root_cause(const char *cluster, const char *target, const char *cause);
const char *event_yaml(const char *kind, const char *name, const char *reason, const char *message);
const char *gpu_node(const char *labels, const char *capacity, const char *allocatable);
void expect_no_findings(const char *cluster, const char *target);
const char *quota_yaml(const char *hard);
