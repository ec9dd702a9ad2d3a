#include "core/lsf/tree.h"

#include "core/base/file.h"
#include "core/change/local.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST_INCLUDE = 16, MOST_INCLUDES = 10000 };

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
    const char *rest = within(path, lsf_get(tree, tree->conf, "", "LSF_TOP")),
               *local = lsf_local_path(tree, path);

    if (!local && rest)
        local = arena_printf(tree->arena, "%s/..%s", tree->envdir, rest);
    return local && access(local, R_OK) == 0 ? resolved_path(tree->arena, local) : NULL;
}

const char *lsf_shipped_file(const struct lsf_tree *tree, const char *name)
{
    const char *bindir = text_or(getenv("LSF_BINDIR"), NULL);
    const char *found = beside_tree(
        tree, arena_printf(tree->arena, "%s/%s/misc/kubernetes/%s",
                           lsf_get(tree, tree->conf, "", "LSF_TOP"),
                           text_or(lsf_get(tree, tree->conf, "", "LSF_VERSION"), "10.1"), name));

    if (found || !bindir)
        return found;
    found = arena_printf(tree->arena, "%s/../../misc/kubernetes/%s", bindir, name);
    return access(found, R_OK) == 0 ? found : NULL;
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Sites may point LSF_LIVE_CONFDIR at the files themselves, which bconf then changes in place. */
const char *lsf_live_copy(const struct lsf_tree *tree, const struct conf *conf)
{
    const char *live = lsf_get(tree, tree->conf, "", "LSF_LIVE_CONFDIR"),
               *name = strrchr(conf->path, '/');
    const char *places[] = { arena_printf(tree->arena, "%s%s", live, name),
                             arena_printf(tree->arena, "%s/lsbatch/%s/configdir%s", live,
                                          tree->name, name) };

    if (!*live || conf == tree->conf || conf == tree->sudoers)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *found = beside_tree(tree, places[i]);

        vec_each(file, &tree->files)
            found = found && !same_file(found, (*file)->path) ? found : NULL;
        if (found)
            return found;
    }
    return NULL;
}

bool lsf_live_is_out_of_reach(const struct lsf_tree *tree)
{
    const char *live = lsf_get(tree, tree->conf, "", "LSF_LIVE_CONFDIR");

    return tree->is_copy && *live && !lsf_local_path(tree, live) && !beside_tree(tree, live);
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
        const line_list *lines = &tree->files.items[i]->lines;

        vec_each(line, lines) {
            const char *path = line->include ? lsf_local_path(tree, line->include) : NULL;

            if (line->include && (!path || access(path, R_OK) != 0))
                strings_add_once(tree->arena, &tree->unread_includes, line->include);
            else if (path && !known_file(tree, path) && !read_conf(tree, path, true, err))
                return false;
        }
    }
    return true;
}

struct expansion {
    const struct lsf_tree *tree;
    line_list lines;
    size_t includes;
    struct conf_line endless; /* the #INCLUDE at which it gave up; zeroed if it did not */
};

/* `at` is the #INCLUDE that names the file. */
static void expand(struct expansion *expansion, const struct conf *conf, struct conf_line at,
                   size_t depth)
{
    const struct lsf_tree *tree = expansion->tree;

    vec_each(own, &conf->lines) {
        struct conf_line line = *own;
        const struct conf *included =
            line.include ? known_file(tree, lsf_local_path(tree, line.include)) : NULL;

        /* Sections do not nest, so one that the file opens ends the one around it. */
        if (line.opens)
            at.section = "";
        line.section = text_or(line.section, at.section);
        line.conditional |= at.conditional;
        vec_push(tree->arena, &expansion->lines, line);
        if (!included || expansion->endless.conf)
            continue;
        if (depth == DEEPEST_INCLUDE || ++expansion->includes > MOST_INCLUDES)
            expansion->endless = line;
        else
            expand(expansion, included, line, depth + 1);
    }
}

