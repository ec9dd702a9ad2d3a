#include "tui/commands/catalog/catalog.h"

#include "core/model/lookup.h"
#include "core/model/names.h"

const struct catalog_item *find_item(const struct call *call, const struct catalog_type *type,
                                     const char *operand, struct error *err)
{
    struct lookup lookup = { type->kinds(call->cluster), type->noun, call->namespace,
                             type->name_of };
    catalog_list all = type->list(call->arena, call->cluster);
    const struct object *object = lookup_object(call->cluster, &lookup, operand, err);

    return object ? catalog_find(&all, object->id) : NULL;
}

const struct catalog_item *named_item(const struct call *call, struct error *err)
{
    return find_item(call, call->command->catalog,
                     values_text(&call->values, call->command->catalog->noun), err);
}

static bool refuse_preinstalled(const struct call *call, const struct catalog_item *item,
                                const char *participle, const char *instead, struct error *err)
{
    const char *noun = item->type->noun;

    return fail(err, ERROR_INVALID,
                "the %s \"%s\" is pre-installed and cannot be %s; you can %s it: gpuadm %s %s %s",
                noun, item->display_name, participle, instead, noun, instead,
                catalog_path(call->arena, item));
}

bool require_editable(const struct call *call, const struct catalog_item *item, struct error *err)
{
    return !item->preinstalled ||
           refuse_preinstalled(call, item, "edited",
                               item->type == &runtime_type ? "duplicate" : "disable", err);
}

bool require_deletable(const struct call *call, const struct catalog_item *item, struct error *err)
{
    return !item->preinstalled || refuse_preinstalled(call, item, "deleted", "disable", err);
}

bool each_item(const struct call *call, struct plan *plan, catalog_change *change,
               struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, call->command->catalog->noun);

    vec_each(operand, &operands) {
        const struct catalog_item *item = find_item(call, call->command->catalog, *operand, err);

        if (!item || !change(call, plan, item, err))
            return false;
    }
    return true;
}

bool fill_recommendation(const struct call *call, json_t *doc, const char *path, struct error *err)
{
    string_list given = values_all(call->arena, &call->values, "recommend"), identifiers = { 0 };
    string_list stored = annotation_words(call->arena, doc, path);

    vec_each(identifier, &given) {
        const char *complaint = name_complaint(call->arena, NAME_DEVICE, *identifier);

        if (!**identifier)
            continue;
        if (complaint && !streq(*identifier, "cpu") && !strings_contain(&stored, *identifier))
            return fail_field(err, "--recommend", "%s", complaint);
        strings_add_once(call->arena, &identifiers, *identifier);
    }
    if (given.count > 0)
        annotation_set_words(call->arena, doc, path, &identifiers);
    return true;
}

/* A pre-installed one is not ours to edit, but it may be fixed. */
static const struct catalog_item *recommendable(const struct call *call, struct error *err)
{
    const struct catalog_item *item = named_item(call, err);

    return item && (annotation_is_broken(call->arena, item->object->doc, item->recommended_path) ||
                    require_editable(call, item, err))
               ? item
               : NULL;
}

bool set_recommendation(const struct call *call, struct plan *plan, struct error *err)
{
    const struct catalog_item *item = recommendable(call, err);
    json_t *doc = item ? plan_edit(plan, item->object->id, err) : NULL;

    if (doc && !values_text(&call->values, "recommend"))
        return fail_field(err, "--recommend",
                          "name the accelerators to recommend, or \"\" for none");
    return doc && fill_recommendation(call, doc, item->recommended_path, err) &&
           plan_put(plan, doc, err);
}

bool prefill_recommendation(struct call *call, struct error *err)
{
    const struct catalog_item *item = recommendable(call, err);

    if (item)
        vec_each(identifier, &item->recommended)
            call_offer(call, "recommend", *identifier);
    return item != NULL;
}
