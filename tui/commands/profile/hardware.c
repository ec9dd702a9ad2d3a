/* The fields that only hardware profiles have. */
#include "tui/commands/profile/profile.h"

#include "core/model/dashboard/catalog.h"
#include "core/model/dashboard/resource_range.h"

/* The field that edits an entry of spec.identifiers. */
static const char *field_of(const json_t *doc, const json_t *entry)
{
    const char *identifier = doc_text(entry, "identifier");

    if (streq(identifier, "cpu") || streq(identifier, "memory"))
        return identifier;
    doc_each(other, doc_at(doc, RESOURCE_RANGES))
        if (resource_range_is_accelerator(other))
            return other == entry ? "count" : "resource";
    return "resource";
}

/* An empty range removes the entry. */
static bool set_range(const struct call *call, json_t *doc, const char *field,
                      const char *identifier, const char *range, struct error *err)
{
    if (range && !*range)
        resource_range_remove(doc, identifier);
    return !range || !*range ||
           resource_range_set(call->arena, resource_range_add(doc, identifier), range, err) ||
           fail_field(err, arena_printf(call->arena, "--%s", field), "%s", err->message);
}

static bool fill_count(const struct call *call, json_t *doc, struct error *err)
{
    const char *range = values_text(&call->values, "count");

    doc_each(entry, doc_at(doc, RESOURCE_RANGES))
        if (resource_range_is_accelerator(entry))
            return set_range(call, doc, "count", doc_keep(call->arena, entry, "identifier"), range,
                             err);
    return !range || !*range ||
           fail_field(err, "--count", "needs an accelerator; give --identifier too");
}

static bool fill_resources(const struct call *call, json_t *doc, struct error *err)
{
    string_list given = values_all(call->arena, &call->values, "resource");

    vec_each(text, &given) {
        const char *equals = strchr(*text, '=');

        if (!**text)
            return fail_field(err, "--resource", "to remove a resource, leave its NAME=");
        if (!equals)
            return fail_field(err, "--resource", "\"%s\" is not NAME=MIN:DEFAULT[:MAX]", *text);
        if (!set_range(call, doc, "resource",
                       arena_strndup(call->arena, *text, (size_t)(equals - *text)), equals + 1,
                       err))
            return false;
    }
    return true;
}

static bool fill_queue(const struct call *call, json_t *doc, struct error *err)
{
    const char *queue = values_text(&call->values, "queue"),
               *priority = values_text(&call->values, "priority-class");

    if (queue)
        profile_set_queue(doc, trimmed(call->arena, queue));
    if (priority && *priority && !doc_at(doc, PROFILE_QUEUE))
        return fail_field(err, "--priority-class", "needs a queue; give --queue too");
    if (priority && doc_at(doc, PROFILE_QUEUE))
        doc_set(doc, PROFILE_PRIORITY, doc_string(text_or(priority, "None")));
    return true;
}

bool fill_hardware(const struct call *call, json_t *doc, struct error *err)
{
    const struct profile_codec *codec = profile_codec_of(kind_of_doc(doc));
    const char *visibility = values_text(&call->values, "visibility");
    const struct field *misfit = call_misfit(call, "api", codec->api);
    string_list features = { 0 };

    if (misfit)
        return fail_field(
            err, field_title(call->arena, misfit),
            "the %s API cannot hold this; it needs --api hardware, or `profile migrate`",
            codec->api);
    if (visibility && !streq(visibility, "everywhere"))
        vec_push(call->arena, &features, visibility);
    if (visibility)
        annotation_set_words(call->arena, doc, PROFILE_VISIBILITY, &features);
    return !codec->selector_path ||
           (fill_queue(call, doc, err) &&
            call_fill_map(call, "node-selector", doc, codec->selector_path, err) &&
            fill_count(call, doc, err) &&
            set_range(call, doc, "cpu", "cpu", values_text(&call->values, "cpu"), err) &&
            set_range(call, doc, "memory", "memory", values_text(&call->values, "memory"), err) &&
            fill_resources(call, doc, err));
}

bool point_at_hardware_field(const struct call *call, const json_t *doc, struct error *err)
{
    const char *path = arena_strndup(call->arena, err->field, strcspn(err->field, "]") + 1);
    const char *field =
        starts_with(path, RESOURCE_RANGES "[") ? field_of(doc, doc_at(doc, path)) : NULL;

    if (field && streq(field, "count") && !ends_with(err->field, "Count"))
        field = "identifier";
    if (field)
        error_set(err, err->code,
                  arena_printf(call->arena, "--%s",
                               values_text(&call->values, field) ||
                                       !values_text(&call->values, "resource")
                                   ? field
                                   : "resource"),
                  "%s", err->message);
    return false;
}

void offer_hardware(struct call *call, const struct profile *profile)
{
    const json_t *doc = profile->object->doc;

    call_tell(call, "api", profile->codec->api);
    if (!profile->codec->selector_path)
        return;
    doc_each(entry, doc_at(doc, RESOURCE_RANGES)) {
        const char *field = field_of(doc, entry), *range = resource_range_text(call->arena, entry);

        call_offer(call, field,
                   streq(field, "resource")
                       ? arena_printf(call->arena, "%s=%s", doc_text(entry, "identifier"), range)
                       : range);
    }
    vec_each(label, &profile->node_selector)
        call_offer(call, "node-selector",
                   arena_printf(call->arena, "%s=%s", label->key, label->value));
    call_offer(call, "visibility",
               profile->visibility.count == 1 ? profile->visibility.items[0] : "everywhere");
    call_offer(call, "queue", profile->queue);
    call_offer(call, "priority-class", profile->priority_class);
}

void describe_hardware(struct page *page, const struct profile *profile)
{
    if (!profile->codec->selector_path)
        return;
    doc_each(entry, doc_at(profile->object->doc, RESOURCE_RANGES)) {
        page_field(page, entry_index == 0 ? "Resources" : "", "%s %s",
                   doc_text(entry, "identifier"), resource_range_text(page->arena, entry));
        page_put(page, ROLE_MUTED, "%s", entry_index == 0 ? "  (minimum:default:maximum)" : "");
    }
    if (profile->node_selector.count > 0)
        page_field(page, "Selector", "%s", labels_text(page->arena, &profile->node_selector));
    if (*profile->queue)
        page_field(page, "Queue", "%s, priority %s", profile->queue,
                   text_or(profile->priority_class, "none"));
    page_field(page, "Visible", "%s",
               text_or(strings_join(page->arena, &profile->visibility, ", "), "everywhere"));
}
