/* Small clusters in YAML, for --from. Each `more` is further members of a flow mapping, or "". */
#pragma once

#include "tests/support/test.h"

#define GPU "nvidia.com/gpu"

/* A node with 16 cores and 64Gi, in a zone of its own name. */
const char *node_yaml(const char *name, int gpus, const char *spec, const char *more_status);
/* The members of a pod spec whose one container has these limits. */
const char *spec_yaml(const char *limits, const char *more);
/* A pod in namespace "lab", labelled app=NAME. With an `owner`, a Job of that name controls it. */
const char *pod_yaml(const char *name, const char *owner, const char *spec, const char *status);
/* A pod of a Job of its own name, running on `node`. */
const char *running_yaml(const char *name, const char *node, const char *limits, const char *more);
/* An object in namespace "lab", created an hour before the tests' clock. */
const char *object_yaml(const char *api_version, const char *kind, const char *name,
                        const char *more);

/* Writes the documents to a new file, and returns its path. */
#define yaml_file(...) yaml_file_of((const char *[]){ __VA_ARGS__, NULL })
const char *yaml_file_of(const char *const *documents);

/* "--from FILE" for tests/tools/site-cluster: 40 GPU nodes of four models, with long names. */
const char *site(void);
