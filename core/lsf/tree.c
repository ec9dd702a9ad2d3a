#include "core/lsf/tree.h"

#include "core/base/file.h"
#include "core/change/local.h"

#include <stdlib.h>
#include <unistd.h>

/* What follows `folder` in `path`, from its slash on; NULL if the path is not within it. */
static const char *within(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    while (length > 0 && folder[length - 1] == '/')
        length--;
    return *folder && strncmp(path, folder, length) == 0 && strchr("/", path[length])
               ? path + length
               : NULL;
}

const char *lsf_local_path(const struct lsf_tree *tree, const char *path)
{
    const char *rest = within(path, tree->original);

    if (*path != '/' || (tree->is_copy && rest))
        path = arena_printf(tree->arena, "%s/%s", tree->envdir, rest ? rest : path);
    path = resolved_path(tree->arena, path);
    return !tree->is_copy || within(path, tree->envdir) ? path : NULL;
}

/* For reading only: a copy may be of the whole top folder, not just the configuration. */
static const char *beside_tree(const struct lsf_tree *tree, const char *path)
{
    const char *rest = within(path, conf_get(tree->conf, "", "LSF_TOP")),
               *local = lsf_local_path(tree, path);

    if (!local && rest)
        local = arena_printf(tree->arena, "%s/..%s", tree->envdir, rest);
    return local && access(local, R_OK) == 0 ? resolved_path(tree->arena, local) : NULL;
}

const char *lsf_shipped_file(const struct lsf_tree *tree, const char *name)
{
    const char *bindir = text_or(getenv("LSF_BINDIR"), NULL);
    const char *found = beside_tree(
        tree,
        arena_printf(tree->arena, "%s/%s/misc/kubernetes/%s", conf_get(tree->conf, "", "LSF_TOP"),
                     text_or(conf_get(tree->conf, "", "LSF_VERSION"), "10.1"), name));

    if (found || !bindir)
        return found;
    found = arena_printf(tree->arena, "%s/../../misc/kubernetes/%s", bindir, name);
    return access(found, R_OK) == 0 ? found : NULL;
}

const char *lsf_live_copy(const struct lsf_tree *tree, const struct conf *conf)
{
    const char *live = conf_get(tree->conf, "", "LSF_LIVE_CONFDIR"),
               *name = strrchr(conf->path, '/');
    const char *found;

    if (!*live)
        return NULL;
    if ((found = beside_tree(tree, arena_printf(tree->arena, "%s%s", live, name))))
        return found;
    return beside_tree(
        tree, arena_printf(tree->arena, "%s/lsbatch/%s/configdir%s", live, tree->name, name));
}

static struct conf *known_file(const struct lsf_tree *tree, const char *path)
{
    vec_each(file, &tree->files)
        if (path && streq((*file)->path, path))
            return *file;
    return NULL;
}

static struct conf *read_conf(struct lsf_tree *tree, const char *path, bool required,
                              struct error *err)
{
    const char *text = plan_file_text(tree->plan, path, err), *fault;
    struct conf *conf;
    size_t number;

    if (!text && (required || err->code != ERROR_NOT_FOUND))
        return NULL;
    conf = conf_new(tree->arena, path, text);
    if ((fault = conf_fault(conf, &number))) {
        error_set(err, ERROR_INVALID, "", "%s:%zu: %s", path, number, fault);
        return NULL;
    }
    vec_push(tree->arena, &tree->files, conf);
    return conf;
}

static struct conf *read_in_tree(struct lsf_tree *tree, const char *folder, const char *name,
                                 bool required, struct error *err)
{
    const char *named = arena_printf(tree->arena, "%s/%s", folder, name),
               *path = lsf_local_path(tree, named);

    if (!path)
        error_set(err, ERROR_INVALID, "",
                  "%s leads out of %s, which is a copy of %s; gpuadm does not follow it", named,
                  tree->envdir, tree->original);
    return path ? read_conf(tree, path, required, err) : NULL;
}

