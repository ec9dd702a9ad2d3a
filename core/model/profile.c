#include "core/model/profile.h"

static const struct profile_codec *const codecs[] = { &accelerator_profile_codec };

const struct profile_codec *profile_codec_of(const struct kind *kind)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (kind_get(codecs[i]->kind) == kind)
            return codecs[i];
    return NULL;
}

struct profile profile_decode(struct arena *arena, const struct object *object)
{
    const struct profile_codec *codec = profile_codec_of(object->id.kind);
    struct profile profile = {
        .object = object,
        .codec = codec,
        .display_name = profile_display_name(object->doc),
        .description = doc_text(object->doc, codec->description_path),
        .tolerations = tolerations_decode(arena, doc_at(object->doc, codec->tolerations_path)),
    };

    codec->decode(arena, object->doc, &profile);
    return profile;
}

profile_list cluster_profiles(struct arena *arena, const struct cluster *cluster)
{
    profile_list profiles = { 0 };

    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        cluster_each(object, cluster, codecs[i]->kind)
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
        a->node_selector.count != b->node_selector.count)
        return true;
    vec_each(request, &a->requests)
        if (resources_get(&b->requests, request->name) != request->amount)
            return true;
    for (size_t i = 0; i < a->tolerations.count; i++)
        if (!toleration_equal(&a->tolerations.items[i], &b->tolerations.items[i]))
            return true;
    return labels_mismatch(&a->node_selector, &b->node_selector) != NULL;
}

void profile_check(const json_t *doc, struct problems *problems)
{
    static const char *const top_level[] = { "apiVersion", "kind",   "metadata",
                                             "spec",       "status", NULL };
    const struct profile_codec *codec = profile_codec_of(kind_of_doc(doc));

    check_keys(problems, doc, "", top_level);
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
