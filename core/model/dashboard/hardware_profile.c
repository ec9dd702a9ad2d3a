/* The codecs of HardwareProfile: the infrastructure group's, and the dashboard's older one. */
#include "core/model/dashboard/profile.h"
#include "core/model/dashboard/resource_range.h"

#define DISABLED ANNOTATION("opendatahub.io/disabled")
#define SCHEDULING "spec.scheduling"
#define BY_NODE SCHEDULING ".node"
#define BY_QUEUE SCHEDULING ".kueue"

static void decode_shared(struct arena *arena, const json_t *doc, struct profile *profile)
{
    struct problems problems = { .arena = arena };

    doc_each(entry, doc_at(doc, RESOURCE_RANGES)) {
        const char *identifier = doc_text(entry, "identifier");
        int64_t amount;

        if (*identifier && resource_range_is_accelerator(entry))
            strings_add_once(arena, &profile->accelerators, identifier);
        if (*identifier && amount_from_json(identifier, doc_at(entry, "defaultCount"), &amount) &&
            amount > 0)
            resources_set(arena, &profile->requests, identifier, amount);
    }
    doc_each(item, doc_parse(arena, doc_text(doc, PROFILE_VISIBILITY)))
        for (const char *const *feature = profile_features; *feature; feature++)
            if (streq(*feature, text_or(json_string_value(item), "")))
                strings_add_once(arena, &profile->visibility, *feature);
    profile->node_selector = labels_decode(arena, doc_at(doc, profile->codec->selector_path));
    resource_ranges_check(&problems, doc);
    vec_each(problem, &problems.list)
        profile->locked |= ends_with(problem->path, "Count");
}

static void decode(struct arena *arena, const json_t *doc, struct profile *profile)
{
    decode_shared(arena, doc, profile);
    profile->enabled = !doc_at(doc, DISABLED) || streq(doc_text(doc, DISABLED), "false");
    profile->queue = doc_text(doc, PROFILE_QUEUE);
    if (!streq(doc_text(doc, PROFILE_PRIORITY), "None"))
        profile->priority_class = doc_text(doc, PROFILE_PRIORITY);
}

static void decode_legacy(struct arena *arena, const json_t *doc, struct profile *profile)
{
    decode_shared(arena, doc, profile);
    profile->enabled = doc_flag(doc, "spec.enabled", false);
    doc_each(item, doc_at(doc, "spec.nodeSelectors"))
        labels_set(arena, &profile->node_selector,
                   (struct label){ doc_text(item, "key"), doc_text(item, "value") });
}

static void check_queue(struct problems *problems, const json_t *doc)
{
    check_keys(problems, doc, BY_QUEUE,
               (const char *[]){ "localQueueName", "priorityClass", NULL });
    check_optional(problems, doc, PROFILE_PRIORITY, JSON_STRING);
    check_name(problems, doc, PROFILE_QUEUE, NAME_SUBDOMAIN);
    if (doc_at(doc, BY_NODE))
        problem_add(problems, PROFILE_QUEUE,
                    "a profile that names a queue can have no tolerations or node selector, since "
                    "the queue's flavors supply them; clear the queue first");
}

static void check_scheduling(struct problems *problems, const json_t *doc)
{
    const char *type = doc_text(doc, SCHEDULING ".type");

    check_keys(problems, doc, SCHEDULING, (const char *[]){ "type", "node", "kueue", NULL });
    if (streq(type, "Queue")) {
        check_queue(problems, doc);
    } else if (!streq(type, "Node")) {
        problem_add(problems, SCHEDULING ".type", "must be Node or Queue");
    } else if (check_required(problems, doc, BY_NODE, JSON_OBJECT)) {
        check_keys(problems, doc, BY_NODE, (const char *[]){ "nodeSelector", "tolerations", NULL });
        check_selector(problems, doc, BY_NODE ".nodeSelector");
        if (doc_at(doc, BY_QUEUE))
            problem_add(problems, BY_QUEUE, "needs the scheduling type Queue");
    }
}

static void check(const json_t *doc, struct problems *problems)
{
    check_optional(problems, doc, "spec", JSON_OBJECT);
    check_keys(problems, doc, "spec", (const char *[]){ "identifiers", "scheduling", NULL });
    resource_ranges_check(problems, doc);
    if (check_optional(problems, doc, SCHEDULING, JSON_OBJECT))
        check_scheduling(problems, doc);
}

