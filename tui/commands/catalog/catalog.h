/* What the `image` and `runtime` commands share. The command's `catalog` says which type is meant.
 */
#pragma once

#include "core/change/impact/impact.h"
#include "tui/commands/describe.h"

/* What a list or a detail page reads, besides the type's own kinds. */
#define KINDS_CATALOG_STATUS (KIND_BIT(KIND_NODE) | KINDS_PROFILE | KINDS_LINKS)

/* Resolves [NAMESPACE/]NAME; NULL on failure. */
const struct catalog_item *find_item(const struct call *call, const struct catalog_type *type,
                                     const char *operand, struct error *err);
/* The same for the command's operand. */
const struct catalog_item *named_item(const struct call *call, struct error *err);
/* These fail for one that is pre-installed, with what can be done instead. */
bool require_editable(const struct call *call, const struct catalog_item *item, struct error *err);
bool require_deletable(const struct call *call, const struct catalog_item *item, struct error *err);

typedef bool catalog_change(const struct call *call, struct plan *plan,
                            const struct catalog_item *item, struct error *err);
/* Makes the change to each of the command's operands. */
bool each_item(const struct call *call, struct plan *plan, catalog_change *change,
               struct error *err);
/* Writes the "recommend" field, if it was given, to `path`. */
bool fill_recommendation(const struct call *call, json_t *doc, const char *path, struct error *err);

/* What a type adds to the list and the detail. */
struct catalog_display {
    const struct column *columns; /* see below */
    const char *empty;
    void (*add_cells)(struct table *table, const struct catalog_item *item, timestamp_ms now);
    void (*add_json_cells)(struct table *table, const struct catalog_item *item);
    void (*describe)(struct page *page, const struct catalog_item *item);
};

/* A type's own columns go between these two, and its own JSON after them. */
/* clang-format off */
#define CATALOG_FIRST_COLUMNS \
    { "NAME", "name", COLUMN_NAME, "The image or runtime" }, \
    { "DISPLAY NAME", "displayName", COLUMN_OPTIONAL, HELP_DISPLAY_NAME }, \
    { "PROJECT", "namespace", COLUMN_WIDE, HELP_PROJECT, "NAMESPACE" }, \
    { "ORIGIN", "preinstalled", COLUMN_OPTIONAL, "Whether it came with the product" }, \
    { "STATE", "enabled", .help = HELP_ENABLED }, \
    { "RECOMMENDED", "recommended", .help = "The accelerators that it is marked as suiting" }, \
    { "WORKLOADS", NULL, COLUMN_NUMBER | COLUMN_USEFUL, HELP_USERS, "USERS" }
#define CATALOG_LAST_COLUMNS \
    { "NOTE", "findings", COLUMN_SENTENCE, HELP_NOTE }, { NULL, "kind" }, { NULL, "usedBy" }
/* clang-format on */

extern const struct catalog_display image_display, runtime_display;

bool list_catalog(const struct call *call, struct report *report, struct error *err);
bool show_item(const struct call *call, struct report *report, struct error *err);
bool export_catalog(const struct call *call, struct report *report, struct error *err);
bool set_recommendation(const struct call *call, struct plan *plan, struct error *err);
bool prefill_recommendation(struct call *call, struct error *err);
