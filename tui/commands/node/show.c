/* `node list` and `node show`. */
#include "tui/commands/node/node.h"

#include "core/base/quantity.h"
#include "core/diagnose/node/measured.h"
#include "core/diagnose/node/node.h"
#include "core/model/gpu/cards.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/names.h"
#include "core/sim/devices/inventory.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"
#include "tui/commands/measured.h"
#include "tui/report/units.h"

#include <math.h>

static const struct column columns[] = {
    { "NAME", "name", COLUMN_NAME, "The node" },
    { "STATE", .help = "By its own status; the pane also reads its pods and events" },
    { "MODEL", NULL, COLUMN_NAME | COLUMN_WHOLE | COLUMN_NO_CSV,
      "Its card, and how that is shared; + counts further kinds" },
    { "IDENTIFIER", NULL, COLUMN_WIDE, HELP_IDENTIFIER },
    { "ALLOCATED", NULL, COLUMN_NUMERIC, "The accelerators that pods hold, of all that it offers",
      "USED" },
    { "FREE", NULL, COLUMN_NUMBER, "Those that no pod holds" },
    { "SHARED AS", "units", COLUMN_USEFUL | COLUMN_NO_CSV, HELP_UNITS },
    { "PRODUCT", NULL, COLUMN_CSV_ONLY },
    { "GPU MEMORY", NULL, COLUMN_WIDE | COLUMN_RIGHT, "The memory of each accelerator", "EACH" },
    { "BUSY", NULL, COLUMN_NUMBER | COLUMN_USEFUL | COLUMN_NO_CSV,
      "The share of the time that its accelerators work now, on average" },
    { "TEMP", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL | COLUMN_NO_CSV,
      "Of its hottest accelerator, in Celsius" },
    { "HEALTH", NULL, COLUMN_USEFUL | COLUMN_NO_CSV,
      "The worst that its exporter reports: ✗ a fault, ! maybe one, · history" },
    { "CPU REQUESTS", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL,
      "The share of its CPU that pods have requested, used or not", "CPU" },
    { "MEM REQUESTS", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL, "The same for its memory", "MEM" },
    { "TAINTS", "taints", COLUMN_USEFUL | COLUMN_SENTENCE,
      "What a pod must tolerate to run there" },
    { "DRIVER", "driverVersion", COLUMN_WIDE, "The version of the accelerators' driver" },
    { "CORDON", "cordon", COLUMN_USEFUL | COLUMN_SENTENCE, "Why it was cordoned, and by whom" },
    { NULL, "accelerators" },
    { NULL, "ready" },
    { NULL, "cordoned" },
    { NULL, "product" },
    { 0 },
};

/* By the node's own status and its exporter; its diagnosis also reads its pods and events. */
static const char *node_state(struct arena *arena, const struct node *node,
                              const node_devices_list *device_list, const gpu_sign_list *signs)
{
    const char *state = NULL;

    if (node->not_ready)
        state = "not ready";
    else if (node_reports_gpu_fault(node) ||
             (signs->count > 0 && signs->items->severity == SEVERITY_ERROR))
        state = "GPU fault";
    else if (device_list->count > 0 && device_list->items->allocatable == 0)
        state = "no devices";
    else if (node->conditions.count > 0 || (!node->cordoned && !node_in_service(node)))
        state = "unhealthy";
    if (!state)
        return node->cordoned ? "cordoned" : "ready";
    return node->cordoned ? arena_printf(arena, "%s, cordoned", state) : state;
}

static json_t *accelerators_json(const struct cell *cell)
{
    const node_devices_list *device_list = cell->value;
    json_t *json = json_object();

    vec_each(devices, device_list)
        json_object_set_new(json, devices->identifier,
                            json_pack("{sI so so}", "allocatable", (json_int_t)devices->allocatable,
                                      "used", known_or_null(devices->used), "free",
                                      known_or_null(devices->free)));
    return json;
}

static const char *memory_text(struct arena *arena, const struct node_devices *devices)
{
    int64_t bytes = accelerator_memory(arena, devices->node, devices->identifier);

    return bytes < 0 ? "" : quantity_round_bytes(arena, bytes);
}

static void add_load(struct table *table, const struct sim_node *host, size_t slot, bool known)
{
    int64_t percent = known && host->allocatable[slot]
                          ? quantity_times(host->used[slot], 100) / host->allocatable[slot]
                          : -1;

    if (percent < 0)
        table_number(table, -1);
    else
        table_text(table, percent >= 90 ? ROLE_WARNING : ROLE_TEXT, "%lld%%", (long long)percent)
            ->number = percent;
}

