#include "core/change/impact/rules.h"

#include "core/diagnose/audit/audit.h"
#include "core/diagnose/eviction.h"

const struct step *impact_step(const struct impact *impact, struct target target)
{
    struct arena scratch = { 0 };
    const struct step *const *step = map_get(&impact->steps, target_key(&scratch, target));

    arena_release(&scratch);
    return step ? *step : NULL;
}

bool impact_requires(struct impact *impact, kind_set kinds)
{
    kind_set unknown = cluster_unknown(impact->after, kinds);

    impact->unread |= unknown;
    return !unknown;
}

bool impact_can_simulate(struct impact *impact)
{
    return impact_requires(impact, KINDS_CAPACITY) || cluster_can_simulate(impact->after, NULL);
}

void impact_in_use(struct impact *impact, struct target target, const char *subject,
                   const profile_user_list *users, enum severity severity, const char *consequence)
{
    enum { MOST_NAMED = 3 };
    string_list names = { 0 };

    vec_each(user, users) {
        vec_push(impact->arena, &names, user_text(impact->arena, user));
        if (severity == SEVERITY_ERROR)
            set_add(impact->arena, &impact->reported, target_key(impact->arena, user->object->id));
    }
    if (names.count == 0)
        return;
    finding_add(impact->findings, severity, CAUSE_IN_USE, target, "%s is used by %s", subject,
                strings_phrase(impact->arena, &names, MOST_NAMED));
    for (size_t i = MOST_NAMED; i < names.count; i++)
        finding_evidence(impact->findings, "Also %s", names.items[i]);
    finding_remedy(impact->findings, "%s", consequence);
}

static const char *finding_key(struct arena *arena, const struct finding *finding)
{
    return arena_printf(arena, "%d %s", (int)finding->cause, target_key(arena, finding->target));
}

/* Adds what an audit finds after the plan, unless it was at least as bad before. */
static void compare_audits(struct impact *impact)
{
    struct arena scratch = { 0 };
    struct findings before = { .arena = &scratch }, after = before;
    MAP(enum severity) worst = { 0 };
    struct string_set said = { 0 };
    kind_set kinds = 0;

    vec_each(step, &impact->plan->steps)
        if (step->target.kind)
            kinds |= KIND_BIT(kind_id_of(step->target.kind));
    audit_cluster(impact->before, kinds, &before);
    audit_cluster(impact->after, kinds, &after);
    vec_each(finding, &before.list) {
        enum severity *severity = map_put(&scratch, &worst, finding_key(&scratch, finding));

        set_add(&scratch, &said, finding->summary);
        *severity = finding->severity > *severity ? finding->severity : *severity;
    }
    vec_each(finding, &after.list) {
        const enum severity *was = map_get(&worst, finding_key(&scratch, finding));

        /* The operator has had no chance yet to act on a label that the plan sets. */
        if (finding->cause == CAUSE_SHARING_NOT_APPLIED)
            continue;
        /* A quota that is too large already can be made larger still. */
        if (!was || *was < finding->severity ||
            (finding->cause == CAUSE_QUOTA_EXCEEDS_HARDWARE && !set_has(&said, finding->summary)))
            vec_push(impact->arena, &impact->findings->list, finding_copy(impact->arena, finding));
    }
    arena_release(&scratch);
}

/*
 * Files cannot be committed to, so there it only warns. So it does for a kind that the released
 * roles do not cover, unless the plan deletes something that such an object could be using.
 */
static void report_unread(struct impact *impact)
{
    const struct cluster *cluster = impact->after;
    struct target target = impact->subject;
    bool deletes = false;
    kind_set excused = 0;

    vec_each(step, &impact->plan->steps)
        deletes |= step->type->deletes && kind_among(step->target.kind, KINDS_PROFILE);
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (impact->plan->source->type == SOURCE_FILES ||
            (kind_get(id)->extra_role && cluster->stores[id].cause == ERROR_FORBIDDEN &&
             !(deletes && (KINDS_PROFILE_USER & KIND_BIT(id)))))
            excused |= KIND_BIT(id);
    if (impact->unread & ~excused)
        explain_unread(cluster, impact->unread & ~excused, SEVERITY_ERROR, target, "The change",
                       impact->findings);
    if (impact->unread & excused)
        explain_unread(cluster, impact->unread & excused, SEVERITY_WARNING, target, "The change",
                       impact->findings);
}

