#include "tui/cli/manifests.h"

const char *call_manifest_path(const struct call *call)
{
    return text_or(values_text(&call->values, "filename"), values_text(&call->values, "kustomize"));
}

bool call_read_manifests(const struct call *call, struct reading *reading, manifest_list *manifests,
                         struct error *err)
{
    *reading = (struct reading){ call->arena };
    vec_each(value, &call->values) {
        struct input input = { value->text, streq(value->field->name, "kustomize") };

        if ((input.kustomize || streq(value->field->name, "filename")) &&
            !manifests_load(reading, input, manifests, err))
            return false;
    }
    return true;
}

bool require_unpatched(struct arena *arena, const manifest_list *manifests, struct error *err)
{
    vec_each(manifest, manifests) {
        const char *by = manifest->patched.count ? manifest->patched.items[0]->kustomization : NULL;

        if (by)
            return fail(err, ERROR_INVALID,
                        "%s: %s changes this %s, and -f applies no patches; use -k %.*s",
                        manifest_place(arena, manifest, ""), by, doc_text(manifest->doc, "kind"),
                        (int)(strrchr(by, '/') - by), by);
    }
    return true;
}

/* Adds what was passed over to the source's warnings. */
static void call_warn_of_passed(const struct call *call, const struct reading *reading)
{
    struct source *source = call->source;
    string_list lines = reading_summary(call->arena, reading);

    vec_each(line, &lines)
        strings_add_once(&source->arena, &source->warnings,
                         arena_printf(&source->arena, "passed over %s", *line));
}

bool call_manifests(const struct call *call, manifest_list *manifests, struct error *err)
{
    struct reading reading;

    if (!call_read_manifests(call, &reading, manifests, err) ||
        !require_no_errors(&reading.broken, err) || !require_unpatched(call->arena, manifests, err))
        return false;
    call_warn_of_passed(call, &reading);
    return true;
}
