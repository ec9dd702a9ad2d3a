#include "forms/suggest.h"

#include "core/model/profile.h"
#include "core/model/vendor.h"

enum { MOST_SUGGESTIONS = 500 };

string_list suggest_names(struct arena *arena, const struct cluster *cluster, kind_set kinds)
{
    string_list names = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_each(object, cluster, id)
            if ((kinds & KIND_BIT(id)) && names.count < MOST_SUGGESTIONS)
                strings_add_once(arena, &names, object->id.name);
    strings_sort(&names);
    return names;
}

string_list suggest_namespaces(struct arena *arena, const struct cluster *cluster)
{
    return suggest_names(arena, cluster, KIND_BIT(KIND_NAMESPACE));
}

string_list suggest_profiles(struct arena *arena, const struct cluster *cluster)
{
    return suggest_names(arena, cluster, KINDS_PROFILE);
}

static bool has_accelerator(const struct node *node)
{
    vec_each(resource, &node->allocatable)
        if (is_accelerator(resource->name))
            return true;
    return false;
}

static string_list from_taints(struct arena *arena, const struct cluster *cluster,
                               const char *(*part)(struct arena *, const struct taint *))
{
    string_list first = { 0 }, rest = { 0 };

    cluster_each(object, cluster, KIND_NODE)
        vec_each(taint, &as_node(object)->taints)
            if (!taint_is_transient(taint) && *part(arena, taint))
                strings_add_once(arena, has_accelerator(as_node(object)) ? &first : &rest,
                                 part(arena, taint));
    strings_sort(&first);
    strings_sort(&rest);
    vec_each(text, &rest)
        strings_add_once(arena, &first, *text);
    return first;
}

static const char *key_of(struct arena *arena, const struct taint *taint)
{
    (void)arena;
    return taint->key;
}

static const char *value_of(struct arena *arena, const struct taint *taint)
{
    (void)arena;
    return taint->value;
}

/* A taint's text is also the toleration that matches it. */
string_list suggest_tolerations(struct arena *arena, const struct cluster *cluster)
{
    return from_taints(arena, cluster, taint_text);
}

string_list suggest_taint_keys(struct arena *arena, const struct cluster *cluster)
{
    return from_taints(arena, cluster, key_of);
}

string_list suggest_taint_values(struct arena *arena, const struct cluster *cluster)
{
    return from_taints(arena, cluster, value_of);
}
