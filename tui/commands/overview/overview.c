/* `overview`: whether anything is wrong, and who has the accelerators. */
#include "tui/commands/overview/overview.h"

#include "core/diagnose/attention.h"
#include "forms/overview_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"
#include "tui/commands/measured.h"
#include "tui/commands/trouble/trouble.h"

#define KINDS_OVERVIEW (KINDS_DIAGNOSIS | KINDS_WORKLOAD | KINDS_TOTALS)
/* Without these, an empty list is no all-clear. */
#define KINDS_ATTENTION (KINDS_CAPACITY | KIND_BIT(KIND_EVENT) | KINDS_WITH_PODS | KINDS_PROFILE)

static void add_attention(struct table *table, const struct stuck_workload *entry)
{
    struct target id = entry->workload->id;
    const struct finding *finding = &entry->finding;
    bool is_profile = profile_codec_of(id.kind) != NULL;

    add_stuck_row(table, entry);
    table_target(table, id);
    table_show(table, severity_role(finding->severity), "%s %s/%s",
               severity_mark(finding->severity),
               is_profile ? "profile" : lowered(table->arena, id.kind->name), id.name);
    table_text(table, ROLE_TEXT, "%s", severity_name(finding->severity));
    table_text(table, ROLE_TEXT, "%s", id.kind->name);
    table_text(table, ROLE_TEXT, "%s", id.name);
    table_text(table, ROLE_TEXT, "%s", is_profile ? "" : id.namespace);
    table_text(table, ROLE_MUTED, "%s", cause_name(finding->cause));
    add_root_cause(table, entry, ROLE_TEXT);
    table_number(table, entry->accelerators);
}

static void fill_attention(struct report *report, struct diagnoser *diagnoser,
                           const struct call *call)
{
    static const struct column columns[] = {
        { "OBJECT", "target", COLUMN_NAME | COLUMN_NO_CSV,
          "Stuck or idle work, a faulty or cordoned node, or a profile that can run nowhere; the "
          "worst "
          "first. ✗ is an error, ! a warning and · a note" },
        { "SEVERITY", NULL, COLUMN_CSV_ONLY },
        { "KIND", NULL, COLUMN_CSV_ONLY },
        { "NAME", NULL, COLUMN_CSV_ONLY },
        { "PROJECT", NULL, COLUMN_NAME | COLUMN_OPTIONAL, HELP_PROJECT },
        { "CAUSE", NULL, COLUMN_OPTIONAL, HELP_CAUSE },
        { "WHY", "finding", COLUMN_SENTENCE, HELP_WHY },
        { NULL, "accelerators" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "Loading…");
    stuck_list list;

    table->title = "Needs attention";
    /* A part of a cluster looks broken. */
    if (call->interactive && !cluster_has_loaded(call->cluster, KINDS_OVERVIEW))
        return;
    list = needs_attention(diagnoser, call->namespace);
    table->name_sample = node_name_sample(table->arena, call->cluster);
    table->empty = cluster_knows(call->cluster, KINDS_ATTENTION)
                       ? "✓ Nothing needs attention."
                       : "? Nothing needs attention in what could be read.";
    vec_each(entry, &list)
        add_attention(table, entry);
}

static bool show_overview(const struct call *call, struct report *report, struct error *err)
{
    struct table *models = report_section(report, NULL, NO_ACCELERATORS);
    struct table *projects = report_section(report, NULL, "No project holds an accelerator.");
    struct table *map = report_section(report, NULL, NO_ACCELERATORS);
    struct arena scratch = { 0 }; /* the console keeps a report for long, but not these */
    struct diagnoser *diagnoser;
    demand_list demands;

    if (!call->interactive &&
        !call_load_owners(call, &(struct owner_scope){ call->namespace }, err))
        return false;
    if (cluster_has_loaded(call->cluster, KINDS_OVERVIEW))
        call_probe_admission(call);
    diagnoser = diagnoser_new(&scratch, call->cluster);
    fill_attention(report, diagnoser, call);
    demands = inventory_demand(&scratch, call->cluster);
    fill_models(models,
                diagnoser_sim(diagnoser) ? diagnoser->sim : sim_new(&scratch, call->cluster),
                &demands);
    fill_projects(projects, call, &demands);
    fill_map(map, call->cluster, models);
    arena_release(&scratch);
    map->title = "Accelerators";
    describe_origin(&report->page, call->cluster);
    if (!cluster_knows(call->cluster, KIND_BIT(KIND_NODE)))
        models->empty = map->empty = "? The nodes are not known.";
    if (!cluster_knows(call->cluster, KIND_BIT(KIND_POD)))
        projects->empty = "? The pods are not known.";
    report_unknown(report, call->cluster, KINDS_ATTENTION | KINDS_COUNTED);
    if (!call->interactive)
        report->json = arena_json(
            report->arena, json_pack("{so so so so sO}", "attention", rows_json(&report->table),
                                     "models", rows_json(models), "projects", rows_json(projects),
                                     "map", rows_json(map), "unknown", report->unknown));
    return cluster_require_any(call->cluster, KINDS_CAPACITY, err);
}

const struct command overview_commands[] = {
    { "overview", "Show what needs attention, and who has the accelerators", NULL, KINDS_OVERVIEW,
      show_overview, .flags = COMMAND_MEASURES },
    { "top", "Show accelerator totals by identifier, by model and by project", top_form,
      KINDS_TOTALS, show_top },
    { "usage list", "List the workloads that hold accelerators, and how busy they keep them",
      usage_list_form, KINDS_INVENTORY | KINDS_WORKLOAD, list_usage },
    { "usage report", "Add up the GPU-hours that were held and busy in a period", usage_report_form,
      KINDS_INVENTORY | KINDS_WORKLOAD, report_usage },
    { 0 },
};
