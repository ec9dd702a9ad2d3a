/* YAML and JSON, through every decoder and rule, and on into the commands that only read. */
#include "tests/fuzz/fuzz.h"

#include "core/change/manifests/manifests.h"
#include "core/diagnose/diagnoser.h"
#include "core/encoding/yaml_locate.h"
#include "core/sim/kueue/cycle.h"
#include "core/sim/scheduler/disruption.h"
#include "core/source/files/cluster_builder.h"
#include "core/source/files/dump.h"
#include "tui/cli/command.h"

static bool check_and_store(void *builder, const struct kind *kind, json_t *doc, size_t line,
                            struct error *err)
{
    struct arena scratch = { 0 };
    struct manifest manifest = { kind, doc, "input", "", line };

    manifests_check(&(struct reading){ &scratch }, &(manifest_list){ &manifest, 1 }, false);
    arena_release(&scratch);
    return cluster_builder_take(builder, kind, doc, line, err);
}

static void run_queries(struct arena *arena, struct source *source)
{
    const struct command *command;

    for (size_t i = 0; (command = command_at(i)); i++) {
        struct call call = { arena, command, .source = source, .cluster = &source->cluster };
        struct error err;

        if (command->query && !(command->flags & (COMMAND_OFFLINE | COMMAND_ACTS)))
            call_query(&call, report_new(arena), &err);
    }
}

/* What no command reaches without an operand. */
static void simulate(struct arena *arena, const struct cluster *cluster)
{
    struct diagnoser *diagnoser = diagnoser_new(arena, cluster);
    struct findings findings = { .arena = arena };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (KINDS_WITH_PODS & KIND_BIT(id))
            cluster_each(object, cluster, id)
                diagnose_workload(diagnoser, object, &findings);
    cluster_each(namespace, cluster, KIND_NAMESPACE)
        diagnose_project(diagnoser, namespace->id.name, &findings);
    kueue_run(kueue_new(arena, cluster), NULL);
    sim_settle(arena, sim_new(arena, cluster));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cluster_builder builder = { 0 };
    static const struct source_ops no_ops;
    struct source *source = xcalloc(1, sizeof(*source));
    struct buf text = { 0 }, log = { 0 };
    struct error err;

    *source = (struct source){ &no_ops, SOURCE_DEMO, .label = "", .identity = "", .user = "" };
    buf_add(&text, (const char *)data, size);
    manifest_read_text(
        &(struct manifest_reader){ check_and_store, &builder, KINDS_ALL, .projected = true }, &text,
        "input", &err);
    dump_log(&text, "team", "p", "main", &log);
    yaml_locate(buf_text(&text), 1, "spec.tolerations[0].key");
    cluster_builder_finish(&builder, &source->cluster, KINDS_ALL);
    run_queries(&source->arena, source);
    simulate(&source->arena, &source->cluster);
    source_close(source);
    buf_release(&text);
    buf_release(&log);
    return 0;
}