static bool read_includes(struct lsf_tree *tree, struct error *err)
{
    for (size_t i = 0; i < tree->files.count; i++) {
        string_list paths = conf_includes(tree->files.items[i]);

        vec_each(named, &paths) {
            const char *path = lsf_local_path(tree, *named);

            if (!path || access(path, R_OK) != 0)
                strings_add_once(tree->arena, &tree->unread_includes, *named);
            else if (!known_file(tree, path) && !read_conf(tree, path, true, err))
                return false;
        }
    }
    return true;
}

struct conf **lsf_with_includes(const struct lsf_tree *tree, struct conf *conf)
{
    VEC(struct conf *) all = { 0 };
    string_list seen = { 0 };

    vec_push(tree->arena, &all, conf);
    for (size_t i = 0; i < all.count; i++) {
        string_list paths = conf_includes(all.items[i]);

        vec_each(named, &paths) {
            struct conf *included = known_file(tree, lsf_local_path(tree, *named));

            if (included && !strings_contain(&seen, included->path)) {
                vec_push(tree->arena, &seen, included->path);
                vec_push(tree->arena, &all, included);
            }
        }
    }
    vec_push(tree->arena, &all, NULL);
    return all.items;
}

static bool choose_cluster(struct lsf_tree *tree, const char *wanted, struct error *err)
{
    string_list files = { 0 }, names = { 0 }, listed = { 0 };

    if (!folder_list(tree->arena, tree->envdir, &files, err))
        return false;
    for (struct conf **conf = lsf_with_includes(tree, tree->shared); *conf; conf++)
        vec_each(line, &(*conf)->lines)
            if (streq(line->section, "cluster") && conf_cells(*conf, line).count > 0)
                vec_push(tree->arena, &listed, conf_cells(*conf, line).items->text);
    /* Backups such as lsf.cluster.NAME.old are no clusters, since lsf.shared does not list them. */
    vec_each(name, &listed)
        if (strings_contain(&files, arena_printf(tree->arena, "lsf.cluster.%s", *name)) &&
            (!wanted || streq(wanted, *name)))
            strings_add_once(tree->arena, &names, *name);
    if (names.count > 1)
        return fail(err, ERROR_USAGE, "%s has the clusters %s; choose one with --cluster",
                    tree->envdir, strings_phrase(tree->arena, &names, 8));
    tree->name = names.count ? names.items[0] : "";
    return names.count == 1 ||
           fail(err, ERROR_INVALID, "%s has no lsf.cluster.%s for a cluster that lsf.shared lists",
                tree->envdir, text_or(wanted, "NAME"));
}

static bool read_batch_files(struct lsf_tree *tree, struct error *err)
{
    const char *lsbatch = text_or(conf_get(tree->conf, "", "LSB_CONFDIR"),
                                  arena_printf(tree->arena, "%s/lsbatch", tree->original));

    tree->original_configdir = arena_printf(tree->arena, "%s/%s/configdir", lsbatch, tree->name);
    if (!(tree->configdir = lsf_local_path(tree, tree->original_configdir)))
        tree->configdir =
            arena_printf(tree->arena, "%s/lsbatch/%s/configdir", tree->envdir, tree->name);
    if (!is_folder(tree->configdir))
        return fail(err, ERROR_NOT_FOUND, "there is no folder %s for the lsb files",
                    tree->configdir);
    return (tree->modules = read_in_tree(tree, tree->configdir, "lsb.modules", false, err)) &&
           (tree->resources = read_in_tree(tree, tree->configdir, "lsb.resources", false, err)) &&
           (tree->params = read_in_tree(tree, tree->configdir, "lsb.params", false, err)) &&
           (tree->applications =
                read_in_tree(tree, tree->configdir, "lsb.applications", false, err));
}

/* The folder that lsf.conf says the files are in, or "". */
static const char *stated_folder(const struct conf *conf)
{
    const char *lsbatch = conf_get(conf, "", "LSB_CONFDIR"),
               *stated =
                   text_or(conf_get(conf, "", "LSF_CONFDIR"), conf_get(conf, "", "LSF_ENVDIR"));

    if (*stated || !ends_with(lsbatch, "/lsbatch"))
        return stated;
    return arena_strndup(conf->arena, lsbatch, strlen(lsbatch) - strlen("/lsbatch"));
}

