/* `why` and `audit`. */
#include "tui/commands/trouble/trouble.h"

#include "core/change/manifests/definitions.h"
#include "core/diagnose/audit/audit.h"
#include "core/diagnose/idle.h"
#include "core/diagnose/node/node.h"
#include "core/diagnose/queue/forecast.h"
#include "core/diagnose/whatif.h"
#include "core/model/dashboard/image.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/runtime.h"
#include "core/model/kubernetes/rbac.h"
#include "core/model/names.h"
#include "core/probe/probe.h"
#include "core/sim/devices/inventory.h"
#include "forms/trouble_forms.h"
#include "tui/cli/operand.h"

/* Someone who may read one project cannot list namespaces, so the name is taken on trust. */
static bool why_project(const struct call *call, const char *operand, struct findings *findings,
                        struct error *err)
{
    const char *name = strchr(operand, '/') + 1,
               *complaint = name_complaint(call->arena, NAME_DNS_LABEL, name);
    kind_set from_files = call->source->type == SOURCE_LIVE ? 0 : KINDS_OLD_WEBHOOK | KINDS_RBAC;

    if (complaint)
        return fail(err, ERROR_USAGE, "%s", complaint);
    if (!call_load(call, KINDS_WEBHOOK | from_files, err) ||
        !call_load_owners(call, &(struct owner_scope){ name }, err))
        return false;
    if (cluster_knows(call->cluster, KIND_BIT(KIND_NAMESPACE)) &&
        cluster_count(call->cluster, KIND_NAMESPACE) > 0 &&
        !find_named(call, KIND_NAMESPACE, name, err))
        return false;
    probe_project(call->source, name, findings);
    diagnose_project(diagnoser_new(call->arena, call->cluster), name, findings);
    note_unseen(call->cluster, KINDS_DIAGNOSIS | KINDS_WEBHOOK,
                (struct target){ kind_get(KIND_NAMESPACE), "", name }, findings);
    return true;
}

/* Most roles lack the rarer workload kinds, and an owner of such a kind gets a note of its own. */
static kind_set kinds_for(const struct object *object)
{
    kind_set kinds = KINDS_DIAGNOSIS;

    if (object_is(object, KIND_NODE))
        return KINDS_NODE_DIAGNOSIS;

    for (enum kind_id id = 0; id < KIND_COUNT && !object->id.kind->extra_role; id++)
        if (kind_get(id)->extra_role)
            kinds &= ~(KIND_BIT(id) & (KINDS_WITH_PODS | KINDS_KUEUE));
    return kinds;
}

/* Null unless it waits in a queue. */
static void add_forecast(struct report *report, struct diagnoser *diagnoser,
                         const struct object *object)
{
    const struct object *workload = !diagnoser || object_is(object, KIND_WORKLOAD)
                                        ? object
                                        : workload_below(diagnoser->owners, object);
    struct forecast forecast = { 0 };

    if (diagnoser && workload && as_workload(workload)->state == WORKLOAD_WAITING)
        forecast = *diagnoser_forecast(diagnoser, workload);
    doc_set(report->json, "position",
            forecast.position ? json_integer((json_int_t)forecast.position) : json_null());
    doc_set(report->json, "startsBy",
            doc_string(forecast.starts_by ? timestamp_format(report->arena, forecast.starts_by)
                                          : NULL));
}

bool show_why(const struct call *call, struct report *report, struct error *err)
{
    const char *operand = values_text(&call->values, "object");
    struct findings findings = { .arena = call->arena };
    const struct object *object = NULL;
    struct diagnoser *diagnoser = NULL;

    call_probe_admission(call);
    if (typed_kinds(call->arena, operand) == KIND_BIT(KIND_NAMESPACE)) {
        if (!why_project(call, operand, &findings, err))
            return false;
    } else if (!(object = find_workload(call, operand, KINDS_WHY, err))) {
        return false;
    } else if (object_is(object, KIND_NODE)) {
        diagnose_node(diagnoser_new(call->arena, call->cluster), as_node(object), &findings);
    } else if (profile_codec_of(object->id.kind)) {
        struct profile profile = profile_decode(call->arena, object);

        diagnose_profile(call->arena, call->cluster, &profile, call->namespace, &findings);
    } else {
        diagnoser = diagnoser_new(call->arena, call->cluster);
        diagnose_workload(diagnoser, object, &findings);
        diagnose_idle(diagnoser, object, &findings);
    }
    if (object)
        note_unseen(call->cluster, kinds_for(object), object->id, &findings);
    findings_sort(&findings);
    report_findings(report, &findings,
                    arena_printf(call->arena, "Nothing is wrong with %s",
                                 object ? target_text(call->arena, object->id) : operand));
    add_forecast(report, diagnoser, object);
    return true;
}

/* So that each can be selected, opened and fixed. */
static void list_findings(struct report *report, const struct findings *findings)
{
    static const struct column columns[] = {
        { "CAUSE", .help = HELP_CAUSE ". ✗ is an error, ! a warning and · a note" },
        { "FINDING", NULL, COLUMN_SENTENCE,
          "What is wrong; the pane has the evidence and the remedy" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "");

    vec_each(finding, &findings->list) {
        struct findings *own = arena_new(report->arena, struct findings);
        struct row *row = table_row(table, finding->target);

        vec_push(report->arena, &own->list, *finding);
        row->findings = own;
        row->fault = finding->severity == SEVERITY_ERROR;
        table_text(table, severity_role(finding->severity), "%s %s",
                   severity_mark(finding->severity), cause_name(finding->cause));
        table_text(table, ROLE_TEXT, "%s", finding->summary);
    }
}

static bool audit(const struct call *call, struct report *report, struct error *err)
{
    struct findings all = { .arena = call->arena }, findings = all;

    if (call->source->type != SOURCE_LIVE && !call_load(call, KINDS_OLD_WEBHOOK, err))
        return false;
    call_probe_admission(call);
    audit_cluster(call->cluster, KINDS_ALL, &all);
    audit_definitions(call->source, call->cluster, &all);
    vec_each(finding, &all.list)
        if (call_covers(call, finding->target.namespace))
            vec_push(call->arena, &findings.list, *finding);
    findings_sort(&findings);
    report_unknown(report, call->cluster, call->command->needs & ~KINDS_DEVICE_REQUEST);
    if (call->interactive && findings.list.count > 0)
        list_findings(report, &findings);
    else
        report_findings(report, &findings, "The audit found nothing");
    return true;
}

#define KINDS_AUDIT                                                                                \
    (KIND_BIT(KIND_MACHINE_SET) | KINDS_PROFILE_USER |                                             \
     (KINDS_DIAGNOSIS & ~KIND_BIT(KIND_MACHINE)) | KINDS_WEBHOOK | KINDS_DEVICES | KINDS_IMAGE |   \
     KINDS_RUNTIME | KINDS_SHARING)

const struct command why_commands[] = {
    { "why", "Explain why something is stuck, with the root cause first", why_form,
      KINDS_DIAGNOSIS | KINDS_WORKLOAD, show_why, .flags = COMMAND_MEASURES },
    { "audit", "Check a cluster's or a folder's settings for mistakes", NULL, KINDS_AUDIT, audit },
    { 0 },
};
