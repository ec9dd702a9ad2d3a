#include "core/doctor/scene.h"

#include "core/base/quantity.h"
#include "core/doctor/verdict.h"
#include "core/model/family.h"

enum { MOST_NAMES = 3, MOST_EVIDENCE = 5 };

/* What no amount of waiting would mend comes first, then faults, and then mere crowding. */
static bool (*const rules[])(struct scene *) = {
    rule_claim,     rule_unoffered, rule_selector,    rule_size,       rule_taint,   rule_withheld,
    rule_not_ready, rule_cordon,    rule_constraints, rule_cpu_memory, rule_devices,
};

const struct prospect *scene_find(const struct scene *scene, prospect_test *test)
{
    vec_each(prospect, &scene->prospects)
        if (test(prospect))
            return prospect;
    return NULL;
}

const char *scene_names(const struct scene *scene, prospect_test *test)
{
    string_list names = { 0 };

    vec_each(prospect, &scene->prospects)
        if (test(prospect))
            vec_push(scene->arena, &names, node_name(prospect->node));
    return strings_phrase(scene->arena, &names, MOST_NAMES);
}

void scene_cite(struct scene *scene, prospect_test *test)
{
    size_t cited = 0;

    vec_each(prospect, &scene->prospects)
        if (test(prospect) && cited++ < MOST_EVIDENCE)
            finding_evidence(scene->findings, "%s %s", node_name(prospect->node),
                             verdict_why(scene->arena, prospect->node, prospect->verdict));
}

void scene_report(struct scene *scene, enum cause cause, const char *format, ...)
{
    bool is_root = scene->findings->list.count == scene->first;
    va_list arguments;

    va_start(arguments, format);
    finding_add(scene->findings, is_root ? SEVERITY_ERROR : SEVERITY_WARNING, cause,
                scene->applicant->target, "%s %s", scene->applicant->subject,
                arena_vprintf(scene->arena, format, arguments));
    va_end(arguments);
}

bool is_eligible(const struct prospect *prospect)
{
    return prospect->selected && prospect->large_enough && prospect->open;
}

static int by_amount(const void *left, const void *right)
{
    const struct resource *a = left, *b = right;

    return a->amount != b->amount ? (a->amount < b->amount ? 1 : -1) : strcmp(a->name, b->name);
}

const char *ledger_text(struct arena *arena, ledger *amounts, const char *resource)
{
    string_list parts = { 0 };

    vec_sort(amounts, by_amount);
    vec_each(entry, amounts)
        vec_push(arena, &parts,
                 parts.count > MOST_NAMES
                     ? ""
                     : arena_printf(arena, "%s (%s)", entry->name,
                                    amount_round(arena, resource, entry->amount)));
    return text_or(strings_phrase(arena, &parts, MOST_NAMES), "pods that cannot be seen");
}

static struct prospect prospect_of(const struct pod *pod, const struct verdict *verdict)
{
    const struct sim_node *host = verdict->node;
    struct prospect prospect = {
        verdict,
        host,
        host->node,
        .taint = lasting_obstacle(host->node, pod),
        .offers = true,
        .selected = pod_selects_node(pod, host->node),
        .large_enough = true,
        .has_devices = true,
        .has_room = sim_free(host, "pods") > 0,
        .open = node_admits_pod(host->node, pod),
    };

    vec_each(request, &pod->requests) {
        int64_t all = resources_get(&host->node->allocatable, request->name);
        bool is_device = request->amount > 0 && is_extended(request->name);
        bool is_free = request->amount <= sim_free(host, request->name);

        prospect.offers &= !is_device || all > 0;
        prospect.large_enough &= request->amount <= all;
        prospect.has_devices &= !is_device || is_free;
        prospect.has_room &= is_free;
    }
    return prospect;
}

static bool is_any(const struct prospect *prospect)
{
    return prospect != NULL;
}

bool explain_unplaced(const struct sim *sim, const struct applicant *applicant,
                      struct findings *findings)
{
    struct arena scratch = { 0 };
    struct scene scene = {
        &scratch, sim, applicant, applicant->pod, findings, findings->list.count
    };
    struct fit fit = sim_fit(&scratch, sim, scene.pod);
    bool done = fit.feasible > 0;

    vec_each(request, &scene.pod->requests)
        if (request->amount > 0 && is_extended(request->name))
            vec_push(&scratch, &scene.devices, *request);
    for (size_t i = 0; !done && i < fit.verdicts.count; i++)
        vec_push(&scratch, &scene.prospects, prospect_of(scene.pod, &fit.verdicts.items[i]));
    for (size_t i = 0; !done && fit.verdicts.count > 0 && i < COUNT_OF(rules); i++)
        done = rules[i](&scene);
    if (fit.feasible == 0 && findings->list.count == scene.first) {
        scene_report(&scene, CAUSE_UNPLACEABLE, "fits on none of the %zu nodes",
                     fit.verdicts.count);
        scene_cite(&scene, is_any);
    }
    arena_release(&scratch);
    return fit.feasible == 0;
}

void explain_quota(const struct cluster *cluster, const struct applicant *applicant,
                   const struct quota_line *line, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *key = line->key, *quota = line->quota->id.name;
    ledger holders = { 0 };

    if (line->unstated) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, applicant->target,
                    "%s is refused by ResourceQuota %s, under which every container must state %s",
                    applicant->subject, quota, key);
        finding_remedy(findings, "State %s, or give the project a LimitRange with a default", key);
        return;
    }
    cluster_each(object, cluster, KIND_POD) {
        struct resource share = { "", quota_share(key, as_pod(object)) };

        if (share.amount == 0 || pod_is_finished(as_pod(object)) ||
            !streq(object->id.namespace, line->quota->id.namespace))
            continue;
        share.name = family_label(arena, cluster, as_pod(object));
        resources_add(arena, &holders, &(resource_list){ &share, 1 }, 1);
    }
    finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, applicant->target,
                "%s needs %s more %s, but ResourceQuota %s allows %s and %s %s in use",
                applicant->subject, amount_round(arena, key, line->wanted), key, quota,
                amount_round(arena, key, line->hard), amount_round(arena, key, line->used),
                line->used == 1 ? "is" : "are");
    if (holders.count > 0)
        finding_evidence(findings, "Held by %s", ledger_text(arena, &holders, key));
    finding_remedy(
        findings,
        "Raise %s in ResourceQuota %s to %s, ask for less, or stop other work in the project", key,
        target_path(arena, line->quota->id),
        amount_format(arena, key, quantity_add(line->used, line->wanted)));
}

void cite_device_plugin(const struct cluster *cluster, const struct node *node,
                        struct findings *findings)
{
    bool found = false;

    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        bool is_plugin = strstr(object->id.name, "device-plugin") != NULL;

        if (!streq(pod->node_name, node_name(node)) ||
            !(is_plugin || (pod_is_fixture(pod) && strstr(object->id.name, "driver"))))
            continue;
        found |= is_plugin;
        vec_each(container, &pod->trouble->containers)
            finding_evidence(findings, "Pod %s: container %s is in %s after %lld restarts%s%s",
                             target_path(findings->arena, object->id), container->name,
                             text_or(container->waiting, container->ended),
                             (long long)container->restarts, *container->last_words ? ": " : "",
                             container->last_words);
    }
    if (!found && cluster_knows(cluster, KIND_BIT(KIND_POD)))
        finding_evidence(findings, "No device plugin pod runs on %s", node_name(node));
    finding_remedy(findings,
                   "Read the logs of the device plugin and the driver on %s, and restart them",
                   node_name(node));
}
