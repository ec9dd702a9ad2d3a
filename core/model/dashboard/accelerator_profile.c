/* The codec of AcceleratorProfile, whose v1 and v1alpha share one schema. */
#include "core/model/dashboard/profile.h"

static void decode(struct arena *arena, const json_t *doc, struct profile *profile)
{
    const char *identifier = doc_text(doc, "spec.identifier");

    profile->enabled = doc_flag(doc, "spec.enabled", false);
    if (*identifier) {
        vec_push(arena, &profile->accelerators, identifier);
        resources_set(arena, &profile->requests, identifier, 1);
    }
}

static void check(const json_t *doc, struct problems *problems)
{
    static const char *const fields[] = { "displayName", "description", "enabled",
                                          "identifier",  "tolerations", NULL };

    if (!check_required(problems, doc, "spec", JSON_OBJECT))
        return;
    check_keys(problems, doc, "spec", fields);
    check_required(problems, doc, "spec.displayName", JSON_STRING);
    check_optional(problems, doc, "spec.description", JSON_STRING);
    check_required(problems, doc, "spec.enabled", JSON_TRUE);
    check_name(problems, doc, "spec.identifier", NAME_DEVICE);
    doc_each(item, doc_at(doc, "spec.tolerations"))
        if (json_is_object(item) && !json_object_get(item, "key") &&
            streq(doc_text(item, "operator"), "Exists"))
            problem_add(problems,
                        arena_printf(problems->arena, "spec.tolerations[%zu].key", item_index),
                        "a value is required by this API; write key: \"\" to match every taint");
}

static void complete(json_t *doc)
{
    if (doc_is_empty(doc_at(doc, "spec.description")))
        doc_set(doc, "spec.description", json_string(""));
    if (doc_is_empty(doc_at(doc, "spec.tolerations")))
        doc_set(doc, "spec.tolerations", json_array());
}

static void set_identifier(json_t *doc, const char *identifier)
{
    doc_set(doc, "spec.identifier", doc_string(identifier));
}

const struct profile_codec accelerator_profile_codec = {
    .api = "accelerator",
    .kind = KIND_ACCELERATOR_PROFILE,
    .display_name_path = "spec.displayName",
    .description_path = "spec.description",
    .tolerations_path = "spec.tolerations",
    .decode = decode,
    .check = check,
    .complete = complete,
    .set_enabled = profile_set_spec_enabled,
    .set_identifier = set_identifier,
};
