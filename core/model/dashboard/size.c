#include "core/model/dashboard/size.h"

#include "core/model/dashboard/dashboard.h"

static json_t *size_of(const char *name, const char *cpu, const char *cpu_limit, const char *memory)
{
    return json_pack("{ss s{s{ssss} s{ssss}}}", "name", name, "resources", "requests", "cpu", cpu,
                     "memory", memory, "limits", "cpu", cpu_limit, "memory", memory);
}

/* Workbench sizes come first, so they win a name that model servers use too. */
static json_t *all_sizes(struct arena *arena, const struct cluster *cluster)
{
    const struct object *config = dashboard_config(cluster);
    const json_t *spec = config ? doc_at(config->doc, "spec") : NULL;
    json_t *sizes =
        json_array_size(doc_at(spec, "notebookSizes"))
            ? json_deep_copy(doc_at(spec, "notebookSizes"))
            : json_pack("[oooo]", size_of("Small", "1", "2", "8Gi"),
                        size_of("Medium", "3", "6", "24Gi"), size_of("Large", "7", "14", "56Gi"),
                        size_of("X Large", "15", "30", "120Gi"));

    json_array_extend(sizes, doc_at(spec, "modelServerSizes"));
    return arena_json(arena, sizes);
}

string_list size_names(struct arena *arena, const struct cluster *cluster)
{
    string_list names = { 0 };

    doc_each(size, all_sizes(arena, cluster))
        strings_add_once(arena, &names, doc_text(size, "name"));
    return names;
}

json_t *size_resources(struct arena *arena, const struct cluster *cluster, const char *name)
{
    doc_each(size, all_sizes(arena, cluster))
        if (strcasecmp(doc_text(size, "name"), name) == 0)
            return doc_at(size, "resources");
    return NULL;
}
