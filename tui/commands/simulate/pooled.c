/* `simulate fit --pooled`. */
#include "tui/commands/simulate/simulate.h"

#include "core/diagnose/whatif.h"
#include "core/whatif/pooled.h"
#include "tui/commands/describe.h"

static void describe_devices(struct report *report, const struct pooled_fit *fit)
{
    doc_set(report->json, "environment.RCUDA_DEVICE_COUNT",
            json_sprintf("%lld", (long long)fit->wanted));
    page_line(&report->page, ROLE_GOOD, "✓ It fits on %s, with pooled GPUs",
              node_name(fit->host->node));
    page_line(&report->page, ROLE_ACCENT, "RCUDA_DEVICE_COUNT=%lld", (long long)fit->wanted);
    vec_each(device, &fit->devices) {
        bool local = device->node == fit->host;
        const char *node = node_name(device->node->node);
        const char *name =
            arena_printf(report->arena, "RCUDA_DEVICE_%td", device - fit->devices.items);
        const char *value = arena_printf(report->arena, "%s:%lld", local ? "127.0.0.1" : node,
                                         (long long)device->index);

        json_object_set_new(doc_at(report->json, "environment"), name, doc_string(value));
        json_array_append_new(doc_at(report->json, "devices"),
                              json_pack("{so sI sb sb}", "node", doc_string(node), "index",
                                        (json_int_t)device->index, "local", local, "indexAssumed",
                                        device->index_assumed));
        page_line(&report->page, ROLE_ACCENT, "%s=%s", name, value);
        page_put(&report->page, ROLE_MUTED, "  # %s%s", local ? "local" : "remote",
                 device->index_assumed ? "; the index is assumed" : "");
    }
}

static const char *obstacle(struct simulation *simulation, const struct pooled_fit *fit)
{
    struct findings findings = { .arena = simulation->arena };

    explain_pending_submission(fit->submission, &findings);
    explain_submitted_pods(simulation, fit->submission, &findings);
    if (!submission_is_admitted(fit->submission))
        return findings.list.items->summary;
    if (!fit->host)
        return "no node has room for the rest of it";
    return arena_printf(simulation->arena, "%lld GPUs are free in all, and it needs %lld",
                        (long long)fit->free, (long long)fit->wanted);
}

bool simulate_pooled_fit(struct simulation *simulation, const struct candidate *candidate,
                         struct report *report, struct error *err)
{
    struct pooled_fit fit;

    if (!whatif_pooled_fit(simulation, candidate, &fit))
        return fail_field(err, "--pooled",
                          "answers for a single pod that asks for " POOLED_RESOURCE);
    report->negative = !fit.fits;
    report->json = arena_json(
        report->arena, json_pack("{sb so sI s[] s{}}", "fits", fit.fits, "host",
                                 doc_string(fit.fits ? node_name(fit.host->node) : NULL),
                                 "freeGpus", (json_int_t)fit.free, "devices", "environment"));
    if (fit.fits)
        describe_devices(report, &fit);
    else
        page_line(&report->page, ROLE_ERROR, "✗ It does not fit, even pooled: %s",
                  obstacle(simulation, &fit));
    describe_not_modelled(report, &fit.submission->not_modelled);
    return true;
}
