/* What the messages of other programs mean, for where nothing better is known. */
#pragma once

#include "core/diagnose/finding.h"

enum reporter { REPORTER_SCHEDULER, REPORTER_KUEUE, REPORTER_REGISTRY };

struct message_pattern {
    enum reporter reporter;
    const char *words;
    enum cause cause;
    const char *meaning; /* the scheduler's in our words, or the remedy for a registry's */
};

/* The reporter's first pattern that the message holds. Each has a last one that matches all. */
const struct message_pattern *message_match(enum reporter reporter, const char *message)
    __attribute__((returns_nonnull));
