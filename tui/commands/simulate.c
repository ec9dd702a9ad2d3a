/* `simulate fit`. */
#include "core/doctor/verdict.h"
#include "core/sim/reach.h"
#include "core/source/manifest.h"
#include "forms/simulate_forms.h"
#include "tui/commands/profile.h"

static json_t *pod_to_place(const struct call *call, struct error *err)
{
    const char *name = values_text(&call->values, "profile"),
               *path = values_text(&call->values, "filename");
    manifest_list manifests = { 0 };
    struct profile profile;

    if (!name == !path) {
        error_set(err, ERROR_USAGE, "", "say what to place: either --profile or -f");
        return NULL;
    }
    if (name)
        return find_profile(call, name, &profile, err)
                   ? profile_pod(call->arena, &profile, values_number(&call->values, "count", 0))
                   : NULL;
    if (!manifests_load(call->arena, path, &manifests, err))
        return NULL;
    if (manifests.count == 1 && manifests.items->kind == kind_get(KIND_POD))
        return manifests.items->doc;
    error_set(err, ERROR_INVALID, "", "%s must hold exactly one Pod", path);
    return NULL;
}

static void add_verdict(struct report *report, const struct fit *fit, const struct verdict *verdict)
{
    const struct node *node = verdict->node->node;
    const char *why = verdict_why(report->arena, node, verdict);
    string_list reasons = verdict_reasons(report->arena, verdict);
    json_t *counts = doc_at(report->json, "reasons");
    bool passed = verdict->filter == FILTER_PASSED;

    vec_each(reason, &reasons)
        json_object_set_new(counts, *reason,
                            json_integer(json_integer_value(json_object_get(counts, *reason)) + 1));
    if (passed)
        json_array_append_new(doc_at(report->json, "feasible"), doc_string(node_name(node)));
    if (passed && verdict->score == fit->top_score)
        json_array_append_new(doc_at(report->json, "best"), doc_string(node_name(node)));
    json_array_append_new(
        doc_at(report->json, "nodes"),
        json_pack("{so so}", "name", doc_string(node_name(node)), "why", doc_string(why)));
    table_row(&report->table, node->object.id, NULL);
    table_text(&report->table, ROLE_TEXT, "%s", node_name(node));
    table_text(&report->table, passed ? ROLE_GOOD : ROLE_MUTED, "%s %s", passed ? "✓" : "✗", why);
}

static bool simulate_fit(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = { { "NODE" }, { "VERDICT" }, { 0 } };
    json_t *doc = pod_to_place(call, err);
    int64_t replicas = values_number(&call->values, "replicas", 1), capacity;
    const struct pod *pod;
    const struct sim *sim;
    struct fit fit;

    if (!doc || !cluster_require(call->cluster, KINDS_CAPACITY, err))
        return false;
    pod = pod_from_doc(call->arena, doc);
    sim = sim_new(call->arena, call->cluster);
    fit = sim_fit(call->arena, sim, pod);
    capacity = sim_capacity(sim, pod);
    report->negative = capacity < replicas;
    report->json =
        arena_json(call->arena, json_pack("{sb sI s[] s[] s{} s[] s[]}", "fits", !report->negative,
                                          "capacity", (json_int_t)capacity, "feasible", "best",
                                          "reasons", "nodes", "notModelled"));
    report_table(report, columns, "The cluster has no nodes.");
    vec_each(verdict, &fit.verdicts)
        add_verdict(report, &fit, verdict);
    page_line(&report->page, report->negative ? ROLE_ERROR : ROLE_GOOD,
              "%s: there is room for %lld of %lld replica%s",
              report->negative ? "✗ It does not fit" : "✓ It fits", (long long)capacity,
              (long long)replicas, plural((size_t)replicas));
    return true;
}

const struct command simulate_commands[] = {
    { "simulate fit", "Say whether and where a workload would start now", fit_form,
      KINDS_SIM | KINDS_PROFILE, simulate_fit },
    { 0 },
};
