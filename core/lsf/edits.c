#include "core/lsf/edits.h"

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
static bool correct_setting(struct conf *conf, const char *section, const struct setting *setting)
{
    bool settled = false;

    for (size_t i = conf->lines.count; i-- > 0 && !settled;) {
        const struct conf_line *line = &conf->lines.items[i];
        struct conf_cell value = conf_value(conf, line, setting->key);

        if (!value.text || !streq(line->section, section))
            continue;
        settled = !line->conditional;
        if (!satisfies(conf->arena, value.text, setting))
            conf_replace(conf, value, setting->value);
    }
    return settled;
}

static void set_setting(struct lsf_edits *edits, struct conf *conf, const char *section,
                        const struct setting *setting)
{
    const char *before = conf->text,
               *line = arena_printf(conf->arena, "%s=%s", setting->key, setting->value);

    if (!correct_setting(conf, section, setting)) {
        struct conf_section place = conf_section(conf, section, NULL);

        if (!*section)
            conf_insert(conf, strlen(conf->text), line);
        else if (!place.begin)
            conf_append_section(conf, "Parameters", line);
        else /* the last line wins, so this must come before those in #if branches */
            conf_insert(
                conf, *conf_get(conf, section, setting->key) ? place.begin->end : place.end->start,
                line);
    }
    if (conf->text != before)
        note_due(edits, conf, line);
    if (conf->text != before && setting->effect)
        warn_all_jobs(edits, conf, setting->effect);
}

/* A blank beside the = makes LSF refuse the whole of lsf.conf. */
static void close_up(struct lsf_edits *edits, struct conf *conf, const char *key)
{
    for (size_t i = 0; i < conf->lines.count; i++) {
        const struct conf_line *line = &conf->lines.items[i];
        struct conf_cell value = conf_value(conf, line, key);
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
}

/* An included file holds a Parameters section, or bare keys for the one around its #INCLUDE. */
static void set_parameter(struct lsf_edits *edits, const struct setting *setting)
{
    struct conf *params = edits->tree->params, *home = NULL;
    bool found = false;

    for (struct conf **conf = lsf_with_includes(edits->tree, params); *conf; conf++) {
        bool has_section = conf_section(*conf, "parameters", NULL).begin != NULL;
        const char *section = has_section || *conf == params ? "parameters" : "";

        if (has_section && !home)
            home = *conf;
        if (*conf_get(*conf, section, setting->key)) {
            set_setting(edits, *conf, section, setting);
            found = true;
        }
    }
    if (!found)
        set_setting(edits, home ? home : params, "parameters", setting);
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
        close_up(edits, tree->conf, settings[i].key);
        set_setting(edits, tree->conf, "", &settings[i]);
    }
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        set_parameter(edits, &parameters[i]);
}

