#include "core/model/attribution.h"

#include "core/model/object.h"

struct attribution attribution_decode(struct arena *arena, const json_t *doc)
{
    timestamp_ms when = timestamp_parse(doc_text(doc, ANNOTATION(ATTRIBUTION_TIME)));

    if (!when)
        return (struct attribution){ "", "" };
    return (struct attribution){ doc_keep(arena, doc, ANNOTATION(ATTRIBUTION_USER)),
                                 doc_keep(arena, doc, ANNOTATION(ATTRIBUTION_REASON)), when };
}

void attribution_store(struct arena *arena, json_t *doc, const struct attribution *attribution)
{
    bool had_any = doc_at(doc, ANNOTATION(ATTRIBUTION_TIME)) != NULL;

    if (!attribution && !had_any)
        return;
    doc_set(doc, ANNOTATION(ATTRIBUTION_TIME),
            attribution ? json_string(timestamp_format(arena, attribution->when)) : NULL);
    doc_set(doc, ANNOTATION(ATTRIBUTION_USER),
            attribution && *attribution->user ? doc_string(attribution->user) : NULL);
    doc_set(doc, ANNOTATION(ATTRIBUTION_REASON),
            attribution && *attribution->reason ? doc_string(attribution->reason) : NULL);
    if (doc_is_empty(doc_at(doc, "metadata.annotations")))
        doc_set(doc, "metadata.annotations", NULL);
}

const char *attribution_text(struct arena *arena, const struct attribution *attribution)
{
    const char *when = timestamp_format(arena, attribution->when);

    if (!attribution->when)
        return "";
    return arena_printf(arena, "%s%s%son %.10s %.5s UTC%s%s", *attribution->user ? "by " : "",
                        attribution->user, *attribution->user ? " " : "", when,
                        when + strlen("2025-01-29T"), *attribution->reason ? ": " : "",
                        attribution->reason);
}
