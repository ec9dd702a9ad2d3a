/* Telling cards from slices and replicas, in tables of nodes and of totals. */
#pragma once

#include "core/model/gpu/cards.h"
#include "core/sim/devices/inventory.h"
#include "tui/report/table.h"

#define HELP_UNITS "If any are not whole cards: the slices and replicas, and the cards behind them"

struct device_units units_of_totals(const struct device_totals *totals);
/* In JSON, {whole, slices, replicas, cards}. Whole cards alone are "-", and have no key. */
void table_units(struct table *table, const struct device_units *units);
