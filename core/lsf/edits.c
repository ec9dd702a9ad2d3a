#include "core/lsf/edits.h"

#include "core/lsf/host_tags.h"
#include "core/lsf/table.h"

static void note_due(struct lsf_edits *edits, const struct conf *conf, const char *what)
{
    finding_add(&edits->due, SEVERITY_ERROR, CAUSE_LSF_CONFIG, conf_target(conf), "%s lacks %s",
                strrchr(conf->path, '/') + 1, what);
}

static void warn_all_jobs(struct lsf_edits *edits, const struct conf *conf, const char *effect)
{
    finding_add(&edits->remarks, SEVERITY_WARNING, CAUSE_LSF_ALL_JOBS, conf_target(conf),
                "This affects all jobs: %s", effect);
}

enum required_setting { EXACTLY, AT_LEAST, ANYTHING };

struct setting {
    const char *key, *value;
    enum required_setting demand;
    const char *effect; /* on jobs that have nothing to do with Kubernetes, or NULL */
};

static bool satisfies(struct arena *arena, const char *value, const struct setting *setting)
{
    string_list words = conf_words(arena, value);
    int64_t number, least;

    if (words.count == 0 || setting->demand == ANYTHING)
        return words.count > 0;
    if (setting->demand == EXACTLY)
        return strcasecmp(words.items[0], setting->value) == 0;
    return parse_integer(words.items[0], &number) && parse_integer(setting->value, &least) &&
           number >= least;
}

/* Corrects the line that counts and those in #if branches; true if a line counts all day. */
static bool correct_setting(const line_list *lines, const char *section,
                            const struct setting *setting)
{
    bool settled = false;

    for (size_t i = lines->count; i-- > 0 && !settled;) {
        const struct conf_line *line = &lines->items[i];
        struct conf_cell value = conf_value(line, setting->key);

        if (!value.text || !streq(line->section, section))
            continue;
        settled = !line->conditional;
        if (!satisfies(line->conf->arena, value.text, setting))
            conf_replace(line->conf, value, setting->value);
    }
    return settled;
}

/* Returns the file that got the line. */
static struct conf *add_setting(const struct lsf_tree *tree, struct conf *main, const char *section,
                                const char *key, const char *line)
{
    line_list lines = lsf_lines(tree, main);
    struct conf_section place = conf_section(&lines, section, NULL);

    if (!*section)
        conf_insert(main, strlen(main->text), line);
    else if (!place.begin)
        conf_append_section(main, "Parameters", line);
    else if (*conf_get(&lines, section,
                       key)) /* the last line wins, so it precedes the #if branches */
        conf_insert(main = place.begin->conf, place.begin->end, line);
    else
        conf_insert(main = place.end->conf, place.end->start, line);
    return main;
}

static void set_setting(struct lsf_edits *edits, struct conf *main, const char *section,
                        const struct setting *setting)
{
    const char *line = arena_printf(main->arena, "%s=%s", setting->key, setting->value);
    line_list lines = lsf_lines(edits->tree, main);
    bool settled = correct_setting(&lines, section, setting);
    const struct conf *changed = conf_apply(&lines);

    if (!settled)
        changed = add_setting(edits->tree, main, section, setting->key, line);
    if (changed)
        note_due(edits, changed, line);
    if (changed && setting->effect)
        warn_all_jobs(edits, changed, setting->effect);
}

/* A blank beside the = makes LSF refuse the whole of lsf.conf. */
static void close_up(struct lsf_edits *edits, const char *key)
{
    line_list lines = lsf_lines(edits->tree, edits->tree->conf);

    vec_each(line, &lines) {
        struct conf *conf = line->conf;
        struct conf_cell value = conf_value(line, key);
        size_t start = line->start + strspn(line->code, " \t") + strlen(key);

        if (!value.text || value.start == start + 1)
            continue;
        conf_replace(
            conf,
            (struct conf_cell){ arena_strndup(conf->arena, conf->text + start, value.start - start),
                                start },
            "=");
        note_due(edits, conf, arena_printf(conf->arena, "%s without blanks beside its =", key));
    }
    conf_apply(&lines);
}

