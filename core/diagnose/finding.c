#include "core/diagnose/finding.h"

const char *severity_name(enum severity severity)
{
    static const char *const names[] = { "note", "warning", "error" };

    return names[severity];
}

const char *cause_name(enum cause cause)
{
#define CAUSE_NAME(id, name) name,
    static const char *const names[] = { CAUSES(CAUSE_NAME) };

    return names[cause];
}

enum cause cause_parse(const char *name)
{
    enum cause cause = 0;

    while (cause < CAUSE_COUNT && !streq(name, cause_name(cause)))
        cause++;
    return cause;
}

struct finding *finding_add(struct findings *findings, enum severity severity, enum cause cause,
                            struct target target, const char *format, ...)
{
    struct finding finding = { severity, cause, target_copy(findings->arena, target) };
    va_list arguments;

    va_start(arguments, format);
    finding.summary = arena_vprintf(findings->arena, format, arguments);
    va_end(arguments);
    vec_push(findings->arena, &findings->list, finding);
    return &findings->list.items[findings->list.count - 1];
}

static struct finding *newest(struct findings *findings)
{
    return &findings->list.items[findings->list.count - 1];
}

void finding_evidence(struct findings *findings, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vec_push(findings->arena, &newest(findings)->evidence,
             arena_vprintf(findings->arena, format, arguments));
    va_end(arguments);
}

void finding_remedy(struct findings *findings, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vec_push(findings->arena, &newest(findings)->remedy,
             arena_vprintf(findings->arena, format, arguments));
    va_end(arguments);
}

void finding_fix_with(struct findings *findings, enum fix fix, string_list arguments)
{
    newest(findings)->fix = fix_line(findings->arena, fix, &arguments);
}

struct finding finding_copy(struct arena *arena, const struct finding *finding)
{
    struct finding copy = *finding;

    copy.target = target_copy(arena, finding->target);
    copy.summary = arena_strdup(arena, finding->summary);
    copy.evidence = strings_copy(arena, &finding->evidence);
    copy.remedy = strings_copy(arena, &finding->remedy);
    copy.fix = finding->fix ? arena_strdup(arena, finding->fix) : NULL;
    return copy;
}

void findings_promote(struct findings *findings, size_t position)
{
    struct finding *items = findings->list.items, promoted = *newest(findings);

    for (size_t i = findings->list.count - 1; i > position; i--) {
        items[i] = items[i - 1];
        if (items[i].severity == SEVERITY_ERROR)
            items[i].severity = SEVERITY_WARNING;
    }
    items[position] = promoted;
}

void findings_sort(struct findings *findings)
{
    struct findings sorted = { .arena = findings->arena };

    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
        vec_each(finding, &findings->list)
            if ((int)finding->severity == severity)
                vec_push(sorted.arena, &sorted.list, *finding);
    *findings = sorted;
}

const struct finding *findings_blocker(const struct findings *findings)
{
    vec_each(finding, &findings->list)
        if (finding->severity == SEVERITY_ERROR && !finding->waived)
            return finding;
    return NULL;
}