/* Hosts may give such a resource values, so its type is not ours to change. */
static void examine_resource_type(struct lsf_edits *edits, const struct conf *conf)
{
    struct conf_section section = conf_section(conf, "resource", NULL);
    const struct conf_line *header = conf_header(conf, section);

    if (!header)
        return;
    section_each(line, section) {
        const char *type = conf_cell_under(conf, header, line, "TYPE");

        if (!streq(conf_cell_under(conf, header, line, "RESOURCENAME"), "kubernetes"))
            continue;
        if (strcasecmp(type, "String") == 0 || strcasecmp(type, "Numeric") == 0) {
            finding_add(&edits->remarks, SEVERITY_ERROR, CAUSE_LSF_CONFIG, conf_target(conf),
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

    if (!table_ensure_row(tree, tree->modules, &module, &modules, err) ||
        !table_ensure_row(tree, tree->resources, &usage, &resources, err) ||
        !table_ensure_row(tree, tree->shared, &resource, &shared, err))
        return false;
    for (struct conf **conf = lsf_with_includes(tree, tree->shared); *conf; conf++)
        examine_resource_type(edits, *conf);
    if (modules)
        note_due(edits, modules, "the module schmod_kubernetes");
    if (resources) {
        note_due(edits, resources, "ngpus_physical PER_TASK N in ReservationUsage");
        warn_all_jobs(edits, resources,
                      "their GPUs are counted for each task, no longer for each host");
    }
    if (shared)
        note_due(edits, shared, "a valid row for the Boolean resource kubernetes");
    if (shared && shared != tree->shared)
        warn_all_jobs(
            edits, shared,
            "the Resource section is in an included file, which other clusters may share");
    return true;
}

static void edit_sudoers(struct lsf_edits *edits, struct conf *conf)
{
    static const char key[] = "LSB_IMPERSONATION_USERS";
    string_list users = conf_words(conf->arena, conf_get(conf, "", key));
    struct conf_cell value = { 0 };
    const char *list;

    if (strings_contain(&users, edits->tree->admin))
        return;
    vec_push(conf->arena, &users, edits->tree->admin);
    list = arena_printf(conf->arena, "\"%s\"", strings_join(conf->arena, &users, " "));
    vec_each(line, &conf->lines)
        if (conf_value(conf, line, key).text)
            value = conf_value(conf, line, key);
    if (value.text)
        conf_replace(conf, value, list);
    else
        conf_insert(conf, strlen(conf->text), arena_printf(conf->arena, "%s=%s", key, list));
    note_due(
        edits, conf,
        arena_printf(conf->arena, "the primary administrator %s in %s", edits->tree->admin, key));
}

/* Fails if the host has a row, which LSF then must have dropped. */
static bool has_no_row(const struct conf *conf, const char *name, struct error *err)
{
    struct conf_section section = conf_section(conf, "host", NULL);
    const struct conf_line *header = conf_header(conf, section);

    section_each(line, section)
        if (header && line > header &&
            strcasecmp(conf_cell_under(conf, header, line, "HOSTNAME"), name) == 0)
            return fail(
                err, ERROR_INVALID,
                "%s:%zu: LSF drops the row of %s, which has %zu cells under a header of %zu",
                conf->path, line->number, name, conf_cells(conf, line).count,
                conf_cells(conf, header).count);
    return true;
}

static bool edit_host(struct lsf_edits *edits, const char *name, struct error *err)
{
    struct conf *conf = edits->tree->cluster;
    lsf_host_list hosts = lsf_hosts(edits->tree);
    string_list names = { 0 };

    vec_each(host, &hosts) {
        vec_push(conf->arena, &names, host->name);
        if (strcasecmp(host->name, name) != 0)
            continue;
        if (!host->is_kubernetes) {
            if (!table_tag_host(conf, host->name))
                return fail(err, ERROR_INVALID,
                            "%s: in the Host section, the row of %s does not match the header; "
                            "look for a ( that is never closed",
                            conf->path, host->name);
            note_due(edits, conf,
                     arena_printf(conf->arena, "the resource kubernetes on %s", host->name));
        }
        return true;
    }
    return has_no_row(conf, name, err) &&
           fail_field(err, "--hosts", "%s has no valid row for the host \"%s\"%s", conf->path, name,
                      text_or(did_you_mean(conf->arena, &names, name),
                              arena_printf(conf->arena, "; it has %s",
                                           strings_phrase(conf->arena, &names, 8))));
}

static const char *section_value(const struct conf *conf, struct conf_section section,
                                 const char *key)
{
    const char *value = "";

    section_each(line, section)
        value = text_or(conf_value(conf, line, key).text, value);
    return value;
}

static void complete_profile(struct lsf_edits *edits, struct conf *conf,
                             struct conf_section section, const char *container)
{
    const char *present = section_value(conf, section, "CONTAINER"),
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
    const char *container;

    edits->template = arena_printf(tree->arena, "%s/kube-template.yaml", tree->original_configdir);
    container = arena_printf(tree->arena, "CONTAINER = kubernetes[template(%s)]", edits->template);
    for (struct conf **conf = lsf_with_includes(tree, tree->applications); *conf; conf++) {
        for (struct conf_section section = conf_section(*conf, "application", NULL); section.begin;
             section = conf_section(*conf, "application", section.end)) {
            if (streq(section_value(*conf, section, "NAME"), "kube")) {
                complete_profile(edits, *conf, section, container);
                return;
            }
        }
    }
    conf_append_section(
        tree->applications, "Application",
        arena_printf(tree->arena, "NAME = kube\nDESCRIPTION = K8S job container\n%s", container));
    note_due(edits, tree->applications, "the application profile kube");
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
    vec_each(host, hosts)
        if (!edit_host(edits, *host, err))
            return false;
    return true;
}
