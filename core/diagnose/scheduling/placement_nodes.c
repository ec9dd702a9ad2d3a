/* Rules for a pod that the nodes themselves turn away. */
#include "core/diagnose/scheduling/unschedulable.h"

#include "core/base/map.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/model/gpu/vendor.h"

static bool offers(const struct node_check *check)
{
    return check->offers;
}

static bool is_wanted(const struct node_check *check)
{
    return check->offers && check->selected;
}

static const char *made_from(const struct unschedulable_context *context)
{
    const struct profile *profile = context->pending->profile;

    return profile && !target_equal(profile->object->id, context->pending->target)
               ? arena_printf(context->arena, " (from profile %s)", profile->object->id.name)
               : "";
}

static void report_absent_claim(struct unschedulable_context *context, const char *name)
{
    struct object_span claims =
        cluster_within(context->sim->cluster, KIND_VOLUME_CLAIM, context->pod->object.id.namespace);
    string_list names = { 0 };

    vec_each(claim, &claims)
        vec_push(context->arena, &names, (*claim)->id.name);
    report_unschedulable(context, CAUSE_VOLUME_UNBOUND,
                         "mounts the claim %s, which does not exist%s", name,
                         did_you_mean(context->arena, &names, name));
    finding_remedy(context->findings, "Create the claim, or correct its name");
}

static void report_unusable_claim(struct unschedulable_context *context, const struct object *claim)
{
    const struct cluster *cluster = context->sim->cluster;
    const char *class = doc_text(claim->doc, "spec.storageClassName");
    string_list classes = cluster_names(context->arena, cluster, KIND_STORAGE_CLASS);

    if (claim->terminating)
        report_unschedulable(context, CAUSE_VOLUME_UNBOUND,
                             "mounts the claim %s, which is being deleted", claim->id.name);
    else if (*class && !strings_contain(&classes, class) &&
             (classes.count > 0 || !cluster->recorded))
        report_unschedulable(context, CAUSE_VOLUME_UNBOUND,
                             "waits for the claim %s, whose StorageClass %s does not exist%s",
                             claim->id.name, class, did_you_mean(context->arena, &classes, class));
    else
        report_unschedulable(
            context, CAUSE_VOLUME_UNBOUND,
            "waits for the claim %s (StorageClass %s), which no volume is bound to", claim->id.name,
            text_or(class, "none"));
    if (classes.count > 0)
        finding_evidence(context->findings, "The storage classes are %s",
                         strings_phrase(context->arena, &classes, 8));
    finding_remedy(context->findings,
                   "Create the claim again with a class that can provision it, or supply a volume");
}

bool rule_claim(struct unschedulable_context *context)
{
    const struct filter_result *verdict = context->checks.items->verdict;
    const struct object *claim;

    if (verdict->filter != FILTER_CLAIM)
        return false;
    claim = cluster_find(context->sim->cluster, KIND_VOLUME_CLAIM,
                         context->pod->object.id.namespace, verdict->volume->claim);
    if (claim)
        report_unusable_claim(context, claim);
    else
        report_absent_claim(context, verdict->volume->claim);
    return true;
}

static const char *closest_name(const string_list *names, const char *typed)
{
    const char *closest = NULL;

    vec_each(name, names)
        if (!closest || edit_distance(typed, *name) < edit_distance(typed, closest))
            closest = *name;
    return closest;
}

/* A network device is no stand-in for an accelerator, nor the other way round. */
static string_list devices_like(const struct unschedulable_context *context, const char *identifier)
{
    string_list names = { 0 };

    if (is_accelerator(identifier))
        return cluster_accelerators(context->arena, context->sim->cluster);
    vec_each(check, &context->checks)
        vec_each(resource, &check->node->allocatable)
            if (resource->amount > 0 && is_extended(resource->name) &&
                !is_accelerator(resource->name))
                strings_add_once(context->arena, &names, resource->name);
    return names;
}

static void cite_single_strategy(struct unschedulable_context *context, const char *identifier)
{
    const char *profile = text_after(context->arena, identifier, "nvidia.com/mig-", "");

    vec_each(check, &context->checks) {
        if (profile && ends_with(accelerator_product(check->node, "nvidia.com/gpu"), profile)) {
            finding_evidence(context->findings,
                             "%s has such MIG devices, but with the strategy single it offers them "
                             "as nvidia.com/gpu",
                             node_name(check->node));
            return;
        }
    }
}

