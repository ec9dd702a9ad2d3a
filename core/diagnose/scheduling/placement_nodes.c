/* Rules for a pod that the nodes themselves turn away. */
#include "core/diagnose/scheduling/unschedulable.h"

#include "core/base/map.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/model/gpu/vendor.h"

static bool offers(const struct prospect *prospect)
{
    return prospect->offers;
}

static bool is_wanted(const struct prospect *prospect)
{
    return prospect->offers && prospect->selected;
}

/* It would do once idle and in service. */
static bool is_possible(const struct prospect *prospect)
{
    return prospect->selected && prospect->large_enough && !prospect->taint;
}

static const char *made_from(const struct scene *scene)
{
    const struct profile *profile = scene->applicant->profile;

    return profile && !target_equal(profile->object->id, scene->applicant->target)
               ? arena_printf(scene->arena, " (from profile %s)", profile->object->id.name)
               : "";
}

static void report_absent_claim(struct scene *scene, const char *name)
{
    struct object_span claims =
        cluster_within(scene->sim->cluster, KIND_VOLUME_CLAIM, scene->pod->object.id.namespace);
    string_list names = { 0 };

    vec_each(claim, &claims)
        vec_push(scene->arena, &names, (*claim)->id.name);
    scene_report(scene, CAUSE_VOLUME_UNBOUND, "mounts the claim %s, which does not exist%s", name,
                 did_you_mean(scene->arena, &names, name));
    finding_remedy(scene->findings, "Create the claim, or correct its name");
}

static void report_unusable_claim(struct scene *scene, const struct object *claim)
{
    const struct cluster *cluster = scene->sim->cluster;
    const char *class = doc_text(claim->doc, "spec.storageClassName");
    string_list classes = cluster_names(scene->arena, cluster, KIND_STORAGE_CLASS);

    if (claim->terminating)
        scene_report(scene, CAUSE_VOLUME_UNBOUND, "mounts the claim %s, which is being deleted",
                     claim->id.name);
    else if (*class && !strings_contain(&classes, class) &&
             (classes.count > 0 || !cluster->recorded))
        scene_report(scene, CAUSE_VOLUME_UNBOUND,
                     "waits for the claim %s, whose StorageClass %s does not exist%s",
                     claim->id.name, class, did_you_mean(scene->arena, &classes, class));
    else
        scene_report(scene, CAUSE_VOLUME_UNBOUND,
                     "waits for the claim %s (StorageClass %s), which no volume is bound to",
                     claim->id.name, text_or(class, "none"));
    if (classes.count > 0)
        finding_evidence(scene->findings, "The storage classes are %s",
                         strings_phrase(scene->arena, &classes, 8));
    finding_remedy(scene->findings,
                   "Make the claim again with a class that can provision it, or supply a volume");
}

bool rule_claim(struct scene *scene)
{
    const struct verdict *verdict = scene->prospects.items->verdict;
    const struct object *claim;

    if (verdict->filter != FILTER_CLAIM)
        return false;
    claim = cluster_find(scene->sim->cluster, KIND_VOLUME_CLAIM, scene->pod->object.id.namespace,
                         verdict->volume->claim);
    if (claim)
        report_unusable_claim(scene, claim);
    else
        report_absent_claim(scene, verdict->volume->claim);
    return true;
}

/* Too few for the pod still count if no other node offers any. */
static const struct resource *withheld_device(const struct scene *scene, const struct node *node)
{
    vec_each(device, &scene->devices)
        if (node_withholds(node, device) ||
            (node_withholds(node, &(struct resource){ device->name, 1 }) &&
             !cluster_offers(scene->sim->cluster, device->name)))
            return device;
    return NULL;
}

/* A node that the pod could use, had it not stopped advertising its accelerators. */
static const struct prospect *withholding_node(const struct scene *scene, bool despite_taints)
{
    vec_each(prospect, &scene->prospects)
        if (!prospect->large_enough && prospect->selected && (despite_taints || !prospect->taint) &&
            withheld_device(scene, prospect->node))
            return prospect;
    return NULL;
}

static void report_not_ready(struct scene *scene, const struct node *node, const char *names)
{
    const struct taint *taint = taints_blocking(&node->taints, &scene->pod->tolerations);

    scene_report(scene, CAUSE_NODE_NOT_READY, "would fit on %s, but %s is %s", names,
                 node_name(node),
                 node->not_ready || !taint ? "not ready"
                                           : arena_printf(scene->arena, "marked %s", taint->key));
    if (taint)
        finding_evidence(scene->findings, "%s has taint %s", node_name(node),
                         taint_text(scene->arena, taint));
    if (*node->trouble)
        finding_evidence(scene->findings, "%s: %s", node_name(node), node->trouble);
    finding_remedy(scene->findings, "Repair %s: check its kubelet, its network and its disks",
                   node_name(node));
}

