#include "core/change/unblock.h"

#include "core/change/commit/action.h"
#include "core/change/nodes.h"
#include "core/change/workloads.h"
#include "core/diagnose/node/node.h"
#include "core/diagnose/room.h"
#include "core/sim/controllers/stop.h"
#include "core/whatif/unblock/unblock.h"

static struct target node_target(const char *name)
{
    return (struct target){ kind_get(KIND_NODE), "", name };
}

static const char *summary_of(struct arena *arena, const struct unblock_option *option)
{
    string_list parts = room_plan_phrases(arena, &option->room);

    vec_each(change, &option->changes)
        vec_push(arena, &parts, *change);
    return arena_printf(arena, "%s; it then starts on %s", strings_join(arena, &parts, ", and "),
                        strings_phrase(arena, &option->room.nodes, 3));
}

static bool add_stops(struct plan *plan, const struct room_plan *room, struct error *err)
{
    vec_each(workload, &room->stopped) {
        if (!plan_stop(plan, cluster_get(plan->after, (*workload)->id), err))
            return false;
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, (*workload)->id,
                    "%s is stopped to make room, and stays so until somebody starts it",
                    target_text(plan->arena, (*workload)->id));
    }
    vec_each(workload, &room->stopped)
        if (room->moves.count > 0)
            plan_wait_stopped(plan, *workload);
    return true;
}

static bool add_room(struct plan *plan, const struct object *workload, const struct room_plan *room,
                     struct error *err)
{
    const char *reason = arena_printf(plan->arena, "for a moment, to make room for %s",
                                      target_text(plan->arena, workload->id));
    string_list uncordoned = strings_without(plan->arena, &room->uncordoned, &room->cordoned);

    vec_each(name, &uncordoned)
        if (!plan_uncordon(plan, node_target(*name), err))
            return false;
    vec_each(name, &room->cordoned)
        if (!strings_contain(&room->uncordoned, *name) &&
            !plan_cordon(plan, node_target(*name), reason, err))
            return false;
    if (!add_stops(plan, room, err))
        return false;
    vec_each(move, &room->moves)
        plan_evict(plan, move->pod, false);
    if (room->cordoned.count > 0)
        plan_wait_replaced(plan, node_target(room->cordoned.items[0]), &room->moves,
                           REPLACEMENT_SCHEDULED);
    vec_each(name, &room->cordoned)
        if (!plan_uncordon(plan, node_target(*name), err))
            return false;
    return true;
}

static bool add_tolerations(struct plan *plan, const struct object *workload,
                            const struct unblock_option *option, struct error *err)
{
    vec_each(pod, &option->pods) {
        json_t *doc = plan_edit(plan, (*pod)->object.id, err);

        if (!doc)
            return false;
        vec_each(taint, &option->tolerated) {
            struct toleration toleration = toleration_for(taint);

            json_array_append_new(doc_array(doc, "spec.tolerations"),
                                  toleration_encode(&toleration));
        }
        if (!plan_put(plan, doc, err))
            return false;
    }
    if (object_is(workload, KIND_POD) && !*workload->owner.kind)
        return true;
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_UNTOLERATED_TAINT, workload->id,
                "Only the pods that wait now get the toleration, so later ones will lack it");
    finding_remedy(
        &plan->findings,
        "Add it to the workload's template too, or to its profile and then `reapply` that");
    return true;
}

static bool add_steps(struct plan *plan, const struct object *workload,
                      const struct unblock_option *option, struct error *err)
{
    plan->reason = text_or(plan->reason, arena_printf(plan->arena, "to make room for %s",
                                                      target_text(plan->arena, workload->id)));
    if (!add_room(plan, workload, &option->room, err))
        return false;
    doc_each(edit, option->edits) {
        json_t *doc = plan_edit(plan, target_of_doc(edit), err);

        doc_set(doc, "spec", json_deep_copy(doc_at(edit, "spec")));
        if (!doc || !plan_put(plan, doc, err))
            return false;
    }
    if (option->queue && !plan_requeue(plan, workload, option->queue, NULL, err))
        return false;
    if (option->tolerated.count > 0 && !add_tolerations(plan, workload, option, err))
        return false;
    plan_wait_running(plan, workload);
    return true;
}