static void edit_settings(struct lsf_edits *edits)
{
    static const struct setting parameters[] = {
        { "RELAX_JOB_DISPATCH_ORDER", "N", EXACTLY,
          "RELAX_JOB_DISPATCH_ORDER=N dispatches them in strict order" },
        { "MAX_USER_PRIORITY", "1000", AT_LEAST,
          "MAX_USER_PRIORITY=1000 changes the range of bsub -sp" },
    };
    struct lsf_tree *tree = edits->tree;
    const char *kubeconfig = arena_printf(tree->arena, "%s/kubernetes.config", tree->original);
    const struct setting settings[] = {
        { "LSB_KUBE_ENABLE", "Y" },
        { "LSF_ENABLE_EXTSCHEDULER", "Y" },
        { "LSB_KUBE_CONFIG",
          strpbrk(kubeconfig, " \t#") ? arena_printf(tree->arena, "\"%s\"", kubeconfig)
                                      : kubeconfig,
          ANYTHING },
        { "LSB_MAX_PACK_JOBS", "500", AT_LEAST },
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        close_up(edits, settings[i].key);
        set_setting(edits, tree->conf, "", &settings[i]);
    }
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        set_setting(edits, tree->params, "parameters", &parameters[i]);
}

/* Hosts may give such a resource values, so its type is not ours to change. */
static void examine_resource_type(struct lsf_edits *edits, struct conf_section section)
{
    const struct conf_line *header = conf_header(section);

    if (!header)
        return;
    section_each(line, section) {
        const char *type = conf_cell_under(header, line, "TYPE");

        if (!streq(conf_cell_under(header, line, "RESOURCENAME"), "kubernetes"))
            continue;
        if (strcasecmp(type, "String") == 0 || strcasecmp(type, "Numeric") == 0) {
            finding_add(&edits->remarks, SEVERITY_ERROR, CAUSE_LSF_CONFIG, conf_target(line->conf),
                        "The resource kubernetes at line %zu is a %s, and is left as it is",
                        line->number, type);
            finding_remedy(&edits->remarks, "Rename that resource, or make it a Boolean");
        }
        return;
    }
}

static bool edit_tables(struct lsf_edits *edits, struct error *err)
{
    /* Without lsb.modules LSF loads these two modules, so a new file must name them. */
    static const struct wanted_row module = {
        "PluginModule",
        "SCH_PLUGIN         RB_PLUGIN  SCH_DISABLE_PHASES\n"
        "schmod_default     ()         ()\n"
        "schmod_fcfs        ()         ()",
        { "SCH_PLUGIN", "schmod_kubernetes" },
    };
    static const struct wanted_row usage = {
        "ReservationUsage",
        "RESOURCE        METHOD    RESERVE",
        { "RESOURCE", "ngpus_physical", "METHOD", "PER_TASK", "RESERVE", "N" },
        .enforced = true,
    };
    static const struct wanted_row resource = {
        "Resource",
        "RESOURCENAME  TYPE     INTERVAL  INCREASING  DESCRIPTION",
        { "RESOURCENAME", "kubernetes", "TYPE", "Boolean", "DESCRIPTION", "(Kubernetes node)" }
    };
    const struct lsf_tree *tree = edits->tree;
    struct conf *modules, *resources, *shared;
    line_list lines;

    if (!table_ensure_row(tree, tree->modules, &module, &modules, err) ||
        !table_ensure_row(tree, tree->resources, &usage, &resources, err) ||
        !table_ensure_row(tree, tree->shared, &resource, &shared, err))
        return false;
    lines = lsf_lines(tree, tree->shared);
    for (struct conf_section section = conf_section(&lines, "resource", NULL); section.begin;
         section = conf_section(&lines, "resource", section.end))
        examine_resource_type(edits, section);
    if (modules)
        note_due(edits, modules, "the module schmod_kubernetes");
    if (resources) {
        note_due(edits, resources, "ngpus_physical PER_TASK N in ReservationUsage");
        warn_all_jobs(edits, resources,
                      "their GPUs are counted for each task, no longer for each host");
    }
    if (shared)
        note_due(edits, shared, "a valid row for the Boolean resource kubernetes");
    return true;
}

