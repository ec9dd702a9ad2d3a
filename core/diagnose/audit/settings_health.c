#include "core/diagnose/audit/settings_health.h"

#include "core/model/dashboard/resource_range.h"
#include "core/model/gpu/vendor.h"

static const char *subject(struct arena *arena, const struct catalog_item *item)
{
    return arena_printf(arena, "%s \"%s\"", item->type->title, item->display_name);
}

static void fix_recommendation(const struct catalog_item *item, const string_list *identifiers,
                               struct findings *findings)
{
    struct arena *arena = findings->arena;
    string_list words =
        strings_of(arena, (const char *[]){ item->type->noun, catalog_path(arena, item), NULL });

    vec_each(identifier, identifiers)
        vec_push(arena, &words, *identifier);
    if (identifiers->count == 0)
        vec_push(arena, &words, "");
    finding_fix_with(findings, FIX_RECOMMEND, words);
}

static void report_broken(const char *who, const struct object *object, const char *path,
                          struct findings *findings)
{
    const char *key = strrchr(path, '[') + 1;

    finding_add(findings, SEVERITY_WARNING, CAUSE_BROKEN_ANNOTATION, object->id,
                "%s has a broken annotation %.*s, which the dashboard reads as empty", who,
                (int)strlen(key) - 1, key);
    finding_evidence(
        findings, "%s is not a JSON array in a string: %s", path,
        text_or(doc_text(object->doc, path), doc_dump(findings->arena, doc_at(object->doc, path))));
}

static void examine_image(const struct catalog_item *image, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct object *object = image->object;
    string_list broken = image_broken_annotations(arena, object->doc);
    json_t *repaired = broken.count ? doc_copy(arena, object->doc) : NULL;

    if (*image_import_error(object->doc)) {
        finding_add(findings, SEVERITY_WARNING, CAUSE_IMAGE_PULL, object->id,
                    "%s could not be imported: %s", subject(arena, image),
                    image_import_error(object->doc));
        finding_remedy(findings, "Check the reference and the pull secret; a location cannot be "
                                 "edited, so delete the image and import it again");
    }
    image_repair(arena, repaired);
    vec_each(path, &broken) {
        report_broken(subject(arena, image), object, *path, findings);
        if (annotation_is_broken(arena, repaired, *path)) {
            finding_remedy(findings, "Write the list again, with `image edit`");
            continue;
        }
        finding_remedy(findings, "Make it %s", doc_text(repaired, *path));
        finding_fix(findings, FIX_REPAIR_IMAGE, catalog_path(arena, image));
    }
}

static void examine_runtime(const struct cluster *cluster, const struct catalog_item *runtime,
                            struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct object *object = runtime->object;
    string_list misplaced = annotation_words(arena, object->doc, RECOMMENDED);

    if (annotation_is_broken(arena, object->doc, runtime->recommended_path)) {
        string_list meant = annotation_recover(arena, object->doc, runtime->recommended_path);

        report_broken(subject(arena, runtime), object, runtime->recommended_path, findings);
        finding_remedy(findings, "Make it %s",
                       doc_dump(arena, arena_json(arena, doc_string_array(&meant))));
        fix_recommendation(runtime, &meant, findings);
    } else if (misplaced.count > 0 && runtime->recommended.count == 0) {
        finding_add(
            findings, SEVERITY_WARNING, CAUSE_BROKEN_ANNOTATION, object->id,
            "%s has its recommended-accelerators on the Template, where they have no effect",
            subject(arena, runtime));
        finding_remedy(findings, "Put the annotation on the ServingRuntime inside the Template");
        fix_recommendation(runtime, &misplaced, findings);
    }
    cluster_each(other, cluster, KIND_TEMPLATE) {
        if (other == object || !runtime_is_template(object->doc) ||
            !streq(other->id.namespace, object->id.namespace) ||
            !streq(text_or(runtime_type.name_of(other), ""), runtime->name))
            continue;
        finding_add(findings, SEVERITY_ERROR, CAUSE_INVALID_OBJECT, object->id,
                    "%s shares its name %s with the one in Template %s", subject(arena, runtime),
                    runtime->name, other->id.name);
        finding_remedy(findings, "Rename one: the dashboard orders and disables runtimes by name");
    }
}

/* An enabled profile for the identifier, else a disabled one, else NULL. */
static const struct profile *profile_for(const profile_list *profiles, const char *identifier,
                                         const char *feature)
{
    const struct profile *found = NULL;

    vec_each(profile, profiles)
        if ((strings_contain(&profile->accelerators, identifier) ||
             resources_find(&profile->requests, identifier)) &&
            profile_is_visible(profile, feature) && (!found || profile->enabled))
            found = profile;
    return found;
}

