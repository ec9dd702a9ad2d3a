/* `simulate fit`. */
#include "tui/commands/simulate.h"

#include "core/base/quantity.h"
#include "core/doctor/placement.h"
#include "core/doctor/verdict.h"
#include "core/sim/disruption.h"
#include "tui/commands/describe.h"

enum { MOST_GANGS = 1000, MOST_PREEMPTIONS = 100 };

struct trial {
    struct arena *arena;
    struct candidate candidate;
    struct sim *sim;
    VEC(struct gang_member) members; /* one for each pod set */
    int64_t replicas;                /* of the one pod set, or else of the whole workload */
    quota_list quota;                /* charged with one replica */
    bool placed;
};

static void prepare(const struct call *call, struct trial *trial)
{
    const pod_set_list *sets = &trial->candidate.sets;
    bool single = sets->count == 1;

    trial->sim = sim_new(trial->arena, call->cluster);
    trial->replicas = values_number(&call->values, "replicas",
                                    single && sets->items->count ? sets->items->count : 1);
    vec_each(set, sets) {
        struct gang_member member = { pod_from_doc(trial->arena, set->pod),
                                      single ? 1 : set->count };

        vec_push(trial->arena, &trial->members, member);
        quota_charge(trial->arena, call->cluster, &trial->quota, member.pod, member.count);
        sim_note_limits(trial->arena, call->cluster, member.pod, &trial->candidate.not_modelled);
        if (labels_get(&member.pod->object.labels, "kueue.x-k8s.io/queue-name"))
            strings_add_once(trial->arena, &trial->candidate.not_modelled, NOT_MODELLED_QUEUE);
    }
    vec_each(pod, &trial->candidate.replaced) {
        struct sim_node *node = sim_find_node(trial->sim, (*pod)->node_name);

        if (node && pod_holds_resources(*pod))
            sim_unbind(trial->sim, node, *pod);
        if (!pod_is_finished(*pod))
            quota_refund(&trial->quota, *pod);
    }
    if (!cluster_knows(call->cluster, KINDS_ADMISSION))
        vec_push(trial->arena, &trial->candidate.not_modelled,
                 "quotas, limit ranges or classes that could not be read");
}

static int64_t count_gangs(struct trial *trial)
{
    int64_t most = trial->replicas > MOST_GANGS ? trial->replicas : MOST_GANGS;
    VEC(struct gang_member) placed = { 0 };
    int64_t copies = 0;

    for (; copies < most; copies++) {
        size_t start = placed.count;

        vec_each(member, &trial->members)
            vec_push(trial->arena, &placed, ((struct gang_member){ member->pod, member->count }));
        if (!sim_place_gang(trial->arena, trial->sim, placed.items + start, trial->members.count)) {
            placed.count = start;
            break;
        }
    }
    if (copies == most)
        vec_push(trial->arena, &trial->candidate.not_modelled,
                 arena_printf(trial->arena, "room beyond %lld copies", (long long)most));
    sim_lift_gang(trial->sim, placed.items, placed.count);
    return copies;
}

static int64_t capacity_of(struct trial *trial)
{
    int64_t capacity = trial->members.count == 1
                           ? sim_capacity(trial->sim, trial->members.items->pod)
                           : count_gangs(trial);

    vec_each(line, &trial->quota) {
        int64_t room = line->unstated || line->used > line->hard
                           ? 0
                           : (line->hard - line->used) / line->wanted;

        capacity = room < capacity ? room : capacity;
    }
    return trial->candidate.refusal ? 0 : capacity;
}

static void add_verdict(struct report *report, const struct fit *fit, const struct verdict *verdict)
{
    const struct node *node = verdict->node->node;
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
    json_array_append_new(doc_at(report->json, "nodes"),
                          json_pack("{so so so}", "name", doc_string(node_name(node)), "why",
                                    doc_string(verdict_why(report->arena, node, verdict)), "score",
                                    known_or_null(passed ? verdict->score : -1)));
}

