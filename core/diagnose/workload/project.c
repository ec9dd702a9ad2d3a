/* The diagnosis of a whole project. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/queue/queue_health.h"

static void examine_refusals(struct doctor *doctor, struct target project, const char *words,
                             struct findings *findings)
{
    enum { RECENT_MS = 10 * 60 * 1000 };
    const struct event *latest = NULL;

    cluster_each(object, doctor->cluster, KIND_EVENT) {
        const struct event *event = as_event(object);

        if (streq(object->id.namespace, project.name) && strstr(event->message, words) &&
            (doctor->cluster->recorded || doctor->now - event->last < RECENT_MS) &&
            (!latest || event->last > latest->last))
            latest = event;
    }
    if (latest && (doctor->now - latest->last < RECENT_MS ||
                   !webhook_is_back(findings->arena, doctor->cluster, latest->message)))
        diagnose_refusal(doctor->cluster, project,
                         arena_printf(findings->arena, "New work in %s", project.name),
                         latest->message, findings);
}

void diagnose_project(struct doctor *doctor, const char *namespace, struct findings *findings)
{
    struct target project = namespace_target(namespace);
    struct stuck_search stuck = { doctor, namespace };
    size_t first = findings->list.count;

    examine_webhooks(doctor->cluster, namespace, findings);
    if (findings->list.count == first)
        examine_refusals(doctor, project, "failed calling webhook", findings);
    while (stuck_search_next(&stuck))
        continue;
    vec_each(ailment, &stuck.found)
        vec_push(findings->arena, &findings->list, ailment->finding);
    if (!findings_blocker(findings))
        examine_refusals(doctor, project, FORBIDDEN_WORDS, findings);
    examine_project_queues(doctor->cluster, namespace, findings);
    examine_controllers(doctor->cluster, project, findings);
    examine_full_quotas(doctor->cluster, namespace, findings);
}
