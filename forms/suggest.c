#include "forms/suggest.h"

#include "core/base/map.h"

string_list suggest_names(struct arena *arena, const struct cluster *cluster, kind_set kinds)
{
    string_list all = { 0 }, names = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (kinds & KIND_BIT(id))
            cluster_each(object, cluster, id)
                vec_push(arena, &all, object->id.name);
    strings_sort(&all);
    vec_each(name, &all)
        if (name == all.items || !streq(name[-1], *name))
            vec_push(arena, &names, *name);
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

string_list suggest_nodes(struct arena *arena, const struct cluster *cluster)
{
    return suggest_names(arena, cluster, KIND_BIT(KIND_NODE));
}

string_list suggest_local_queues(struct arena *arena, const struct cluster *cluster)
{
    return suggest_names(arena, cluster, KIND_BIT(KIND_LOCAL_QUEUE));
}

string_list suggest_cluster_queues(struct arena *arena, const struct cluster *cluster)
{
    return suggest_names(arena, cluster, KIND_BIT(KIND_CLUSTER_QUEUE));
}

static string_list catalog_names(struct arena *arena, const struct cluster *cluster,
                                 const struct catalog_type *type)
{
    catalog_list items = type->list(arena, cluster);
    string_list names = { 0 };

    vec_each(item, &items)
        vec_push(arena, &names, item->name);
    strings_sort(&names);
    return strings_distinct(arena, &names);
}

string_list suggest_images(struct arena *arena, const struct cluster *cluster)
{
    return catalog_names(arena, cluster, &image_type);
}

string_list suggest_runtimes(struct arena *arena, const struct cluster *cluster)
{
    return catalog_names(arena, cluster, &runtime_type);
}

string_list suggest_identifiers(struct arena *arena, const struct cluster *cluster)
{
    string_list identifiers = cluster_accelerators(arena, cluster);
    profile_list profiles = cluster_profiles(arena, cluster);

    vec_each(profile, &profiles)
        vec_each(identifier, &profile->accelerators)
            strings_add_once(arena, &identifiers, *identifier);
    strings_sort(&identifiers);
    return identifiers;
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
                vec_push(arena, has_accelerator(as_node(object)) ? &first : &rest,
                         part(arena, taint));
    strings_sort(&first);
    strings_sort(&rest);
    vec_each(text, &rest)
        vec_push(arena, &first, *text);
    return strings_distinct(arena, &first);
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

enum label_rank { RANK_MODEL, RANK_SOME_ACCELERATED, RANK_SOME, RANK_ALL, RANK_COUNT };

struct label_use {
    size_t nodes;
    bool accelerated;
};

static enum label_rank rank_of(const char *text, const struct label_use *use, size_t nodes)
{
    if (strstr(text, ".product="))
        return RANK_MODEL;
    if (use->nodes == nodes)
        return RANK_ALL;
    return use->accelerated ? RANK_SOME_ACCELERATED : RANK_SOME;
}

string_list suggest_node_labels(struct arena *arena, const struct cluster *cluster)
{
    MAP(struct label_use) uses = { 0 };
    string_list ranks[RANK_COUNT] = { 0 }, texts = { 0 };
    struct buf text = { 0 };

    cluster_each(node, cluster, KIND_NODE) {
        bool accelerated = has_accelerator(as_node(node));

        vec_each(label, &node->labels) {
            struct label_use *use;

            if (streq(label->key, LABEL_HOSTNAME))
                continue;
            buf_truncate(&text, 0);
            buf_puts(&text, label->key);
            buf_putc(&text, '=');
            buf_puts(&text, label->value);
            if (!(use = map_get(&uses, buf_text(&text))))
                use = map_put(arena, &uses, arena_strdup(arena, buf_text(&text)));
            use->nodes++;
            use->accelerated |= accelerated;
        }
    }
    buf_release(&text);
    vec_each(use, &uses) {
        const char *label = map_key(&uses, use);
        string_list *rank = &ranks[rank_of(label, use, cluster_count(cluster, KIND_NODE))];

        vec_push(arena, rank, label);
    }
    for (string_list *rank = ranks; rank < ranks + RANK_COUNT; rank++) {
        strings_sort(rank);
        vec_each(label, rank)
            vec_push(arena, &texts, *label);
    }
    return texts;
}
