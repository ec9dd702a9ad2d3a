#include "core/lsf/host_tags.h"

#include "core/lsf/host_range.h"

static bool has_row(const struct lsf_tree *tree, const struct lsf_hosts *hosts, const char *name,
                    struct error *err)
{
    struct arena *arena = tree->arena;
    string_list names = { 0 };

    if (map_get(&hosts->by_name, lowered(arena, name)))
        return true;
    vec_each(dropped, &hosts->dropped)
        if (strcasecmp(dropped->name, name) == 0 ||
            (strchr(dropped->name, '[') &&
             strncasecmp(dropped->name, name, strcspn(dropped->name, "[")) == 0))
            return fail(err, ERROR_INVALID, "%s:%zu: %s", dropped->row->conf->path,
                        dropped->row->number, dropped->why);
    vec_each(host, &hosts->by_name)
        vec_push(arena, &names, host->name);
    return fail_field(err, "--hosts", "%s has no valid row for the host \"%s\"%s%s",
                      tree->cluster->path, name,
                      text_or(did_you_mean(arena, &names, name),
                              arena_printf(arena, "; it has %s", strings_phrase(arena, &names, 8))),
                      lsf_has_dynamic_hosts(tree)
                          ? " (a dynamic host gets the resource from "
                            "LSF_LOCAL_RESOURCES=\"[resource kubernetes]\" in its own lsf.conf)"
                          : "");
}

static bool lacks_resources_column(const struct conf_line *header)
{
    cell_list columns = conf_cells(header);

    return conf_column(&columns, "RESOURCES") == SIZE_MAX;
}

static void add_resources_column(const struct conf_line *header)
{
    for (const struct conf_line *line = header; *line->section; line++) {
        cell_list cells = conf_cells(line);
        const struct conf_cell *last = cells.count ? &cells.items[cells.count - 1] : NULL;

        if (last)
            conf_replace(line->conf, (struct conf_cell){ "", last->start + strlen(last->text) },
                         line == header ? "  RESOURCES" : "  ()");
    }
}

/* The host's row with another HOSTNAME, and perhaps with the tag. It keeps the row's comment. */
static const char *copy_row(const struct lsf_host *host, const char *name, bool tagged)
{
    struct arena *arena = host->row->conf->arena;
    struct conf *copy = conf_new(arena, "", conf_raw(host->row));
    cell_list columns = conf_cells(host->header), cells = conf_cells(host->row);
    struct conf_cell resources = cells.items[conf_column(&columns, "RESOURCES")];
    struct conf_cell range = cells.items[conf_column(&columns, "HOSTNAME")];

    resources.start -= host->row->start;
    range.start -= host->row->start;
    conf_replace(copy, range, name);
    /* The text of a cell lacks its backslashes, so only its bracket is replaced. */
    if (tagged && *resources.text == '(')
        conf_replace(copy, (struct conf_cell){ "(", resources.start },
                     conf_words(arena, resources.text).count ? "(kubernetes " : "(kubernetes");
    else if (tagged)
        conf_replace(copy, resources,
                     streq(resources.text, "-")
                         ? "(kubernetes)"
                         : arena_printf(arena, "(kubernetes %s)", resources.text));
    conf_apply(&copy->lines);
    return copy->text;
}

static void tag_row(const struct lsf_host *host, const struct string_set *wanted)
{
    struct conf *conf = host->row->conf;
    struct arena *arena = conf->arena;
    const char *range = conf_cell_under(host->header, host->row, "HOSTNAME"),
               *raw = conf_raw(host->row);
    range_host_list all = { 0 }, chosen = { 0 }, others = { 0 };
    string_list rows = { 0 }, tagged, untagged;

    host_range_expand(arena, range, &all, &(struct error){ 0 });
    vec_each(entry, &all) {
        range_host_list *part = set_has(wanted, lowered(arena, entry->name)) ? &chosen : &others;

        vec_push(arena, part, *entry);
    }
    tagged = others.count ? host_range_condense(arena, &chosen)
                          : strings_of(arena, (const char *[]){ range, NULL });
    untagged = host_range_condense(arena, &others);
    vec_each(name, &tagged)
        vec_push(arena, &rows, copy_row(host, *name, true));
    vec_each(name, &untagged)
        vec_push(arena, &rows, copy_row(host, *name, false));
    conf_replace(conf, (struct conf_cell){ raw, host->row->start },
                 strings_join(arena, &rows, ends_with(raw, "\n") ? "" : conf_line_end(conf)));
}

static bool is_due(const struct lsf_hosts *hosts, const struct lsf_host *host,
                   const struct string_set *wanted)
{
    return !host->is_kubernetes && set_has(wanted, map_key(&hosts->by_name, host));
}

bool lsf_tag_hosts(const struct lsf_tree *tree, const string_list *names, struct findings *due,
                   struct error *err)
{
    struct lsf_hosts hosts = lsf_hosts(tree);
    struct string_set wanted = { 0 };
    const struct conf_line *done = NULL;

    vec_each(name, names) {
        if (!has_row(tree, &hosts, *name, err))
            return false;
        set_add(tree->arena, &wanted, lowered(tree->arena, *name));
    }
    vec_each(host, &hosts.by_name) {
        if (!is_due(&hosts, host, &wanted))
            continue;
        finding_add(due, SEVERITY_ERROR, CAUSE_LSF_CONFIG, conf_target(host->row->conf),
                    "%s lacks the resource kubernetes on %s",
                    strrchr(host->row->conf->path, '/') + 1, host->name);
        if (host->header != done && lacks_resources_column(host->header))
            add_resources_column(host->header);
        done = host->header;
    }
    conf_apply(&hosts.lines);
    hosts = lsf_hosts(tree);
    vec_each(name, &wanted.keys) {
        const struct lsf_host *host = map_get(&hosts.by_name, *name);

        if (!host || (!host->is_kubernetes && lacks_resources_column(host->header)))
            return fail(err, ERROR_INVALID,
                        "%s: in the Host section, the row of %s does not match the header; look "
                        "for a ( that is never closed",
                        tree->cluster->path, *name);
    }
    vec_each(host, &hosts.by_name) {
        if (!is_due(&hosts, host, &wanted) || host->row == done)
            continue;
        tag_row(host, &wanted);
        done = host->row;
    }
    conf_apply(&hosts.lines);
    return true;
}