static void report_unknown_device(struct unschedulable_context *context, const char *identifier)
{
    string_list offered = devices_like(context, identifier);
    const char *closest = closest_name(&offered, identifier);
    const struct profile *profile = context->pending->profile;

    report_unschedulable(context, CAUSE_UNKNOWN_IDENTIFIER,
                         "asks for %s%s, which no node offers%s%s", identifier, made_from(context),
                         closest ? "; the nearest that exists is " : "", text_or(closest, ""));
    if (offered.count > 1)
        finding_evidence(context->findings, "The nodes offer %s",
                         strings_phrase(context->arena, &offered, 8));
    cite_single_strategy(context, identifier);
    if (!closest || !is_near_miss(identifier, closest)) {
        finding_remedy(context->findings,
                       "Ask for a device that exists, or add nodes that offer %s", identifier);
        return;
    }
    advise_change(context, &(struct pod_change){ .renamed = identifier, .new_name = closest },
                  arena_printf(context->arena, "Ask for %s", closest));
    /* A typo needs correcting, whatever else the pod waits for. */
    if (profile && strings_contain(&profile->accelerators, identifier))
        finding_fix(context->findings, FIX_SET_IDENTIFIER,
                    target_path(context->arena, profile->object->id), closest);
}

/* A node with a taint that the pod tolerates was probably meant for it. */
static const struct node_check *likely_node(const struct unschedulable_context *context)
{
    const struct node_check *likely = NULL;

    vec_each(check, &context->checks)
        if (check->selected && !check->taint &&
            (!likely || check->node->taints.count > likely->node->taints.count))
            likely = check;
    return likely;
}

/* No node is known to have the device, but the cluster has a plugin for it. */
static bool report_absent_plugin(struct unschedulable_context *context, const char *identifier)
{
    const struct node_check *likely = likely_node(context);
    struct finding fault;
    size_t position;

    if (!likely || context->pending->may_get_node ||
        diagnoser_is_typo(context->diagnoser, identifier))
        return false;
    if (!explain_absent_plugin(context->arena, context->diagnoser, identifier, likely->node,
                               &fault))
        return false;
    position = cluster_position(context->sim->cluster, KIND_NODE, "", fault.target.name);
    report_node(context, &context->checks.items[position],
                arena_printf(context->arena, "needs %s", identifier), &fault,
                CAUSE_DEVICE_PLUGIN_MISSING);
    return true;
}

static void report_share(struct unschedulable_context *context, const char *resource)
{
    const char *counter = scheduler_that_counts(resource);

    report_unschedulable(
        context, CAUSE_OTHER_SCHEDULER,
        "asks for %s, which no node lists: only %s's scheduler counts it, and the pod's is %s",
        resource, counter, context->pod->scheduler);
    finding_remedy(context->findings,
                   "Check that %s is installed and knows that name, and that its webhook or "
                   "spec.schedulerName gives it the pod",
                   counter);
}

bool rule_unoffered(struct unschedulable_context *context)
{
    const struct node_check *withholding;

    if (find_check(context, is_wanted))
        return false;
    if ((withholding = withholding_node(context, true))) {
        report_withheld(context, withholding);
        return true;
    }
    vec_each(device, &context->devices) {
        if (diagnoser_is_offered(context->diagnoser, device->name))
            continue;
        if (scheduler_that_counts(device->name))
            report_share(context, device->name);
        else if (!report_absent_plugin(context, device->name))
            report_unknown_device(context, device->name);
        return true;
    }
    if (find_check(context, offers))
        return false;
    report_unschedulable(context, CAUSE_REQUEST_EXCEEDS_NODE,
                         "asks for %s%s, which no one node offers together",
                         resources_text(context->arena, &context->devices),
                         context->claims ? " and the devices of its claims" : "");
    finding_remedy(context->findings, "Ask for one kind of device");
    return true;
}

/* The key of the pod's first demand that the node fails. */
static const char *failed_key(const struct pod *pod, const struct node *node)
{
    const struct label *label = labels_mismatch(&node->object.labels, &pod->node_selector);

    if (label)
        return label->key;
    vec_each(term, &pod->rules->node_affinity)
        vec_each(requirement, &term->requirements)
            if (!selector_matches(&(struct selector){ { requirement, 1 } }, &node->object))
                return requirement->key;
    return "";
}

/* What the nodes with the devices have under the label that `first` fails on. */
static const char *labels_found(const struct unschedulable_context *context,
                                const struct node *first)
{
    struct arena *arena = context->arena;
    const char *key = failed_key(context->pod, first);
    struct string_set values = { 0 };
    string_list keys = { 0 };

    vec_each(check, &context->checks) {
        const char *value = labels_get(&check->node->object.labels, key);

        if (check->offers && value)
            set_add(arena, &values, value);
    }
    if (values.keys.count > 0)
        return arena_printf(arena, "they have %s=%s", key, strings_phrase(arena, &values.keys, 4));
    vec_each(label, &first->object.labels)
        vec_push(arena, &keys, label->key);
    return arena_printf(arena, "none has the label %s%s", key, did_you_mean(arena, &keys, key));
}

