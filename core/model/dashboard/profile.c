#include "core/model/dashboard/profile.h"

#include "core/base/map.h"
#include "core/model/dashboard/dashboard.h"

static const struct profile_codec *const codecs[] = { &accelerator_profile_codec,
                                                      &hardware_profile_codec,
                                                      &legacy_hardware_profile_codec };

const char *const profile_features[] = { "workbench", "model-serving", NULL };

const struct profile_codec *profile_codec_of(const struct kind *kind)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (kind_get(codecs[i]->kind) == kind)
            return codecs[i];
    return NULL;
}

const struct profile_codec *profile_codec_named(const char *api)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (streq(codecs[i]->api, api))
            return codecs[i];
    return NULL;
}

/* Which of the two hardware APIs a 2.x dashboard uses. */
static const struct profile_codec *hardware_api(const struct cluster *cluster)
{
    bool only_old_objects = cluster_count(cluster, KIND_HARDWARE_PROFILE) == 0 &&
                            cluster_count(cluster, KIND_LEGACY_HARDWARE_PROFILE) > 0;

    return cluster_serves(cluster, KIND_HARDWARE_PROFILE) &&
                   !(only_old_objects && cluster->recorded)
               ? &hardware_profile_codec
               : &legacy_hardware_profile_codec;
}

/* A served CRD says little, since upgrades leave the old ones behind. */
const struct profile_codec *profile_codec_shown(const struct cluster *cluster)
{
    const struct object *config = dashboard_config(cluster);
    const json_t *flag =
        doc_at(config ? config->doc : NULL, "spec.dashboardConfig.disableHardwareProfiles");
    bool early = streq(text_or(cluster->stores[KIND_HARDWARE_PROFILE].version, ""), "v1alpha1");

    if (!cluster_serves(cluster, KIND_HARDWARE_PROFILE) &&
        !cluster_serves(cluster, KIND_LEGACY_HARDWARE_PROFILE))
        return &accelerator_profile_codec;
    if (dashboard_is_third_generation(cluster) || json_is_false(flag) ||
        !cluster_serves(cluster, KIND_ACCELERATOR_PROFILE))
        return hardware_api(cluster);
    if (json_is_true(flag) || (config && early))
        return &accelerator_profile_codec;
    if (cluster_count(cluster, KIND_HARDWARE_PROFILE) > 0)
        return &hardware_profile_codec;
    if (!config && cluster_count(cluster, KIND_LEGACY_HARDWARE_PROFILE) > 0 &&
        cluster_count(cluster, KIND_ACCELERATOR_PROFILE) == 0)
        return &legacy_hardware_profile_codec;
    return &accelerator_profile_codec;
}

const char *profile_retirement(const struct kind *kind)
{
    if (!profile_codec_of(kind) || kind_id_of(kind) == KIND_HARDWARE_PROFILE)
        return NULL;
    return "From release 3.0 this kind can only be read and deleted: use --api hardware, or "
           "`profile migrate` to carry a profile over";
}

struct profile profile_decode(struct arena *arena, const struct object *object)
{
    const struct profile_codec *codec = profile_codec_of(object->id.kind);
    struct profile profile = {
        .object = object,
        .codec = codec,
        .display_name = profile_display_name(object->doc),
        .description = doc_text(object->doc, codec->description_path),
        .queue = "",
        .priority_class = "",
        .tolerations = tolerations_decode(arena, doc_at(object->doc, codec->tolerations_path)),
    };

    codec->decode(arena, object->doc, &profile);
    profile.enabled &= !profile.locked;
    return profile;
}

/* Those that the dashboard's order lists come first, then the rest by name. */
static void add_in_order(struct arena *arena, const struct cluster *cluster, profile_list *profiles)
{
    string_list names = dashboard_list(arena, cluster, PROFILE_ORDER),
                rest = cluster_names(arena, cluster, KIND_HARDWARE_PROFILE);
    MAP(object_list) by_name = { 0 };

    strings_sort(&rest);
    vec_each(name, &names)
        (void)map_put(arena, &by_name, *name);
    vec_each(name, &rest)
        (void)map_put(arena, &by_name, *name);
    cluster_each(object, cluster, KIND_HARDWARE_PROFILE) {
        object_list *namesakes = map_put(arena, &by_name, object->id.name);

        vec_push(arena, namesakes, object);
    }
    vec_each(namesakes, &by_name)
        vec_each(object, namesakes)
            vec_push(arena, profiles, profile_decode(arena, *object));
}

bool cluster_knows_profiles(const struct cluster *cluster)
{
    return cluster_knows(cluster, KINDS_PROFILE) &&
           cluster_require_any(cluster, KINDS_PROFILE, &(struct error){ 0 });
}

profile_list cluster_profiles(struct arena *arena, const struct cluster *cluster)
{
    profile_list profiles = { 0 };

    cluster_each(object, cluster, KIND_ACCELERATOR_PROFILE)
        vec_push(arena, &profiles, profile_decode(arena, object));
    add_in_order(arena, cluster, &profiles);
    cluster_each(object, cluster, KIND_LEGACY_HARDWARE_PROFILE)
        vec_push(arena, &profiles, profile_decode(arena, object));
    return profiles;
}

json_t *profile_stored_tolerations(const struct profile *profile)
{
    json_t *stored = doc_at(profile->object->doc, profile->codec->tolerations_path);

    return json_is_array(stored) ? stored : NULL;
}

bool profile_schedules_differently(const struct profile *a, const struct profile *b)
{
    if (a->requests.count != b->requests.count || a->tolerations.count != b->tolerations.count ||
        a->node_selector.count != b->node_selector.count || !streq(a->queue, b->queue))
        return true;
    vec_each(request, &a->requests)
        if (resources_get(&b->requests, request->name) != request->amount)
            return true;
    for (size_t i = 0; i < a->tolerations.count; i++)
        if (!toleration_equal(&a->tolerations.items[i], &b->tolerations.items[i]))
            return true;
    return labels_mismatch(&a->node_selector, &b->node_selector) != NULL;
}

bool profile_is_visible(const struct profile *profile, const char *feature)
{
    return profile->visibility.count == 0 || strings_contain(&profile->visibility, feature);
}

void profile_settle(json_t *doc)
{
    const struct profile_codec *codec = profile_codec_of(kind_of_doc(doc));

    if (codec->settle)
        codec->settle(doc);
}

void profile_check(const json_t *doc, struct problems *problems)
{

    const struct profile_codec *codec = profile_codec_of(kind_of_doc(doc));

    check_top_level(problems, doc);
    codec->check(doc, problems);
    check_metadata(problems, doc);
    tolerations_check(problems, doc, codec->tolerations_path);
}

void profile_complete(json_t *doc)
{
    profile_codec_of(kind_of_doc(doc))->complete(doc);
}

const char *profile_display_name(const json_t *doc)
{
    return text_or(doc_text(doc, profile_codec_of(kind_of_doc(doc))->display_name_path),
                   doc_text(doc, "metadata.name"));
}

void profile_set_spec_enabled(json_t *doc, bool enabled)
{
    doc_set(doc, "spec.enabled", json_boolean(enabled));
}
