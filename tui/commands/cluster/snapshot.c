#include "core/source/files/snapshot.h"
#include "core/base/file.h"
#include "forms/general_forms.h"
#include "tui/cli/command.h"

#include <sys/stat.h>

static void release_text(void *text)
{
    buf_release(text);
}

static bool may_replace(const struct call *call, const char *path, struct error *err)
{
    struct stat target, input;

    if (stat(path, &target) != 0)
        return true;
    vec_each(from, &call->source->options.from)
        if (stat(*from, &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return fail(err, ERROR_USAGE,
                        "%s is given with --from, and such files are never changed", path);
    return S_ISREG(target.st_mode) ||
           fail(err, ERROR_USAGE, "%s is not a regular file; leave it out to print the snapshot",
                path);
}

static bool snapshot(const struct call *call, struct report *report, struct error *err)
{
    const char *path = text_or(values_text(&call->values, "file"),
                               text_or(values_text(&call->values, "filename"), "-"));
    struct buf *text = arena_new(call->arena, struct buf);
    size_t objects;

    arena_defer(call->arena, release_text, text);
    if ((!streq(path, "-") && !may_replace(call, path, err)) ||
        !snapshot_write(call->source, text, &objects, err))
        return false;
    report_unknown(report, &call->source->cluster, KINDS_ALL);
    if (streq(path, "-")) {
        report->verbatim = buf_text(text);
        return true;
    }
    report->json =
        arena_json(call->arena, json_pack("{so sI sO}", "path", doc_string(path), "objects",
                                          (json_int_t)objects, "unknown", report->unknown));
    page_line(&report->page, ROLE_GOOD, "✓ Wrote %zu object%s to %s", objects, plural(objects),
              path);
    return file_replace(path, buf_text(text), text->length, 0600, err);
}

const struct command snapshot_commands[] = {
    { "snapshot", "Write the cluster to a file for --from, without Secrets or env values",
      snapshot_form, 0, snapshot, .flags = COMMAND_ACTS },
    { 0 },
};