/* A node with several kinds of accelerator shows their sum; `node show` takes it apart. */
static void add_device_cells(struct table *table, const node_devices_list *device_list)
{
    struct arena *arena = table->arena;
    const char *further =
        device_list->count > 1 ? arena_printf(arena, " +%zu", device_list->count - 1) : "";
    struct node_devices sum = { 0 };
    struct device_units units = { 0 };

    if (device_list->count == 0) {
        for (int i = 0; i < 6; i++) {
            if (i == 4)
                table_units(table, &units);
            table_text(table, ROLE_MUTED, "-");
        }
        return;
    }
    vec_each(devices, device_list) {
        units_add(&units, devices->node, devices->identifier, devices->allocatable);
        sum.allocatable = quantity_add(sum.allocatable, devices->allocatable);
        sum.used = devices->used < 0 || sum.used < 0 ? -1 : quantity_add(sum.used, devices->used);
        sum.free = devices->free < 0 || sum.free < 0 ? -1 : quantity_add(sum.free, devices->free);
    }
    table_text(table, ROLE_TEXT, "%s%s", device_list->items->model, further);
    table_text(table, ROLE_MUTED, "%s%s", device_list->items->identifier, further);
    table_meter(table, sum.used, sum.allocatable);
    table_number(table, sum.free);
    table_units(table, &units);
    table_text(table, ROLE_MUTED, "%s", text_or(device_list->items->product, "-"));
    table_text(table, ROLE_MUTED, "%s", text_or(memory_text(arena, device_list->items), "-"));
}

static void add_cordon(struct table *table, const struct attribution *cordon)
{
    table_json(table, cordon->when
                          ? json_pack("{so so ss}", "by", doc_string(text_or(cordon->user, NULL)),
                                      "reason", doc_string(text_or(cordon->reason, NULL)), "at",
                                      timestamp_format(table->arena, cordon->when))
                          : json_null());
    table_show(table, ROLE_WARNING, "%s%s%s", cordon->reason,
               *cordon->reason && *cordon->user ? " " : "",
               *cordon->user ? arena_printf(table->arena, "(%s)", cordon->user) : "");
}

static void add_readings(struct table *table, const gpu_device_list *devices,
                         const gpu_sign_list *signs)
{
    double sum = 0, measured = 0, hottest = NAN;

    vec_each(device, devices) {
        sum += fmax(device_activity(*device), 0);
        measured += !isnan(device_activity(*device));
        hottest = fmax(hottest, (*device)->readings[READING_TEMPERATURE]);
    }
    table_share(table, measured > 0 ? sum / measured : NAN);
    table_number(table, hottest < 1000 ? llround(hottest) : -1);
    if (isnan(hottest))
        table_show(table, ROLE_MUTED, "-");
    if (signs->count > 0)
        table_text(table, severity_role(signs->items->severity), "%s %s",
                   severity_mark(signs->items->severity), signs->items->label);
    else
        table_text(table, ROLE_MUTED, "-");
}

static void add_row(struct table *table, const struct cluster *cluster, const struct use_index *use,
                    const struct sim_node *host, node_devices_list *device_list)
{
    bool pods_known = cluster_knows(cluster, KIND_BIT(KIND_POD));
    gpu_sign_list signs = measured_signs(table->arena, cluster, use, host->node);
    gpu_device_list measured = devices_of_node(use, host->node);
    const struct node *node = host->node;
    string_list taints = taint_texts(table->arena, &node->taints);
    const char *state = node_state(table->arena, node, device_list, &signs);
    struct row *row = table_row(table, node->object.id);

    row->fault = !streq(state, "ready");
    table_text(table, ROLE_TEXT, "%s", node_name(node));
    table_text(table, row->fault ? ROLE_WARNING : ROLE_GOOD, "%s", state);
    add_device_cells(table, device_list);
    add_readings(table, &measured, &signs);
    add_load(table, host, SLOT_CPU, pods_known);
    add_load(table, host, SLOT_MEMORY, pods_known);
    table_list(table, ROLE_MUTED, &taints, " ");
    table_optional(table, ROLE_MUTED, node_driver_version(table->arena, node));
    add_cordon(table, &node->cordon);
    vec_each(devices, device_list)
        devices->identifier = arena_strdup(table->arena, devices->identifier);
    table_deferred(table, accelerators_json, device_list);
    table_flag(table, !node->not_ready);
    table_flag(table, node->cordoned);
    table_optional(table, ROLE_TEXT, device_list->count ? device_list->items->product : NULL);
}

