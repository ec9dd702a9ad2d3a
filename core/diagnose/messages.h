/* What the messages of other programs mean, for where nothing better is known. */
#pragma once

#include "core/diagnose/finding.h"

enum reporter {
    REPORTER_SCHEDULER,
    REPORTER_KUEUE,
    REPORTER_REGISTRY,
    REPORTER_EVICTION,    /* the kubelet */
    REPORTER_INIT_WAIT,   /* the name of an init container that does not end */
    REPORTER_INIT_MEMORY, /* the name of one that runs out of memory */
    REPORTER_ANY,         /* whoever a finding quotes: a kubelet, a runtime or a controller */
};

struct message_pattern {
    enum reporter reporter;
    const char *words;
    enum cause cause;
    const char *meaning; /* the scheduler's in our words, or else a remedy */
};

/* The reporter's first pattern that the message holds. Each has a last one that matches all. */
const struct message_pattern *message_match(enum reporter reporter, const char *message)
    __attribute__((returns_nonnull));
/* The remedy for a quoted message, or else `otherwise`. Either may be NULL. */
const char *message_remedy(const char *message, const char *otherwise);