static void examine_nodes_for(const struct cluster *cluster, const struct catalog_item *item,
                              const char *identifier, struct findings *findings)
{
    struct arena *arena = findings->arena;
    string_list corrected = { 0 };
    const char *meant;

    if (cluster_offers(cluster, identifier))
        return;
    meant = accelerator_meant(arena, cluster, identifier);
    finding_add(findings, SEVERITY_WARNING, CAUSE_UNKNOWN_IDENTIFIER, item->object->id,
                "%s recommends %s, which no node offers%s%s", subject(arena, item), identifier,
                meant ? "; it probably means " : "", text_or(meant, ""));
    finding_remedy(findings, "Check the identifier, unless its nodes scale up from zero");
    vec_each(word, &item->recommended)
        strings_add_once(arena, &corrected, meant && streq(*word, identifier) ? meant : *word);
    if (meant && !item->preinstalled)
        fix_recommendation(item, &corrected, findings);
}

static void examine_profiles_for(const profile_list *profiles, const struct catalog_item *item,
                                 const char *identifier, struct findings *findings)
{
    const struct profile *profile = profile_for(profiles, identifier, item->type->feature);

    if (profile && profile->enabled)
        return;
    finding_add(findings, SEVERITY_WARNING, CAUSE_UNMATCHED_RECOMMENDATION, item->object->id,
                "%s recommends %s, which has no enabled profile", subject(findings->arena, item),
                identifier);
    if (profile) {
        finding_remedy(findings, "Enable the profile \"%s\"", profile->display_name);
        finding_fix(findings, FIX_ENABLE_PROFILE,
                    target_path(findings->arena, profile->object->id));
    } else {
        finding_remedy(findings, "Create a profile for it: until then nobody sees the tag");
        finding_fix(findings, FIX_CREATE_PROFILE, identifier,
                    accelerator_title(findings->arena, identifier));
    }
}

void examine_item(const struct cluster *cluster, const profile_list *profiles,
                  const struct catalog_item *item, struct findings *findings)
{
    if (item->type == &image_type)
        examine_image(item, findings);
    else
        examine_runtime(cluster, item, findings);
    vec_each(identifier, &item->recommended) {
        if (!item->enabled || streq(*identifier, "cpu"))
            continue;
        if (cluster_knows(cluster, KIND_BIT(KIND_NODE)))
            examine_nodes_for(cluster, item, *identifier, findings);
        /* Files with neither profiles nor nodes are a part of the settings, not all of them. */
        if (cluster_knows_profiles(cluster) &&
            (!cluster->recorded || profiles->count > 0 || cluster_count(cluster, KIND_NODE) > 0))
            examine_profiles_for(profiles, item, *identifier, findings);
    }
}

void examine_hardware_profile(const struct profile *profile, struct findings *findings)
{
    const struct object *object = profile->object;
    const char *missing = resource_range_find(object->doc, "cpu") ? "memory" : "cpu";

    if (!profile_is_hardware(profile))
        return;
    if (profile->enabled && !resource_range_find(object->doc, missing)) {
        finding_add(
            findings, SEVERITY_WARNING, CAUSE_INVALID_OBJECT, object->id,
            "Profile \"%s\" is incomplete: it has no %s, so current dashboards do not offer it",
            profile->display_name, missing);
        finding_remedy(findings, "Give it a range with `profile edit --%s`", missing);
    }
    if (annotation_is_broken(findings->arena, object->doc, PROFILE_VISIBILITY)) {
        report_broken(arena_printf(findings->arena, "Profile \"%s\"", profile->display_name),
                      object, PROFILE_VISIBILITY, findings);
        finding_remedy(findings, "Set it again with `profile edit --visibility`; until then the "
                                 "profile is visible everywhere");
    }
}

void examine_settings(const struct cluster *cluster, struct findings *findings)
{
    profile_list profiles = cluster_profiles(findings->arena, cluster);
    catalog_list images = image_type.list(findings->arena, cluster);
    catalog_list runtimes = runtime_type.list(findings->arena, cluster);

    vec_each(profile, &profiles)
        examine_hardware_profile(profile, findings);
    vec_each(image, &images)
        examine_item(cluster, &profiles, image, findings);
    vec_each(runtime, &runtimes)
        examine_item(cluster, &profiles, runtime, findings);
}

void examine_drift(const struct profile *profile, const profile_user_list *users,
                   struct findings *findings)
{
    struct arena *arena = findings->arena;
    string_list lines = { 0 };

    vec_each(user, users) {
        string_list drift = user_drift(arena, user, profile);

        if (drift.count > 0)
            vec_push(arena, &lines,
                     arena_printf(arena, "%s %s", user_text(arena, user),
                                  strings_phrase(arena, &drift, 4)));
    }
    if (lines.count == 0)
        return;
    finding_add(findings, SEVERITY_NOTE, CAUSE_PROFILE_DRIFT, profile->object->id,
                "Profile \"%s\" has %zu drifted workload%s", profile->display_name, lines.count,
                plural(lines.count));
    vec_each(line, &lines)
        finding_evidence(findings, "%s", *line);
    finding_remedy(
        findings,
        "They get the profile's values when their owners save them again in the dashboard");
}
