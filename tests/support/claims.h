/* Devices and claims in YAML, beside those of fixtures.h. The driver and its class are gpu.io. */
#pragma once

#include "tests/support/fixtures.h"

/* The class, a node without other GPUs, and its devices g0, g1...: H100s, two to each `numa`. */
const char *dra_node_yaml(const char *name, int devices);
/* Its one request is r. `more` is further members of `exactly`, and `beside` of `devices`. */
const char *template_yaml(const char *name, int count, const char *more, const char *beside);
/* The members of a pod spec with one claim, c, from that template. */
const char *claiming_spec(const char *template);
/* A running pod of a Job of its name, with a claim from the template "one" that has that device. */
const char *holder_yaml(const char *name, const char *node, int device);
