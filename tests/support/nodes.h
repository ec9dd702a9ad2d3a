/* Nodes, their DaemonSets and their pods, for the tests of node faults. The clock says 09:30. */
#pragma once

#include "tests/support/diagnosis.h"

#define LONG_AGO "2026-03-10T06:00:00Z"
#define JUST_NOW "2026-03-10T09:28:00Z"

/* Fields that are left out are empty. */
struct node_fixture {
    const char *name;    /* "a" */
    const char *created; /* LONG_AGO */
    const char *labels, *annotations, *spec;
    const char *capacity;    /* of devices */
    const char *allocatable; /* the same as `capacity` */
    const char *conditions;  /* besides Ready */
};

const char *node_of(struct node_fixture node);
#define NODE(...) node_of((struct node_fixture){ __VA_ARGS__ })

/* `spec` is its pod template's. */
const char *daemon_set_yaml(const char *namespace, const char *name, const char *spec);
/* On the node "a". */
const char *daemon_pod_yaml(const char *namespace, const char *set, const char *created,
                            const char *status);
const char *crashing_status(const char *container);
#define SERVING "phase: Running"
#define INITIALIZING                                                                               \
    "phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: "                  \
    "PodInitializing}}}]"

/* The pod lab/p, which waits for a node. */
const char *pending_yaml(const char *limits, const char *more_spec);
/* The same with a message from its scheduler. */
const char *unscheduled_yaml(const char *limits, const char *more_spec, const char *message);
const char *timed_event_yaml(const char *kind, const char *name, const char *type,
                             const char *reason, const char *when, const char *message);

/* Checks that `why` exits with 0 and starts with that note, and that nothing is listed as stuck. */
const char *only_note(const char *cluster, const char *target, const char *cause);
