/* Rules for a pod whose resource claims cannot be allocated. */
#include "core/diagnose/scheduling/unschedulable.h"

#include "core/diagnose/scheduling/filter_text.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/owners.h"
#include "core/sim/scheduler/devices.h"

enum { MOST_NAMES = 3, MOST_EXPRESSION_COLUMNS = 200 };

static void report_missing_claim(struct unschedulable_context *context)
{
    const struct cluster *cluster = context->sim->cluster;
    const struct pod_claim *entry = context->claims->missing;
    const char *namespace = context->pod->object.id.namespace;
    const char *name = text_or(entry->template, entry->claim);
    enum kind_id id = *entry->template ? KIND_CLAIM_TEMPLATE : KIND_RESOURCE_CLAIM;
    struct object_span others = cluster_within(cluster, id, namespace);
    bool is_leaving = cluster_find(cluster, id, namespace, name) != NULL;
    string_list names = { 0 };

    vec_each(other, &others)
        vec_push(context->arena, &names, (*other)->id.name);
    report_unschedulable(context, CAUSE_CLAIM_MISSING, "needs the %s %s, which %s project %s%s",
                         kind_get(id)->name, name,
                         is_leaving ? "is being deleted from" : "does not exist in", namespace,
                         is_leaving ? "" : did_you_mean(context->arena, &names, name));
    finding_remedy(context->findings, "Create it in the project, or correct its name in the pod");
}

static void report_missing_class(struct unschedulable_context *context, const char *why)
{
    string_list classes = cluster_names(context->arena, context->sim->cluster, KIND_DEVICE_CLASS);

    report_unschedulable(
        context, CAUSE_DEVICE_CLASS_MISSING, "cannot get its devices: %s%s", why,
        did_you_mean(context->arena, &classes, text_after(context->arena, why, " class ", " ")));
    if (classes.count > 0)
        finding_evidence(context->findings, "The device classes are %s",
                         strings_phrase(context->arena, &classes, 8));
    finding_remedy(context->findings,
                   "Name a class that exists, or install the DRA driver that brings this one");
}

static bool has_error(const struct node_check *check)
{
    return check->verdict->filter == FILTER_DEVICE_ERROR;
}

static void report_error(struct unschedulable_context *context, const struct dra_verdict *verdict)
{
    bool in_selector = verdict->outcome == DRA_SELECTOR_ERROR;

    report_unschedulable(context,
                         in_selector ? CAUSE_DEVICE_SELECTOR_ERROR : CAUSE_ALLOCATION_ERROR,
                         "is stopped by an error in its %s", verdict->why);
    finding_evidence(context->findings,
                     "After an error on any one node, the scheduler gives the pod no node at all");
    finding_remedy(context->findings,
                   in_selector
                       ? "Correct the selector. It runs on every device that the ones before "
                         "it admit, so guard an attribute that some lack with has()"
                   : strstr(verdict->why, "pool ")
                       ? "Read the log of the DRA driver that publishes that pool"
                       : "Ask for an exact count of at most 32 devices, or narrow the selectors");
}

bool rule_device_claim(struct unschedulable_context *context)
{
    const struct filter_result *first = context->checks.items->verdict;
    const struct node_check *erring = find_check(context, has_error);

    if (erring)
        report_error(context, &erring->verdict->devices->verdict);
    else if (first->filter != FILTER_DEVICE_CLAIM)
        return false;
    else if (first->devices->verdict.outcome == DRA_CLAIM_MISSING)
        report_missing_claim(context);
    else
        report_missing_class(context, first->devices->verdict.why);
    return true;
}

/* How the devices of some nodes stand to one request or alternative. */
struct census {
    struct alternative *alternative;
    dra_device_list *excluded; /* by selector */
    dra_device_list suitable;
    int64_t free, largest_block;
};

static struct census take_census(const struct unschedulable_context *context,
                                 struct alternative *alternative, node_check_test *test)
{
    struct arena *arena = context->arena;
    struct dra *dra = context->claims->dra;
    bool *seen = arena_alloc(arena, dra->slices->devices, sizeof(bool));
    struct census census = { alternative, arena_alloc(arena, alternative->selectors.count,
                                                      sizeof(dra_device_list)) };