enum model_match { MATCHES_NOT, MATCHES_A_WORD, MATCHES_WHOLLY };

static enum model_match match_model(struct arena *arena, const node_devices_list *device_list,
                                    const char *wanted)
{
    enum model_match match = MATCHES_NOT;

    vec_each(devices, device_list) {
        string_list words = strings_split(arena, name_from_display(arena, devices->model), '-');

        if (strcasecmp(devices->model, wanted) == 0 || streq(devices->product, wanted) ||
            streq(devices->identifier, wanted))
            return MATCHES_WHOLLY;
        if (strings_contain(&words, lowered(arena, wanted)))
            match = MATCHES_A_WORD;
    }
    return match;
}

bool list_nodes(const struct call *call, struct report *report, struct error *err)
{
    const char *model = values_text(&call->values, "model");
    struct table *table =
        report_table(report, columns, model ? "No node has that model." : "There are no nodes.");
    const struct sim *sim = sim_new(call->arena, call->cluster);
    node_devices_list *by_node =
        inventory_by_node(call->arena, call->cluster, cluster_span(call->cluster, KIND_NODE));
    const struct use_index *use = use_index_new(call->arena, call->cluster);
    enum model_match best = MATCHES_A_WORD;

    table->name_sample = node_name_sample(table->arena, call->cluster);
    for (size_t i = 0; model && i < sim->nodes.count; i++)
        if (match_model(call->arena, &by_node[i], model) == MATCHES_WHOLLY)
            best = MATCHES_WHOLLY;
    for (size_t i = 0; i < sim->nodes.count; i++)
        if (!model || match_model(call->arena, &by_node[i], model) == best)
            add_row(table, call->cluster, use, &sim->nodes.items[i], &by_node[i]);
    report_unknown(report, call->cluster, KINDS_CAPACITY | KINDS_DEVICES);
    return cluster_require_any(call->cluster, KIND_BIT(KIND_NODE), err);
}

static void put_meter(struct page *page, const char *resource, int64_t used, int64_t all, int width)
{
    struct arena *arena = page->arena;

    page_line(page, ROLE_TEXT, "%-*s  ", width, resource);
    if (used >= 0)
        page_put(page, meter_role(used, all), "%s ", meter_text(arena, used, all, 10));
    page_put(page, ROLE_TEXT, "%s of %s allocated",
             used < 0 ? "?" : amount_round(arena, resource, used),
             amount_round(arena, resource, all));
}

static void show_resources(struct page *page, const struct sim_node *host,
                           const node_devices_list *device_list, bool known)
{
    struct arena *arena = page->arena;
    size_t width = strlen("memory");

    vec_each(devices, device_list)
        width = max_size(width, strlen(devices->identifier));
    vec_each(devices, device_list) {
        const char *traits[] = {
            devices->product, memory_text(arena, devices),
            devices->dynamic ? "DRA" : accelerator_sharing(arena, host->node, devices->identifier)
        };

        put_meter(page, devices->identifier, devices->used, devices->allocatable, (int)width);
        if (devices->lost > 0)
            page_put(page, ROLE_ERROR, "  %lld more unavailable", (long long)devices->lost);
        for (size_t i = 0; i < COUNT_OF(traits); i++)
            if (text_or(traits[i], NULL))
                page_put(page, ROLE_MUTED, "  %s", traits[i]);
    }
    for (size_t slot = SLOT_CPU; slot <= SLOT_PODS; slot++)
        put_meter(page, host->slots->items[slot], known ? host->used[slot] : -1,
                  host->allocatable[slot], (int)width);
}

static void show_holders(struct report *report, const struct cluster *cluster,
                         const struct sim_node *host)
{
    static const struct column pod_columns[] = {
        { "POD", NULL, COLUMN_NAME }, { "REQUESTS", NULL, COLUMN_SENTENCE }, { NULL, "" }, { 0 }
    };
    struct table table = { report->arena, pod_columns };

    vec_each(pod, &host->pods) {
        resource_list held = pod_accelerators(report->arena, cluster, *pod);

        if (held.count == 0)
            continue;
        resources_fill(report->arena, &held, &(*pod)->requests);
        table_row(&table, (*pod)->object.id);
        table_text(&table, ROLE_TEXT, "%s", target_path(report->arena, (*pod)->object.id));
        table_text(&table, ROLE_MUTED, "%s",
                   resources_text(report->arena, pod_has_claims(*pod) ? &held : &(*pod)->requests));
        table_target(&table, (*pod)->object.id);
    }
    doc_set(report->json, "holders", rows_json(&table));
    if (table.rows.count > 0) {
        page_gap(&report->page);
        page_table(&report->page, &table, false);
    }
}

