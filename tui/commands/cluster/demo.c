#include "tui/cli/command.h"

#include "core/source/demo/demo.h"

static bool reset(const struct call *call, struct report *report, struct error *err)
{
    if (values_switch(&call->options, "read-only", false) ||
        values_switch(&call->options, "dry-run", false))
        return fail(err, ERROR_USAGE,
                    "demo reset discards every change to the demo, so it takes neither --read-only "
                    "nor --dry-run");
    report->json = arena_json(call->arena, json_pack("{sb}", "reset", true));
    page_line(&report->page, ROLE_GOOD, "✓ The demo cluster has been reset");
    if (call->source && call->source->type == SOURCE_DEMO)
        cluster_release(&call->source->cluster);
    return demo_reset(err);
}

const struct command demo_commands[] = {
    { "demo reset", "Discard every change to the demo cluster", NULL, 0, reset,
      .flags = COMMAND_OFFLINE | COMMAND_ACTS },
    { 0 },
};
