/* What the files behind the `simulate` commands share. */
#pragma once

#include "core/whatif/submit.h"
#include "tui/cli/command.h"

/* What decides whether a workload starts. `simulate fit` loads the rest of Kueue only for a queued
 * one. */
#define KINDS_SUBMISSION (KINDS_SIM | KINDS_ADMISSION | KINDS_KUEUE)

/*
 * The workload that the call's fields describe, with all loaded that its simulation needs.
 * `queueing` is QUEUEING_ALWAYS for a question to Kueue.
 */
bool read_candidate(const struct call *call, enum queueing queueing, struct candidate *candidate,
                    struct error *err);
/* One that asks a live cluster's own admission about each pod. It lives in the call's arena. */
struct simulation *simulation_with_dry_runs(const struct call *call,
                                            const struct candidate *candidate);
/* Adds why it waits, if it does. For that it loads the jobs, since one that has ended may hold the
 * quota. */
void explain_wait(const struct call *call, const struct submission *submission,
                  struct findings *findings);
/* Adds the lines about what Kueue does with it, unless it waits or is not queued. */
void describe_admission(struct page *page, const struct submission *submission);

bool simulate_fit(const struct call *call, struct report *report, struct error *err);
bool simulate_pooled_fit(struct simulation *simulation, const struct candidate *candidate,
                         struct report *report, struct error *err);
bool simulate_admit(const struct call *call, struct report *report, struct error *err);
bool simulate_drain(const struct call *call, struct report *report, struct error *err);
bool simulate_add_nodes(const struct call *call, struct report *report, struct error *err);
