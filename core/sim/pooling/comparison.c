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

static void take_first(const struct study *study, struct contender *contender,
                       const struct outcome *outcome)
{
    bool compares = !study->fills && study->contenders.count > 1;

    contender->has_run = true;
    contender->outcome = *outcome;
    contender->gpus = contender->slowdown = (struct search){ -1, 0 };
    if (compares && waits_no_longer(&contender->outcome, &study->contenders.items->outcome))
        contender->gpus = (struct search){ (int64_t)study->trace->gpus, -1 };
    if (compares && contender->policy >= POLICY_POOLED && contender != study->contenders.items)
        contender->slowdown = (struct search){ -1, MOST_SLOWDOWN + 1 };
}

static bool is_open(struct search search)
{
    return llabs(search.good - search.bad) > 1;
}

static int64_t middle_of(struct search search)
{
    return (search.good + search.bad) / 2;
}

static void narrow(struct search *search, bool middle_does)
{
    if (middle_does)
        search->good = middle_of(*search);
    else
        search->bad = middle_of(*search);
}

static struct scenario next_scenario(const struct study *study, const struct contender *contender)
{
    struct scenario scenario = study->scenario;

    scenario.policy = contender->policy;
    scenario.means_only = contender->has_run;
    if (is_open(contender->gpus))
        scenario.gpus = (size_t)middle_of(contender->gpus);
    else if (is_open(contender->slowdown))
        scenario.slowdown = (double)middle_of(contender->slowdown);
    return scenario;
}

static void take_outcome(struct study *study, const struct outcome *outcome)
{
    struct contender *contender = &study->contenders.items[study->current];
    const struct outcome *baseline = &study->contenders.items->outcome;

    if (!contender->has_run)
        take_first(study, contender, outcome);
    else if (is_open(contender->gpus))
        narrow(&contender->gpus, waits_no_longer(outcome, baseline));
    else
        narrow(&contender->slowdown, pays(outcome, baseline));
    study->runs++;
    study->current += !is_open(contender->gpus) && !is_open(contender->slowdown);
}

void study_release(struct study *study)
{
    arena_release(&study->replay_arena);
    study->replay = NULL;
}

bool study_advance(struct study *study)
{
    const struct outcome *outcome;

    if (study->current == study->contenders.count)
        return false;
    if (study->fills) {
        struct outcome filled =
            fill_cluster(study->trace, study->contenders.items[study->current].policy,
                         study->percent, study->seed);

        take_outcome(study, &filled);
    } else if (!study->replay) {
        struct scenario scenario = next_scenario(study, &study->contenders.items[study->current]);

        study->replay = replay_new(&study->replay_arena, study->trace, &scenario);
    } else if ((outcome = replay_advance(study->replay))) {
        take_outcome(study, outcome);
        study_release(study);
    }
    return true;
}
