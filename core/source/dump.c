#include "core/source/dump.h"

#include "core/base/file.h"

static const char *segment_after(struct arena *arena, const char *path, const char *marker)
{
    const char *at = strstr(path, marker);

    if (!at)
        return NULL;
    at += strlen(marker);
    return arena_strndup(arena, at, strcspn(at, "/."));
}

static bool is_system_namespace(const char *name)
{
    return streq(name, "default") || starts_with(name, "kube-") || starts_with(name, "openshift");
}

static const char *must_gather_omission(struct arena *arena, const string_list *paths)
{
    string_list gathered = { 0 }, missing = { 0 }, listed = { 0 };
    bool has_cluster_scope = false, has_users = false;

    vec_each(path, paths) {
        bool cluster_scope = strstr(*path, "/cluster-scoped-resources/") != NULL;
        const char *namespace =
            segment_after(arena, *path, cluster_scope ? "/core/namespaces/" : "/namespaces/");

        has_cluster_scope |= cluster_scope;
        has_users |= namespace && !cluster_scope && !is_system_namespace(namespace);
        if (namespace)
            strings_add_once(arena, cluster_scope ? &listed : &gathered, namespace);
    }
    vec_each(namespace, &listed)
        if (!is_system_namespace(*namespace) && !strings_contain(&gathered, *namespace))
            vec_push(arena, &missing, *namespace);
    if (missing.count > 0)
        return arena_printf(arena, "the must-gather leaves out %s",
                            strings_phrase(arena, &missing, 3));
    return has_cluster_scope && !has_users ? "the must-gather leaves out the users' namespaces"
                                           : NULL;
}

/* Without -A, such a dump holds kube-system and the current namespace. */
static const char *cluster_info_omission(struct arena *arena, const string_list *paths)
{
    size_t namespaces = 0;
    bool is_dump = false;

    vec_each(path, paths) {
        namespaces += ends_with(*path, "/pods.json") || ends_with(*path, "/pods.yaml");
        if (ends_with(*path, "/nodes.json") || ends_with(*path, "/nodes.yaml"))
            is_dump |= is_folder(path_beside(arena, *path, "kube-system"));
    }
    return is_dump && namespaces <= 2
               ? "the dump holds only two namespaces; make it with --all-namespaces"
               : NULL;
}

const char *dump_omission(struct arena *arena, const string_list *paths)
{
    return text_or(must_gather_omission(arena, paths), cluster_info_omission(arena, paths));
}
