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

json_t *finding_json(const struct finding *finding)
{
    struct arena scratch = { 0 };
    json_t *fix =
        finding->fix ? doc_string(arena_printf(&scratch, "gpuadm %s", finding->fix)) : NULL;
    json_t *remedy = doc_string_array(&finding->remedy);

    arena_release(&scratch);
    if (fix)
        json_array_append(remedy, fix);
    return json_pack("{ss ss so so so so so? sb}", "severity", severity_name(finding->severity),
                     "cause", cause_name(finding->cause), "target", target_json(finding->target),
                     "summary", doc_string(finding->summary), "evidence",
                     doc_string_array(&finding->evidence), "remedy", remedy, "fix", fix, "waived",
                     finding->waived);
}

json_t *findings_json(const struct findings *findings)
{
    json_t *array = json_array();

    vec_each(finding, &findings->list)
        json_array_append_new(array, finding_json(finding));
    return array;
}