/* lsf.conf may stand alone in LSF_ENVDIR, such as /etc, and lead to the other files. */
static bool stands_alone(const struct lsf_tree *tree, const struct conf *conf)
{
    const char *envdir = conf_get(conf, "", "LSF_ENVDIR");

    return *envdir && streq(resolved_path(tree->arena, envdir), tree->envdir) &&
           access(arena_printf(tree->arena, "%s/lsf.shared", tree->envdir), F_OK) != 0;
}

static bool read_lsf_conf(struct lsf_tree *tree, struct error *err)
{
    struct arena *arena = tree->arena;
    const char *path = arena_printf(arena, "%s/lsf.conf", tree->envdir),
               *text = plan_file_text(tree->plan, path, err);
    const struct conf *conf = conf_new(arena, path, text);

    if (!text)
        return false;
    tree->original = text_or(stated_folder(conf), tree->envdir);
    if (stands_alone(tree, conf)) {
        tree->envdir = resolved_path(arena, tree->original);
        tree->conf = read_conf(tree, resolved_path(arena, path), true, err);
    } else {
        tree->is_copy = !streq(resolved_path(arena, tree->original), tree->envdir);
        tree->conf = read_in_tree(tree, tree->envdir, "lsf.conf", true, err);
    }
    return tree->conf != NULL;
}

bool lsf_tree_open(const struct plan *plan, const struct lsf_options *options,
                   struct lsf_tree *tree, struct error *err)
{
    struct arena *arena = plan->arena;
    const char *sudoers;
    string_list admins;

    *tree = (struct lsf_tree){ arena, plan, resolved_path(arena, options->envdir) };
    if (!read_lsf_conf(tree, err))
        return false;
    sudoers = options->sudoers || tree->is_copy ? options->sudoers : "/etc/lsf.sudoers";
    if (!(tree->shared = read_in_tree(tree, tree->envdir, "lsf.shared", true, err)) ||
        !read_includes(tree, err) || !choose_cluster(tree, options->cluster, err) ||
        !(tree->cluster = read_in_tree(
              tree, tree->envdir, arena_printf(arena, "lsf.cluster.%s", tree->name), true, err)) ||
        !read_batch_files(tree, err) || !read_includes(tree, err))
        return false;
    admins = conf_words(arena, conf_get(tree->cluster, "clusteradmins", "Administrators"));
    tree->admin = admins.count ? admins.items[0] : "root";
    return !sudoers || (tree->sudoers = read_conf(tree, resolved_path(arena, sudoers), false, err));
}

static bool is_listed(const lsf_host_list *hosts, const char *name)
{
    vec_each(host, hosts)
        if (strcasecmp(host->name, name) == 0)
            return true;
    return false;
}

lsf_host_list lsf_hosts(const struct lsf_tree *tree)
{
    const struct conf *conf = tree->cluster;
    struct conf_section section = conf_section(conf, "host", NULL);
    const struct conf_line *header = conf_header(conf, section);
    cell_list columns = header ? conf_cells(conf, header) : (cell_list){ 0 };
    size_t name = conf_column(&columns, "HOSTNAME"), resources = conf_column(&columns, "RESOURCES");
    string_list masters = conf_words(tree->arena, conf_get(tree->conf, "", "LSF_MASTER_LIST"));
    lsf_host_list hosts = { 0 };

    section_each(line, section) {
        cell_list cells = conf_cells(conf, line);
        struct lsf_host host = { .node = "" };

        /* LSF drops a row that does not match the header, and one that repeats a host. */
        if (line == header || cells.count != columns.count || name >= cells.count ||
            is_listed(&hosts, cells.items[name].text))
            continue;
        host.name = cells.items[name].text;
        host.resources =
            conf_words(tree->arena, resources < cells.count ? cells.items[resources].text : "");
        host.is_kubernetes = strings_contain(&host.resources, "kubernetes") ||
                             strings_contain(&host.resources, "!kubernetes");
        host.manages =
            strings_contain(&masters, host.name) || strings_contain(&host.resources, "mg");
        vec_each(resource, &host.resources)
            if (starts_with(*resource, "kube_name="))
                host.node = *resource + strlen("kube_name=");
        vec_push(tree->arena, &hosts, host);
    }
    return hosts;
}
