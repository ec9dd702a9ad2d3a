#include "core/source/files/kustomize.h"

#include "core/base/file.h"
#include "core/base/process.h"

static const struct renderer {
    const char *program, *verb;
} renderers[] = { { "kustomize", "build" }, { "kubectl", "kustomize" }, { "oc", "kustomize" } };

static bool render(struct arena *arena, const struct renderer *renderer, const char *folder,
                   struct buf *out, struct error *err)
{
    /* Otherwise it could be taken for an option or a URL. */
    const char *operand = *folder == '/' ? folder : arena_printf(arena, "./%s", folder);
    struct buf messages = { 0 };
    struct process process = {
        strings_of(arena, (const char *[]){ renderer->program, renderer->verb, operand, NULL }),
        .output = out,
        .messages = &messages,
    };
    bool ran = process_run(&process, err);
    string_list lines = strings_split(arena, trimmed(arena, buf_finish(&messages, arena)), '\n');

    if (!ran || process.status == 0)
        return ran;
    /* Its warnings about deprecated fields come first, and could crowd out the cause. */
    while (lines.count > 1 && starts_with(lines.items[0], "# Warning"))
        lines = (string_list){ lines.items + 1, lines.count - 1 };
    return fail(err, ERROR_INVALID, "%s could not render %s: %s", renderer->program, folder,
                text_or(strings_join(arena, &lines, "\n"),
                        arena_printf(arena, "it exited with %d", process.status)));
}

bool kustomize_render(const char *folder, struct buf *out, struct error *err)
{
    struct arena scratch = { 0 };
    const struct renderer *found = NULL;
    bool ok;

    if (!is_folder(folder))
        return fail(err, ERROR_USAGE, "-k needs a folder with a kustomization, and %s is no folder",
                    folder);
    for (size_t i = 0; i < COUNT_OF(renderers) && !found; i++)
        if (program_is_installed(&scratch, renderers[i].program))
            found = &renderers[i];
    ok = found ? render(&scratch, found, folder, out, err)
               : fail(err, ERROR_NOT_FOUND, "-k needs kustomize, kubectl or oc, and PATH has none");
    arena_release(&scratch);
    return ok;
}
