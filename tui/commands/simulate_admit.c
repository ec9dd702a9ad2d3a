/* `simulate admit`: Kueue's verdict, and then the scheduler's. */
#include "tui/commands/queue.h"

#include "core/doctor/placement.h"
#include "core/model/dashboard.h"
#include "core/model/owners.h"
#include "core/sim/reach.h"
#include "core/source/manifest.h"
#include "tui/commands/describe.h"
#include "tui/commands/operand.h"
#include "tui/commands/profile.h"
#include "tui/commands/simulate.h"

static json_t *from_file(const struct call *call, const char *path, struct error *err)
{
    manifest_list manifests = { 0 };
    const struct manifest *found = NULL;
    pod_set_list sets = { 0 };
    size_t count = 0;

    if (!manifests_load(call->arena, path, &manifests, err))
        return NULL;
    vec_each(manifest, &manifests) {
        if (manifest->kind && (KINDS_WITH_PODS & KIND_BIT(kind_id_of(manifest->kind)))) {
            found = manifest;
            sets = pod_sets_of(call->arena, call->cluster, manifest->doc);
            count++;
        }
    }
    if (count != 1 || sets.count == 0) {
        error_set(err, ERROR_INVALID, "",
                  "%s must hold exactly one Workload or job, with its pod templates", path);
        return NULL;
    }
    vec_each(set, &sets)
        if (!check_pod_set(call, found, set, err))
            return NULL;
    return found->doc;
}

static json_t *job_of(const struct call *call, const struct profile *profile, const json_t *pod)
{
    json_t *doc =
        json_pack("{ss ss s{so} s{sI s{sO}}}", "apiVersion", "batch/v1", "kind", "Job", "metadata",
                  "generateName", doc_string(profile->object->id.name), "spec", "parallelism",
                  (json_int_t)values_number(&call->values, "replicas", 1), "template", "spec",
                  doc_at(pod, "spec"));

    doc_set(doc, QUEUE_LABEL, doc_string(profile->queue));
    doc_set(doc, PRIORITY_LABEL, doc_string(profile->priority_class));
    return arena_json(call->arena, doc);
}

static json_t *from_profile(const struct call *call, const char *name, struct error *err)
{
    struct profile profile;

    if (!call_load(call, KINDS_PROFILE | KINDS_DASHBOARD, err) ||
        !find_profile_for_project(call, name, &profile, err))
        return NULL;
    return job_of(call, &profile,
                  profile_pod(call->arena, &profile, values_number(&call->values, "count", 0)));
}

static json_t *read_workload(const struct call *call, struct error *err)
{
    const char *path = values_text(&call->values, "filename"),
               *profile = values_text(&call->values, "profile"),
               *operand = values_text(&call->values, "object");
    const struct object *object;

    if (!path + !profile + !operand != 2) {
        error_set(err, ERROR_USAGE, "", "say what to admit: one of --profile, KIND/NAME and -f");
        return NULL;
    }
    if (!profile &&
        (values_text(&call->values, "count") || values_text(&call->values, "replicas"))) {
        error_set(err, ERROR_USAGE, "",
                  "--count and --replicas go with --profile; a workload states its own");
        return NULL;
    }
    if (!operand)
        return path ? from_file(call, path, err) : from_profile(call, profile, err);
    object = find_typed(call, operand, KINDS_WITH_PODS, err);
    return object ? doc_copy(call->arena, source_whole(call->source, call->arena, object->id, err))
                  : NULL;
}

/* Settles the queue and the project, which may each follow from the other. */
static bool address(const struct call *call, json_t *doc, struct error *err)
{
    const char *path = streq(doc_text(doc, "kind"), "Workload") ? "spec.queueName" : QUEUE_LABEL;
    const char *queue =
        text_or(values_text(&call->values, "queue"), doc_keep(call->arena, doc, path));
    const char *namespace =
        text_or(doc_keep(call->arena, doc, "metadata.namespace"), call->namespace);

    if (strchr(queue, '/') || (*queue && !namespace)) {
        const struct object *local = find_named(call, KIND_LOCAL_QUEUE, queue, err);

        if (!local && (strchr(queue, '/') || err->code != ERROR_NOT_FOUND))
            return false;
        queue = local ? local->id.name : queue;
        namespace = local ? local->id.namespace : NULL;
    }
    doc_set(doc, path, doc_string(queue));
    doc_set(doc, "metadata.namespace", doc_string(text_or(namespace, "default")));
    return true;
}