/* The nodes that fit come first, then those that came closest. */
static int by_promise(const void *left, const void *right)
{
    const struct verdict *a = left, *b = right;

    if (a->filter != b->filter)
        return a->filter == FILTER_PASSED || (b->filter != FILTER_PASSED && a->filter > b->filter)
                   ? -1
                   : 1;
    return a->score != b->score ? (a->score > b->score ? -1 : 1) : a->node < b->node ? -1 : 1;
}

static void add_node_table(struct report *report, struct fit *fit)
{
    static const struct column columns[] = {
        { "NODE" }, { "SCORE", NULL, COLUMN_NUMBER }, { "VERDICT" }, { 0 }
    };
    struct table *table = report_table(report, columns, "The cluster has no nodes.");

    vec_sort(&fit->verdicts, by_promise);
    vec_each(verdict, &fit->verdicts) {
        const struct node *node = verdict->node->node;

        table_row(table, node->object.id);
        table_text(table, ROLE_TEXT, "%s", node_name(node));
        if (verdict->filter == FILTER_PASSED)
            table_number(table, verdict->score);
        else
            table_text(table, ROLE_MUTED, "-");
        table_text(table, verdict->filter ? ROLE_MUTED : ROLE_GOOD, "%s %s",
                   verdict->filter ? "✗" : "✓", verdict_why(report->arena, node, verdict));
    }
}

static void add_placement(struct report *report, const struct pod_set *set,
                          const struct gang_member *member)
{
    struct arena *arena = report->arena;
    json_t *counts = json_object(), *count;
    string_list places = { 0 };
    const char *name;

    vec_each(host, &member->nodes) {
        name = node_name((*host)->node);
        json_object_set_new(counts, name,
                            json_integer(json_integer_value(json_object_get(counts, name)) + 1));
    }
    json_object_foreach(counts, name, count)
        vec_push(arena, &places,
                 arena_printf(arena, "%lld on %s", (long long)json_integer_value(count), name));
    json_array_append_new(doc_at(report->json, "podSets"),
                          json_pack("{so sI sI so}", "name", doc_string(set->name), "count",
                                    (json_int_t)member->count, "placed",
                                    (json_int_t)member->nodes.count, "nodes", counts));
    page_field(&report->page, set->name, "%lld x %s: %s", (long long)member->count,
               resources_text(arena, &member->pod->requests),
               text_or(strings_phrase(arena, &places, 6), "no node"));
}

/* True if evictions make room for all the copies that are left over. */
static bool preempt_for(struct trial *trial, const struct gang_member *member, json_t *preemptions,
                        string_list *victims)
{
    for (int64_t left = member->count - (int64_t)member->nodes.count; left > 0; left--) {
        struct preemption preemption;
        json_t *targets;

        if (sim_place(trial->sim, member->pod))
            continue;
        preemption = sim_preempt(trial->arena, trial->sim, member->pod);
        if (!preemption.node || json_array_size(preemptions) == MOST_PREEMPTIONS)
            return false;
        targets = json_array();
        vec_each(victim, &preemption.victims) {
            json_array_append_new(targets, target_json((*victim)->object.id));
            vec_push(trial->arena, victims,
                     arena_printf(trial->arena, "%s on %s",
                                  target_path(trial->arena, (*victim)->object.id),
                                  node_name(preemption.node->node)));
            sim_unbind(trial->sim, sim_find_node(trial->sim, node_name(preemption.node->node)),
                       *victim);
        }
        json_array_append_new(preemptions, json_pack("{so so}", "node",
                                                     doc_string(node_name(preemption.node->node)),
                                                     "victims", targets));
        sim_place(trial->sim, member->pod);
    }
    return true;
}

static void add_preemptions(struct report *report, struct trial *trial)
{
    json_t *preemptions = doc_at(report->json, "preemptions");
    string_list victims = { 0 };
    bool whole = true;

    vec_each(member, &trial->members)
        whole = whole && preempt_for(trial, member, preemptions, &victims);
    if (whole && victims.count > 0)
        page_line(&report->page, ROLE_WARNING, "! It would start by preempting %s",
                  strings_phrase(report->arena, &victims, 10));
    else
        json_array_clear(preemptions);
}

