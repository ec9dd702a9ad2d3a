/* The rows of the map: one for each accelerator. */
#include "tui/commands/overview/overview.h"

#include "core/base/quantity.h"
#include "core/model/gpu/cards.h"
#include "core/model/owners.h"
#include "core/sim/devices/use.h"
#include "tui/commands/describe.h"
#include "tui/report/gpu_map.h"
#include "tui/report/short_names.h"

/* Beyond MOST_CELLS on a node, a cell stands for several. */
enum { MOST_CELLS = 128, SHORT_NAME_WIDTH = 10 };

/* One kind of accelerator on one node, while its rows are added. */
struct node_cells {
    struct table *table;
    const struct node_devices *devices;
    const char *short_name;
    const struct use_index *use;
    const char *unit; /* "card", "slice" or "replica" */
    int64_t counted, per_cell;
};

/* `holder` may be NULL. */
static void add_cells(struct node_cells *cells, int64_t count, enum gpu_state state,
                      const struct object *holder, const char *words)
{
    struct table *table = cells->table;
    const struct node *node = cells->devices->node;
    int64_t first = (cells->counted + cells->per_cell - 1) / cells->per_cell;
    const char *about, *label;

    if (count == 0)
        return;
    about = arena_printf(table->arena, "%lld %s on %s: %s", (long long)count, cells->devices->model,
                         node_name(node), words);
    label = holder ? target_text(table->arena, holder->id) : "";
    cells->counted = quantity_add(cells->counted, count);
    for (int64_t i = first; i < MOST_CELLS && i * cells->per_cell < cells->counted; i++) {
        struct row *row = table_row(table, holder ? holder->id : node->object.id);

        row->about = about;
        row->fault = state == GPU_LOST || state == GPU_OFFLINE;
        table_text(table, ROLE_TEXT, "%s", cells->devices->model);
        table_text(table, ROLE_TEXT, "%s", node_name(node));
        table_text(table, ROLE_TEXT, "%s", cells->short_name);
        table_gpu_state(table, state);
        table_text(table, ROLE_TEXT, "%s", label);
        table_text(table, ROLE_TEXT, "%s", cells->unit);
        table_target(table, row->target);
        table_json(table, state == GPU_BUSY || state == GPU_QUIET ? json_boolean(state == GPU_BUSY)
                                                                  : json_null());
    }
}

static void add_hold(struct node_cells *cells, const struct cluster *cluster,
                     const struct hold *hold)
{
    struct arena *arena = cells->table->arena;
    const struct object *top = top_owner(cluster, &hold->pod->object);
    const char *held = arena_printf(arena, "held by %s", target_text(arena, top->id));
    struct busy_count count = count_busy(cells->use, hold);

    if (!cells->table->is_measured) {
        add_cells(cells, hold->amount, GPU_HELD, top, held);
        return;
    }
    add_cells(cells, count.busy, GPU_BUSY, top, arena_printf(arena, "busy, %s", held));
    add_cells(cells, count.quiet, GPU_QUIET, top,
              arena_printf(arena, "quiet for the last minutes, %s", held));
    add_cells(cells, hold->amount - count.busy - count.quiet, GPU_UNMEASURED, top, held);
}

/* `holds` are the node's, and may be NULL. */
static void add_node(struct node_cells *cells, const struct cluster *cluster,
                     const hold_list *holds)
{
    const struct node_devices *devices = cells->devices;
    int64_t all = quantity_add(max_int64(devices->allocatable, devices->used), devices->lost);
    struct device_units units = { 0 };

    units_add(&units, devices->node, devices->identifier, 1);
    cells->unit = units.whole ? "card" : units.slices ? "slice" : "replica";
    cells->table->has_shares |= !units.whole;
    cells->per_cell = all / MOST_CELLS + (all % MOST_CELLS > 0 || all == 0);
    if (devices->used < 0)
        add_cells(cells, devices->allocatable, GPU_UNKNOWN, NULL, "the pods could not be read");
    for (size_t i = 0; devices->used >= 0 && holds && i < holds->count; i++)
        if (streq(holds->items[i].identifier, devices->identifier))
            add_hold(cells, cluster, &holds->items[i]);
    if (devices->used > cells->counted)
        add_cells(cells, devices->used - cells->counted,
                  cells->table->is_measured ? GPU_UNMEASURED : GPU_HELD, NULL,
                  "claimed, but not for a pod");
    if (devices->free > 0 && node_in_service(devices->node))
        add_cells(cells, devices->free, GPU_FREE, NULL, "free");
    else if (devices->free > 0)
        add_cells(cells, devices->free, GPU_OFFLINE, NULL,
                  devices->node->cordoned ? "free, but the node is cordoned"
                                          : "free, but the node is out of service");
    /* A pod keeps its accelerator when that is lost. */
    if (all > cells->counted)
        add_cells(cells, all - cells->counted, GPU_LOST, NULL, "installed, but not offered");
}

static const char *short_name(struct arena *arena, const char *name, const shared_words *shared)
{
    const char *text = name_without_shared(arena, name, shared, SHORT_NAME_WIDTH);

    text += starts_with(text, "…") ? strlen("…") : 0;
    return arena_strndup(arena, text, strlen(text) - (ends_with(text, "…") ? strlen("…") : 0));
}

static int by_node_name(const void *left, const void *right)
{
    const struct node_devices *a = left, *b = right;

    return strverscmp(node_name(a->node), node_name(b->node));
}

void fill_map(struct table *table, const struct cluster *cluster, const struct table *models)
{
    static const struct column columns[] = {
        [MAP_MODEL] = { "MODEL", "name" },
        [MAP_NODE] = { "NODE", "node" },
        [MAP_SHORT_NODE] = { "SHORT NAME" },
        [MAP_STATE] = { "STATE", "state" },
        [MAP_HOLDER] = { "HOLDER" },
        [MAP_UNIT] = { "UNIT", "unit" },
        { NULL, "target" },
        { NULL, "busy" },
        { 0 },
    };
    struct arena scratch = { 0 };
    const node_devices_list *by_node =
        inventory_by_node(&scratch, cluster, cluster_span(cluster, KIND_NODE));
    const struct use_index *use = use_index_new(&scratch, cluster);
    hold_list holds = inventory_holds(&scratch, cluster);
    string_list sample = node_name_sample(&scratch, cluster);
    shared_words shared = shared_words_of(&scratch, &sample);
    MAP(hold_list) holds_by_node = { 0 };
    MAP(node_devices_list) by_model = { 0 };

    table->columns = columns;
    table->is_map = true;
    table->is_measured = cluster_is_measured(cluster);
    vec_each(hold, &holds) {
        hold_list *list = map_put(&scratch, &holds_by_node, hold->pod->node_name);

        vec_push(&scratch, list, *hold);
    }
    vec_each(row, &models->rows)
        (void)map_put(&scratch, &by_model, row->cells.items->text);
    for (size_t i = 0; i < cluster_count(cluster, KIND_NODE); i++) {
        vec_each(devices, &by_node[i]) {
            node_devices_list *list = map_put(&scratch, &by_model, devices->model);

            vec_push(&scratch, list, *devices);
        }
    }
    vec_each(list, &by_model) {
        vec_sort(list, by_node_name);
        vec_each(devices, list) {
            const char *name = node_name(devices->node);

            add_node(
                &(struct node_cells){ table, devices, short_name(&scratch, name, &shared), use },
                cluster, map_get(&holds_by_node, name));
        }
    }
    arena_release(&scratch);
}