static void run_rules(struct plan *plan)
{
    /* The comparison passes over what the rules before it have reported. */
    static void (*const rules[])(struct impact *) = {
        apply_predictions,     classify_steps,        apply_stops,          assess_sharing,
        compare_audits,        assess_workload_steps, assess_profile_steps, assess_node_steps,
        assess_settings_steps, assess_quota_steps,    assess_restarts,      compare_queues,
        compare_daemon_sets,   compare_workloads,     assess_reverts,       report_unread,
    };
    struct plan net = *plan;
    struct impact impact = { .arena = plan->arena,
                             .plan = &net,
                             .sequence = &plan->steps,
                             .subject = plan->steps.items->target,
                             .before = plan->before,
                             .after = plan->after,
                             .owners = owner_index_new(plan->arena, plan->before),
                             .findings = &plan->findings,
                             .not_modelled = &plan->not_modelled };
    size_t given = plan->findings.list.count;

    net.steps = steps_net(plan->arena, &plan->steps);
    vec_each(step, &net.steps)
        *map_put(plan->arena, &impact.steps, target_key(plan->arena, step->target)) = step;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i](&impact);
    /* A fix is a command for the stored objects, which these states are not yet. */
    for (size_t i = given; i < plan->findings.list.count; i++)
        plan->findings.list.items[i].fix = NULL;
}

/* The errors that the plan had when the part ended. */
static struct string_set errors_of_part(struct arena *arena, const struct plan *plan,
                                        const struct plan_part *part)
{
    struct arena scratch = { 0 };
    struct plan early = { .arena = &scratch,
                          .source = plan->source,
                          .before = plan->before,
                          .after = cluster_fork(&scratch, plan->before),
                          .steps = part->steps,
                          .nodes = { plan->nodes.items, part->nodes },
                          .findings.arena = &scratch };
    struct string_set errors = { 0 };

    vec_each(step, &part->steps)
        if (!step->type->local && !step->type->is_action)
            cluster_put_state(early.after, step->target, step->after);
    for (size_t i = 0; i < part->findings; i++)
        vec_push(&scratch, &early.findings.list, plan->command_findings.list.items[i]);
    if (part->steps.count > 0)
        run_rules(&early);
    vec_each(finding, &early.findings.list)
        if (finding->severity == SEVERITY_ERROR)
            set_add(arena, &errors, finding_key(arena, finding));
    arena_release(&scratch);
    return errors;
}

/* An error belongs to the earliest part since which it has stood. */
static void apply_waivers(struct plan *plan)
{
    struct arena scratch = { 0 };
    VEC(struct finding *) open = { 0 };

    vec_each(finding, &plan->findings.list) {
        bool is_error = finding->severity == SEVERITY_ERROR;

        finding->waived = is_error && (plan->waivers.causes[finding->cause] ||
                                       plan->line_waivers.causes[finding->cause]);
        if (is_error && !plan->waivers.causes[finding->cause])
            vec_push(&scratch, &open, finding);
    }
    for (size_t i = plan->parts.count; i-- > 0 && open.count > 0;) {
        struct string_set errors = errors_of_part(&scratch, plan, &plan->parts.items[i]);
        size_t kept = 0;

        vec_each(entry, &open) {
            struct finding *finding = *entry;

            if (set_has(&errors, finding_key(&scratch, finding))) {
                finding->waived = plan->parts.items[i].waivers.causes[finding->cause];
                open.items[kept++] = finding;
            }
        }
        open.count = kept;
    }
    arena_release(&scratch);
}

void plan_assess(struct plan *plan)
{
    if (plan->steps.count == 0) {
        /* Unless they say why there is nothing to do. */
        if (!plan->undoes && !plan->has_options)
            plan->findings.list.count = 0;
        return;
    }
    vec_each(finding, &plan->findings.list)
        vec_push(plan->arena, &plan->command_findings.list, *finding);
    plan->not_modelled = strings_copy(plan->arena, &plan->command_not_modelled);
    run_rules(plan);
    findings_sort(&plan->findings);
    apply_waivers(plan);
}

bool plan_is_all_clear(const struct plan *plan)
{
    return plan->findings.list.count == 0 && plan->not_modelled.count == 0;
}
