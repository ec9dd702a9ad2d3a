#include "core/sim/pooling/comparison.h"

#include <stdlib.h>

static bool waits_no_longer(const struct outcome *outcome, const struct outcome *baseline)
{
    return outcome->dropped <= baseline->dropped && outcome->mean_wait <= baseline->mean_wait;
}

/* Running jobs that the baseline cannot run at all is a gain, but not one that this measures. */
static bool pays(const struct outcome *outcome, const struct outcome *baseline)
{
    return outcome->mean_lifetime < baseline->mean_lifetime;
}

static void take_first(const struct comparison *comparison, struct policy_run *run,
                       const struct outcome *outcome)
{
    bool compares = !comparison->fills && comparison->policies.count > 1;

    run->has_run = true;
    run->outcome = *outcome;
    run->gpus = run->slowdown = (struct bisection){ -1, 0 };
    if (compares && waits_no_longer(&run->outcome, &comparison->policies.items->outcome))
        run->gpus = (struct bisection){ (int64_t)comparison->trace->gpus, -1 };
    if (compares && run->policy >= POLICY_POOLED && run != comparison->policies.items)
        run->slowdown = (struct bisection){ -1, MOST_SLOWDOWN + 1 };
}

static bool is_open(struct bisection search)
{
    return llabs(search.good - search.bad) > 1;
}

static int64_t middle_of(struct bisection search)
{
    return (search.good + search.bad) / 2;
}

static void narrow(struct bisection *search, bool middle_does)
{
    if (middle_does)
        search->good = middle_of(*search);
    else
        search->bad = middle_of(*search);
}

static struct scenario next_scenario(const struct comparison *comparison,
                                     const struct policy_run *run)
{
    struct scenario scenario = comparison->scenario;

    scenario.policy = run->policy;
    scenario.means_only = run->has_run;
    if (is_open(run->gpus))
        scenario.gpus = (size_t)middle_of(run->gpus);
    else if (is_open(run->slowdown))
        scenario.slowdown = (double)middle_of(run->slowdown);
    return scenario;
}

static void take_outcome(struct comparison *comparison, const struct outcome *outcome)
{
    struct policy_run *run = &comparison->policies.items[comparison->current];
    const struct outcome *baseline = &comparison->policies.items->outcome;

    if (!run->has_run)
        take_first(comparison, run, outcome);
    else if (is_open(run->gpus))
        narrow(&run->gpus, waits_no_longer(outcome, baseline));
    else
        narrow(&run->slowdown, pays(outcome, baseline));
    comparison->runs++;
    comparison->current += !is_open(run->gpus) && !is_open(run->slowdown);
}

void comparison_release(struct comparison *comparison)
{
    arena_release(&comparison->replay_arena);
    comparison->replay = NULL;
}

bool comparison_advance(struct comparison *comparison)
{
    const struct outcome *outcome;

    if (comparison->current == comparison->policies.count)
        return false;
    if (comparison->fills) {
        struct outcome filled =
            fill_cluster(comparison->trace, comparison->policies.items[comparison->current].policy,
                         comparison->percent, comparison->seed);

        take_outcome(comparison, &filled);
    } else if (!comparison->replay) {
        struct scenario scenario =
            next_scenario(comparison, &comparison->policies.items[comparison->current]);

        comparison->replay = replay_new(&comparison->replay_arena, comparison->trace, &scenario);
    } else if ((outcome = replay_advance(comparison->replay))) {
        take_outcome(comparison, outcome);
        comparison_release(comparison);
    }
    return true;
}