static bool report_withheld(struct scene *scene, const struct prospect *prospect)
{
    const struct node *node = prospect ? prospect->node : NULL;
    const struct resource *device;

    if (!node)
        return false;
    if (node->not_ready) {
        report_not_ready(scene, node, node_name(node));
        return true;
    }
    device = withheld_device(scene, node);
    if (node_offers(node, device->name)) {
        scene_report(scene, CAUSE_DEVICE_PLUGIN_MISSING,
                     "needs %lld %s, but %s advertises only %lld of its %lld: its device plugin "
                     "reports the rest as unhealthy",
                     (long long)device->amount, device->name, node_name(node),
                     (long long)resources_get(&node->allocatable, device->name),
                     (long long)resources_get(&node->capacity, device->name));
        finding_remedy(
            scene->findings,
            "Read the device plugin's log on %s, and reset or replace the cards that it names",
            node_name(node));
        return true;
    }
    scene_report(scene, CAUSE_DEVICE_PLUGIN_MISSING,
                 "needs %s, but %s advertises none although it has the hardware: its device "
                 "plugin is not working",
                 device->name, node_name(node));
    cite_device_plugin(scene->sim, node, scene->findings);
    return true;
}

bool rule_withheld(struct scene *scene)
{
    report_withheld(scene, withholding_node(scene, false));
    return false;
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
static string_list devices_like(const struct scene *scene, const char *identifier)
{
    string_list names = { 0 };

    if (is_accelerator(identifier))
        return cluster_accelerators(scene->arena, scene->sim->cluster);
    vec_each(prospect, &scene->prospects)
        vec_each(resource, &prospect->node->allocatable)
            if (resource->amount > 0 && is_extended(resource->name) &&
                !is_accelerator(resource->name))
                strings_add_once(scene->arena, &names, resource->name);
    return names;
}

static void report_unknown_device(struct scene *scene, const char *identifier)
{
    string_list offered = devices_like(scene, identifier);
    const char *closest = closest_name(&offered, identifier);
    const struct profile *profile = scene->applicant->profile;

    scene_report(scene, CAUSE_UNKNOWN_IDENTIFIER, "asks for %s%s, which no node offers%s%s",
                 identifier, made_from(scene), closest ? "; the nearest that exists is " : "",
                 text_or(closest, ""));
    if (offered.count > 1)
        finding_evidence(scene->findings, "The nodes offer %s",
                         strings_phrase(scene->arena, &offered, 8));
    finding_remedy(scene->findings, "Ask for a device that exists, or add nodes that offer %s",
                   identifier);
    if (profile && closest && is_near_miss(identifier, closest) &&
        strings_contain(&profile->accelerators, identifier))
        finding_fix(scene->findings, FIX_SET_IDENTIFIER,
                    target_path(scene->arena, profile->object->id), closest);
}

bool rule_unoffered(struct scene *scene)
{
    if (scene_find(scene, is_wanted))
        return false;
    if (report_withheld(scene, withholding_node(scene, true)))
        return true;
    vec_each(device, &scene->devices) {
        if (!cluster_offers(scene->sim->cluster, device->name)) {
            report_unknown_device(scene, device->name);
            return true;
        }
    }
    if (scene_find(scene, offers))
        return false;
    scene_report(scene, CAUSE_REQUEST_EXCEEDS_NODE,
                 "asks for %s, which no one node offers together",
                 resources_text(scene->arena, &scene->devices));
    finding_remedy(scene->findings, "Ask for one kind of device");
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
static const char *labels_found(const struct scene *scene, const struct node *first)
{
    struct arena *arena = scene->arena;
    const char *key = failed_key(scene->pod, first);
    struct string_set values = { 0 };
    string_list keys = { 0 };

    vec_each(prospect, &scene->prospects) {
        const char *value = labels_get(&prospect->node->object.labels, key);

        if (prospect->offers && value)
            set_add(arena, &values, value);
    }
    if (values.keys.count > 0)
        return arena_printf(arena, "they have %s=%s", key, strings_phrase(arena, &values.keys, 4));
    vec_each(label, &first->object.labels)
        vec_push(arena, &keys, label->key);
    return arena_printf(arena, "none has the label %s%s", key, did_you_mean(arena, &keys, key));
}

const char *namespace_node_selector(const struct cluster *cluster, const char *namespace,
                                    const char *part)
{
    static const char *const paths[] = { ANNOTATION("scheduler.alpha.kubernetes.io/node-selector"),
                                         ANNOTATION("openshift.io/node-selector") };
    const struct object *object = cluster_find(cluster, KIND_NAMESPACE, "", namespace);

    for (size_t i = 0; object && i < COUNT_OF(paths); i++) {
        const char *selector = doc_text(object->doc, paths[i]);

        if (*selector && strstr(selector, part))
            return selector;
    }
    return "";
}

/* Admission adds it to the pod, so its owner may never have written it. */
static void cite_project_selector(struct scene *scene, const char *key)
{
    const char *namespace = scene->pod->object.id.namespace;
    const char *selector = namespace_node_selector(scene->sim->cluster, namespace,
                                                   arena_printf(scene->arena, "%s=", key));

    if (*key && *selector)
        finding_evidence(scene->findings,
                         "The node-selector annotation of namespace %s adds %s to every pod",
                         namespace, selector);
}

bool rule_selector(struct scene *scene)
{
    const struct prospect *first = scene_find(scene, offers);
    const char *selector = labels_text(scene->arena, &scene->pod->node_selector);
    const char *affinity = terms_text(scene->arena, &scene->pod->rules->node_affinity);
    const char *device = scene->devices.count ? scene->devices.items->name : "";

    if (!first || scene_find(scene, is_wanted))
        return false;
    scene_report(scene, CAUSE_SELECTOR_MISMATCH,
                 "selects nodes with %s%s%s%s, and no node%s%s matches: %s", selector,
                 *selector && *affinity ? " and " : "", affinity, made_from(scene),
                 *device ? " with " : "", device, labels_found(scene, first->node));
    cite_project_selector(scene, failed_key(scene->pod, first->node));
    finding_evidence(scene->findings, "Otherwise it could use %s", scene_names(scene, offers));
    finding_remedy(scene->findings, "Correct the node selector or affinity, or label the nodes");
    return true;
}

static bool is_tolerated(const struct prospect *prospect)
{
    return is_wanted(prospect) && !prospect->taint;
}

static bool is_only_tainted(const struct prospect *prospect)
{
    return prospect->selected && prospect->large_enough && prospect->taint;
}

/* False if one of the nodes that pass the test has that much. */
static bool report_too_large(struct scene *scene, prospect_test *test,
                             const struct resource *request)
{
    struct arena *arena = scene->arena;
    const struct node *largest = NULL;
    int64_t most = -1;

    vec_each(prospect, &scene->prospects) {
        int64_t all = resources_get(&prospect->node->allocatable, request->name);

        if (test(prospect) && all > most) {
            largest = prospect->node;
            most = all;
        }
    }
    if (!largest || request->amount <= most)
        return false;
    scene_report(scene, CAUSE_REQUEST_EXCEEDS_NODE,
                 "asks for %s %s in one pod, but the largest node that it may use, %s, has %s",
                 amount_round(arena, request->name, request->amount), request->name,
                 node_name(largest), amount_round(arena, request->name, most));
    if (most == 0)
        finding_remedy(scene->findings, "Do without %s, or set some up on the nodes",
                       request->name);
    else
        finding_remedy(scene->findings,
                       "Ask for at most %s %s (%s less), or split the work over several pods",
                       amount_round(arena, request->name, most), request->name,
                       amount_round(arena, request->name, request->amount - most));
    return true;
}

bool rule_size(struct scene *scene)
{
    struct arena *arena = scene->arena;
    prospect_test *test = scene_find(scene, is_tolerated) ? is_tolerated : is_wanted;

    /* A pod without devices has no business on the large nodes that are tainted for them. */
    if (scene_find(scene, is_possible) ||
        (scene_find(scene, is_only_tainted) && (scene->devices.count > 0 || test == is_wanted)))
        return false;
    if (withholding_node(scene, false))
        return false;
    vec_each(request, &scene->pod->requests)
        if (report_too_large(scene, test, request))
            return true;
    scene_report(scene, CAUSE_REQUEST_EXCEEDS_NODE,
                 "asks for %s, more than any one node that it may use has",
                 resources_text(arena, &scene->pod->requests));
    scene_cite(scene, test);
    finding_remedy(scene->findings, "Ask for less, or add a larger node");
    return true;
}

/* The tainted node that the pod most likely was meant for. */
static const struct prospect *closest_tainted(const struct scene *scene)
{
    const struct prospect *closest = NULL;
    int best = -1;

    vec_each(prospect, &scene->prospects) {
        int merit; /* a bit for each sign, the strongest highest */

        if (!is_only_tainted(prospect))
            continue;
        merit = 8 * (tolerations_near(&scene->pod->tolerations, prospect->taint) != NULL) +
                4 * !starts_with(prospect->taint->key, "node-role.") + 2 * prospect->has_room +
                (prospect->node->taints.count == 1);
        if (merit > best) {
            best = merit;
            closest = prospect;
        }
    }
    return closest;
}

static void advise_tolerations(struct scene *scene, const struct prospect *closest)
{
    struct arena *arena = scene->arena;
    const struct profile *profile = scene->applicant->profile;
    bool mended = profile && tolerations_find(&profile->tolerations, closest->taint);
    string_list needed = { 0 };

    vec_each(taint, &closest->node->taints) {
        struct toleration toleration = toleration_for(taint);

        if (taint_repels(taint) && !taint_is_transient(taint) &&
            !tolerations_find(&scene->pod->tolerations, taint))
            vec_push(arena, &needed, toleration_format(arena, &toleration));
    }
    if (!profile || mended || needed.count > 1)
        finding_remedy(scene->findings, "Tolerate %s", strings_phrase(arena, &needed, 5));
    if (mended)
        finding_remedy(scene->findings,
                       "Profile %s already does: pick it again in the workload's settings",
                       profile->object->id.name);
    else if (profile)
        advise_toleration(profile, closest->taint, scene->findings);
}

/* Another value under the same key may well mean another team's nodes. */
static bool is_slip(const struct toleration *near, const struct taint *taint)
{
    return near &&
           (!streq(near->key, taint->key) || !*near->value || streq(near->value, taint->value));
}

bool rule_taint(struct scene *scene)
{
    struct arena *arena = scene->arena;
    const struct prospect *closest = closest_tainted(scene);
    const struct toleration *near =
        closest ? tolerations_near(&scene->pod->tolerations, closest->taint) : NULL;
    bool has_others = scene_find(scene, is_possible) || withholding_node(scene, false);
    string_list names = { 0 };

    /* With other nodes to wait for, a taint is the cause only if it was meant to be tolerated. */
    if (!closest || (has_others && !(closest->has_room && is_slip(near, closest->taint))))
        return false;
    vec_each(prospect, &scene->prospects)
        if (is_only_tainted(prospect) && streq(prospect->taint->key, closest->taint->key) &&
            streq(prospect->taint->value, closest->taint->value))
            vec_push(arena, &names, node_name(prospect->node));
    scene_report(scene, CAUSE_UNTOLERATED_TAINT, "does not tolerate the taint %s on %s%s%s%s",
                 taint_text(arena, closest->taint), strings_phrase(arena, &names, 3),
                 near ? "; it tolerates only " : "", near ? toleration_format(arena, near) : "",
                 made_from(scene));
    scene_cite(scene, is_wanted);
    advise_tolerations(scene, closest);
    return !has_others;
}

static bool is_cordoned(const struct prospect *prospect)
{
    return is_possible(prospect) && prospect->verdict->filter == FILTER_CORDON &&
           !prospect->node->not_ready;
}

static bool is_failing(const struct prospect *prospect)
{
    return is_possible(prospect) && !prospect->open && !is_cordoned(prospect);
}

static bool is_cordoned_with_room(const struct prospect *prospect)
{
    return is_cordoned(prospect) && prospect->has_room;
}

static bool is_failing_with_room(const struct prospect *prospect)
{
    return is_failing(prospect) && prospect->has_room;
}

/* A node that is out of service matters if it has room, or if no other is in service. */
bool rule_not_ready(struct scene *scene)
{
    prospect_test *test = scene_find(scene, is_eligible) ? is_failing_with_room : is_failing;
    const struct prospect *first = scene_find(scene, test);

    if (first)
        report_not_ready(scene, first->node, scene_names(scene, test));
    return false;
}

bool rule_cordon(struct scene *scene)
{
    bool has_room = scene_find(scene, is_cordoned_with_room) != NULL;
    prospect_test *test =
        has_room || scene_find(scene, is_eligible) ? is_cordoned_with_room : is_cordoned;
    const struct prospect *first = scene_find(scene, test);
    const char *names = scene_names(scene, test);

    if (!first)
        return false;
    scene_report(scene, CAUSE_NODE_CORDONED, "%s %s, which %s cordoned",
                 has_room ? "would fit on" : "can use only", names,
                 streq(names, node_name(first->node)) ? "is" : "are");
    finding_remedy(scene->findings, "Uncordon %s once its maintenance is over",
                   node_name(first->node));
    finding_fix(scene->findings, FIX_UNCORDON, node_name(first->node));
    return false;
}
