#include "core/diagnose/scheduling/unschedulable.h"

#include "core/diagnose/scheduling/filter_text.h"

enum { MOST_NAMES = 3 };

bool is_any(const struct node_check *check)
{
    return check != NULL;
}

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

bool report_node(struct unschedulable_context *context, const struct node_check *check,
                 const char *lead, const struct finding *fault, enum cause overdue)
{
    const struct diagnoser *diagnoser = context->diagnoser;
    struct findings *findings = context->findings;
    bool is_root = findings->list.count == context->first,
         is_new = node_is_starting(diagnoser, check->node);
    bool passes = fault->cause == CAUSE_STARTING && !check->taint &&
                  (is_new || is_recent(diagnoser, context->pod->object.created));
    struct finding own = *fault;

    if (fault->cause == CAUSE_STARTING)
        own.cause = !passes ? overdue : is_new ? CAUSE_SCALING_UP : CAUSE_STARTING;
    blame_node(findings,
               passes    ? SEVERITY_NOTE
               : is_root ? SEVERITY_ERROR
                         : SEVERITY_WARNING,
               context->pending->target,
               arena_printf(context->arena, "%s %s", context->pending->subject, lead), &own);
    /* The node's fix does not start this pod. */
    findings->list.items[findings->list.count - 1].fix = NULL;
    return passes && is_root;
}

bool is_possible(const struct node_check *check)
{
    return check->selected && check->large_enough && !check->taint;
}
