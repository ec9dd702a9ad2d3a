#include "core/diagnose/scheduling/unschedulable.h"

#include "core/diagnose/scheduling/filter_text.h"

enum { MOST_NAMES = 3 };

const struct prospect *scene_find(const struct scene *scene, prospect_test *test)
{
    vec_each(prospect, &scene->prospects)
        if (test(prospect))
            return prospect;
    return NULL;
}

const char *scene_names(const struct scene *scene, prospect_test *test)
{
    string_list names = { 0 };

    vec_each(prospect, &scene->prospects)
        if (test(prospect))
            vec_push(scene->arena, &names, node_name(prospect->node));
    return strings_phrase(scene->arena, &names, MOST_NAMES);
}

void scene_cite(struct scene *scene, prospect_test *test)
{
    size_t cited = 0;

    vec_each(prospect, &scene->prospects)
        if (test(prospect) && cited++ < MOST_EVIDENCE)
            finding_evidence(scene->findings, "%s %s", node_name(prospect->node),
                             verdict_why(scene->arena, prospect->node, prospect->verdict));
}

void scene_report(struct scene *scene, enum cause cause, const char *format, ...)
{
    bool is_root = scene->findings->list.count == scene->first;
    va_list arguments;

    va_start(arguments, format);
    finding_add(scene->findings, is_root ? SEVERITY_ERROR : SEVERITY_WARNING, cause,
                scene->applicant->target, "%s %s", scene->applicant->subject,
                arena_vprintf(scene->arena, format, arguments));
    va_end(arguments);
}

bool is_eligible(const struct prospect *prospect)
{
    return prospect->selected && prospect->large_enough && prospect->open;
}
