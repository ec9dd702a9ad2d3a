#include "core/lsf/edits.h"

#include "core/base/buf.h"

struct target conf_target(const struct conf *conf)
{
    return file_target(conf->path);
}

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

enum demand { EXACTLY, AT_LEAST, ANYTHING };

struct setting {
    const char *key, *value;
    enum demand demand;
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

/* Corrects the line that counts and those in #if branches; returns whether a line counts all day.
 */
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

static void append_section(struct conf *conf, const char *name, const char *lines)
{
    conf_insert(conf, strlen(conf->text),
                arena_printf(conf->arena, "%sBegin %s\n%s\nEnd %s", *conf->text ? "\n" : "", name,
                             lines, name));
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
            append_section(conf, "Parameters", line);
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

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        set_setting(edits, tree->conf, "", &settings[i]);
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        set_setting(edits, tree->params, "parameters", &parameters[i]);
}

struct wanted_row {
    const char *section;
    const char *fresh;    /* the header, and further rows, of a section that has to be made */
    const char *cells[7]; /* column, text, column, text...; the first pair identifies the row */
    bool enforced;        /* a row that is there must have these very cells */
};

static const char *wanted_cell(const struct wanted_row *row, const char *column)
{
    for (size_t i = 0; row->cells[i]; i += 2)
        if (strcasecmp(row->cells[i], column) == 0)
            return row->cells[i + 1];
    return NULL;
}

/* LSF drops a row whose cells do not match the header, so the row is built from the header. */
static const char *build_row(struct conf *conf, const struct conf_line *header,
                             const struct wanted_row *row)
{
    cell_list columns = conf_cells(conf, header);
    struct buf text = { 0 };

    vec_each(column, &columns) {
        size_t at = column->start - header->start;

        buf_repeat(&text, " ", max_size(at - min_size(at, text.length), text.length > 0));
        buf_puts(&text, text_or(wanted_cell(row, column->text), "()"));
    }
    return buf_finish(&text, conf->arena);
}

static void correct_row(struct conf *conf, const struct conf_line *header,
                        const struct conf_line *line, const struct wanted_row *row)
{
    cell_list columns = conf_cells(conf, header), cells = conf_cells(conf, line);

    if (cells.count != columns.count) {
        conf_replace(conf,
                     (struct conf_cell){ trimmed(conf->arena, line->code), cells.items->start },
                     trimmed(conf->arena, build_row(conf, header, row)));
        return;
    }
    for (size_t i = cells.count; row->enforced && i-- > 0;) {
        const char *wanted = wanted_cell(row, columns.items[i].text);

        if (wanted && strcasecmp(cells.items[i].text, wanted) != 0)
            conf_replace(conf, cells.items[i], wanted);
    }
}

/* Finds the row in one section, or else a commented one to bring back; false if there is neither.
 */
static bool mend_row(struct conf *conf, struct conf_section section, const struct wanted_row *row,
                     bool uncomment)
{
    const struct conf_line *header = conf_header(conf, section);
    cell_list columns = header ? conf_cells(conf, header) : (cell_list){ 0 };
    size_t key = conf_column(&columns, row->cells[0]);

    section_each(line, section) {
        const char *raw =
            arena_strndup(conf->arena, conf->text + line->start, line->end - line->start);
        size_t mark = strspn(raw, " \t");
        const struct conf *bare =
            conf_new(conf->arena, "", uncomment && raw[mark] == '#' ? raw + mark + 1 : raw);
        cell_list cells =
            bare->lines.count ? conf_cells(bare, bare->lines.items) : (cell_list){ 0 };

        if (line->conditional || line <= header || key >= cells.count ||
            !streq(cells.items[key].text, row->cells[1]))
            continue;
        if (!uncomment)
            correct_row(conf, header, line, row);
        else if (!row->enforced && cells.count == columns.count)
            conf_replace(conf, (struct conf_cell){ "#", line->start + mark }, "");
        else
            continue;
        return true;
    }
    return false;
}

/* Returns the file that holds the row, if that had to be changed. */
static struct conf *ensure_row(const struct lsf_tree *tree, struct conf *main,
                               const struct wanted_row *row)
{
    const char *name = lowered(tree->arena, row->section);
    struct conf *home = NULL;
    struct conf_section section;

    for (struct conf **conf = lsf_with_includes(tree, main); *conf; conf++) {
        const char *before = (*conf)->text;

        for (section = conf_section(*conf, name, NULL); section.begin;
             section = conf_section(*conf, name, section.end)) {
            if (mend_row(*conf, section, row, false))
                return (*conf)->text != before ? *conf : NULL;
            home = home ? home : *conf;
        }
    }
    if (!home)
        append_section(home = main, row->section, row->fresh);
    if (!conf_header(home, conf_section(home, name, NULL)))
        conf_insert(home, conf_section(home, name, NULL).end->start, row->fresh);
    section = conf_section(home, name, NULL);
    if (!mend_row(home, section, row, true))
        conf_insert(home, section.end->start, build_row(home, conf_header(home, section), row));
    return home;
}

static void edit_tables(struct lsf_edits *edits)
{
    /* Without lsb.modules LSF loads these two modules, so a new file must name them. */
    static const struct wanted_row module = {
        "PluginModule",
        "SCH_PLUGIN         RB_PLUGIN  SCH_DISABLE_PHASES\nschmod_default     ()         "
        "()\nschmod_fcfs        ()         ()",
        { "SCH_PLUGIN", "schmod_kubernetes" }
    };
    static const struct wanted_row usage = { "ReservationUsage",
                                             "RESOURCE        METHOD    RESERVE",
                                             { "RESOURCE", "ngpus_physical", "METHOD", "PER_TASK",
                                               "RESERVE", "N" },
                                             true };
    static const struct wanted_row resource = {
        "Resource",
        "RESOURCENAME  TYPE     INTERVAL  INCREASING  DESCRIPTION",
        { "RESOURCENAME", "kubernetes", "TYPE", "Boolean", "DESCRIPTION", "(Kubernetes node)" }
    };
    const struct lsf_tree *tree = edits->tree;
    const struct conf *changed;

    if ((changed = ensure_row(tree, tree->modules, &module)))
        note_due(edits, changed, "the module schmod_kubernetes");
    if ((changed = ensure_row(tree, tree->resources, &usage))) {
        note_due(edits, changed, "ngpus_physical PER_TASK N in ReservationUsage");
        warn_all_jobs(edits, changed,
                      "their GPUs are counted for each task, no longer for each host");
    }
    if ((changed = ensure_row(tree, tree->shared, &resource)))
        note_due(edits, changed, "a valid row for the Boolean resource kubernetes");
    if (changed && changed != tree->shared)
        warn_all_jobs(
            edits, changed,
            "the Resource section is in an included file, which other clusters may share");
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
        value = conf_value(conf, line, key).text ? conf_value(conf, line, key) : value;
    if (value.text)
        conf_replace(conf, value, list);
    else
        conf_insert(conf, strlen(conf->text), arena_printf(conf->arena, "%s=%s", key, list));
    note_due(
        edits, conf,
        arena_printf(conf->arena, "the primary administrator %s in %s", edits->tree->admin, key));
}

static void ensure_resources_column(struct conf *conf)
{
    struct conf_section section = conf_section(conf, "host", NULL);
    const struct conf_line *header = conf_header(conf, section);
    cell_list columns = conf_cells(conf, header);

    if (conf_column(&columns, "RESOURCES") != SIZE_MAX)
        return;
    /* From the end, so that the offsets of the lines still to come stay true. */
    for (const struct conf_line *line = section.end - 1; line >= header; line--) {
        cell_list cells = conf_cells(conf, line);
        struct conf_cell last =
            cells.count ? cells.items[cells.count - 1] : (struct conf_cell){ 0 };

        if (last.text)
            conf_replace(conf, (struct conf_cell){ "", last.start + strlen(last.text) },
                         line == header ? "  RESOURCES" : "  ()");
    }
}

/* False if the host has no cell under RESOURCES. */
static bool tag_host(struct conf *conf, const char *name)
{
    struct conf_section section = conf_section(conf, "host", NULL);
    cell_list columns = conf_cells(conf, conf_header(conf, section));
    size_t resources = conf_column(&columns, "RESOURCES");

    if (resources == SIZE_MAX)
        return false;
    section_each(line, section) {
        cell_list cells = conf_cells(conf, line);
        struct conf_cell cell;

        if (cells.count != columns.count ||
            !streq(cells.items[conf_column(&columns, "HOSTNAME")].text, name))
            continue;
        cell = cells.items[resources];
        if (*cell.text == '(')
            conf_replace(conf, (struct conf_cell){ "", cell.start + 1 },
                         conf_words(conf->arena, cell.text).count ? "kubernetes " : "kubernetes");
        else
            conf_replace(conf, cell,
                         streq(cell.text, "-")
                             ? "(kubernetes)"
                             : arena_printf(conf->arena, "(kubernetes %s)", cell.text));
        return true;
    }
    return false;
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
            ensure_resources_column(conf);
            if (!tag_host(conf, host->name))
                return fail(err, ERROR_INVALID,
                            "%s: in the Host section, the row of %s does not match the header; "
                            "look for a ( that is never closed",
                            conf->path, host->name);
            note_due(edits, conf,
                     arena_printf(conf->arena, "the resource kubernetes on %s", host->name));
        }
        return true;
    }
    return fail_field(
        err, "--hosts", "%s has no valid row for the host \"%s\"%s", conf->path, name,
        text_or(did_you_mean(conf->arena, &names, name),
                arena_printf(conf->arena, "; it has %s", strings_phrase(conf->arena, &names, 8))));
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
               *path = strstr(present, "template(");

    if (!*present) {
        conf_insert(conf, section.end->start, container);
        note_due(edits, conf, "a CONTAINER in the application profile kube");
    } else if (starts_with(present, "kubernetes") && path) {
        path += strlen("template(");
        edits->template =
            trimmed(conf->arena, arena_strndup(conf->arena, path, strcspn(path, ")")));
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
    append_section(
        tree->applications, "Application",
        arena_printf(tree->arena, "NAME = kube\nDESCRIPTION = K8S job container\n%s", container));
    note_due(edits, tree->applications, "the application profile kube");
}

bool lsf_edit(struct lsf_tree *tree, const string_list *hosts, struct lsf_edits *edits,
              struct error *err)
{
    *edits = (struct lsf_edits){ tree, .due.arena = tree->arena, .remarks.arena = tree->arena };
    edit_settings(edits);
    edit_tables(edits);
    edit_applications(edits);
    if (tree->sudoers)
        edit_sudoers(edits, tree->sudoers);
    vec_each(host, hosts)
        if (!edit_host(edits, *host, err))
            return false;
    return true;
}