/* Admission adds it to the pod, so its owner may never have written it. False if it did not. */
static bool cite_project_selector(struct unschedulable_context *context, const char *key)
{
    const char *namespace = context->pod->object.id.namespace;
    struct project_selector selector = project_node_selector(context->sim->cluster, namespace);
    label_map labels = project_selector_labels(context->arena, selector);

    if (!labels_get(&labels, key))
        return false;
    if (selector.is_default)
        finding_evidence(context->findings,
                         "The cluster's default node selector adds %s to every pod of a project "
                         "without the annotation openshift.io/node-selector",
                         selector.text);
    else
        finding_evidence(context->findings,
                         "The node-selector annotation of project %s adds %s to every pod",
                         namespace, selector.text);
    return true;
}

bool rule_selector(struct unschedulable_context *context)
{
    const struct node_check *first = find_check(context, offers);
    const char *selector = labels_text(context->arena, &context->pod->node_selector);
    const char *affinity = terms_text(context->arena, &context->pod->rules->node_affinity);
    const char *device = context->devices.count ? context->devices.items->name
                         : context->claims      ? "the devices that it claims"
                                                : "";
    bool from_project;

    if (!first || find_check(context, is_wanted))
        return false;
    report_unschedulable(context, CAUSE_SELECTOR_MISMATCH,
                         "selects nodes with %s%s%s%s, and no node%s%s matches: %s", selector,
                         *selector && *affinity ? " and " : "", affinity, made_from(context),
                         *device ? " with " : "", device, labels_found(context, first->node));
    from_project = cite_project_selector(context, failed_key(context->pod, first->node));
    finding_evidence(context->findings, "Otherwise it could use %s",
                     checked_names(context, offers));
    advise_change(
        context, &(struct pod_change){ .any_node = true },
        from_project ? "Label the nodes, or give the project a node selector that is empty or fits "
                       "them (the annotation openshift.io/node-selector) and create the pod again"
                     : "Correct the node selector or affinity, or label the nodes");
    return true;
}

static bool is_tolerated(const struct node_check *check)
{
    return is_wanted(check) && !check->taint;
}

static bool refuses_replicas(const struct node_check *check)
{
    return is_tolerated(check) && overdrawn_share(check->node, check->verdict->pod);
}

bool rule_sharing(struct unschedulable_context *context)
{
    const struct node_check *first = find_check(context, refuses_replicas);
    struct resource one = { NULL, 1 };

    if (!first || find_check(context, is_possible))
        return false;
    one.name = overdrawn_share(first->node, context->pod);
    report_unschedulable(context, CAUSE_REQUEST_EXCEEDS_NODE,
                         "asks for %lld %s in one container, but the GPUs of %s are shared with "
                         "MPS, where the device plugin gives a container only 1",
                         (long long)pod_largest_request(context->pod, one.name), one.name,
                         checked_names(context, refuses_replicas));
    advise_change(context, &(struct pod_change){ .at_most = { &one, 1 } },
                  "Ask for 1, or use nodes that do not share their GPUs");
    return true;
}

static bool is_only_tainted(const struct node_check *check)
{
    return check->selected && check->large_enough && check->taint;
}

/* False if one of the nodes that pass the test has that much. */
static bool report_too_large(struct unschedulable_context *context, node_check_test *test,
                             const struct resource *request)
{
    struct arena *arena = context->arena;
    const struct node *largest = NULL;
    int64_t most = -1;

    vec_each(check, &context->checks) {
        int64_t all = resources_get(&check->node->allocatable, request->name);

        if (test(check) && all > most) {
            largest = check->node;
            most = all;
        }
    }
    if (!largest || request->amount <= most)
        return false;
    report_unschedulable(
        context, CAUSE_REQUEST_EXCEEDS_NODE,
        "asks for %s %s in one pod, but the largest node that it may use, %s, has %s",
        amount_round(arena, request->name, request->amount), request->name, node_name(largest),
        amount_round(arena, request->name, most));
    cite_container_sum(context, request->name);
    most = round_amount_down(request->name, most);
    advise_change(
        context,
        &(struct pod_change){ .at_most = { &(struct resource){ request->name, most }, 1 } },
        most == 0
            ? arena_printf(arena, "Remove the request for %s, or configure it on the nodes",
                           request->name)
            : arena_printf(arena,
                           "Ask for at most %s %s (%s less), or split the work over several pods",
                           amount_format(arena, request->name, most), request->name,
                           amount_round(arena, request->name, request->amount - most)));
    return true;
}

