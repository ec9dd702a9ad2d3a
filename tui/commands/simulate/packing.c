#include "tui/commands/simulate/packing.h"

#include "core/encoding/yaml_write.h"
#include "core/model/kubernetes/scheduler_config.h"
#include "core/whatif/packing.h"
#include "tui/commands/describe.h"

void describe_scoring(struct report *report, const struct sim *sim, const char *scheduler)
{
    const struct scheduler_profile *profile = scheduler_profile_for(sim->config, scheduler);
    string_list names = { 0 };

    if (!sim->config->origin)
        return;
    vec_each(resource, &profile->scored)
        vec_push(report->arena, &names, resource->name);
    page_line(&report->page, ROLE_MUTED, "Nodes are scored as in %s: %s.", sim->config->origin,
              profile->weights[SCORE_RESOURCES]
                  ? arena_printf(report->arena, "%s by %s",
                                 scoring_strategy_name(profile->strategy),
                                 strings_phrase(report->arena, &names, 4))
                  : "not by their resources");
}

static void add_row(struct table *table, const struct packing_group *group)
{
    table_row(table, (struct target){ 0 });
    table_text(table, ROLE_TEXT, "%s", group->model);
    table_number(table, group->nodes);
    table_number(table, group->pods);
    table_number(table, group->free_now);
    table_number(table, group->free_as_configured);
    table_number(table, group->free_packed);
    table_signed(table, group->free_packed - group->free_now);
}

static void describe_gain(struct report *report, const struct packing_result *result)
{
    const struct packing_group *total = &result->total;
    int64_t gain = total->free_packed - total->free_now;

    if (total->nodes == 0)
        return;
    if (gain <= 0) {
        page_line(&report->page, ROLE_TEXT,
                  "Packing would free no further node: %lld of %lld %s wholly free now",
                  (long long)total->free_now, (long long)total->nodes,
                  total->free_now == 1 ? "is" : "are");
        return;
    }
    page_line(&report->page, ROLE_GOOD,
              "✓ Packing would free %lld more whole node%s: %lld of %lld instead of %lld",
              (long long)gain, plural((size_t)gain), (long long)total->free_packed,
              (long long)total->nodes, (long long)total->free_now);
    page_line(&report->page, ROLE_MUTED,
              "The scheduler moves no running pod, so the gain comes as pods are replaced.");
    page_heading(&report->page, "The configuration that was simulated");
    page_yaml(&report->page, yaml_text(report->arena, result->config));
}

bool simulate_packing(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "MODEL", "model", COLUMN_NAME, "The model of accelerator" },
        { "NODES", "nodes", COLUMN_NUMBER, "The nodes in service that have it" },
        { "PODS", "pods", COLUMN_NUMBER | COLUMN_OPTIONAL, "Their pods that hold accelerators" },
        { "FREE NOW", "freeNow", COLUMN_NUMBER, "The nodes with no accelerator in use" },
        { "AS CONFIGURED", "freeAsConfigured", COLUMN_NUMBER,
          "The same if the scheduler placed those pods again, as it is configured" },
        { "PACKED", "freePacked", COLUMN_NUMBER, "The same if it packed them" },
        { "GAIN", "gain", COLUMN_NUMBER, "PACKED less FREE NOW" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "No node in service has accelerators.");
    struct simulation *simulation;
    struct packing_result result;

    if (!cluster_can_simulate(call->cluster, err))
        return false;
    result = whatif_packing(simulation = simulation_new(call->arena, call->cluster));
    vec_each(group, &result.groups)
        add_row(table, group);
    report->json = arena_json(
        report->arena, json_pack("{so sI sI sI sI sO}", "models", rows_json(table), "freeNow",
                                 (json_int_t)result.total.free_now, "freeAsConfigured",
                                 (json_int_t)result.total.free_as_configured, "freePacked",
                                 (json_int_t)result.total.free_packed, "gain",
                                 (json_int_t)(result.total.free_packed - result.total.free_now),
                                 "config", result.config));
    describe_scoring(report, simulation->sim, DEFAULT_SCHEDULER);
    describe_gain(report, &result);
    describe_not_modelled(report, &result.not_modelled);
    report_unknown(report, call->cluster, KINDS_CAPACITY | KINDS_DEVICES);
    return true;
}