static struct findings show_findings(struct report *report, struct diagnoser *diagnoser,
                                     const struct node *node)
{
    struct findings findings = { .arena = report->arena };

    diagnose_node(diagnoser, node, &findings);
    /* The state says as much as a plain note. */
    if (findings.list.count > 0 &&
        (findings.list.items[findings.list.count - 1].cause == CAUSE_GPU_HISTORY ||
         findings.list.items->severity > SEVERITY_NOTE || node_obstacle(diagnoser, node)))
        describe_findings(report, &findings);
    return findings;
}

static void show_state(struct page *page, struct diagnoser *diagnoser, const struct node *node,
                       const node_devices_list *device_list)
{
    gpu_sign_list signs =
        measured_signs(page->arena, diagnoser->cluster, diagnoser_use(diagnoser), node);

    page_field(page, "Node", "%s", node_name(node));
    page_put(page, ROLE_MUTED, "  %s", node_state(page->arena, node, device_list, &signs));
    if (node->cordon.when)
        page_field(page, "Cordoned", "%s", attribution_text(page->arena, &node->cordon));
    page_field(page, "Conditions", "Ready=%s", node->not_ready ? "False" : "True");
    page_put(page, ROLE_MUTED, "  %s",
             node->not_ready || node->conditions.count ? node->trouble : "none reports a problem");
    vec_each(condition, &node->conditions) {
        page_field(page, "", "%s=%s", condition->type, condition->holds ? "True" : "False");
        page_put(page, ROLE_WARNING, "  %s", text_or(condition->message, condition->reason));
    }
}

static node_devices_list *devices_of(const struct call *call, const struct object *node)
{
    return inventory_by_node(call->arena, call->cluster, (struct object_span){ &node, 1 });
}

bool summarize_node(const struct call *call, const char *name, struct report *report,
                    struct error *err)
{
    const struct object *object;
    struct diagnoser *diagnoser;
    event_list events;

    if (!call_load(call, KINDS_INVENTORY | KINDS_NODE_DIAGNOSIS, err))
        return false;
    if (!(object = cluster_find(call->cluster, KIND_NODE, "", name)))
        return true;
    diagnoser = diagnoser_new(call->arena, call->cluster);
    events = diagnoser_events(diagnoser, object);
    report->page_is_pane = true;
    show_state(&report->page, diagnoser, as_node(object), devices_of(call, object));
    describe_events(&report->page, &events, diagnoser->now);
    show_findings(report, diagnoser, as_node(object));
    return true;
}

bool show_node(const struct call *call, struct report *report, struct error *err)
{
    const struct object *object =
        find_named(call, KIND_NODE, values_text(&call->values, "node"), err);
    bool known = cluster_knows(call->cluster, KIND_BIT(KIND_POD));
    struct page *page = &report->page;
    const struct sim_node *host;
    struct table row = { call->arena, columns };
    node_devices_list *device_list;
    struct diagnoser *diagnoser = diagnoser_new(call->arena, call->cluster);
    struct findings findings;
    event_list events;
    string_list taints;

    if (!object)
        return false;
    host = sim_of_node(call->arena, call->cluster, object)->nodes.items;
    device_list = devices_of(call, object);
    taints = taint_texts(call->arena, &host->node->taints);
    add_row(&row, call->cluster, diagnoser_use(diagnoser), host, device_list);
    report_row(report, &row);
    show_state(page, diagnoser, host->node, device_list);
    page_field(page, "Taints", "%s", text_or(strings_join(call->arena, &taints, ", "), "none"));
    if (*node_driver_version(call->arena, host->node))
        page_field(page, "Driver", "%s", node_driver_version(call->arena, host->node));
    page_gap(page);
    show_resources(page, host, device_list, known);
    findings = show_findings(report, diagnoser, host->node);
    doc_set(report->json, "findings", findings_json(&findings));
    describe_node_use(call, report, diagnoser_use(diagnoser), host->node);
    show_holders(report, call->cluster, host);
    if (!known)
        doc_set(report->json, "holders", json_null());
    events = diagnoser_events(diagnoser, object);
    describe_events(page, &events, diagnoser->now);
    describe_labels(page, object);
    report_unknown(report, call->cluster, KINDS_CAPACITY | KINDS_DEVICES);
    return true;
}
