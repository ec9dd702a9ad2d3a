#include "tui/commands/catalog/catalog.h"

#include "core/model/lookup.h"
#include "core/model/names.h"

const struct offering *find_offering(const struct call *call, const struct offering_type *type,
                                     const char *operand, struct error *err)
{
    struct lookup lookup = { type->kinds(call->cluster), type->noun, call->namespace,
                             type->name_of };
    offering_list all = type->list(call->arena, call->cluster);
    const struct object *object = lookup_object(call->cluster, &lookup, operand, err);

    return object ? offerings_find(&all, object->id) : NULL;
}

const struct offering *named_offering(const struct call *call, struct error *err)
{
    return find_offering(call, call->command->catalog,
                         values_text(&call->values, call->command->catalog->noun), err);
}

static bool refuse_preinstalled(const struct call *call, const struct offering *offering,
                                const char *participle, const char *instead, struct error *err)
{
    const char *noun = offering->type->noun;

    return fail(err, ERROR_INVALID,
                "the %s \"%s\" is pre-installed and cannot be %s; you can %s it: gpuadm %s %s %s",
                noun, offering->display_name, participle, instead, noun, instead,
                offering_path(call->arena, offering));
}

bool require_editable(const struct call *call, const struct offering *offering, struct error *err)
{
    return !offering->preinstalled ||
           refuse_preinstalled(call, offering, "edited",
                               offering->type == &runtime_type ? "duplicate" : "disable", err);
}

bool require_deletable(const struct call *call, const struct offering *offering, struct error *err)
{
    return !offering->preinstalled ||
           refuse_preinstalled(call, offering, "deleted", "disable", err);
}

bool each_offering(const struct call *call, struct plan *plan, offering_change *change,
                   struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, call->command->catalog->noun);

    vec_each(operand, &operands) {
        const struct offering *offering =
            find_offering(call, call->command->catalog, *operand, err);

        if (!offering || !change(call, plan, offering, err))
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

/* A pre-installed one is not ours to edit, but it may be mended. */
static const struct offering *recommendable(const struct call *call, struct error *err)
{
    const struct offering *offering = named_offering(call, err);

    return offering && (annotation_is_broken(call->arena, offering->object->doc,
                                             offering->recommended_path) ||
                        require_editable(call, offering, err))
               ? offering
               : NULL;
}

bool set_recommendation(const struct call *call, struct plan *plan, struct error *err)
{
    const struct offering *offering = recommendable(call, err);
    json_t *doc = offering ? plan_edit(plan, offering->object->id, err) : NULL;

    if (doc && !values_text(&call->values, "recommend"))
        return fail_field(err, "--recommend",
                          "name the accelerators to recommend, or \"\" for none");
    return doc && fill_recommendation(call, doc, offering->recommended_path, err) &&
           plan_put(plan, doc, err);
}

bool prefill_recommendation(struct call *call, struct error *err)
{
    const struct offering *offering = recommendable(call, err);

    if (offering)
        vec_each(identifier, &offering->recommended)
            call_offer(call, "recommend", *identifier);
    return offering != NULL;
}