static void edit_sudoers(struct lsf_edits *edits, struct conf *conf)
{
    static const char key[] = "LSB_IMPERSONATION_USERS";
    string_list users = conf_words(conf->arena, conf_get(&conf->lines, "", key));
    struct conf_cell value = { 0 };
    const char *list;

    if (strings_contain(&users, edits->tree->admin))
        return;
    vec_push(conf->arena, &users, edits->tree->admin);
    list = arena_printf(conf->arena, "\"%s\"", strings_join(conf->arena, &users, " "));
    vec_each(line, &conf->lines)
        if (conf_value(line, key).text)
            value = conf_value(line, key);
    if (value.text)
        conf_replace(conf, value, list);
    else
        conf_insert(conf, strlen(conf->text), arena_printf(conf->arena, "%s=%s", key, list));
    conf_apply(&conf->lines);
    note_due(
        edits, conf,
        arena_printf(conf->arena, "the primary administrator %s in %s", edits->tree->admin, key));
}

static const char *section_value(struct conf_section section, const char *key)
{
    const char *value = "";

    section_each(line, section)
        value = text_or(conf_value(line, key).text, value);
    return value;
}

static void complete_profile(struct lsf_edits *edits, struct conf_section section,
                             const char *container)
{
    struct conf *conf = section.end->conf;
    const char *present = section_value(section, "CONTAINER"),
               *path = text_after(conf->arena, present, "template(", ")");

    if (!*present) {
        conf_insert(conf, section.end->start, container);
        note_due(edits, conf, "a CONTAINER in the application profile kube");
    } else if (starts_with(present, "kubernetes") && path) {
        edits->template = trimmed(conf->arena, path);
    } else {
        finding_add(&edits->remarks, SEVERITY_ERROR, CAUSE_LSF_CONFIG, conf_target(conf),
                    "The application profile kube at line %zu runs another kind of container, and "
                    "is left as it is",
                    section.begin->number);
        finding_remedy(&edits->remarks, "Rename that profile, or give it the line %s", container);
    }
}

static void edit_applications(struct lsf_edits *edits)
{
    const struct lsf_tree *tree = edits->tree;
    line_list lines = lsf_lines(tree, tree->applications);
    const char *container;

    edits->template = arena_printf(tree->arena, "%s/kube-template.yaml", tree->original_configdir);
    container = arena_printf(tree->arena, "CONTAINER = kubernetes[template(%s)]", edits->template);
    for (struct conf_section section = conf_section(&lines, "application", NULL); section.begin;
         section = conf_section(&lines, "application", section.end)) {
        if (streq(section_value(section, "NAME"), "kube")) {
            complete_profile(edits, section, container);
            return;
        }
    }
    conf_append_section(
        tree->applications, "Application",
        arena_printf(tree->arena, "NAME = kube\nDESCRIPTION = K8S job container\n%s", container));
    note_due(edits, tree->applications, "the application profile kube");
}

static void warn_of_shared_files(struct lsf_edits *edits)
{
    const struct lsf_tree *tree = edits->tree;
    const struct conf *own[] = { tree->conf,      tree->shared, tree->cluster,      tree->modules,
                                 tree->resources, tree->params, tree->applications, tree->sudoers };

    vec_each(file, &tree->files) {
        bool included = true;

        for (size_t i = 0; i < COUNT_OF(own); i++)
            included &= *file != own[i];
        if (included && (*file)->changed)
            warn_all_jobs(edits, *file,
                          arena_printf(tree->arena,
                                       "%s is an included file, which other clusters may share",
                                       (*file)->path));
    }
}

bool lsf_edit(struct lsf_tree *tree, const string_list *hosts, struct lsf_edits *edits,
              struct error *err)
{
    *edits = (struct lsf_edits){ tree, .due.arena = tree->arena, .remarks.arena = tree->arena };
    edit_settings(edits);
    if (!edit_tables(edits, err))
        return false;
    edit_applications(edits);
    if (tree->sudoers)
        edit_sudoers(edits, tree->sudoers);
    if (!lsf_tag_hosts(tree, hosts, &edits->due, err))
        return false;
    warn_of_shared_files(edits);
    return true;
}
