#include "tui/report/units.h"

#include <math.h>

struct device_units units_of_totals(const struct device_totals *totals)
{
    struct device_units units = { 0 };
    int64_t unlisted = totals->allocatable;

    vec_each(node, &totals->node_list) {
        int64_t amount = resources_get(&(*node)->allocatable, totals->identifier);

        units_add(&units, *node, totals->identifier, amount);
        unlisted -= amount;
    }
    /* Those of DRA and LSF are no resources of their nodes. */
    if (unlisted > 0) {
        units.whole += unlisted;
        units.cards += (double)unlisted;
    }
    return units;
}

void table_units(struct table *table, const struct device_units *units)
{
    if (units->slices == 0 && units->replicas == 0) {
        table_json(table, NULL);
        table_show(table, ROLE_MUTED, "-");
        return;
    }
    table_json(table, json_pack("{sI sI sI sf}", "whole", (json_int_t)units->whole, "slices",
                                (json_int_t)units->slices, "replicas", (json_int_t)units->replicas,
                                "cards", round(units->cards * 100) / 100));
    table_show(table, ROLE_TEXT, "%s", units_text(table->arena, units));
}
