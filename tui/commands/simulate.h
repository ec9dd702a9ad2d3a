/* What the files behind the `simulate` commands share. */
#pragma once

#include "core/model/pod.h"
#include "core/model/pod_set.h"
#include "core/model/profile.h"
#include "core/sim/sim.h"
#include "core/source/manifest.h"
#include "tui/commands/command.h"

#define NOT_MODELLED_QUEUE "Kueue's quota: see `simulate admit`"

/* The workload that `simulate fit` is asked about. */
struct candidate {
    pod_set_list sets; /* as admission would leave them */
    struct target target;
    const char *title;             /* starts a sentence */
    const struct profile *profile; /* if it is made from one */
    pod_list replaced;             /* its present pods, which make way */
    const char *refusal;           /* why admission would refuse it, or NULL */
    string_list not_modelled;
};

/* Fails, with the file and line, for a set whose pods an API server would refuse. */
bool check_pod_set(const struct call *call, const struct manifest *manifest,
                   const struct pod_set *set, struct error *err);
bool read_candidate(const struct call *call, struct candidate *candidate, struct error *err);
/* For one made from a profile that names a queue: gives it its flavors, or a refusal. */
bool pass_through_queue(const struct call *call, struct candidate *candidate, struct error *err);

bool simulate_fit(const struct call *call, struct report *report, struct error *err);
bool simulate_pooled_fit(const struct call *call, const struct candidate *candidate,
                         const struct sim *sim, struct report *report, struct error *err);
bool simulate_drain(const struct call *call, struct report *report, struct error *err);
bool simulate_add_nodes(const struct call *call, struct report *report, struct error *err);
