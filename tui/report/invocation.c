#include "tui/report/invocation.h"

static const char *source_flags = "";

void invocation_set_flags(const char *flags)
{
    source_flags = flags;
}

const char *invocation(struct arena *arena, const char *command)
{
    return arena_printf(arena, "gpuadm %s%s%s", source_flags, *source_flags ? " " : "", command);
}

json_t *finding_json(const struct finding *finding)
{
    struct arena scratch = { 0 };
    /* The flags come last here, since scripts match the start of a fix. */
    json_t *fix = finding->fix
                      ? doc_string(trimmed(&scratch, arena_printf(&scratch, "gpuadm %s %s",
                                                                  finding->fix, source_flags)))
                      : NULL;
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
