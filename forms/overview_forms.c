#include "forms/overview_forms.h"

#include "core/sim/devices/inventory.h"

static const char *const groupings[] = { "identifier", "model", "project", NULL };

const struct field top_form[] = {
    { "by", "By", "GROUP", "Show only the totals by identifier, by model or by project",
      FIELD_CHOICE, .choices = groupings },
    { 0 },
};

static string_list suggest_models(struct arena *arena, const struct cluster *cluster)
{
    const node_devices_list *by_node =
        inventory_by_node(arena, cluster, cluster_span(cluster, KIND_NODE));
    string_list models = { 0 };

    for (size_t i = 0; i < cluster_count(cluster, KIND_NODE); i++)
        vec_each(devices, &by_node[i])
            strings_add_once(arena, &models, devices->model);
    strings_sort(&models);
    return models;
}

const struct field node_list_form[] = {
    { "model", "Model", "MODEL", "Only the nodes with this model of accelerator, such as H100",
      .suggest = suggest_models, .kinds = KIND_BIT(KIND_NODE) },
    { 0 },
};

string_list suggest_kinds(struct arena *arena, const struct cluster *cluster)
{
    string_list plurals = { 0 };

    (void)cluster;
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (id != KIND_OTHER)
            strings_add_once(arena, &plurals, kind_get(id)->plural);
    return plurals;
}

const struct field get_form[] = {
    { "kind", "Kind", "KIND", "A kind, as kubectl calls it; all means the workloads of every kind",
      .flags = FIELD_OPERAND, .initial = "all", .suggest = suggest_kinds },
    { 0 },
};

const struct field describe_form[] = {
    { "object", "Object", "KIND/NAME",
      "An object of any kind that gpuadm reads, such as job/distil",
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_TYPED, .kinds = KINDS_ALL },
    { 0 },
};

const struct field usage_list_form[] = {
    { "idle", "Idle for", "TIME",
      "Only those whose accelerators have done nothing for this long, such as 1h or 7d" },
    { 0 },
};

const struct field usage_report_form[] = {
    { "since", "Since", "TIME", "The start: a time before now such as 30d, a date, or a moment",
      .flags = FIELD_REQUIRED },
    { "until", "Until", "TIME", "The end, in the same forms (default: now)" },
    { "by", "By", "GROUP", "What to add the hours up by", FIELD_CHOICE, .initial = "project",
      .choices = (const char *const[]){ "project", "model", "workload", NULL } },
    { 0 },
};
