#include "core/lsf/hosts.h"

#include "core/lsf/host_range.h"

static const char *short_name(struct arena *arena, const char *name)
{
    return lowered(arena, arena_strndup(arena, name, strcspn(name, ".")));
}

static bool same_host(const char *a, const char *b)
{
    size_t length = strcspn(a, ".");

    return strcasecmp(a, b) == 0 || ((!a[length] || !strchr(b, '.')) && length == strcspn(b, ".") &&
                                     strncasecmp(a, b, length) == 0);
}

static struct lsf_host describe_row(struct arena *arena, const struct conf_line *header,
                                    const struct conf_line *row)
{
    struct lsf_host host = { .resources =
                                 conf_words(arena, conf_cell_under(header, row, "RESOURCES")),
                             .is_client = streq(conf_cell_under(header, row, "server"), "0"),
                             .kube_name = "",
                             .header = header,
                             .row = row };

    host.is_kubernetes = strings_contain(&host.resources, "kubernetes") ||
                         strings_contain(&host.resources, "!kubernetes");
    host.manages = strings_contain(&host.resources, "mg");
    vec_each(resource, &host.resources)
        if (starts_with(*resource, "kube_name="))
            host.kube_name = *resource + strlen("kube_name=");
    return host;
}

/* LSF drops a row that does not match the header, and one that repeats a host. */
static void read_row(struct arena *arena, const struct conf_line *header,
                     const struct conf_line *row, struct lsf_hosts *hosts)
{
    size_t cells = conf_cells(row).count, columns = conf_cells(header).count;
    const char *name = conf_cell_under(header, row, "HOSTNAME"), *why = NULL;
    struct lsf_host host = describe_row(arena, header, row);
    range_host_list names = { 0 };
    struct error err;

    if (cells == 0)
        return;
    if (cells != columns)
        why = arena_printf(arena,
                           "LSF drops the row of %s, which has %zu cells under a header of %zu",
                           name, cells, columns);
    else if (!*name)
        why = "the header of this Host section has no column HOSTNAME";
    else if (!host_range_expand(arena, name, &names, &err))
        why = arena_strdup(arena, err.message);
    if (why) {
        vec_push(arena, &hosts->dropped, ((struct dropped_row){ row, name, why }));
        return;
    }
    vec_each(entry, &names) {
        struct lsf_host *place = map_put(arena, &hosts->by_name, lowered(arena, entry->name));

        host.name = entry->name;
        if (!place->name)
            *place = host;
    }
}

/* A LOCATION is (VALUE@[HOST ...] ...). */
static void read_kube_names(struct arena *arena, const char *location, struct lsf_hosts *hosts)
{
    string_list instances = strings_split(arena, location, ']');

    vec_each(instance, &instances) {
        string_list value = conf_words(arena, text_after(arena, *instance, "", "@"));
        string_list names = conf_words(arena, text_or(text_after(arena, *instance, "@[", ""), ""));

        vec_each(name, &names) {
            struct lsf_host *host = map_get(&hosts->by_name, lowered(arena, *name));

            if (host && value.count == 1)
                host->kube_name = text_or(host->kube_name, value.items[0]);
        }
    }
}

static void read_sections(struct arena *arena, const char *name, struct lsf_hosts *hosts)
{
    for (struct conf_section section = conf_section(&hosts->lines, name, NULL); section.begin;
         section = conf_section(&hosts->lines, name, section.end)) {
        const struct conf_line *header = conf_header(section);

        section_each(line, section) {
            if (!header || line <= header)
                continue;
            if (streq(name, "host"))
                read_row(arena, header, line, hosts);
            else if (streq(conf_cell_under(header, line, "RESOURCENAME"), "kube_name"))
                read_kube_names(arena, conf_cell_under(header, line, "LOCATION"), hosts);
        }
    }
}

struct lsf_hosts lsf_hosts(const struct lsf_tree *tree)
{
    struct lsf_hosts hosts = { .lines = lsf_lines(tree, tree->cluster) };
    string_list masters = { 0 };

    read_sections(tree->arena, "host", &hosts);
    read_sections(tree->arena, "resourcemap", &hosts);
    host_list_expand(tree->arena, lsf_get(tree, tree->conf, "", "LSF_MASTER_LIST"), &masters,
                     &(struct error){ 0 });
    vec_each(host, &hosts.by_name)
        vec_each(master, &masters)
            host->manages |= same_host(host->name, *master);
    return hosts;
}

void lsf_find_nodes(struct arena *arena, const struct cluster *cluster, struct lsf_hosts *hosts)
{
    MAP(object_list) by_short_name = { 0 };

    cluster_each(node, cluster, KIND_NODE) {
        object_list *namesakes = map_put(arena, &by_short_name, short_name(arena, node->id.name));

        vec_push(arena, namesakes, node);
    }
    vec_each(host, &hosts->by_name) {
        const object_list *namesakes = map_get(&by_short_name, short_name(arena, host->name));

        host->node = cluster_find(cluster, KIND_NODE, "", host->kube_name);
        for (size_t i = 0; namesakes && i < namesakes->count && !*host->kube_name && !host->node;
             i++)
            if (same_host(host->name, namesakes->items[i]->id.name))
                host->node = namesakes->items[i];
    }
}

bool lsf_has_dynamic_hosts(const struct lsf_tree *tree)
{
    return *lsf_get(tree, tree->cluster, "parameters", "LSF_HOST_ADDR_RANGE") &&
           *lsf_get(tree, tree->conf, "", "LSF_DYNAMIC_HOST_WAIT_TIME");
}