    vec_each(check, &context->checks) {
        size_t node = sim_position(context->sim, check->host);

        if (!test(check))
            continue;
        census.largest_block =
            max_int64(census.largest_block, tally_devices(dra, alternative, node).free);
        vec_each(device, &slices_of_node(dra->slices, node)->devices) {
            struct suitability suits = device_suits(&dra->reader, alternative, *device);
            bool is_excluded = suits.outcome == CEL_FALSE || suits.outcome == CEL_ERROR;

            if (seen[(*device)->index])
                continue;
            seen[(*device)->index] = true;
            vec_push(arena, is_excluded ? &census.excluded[suits.selector] : &census.suitable,
                     *device);
            census.free += !is_excluded && device_is_free(*device, false);
        }
    }
    return census;
}

/* "3 devices: a/gpu-0, a/gpu-1 and b/gpu-0" */
static const char *devices_text(struct arena *arena, const dra_device_list *devices)
{
    string_list names = { 0 };

    vec_each(device, devices)
        vec_push(arena, &names,
                 names.count < MOST_NAMES + 1
                     ? arena_printf(arena, "%s/%s", (*device)->slice->pool, (*device)->name)
                     : "");
    return arena_printf(arena, "%zu device%s: %s", devices->count, plural(devices->count),
                        strings_phrase(arena, &names, MOST_NAMES));
}

static void cite_selectors(struct unschedulable_context *context, const struct census *census)
{
    struct arena *arena = context->arena;

    vec_each(selector, &census->alternative->selectors) {
        const dra_device_list *excluded =
            &census->excluded[selector - census->alternative->selectors.items];

        if (excluded->count > 0)
            finding_evidence(context->findings, "The %s (%.*s) excludes %s",
                             selector_title(arena, census->alternative, selector),
                             MOST_EXPRESSION_COLUMNS, squeezed(arena, selector->expression),
                             devices_text(arena, excluded));
    }
}

static const char *holder_label(const struct unschedulable_context *context,
                                const struct claim *claim)
{
    if (!claim->user)
        return target_text(context->arena, claim->object->id);
    return *claim->user->node_name
               ? pod_workload_label(context->arena, context->sim->cluster, claim->user)
               : "its own replicas";
}

/* NULL if none of the suitable devices is taken. */
static const char *holders_text(const struct unschedulable_context *context,
                                const struct census *census)
{
    usage_by_owner holders = { 0 };

    vec_each(device, &census->suitable)
        if (!device_is_free(*device, false))
            owner_usage_add(context->arena, &holders, holder_label(context, (*device)->use->holder),
                            1);
    return holders.count ? owner_usage_text(context->arena, &holders, "devices") : NULL;
}

/* The free devices that suit, by their value of the attribute, on the first nodes with several. */
static void cite_constraint(struct unschedulable_context *context, struct alternative *alternative,
                            const char *attribute, node_check_test *test)
{
    struct arena *arena = context->arena;
    struct dra *dra = context->claims->dra;
    size_t cited = 0;

    vec_each(check, &context->checks) {
        MAP(string_list) groups = { 0 };
        string_list parts = { 0 };

        if (!test(check) || cited == MOST_NAMES)
            continue;
        vec_each(device,
                 &slices_of_node(dra->slices, sim_position(context->sim, check->host))->devices) {
            const json_t *value = device_attribute(*device, attribute);
            string_list *group;

            if (!device_may_suit(dra, alternative, *device) || !device_is_free(*device, false))
                continue;
            value = json_object_iter_value(json_object_iter(doc_for_walking(value)));
            group = map_put(arena, &groups, value ? doc_dump(arena, value) : "none");
            vec_push(arena, group, (*device)->name);
        }
        vec_each(group, &groups)
            vec_push(arena, &parts,
                     arena_printf(arena, "%s (%s)", map_key(&groups, group),
                                  strings_phrase(arena, group, MOST_NAMES)));
        if (parts.count > 0 && ++cited)
            finding_evidence(context->findings, "The %s of the free devices for %s on %s: %s",
                             attribute, alternative->name, node_name(check->node),
                             strings_phrase(arena, &parts, 4));
    }
}

/* For the request at fault; or else for all that the constraint binds, or that fail together. */
static void cite_requests(struct unschedulable_context *context,
                          const struct device_shortage *shortage, node_check_test *test,
                          bool with_holders)
{
    vec_each(need, &context->claims->claims) {
        if (shortage->claim ? !streq(shortage->claim, need->name)
                            : need->shared && need->shared->allocation)
            continue;
        vec_each(request, &need->spec->requests) {
            vec_each(alternative, &request->alternatives) {
                struct census census;
                const char *holders;

                if ((shortage->alternative &&
                     !streq(shortage->alternative->request, alternative->request)) ||
                    (shortage->constraint && !constraint_binds(shortage->constraint, alternative)))
                    continue;
                census = take_census(context, alternative, test);
                cite_selectors(context, &census);
                if (with_holders && alternative != shortage->alternative &&
                    (holders = holders_text(context, &census)))
                    finding_evidence(context->findings, "Devices that suit %s are held by %s",
                                     alternative->name, holders);
                if (shortage->constraint)
                    cite_constraint(context, alternative, shortage->constraint->attribute, test);
            }
        }
    }
}

