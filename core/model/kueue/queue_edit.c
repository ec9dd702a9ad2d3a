#include "core/model/kueue/queue_edit.h"

#include "core/model/kueue/queue.h"
#include "core/model/resources.h"

static json_t *group_with_flavor(const json_t *doc, const char *flavor)
{
    doc_each(group, doc_at(doc, "spec.resourceGroups"))
        if (doc_find(doc_at(group, "flavors"), "name", flavor))
            return group;
    return NULL;
}

/* Every flavor of a group lists each of its resources, so the new entries start at zero. */
static json_t *make_entry(json_t *doc, const char *flavor, const char *resource)
{
    json_t *covering = queue_group_for(doc, resource);
    json_t *group = covering ? covering : group_with_flavor(doc, flavor);

    if (!group)
        json_array_append_new(doc_array(doc, "spec.resourceGroups"), group = json_object());
    if (!covering)
        json_array_append_new(doc_array(group, "coveredResources"), doc_string(resource));
    if (!doc_find(doc_at(group, "flavors"), "name", flavor))
        json_array_append_new(doc_array(group, "flavors"),
                              json_pack("{so}", "name", doc_string(flavor)));
    doc_each(member, doc_at(group, "flavors"))
        doc_each(covered, doc_at(group, "coveredResources"))
            if (!doc_find(doc_at(member, "resources"), "name",
                          text_or(json_string_value(covered), "")))
                json_array_append_new(doc_array(member, "resources"),
                                      json_pack("{sO ss}", "name", covered, "nominalQuota", "0"));
    return doc_find(doc_at(doc_find(doc_at(group, "flavors"), "name", flavor), "resources"), "name",
                    resource);
}

/* The flavors that a quota without one could mean. */
static string_list likely_flavors(struct arena *arena, const struct cluster *cluster,
                                  const json_t *doc, const char *resource)
{
    const json_t *covering = queue_group_for(doc, resource);
    string_list names = { 0 };

    doc_each(group, doc_at(doc, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            if (!covering || group == covering)
                vec_push(arena, &names, doc_keep(arena, flavor, "name"));
    if (names.count == 0)
        cluster_each(flavor, cluster, KIND_RESOURCE_FLAVOR)
            vec_push(arena, &names, flavor->id.name);
    return names;
}

bool queue_set_amount(struct arena *arena, const struct cluster *cluster, json_t *doc,
                      const char *key, const char *text, struct error *err)
{
    const char *equals = strchr(text, '='),
               *colon = equals ? memchr(text, ':', (size_t)(equals - text)) : NULL;
    const char *start = colon ? colon + 1 : text;
    const char *resource = equals ? arena_strndup(arena, start, (size_t)(equals - start)) : "";
    string_list flavors = likely_flavors(arena, cluster, doc, resource);
    int64_t old, new;
    json_t *entry;

    if (!*resource)
        return fail(err, ERROR_INVALID, "\"%s\" is not [FLAVOR:]RESOURCE=AMOUNT", text);
    if (!colon && flavors.count != 1)
        return fail(err, ERROR_USAGE, "say which flavor is meant, as FLAVOR:%s; %s", text,
                    flavors.count
                        ? arena_printf(arena, "there are %s", strings_phrase(arena, &flavors, 8))
                        : "`queue create resourceflavor/NAME` makes the first");
    entry = make_entry(
        doc, colon ? arena_strndup(arena, text, (size_t)(colon - text)) : flavors.items[0],
        resource);
    if (!amount_from_json(resource, doc_at(entry, key), &old) ||
        !amount_parse(resource, equals + 1, &new) || old != new)
        doc_set(entry, key, streq(equals + 1, "none") ? NULL : doc_string(equals + 1));
    return true;
}