static void explain_nothing(struct plan *plan, struct diagnoser *diagnoser,
                            const struct object *workload, const struct unblock_answer *answer,
                            bool may_fail)
{
    static const char *const reasons[] = {
        [UNBLOCK_NOTHING_WAITS] = "it lacks neither quota nor room",
        [UNBLOCK_NOT_ADMITTED] = "no quota, queue or stop that was tried gets its pods admitted",
        [UNBLOCK_NO_NODE] = "no node that is in service could hold its pods, even if it were empty",
        [UNBLOCK_NO_ROOM] = "moving and stopping other work does not make enough room",
    };
    struct findings diagnosis = { .arena = plan->arena };
    const struct object *holder = switch_holder(diagnoser->owners, workload);
    bool is_stopped = holder && switch_is_off(holder->doc);

    diagnose_workload(diagnoser, workload, &diagnosis);
    if (answer->obstacle != UNBLOCK_NOTHING_WAITS || findings_blocker(&diagnosis) || is_stopped) {
        finding_add(&plan->findings, SEVERITY_ERROR,
                    findings_blocker(&diagnosis) ? findings_blocker(&diagnosis)->cause
                    : is_stopped                 ? CAUSE_PAUSED
                                                 : CAUSE_UNPLACEABLE,
                    workload->id, "%s cannot be unblocked: %s",
                    target_text(plan->arena, workload->id),
                    is_stopped ? "it is stopped, so `start` it" : reasons[answer->obstacle]);
        if (answer->rival)
            finding_evidence(&plan->findings, "Room that is freed may go to %s, which waits too",
                             target_path(plan->arena, answer->rival->object.id));
        if (answer->cut_short)
            finding_evidence(&plan->findings, "There were too many possibilities to try them all");
        if (answer->obstacle == UNBLOCK_NO_ROOM && !may_fail)
            finding_remedy(
                &plan->findings,
                "With --allow would-fail, it also considers evicting pods that nothing replaces");
    }
    vec_each(finding, &diagnosis.list)
        vec_push(plan->arena, &plan->findings.list, *finding);
}

bool plan_unblock(struct plan *plan, const struct object *workload, size_t number,
                  struct error *err)
{
    struct arena *arena = plan->arena;
    const struct cluster *cluster = cluster_fork(arena, plan->after);
    struct diagnoser *diagnoser = diagnoser_new(arena, cluster);
    const struct object *holder = switch_holder(diagnoser->owners, workload);
    struct string_set barred = { 0 };
    struct room_request request = { workload, .barred = &barred, idle_work_index(arena, cluster),
                                    .may_uncordon = true,
                                    .may_fail = plan->waivers.causes[CAUSE_WOULD_FAIL] ||
                                                plan->line_waivers.causes[CAUSE_WOULD_FAIL] };
    struct unblock_answer answer = { 0 };
    const struct unblock_option *chosen = NULL;

    if (!cluster_require(cluster, KINDS_CAPACITY, err))
        return false;
    cluster_each(node, cluster, KIND_NODE)
        if (node_obstacle(diagnoser, as_node(node)))
            set_add(arena, &barred, node->id.name);
    if (!(holder && switch_is_off(holder->doc)) && !workload_has_ended(workload->doc))
        answer = whatif_unblock(arena, cluster, &request);
    plan->has_options = true;
    vec_each(option, &answer.options) {
        chosen = plan->options.count + 1 == number ? option : chosen;
        vec_push(arena, &plan->options,
                 ((struct plan_option){ summary_of(arena, option), option->room.moves.count,
                                        option->room.cost.stopped, option == chosen }));
    }
    if (answer.options.count == 0) {
        explain_nothing(plan, diagnoser, workload, &answer, request.may_fail);
        return true;
    }
    if (!chosen)
        return fail_field(err, "--option", "there %s only %zu option%s",
                          answer.options.count == 1 ? "is" : "are", answer.options.count,
                          plural(answer.options.count));
    plan->command_not_modelled = answer.not_modelled;
    if (answer.cut_short)
        finding_add(
            &plan->findings, SEVERITY_NOTE, CAUSE_NOT_SIMULATED, workload->id,
            "There were too many possibilities to try them all, so a cheaper plan may exist");
    return add_steps(plan, workload, chosen, err);
}
