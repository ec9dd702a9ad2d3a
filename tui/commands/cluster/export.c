#include "core/change/manifests/export.h"

#include "core/base/file.h"
#include "core/base/map.h"
#include "core/change/secrets.h"
#include "core/encoding/yaml_write.h"
#include "forms/general_forms.h"
#include "tui/cli/command.h"

#include <stdlib.h>

/* With a slash at its end; "" if it does not exist. */
static const char *real_folder(struct arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    const char *folder = real ? arena_printf(arena, "%s/", real) : "";

    free(real);
    return folder;
}

static bool may_write(const struct call *call, const char *folder, struct error *err)
{
    vec_each(from, &call->source->options.from)
        if (is_folder(*from) &&
            streq(real_folder(call->arena, folder), real_folder(call->arena, *from)))
            return fail(err, ERROR_USAGE,
                        "%s is given with --from, and such files are never changed", folder);
    return true;
}

static bool write_folder(struct report *report, const json_t *manifests, const char *folder,
                         struct error *err)
{
    struct arena *arena = report->arena;
    string_list names = { 0 }, left = { 0 };
    struct string_set written = { 0 };

    if (!folder_make(folder, err) || !folder_list(arena, folder, &names, err))
        return false;
    doc_each(manifest, doc_for_walking(manifests)) {
        const char *name = export_file_name(arena, target_of_doc(manifest)),
                   *text = yaml_text(arena, manifest);

        if (!file_replace(arena_printf(arena, "%s/%s", folder, name), text, strlen(text), 0600,
                          err))
            return false;
        set_add(arena, &written, name);
    }
    vec_each(name, &names)
        if (export_names_files_so(arena, *name) && !set_has(&written, *name))
            vec_push(arena, &left, *name);
    report->json =
        arena_json(arena, json_pack("{so so so sO}", "path", doc_string(folder), "files",
                                    doc_string_array(&written.keys), "leftOver",
                                    doc_string_array(&left), "unknown", report->unknown));
    page_line(&report->page, ROLE_GOOD, "✓ Wrote %zu manifest%s to %s", written.keys.count,
              plural(written.keys.count), folder);
    if (left.count > 0)
        page_line(&report->page, ROLE_WARNING,
                  "! Left from an earlier export, and not part of this one: %s",
                  strings_phrase(arena, &left, 8));
    return true;
}

static bool export(const struct call *call, struct report *report, struct error *err)
{
    struct arena *arena = report->arena;
    const char *folder = text_or(values_text(&call->values, "folder"), "-");
    object_list objects = export_objects(arena, call->cluster, call->namespace);
    json_t *manifests = arena_json(arena, json_array());
    string_list with_secrets = { 0 };

    vec_each(object, &objects) {
        json_t *manifest = export_manifest(arena, (*object)->doc),
               *masked = doc_copy(arena, manifest);

        json_array_append(manifests, manifest);
        mask_manifest_secrets(arena, masked, NULL);
        if (!json_equal(masked, manifest))
            vec_push(arena, &with_secrets, target_text(arena, (*object)->id));
    }
    report_unknown(report, call->cluster, KINDS_EXPORT & ~KIND_BIT(KIND_DSC_INITIALIZATION));
    if (with_secrets.count > 0)
        vec_push(arena, &report->remarks,
                 arena_printf(arena, "a token or password is written out in %s; keep it out of Git",
                              strings_phrase(arena, &with_secrets, 8)));
    if (call->source->has_snapshot)
        vec_push(arena, &report->remarks,
                 "a snapshot holds no env values, so the runtimes lack them");
    if (objects.count == 0)
        vec_push(arena, &report->remarks, "there are no settings to export");
    if (!streq(folder, "-"))
        return may_write(call, folder, err) && write_folder(report, manifests, folder, err);
    report->manifests = manifests;
    return true;
}

const struct command export_commands[] = {
    { "export", "Write all profiles, images, runtimes and queues as manifests", export_form,
      KINDS_EXPORT, export, .flags = COMMAND_ACTS },
    { 0 },
};
