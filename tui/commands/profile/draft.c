/* `profile create`, `edit` and `duplicate`: a profile's fields, to and from its form. */
#include "tui/commands/profile/profile.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/resource_range.h"
#include "core/model/gpu/vendor.h"
#include "core/model/names.h"
#include "tui/commands/catalog/catalog.h"

/* The profile that `operand` names, as a document to change. */
static json_t *open_profile(const struct call *call, struct plan *plan, const char *operand,
                            struct error *err)
{
    struct profile profile;

    return find_profile(call, operand, &profile, err) ? plan_edit(plan, profile.object->id, err)
                                                      : NULL;
}

static bool set_name(const struct call *call, json_t *doc, const char *display_name,
                     const char *name, struct error *err)
{
    const char *complaint = name ? name_complaint(call->arena, NAME_DASHBOARD, name) : NULL;

    doc_set(doc, "metadata.name",
            doc_string(name ? name : name_from_display(call->arena, display_name)));
    doc_set(doc, profile_codec_of(kind_of_doc(doc))->display_name_path, doc_string(display_name));
    return !complaint || fail_field(err, "metadata.name", "%s", complaint);
}

static const struct profile_codec *chosen_codec(const struct call *call)
{
    const char *api = values_text(&call->values, "api");

    return api ? profile_codec_named(api) : profile_codec_shown(call->cluster);
}

json_t *blank_profile(const struct call *call, const char *display_name, const char *name,
                      struct error *err)
{
    const struct profile_codec *codec = chosen_codec(call);
    json_t *doc = arena_json(call->arena,
                             json_pack("{ss ss}", "apiVersion",
                                       cluster_api_version(call->arena, call->cluster, codec->kind),
                                       "kind", kind_get(codec->kind)->name));
    const char *namespace;

    if (call->cluster->stores[codec->kind].coverage != COVERAGE_COMPLETE &&
        !cluster_require_any(call->cluster, KIND_BIT(codec->kind), err))
        return NULL;
    if (!set_name(call, doc, display_name, name, err) || !(namespace = call_home(call, err)))
        return NULL;
    doc_set(doc, "metadata.namespace", doc_string(namespace));
    codec->set_enabled(doc, true);
    if (codec->selector_path) {
        resource_range_add(doc, "cpu");
        resource_range_add(doc, "memory");
    }
    return doc;
}

/* An entry that means the same as a stored one keeps its spelling, so that it is no change. */
static json_t *as_stored(struct arena *arena, const json_t *stored, json_t *wanted)
{
    struct toleration meaning = toleration_decode(arena, wanted);

    doc_each(item, doc_for_walking(stored)) {
        struct toleration other = toleration_decode(arena, item);

        if (toleration_equal(&meaning, &other) && meaning.effect != EFFECT_INVALID)
            return item;
    }
    return wanted;
}

static bool replace_tolerations(const struct call *call, json_t *doc, const char *path,
                                struct error *err)
{
    string_list texts = values_all(call->arena, &call->values, "toleration");
    json_t *list = arena_json(call->arena, json_array());
    string_list seen = { 0 };

    vec_each(text, &texts) {
        json_t *toleration;

        if (!**text || strings_contain(&seen, *text))
            continue;
        if (!(toleration = toleration_parse(call->arena, *text, err)))
            return fail_field(err, "--toleration", "%s", err->message);
        vec_push(call->arena, &seen, *text);
        json_array_append(list, as_stored(call->arena, doc_at(doc, path), toleration));
    }
    if (texts.count > 0 && (seen.count > 0 || !doc_is_empty(doc_at(doc, path))))
        doc_set(doc, path, json_incref(list));
    return true;
}

/* Writes the fields that were given, and only those. */
static bool fill_profile(const struct call *call, json_t *doc, struct error *err)
{
    const struct profile_codec *codec = profile_codec_of(kind_of_doc(doc));
    const char *display_name = values_text(&call->values, "display-name"),
               *description = values_text(&call->values, "description");
    const char *identifier = values_text(&call->values, "identifier");

    if (display_name && !*trimmed(call->arena, display_name))
        return fail_field(err, "--display-name", "a value is required");
    if (display_name)
        doc_set(doc, codec->display_name_path, doc_string(trimmed(call->arena, display_name)));
    if (description && !streq(description, doc_text(doc, codec->description_path)))
        doc_set(doc, codec->description_path, doc_string(description));
    if (identifier)
        codec->set_identifier(doc, trimmed(call->arena, identifier));
    if (values_text(&call->values, "enabled") || values_text(&call->values, "disabled"))
        codec->set_enabled(doc, values_switch(&call->values, "enabled", true) &&
                                    !values_switch(&call->values, "disabled", false));
    if (!fill_hardware(call, doc, err) ||
        !replace_tolerations(call, doc, codec->tolerations_path, err))
        return false;
    profile_settle(doc);
    return true;
}