bool pass_through_queue(const struct call *call, struct candidate *candidate, struct error *err)
{
    struct pod_set *set = candidate->sets.items;
    json_t *job = job_of(call, candidate->profile, set->pod);
    struct ruling ruling;

    if (!call_load(call, KINDS_KUEUE, err) || !cluster_require(call->cluster, KINDS_QUOTA, err) ||
        !address(call, job, err))
        return false;
    ruling = kueue_judge(kueue_new(call->arena, call->cluster),
                         ticket_new(call->arena, call->cluster, job));
    if (ruling.hindrance != HINDRANCE_NONE)
        candidate->refusal = arena_printf(
            call->arena, "the queue %s would hold it back: %s", candidate->profile->queue,
            text_or(ruling.message, "another workload is first in line"));
    else
        set->pod = assigned_pod(call->arena, call->cluster, ruling.assignment.sets.items);
    if (ruling.victims.count > 0)
        strings_add_once(call->arena, &candidate->not_modelled,
                         "the workloads that Kueue would preempt: see `simulate admit`");
    return true;
}

/* Takes the pods of a Workload's job off their nodes. */
static void lift_pods(struct sim *sim, const struct object *workload)
{
    pod_list pods =
        workload ? workload_pods(sim->arena, owner_index_new(sim->arena, sim->cluster), workload)
                 : (pod_list){ 0 };

    vec_each(pod, &pods) {
        struct sim_node *node = sim_find_node(sim, (*pod)->node_name);

        if (node && pod_holds_resources(*pod))
            sim_unbind(sim, node, *pod);
    }
}

/* Places the pods one by one; false, with a finding, at the first that finds no node. */
static bool place_set(struct sim *sim, const struct set_assignment *set, struct target target,
                      string_list *nodes, string_list *notes, struct findings *findings)
{
    json_t *doc = assigned_pod(sim->arena, sim->cluster, set);
    const char *refusal = admission_apply(sim->arena, sim->cluster, doc);
    const struct pod *pod = pod_from_doc(sim->arena, doc);

    sim_note_limits(sim->arena, sim->cluster, pod, notes);
    if (refusal) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_INVALID_OBJECT, target,
                    "The pods of set %s would be refused: %s", set->demand->set.name, refusal);
        return false;
    }
    for (int64_t i = 0; i < set->count; i++) {
        const struct sim_node *node = sim_place(sim, pod);

        if (!node) {
            explain_unplaced(
                sim,
                &(struct applicant){ pod, target,
                                     arena_printf(sim->arena, "Pod %lld of %lld in set %s",
                                                  (long long)i + 1, (long long)set->count,
                                                  set->demand->set.name) },
                findings);
            return false;
        }
        strings_add_once(sim->arena, nodes, node_name(node->node));
    }
    return true;
}

static bool simulate_nodes(const struct call *call, const struct ruling *ruling,
                           struct target target, struct report *report, string_list *notes,
                           struct findings *findings)
{
    struct sim *sim = sim_new(call->arena, call->cluster);
    string_list nodes = { 0 };

    lift_pods(sim, ruling->ticket->workload);
    vec_each(victim, &ruling->victims)
        lift_pods(sim, victim->holder->workload);
    vec_each(set, &ruling->assignment.sets)
        if (!place_set(sim, set, target, &nodes, notes, findings))
            return false;
    page_line(&report->page, ROLE_GOOD, "✓ Its pods fit%s%s", nodes.count ? ", on " : "",
              strings_phrase(call->arena, &nodes, 6));
    return true;
}