static void check_legacy(const json_t *doc, struct problems *problems)
{
    static const char *const fields[] = { "displayName",   "description", "enabled",
                                          "identifiers",   "tolerations", "nodeSelector",
                                          "nodeSelectors", NULL };

    if (!check_required(problems, doc, "spec", JSON_OBJECT))
        return;
    check_keys(problems, doc, "spec", fields);
    check_required(problems, doc, "spec.displayName", JSON_STRING);
    check_optional(problems, doc, "spec.description", JSON_STRING);
    check_required(problems, doc, "spec.enabled", JSON_TRUE);
    resource_ranges_check(problems, doc);
    check_selector(problems, doc, "spec.nodeSelector");
}

static void complete_legacy(json_t *doc)
{
    if (!doc_at(doc, PROFILE_VISIBILITY))
        doc_set(doc, PROFILE_VISIBILITY, json_string("[]"));
}

static void complete(json_t *doc)
{
    complete_legacy(doc);
    if (!doc_at(doc, DISABLED))
        doc_set(doc, DISABLED, json_string("false"));
}

static void set_enabled(json_t *doc, bool enabled)
{
    if (!enabled || doc_at(doc, DISABLED))
        doc_set(doc, DISABLED, json_string(enabled ? "false" : "true"));
}

/* Renames the first accelerator, so that it keeps its counts. "" removes it. */
static void set_identifier(json_t *doc, const char *identifier)
{
    if (*identifier && resource_range_find(doc, identifier))
        return;
    doc_each(entry, doc_at(doc, RESOURCE_RANGES)) {
        if (!resource_range_is_accelerator(entry))
            continue;
        if (streq(doc_text(entry, "displayName"), doc_text(entry, "identifier")))
            doc_set(entry, "displayName", doc_string(identifier));
        doc_set(entry, "identifier", doc_string(identifier));
        resource_range_remove(doc, "");
        return;
    }
    if (*identifier)
        doc_set(resource_range_add(doc, identifier), "resourceType", json_string("Accelerator"));
}

static void settle(json_t *doc)
{
    bool queued = doc_at(doc, BY_QUEUE) != NULL, placed = doc_at(doc, BY_NODE) != NULL;

    if (placed && !doc_at(doc, SCHEDULING ".type")) {
        json_object_update_missing_new(doc_at(doc, BY_NODE),
                                       json_pack("{s{} s[]}", "nodeSelector", "tolerations"));
    }
    if (queued && !streq(doc_text(doc, SCHEDULING ".type"), "Queue"))
        json_object_update_missing_new(doc_at(doc, BY_QUEUE),
                                       json_pack("{ss}", "priorityClass", "None"));
    if (queued || placed)
        doc_set(doc, SCHEDULING ".type", json_string(queued ? "Queue" : "Node"));
    else
        doc_set(doc, SCHEDULING, NULL);
}

void profile_set_queue(json_t *doc, const char *queue)
{
    doc_set(doc, *queue ? BY_NODE : BY_QUEUE, NULL);
    if (*queue)
        doc_set(doc, PROFILE_QUEUE, doc_string(queue));
}

const struct profile_codec hardware_profile_codec = {
    .api = "hardware",
    .kind = KIND_HARDWARE_PROFILE,
    .display_name_path = ANNOTATION("opendatahub.io/display-name"),
    .description_path = ANNOTATION("opendatahub.io/description"),
    .tolerations_path = BY_NODE ".tolerations",
    .selector_path = BY_NODE ".nodeSelector",
    .decode = decode,
    .check = check,
    .complete = complete,
    .set_enabled = set_enabled,
    .set_identifier = set_identifier,
    .settle = settle,
};

const struct profile_codec legacy_hardware_profile_codec = {
    .api = "hardware-legacy",
    .kind = KIND_LEGACY_HARDWARE_PROFILE,
    .display_name_path = "spec.displayName",
    .description_path = "spec.description",
    .tolerations_path = "spec.tolerations",
    .selector_path = "spec.nodeSelector",
    .decode = decode_legacy,
    .check = check_legacy,
    .complete = complete_legacy,
    .set_enabled = profile_set_spec_enabled,
    .set_identifier = set_identifier,
};