/* The identifier that --for-image leads to; NULL if there is none, or more than one. */
static const char *identifier_for_image(const struct call *call, struct error *err)
{
    const struct catalog_item *image =
        find_item(call, &image_type, values_text(&call->values, "for-image"), err);
    const char *given = values_text(&call->values, "identifier");

    if (!image)
        return NULL;
    if (given ? strings_contain(&image->recommended, given) : image->recommended.count == 1)
        return given ? given : image->recommended.items[0];
    if (image->recommended.count > 0)
        error_set(err, ERROR_USAGE, "--identifier",
                  "the image \"%s\" recommends %s; choose one of those", image->display_name,
                  strings_phrase(call->arena, &image->recommended, 10));
    else if (annotation_is_broken(call->arena, image->object->doc, RECOMMENDED))
        error_set(err, ERROR_INVALID, "",
                  "the image \"%s\" has no accelerator identifier, since its annotation is broken; "
                  "fix it first: gpuadm image repair %s",
                  image->display_name, image->name);
    else
        error_set(err, ERROR_INVALID, "",
                  "the image \"%s\" has no accelerator identifier; give it one first: gpuadm image "
                  "recommend %s IDENTIFIER",
                  image->display_name, image->name);
    return NULL;
}

bool prefill_new_profile(struct call *call, struct error *err)
{
    const char *identifier;

    call_offer(call, "api", profile_codec_shown(call->cluster)->api);
    call_tell(call, "namespace", text_or(dashboard_namespace(call->cluster), ""));
    if (!values_text(&call->values, "for-image"))
        return true;
    /* Among several, the dialog asks for one. */
    if (!(identifier = identifier_for_image(call, err)))
        return streq(err->field, "--identifier");
    call_offer(call, "display-name", accelerator_title(call->arena, identifier));
    call_offer(call, "identifier", identifier);
    return true;
}

bool create_profile(const struct call *call, struct plan *plan, struct error *err)
{
    const char *display_name = values_text(&call->values, "display-name"), *identifier = NULL;
    json_t *doc;

    if (values_text(&call->values, "for-image") && !(identifier = identifier_for_image(call, err)))
        return false;
    if (!display_name && !identifier)
        return fail_field(err, "--display-name", "a value is required");
    doc = blank_profile(call,
                        display_name ? display_name : accelerator_title(call->arena, identifier),
                        values_text(&call->values, "name"), err);
    if (doc && identifier)
        profile_codec_of(kind_of_doc(doc))->set_identifier(doc, identifier);
    return doc && fill_profile(call, doc, err) &&
           (plan_create(plan, doc, err) || point_at_hardware_field(call, doc, err));
}

bool edit_profile(const struct call *call, struct plan *plan, struct error *err)
{
    json_t *doc = open_profile(call, plan, values_text(&call->values, "profile"), err);

    return doc && fill_profile(call, doc, err) &&
           (plan_put(plan, doc, err) || point_at_hardware_field(call, doc, err));
}

static const char *copy_name(struct arena *arena, const struct profile *profile)
{
    return arena_printf(arena, "Copy of %s", profile->display_name);
}

/* Foreign labels and annotations stay behind: they may hand the copy to the original's manager. */
bool duplicate_profile(const struct call *call, struct plan *plan, struct error *err)
{
    const char *operand = values_text(&call->values, "profile");
    struct profile profile;
    json_t *doc;

    /* -n says where the copy goes, and the original may be elsewhere. */
    if (!find_profile_for_project(call, operand, &profile, err))
        return false;
    doc = manifest_clean(call->arena, profile.object->doc);
    doc_set(doc, "apiVersion",
            json_string(cluster_api_version(call->arena, call->cluster, profile.codec->kind)));
    doc_set(doc, "metadata", json_object());
    doc_set(doc, PROFILE_VISIBILITY,
            json_deep_copy(doc_at(profile.object->doc, PROFILE_VISIBILITY)));
    if (*profile.description)
        doc_set(doc, profile.codec->description_path, doc_string(profile.description));
    profile.codec->set_enabled(doc, profile.enabled);
    if (call->namespace || *profile.object->id.namespace)
        doc_set(doc, "metadata.namespace",
                doc_string(text_or(call->namespace, profile.object->id.namespace)));
    return set_name(call, doc,
                    text_or(values_text(&call->values, "display-name"),
                            copy_name(call->arena, &profile)),
                    values_text(&call->values, "name"), err) &&
           fill_profile(call, doc, err) &&
           (plan_create(plan, doc, err) || point_at_hardware_field(call, doc, err));
}

static bool offer_profile(struct call *call, bool as_copy, struct error *err)
{
    struct profile profile;

    if (!(as_copy ? find_profile_for_project
                  : find_profile)(call, values_text(&call->values, "profile"), &profile, err))
        return false;
    call_offer(call, "display-name",
               as_copy ? copy_name(call->arena, &profile) : profile.display_name);
    call_offer(call, "description", profile.description);
    call_offer(call, "enabled", profile.enabled ? "true" : "false");
    if (profile.accelerators.count > 0)
        call_offer(call, "identifier", profile.accelerators.items[0]);
    offer_hardware(call, &profile);
    call_tell(call, "namespace", profile.object->id.namespace);
    doc_each(toleration, profile_stored_tolerations(&profile))
        call_offer(call, "toleration", toleration_text(call->arena, toleration));
    return true;
}

bool prefill_profile(struct call *call, struct error *err)
{
    return offer_profile(call, false, err);
}

bool prefill_profile_copy(struct call *call, struct error *err)
{
    return offer_profile(call, true, err);
}