/* With the copies that did fit on their nodes, the next one shows what is missing. */
static void explain_shortage(struct trial *trial, struct findings *findings)
{
    const struct candidate *candidate = &trial->candidate;

    vec_each(member, &trial->members)
        vec_each(host, &member->nodes)
            sim_bind(trial->sim, *host, member->pod);
    vec_each(member, &trial->members) {
        struct applicant applicant = { member->pod, candidate->target, candidate->title,
                                       candidate->profile };

        if ((int64_t)member->nodes.count == member->count)
            continue;
        if (trial->members.count > 1 || member->count > 1)
            applicant.subject = arena_printf(
                trial->arena, "Replica %zu of %lld%s%s", member->nodes.count + 1,
                (long long)member->count, trial->members.count > 1 ? " in " : "",
                trial->members.count > 1 ? candidate->sets.items[member - trial->members.items].name
                                         : "");
        explain_unplaced(trial->sim, &applicant, findings);
    }
}

static void explain(struct trial *trial, struct findings *findings)
{
    const struct candidate *candidate = &trial->candidate;
    const struct quota_line *line;

    if (candidate->refusal)
        finding_add(findings, SEVERITY_ERROR, CAUSE_POD_REFUSED, candidate->target,
                    "%s would be refused: %s", candidate->title, candidate->refusal);
    vec_each(charge, &trial->quota)
        charge->wanted = quantity_times(charge->wanted, trial->replicas);
    if ((line = quota_exceeded(&trial->quota)))
        explain_quota(trial->sim->cluster,
                      &(struct applicant){ NULL, candidate->target, candidate->title }, line,
                      findings);
    if (!trial->placed)
        explain_shortage(trial, findings);
}

static void place_all(struct report *report, struct trial *trial, int64_t capacity)
{
    vec_each(member, &trial->members)
        member->count = quantity_times(member->count, trial->replicas);
    trial->placed =
        sim_place_gang(trial->arena, trial->sim, trial->members.items, trial->members.count);
    report->negative = capacity < trial->replicas;
    doc_set(report->json, "fits", json_boolean(!report->negative));
    page_line(&report->page, report->negative ? ROLE_ERROR : ROLE_GOOD,
              "%s: there is room for %lld, and %lld %s wanted",
              report->negative ? "✗ It does not fit" : "✓ It fits", (long long)capacity,
              (long long)trial->replicas, trial->replicas == 1 ? "is" : "are");
    for (size_t i = 0; i < trial->members.count; i++)
        add_placement(report, &trial->candidate.sets.items[i], &trial->members.items[i]);
    if (trial->candidate.replaced.count > 0)
        page_line(&report->page, ROLE_MUTED, "Its present pods are taken as gone.");
}

bool simulate_fit(const struct call *call, struct report *report, struct error *err)
{
    struct trial trial = { call->arena };
    struct findings findings = { .arena = call->arena };
    int64_t capacity;
    struct fit fit;

    if (!read_candidate(call, &trial.candidate, err) ||
        !cluster_require(call->cluster, KINDS_CAPACITY, err))
        return false;
    prepare(call, &trial);
    if (values_switch(&call->values, "pooled", false))
        return simulate_pooled_fit(call, &trial.candidate, trial.sim, report, err);
    fit = sim_fit(call->arena, trial.sim, trial.members.items->pod);
    capacity = capacity_of(&trial);
    report->json =
        arena_json(call->arena, json_pack("{sn sI s[] s[] s{} s[] s[] s[]}", "fits", "capacity",
                                          (json_int_t)capacity, "feasible", "best", "reasons",
                                          "nodes", "podSets", "preemptions"));
    vec_each(verdict, &fit.verdicts)
        add_verdict(report, &fit, verdict);
    add_node_table(report, &fit);
    place_all(report, &trial, capacity);
    if (report->negative)
        explain(&trial, &findings);
    if (report->negative && !trial.placed)
        add_preemptions(report, &trial);
    doc_set(report->json, "findings", findings_json(&findings));
    if (findings.list.count > 0)
        page_gap(&report->page);
    describe_findings(report, &findings);
    describe_not_modelled(report, &trial.candidate.not_modelled);
    return true;
}
