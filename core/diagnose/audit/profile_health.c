#include "core/diagnose/audit/profile_health.h"

#include "core/base/map.h"
#include "core/diagnose/scheduling/default_selector.h"
#include "core/diagnose/scheduling/filter_text.h"
#include "core/model/gpu/cards.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/machine_set.h"
#include "core/model/names.h"
#include "core/sim/scheduler/reach.h"

static void examine_fields(const struct profile *profile, struct findings *findings)
{
    struct problems problems = { .arena = findings->arena };

    profile_check(profile->object->doc, &problems);
    if (problems.list.count == 0)
        return;
    finding_add(findings, profile->enabled ? SEVERITY_ERROR : SEVERITY_WARNING,
                CAUSE_INVALID_OBJECT, profile->object->id, "Profile \"%s\" is not valid: %s: %s",
                profile->display_name, problems.list.items->path, problems.list.items->message);
    for (size_t i = 1; i < problems.list.count; i++)
        finding_evidence(findings, "%s: %s", problems.list.items[i].path,
                         problems.list.items[i].message);
    finding_remedy(findings,
                   "Correct the field: the API stores it, but pods made from it can be refused");
}

static void examine_identifier(const struct cluster *cluster, const struct profile *profile,
                               const char *identifier, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *meant;
    string_list offered;

    if (cluster_offers(cluster, identifier) || machine_sets_offer(cluster, identifier))
        return;
    if ((meant = accelerator_meant(arena, cluster, identifier))) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_UNKNOWN_IDENTIFIER, profile->object->id,
                    "Profile \"%s\" asks for %s, which no node offers; it probably means %s",
                    profile->display_name, identifier, meant);
        finding_remedy(findings, "Correct the identifier");
        finding_fix(findings, FIX_SET_IDENTIFIER, target_path(arena, profile->object->id), meant);
        return;
    }
    finding_add(findings, SEVERITY_WARNING, CAUSE_UNKNOWN_IDENTIFIER, profile->object->id,
                "Profile \"%s\" asks for %s, which no node offers now", profile->display_name,
                identifier);
    offered = cluster_accelerators(arena, cluster);
    if (offered.count > 0)
        finding_evidence(findings, "The nodes offer %s", strings_phrase(arena, &offered, 8));
    if (starts_with(identifier, NVIDIA_SLICE))
        finding_remedy(findings,
                       "Make such slices with `node share NODE --mig %s`, which needs the MIG "
                       "strategy mixed; or disable the profile",
                       unshared_name(arena, identifier) + strlen(NVIDIA_SLICE));
    else
        finding_remedy(
            findings,
            "Check the identifier and the device plugin, unless its nodes scale up from zero");
}

void advise_toleration(const struct profile *profile, const struct taint *taint,
                       struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct toleration *near = tolerations_near(&profile->tolerations, taint);
    struct toleration needed = toleration_for(taint);
    const char *name = target_path(arena, profile->object->id);
    const char *text = toleration_format(arena, &needed);

    if (!near && taint_purpose(taint) != TAINT_LASTING) {
        finding_remedy(findings,
                       "The taint %s seems to keep its nodes out of service: end that first",
                       taint_text(arena, taint));
    } else if (near && !streq(near->key, taint->key)) {
        const char *position = arena_printf(arena, "%td", near - profile->tolerations.items + 1);

        finding_remedy(findings, "Correct the toleration's key to %s", taint->key);
        finding_fix(findings, FIX_SET_TOLERATION_KEY, name, position, taint->key);
    } else {
        finding_remedy(findings, "Tolerate %s", text);
        finding_fix(findings, FIX_ADD_TOLERATION, name, text);
    }
}

/* What the profile tolerates instead, if that looks like a typo. */
static const char *typo_hint(struct arena *arena, const struct profile *profile,
                             const struct taint *taint)
{
    const struct toleration *near = tolerations_near(&profile->tolerations, taint);

    if (!near)
        return "";
    if (!streq(near->key, taint->key))
        return arena_printf(arena, "; it tolerates \"%s\", probably a typo of the key %s",
                            near->key, taint->key);
    return arena_printf(arena, "; it tolerates only %s", toleration_format(arena, near));
}

static bool is_selected(const struct profile *profile, const struct reach_node *entry)
{
    return !labels_mismatch(&entry->node->object.labels, &profile->node_selector);
}

static bool is_near(const struct profile *profile, const struct reach_node *entry)
{
    return entry->idle.taint && tolerations_near(&profile->tolerations, entry->idle.taint);
}

/* The node that was meant is one that is selected, passes more filters, or is barred by a typo. */
static bool is_closer(const struct profile *profile, const struct reach_node *a,
                      const struct reach_node *b)
{
    if (is_selected(profile, a) != is_selected(profile, b))
        return is_selected(profile, a);
    if (a->idle.filter != b->idle.filter)
        return a->idle.filter > b->idle.filter;
    return is_near(profile, a) && !is_near(profile, b);
}

static const struct reach_node *closest_node(const struct profile *profile,
                                             const struct reach *reach)
{
    const struct reach_node *closest = reach->with_devices.items;

    vec_each(entry, &reach->with_devices)
        if (is_closer(profile, entry, closest))
            closest = entry;
    return closest;
}

