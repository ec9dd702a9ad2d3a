#include "core/sim/admission/node_selector.h"

const json_t *scheduler_config(const struct cluster *cluster)
{
    const struct object *scheduler = cluster_find(cluster, KIND_SCHEDULER, "", "cluster");

    return scheduler ? scheduler->doc : NULL;
}

/* Even an empty annotation replaces the default, and the first hides the second. */
static const char *own_selector(const struct object *namespace)
{
    const json_t *annotations = namespace ? doc_at(namespace->doc, "metadata.annotations") : NULL;
    const json_t *own = json_object_get(annotations, "scheduler.alpha.kubernetes.io/node-selector");

    return json_string_value(own ? own
                                 : json_object_get(annotations, "openshift.io/node-selector"));
}

static const char *default_selector(const struct cluster *cluster)
{
    return doc_text(scheduler_config(cluster), "spec.defaultNodeSelector");
}

struct project_selector project_node_selector(const struct cluster *cluster, const char *namespace)
{
    const char *own = own_selector(cluster_find(cluster, KIND_NAMESPACE, "", namespace));

    return (struct project_selector){ own ? own : default_selector(cluster), !own };
}

label_map project_selector_labels(struct arena *arena, struct project_selector selector)
{
    string_list pairs = strings_split(arena, selector.text, ',');
    label_map labels = { 0 };

    vec_each(pair, &pairs) {
        string_list parts = strings_split(arena, *pair, '=');

        if (parts.count == 2)
            labels_set(
                arena, &labels,
                (struct label){ trimmed(arena, parts.items[0]), trimmed(arena, parts.items[1]) });
    }
    return labels;
}

string_list projects_with_own_selector(struct arena *arena, const struct cluster *cluster)
{
    string_list names = { 0 };

    if (!*default_selector(cluster))
        return names;
    cluster_each(namespace, cluster, KIND_NAMESPACE)
        if (own_selector(namespace) && !is_system_namespace(namespace->id.name))
            vec_push(arena, &names, namespace->id.name);
    return names;
}