static struct expansion expansion_of(const struct lsf_tree *tree, const struct conf *conf)
{
    struct expansion expansion = { tree };

    expand(&expansion, conf, (struct conf_line){ .section = "" }, 0);
    return expansion;
}

line_list lsf_lines(const struct lsf_tree *tree, const struct conf *conf)
{
    return expansion_of(tree, conf).lines;
}

const char *lsf_get(const struct lsf_tree *tree, const struct conf *conf, const char *section,
                    const char *key)
{
    line_list lines = lsf_lines(tree, conf);

    return conf_get(&lines, section, key);
}

static bool includes_end(const struct lsf_tree *tree, struct error *err)
{
    vec_each(file, &tree->files) {
        struct conf_line endless = expansion_of(tree, *file).endless;

        if (endless.conf)
            return fail(
                err, ERROR_INVALID,
                "%s:%zu: this #INCLUDE leads back to its own file, or through too many others",
                endless.conf->path, endless.number);
    }
    return true;
}

/* The section is a key with a list, or a table of one column. ClusterManager is its older name. */
static const char *primary_admin(const struct lsf_tree *tree)
{
    line_list lines = lsf_lines(tree, tree->cluster);
    struct conf_section section = conf_section(&lines, "clusteradmins", NULL);
    string_list names =
        conf_words(tree->arena, text_or(conf_get(&lines, "clusteradmins", "Administrators"),
                                        conf_get(&lines, "clustermanager", "Managers")));
    const struct conf_line *header = conf_header(section);

    section_each(line, section)
        if (names.count == 0 && header && line > header)
            names = conf_words(tree->arena, conf_cell_under(header, line, "ADMINISTRATORS"));
    return names.count ? names.items[0] : "root";
}

static bool choose_cluster(struct lsf_tree *tree, const char *wanted, struct error *err)
{
    string_list files = { 0 }, names = { 0 }, listed = { 0 };
    line_list lines = lsf_lines(tree, tree->shared);

    if (!folder_list(tree->arena, tree->envdir, &files, err))
        return false;
    vec_each(line, &lines)
        if (streq(line->section, "cluster") && conf_cells(line).count > 0)
            vec_push(tree->arena, &listed, conf_cells(line).items->text);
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
    const char *lsbatch = text_or(lsf_get(tree, tree->conf, "", "LSB_CONFDIR"),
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
    const char *lsbatch = conf_get(&conf->lines, "", "LSB_CONFDIR"),
               *stated = text_or(conf_get(&conf->lines, "", "LSF_CONFDIR"),
                                 conf_get(&conf->lines, "", "LSF_ENVDIR"));

    if (*stated || !ends_with(lsbatch, "/lsbatch"))
        return stated;
    return arena_strndup(conf->arena, lsbatch, strlen(lsbatch) - strlen("/lsbatch"));
}

/* lsf.conf may stand alone in LSF_ENVDIR, such as /etc, and lead to the other files. */
static bool stands_alone(const struct lsf_tree *tree, const struct conf *conf)
{
    const char *envdir = conf_get(&conf->lines, "", "LSF_ENVDIR");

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

    *tree = (struct lsf_tree){ arena, plan, resolved_path(arena, options->envdir) };
    if (!read_lsf_conf(tree, err))
        return false;
    sudoers = options->sudoers || tree->is_copy ? options->sudoers : "/etc/lsf.sudoers";
    if (!(tree->shared = read_in_tree(tree, tree->envdir, "lsf.shared", true, err)) ||
        !read_includes(tree, err) || !choose_cluster(tree, options->cluster, err) ||
        !(tree->cluster = read_in_tree(
              tree, tree->envdir, arena_printf(arena, "lsf.cluster.%s", tree->name), true, err)) ||
        !read_batch_files(tree, err) || !read_includes(tree, err) || !includes_end(tree, err))
        return false;
    tree->admin = primary_admin(tree);
    return !sudoers || (tree->sudoers = read_conf(tree, resolved_path(arena, sudoers), false, err));
}