static void explain_no_node(const struct profile *profile, const struct reach *reach,
                            struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct reach_node *closest = closest_node(profile, reach);
    const struct taint *taint = closest->idle.taint;
    const char *start =
        arena_printf(arena, "Profile \"%s\" can run on no node", profile->display_name);

    if (taint) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_UNTOLERATED_TAINT, profile->object->id,
                    "%s: it does not tolerate %s on %s%s", start, taint_text(arena, taint),
                    node_name(closest->node), typo_hint(arena, profile, taint));
        advise_toleration(profile, taint, findings);
    } else {
        bool selector = closest->idle.filter == FILTER_SELECTOR;

        finding_add(findings, SEVERITY_ERROR,
                    selector ? CAUSE_SELECTOR_MISMATCH : CAUSE_REQUEST_EXCEEDS_NODE,
                    profile->object->id, "%s: %s%s %s", start, selector ? "" : "even when idle, ",
                    node_name(closest->node), filter_text(arena, closest->node, &closest->idle));
        finding_remedy(findings, selector ? "Correct the node selector, or label the nodes"
                                          : "Lower the profile's defaults");
    }
    for (size_t i = 0;
         reach->with_devices.count > 1 && i < min_size(reach->with_devices.count, MOST_EVIDENCE);
         i++) {
        const struct reach_node *entry = &reach->with_devices.items[i];

        finding_evidence(findings, "%s %s", node_name(entry->node),
                         filter_text(arena, entry->node, &entry->idle));
    }
}

/* A typo that costs the profile some of its nodes, though not all. */
static void examine_typos(const struct profile *profile, const struct reach *reach,
                          struct findings *findings)
{
    vec_each(entry, &reach->with_devices) {
        const struct taint *taint = entry->idle.taint;
        const struct toleration *near =
            taint ? tolerations_near(&profile->tolerations, taint) : NULL;

        if (!near || streq(near->key, taint->key))
            continue;
        finding_add(findings, SEVERITY_WARNING, CAUSE_UNUSED_TOLERATION, profile->object->id,
                    "Profile \"%s\" is kept off %s by %s%s", profile->display_name,
                    node_name(entry->node), taint_text(findings->arena, taint),
                    typo_hint(findings->arena, profile, taint));
        advise_toleration(profile, taint, findings);
        return;
    }
}

/* The part of a product's name that people know it by, such as A100, if the profile's name has it.
 */
static bool is_named_after(struct arena *arena, const struct profile *profile, const char *product)
{
    string_list parts =
        strings_split(arena, lowered(arena, product), strchr(product, '_') ? '_' : '-');
    string_list words = strings_split(arena, name_from_display(arena, profile->display_name), '-');

    vec_each(part, &parts)
        if (strpbrk(*part, DECIMAL_DIGITS))
            return strings_contain(&words, *part);
    return false;
}

/* A toleration opens nodes, but does not keep a workload off the others. */
static void examine_models(const struct profile *profile, const struct reach *reach,
                           struct findings *findings)
{
    struct arena *arena = findings->arena;
    struct string_set products = { 0 };
    string_list others = { 0 };
    const char *meant = NULL;

    vec_each(entry, &reach->with_devices)
        if (entry->idle.filter == FILTER_PASSED && profile->accelerators.count > 0)
            set_add(arena, &products,
                    accelerator_product(entry->node, profile->accelerators.items[0]));
    vec_each(product, &products.keys) {
        if (is_named_after(arena, profile, *product))
            meant = *product;
        else if (**product)
            vec_push(arena, &others, *product);
    }
    if (!meant || others.count == 0)
        return;
    finding_add(findings, SEVERITY_WARNING, CAUSE_SELECTOR_MISMATCH, profile->object->id,
                "Profile \"%s\" is named after %s, but its workloads can also land on %s",
                profile->display_name, meant, strings_phrase(arena, &others, 4));
    finding_remedy(findings,
                   profile_is_hardware(profile)
                       ? "Give it a node selector for that model: a toleration allows a node, but "
                         "does not select it"
                       : "A toleration allows a node, but does not select it: migrate it to a "
                         "hardware profile with a node selector, or taint the other nodes");
}

void examine_profile(const struct cluster *cluster, const struct profile *profile,
                     struct findings *findings)
{
    struct arena scratch = { 0 };
    struct reach reach;

    examine_fields(profile, findings);
    if (!profile->enabled || !cluster_knows(cluster, KIND_BIT(KIND_NODE)))
        return;
    vec_each(identifier, &profile->accelerators)
        examine_identifier(cluster, profile, *identifier, findings);
    /* Its tolerations and selector come from the flavor that its queue assigns. */
    if (*profile->queue)
        return;
    reach = profile_reach(&scratch, cluster, profile);
    if (reach.with_devices.count == 0 || reach.possible > 0)
        examine_typos(profile, &reach, findings);
    else if (!explain_default_selector(cluster, profile, &reach, findings))
        explain_no_node(profile, &reach, findings);
    examine_models(profile, &reach, findings);
    arena_release(&scratch);
}

void examine_profiles(const struct cluster *cluster, struct findings *findings)
{
    profile_list profiles = cluster_profiles(findings->arena, cluster);

    vec_each(profile, &profiles)
        examine_profile(cluster, profile, findings);
}
