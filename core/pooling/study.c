#include "core/pooling/study.h"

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

static void run_first(struct study *study, struct contender *contender,
                      const struct scenario *scenario)
{
    bool compares = !study->fills && study->contenders.count > 1;

    contender->has_run = true;
    contender->outcome =
        study->fills ? fill_cluster(study->trace, contender->policy, study->percent, study->seed)
                     : replay_trace(study->trace, scenario);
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

/* False if the contender needs no further run. */
static bool advance(struct study *study, struct contender *contender)
{
    const struct outcome *baseline = &study->contenders.items->outcome;
    struct scenario scenario = study->scenario;
    struct outcome outcome;

    scenario.policy = contender->policy;
    if (!contender->has_run) {
        run_first(study, contender, &scenario);
    } else if (is_open(contender->gpus)) {
        scenario.gpus = (size_t)middle_of(contender->gpus);
        outcome = replay_trace(study->trace, &scenario);
        narrow(&contender->gpus, waits_no_longer(&outcome, baseline));
    } else if (is_open(contender->slowdown)) {
        scenario.slowdown = (double)middle_of(contender->slowdown);
        outcome = replay_trace(study->trace, &scenario);
        narrow(&contender->slowdown, pays(&outcome, baseline));
    } else {
        return false;
    }
    return true;
}

bool study_advance(struct study *study)
{
    vec_each(contender, &study->contenders) {
        if (advance(study, contender)) {
            study->runs++;
            return true;
        }
    }
    return false;
}
