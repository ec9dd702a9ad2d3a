#include "core/diagnose/scheduling/unschedulable.h"

#include "core/diagnose/scheduling/filter_text.h"

enum { MOST_NAMES = 3 };

const struct node_check *find_check(const struct unschedulable_context *context,
                                    node_check_test *test)
{
    vec_each(check, &context->checks)
        if (test(check))
            return check;
    return NULL;
}

const char *checked_names(const struct unschedulable_context *context, node_check_test *test)
{
    string_list names = { 0 };

    vec_each(check, &context->checks)
        if (test(check))
            vec_push(context->arena, &names, node_name(check->node));
    return strings_phrase(context->arena, &names, MOST_NAMES);
}

void cite_checks(struct unschedulable_context *context, node_check_test *test)
{
    size_t cited = 0;

    vec_each(check, &context->checks)
        if (test(check) && cited++ < MOST_EVIDENCE)
            finding_evidence(context->findings, "%s %s", node_name(check->node),
                             filter_text(context->arena, check->node, check->verdict));
}

void report_unschedulable(struct unschedulable_context *context, enum cause cause,
                          const char *format, ...)
{
    bool is_root = context->findings->list.count == context->first;
    va_list arguments;

    va_start(arguments, format);
    finding_add(context->findings, is_root ? SEVERITY_ERROR : SEVERITY_WARNING, cause,
                context->pending->target, "%s %s", context->pending->subject,
                arena_vprintf(context->arena, format, arguments));
    va_end(arguments);
}

bool is_eligible(const struct node_check *check)
{
    return check->selected && check->large_enough && check->open;
}