/* The one that comes closest: a constraint, then requests that fail together, then by count. */
static struct device_shortage least_shortage(const struct unschedulable_context *context,
                                             node_check_test *test, bool idle)
{
    struct device_shortage best = { 0 };
    int64_t best_rank = -1;

    vec_each(check, &context->checks) {
        struct device_shortage shortage;
        int64_t rank;

        if (!test(check))
            continue;
        shortage = needs_shortage(context->claims, sim_position(context->sim, check->host), idle);
        rank = shortage.constraint     ? INT64_MAX
               : !shortage.alternative ? INT64_MAX - 1
                                       : shortage.tally.suitable + (idle ? 0 : shortage.tally.free);
        if (rank > best_rank) {
            best = shortage;
            best_rank = rank;
        }
    }
    return best;
}

/* "2 devices of class a for claim b" */
static const char *demand_text(struct arena *arena, const struct device_shortage *shortage)
{
    const struct alternative *alternative = shortage->alternative;

    return arena_printf(arena, "%s of class %s for its claim %s",
                        alternative->wants_all
                            ? "all of a node's devices"
                            : arena_printf(arena, "%lld device%s", (long long)alternative->count,
                                           plural((size_t)alternative->count)),
                        alternative->class, shortage->claim);
}

static bool serves_claims(const struct node_check *check)
{
    return check->serves_claims;
}

static bool is_reached(const struct node_check *check)
{
    return !check->unreached;
}

/* Whether the selector excludes devices of a driver that it names, which therefore runs. */
static bool names_their_driver(const struct device_selector *selector,
                               const dra_device_list *excluded)
{
    vec_each(device, excluded)
        if (strstr(selector->expression, (*device)->slice->driver))
            return true;
    return false;
}

static void report_no_suitable(struct unschedulable_context *context,
                               const struct device_shortage *shortage)
{
    struct census census = take_census(context, shortage->alternative, is_any);
    const char *demand = demand_text(context->arena, shortage);
    const struct device_selector *last = NULL;
    bool has_driver = false;

    vec_each(selector, &census.alternative->selectors) {
        const dra_device_list *excluded =
            &census.excluded[selector - census.alternative->selectors.items];

        last = excluded->count > 0 ? selector : last;
        has_driver |= names_their_driver(selector, excluded);
    }
    if (last && !last->of_class)
        report_unschedulable(context, CAUSE_SELECTOR_MISMATCH, "needs %s, but none passes the %s",
                             demand, selector_title(context->arena, census.alternative, last));
    else
        report_unschedulable(context,
                             has_driver ? CAUSE_UNKNOWN_IDENTIFIER : CAUSE_DEVICE_PLUGIN_MISSING,
                             "needs %s, but no ResourceSlice publishes %s", demand,
                             last ? "a device of that class" : "any device");
    finding_remedy(context->findings,
                   has_driver || (last && !last->of_class)
                       ? "Correct the claim, or add nodes that have such devices"
                       : "Check that the DRA driver's kubelet plugin runs on the nodes, and read "
                         "its log");
}

bool rule_unsuitable_devices(struct unschedulable_context *context)
{
    struct device_shortage shortage;

    if (!context->claims || find_check(context, serves_claims))
        return false;
    if (!find_check(context, is_reached)) {
        report_unschedulable(context, CAUSE_PLACEMENT_RULE,
                             "uses the ResourceClaim %s, whose devices no node reaches",
                             context->checks.items->unreached->object->id.name);
        finding_remedy(context->findings,
                       "End the pods that use the claim, so that it is allocated afresh");
        return true;
    }
    shortage = least_shortage(context, is_reached, true);
    if (shortage.alternative && shortage.tally.suitable == 0 &&
        take_census(context, shortage.alternative, is_any).suitable.count == 0) {
        report_no_suitable(context, &shortage);
    } else {
        if (shortage.constraint)
            report_unschedulable(context, CAUSE_PLACEMENT_RULE,
                                 "needs devices with the same %s for its claim %s, and no node has "
                                 "enough of those",
                                 shortage.constraint->attribute, shortage.claim);
        else if (shortage.alternative)
            report_unschedulable(
                context, CAUSE_REQUEST_EXCEEDS_NODE,
                "needs %s, but the most that suit on one node that it may use is %lld",
                demand_text(context->arena, &shortage), (long long)shortage.tally.suitable);
        else
            report_unschedulable(context, CAUSE_REQUEST_EXCEEDS_NODE,
                                 "asks in its claims for more devices than any one node has");
        finding_remedy(context->findings, "Ask for less, or add nodes that have such devices");
    }
    cite_requests(context, &shortage, is_reached, false);
    return true;
}