bool rule_size(struct unschedulable_context *context)
{
    struct arena *arena = context->arena;
    node_check_test *test = find_check(context, is_tolerated) ? is_tolerated : is_wanted;

    /* A pod without devices has no business on the large nodes that are tainted for them. */
    if (find_check(context, is_possible) ||
        (find_check(context, is_only_tainted) &&
         (context->devices.count > 0 || context->claims || test == is_wanted)))
        return false;
    if (withholding_node(context, false))
        return false;
    vec_each(request, &context->pod->requests)
        if (report_too_large(context, test, request))
            return true;
    report_unschedulable(context, CAUSE_REQUEST_EXCEEDS_NODE,
                         "asks for %s, more than any one node that it may use has",
                         resources_text(arena, &context->pod->requests));
    cite_checks(context, test);
    finding_remedy(context->findings, "Ask for less, or add a larger node");
    return true;
}

/* The tainted node that the pod most likely was meant for. */
static const struct node_check *closest_tainted(const struct unschedulable_context *context)
{
    const struct node_check *closest = NULL;
    int best = -1;

    vec_each(check, &context->checks) {
        int rank; /* a bit for each sign, the strongest highest */

        if (!is_only_tainted(check))
            continue;
        rank = 16 * (tolerations_near(&context->pod->tolerations, check->taint) != NULL) +
               8 * !starts_with(check->taint->key, "node-role.") + 4 * !check->obstacle +
               2 * check->has_room + (check->node->taints.count == 1);
        if (rank > best) {
            best = rank;
            closest = check;
        }
    }
    return closest;
}

static void advise_tolerations(struct unschedulable_context *context,
                               const struct node_check *closest, bool corrects_typo)
{
    struct arena *arena = context->arena;
    const struct profile *profile = context->pending->profile;
    struct pod_change change = tolerating_change(context, closest->node);
    bool repaired = profile && tolerations_find(&profile->tolerations, closest->taint);
    string_list needed = { 0 };
    const char *rest;
    bool starts = try_change(context, &change, &(host_list){ 0 }, &rest);
    /* A typo needs correcting, whatever else the pod waits for. */
    bool fixes_profile =
        profile && !repaired && ((starts && change.tolerated.count == 1) || corrects_typo);

    vec_each(taint, &change.tolerated) {
        struct toleration toleration = toleration_for(taint);

        vec_push(arena, &needed, toleration_format(arena, &toleration));
    }
    if (!fixes_profile || !starts || needed.count > 1)
        finding_remedy(context->findings, "Tolerate %s%s", strings_phrase(arena, &needed, 5), rest);
    if (repaired)
        finding_remedy(context->findings,
                       "Profile %s already does: pick it again in the workload's settings",
                       profile->object->id.name);
    if (fixes_profile)
        advise_toleration(profile, closest->taint, context->findings);
}

/* Another value under the same key may well mean another team's nodes. */
static bool is_typo(const struct toleration *near, const struct taint *taint)
{
    return near &&
           (!streq(near->key, taint->key) || !*near->value || streq(near->value, taint->value));
}

bool rule_taint(struct unschedulable_context *context)
{
    struct arena *arena = context->arena;
    const struct node_check *closest = closest_tainted(context);
    const struct toleration *near =
        closest ? tolerations_near(&context->pod->tolerations, closest->taint) : NULL;
    bool has_others = find_check(context, is_possible) || withholding_node(context, false);
    string_list names = { 0 };

    /* With other nodes to wait for, a taint is the cause only if it was meant to be tolerated. */
    if (!closest || (has_others && !(closest->has_room && is_typo(near, closest->taint))))
        return false;
    /* On a faulty node, a taint that is new to us may well be there for the fault. */
    if (closest->obstacle && closest->obstacle->severity == SEVERITY_ERROR && !near &&
        !node_offers(closest->node, closest->taint->key)) {
        report_node(context, closest,
                    arena_printf(arena, "is kept off %s by the taint %s", node_name(closest->node),
                                 taint_text(arena, closest->taint)),
                    closest->obstacle, CAUSE_NODE_NOT_READY);
        finding_remedy(context->findings,
                       "Keep pods off it until then: the taint may be there because of the fault");
        return true;
    }
    vec_each(check, &context->checks)
        if (is_only_tainted(check) && streq(check->taint->key, closest->taint->key) &&
            streq(check->taint->value, closest->taint->value))
            vec_push(arena, &names, node_name(check->node));
    report_unschedulable(context, CAUSE_UNTOLERATED_TAINT,
                         "does not tolerate the taint %s on %s%s%s%s",
                         taint_text(arena, closest->taint), strings_phrase(arena, &names, 3),
                         near ? "; it tolerates only " : "",
                         near ? toleration_format(arena, near) : "", made_from(context));
    cite_checks(context, is_wanted);
    advise_tolerations(context, closest, is_typo(near, closest->taint));
    return !has_others;
}
