/* The diagnosis of a whole project. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/queue/queue_health.h"

static void examine_refusals(struct diagnoser *diagnoser, struct target project, const char *words,
                             struct findings *findings)
{
    enum { RECENT_MS = 10 * 60 * 1000 };
    const struct event *latest = NULL;

    cluster_each(object, diagnoser->cluster, KIND_EVENT) {
        const struct event *event = as_event(object);

        if (streq(object->id.namespace, project.name) && strstr(event->message, words) &&
            (diagnoser->cluster->recorded || diagnoser->now - event->last < RECENT_MS) &&
            (!latest || event->last > latest->last))
            latest = event;
    }
    if (latest && (diagnoser->now - latest->last < RECENT_MS ||
                   !webhook_is_back(findings->arena, diagnoser->cluster, latest->message)))
        diagnose_refusal(diagnoser->cluster, project,
                         arena_printf(findings->arena, "New work in %s", project.name),
                         latest->message, findings);
}

void diagnose_project(struct diagnoser *diagnoser, const char *namespace, struct findings *findings)
{
    struct target project = namespace_target(namespace);
    stuck_list stuck = list_stuck(diagnoser, namespace);
    size_t first = findings->list.count;

    examine_webhooks(diagnoser->cluster, namespace, findings);
    if (findings->list.count == first)
        examine_refusals(diagnoser, project, "failed calling webhook", findings);
    vec_each(entry, &stuck)
        vec_push(findings->arena, &findings->list, entry->finding);
    if (!findings_blocker(findings))
        examine_refusals(diagnoser, project, FORBIDDEN_WORDS, findings);
    examine_project_queues(diagnoser->cluster, namespace, findings);
    examine_controllers(diagnoser->cluster, project, findings);
    examine_full_quotas(diagnoser->cluster, namespace, findings);
}
