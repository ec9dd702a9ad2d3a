/* `workload list` and `workload show`. */
#include "tui/commands/queue.h"

#include "core/model/vendor.h"
#include "tui/commands/describe.h"
#include "tui/commands/operand.h"

const struct column workload_columns[] = { { "NAME" },
                                           { "QUEUE", COLUMN_OPTIONAL },
                                           { "CLUSTER QUEUE", COLUMN_WIDE },
                                           { "STATE" },
                                           [WORKLOAD_REQUEST_COLUMN] = { "REQUEST",
                                                                         COLUMN_OPTIONAL },
                                           { "PRIORITY", COLUMN_NUMBER | COLUMN_WIDE },
                                           { "AGE", COLUMN_NUMBER | COLUMN_OPTIONAL },
                                           { "NOTE" },
                                           { 0 } };

const char *amounts_text(struct arena *arena, const resource_list *amounts, bool brief)
{
    string_list accelerators = { 0 }, others = { 0 };

    vec_each(resource, amounts)
        if (resource->amount > 0)
            vec_push(arena, is_accelerator(resource->name) ? &accelerators : &others,
                     arena_printf(arena, "%s %s",
                                  amount_round(arena, resource->name, resource->amount),
                                  resource->name));
    if (!brief || accelerators.count == 0)
        vec_each(other, &others)
            vec_push(arena, &accelerators, *other);
    return text_or(strings_join(arena, &accelerators, ", "), "nothing");
}

const char *workload_cluster_queue(const struct cluster *cluster, const struct object *workload)
{
    const struct object *local = cluster_find(cluster, KIND_LOCAL_QUEUE, workload->id.namespace,
                                              doc_text(workload->doc, "spec.queueName"));

    return text_or(doc_text(workload->doc, "status.admission.clusterQueue"),
                   local ? doc_text(local->doc, "spec.clusterQueue") : "");
}

static json_t *workload_json(struct arena *arena, const struct cluster *cluster,
                             const struct object *workload, const resource_list *total,
                             const struct findings *findings)
{
    const json_t *doc = workload->doc;
    json_t *requests = json_object();

    vec_each(resource, total)
        json_object_set_new(requests, resource->name,
                            json_string(amount_format(arena, resource->name, resource->amount)));
    return json_pack(
        "{so so so so ss sI so so so}", "name", doc_string(workload->id.name), "namespace",
        doc_string(workload->id.namespace), "queue", doc_string(doc_text(doc, "spec.queueName")),
        "clusterQueue", doc_string(text_or(workload_cluster_queue(cluster, workload), NULL)),
        "state", workload_state_name(workload_state(doc)), "priority",
        (json_int_t)doc_integer(doc, "spec.priority", 0), "requests", requests, "message",
        doc_string(text_or(doc_text(condition_named(doc, "QuotaReserved"), "message"), NULL)),
        "findings", findings_json(findings));
}

void add_workload_row(struct table *table, struct doctor *doctor, const struct object *workload)
{
    struct arena *arena = table->arena;
    resource_list total = ticket_total(arena, ticket_new(arena, doctor->cluster, workload->doc));
    enum workload_state state = workload_state(workload->doc);
    struct findings findings = { .arena = arena };
    int64_t priority = doc_integer(workload->doc, "spec.priority", 0);

    examine_queueing(doctor, workload, &findings);
    table_row(table, workload->id,
              workload_json(arena, doctor->cluster, workload, &total, &findings));
    table_text(table, ROLE_TEXT, "%s", target_path(arena, workload->id));
    table_text(table, ROLE_TEXT, "%s", doc_text(workload->doc, "spec.queueName"));
    table_text(table, ROLE_MUTED, "%s", workload_cluster_queue(doctor->cluster, workload));
    table_text(table,
               state == WORKLOAD_ADMITTED   ? ROLE_GOOD
               : state == WORKLOAD_FINISHED ? ROLE_MUTED
                                            : ROLE_WARNING,
               "%s", workload_state_name(state));
    table_text(table, ROLE_TEXT, "%s", amounts_text(arena, &total, true));
    table_text(table, ROLE_TEXT, "%lld", (long long)priority)->number = priority;
    table_age(table, workload->created, doctor->now);
    table_note(table, &findings, arena_printf(arena, "%s ", target_text(arena, workload->id)));
}

bool list_workloads(const struct call *call, struct report *report, struct error *err)
{
    struct table *table = report_table(report, workload_columns, "There are no Workloads.");
    struct doctor *doctor = doctor_new(call->arena, call->cluster);
    const char *only = values_text(&call->values, "queue");

    cluster_each(workload, call->cluster, KIND_WORKLOAD)
        if (call_covers(call, workload->id.namespace) &&
            (!only || streq(only, doc_text(workload->doc, "spec.queueName")) ||
             streq(only, workload_cluster_queue(call->cluster, workload))))
            add_workload_row(table, doctor, workload);
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return cluster_require_any(call->cluster, KIND_BIT(KIND_WORKLOAD), err);
}

static void describe_set(struct page *page, const json_t *doc, const struct demand *demand)
{
    const json_t *assignment =
        doc_find(doc_at(doc, "status.admission.podSetAssignments"), "name", demand->set.name);
    label_map flavors = labels_decode(page->arena, doc_at(assignment, "flavors"));
    string_list names = { 0 };

    vec_each(flavor, &flavors)
        strings_add_once(page->arena, &names, flavor->value);
    page_field(page, "Pod set", "%s: %lld x %s", demand->set.name, (long long)demand->set.count,
               amounts_text(page->arena, &demand->each, false));
    if (names.count > 0)
        page_put(page, ROLE_MUTED, "  in %s", strings_join(page->arena, &names, ", "));
}

bool show_workload(const struct call *call, struct report *report, struct error *err)
{
    struct arena *arena = call->arena;
    const struct object *workload =
        find_named(call, KIND_WORKLOAD, values_text(&call->values, "workload"), err);
    struct findings findings = { .arena = arena };
    struct page *page = &report->page;
    const struct ticket *ticket;
    resource_list total;

    if (!workload)
        return false;
    ticket = ticket_new(arena, call->cluster, workload->doc);
    total = ticket_total(arena, ticket);
    examine_queueing(doctor_new(arena, call->cluster), workload, &findings);
    report->json =
        arena_json(arena, workload_json(arena, call->cluster, workload, &total, &findings));
    describe_findings(report, &findings);
    page_field(page, "State", "%s, priority %lld", doc_text(report->json, "state"),
               (long long)ticket->priority);
    page_field(page, "Queue", "%s, of ClusterQueue %s", ticket->queue,
               text_or(workload_cluster_queue(call->cluster, workload), "?"));
    if (*workload->owner.kind)
        page_field(page, "Job", "%s %s", workload->owner.kind, workload_label(arena, workload));
    vec_each(demand, &ticket->demands)
        describe_set(page, workload->doc, demand);
    doc_each(condition, doc_at(workload->doc, "status.conditions"))
        page_field(page, condition_index == 0 ? "Conditions" : "", "%s=%s: %s",
                   doc_text(condition, "type"), doc_text(condition, "status"),
                   text_or(doc_text(condition, "message"), doc_text(condition, "reason")));
    doc_each(check, doc_at(workload->doc, "status.admissionChecks"))
        page_field(page, "Check", "%s is %s %s", doc_text(check, "name"), doc_text(check, "state"),
                   doc_text(check, "message"));
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return true;
}
