#include "core/model/lookup.h"

struct name_search {
    struct arena arena;
    const char *namespace, *name;
    const struct object *found;
    string_list matches, others;
    const char *displayed; /* the name of an object whose display name was typed instead */
};

static void consider(struct name_search *search, const struct object *object, const char *name)
{
    const struct kind *kind = object->id.kind;
    const char *namespace = object->id.namespace;

    if (streq(name, search->name)) {
        search->found = object;
        vec_push(&search->arena, &search->matches,
                 arena_printf(&search->arena, "%s%s%s (%s)", namespace, *namespace ? "/" : "", name,
                              kind->name));
        return;
    }
    vec_push(&search->arena, &search->others, name);
    if (kind->display_name && streq(kind->display_name(object->doc), search->name))
        search->displayed = name;
}

static void consider_all(struct name_search *search, const struct lookup *lookup,
                         struct object_span objects)
{
    vec_each(object, &objects) {
        const char *name = lookup->name_of ? lookup->name_of(*object) : (*object)->id.name;

        if (name && (!(*object)->id.kind->other ||
                     kind_is_called((*object)->id.kind, text_or(lookup->kind_word, ""))))
            consider(search, *object, name);
    }
}

static bool conclude(struct name_search *search, const struct cluster *cluster,
                     const struct lookup *lookup, struct error *err)
{
    if (search->matches.count > 1)
        return fail(err, ERROR_USAGE, "the %s name \"%s\" is ambiguous; it could be %s",
                    lookup->noun, search->name,
                    strings_phrase(&search->arena, &search->matches, 10));
    if (search->found || !cluster_require_any(cluster, lookup->kinds, err))
        return search->found != NULL;
    error_set(err, ERROR_NOT_FOUND, "", "there is no %s \"%s\"", lookup->noun, search->name);
    if (*search->namespace)
        error_append(err, " in project %s", search->namespace);
    if (!cluster_knows(cluster, lookup->kinds))
        error_append(err, " among those that you may read");
    if (search->displayed)
        error_append(err, "; that is the display name of \"%s\"", search->displayed);
    else
        error_append(err, "%s", did_you_mean(&search->arena, &search->others, search->name));
    return false;
}

const struct object *lookup_object(const struct cluster *cluster, const struct lookup *lookup,
                                   const char *operand, struct error *err)
{
    const char *slash = strchr(operand, '/');
    struct name_search search = { .namespace = text_or(lookup->namespace, ""),
                                  .name = slash ? slash + 1 : operand };
    bool ok;

    if (slash)
        search.namespace = arena_strndup(&search.arena, operand, (size_t)(slash - operand));
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (!(lookup->kinds & KIND_BIT(id)))
            continue;
        /* What has no namespace is in every one. */
        if (*search.namespace)
            consider_all(&search, lookup, cluster_within(cluster, id, ""));
        consider_all(&search, lookup,
                     *search.namespace ? cluster_within(cluster, id, search.namespace)
                                       : cluster_span(cluster, id));
    }
    ok = *search.name ? conclude(&search, cluster, lookup, err)
                      : fail(err, ERROR_USAGE, "the name of the %s is empty", lookup->noun);
    arena_release(&search.arena);
    return ok ? search.found : NULL;
}