static bool lacks_claimed(const struct node_check *check)
{
    return is_eligible(check) && !check->has_claimed;
}

/* Nodes with too few devices still count toward the free total that misleads people. */
static bool is_in_pool(const struct node_check *check)
{
    return check->selected && check->open && !check->unreached;
}

static void report_taken(struct unschedulable_context *context,
                         const struct device_shortage *shortage)
{
    struct census census = take_census(context, shortage->alternative, is_in_pool);
    const char *demand = demand_text(context->arena, shortage);
    const char *holders = text_or(holders_text(context, &census), "nobody");

    if (!shortage->alternative->wants_all && census.largest_block >= shortage->tally.wanted)
        report_unschedulable(context, CAUSE_GPUS_EXHAUSTED,
                             "needs %s, and the free ones are on nodes that lack something else "
                             "that it needs; the rest are held by %s",
                             demand, holders);
    else if (!shortage->alternative->wants_all && census.free >= shortage->tally.wanted)
        report_unschedulable(context, CAUSE_GPUS_FRAGMENTED,
                             "needs %s on one node: %lld are free in total, but the largest free "
                             "block is %lld; the rest are held by %s",
                             demand, (long long)census.free, (long long)census.largest_block,
                             holders);
    else
        report_unschedulable(
            context, CAUSE_GPUS_EXHAUSTED,
            "needs %s, but %lld of the %zu that suit %s free; the rest are held by %s", demand,
            (long long)census.free, census.suitable.count, census.free == 1 ? "is" : "are",
            holders);
}

bool rule_claimed_devices(struct unschedulable_context *context)
{
    const struct node_check *first = context->claims ? find_check(context, lacks_claimed) : NULL;
    struct device_shortage shortage;

    if (!first)
        return false;
    if (needs_most_pods(context->claims) == 0) {
        report_unschedulable(context, CAUSE_ALLOCATION_ERROR,
                             "shares a ResourceClaim that has %d pods, which is the most",
                             CLAIM_MOST_PODS);
        finding_remedy(context->findings, "Give further pods another claim");
        return true;
    }
    shortage = least_shortage(context, lacks_claimed, false);
    if (shortage.alternative)
        report_taken(context, &shortage);
    else if (shortage.constraint)
        report_unschedulable(context, CAUSE_GPUS_FRAGMENTED,
                             "needs devices with the same %s for its claim %s, and no node has "
                             "enough of those free",
                             shortage.constraint->attribute, shortage.claim);
    else
        report_unschedulable(context, CAUSE_GPUS_EXHAUSTED,
                             "finds no node with enough free devices for all of its requests");
    cite_requests(context, &shortage, is_in_pool, true);
    cite_checks(context, lacks_claimed);
    advise_room(context);
    finding_remedy(context->findings, "Wait for other work to finish, or add nodes");
    return true;
}

void check_claims(const struct unschedulable_context *context, struct node_check *check)
{
    size_t node = sim_position(context->sim, check->host);

    check->unreached = needs_unreached(context->claims, node);
    check->has_claimed = needs_filter(context->claims, node).outcome == DRA_FITS;
    check->serves_claims =
        check->has_claimed ||
        (!check->unreached && needs_room(context->claims, node, 1, true).copies > 0);
    check->offers &= check->serves_claims;
    check->large_enough &= check->serves_claims;
    check->has_devices &= check->has_claimed;
    check->has_room &= check->has_claimed;
}

void cite_allocated_claims(struct unschedulable_context *context)
{
    vec_each(check, &context->checks) {
        if (check->unreached && find_check(context, is_reached)) {
            finding_evidence(context->findings,
                             "The ResourceClaim %s is allocated, which ties the pod to %s",
                             check->unreached->object->id.name, checked_names(context, is_reached));
            return;
        }
    }
}
