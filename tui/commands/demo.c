/* `demo reset`, and a look at the demo that leaves no trace. */
#include "tui/commands/demo.h"

#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/source/demo.h"
#include "tui/commands/command.h"

#include <unistd.h>

extern const struct embedded_file demo_files[];

static bool shelve_whole(void *cluster, const struct kind *kind, json_t *doc, size_t line,
                         struct error *err)
{
    (void)line, (void)err;
    cluster_put(cluster, object_new(kind, doc, true));
    return true;
}

struct source *demo_peek(struct arena *arena, struct error *err)
{
    struct source_options options = { 0 };
    struct source *source;

    vec_push(arena, &options.from, arena_printf(arena, "%s/demo.json", state_folder(arena)));
    if (access(options.from.items[0], F_OK) == 0)
        return source_open(&options, err);
    source = source_absent(&(struct error){ 0 });
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_cover(&source->cluster, id, COVERAGE_COMPLETE, NULL);
    for (const struct embedded_file *file = demo_files; file->name; file++) {
        struct buf text = { 0 };

        buf_puts(&text, file->text);
        manifest_read_text(&(struct manifest_reader){ shelve_whole, &source->cluster, KINDS_ALL },
                           &text, file->name, err);
        buf_release(&text);
    }
    return source;
}

static bool reset(const struct call *call, struct report *report, struct error *err)
{
    if (values_switch(&call->options, "read-only", false) ||
        values_switch(&call->options, "dry-run", false))
        return fail(err, ERROR_USAGE,
                    "demo reset drops every change to the demo, so it takes neither --read-only "
                    "nor --dry-run");
    report->json = arena_json(call->arena, json_pack("{sb}", "reset", true));
    page_line(&report->page, ROLE_GOOD, "✓ The demo cluster is as it was at first");
    if (call->source && call->source->type == SOURCE_DEMO)
        cluster_release(&call->source->cluster);
    return demo_reset(err);
}

const struct command demo_commands[] = {
    { "demo reset", "Drop every change to the demo cluster", NULL, 0, reset,
      .flags = COMMAND_OFFLINE | COMMAND_ACTS },
    { 0 },
};