static void add_assignment(struct report *report, const struct set_assignment *set)
{
    json_t *flavors = json_object(), *usage = json_object();
    const char *name = set->demand->set.name;

    json_object_set_new(doc_at(report->json, "flavors"), name, flavors);
    json_object_set_new(doc_at(report->json, "usage"), name, usage);
    json_object_set_new(doc_at(report->json, "counts"), name, json_integer(set->count));
    vec_each(grant, &set->grants) {
        const char *amount = amount_format(report->arena, grant->resource, grant->amount);

        json_object_set_new(flavors, grant->resource, doc_string(grant->flavor));
        json_object_set_new(usage, grant->resource, json_string(amount));
        table_row(&report->table, (struct target){ 0 });
        table_text(&report->table, ROLE_TEXT, "%s", name);
        table_number(&report->table, set->count);
        table_text(&report->table, ROLE_TEXT, "%s", grant->resource);
        table_text(&report->table, ROLE_TEXT, "%s", amount);
        table_text(&report->table, ROLE_ACCENT, "%s", grant->flavor);
    }
}

static int compare_by_name(const void *left, const void *right)
{
    return strcmp(((const struct victim *)left)->holder->workload->id.name,
                  ((const struct victim *)right)->holder->workload->id.name);
}

static void describe_admission(struct report *report, struct ruling *ruling)
{
    static const struct column columns[] = { { "POD SET" },  { "PODS", NULL, COLUMN_NUMBER },
                                             { "RESOURCE" }, { "AMOUNT", NULL, COLUMN_RIGHT },
                                             { "FLAVOR" },   { 0 } };

    report_table(report, columns, "It asks for no quota.");
    vec_each(set, &ruling->assignment.sets)
        add_assignment(report, set);
    page_line(&report->page, ROLE_GOOD, "✓ ClusterQueue %s would admit it%s", ruling->queue->name,
              ruling->assignment.level > 0 ? ", on quota borrowed from its cohort" : "");
    vec_sort(&ruling->victims, compare_by_name);
    vec_each(victim, &ruling->victims) {
        struct target id = victim->holder->workload->id;

        json_array_append_new(doc_at(report->json, "preempted"), doc_string(id.name));
        json_object_set_new(doc_at(report->json, "preemptionReasons"), id.name,
                            json_string(victim_reason(victim)));
        page_line(&report->page, ROLE_WARNING, "! It preempts %s (%s)",
                  target_path(report->arena, id), victim_reason(victim));
    }
}

bool simulate_admit(const struct call *call, struct report *report, struct error *err)
{
    struct arena *arena = call->arena;
    json_t *doc = cluster_require(call->cluster, KINDS_QUOTA, err) &&
                          cluster_require_any(call->cluster, KIND_BIT(KIND_CLUSTER_QUEUE), err)
                      ? read_workload(call, err)
                      : NULL;
    struct findings findings = { .arena = arena };
    string_list notes = { 0 };
    struct kueue *kueue;
    struct ticket *ticket;
    struct ruling ruling;
    struct error why;

    if (!doc || !address(call, doc, err))
        return false;
    kueue = kueue_new(arena, call->cluster);
    ticket = ticket_new(arena, call->cluster, doc);
    ticket->priority = values_number(&call->values, "priority", ticket->priority);
    kueue_run(kueue, ticket);
    ruling = kueue_judge(kueue, ticket);
    kueue_note_limits(kueue, &ruling, &notes);
    report->negative = ruling.hindrance != HINDRANCE_NONE;
    report->json = arena_json(
        arena, json_pack("{ss s{} s{} s{} s[] s{} so so sn}", "verdict", ruling_verdict(&ruling),
                         "flavors", "usage", "counts", "preempted", "preemptionReasons", "reason",
                         doc_string(ruling.reason), "message", doc_string(ruling.message), "fits"));
    if (report->negative) {
        explain_ruling(kueue, &ruling, target_of_doc(doc), "It", &findings);
        finding_evidence(&findings, "Kueue would say: %s", text_or(ruling.message, "nothing"));
    } else {
        describe_admission(report, &ruling);
        if (cluster_require(call->cluster, KINDS_CAPACITY, &why))
            doc_set(report->json, "fits",
                    json_boolean(simulate_nodes(call, &ruling, target_of_doc(doc), report, &notes,
                                                &findings)));
        else
            page_line(&report->page, ROLE_MUTED, "? Whether its pods fit is unknown: %s",
                      why.message);
    }
    describe_findings(report, &findings);
    doc_set(report->json, "findings", findings_json(&findings));
    describe_not_modelled(report, &notes);
    return true;
}
