#include "core/diagnose/queue/forecast.h"

#include "core/diagnose/usage_by_owner.h"

const struct forecast *diagnoser_forecast(struct diagnoser *diagnoser,
                                          const struct object *workload)
{
    if (!diagnoser->forecasts)
        diagnoser->forecasts =
            forecast_queues(diagnoser->arena, diagnoser->cluster, diagnoser->now);
    return &diagnoser->forecasts[cluster_position(diagnoser->cluster, KIND_WORKLOAD,
                                                  workload->id.namespace, workload->id.name)];
}

static const char *outlook_text(struct arena *arena, const struct forecast *forecast,
                                timestamp_ms now)
{
    switch (forecast->outlook) {
    case OUTLOOK_BY:
        return arena_printf(arena, "; if nothing overtakes it, it is admitted by %.19sZ (in %s)%s",
                            timestamp_format(arena, forecast->starts_by),
                            duration_format(arena, (forecast->starts_by - now) / 1000),
                            forecast->after
                                ? arena_printf(arena, ", when %s reaches its time limit",
                                               workload_label(arena, forecast->after))
                                : "");
    case OUTLOOK_NO_LIMIT:
        if (forecast->holders.count == 0)
            return "; no start can be foreseen, since what it waits for is held outside its cohort";
        return arena_printf(
            arena, "; no start can be foreseen, since %s is held without a time limit by %s",
            forecast->resource, largest_users_text(arena, &forecast->holders, forecast->resource));
    case OUTLOOK_CHECKS:
        return "; no start can be foreseen, since its admission checks have no time limit";
    case OUTLOOK_UNFINISHED:
        return "; its start lies further ahead than the queue was run";
    case OUTLOOK_NONE:
    case OUTLOOK_NOW:
        break;
    }
    return "";
}

const char *forecast_text(struct arena *arena, const struct forecast *forecast, timestamp_ms now)
{
    if (forecast->position == 0)
        return NULL;
    return arena_printf(arena, "It is %zu of %zu in its ClusterQueue%s", forecast->position,
                        forecast->of, outlook_text(arena, forecast, now));
}
